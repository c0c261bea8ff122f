// Edits to a pod template, as a controller makes them before it creates pods. Documents are never changed.
#pragma once

#include <initializer_list>
#include <string_view>

#include "document/field.hpp"

namespace poolwright {

/// `field` with `patch` merged in at `path`. Maps merge by key, lists of named items by name, and anything
/// else is replaced. An absent `patch` changes nothing; `field` must be present.
Field patched(const Field& field, std::initializer_list<std::string_view> path, const NodePtr& patch);

/// A pod template with `patch` merged in at `key` of the container with this name, which is added if absent.
Field with_container(const Field& pod, std::string_view name, std::string_view key, const NodePtr& patch);

/// A pod's `spec` with a limit added, and noted, for each device that a container only requests.
Field with_device_limits(const Field& spec);

/// A copy of part of another object, which may be in another file. Messages about it point to `reference`.
NodePtr borrow(const NodePtr& node, const Field& reference);

/// The same for a controller's built-in default, written in YAML.
NodePtr built_in(std::string_view yaml, const Field& reference);

}  // namespace poolwright
