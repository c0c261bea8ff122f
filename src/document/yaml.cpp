// Builds documents from libyaml's events. Plain scalars follow YAML 1.1 as kubectl reads it: `yes` and `off`
// are booleans, `0755` is octal and `1_000` is a thousand, but dates and `1:30` stay strings.
#include <poolwright/error.hpp>

#include <yaml.h>

#include <algorithm>
#include <map>
#include <new>
#include <optional>
#include <ranges>
#include <utility>

#include "document/document.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Kind = Node::Kind;

/// How many nodes aliases and merges may add to one file. Enough for any manifest; too few for an alias bomb.
constexpr std::size_t most_aliased_nodes = 5'000'000;

/// Text is copied wherever it is read or merged, so a long one counts as many nodes.
std::size_t weight_of(std::string_view text) { return 1 + text.size() / 32; }

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

bool is_decimal(std::string_view text) {
  const std::size_t mark = text.find_first_of("eE");
  if (mark != std::string_view::npos && !parse_integer(text.substr(mark + 1))) return false;
  const std::string_view mantissa = text.substr(0, mark);
  const auto digits = std::ranges::count_if(mantissa, is_digit);
  const auto points = std::ranges::count(mantissa, '.');
  return digits > 0 && points <= 1 && digits + points == std::ssize(mantissa);
}

std::optional<std::string> resolve_number(std::string text) {
  if (text.empty() || text.find_first_of("0123456789+-.") != 0) return std::nullopt;
  std::erase(text, '_');
  const std::string sign = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.erase(0, 1);
  if (text.size() > 1 && text[0] == '0') {
    const char mark = lowercase(text)[1];
    int base = 8;
    if (mark == 'x') base = 16;
    if (mark == 'b') base = 2;
    const auto number = parse_integer(std::string_view(text).substr(base != 8 || mark == 'o' ? 2 : 1), base);
    if (number && text.find_first_of("+-") == std::string::npos) return cat(sign, *number);
  }
  return is_decimal(text) ? std::optional(sign + text) : std::nullopt;
}

void resolve_plain(Node& node) {
  if (is_one_of(node.text, {"", "~", "null", "Null", "NULL"})) {
    node.kind = Kind::null;
  } else if (is_one_of(node.text,
                       {"true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON"})) {
    node.kind = Kind::boolean;
    node.value = "true";
  } else if (is_one_of(node.text,
                       {"false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF"})) {
    node.kind = Kind::boolean;
    node.value = "false";
  } else if (auto number = resolve_number(node.text)) {
    node.kind = Kind::number;
    node.value = std::move(*number);
  }
}

