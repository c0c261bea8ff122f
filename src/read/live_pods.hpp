// The pods of a dump, each counted once: with its owner, with the pods like it, or as part of its node.
#pragma once

#include "read/objects.hpp"

namespace poolwright {

/// Moves `live_pods` into the drafts, nodes and DaemonSets. Every object must have been read.
void join_live_pods(Objects& objects);

/// The part of that for the pods of DaemonSets and for static pods, which it takes out of `live_pods`.
void join_node_pods(Objects& objects);

}  // namespace poolwright
