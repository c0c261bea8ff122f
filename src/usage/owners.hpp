// From a pod's name to its workload's.
#pragma once

#include <poolwright/model/workload.hpp>

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "metrics/identity.hpp"

namespace poolwright {

struct PodWorkload {
  std::string name{};
  std::string namespace_name{};        ///< Empty if unknown.
  const Workload* manifest = nullptr;  ///< Null if none was given.
};

/// Without what a Deployment, Job, CronJob, DaemonSet or StatefulSet adds to the names of its pods.
std::string without_pod_suffix(std::string_view pod);

/// Borrows the workloads.
class PodWorkloads {
 public:
  explicit PodWorkloads(std::span<const Workload> workloads);
  const PodWorkload& of(const PodName& pod);

 private:
  [[nodiscard]] const Workload* manifest_of(const PodName& pod) const;

  std::multimap<std::string, const Workload*, std::less<>> by_object_;  ///< Without namespace or role.
  std::map<PodName, PodWorkload> known_;
};

}  // namespace poolwright
