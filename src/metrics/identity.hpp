// Which GPU a series is of, and which pod held it, going by its labels.
#pragma once

#include <poolwright/model/units.hpp>

#include <compare>
#include <string>

namespace poolwright {

struct PodName {
  std::string namespace_name{};  ///< Empty if unknown.
  std::string name{};            ///< Empty if there is no pod.

  friend auto operator<=>(const PodName&, const PodName&) = default;
};

/// A GPU or a slice of one.
struct GpuName {
  std::string id{};  ///< Its UUID, or what stands in for one.
  std::string mig_id{};
  std::string mig_profile{};

  [[nodiscard]] bool is_slice() const { return !mig_id.empty() || !mig_profile.empty(); }
  friend auto operator<=>(const GpuName&, const GpuName&) = default;
};

struct SeriesIdentity {
  GpuName gpu{};
  PodName pod{};
  std::string node{};
  std::string index{};
  std::string model{};
  PodName exporter{};     ///< Set if the labels show which pod is the exporter's own.
  bool is_group = false;  ///< Whether the labels name no single GPU, so that it may be a mean of several.
};

/// `lone_host` says that the source describes one machine, so that a bare index names a GPU.
SeriesIdentity identify_series(const Labels& labels, bool lone_host);

}  // namespace poolwright
