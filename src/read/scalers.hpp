// Pod autoscalers while they are read: what the HPA and KEDA share, and how each finds its target.
#pragma once

#include <poolwright/model/scaling.hpp>

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "read/index.hpp"

namespace poolwright {

struct Objects;

struct ScalerDraft {
  PodScaler scaler;
  Field reference;  ///< Its `scaleTargetRef`.
};

/// A scaler with only its name and its target's.
ScalerDraft scaler_draft_of(const Object& object, const Field& reference, std::string_view usual_kind = "");

/// Unset if the field is absent, which is not the same as empty.
std::optional<ScalingBehavior> read_scaling_behavior(const Field& field);

/// In thousandths, and above zero.
std::int64_t read_scaling_target(const Field& field);

/// Gives each its target's workloads and pods. Call it once the drafts have their final names.
std::vector<PodScaler> link_scalers(const Objects& objects, std::span<const Object> all);

/// Whether the object was written by an API server, and not by a person.
bool is_from_cluster(const Field& root);

/// Whether the kind is an item of a metrics API's reply, which has no name.
bool is_metric_value(std::string_view kind);

}  // namespace poolwright
