#include "pulumi/hidden.hpp"

#include <algorithm>

#include "document/tree.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view unknown_mark = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/// The key of a map that stands for a secret, or for an asset or another value that is no plain data.
constexpr std::string_view signature_key = "4dabf18193072939515e22adb298388d";

bool is_unknown_value(const Node& node) { return node.text.find(unknown_mark) != std::string::npos; }

NodePtr scrubbed(const NodePtr& node, const std::string& path, std::vector<HiddenValue>& hidden) {
  if (is_hidden(node)) {
    hidden.push_back({path, !is_unknown_value(*node)});
    return nullptr;
  }
  Node copy{node->kind, node->text, node->value, {}, node->line, node->column};
  if (copy.kind == Node::Kind::number && copy.text.ends_with(".0"))
    copy.value = copy.text = copy.text.substr(0, copy.text.size() - 2);
  for (std::size_t k = 0; k < node->children.size(); ++k) {
    const auto& [key, child] = node->children[k];
    if (key.starts_with("__")) continue;
    const std::string own =
        copy.kind == Node::Kind::list ? cat(path, '[', k, ']') : cat(path, path.empty() ? "" : ".", key);
    if (NodePtr kept = scrubbed(child, own, hidden)) copy.children.push_back({key, std::move(kept)});
  }
  return std::make_shared<const Node>(std::move(copy));
}

/// `.a.b.`, of `a[0].b`.
std::string dotted(std::string path) {
  for (std::size_t open = path.find('['); open != std::string::npos; open = path.find('[', open))
    path.erase(open, std::min(path.find(']', open), path.size()) - open + 1);
  return path.empty() ? "." : cat('.', path, '.');
}

bool any_dotted_word(std::string_view words, const auto& test) {
  for (std::size_t start = 0; start < words.size();) {
    const std::size_t end = std::min(words.find(' ', start), words.size());
    if (test(cat('.', words.substr(start, end - start), '.'))) return true;
    start = end + 1;
  }
  return false;
}

}  // namespace

bool is_hidden(const NodePtr& node) {
  return node && (node->text == "[secret]" || is_unknown_value(*node) || tree::get(node, {signature_key}));
}

bool HiddenValue::touches(std::string_view paths) const {
  const std::string own = dotted(path);
  return any_dotted_word(
      paths, [&](const std::string& one) { return own.starts_with(one) || one.starts_with(own); });
}

bool HiddenValue::is_under(std::string_view keys) const {
  const std::string own = dotted(path);
  return any_dotted_word(keys, [&](const std::string& key) { return own.find(key) != std::string::npos; });
}

Visible without_hidden(const NodePtr& node) {
  Visible visible;
  if (node) visible.node = scrubbed(node, "", visible.hidden);
  return visible;
}

}  // namespace poolwright
