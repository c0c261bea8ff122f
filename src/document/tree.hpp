// Building and editing documents. A node is never changed: an edit copies the path to it, with positions.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document/document.hpp"

namespace poolwright::tree {

using Path = std::initializer_list<std::string_view>;

NodePtr text(std::string_view value);
NodePtr number(std::int64_t value);
NodePtr flag(bool value);
/// Entries and items that are null are left out.
NodePtr map(std::vector<Node::Child> entries);
NodePtr list(const std::vector<NodePtr>& items);
NodePtr texts(std::span<const std::string> values);

/// `{apiVersion, kind, metadata: {name}, spec}`.
NodePtr object(std::string_view version, std::string_view kind, std::string_view name, const NodePtr& spec);
/// `{key, operator, values}`.
NodePtr requirement(std::string_view key, std::string_view op, const std::vector<std::string>& values);

/// Null if it is absent, or is written as null. These take null for `node`.
NodePtr get(const NodePtr& node, Path path);
std::string text_at(const NodePtr& node, Path path);
std::vector<NodePtr> items(const NodePtr& node);

/// With `value` at the path, and any maps that lead to it. A null `value` removes the entry.
NodePtr with(const NodePtr& node, Path path, const NodePtr& value);
/// The same list, with other items.
NodePtr with_items(const NodePtr& node, const std::vector<NodePtr>& all);

/// A copy with `place` for every node, or only for each that has none.
NodePtr placed_at(const Node& node, const Place& place, bool every = true);

/// A copy that is at no place in any file, without what a cluster has added to the object.
NodePtr fresh_copy(const NodePtr& node);

/// Whether they hold the same, in the same order.
bool same(const Node& a, const Node& b);

/// Offers each node to `edit`, outermost first. It returns null to have the node's children offered, or else
/// what takes the node's place.
NodePtr rewritten(const NodePtr& node, const std::function<NodePtr(const NodePtr&)>& edit);

}  // namespace poolwright::tree
