#include "document/locate.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "document/document.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

const Node* child_of(const Node* node, std::string_view key) {
  if (node == nullptr) return nullptr;
  for (const Node::Child& child : std::views::reverse(node->children)) {
    if (child.key == key) return child.node.get();
  }
  return nullptr;
}

Written written_at(const Origin& origin, const Node& node) {
  return {{origin.place.file, node.line, node.column}, node.text};
}

void follow(const Node& node, std::span<const std::string_view> trail, std::vector<const Node*>& found) {
  for (const Node::Child& child : node.children) {
    const Node& next = *child.node;
    if (trail.size() == 1 && (child.key == trail[0] || (next.children.empty() && next.text == trail[0]))) {
      found.push_back(&next);
    } else {
      follow(next, trail.subspan(child.key == trail[0] ? 1 : 0), found);
    }
  }
}

bool holds_pods(const Node& node) {
  return std::ranges::any_of(node.children, [](const Node::Child& child) {
    return child.key == "containers" || holds_pods(*child.node);
  });
}

/// A role is a key (`Worker`), the start of one (`headGroupSpec`), or the name of an item in a list.
bool is_role(const Node::Child& child, const std::string& role) {
  const auto named = [&](std::string_view key) {
    const Node* name = child_of(child.node.get(), key);
    return name != nullptr && lowercase(name->text) == role;
  };
  const bool keyed = child.node->kind == Node::Kind::map && lowercase(child.key).starts_with(role);
  return (keyed || named("name") || named("groupName")) && holds_pods(*child.node);
}

NodePtr find_role(const Node& node, const std::string& role) {
  for (const Node::Child& child : node.children) {
    if (is_role(child, role)) return child.node;
    if (NodePtr found = find_role(*child.node, role)) return found;
  }
  return nullptr;
}

}  // namespace

std::vector<Written> find_written(const Origin& origin, const Trail& trail) {
  if (!origin.document) return {};
  const Node* spec =
      child_of(origin.document.get(), "kind") == nullptr ? nullptr : child_of(origin.document.get(), "spec");
  std::vector<const Node*> nodes;
  follow(spec == nullptr ? *origin.document : *spec, trail, nodes);
  std::vector<Written> found;
  found.reserve(nodes.size());
  for (const Node* node : nodes) found.push_back(written_at(origin, *node));
  return found;
}

Place locate(const Origin& origin, const std::vector<Trail>& trails) {
  for (const Trail& trail : trails) {
    if (const std::vector<Written> found = find_written(origin, trail); !found.empty()) return found[0].place;
  }
  return origin.place;
}

Place locate_top(const Origin& origin, std::string_view key) {
  const Node* value = child_of(origin.document.get(), key);
  return value == nullptr ? origin.place : written_at(origin, *value).place;
}

Origin part_for_role(const Origin& origin, std::string_view role) {
  const NodePtr part =
      origin.document && !role.empty() ? find_role(*origin.document, lowercase(role)) : nullptr;
  return part ? Origin{origin.place, part} : origin;
}

std::optional<Written> find_annotation(const Origin& origin, std::string_view key) {
  const Node* value = child_of(child_of(child_of(origin.document.get(), "metadata"), "annotations"), key);
  if (value == nullptr) return std::nullopt;
  return written_at(origin, *value);
}

}  // namespace poolwright
