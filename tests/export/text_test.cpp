#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "document/tree.hpp"
#include "document/yaml_writer.hpp"
#include "export/diff.hpp"
#include "export/splice.hpp"
#include "support/random.hpp"
#include "support/strings.hpp"

namespace poolwright::test {
namespace {

NodePtr random_document(Random& random, int depth) {
  constexpr auto odd = std::to_array<std::string_view>(
      {"",     " ",      "a",    "yes",        "No",   "null",        "~",           "1",
       "0755", "1e3",    "1:30", "2026-01-01", "a: b", "- a",         "#a",          "a #b",
       "*a",   "&a",     "!a",   "{a}",        "[a",   "'",           "\"",          "\\",
       "<<",   "---",    "a\nb", "a\nb\n",     "\n",   " a\n  b\n\n", "a\n---\nb\n", "\t",
       "é",    "\u2028", "\x01", "%a",         "a,b"});
  const auto word = [&] { return odd.at(random.between(0, odd.size() - 1)); };
  const std::int64_t kind = depth == 3 ? 5 : random.between(0, depth == 0 ? 3 : 6);
  if (kind < 2) return tree::text(word());
  if (kind < 4) return kind == 2 ? tree::number(random.between(-9, 9)) : tree::flag(true);
  std::vector<NodePtr> items;
  NodePtr map = tree::map({});
  for (std::int64_t left = random.between(depth == 3 ? 1 : 0, 4); left > 0; --left) {
    items.push_back(random_document(random, depth - 1));
    map = tree::with(map, {word()}, items.back());
  }
  return kind == 4 ? tree::list(items) : map;
}

/// Changes, adds or removes something at a random depth.
NodePtr randomly_edited(const NodePtr& node, Random& random) {
  if (node->children.empty()) return random_document(random, 1);
  const Node::Child& child = node->children[random.between(0, std::ssize(node->children) - 1)];
  if (node->kind == Node::Kind::map && random.one_in(3))
    return tree::with(node, {"new"}, random_document(random, 2));
  const NodePtr value =
      node->children.size() > 1 && random.one_in(4) ? nullptr : randomly_edited(child.node, random);
  if (node->kind == Node::Kind::map) return tree::with(node, {child.key}, value);
  std::vector<NodePtr> items = tree::items(node);
  std::ranges::replace(items, child.node, value);
  return tree::with_items(node, items);
}

std::string with_edit(const std::string& text, const std::function<NodePtr(const NodePtr&)>& edit) {
  const std::vector<NodePtr> before = parse_yaml(text, "f");
  std::vector<NodePtr> after = before;
  after.back() = edit(after.back());
  return spliced(text, before, after);
}

TEST_CASE("any text is written so that it is read back as the same text") {
  Random random(1);
  for (int round = 0; round < 400; ++round) {
    const NodePtr document = random_document(random, 3);
    const std::string yaml = to_yaml(*document);
    CAPTURE(yaml);
    CHECK(tree::same(*parse_yaml(yaml, "f").at(0), *document));
    CHECK(tree::same(*parse_json(to_json_text(*document), "f").at(0), *document));
  }
}

TEST_CASE("an edit changes its own lines, and no comment or other document") {
  const std::string head =
      "# First.\na: {b: 1}\n--- # Second.\nspec:\n    # Why.\n    size:   'big'  # As it was.\n    list:\n";
  const std::string text = head + "      - name: x  # Stays.\n        n: 1\n\n      - name: y\n# The end.\n";
  CHECK(with_edit(text,
                  [](const NodePtr& root) {
                    std::vector<NodePtr> items = tree::items(tree::get(root, {"spec", "list"}));
                    items = {tree::with(items[0], {"false"}, tree::text("no")), tree::text("z")};
                    return tree::with(root, {"spec", "list"},
                                      tree::with_items(tree::get(root, {"spec", "list"}), items));
                  }) ==
        head + "      - name: x  # Stays.\n        n: 1\n        \"false\": \"no\"\n      - z\n# The end.\n");
  CHECK(with_edit(text, [](const NodePtr&) { return nullptr; }) == "# First.\na: {b: 1}\n");
}

TEST_CASE("an edit to what an alias repeats changes only the one place") {
  const std::string text = with_edit("a: &same\n  k: 1\nb: *same\n", [](const NodePtr& root) {
    return tree::with(root, {"a", "k"}, tree::number(2));
  });
  CHECK(text == "a:\n  k: 2\nb:\n  k: 1\n");
}

TEST_CASE("whatever the edit, the text is then of the edited document") {
  Random random(2);
  for (int round = 0; round < 400; ++round) {
    NodePtr wanted;
    const std::string text =
        with_edit("x: 1\n---\n" + to_yaml(*random_document(random, 3)),
                  [&](const NodePtr& root) { return wanted = randomly_edited(root, random); });
    CAPTURE(text);
    const std::vector<NodePtr> read = parse_yaml(text, "f");
    REQUIRE(read.size() == 2);
    CHECK(tree::same(*read[1], *wanted));
  }
}

TEST_CASE("a diff has hunks with three lines of context") {
  CHECK(unified_diff("a/f", "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n", "b/f", "0\n1\n2\n3\n4\n5\n6\n7\n8\nx\n10\n") ==
        "--- a/f\n+++ b/f\n@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n@@ -6,5 +7,5 @@\n 6\n 7\n 8\n-9\n+x\n 10\n");
  CHECK(unified_diff("/dev/null", "", "b/f", "x\n") == "--- /dev/null\n+++ b/f\n@@ -0,0 +1,1 @@\n+x\n");
  CHECK(unified_diff("a", "x\n", "b", "x\n").empty());
}

TEST_CASE("a diff has the fewest edits") {
  Random random(3);
  for (int round = 0; round < 300; ++round) {
    std::array<std::string, 2> letters;
    std::array<std::string, 2> texts;
    for (std::size_t side = 0; side < 2; ++side) {
      for (std::int64_t left = random.between(0, 12); left > 0; --left) {
        letters.at(side) += static_cast<char>('a' + random.between(0, 2));
        texts.at(side) += cat(letters.at(side).back(), '\n');
      }
    }
    const auto& [a, b] = letters;
    std::vector common(a.size() + 1, std::vector<int>(b.size() + 1));
    for (std::size_t i = 0; i < a.size(); ++i) {
      for (std::size_t j = 0; j < b.size(); ++j)
        common[i + 1][j + 1] = a[i] == b[j] ? common[i][j] + 1 : std::max(common[i][j + 1], common[i + 1][j]);
    }
    const auto is_edit = [](const std::string& line) { return line.size() == 2 && line[0] != ' '; };
    CHECK(std::ranges::count_if(lines_of(unified_diff("a", texts[0], "b", texts[1])), is_edit) ==
          std::ssize(a) + std::ssize(b) - 2 * std::int64_t{common.back().back()});
  }
}

}  // namespace
}  // namespace poolwright::test
