// The autoscalers, as options and results name them.
#pragma once

#include <poolwright/decide.hpp>

#include <array>
#include <string_view>
#include <utility>

#include "support/strings.hpp"

namespace poolwright {

inline constexpr auto autoscaler_words = std::to_array<std::pair<std::string_view, Autoscaler>>({
    {"karpenter", Autoscaler::karpenter},
    {"cluster-autoscaler", Autoscaler::cluster_autoscaler},
    {"gke", Autoscaler::gke},
    {"poolwright", Autoscaler::poolwright},
    {"node-per-pod", Autoscaler::node_per_pod},
    {"hpa", Autoscaler::hpa},
});

/// As the command line writes it: `cluster-autoscaler`.
inline std::string_view to_string(Autoscaler autoscaler) { return name_in(autoscaler_words, autoscaler); }

}  // namespace poolwright