std::string_view view(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// Characters for private use, which stand in for a placeholder's braces and keep the columns as they were.
constexpr std::string_view masked_open = "\uE000";
constexpr std::string_view masked_close = "\uE001";

void replace_all(std::string& text, std::string_view old_part, std::string_view new_part) {
  std::string result;
  std::size_t start = 0;
  for (std::size_t at = text.find(old_part); at != std::string::npos; at = text.find(old_part, start)) {
    result.append(text, start, at - start).append(new_part);
    start = at + old_part.size();
  }
  if (start > 0) text = result.append(text, start);
}

/// Makes plain text of values such as `{{ a }}:{{ b }}` and `[${c}]`, which are not YAML. A line that opens
/// with `{{` is left to fail, as it may add or remove any field.
std::string mask_placeholders(std::string_view text) {
  std::string masked;
  while (!text.empty()) {
    std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    const bool action = trim(line).starts_with("{{");
    while (!action && !line.empty()) {
      const bool helm = line.starts_with("{{");
      const std::size_t close = helm || line.starts_with("${") ? line.find(helm ? "}}" : "}") : 0;
      if (close == std::string_view::npos) break;
      std::string part(line.substr(0, close + (helm ? 2 : 1)));
      line.remove_prefix(part.size());
      if (close > 0) {
        replace_all(part, "{", masked_open);
        replace_all(part, "}", masked_close);
      }
      masked += part;
    }
    masked += line;
  }
  return masked;
}

class Parser {
 public:
  Parser(std::string_view text, const std::string& file, bool masked)
      : text_(text), file_(file), masked_(masked) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    const char* const start = text.empty() ? "" : text.data();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(start), text.size());
  }
  ~Parser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  std::vector<NodePtr> documents() {
    std::vector<NodePtr> found;
    while (next() != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      anchors_.clear();
      next();
      found.push_back(parse(0).node);
    }
    return found;
  }

 private:
  struct Tree {
    NodePtr node;
    std::size_t size = 1;  ///< Nodes, by weight, with aliases expanded.
    std::size_t height = 0;
  };

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) fail_syntax();
    return event_.type;
  }

  /// Parses the node that starts at the current event.
  Tree parse(std::size_t depth) {
    if (depth > deepest_nesting) nested_too_deep(here());
    if (event_.type == YAML_ALIAS_EVENT) return follow_alias(depth);
    auto node = std::make_shared<Node>();
    node->line = static_cast<int>(event_.start_mark.line) + 1;
    node->column = static_cast<int>(event_.start_mark.column) + 1;
    Tree tree{node};
    std::string anchor;
    if (event_.type == YAML_SCALAR_EVENT) {
      const auto& scalar = event_.data.scalar;
      anchor = view(scalar.anchor);
      node->kind = Kind::string;
      node->text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
      if (masked_) {
        replace_all(node->text, masked_open, "{");
        replace_all(node->text, masked_close, "}");
      }
      tree.size = weight_of(node->text);
      if (scalar.style == YAML_PLAIN_SCALAR_STYLE && view(scalar.tag) != YAML_STR_TAG) resolve_plain(*node);
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = view(event_.data.sequence_start.anchor);
      node->kind = Kind::list;
      while (next() != YAML_SEQUENCE_END_EVENT) node->children.push_back({"", child_of(tree, depth)});
    } else {
      anchor = view(event_.data.mapping_start.anchor);
      parse_map(*node, tree, depth);
    }
    if (!anchor.empty()) anchors_[anchor] = tree;
    return tree;
  }

  NodePtr child_of(Tree& parent, std::size_t depth) {
    const Tree child = parse(depth + 1);
    parent.size += child.size;
    parent.height = std::max(parent.height, child.height + 1);
    return child.node;
  }

  void parse_map(Node& map, Tree& tree, std::size_t depth) {
    map.kind = Kind::map;
    while (next() != YAML_MAPPING_END_EVENT) {
      const bool plain_key =
          event_.type == YAML_SCALAR_EVENT && event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
      const NodePtr key = child_of(tree, depth);
      next();
      const NodePtr value = child_of(tree, depth);
      if (key->kind == Kind::map) {
        // `{{ x }}` parses as a map whose key is a map. It is refused only if its field is read.
        map.kind = Kind::string;
        map.text = cat("{{ ", key->children.empty() ? "" : key->children.front().key, " }}");
      } else if (plain_key && key->text == "<<") {
        merge(map, *value);
      } else {
        map.children.push_back({key->text, value});
      }
    }
  }

  /// Appends, so a merge overrides the keys above it; of a list of maps, the first wins.
  void merge(Node& map, const Node& from) {
    if (from.kind == Kind::list) {
      for (const Node::Child& item : std::views::reverse(from.children)) merge(map, *item.node);
    } else if (from.kind == Kind::map) {
      // Merges within merges copy the same keys again, with no further alias.
      for (const Node::Child& entry : from.children) count_expansion(weight_of(entry.key));
      map.children.insert(map.children.end(), from.children.begin(), from.children.end());
    } else {
      fail("bad-yaml", "`<<` merges only maps", "give it an alias of a map, such as `<<: *defaults`");
    }
  }

  Tree follow_alias(std::size_t depth) {
    const std::string name(view(event_.data.alias.anchor));
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      fail("bad-yaml", cat("alias *", name, " has no anchor"),
           cat("define &", name, " above it in the same document, or quote the value"));
    }
    if (depth + found->second.height > deepest_nesting) nested_too_deep(here());
    count_expansion(found->second.size);
    return found->second;
  }

  void count_expansion(std::size_t nodes) {
    aliased_nodes_ += nodes;
    if (aliased_nodes_ > most_aliased_nodes) {
      fail("too-large", cat("aliases expand to more than ", most_aliased_nodes, " values"),
           "use fewer aliases");
    }
  }

  [[nodiscard]] Place place_of(const yaml_mark_t& mark) const {
    return {file_, static_cast<int>(mark.line) + 1, static_cast<int>(mark.column) + 1};
  }
  [[nodiscard]] Place here() const { return place_of(event_.start_mark); }

  [[noreturn]] void fail(std::string code, std::string message, std::string remedy) const {
    throw InputError({.code = std::move(code),
                      .place = here(),
                      .message = std::move(message),
                      .remedy = std::move(remedy)});
  }

  [[nodiscard]] std::string_view line_at(std::size_t index) const {
    std::string_view rest = text_;
    for (; index > 0 && rest.find('\n') != std::string_view::npos; --index)
      rest.remove_prefix(rest.find('\n') + 1);
    return rest.substr(0, rest.find('\n'));
  }

  /// The line with `text` at or just above a syntax error: libyaml often notices a fault a line late.
  [[nodiscard]] std::optional<Place> find_nearby(std::string_view text) const {
    const std::size_t line = parser_.problem_mark.line;
    const std::size_t opened = parser_.context == nullptr ? line : parser_.context_mark.line;
    for (const std::size_t index : {line, line == 0 ? 0 : line - 1, opened}) {
      if (line_at(index).find(text) != std::string_view::npos)
        return Place{file_, static_cast<int>(index) + 1};
    }
    return std::nullopt;
  }

  /// The same, if `text` opens that line.
  [[nodiscard]] std::optional<Place> find_opening(std::string_view text) const {
    auto place = find_nearby(text);
    if (place && !trim(line_at(static_cast<std::size_t>(place->line) - 1)).starts_with(text)) place.reset();
    return place;
  }

  static void blame_template(const Place& place, Diagnostic& fault) {
    fault.place = place;
    fault.code = "unexpanded-template";
    fault.message = "this is a template, with an unexpanded `{{ }}`";
    fault.remedy = "render it first, for example with `helm template`";
  }

  [[noreturn]] void fail_syntax() const {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    Diagnostic fault{.code = "bad-yaml",
                     .place = place_of(parser_.problem_mark),
                     .message = parser_.problem,
                     .remedy = "check the indentation, brackets and quotes here and just above"};
    const std::size_t line = parser_.problem_mark.line;
    if (parser_.context != nullptr) {
      fault.message += cat(", ", parser_.context, " that starts on line ", parser_.context_mark.line + 1);
    }
    if (parser_.error == YAML_READER_ERROR) {
      const auto before = text_.substr(0, parser_.problem_offset);
      fault.place = {file_, static_cast<int>(std::ranges::count(before, '\n')) + 1};
      fault.remedy = "remove the character, or write it as an escape in double quotes";
    } else if (const auto action = find_nearby("{{")) {
      blame_template(*action, fault);
    } else if (const auto variable = find_opening(cat('$', masked_open))) {
      fault.place = *variable;
      fault.code = "unexpanded-template";
      fault.message = "this is a template, with an unexpanded `${ }` in place of whole lines";
      fault.remedy = "render it first, for example with `envsubst`";
    } else if (trim(line_at(line)).starts_with("```")) {
      fault.remedy = "remove the Markdown fence";
    } else if (const auto space = find_nearby("\u00A0")) {
      fault.place = *space;
      fault.remedy = "replace the non-breaking space on this line with an ordinary one";
    } else if (trim(text_).starts_with("//")) {
      fault.remedy = "remove the `//` comment, which neither JSON nor YAML allows";
    } else if (line_at(line).find('\t') != std::string_view::npos) {
      fault.remedy = "indent with spaces, not tabs";
    } else if (const auto value = masked_ ? find_nearby(cat(masked_open, masked_open)) : std::nullopt) {
      blame_template(*value, fault);
    }
    throw InputError(fault);
  }

  std::string_view text_;
  const std::string& file_;
  bool masked_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Tree> anchors_;
  std::size_t aliased_nodes_ = 0;
};

}  // namespace

std::vector<NodePtr> parse_yaml(std::string_view text, const std::string& file) {
  try {
    return Parser(text, file, false).documents();
  } catch (const InputError&) {
    // What still fails is reported from the masked text, where no harmless placeholder can take the blame.
    const std::string masked = mask_placeholders(text);
    if (masked == text) throw;
    return Parser(masked, file, true).documents();
  }
}

}  // namespace poolwright
