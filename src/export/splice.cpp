#include "export/splice.hpp"

#include <poolwright/error.hpp>
#include <utility>

#include <algorithm>
#include <optional>

#include "document/tree.hpp"
#include "document/yaml_writer.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using Lines = std::vector<std::string>;

bool is_content_line(const std::string& line) { return !trim(line).empty() && !trim(line).starts_with('#'); }

std::size_t indent_of(const std::string& line) { return line.find_first_not_of(' '); }

bool starts_item(const std::string& line) { return trim(line) == "-" || trim(line).starts_with("- "); }

bool starts_document(const std::string& line) { return line == "---" || line.starts_with("--- "); }

void add_lines(Lines& lines, std::span<const std::string> more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

std::string text_of_lines(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text.append(line).append(1, '\n');
  return text;
}

/// An entry of a map or an item of a list, with the comments and blank lines above it.
struct WrittenPart {
  Lines above;
  Lines own;
};

/// The last part has only what follows the others.
std::vector<WrittenPart> parts_of_block(const Lines& lines, std::size_t indent, bool is_list) {
  std::vector<WrittenPart> parts;
  Lines loose;
  for (const std::string& line : lines) {
    if (!is_content_line(line)) {
      loose.push_back(line);
    } else if (parts.empty() || (indent_of(line) == indent && starts_item(line) == is_list)) {
      parts.push_back({std::exchange(loose, {}), {line}});
    } else {
      add_lines(parts.back().own, std::exchange(loose, {}));
      parts.back().own.push_back(line);
    }
  }
  parts.push_back({loose, {}});
  return parts;
}

Lines written_anew(const Node::Child& child, std::size_t indent, bool is_list) {
  Lines lines = lines_of(to_yaml(
      *tree::map({{is_list ? "items" : child.key, is_list ? tree::list({child.node}) : child.node}})));
  if (is_list && lines.size() == 1)
    lines = {"", cat("- ", lines[0].substr(8, lines[0].size() - 9))};  // items: [x]
  if (is_list) lines.erase(lines.begin());
  for (std::string& line : lines) line.insert(0, line.empty() ? 0 : indent, ' ');
  return lines;
}

std::optional<Lines> spliced_block(const Lines& lines, const Node& before, const Node& after);

std::optional<Lines> spliced_item(Lines lines, std::size_t indent, const Node& before, const Node& after) {
  lines[0][indent] = ' ';
  std::optional<Lines> result = spliced_block(lines, before, after);
  if (result) (*std::ranges::find_if(*result, is_content_line))[indent] = '-';
  return result;
}

std::optional<Lines> spliced_entry(const Lines& lines, const Node& before, const Node& after) {
  if (!trim(lines[0].substr(0, lines[0].find(" #"))).ends_with(':')) return std::nullopt;
  std::optional<Lines> result = spliced_block({lines.begin() + 1, lines.end()}, before, after);
  if (result) result->insert(result->begin(), lines[0]);
  return result;
}

std::optional<Lines> spliced_block(const Lines& lines, const Node& before, const Node& after) {
  const auto first = std::ranges::find_if(lines, is_content_line);
  if (first == lines.end() || before.kind != after.kind || after.children.empty()) return std::nullopt;
  const std::size_t indent = indent_of(*first);
  const bool is_list = before.kind == Node::Kind::list;
  const std::vector<WrittenPart> parts = parts_of_block(lines, indent, is_list);
  const bool is_flow = (*first)[indent] == '{' || (*first)[indent] == '[';
  if (is_flow || parts.size() != before.children.size() + 1) return std::nullopt;

  Lines result;
  for (const Node::Child& child : after.children) {
    // An edited item keeps its position in the file.
    const auto old = std::ranges::find_if(before.children, [&](const Node::Child& one) {
      return is_list ? one.node->line == child.node->line && one.node->column == child.node->column
                     : one.key == child.key;
    });
    std::optional<Lines> own;
    if (old != before.children.end()) {
      const WrittenPart& part = parts[old - before.children.begin()];
      add_lines(result, part.above);
      if (tree::same(*old->node, *child.node)) {
        own = part.own;
      } else {
        own = is_list ? spliced_item(part.own, indent, *old->node, *child.node)
                      : spliced_entry(part.own, *old->node, *child.node);
      }
    }
    add_lines(result, own ? *own : written_anew(child, indent, is_list));
  }
  add_lines(result, parts.back().above);
  return result;
}

bool parses_as(const Lines& lines, const Node& document) {
  try {
    const std::vector<NodePtr> read = parse_yaml(text_of_lines(lines), "");
    return read.size() == 1 && tree::same(*read[0], document);
  } catch (const InputError&) {
    return false;
  }
}

/// `lines` may begin with the `---` that starts the document.
Lines spliced_document(Lines lines, const Node& before, const Node& after) {
  Lines result;
  if (starts_document(lines[0])) {
    const bool bare = !is_content_line(lines[0].substr(3));
    result.push_back(bare ? lines[0] : "---");
    lines.erase(lines.begin());
  }
  if (const auto body = spliced_block(lines, before, after); body && parses_as(*body, after)) {
    add_lines(result, *body);
  } else {
    add_lines(result, {lines.begin(), std::ranges::find_if(lines, is_content_line)});
    add_lines(result, lines_of(to_yaml(after)));
  }
  return result;
}

}  // namespace

std::string spliced(const std::string& text, std::span<const NodePtr> before,
                    std::span<const NodePtr> after) {
  const Lines lines = lines_of(text);
  Lines result;
  std::size_t done = 0;
  for (std::size_t k = 0; k < before.size(); ++k) {
    if (after[k] == before[k]) continue;
    std::size_t begin = before[k]->line - 1;
    std::size_t end = begin + 1;
    while (begin > done && !starts_document(lines[begin])) --begin;
    while (end < lines.size() && !starts_document(lines[end])) ++end;
    add_lines(result, std::span(lines).subspan(done, begin - done));
    const auto own = std::span(lines).subspan(begin, end - begin);
    if (after[k]) add_lines(result, spliced_document({own.begin(), own.end()}, *before[k], *after[k]));
    done = end;
  }
  add_lines(result, std::span(lines).subspan(done));
  return text_of_lines(result);
}

}  // namespace poolwright
