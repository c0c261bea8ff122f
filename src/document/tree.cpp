#include "document/tree.hpp"

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>

#include "support/strings.hpp"

namespace poolwright::tree {
namespace {

NodePtr made(Node node) { return std::make_shared<const Node>(std::move(node)); }

NodePtr with_at(const NodePtr& node, std::span<const std::string_view> path, const NodePtr& value) {
  if (path.empty()) return value;
  const NodePtr old = get(node, {path[0]});
  if (!old && !value) return node;
  const NodePtr inner = with_at(old, path.subspan(1), value);
  Node copy = node ? *node : Node{.kind = Node::Kind::map};
  bool found = false;
  for (Node::Child& entry : copy.children) {
    if (entry.key != path[0]) continue;
    entry.node = inner;
    found = true;
  }
  if (!found) copy.children.push_back({cat(path[0]), inner});
  std::erase_if(copy.children, [](const Node::Child& entry) { return !entry.node; });
  return made(std::move(copy));
}

}  // namespace

NodePtr text(std::string_view value) { return made({.kind = Node::Kind::string, .text = cat(value)}); }

NodePtr number(std::int64_t value) { return made({Node::Kind::number, cat(value), cat(value)}); }

NodePtr flag(bool value) {
  const char* const word = value ? "true" : "false";
  return made({Node::Kind::boolean, word, word});
}

NodePtr map(std::vector<Node::Child> entries) {
  std::erase_if(entries, [](const Node::Child& entry) { return !entry.node; });
  return made({.kind = Node::Kind::map, .children = std::move(entries)});
}

NodePtr list(const std::vector<NodePtr>& items) { return with_items(nullptr, items); }

NodePtr texts(std::span<const std::string> values) {
  std::vector<NodePtr> all(values.size());
  std::ranges::transform(values, all.begin(), text);
  return list(all);
}

NodePtr object(std::string_view version, std::string_view kind, std::string_view name, const NodePtr& spec) {
  return map({{"apiVersion", text(version)},
              {"kind", text(kind)},
              {"metadata", map({{"name", text(name)}})},
              {"spec", spec}});
}

NodePtr requirement(std::string_view key, std::string_view op, const std::vector<std::string>& values) {
  return map(
      {{"key", text(key)}, {"operator", text(op)}, {"values", values.empty() ? nullptr : texts(values)}});
}

NodePtr get(const NodePtr& node, Path path) {
  NodePtr at = node;
  for (const std::string_view key : path) {
    if (!at || at->kind != Node::Kind::map) return nullptr;
    const auto entries = std::views::reverse(at->children);  // If a key repeats, the last counts.
    const auto found = std::ranges::find(entries, key, &Node::Child::key);
    at = found == entries.end() ? nullptr : NodePtr(found->node);
  }
  return at && at->kind != Node::Kind::null ? at : nullptr;
}

std::string text_at(const NodePtr& node, Path path) {
  const NodePtr found = get(node, path);
  return found ? found->text : "";
}

std::vector<NodePtr> items(const NodePtr& node) {
  if (!node || node->kind != Node::Kind::list) return {};
  std::vector<NodePtr> all(node->children.size());
  std::ranges::transform(node->children, all.begin(), &Node::Child::node);
  return all;
}

NodePtr with(const NodePtr& node, Path path, const NodePtr& value) { return with_at(node, path, value); }

NodePtr with_items(const NodePtr& node, const std::vector<NodePtr>& all) {
  Node copy = node ? *node : Node{.kind = Node::Kind::list};
  copy.children.clear();
  for (const NodePtr& item : all) {
    if (item) copy.children.push_back({"", item});
  }
  return made(std::move(copy));
}

NodePtr placed_at(const Node& node, const Place& place, bool every) {
  auto copy = std::make_shared<Node>(node);
  if (every || copy->line == 0) {
    copy->line = place.line;
    copy->column = place.column;
  }
  for (Node::Child& child : copy->children) child.node = placed_at(*child.node, place, every);
  return copy;
}

NodePtr fresh_copy(const NodePtr& node) {
  NodePtr copy = with(placed_at(*node, {}), {"status"}, nullptr);
  for (const char* key : {"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields",
                          "finalizers", "ownerReferences", "selfLink", "generateName"})
    copy = with(copy, {"metadata", key}, nullptr);
  for (const char* key : {"kubectl.kubernetes.io/last-applied-configuration", "karpenter.sh/nodepool-hash",
                          "karpenter.sh/nodepool-hash-version"})
    copy = with(copy, {"metadata", "annotations", key}, nullptr);
  return copy;
}

bool same(const Node& a, const Node& b) {
  if (&a == &b) return true;
  if (a.kind != b.kind || a.value != b.value || (a.kind == Node::Kind::string && a.text != b.text))
    return false;
  return std::ranges::equal(a.children, b.children, [](const Node::Child& one, const Node::Child& other) {
    return one.key == other.key && same(*one.node, *other.node);
  });
}

NodePtr rewritten(const NodePtr& node, const std::function<NodePtr(const NodePtr&)>& edit) {
  if (NodePtr other = edit(node)) return other;
  std::shared_ptr<Node> copy;
  for (std::size_t k = 0; k < node->children.size(); ++k) {
    NodePtr child = rewritten(node->children[k].node, edit);
    if (child == node->children[k].node) continue;
    if (!copy) copy = std::make_shared<Node>(*node);
    copy->children[k].node = std::move(child);
  }
  return copy ? copy : node;
}

}  // namespace poolwright::tree
