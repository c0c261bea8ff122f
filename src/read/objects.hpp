// The kinds of object that are read, each into a collection that is then joined into one scenario.
#pragma once

#include <poolwright/model/scenario.hpp>

#include <map>
#include <span>
#include <string>
#include <vector>

#include "document/field.hpp"
#include "read/drafts.hpp"
#include "read/index.hpp"
#include "read/load_series.hpp"
#include "read/pools.hpp"
#include "read/scalers.hpp"
#include "read/stock.hpp"

namespace poolwright {

inline constexpr std::string_view metadata_keys =
    "annotations clusterName creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers "
    "generateName generation labels managedFields name namespace ownerReferences resourceVersion selfLink "
    "uid";

struct Objects {
  ObjectIndex index;  ///< Complete before any object is read, so the order of files does not matter.
  std::vector<Draft> drafts;
  std::vector<DumpedPod> live_pods;
  std::vector<BatchObject> batch;
  std::vector<ClusterNode> nodes;
  std::vector<PodDisruptionBudget> disruption_budgets;
  std::vector<DaemonSet> daemon_sets;
  PoolObjects pools;
  Policies policies;
  std::vector<Stock> stock;
  std::vector<ScalerDraft> scalers;
  detail::ScalerReadings readings;
  std::vector<LoadSeries> loads;
  std::vector<NotModelled> load_notes;
  std::vector<SeriesFile> series;     ///< Complete before any object is read.
  std::vector<SpotTrace> traces;      ///< Complete before any object is read.
  std::map<std::string, bool> files;  ///< Those of the input, and whether each has a fault to report.
  /// For each object of a dump that a later definition replaces, the pod templates that it had, by role.
  std::map<Identity, std::map<std::string, PodSpec>> replaced;
};

/// One row of the table of kinds.
struct KindReader {
  std::string_view api_version;
  std::string_view kind;
  bool namespaced;
  void (*read)(const Object&, Objects&);
};

// The table, family by family.
std::span<const KindReader> workload_kinds();
std::span<const KindReader> cluster_kinds();
std::span<const KindReader> kubeflow_kinds();
std::span<const KindReader> trainer_kinds();
std::span<const KindReader> jobset_kinds();
std::span<const KindReader> ray_kinds();
std::span<const KindReader> gang_kinds();
std::span<const KindReader> karpenter_kinds();
std::span<const KindReader> node_group_kinds();
std::span<const KindReader> eksctl_kinds();
std::span<const KindReader> compute_class_kinds();
std::span<const KindReader> override_kinds();
std::span<const KindReader> nvidia_kinds();
std::span<const KindReader> policy_kinds();
std::span<const KindReader> stock_kinds();
std::span<const KindReader> controller_kinds();
std::span<const KindReader> hpa_kinds();
std::span<const KindReader> keda_kinds();
std::span<const KindReader> reading_kinds();
std::span<const KindReader> load_kinds();

}  // namespace poolwright
