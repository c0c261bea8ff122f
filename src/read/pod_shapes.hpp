// Which pods of a dump are alike.
#pragma once

#include <poolwright/model/workload.hpp>

#include <set>
#include <string>
#include <string_view>

namespace poolwright {

using LabelKeys = std::set<std::string, std::less<>>;

/// Adds the keys that the pod's rules on other pods look at.
void add_selected_keys(const PodSpec& pod, LabelKeys& keys);

/// Equal for pods that no verb can tell apart. Only the labels that some rule selects on count.
std::string shape_of(const PodSpec& pod, const LabelKeys& selected);

}  // namespace poolwright
