#pragma once

#include <poolwright/model/constraints.hpp>

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace poolwright {

inline constexpr std::array<std::pair<std::string_view, Effect>, 3> effect_names = {{
    {"NoSchedule", Effect::no_schedule},
    {"PreferNoSchedule", Effect::prefer_no_schedule},
    {"NoExecute", Effect::no_execute},
}};

/// Whether `PreferNoSchedule` keeps a pod away. Only Karpenter lets it, and only at first.
enum class SoftTaints { ignore, respect };

/// The first taint that keeps the pod off a node, or null.
const Taint* untolerated(std::span<const Taint> taints, std::span<const Toleration> tolerations,
                         SoftTaints soft = SoftTaints::ignore);

/// `key=value:Effect`.
std::string to_string(const Taint& taint);

}  // namespace poolwright
