#include "document/field.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <map>
#include <ranges>

#include "document/tree.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Kind = Node::Kind;

std::string describe(const Node& node) {
  if (node.kind == Kind::list) return "a list";
  return node.kind == Kind::map ? "a map" : quote(node.text);
}

bool has_placeholder(const std::string& text) {
  return text.find("{{") != std::string::npos || text.find("${") != std::string::npos ||
         text.starts_with('$');
}

[[noreturn]] void fail_placeholder(const Field& field, const std::string& text) {
  field.fail("unexpanded-template", cat(quote(text), " is an unexpanded placeholder"),
             "render the file first, for example with `helm template` or `envsubst`");
}

}  // namespace

Field Field::child(const NodePtr& node, std::string_view key) const {
  return {node, node ? *node : *nearest_, cat(path_, path_.empty() ? "" : ".", key), *subject_, muted_};
}

Field Field::holding(const NodePtr& node) const { return {node, *node, path_, *subject_, muted_}; }

Field Field::muted() const { return {node_, *nearest_, path_, *subject_, true}; }

Field Field::operator[](std::string_view key) const {
  if (*this) {
    expect(Kind::map);
    for (const Node::Child& entry : std::views::reverse(node_->children)) {
      if (entry.key == key) return child(entry.node, key);
    }
  }
  return child(nullptr, key);
}

std::vector<Field> Field::items() const {
  std::vector<Field> found;
  if (!*this) return found;
  expect(Kind::list);
  for (const Node::Child& item : node_->children) {
    found.push_back({item.node, *item.node, cat(path_, '[', found.size(), ']'), *subject_, muted_});
  }
  return found;
}

std::vector<std::pair<std::string, Field>> Field::entries() const {
  std::vector<std::pair<std::string, Field>> found;
  if (!*this) return found;
  expect(Kind::map);
  std::map<std::string_view, NodePtr> latest;
  for (const Node::Child& entry : node_->children) latest[entry.key] = entry.node;
  for (const auto& [key, node] : latest) found.emplace_back(key, child(node, key));
  return found;
}

Field Field::required() const {
  if (!has_content()) fail("missing-field", "this is missing or empty", "add it, and check its indentation");
  return *this;
}

std::string Field::text() const {
  if (!*this) return "";
  if (is(Kind::list) || is(Kind::map)) fail_type("a single value");
  return node_->text;
}

std::string Field::word() const {
  refuse_placeholder();
  return text();
}

bool Field::boolean() const {
  if (!*this) return false;
  const std::string value = is(Kind::boolean) ? node_->value : word();
  if (value != "true" && value != "false") fail_type("true or false");
  return value == "true";
}

std::int64_t Field::integer(std::int64_t fallback, std::int64_t least, std::int64_t most) const {
  if (!*this) return fallback;
  // Through a quantity, so that `3.0` and `1e3` count as the whole numbers that they are.
  const std::string digits = is(Kind::number) ? node_->value : word();
  const auto thousandths = is(Kind::number) || parse_integer(digits) ? parse_quantity(digits) : std::nullopt;
  if (!thousandths || *thousandths % 1000 != 0) fail_type("a whole number");
  const Wide value = *thousandths / 1000;
  if (value < least || value > most) {
    fail("bad-value", cat(node_->text, value < 0 && least >= 0 ? " is negative" : " is out of range"),
         cat("write a whole number from ", least, " to ", most));
  }
  return static_cast<std::int64_t>(value);
}

Quantity Field::quantity() const {
  if (!*this) return 0;
  const std::string written = word();
  const auto value = parse_quantity(is(Kind::number) ? node_->value : written);
  if (!value)
    fail("bad-quantity", cat(quote(written), " is not a Kubernetes quantity"), quantity_remedy(written));
  if (*value < 0) fail("bad-quantity", cat(quote(written), " is negative"), "write zero or more");
  return *value;
}

Quantities Field::quantities() const {
  Quantities found;
  for (const auto& [name, value] : entries()) found[name] = value.quantity();
  return found;
}

Labels Field::labels() const {
  Labels found;
  for (const auto& [key, value] : entries()) {
    if (has_placeholder(key)) fail_placeholder(value, key);
    found[key] = value.word();
  }
  return found;
}

void Field::fail(std::string code, std::string message, std::string remedy) const {
  throw InputError(
      {std::move(code), place(), subject_->object, path_, std::move(message), std::move(remedy)});
}

void Field::not_modelled(std::string message) const {
  if (!muted_) subject_->not_modelled.push_back({place(), subject_->object, path_, std::move(message)});
}

/// Each with the known key that was probably meant, or else an empty string.
std::vector<std::pair<Field, std::string>> Field::unknown_keys(std::string_view known) const {
  std::vector<std::string> keys;
  for (std::size_t start = 0; start < known.size(); start += keys.back().size() + 1) {
    keys.emplace_back(known.substr(start, known.find(' ', start) - start));
  }
  std::vector<std::pair<Field, std::string>> found;
  for (const auto& [key, value] : entries()) {
    if (std::ranges::count(keys, key) == 0) found.emplace_back(value, closest(key, keys).value_or(""));
  }
  return found;
}

void Field::note_unknown_keys(std::string_view known) const {
  if (muted_) {
    if (*this) expect(Kind::map);
    return;
  }
  for (const auto& [field, meant] : unknown_keys(known)) {
    if (field.node_->borrowed) continue;
    field.not_modelled(
        cat("this is not a known field here, so it has no effect; ",
            meant.empty() ? "check its indentation" : cat("did you mean ", quote(meant), '?')));
  }
}

void Field::refuse_unknown_keys(std::string_view known) const {
  for (const auto& [field, meant] : unknown_keys(known)) {
    field.fail("unknown-field", "this is not a known field here",
               meant.empty() ? cat("remove it", known.empty() ? "" : ", or use one of: ", known)
                             : cat("write ", quote(meant)));
  }
}

void Field::expect(Kind kind) const {
  if (!is(kind)) fail_type(kind == Kind::map ? "a map of `key: value` lines" : "a list");
}

bool Field::is_placeholder() const { return is(Kind::string) && has_placeholder(node_->text); }

void Field::refuse_placeholder() const {
  if (is_placeholder()) fail_placeholder(*this, node_->text);
}

void Field::fail_type(std::string_view wanted) const {
  refuse_placeholder();
  fail("bad-type", cat("found ", describe(*node_)), cat("write ", wanted));
}

void Field::fail_choice(const std::vector<std::string>& words) const {
  const auto meant = closest(text(), words);
  fail("bad-value", cat(quote(text()), " is not allowed here"),
       meant ? cat("write ", quote(*meant)) : cat("use one of ", join(words)));
}

std::vector<Field> one_or_many(const Field& field) {
  return !field || field.is(Node::Kind::list) ? field.items() : std::vector{field};
}

Field embedded_yaml(const Field& field) {
  std::vector<NodePtr> documents;
  try {
    if (field.is(Node::Kind::string)) documents = parse_yaml(field.text(), field.place().file);
  } catch (const InputError&) {
    documents.clear();  // The string may be a script, or anything else.
  }
  std::erase_if(documents, [](const NodePtr& node) { return node->kind == Node::Kind::null; });
  const bool one_map = documents.size() == 1 && documents[0]->kind == Node::Kind::map;
  return field.holding(tree::placed_at(one_map ? *documents[0] : Node{}, field.place()));
}

void note_if_given(const Field& field, std::string_view message) {
  if (field.has_content()) field.not_modelled(cat(message));
}

}  // namespace poolwright
