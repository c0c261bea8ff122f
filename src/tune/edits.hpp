// Edits to the documents of pools and autoscalers, in each of the forms that they are written in.
#pragma once

#include <string>
#include <vector>

#include "tune/design.hpp"
#include "tune/study.hpp"

namespace poolwright::tuning {

/// A NodePool that is held to these types.
NodePtr with_only_types(const NodePtr& pool, const std::vector<std::string>& types);

/// A copy of a group, without what is true only of its base's type.
NodePtr fitted_to(const NodePtr& group, const Base& base, const NodeKind& kind);

/// An HPA with this target for one of its metrics.
NodePtr with_target(const NodePtr& hpa, std::size_t index, const NodePtr& amount);

/// A pool's document, buying nodes in that way.
NodePtr with_purchasing(const NodePtr& pool, Form form, Purchasing purchasing);

/// A group's document with these bounds. A negative one is left as it is.
NodePtr with_sizes(NodePtr group, const Base& base, std::int64_t least, std::int64_t most);

/// Sets a flag of Cluster Autoscaler's, such as `scale-down-unneeded-time`, in its Deployment if the input
/// has one that starts it without a shell, and otherwise in a Controllers manifest.
void set_autoscaler_flag(Bundle& bundle, const std::string& flag, const std::string& value);

/// That of Cluster Autoscaler's Deployment or Pod, or else `kube-system`.
std::string autoscaler_namespace(const Bundle& bundle);

}  // namespace poolwright::tuning
