#pragma once

#include <optional>
#include <vector>

#include "read/drafts.hpp"

namespace poolwright {

/// The pod group of Kueue, Volcano or coscheduling that a pod with this `metadata` belongs to.
std::optional<Membership> pod_group_of(const Object& object, const Field& metadata, const ObjectIndex& index);

/// The drafts must have their final names. Also notes each scheduler that a gang does not account for.
std::vector<Gang> form_gangs(const std::vector<Draft>& drafts);

}  // namespace poolwright
