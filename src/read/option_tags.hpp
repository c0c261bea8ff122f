// The tags by which an Auto Scaling group replaces Cluster Autoscaler's settings for its own nodes.
#pragma once

#include <poolwright/model/pool.hpp>

#include "document/field.hpp"

namespace poolwright {

/// Takes up those of `settings.tags`. Cluster Autoscaler passes over a value that it cannot read, so that is
/// noted at `tags`, and not refused.
void read_option_tags(const Field& tags, GroupSettings& settings);

}  // namespace poolwright
