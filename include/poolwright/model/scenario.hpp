#pragma once

#include <poolwright/model/catalog.hpp>
#include <poolwright/model/controllers.hpp>
#include <poolwright/model/groups.hpp>
#include <poolwright/model/job.hpp>
#include <poolwright/model/node.hpp>
#include <poolwright/model/origin.hpp>
#include <poolwright/model/overrides.hpp>
#include <poolwright/model/policies.hpp>
#include <poolwright/model/pool.hpp>
#include <poolwright/model/scaling.hpp>
#include <poolwright/model/workload.hpp>

#include <memory>
#include <string>
#include <vector>

namespace poolwright {

namespace detail {
struct Stacks;
}

/// Where spot nodes may be bought.
enum class Spot {
  as_pools_say,  ///< The default pool buys them only for pods that select them.
  allowed,       ///< The default pool buys them for any pod. Other pools keep their own rules.
  never,
};

/// Everything that a verb answers about. The order within a list changes no answer, `overrides` aside.
struct Scenario {
  Catalog catalog{};
  std::vector<NodePool> pools{};  ///< With none, a default pool is used, and results describe it.
  std::vector<Workload> workloads{};
  std::vector<DaemonSet> daemon_sets{};
  std::vector<NotModelled> not_modelled{};  ///< What the reader left out; passed on to results.
  std::vector<Gang> gangs{};
  std::vector<ClusterNode> nodes{};  ///< Those that the cluster has already.
  Policies policies{};
  std::vector<PodDisruptionBudget> disruption_budgets{};
  std::vector<detail::RemovedApi> removed_apis{};  ///< Opaque.
  std::vector<Override> overrides{};
  std::vector<NodeOverlay> overlays{};
  std::vector<Reservation> reservations{};
  Spot spot = Spot::as_pools_say;
  std::vector<Catalog> other_catalogs{};  ///< `plan` compares them with `catalog`, and `select` ranks all.
  std::string today{};         ///< `YYYY-MM-DD`, by which prices are judged old. If empty, the system's date.
  std::vector<Job> jobs{};     ///< Only `simulate` runs them.
  std::vector<Stock> stock{};  ///< Likewise.
  Controllers controllers{};
  detail::UnfinishedWork unfinished{};  ///< Opaque.
  std::vector<PodScaler> scalers{};
  detail::ScalerReadings readings{};  ///< Opaque.
  std::vector<LoadSeries> loads{};
  /// Opaque: what Pulumi's previews and states say beyond their objects. Null if the input has none.
  std::shared_ptr<const detail::Stacks> stacks{};
};

/// What a result rests on.
struct Basis {
  std::string catalog{};
  std::string region{};
  std::string price_date{};
  std::vector<std::string> assumptions{};
  std::vector<NotModelled> not_modelled{};
  Cloud cloud = Cloud::aws;
  bool stale_prices = false;  ///< Whether they are over 90 days old.
};

}  // namespace poolwright
