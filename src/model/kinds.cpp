#include "model/kinds.hpp"

#include <algorithm>
#include <array>

namespace poolwright {

bool is_serving(const Workload& workload) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "LeaderWorkerSet", "RayService"});
  return std::ranges::count(kinds, workload.kind) > 0;
}

bool may_be_scaled(std::string_view kind) {
  constexpr auto kinds =
      std::to_array<std::string_view>({"CronJob", "DaemonSet", "Job", "JobSet", "MPIJob", "Pod", "RayCluster",
                                       "RayJob", "RayService", "Service", "TFJob", "TrainJob"});
  return std::ranges::count(kinds, kind) == 0;
}

bool is_distributed_kind(std::string_view kind) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"PyTorchJob", "TFJob", "XGBoostJob", "PaddleJob", "JAXJob", "MXJob", "MPIJob", "JobSet"});
  return std::ranges::count(kinds, kind) > 0;
}

bool is_lasting_kind(std::string_view kind) {
  constexpr auto kinds =
      std::to_array<std::string_view>({"DaemonSet", "Deployment", "LeaderWorkerSet", "Node", "RayCluster",
                                       "RayService", "ReplicaSet", "ReplicationController", "StatefulSet"});
  return std::ranges::count(kinds, kind) > 0;
}

}  // namespace poolwright
