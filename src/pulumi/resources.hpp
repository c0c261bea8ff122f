// The resources that a preview or a state lists, and how they refer to each other.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pulumi/stacks.hpp"

namespace poolwright {

struct StackResource {
  std::string urn;
  std::string type;  ///< Its token, without the API version that azure-native may put in it.
  std::string name;
  Place place;
  bool in_program = false;  ///< Whether `place` is in the program, and not in the document.
  NodePtr state;
  NodePtr inputs;   ///< Never null. It may hold secrets and unknown values, as may the next.
  NodePtr outputs;  ///< Null if it does not exist yet.
};

struct StackListing {
  std::vector<StackResource> resources;
  std::string partial;  ///< Why there may be more, with the remedy.
};

/// Each resource once. Throws InputError.
StackListing list_resources(const NodePtr& document, const std::string& file, StackSide side);

/// The resource of this type that `from` refers to by `reference`, a name or an id which may be unknown.
/// Null if it is not among `all`, or several could be meant.
const StackResource* linked_resource(std::span<const StackResource> all, const StackResource& from,
                                     std::string_view type, const NodePtr& reference);

}  // namespace poolwright
