#include "groups/drain_rules.hpp"

#include <algorithm>
#include <cmath>

#include "groups/seating.hpp"
#include "model/names.hpp"
#include "support/strings.hpp"

namespace poolwright::groups {
namespace {

/// `blocking-system-pod-distruption-timeout`, as upstream spells it.
constexpr Time system_pod_grace = 3600;

std::string as_percent(double share) { return cat(std::llround(share * 100), '%'); }

}  // namespace

DrainRules::DrainRules(const PolicySetting& setting, const GroupRegistry& registry)
    : rules_(setting.rules),
      settings_(setting.controllers().cluster_autoscaler),
      registry_(registry),
      budgets_(setting.rules) {
  const std::vector<std::string>& names = rules_.options.resources();
  for (std::size_t r = 0; r < names.size(); ++r) {
    if (names[r] == resource::cpu || names[r] == resource::memory) cpu_and_memory_.push_back(r);
    if (names[r].starts_with("nvidia.com/") || names[r] == resource::amd_gpu || names[r] == resource::tpu)
      accelerators_.push_back(r);
  }
}

Bar DrainRules::bar(const Snapshot& cluster, NodeId node) const {
  const LiveNode& one = cluster.node(node);
  const NodeOption& option = cluster.options()[one.option];
  if (registry_.groups().of_option(one.option) == no_group) return Bar::unmanaged;
  if (registry_.upcoming().contains(node)) return Bar::starting;
  if (option.node != nullptr && option.node->scale_down_disabled) return Bar::annotated;
  if (!is_spare(cluster, node)) return Bar::at_minimum;
  if (one.pods.empty() && option.node == nullptr && rules_.options.scenario().daemon_sets.empty())
    return Bar::none;
  const Utilization use = utilization(cluster, node);
  return use.share > use.threshold ? Bar::busy : Bar::none;
}

Utilization DrainRules::utilization(const Snapshot& cluster, NodeId node) const {
  const NodeOptions& options = cluster.options();
  const Seat seat = seat_of(cluster, node);
  const GroupSettings& own = registry_.groups().pool_of(registry_.groups().of_option(seat.option)).settings;
  const auto is_offered = [&](std::size_t r) { return options.allocatable().at(seat.option, r) > 0; };
  const auto is_fitted = [&](std::string_view name) { return options.limit_use(seat.option, name) > 0; };
  const bool accelerated = std::ranges::any_of(accelerators_, is_offered) ||
                           is_fitted(resource::nvidia_gpu) || is_fitted(resource::amd_gpu) ||
                           is_fitted(resource::tpu);
  Utilization use{.threshold = accelerated ? own.scale_down_gpu_utilization_threshold.value_or(
                                                 settings_.scale_down_gpu_utilization_threshold)
                                           : own.scale_down_utilization_threshold.value_or(
                                                 settings_.scale_down_utilization_threshold)};
  for (const std::size_t r : accelerated ? accelerators_ : cpu_and_memory_) {
    // A pod fills its host of a slice, and the slice goes only when each host is idle.
    const std::int64_t hosts = options[seat.option].hosts();
    const std::int64_t room = options.node_room().at(seat.option, r);
    const std::int64_t whole =
        settings_.ignore_daemonsets_utilization ? room : options.allocatable().at(seat.option, r);
    if (whole <= 0) continue;
    const Wide by_pods = Wide{options.room().at(seat.option, r)} - seat.free[r];
    const Wide used = (hosts > 1 ? std::min<Wide>(by_pods, room) : by_pods) + whole - room;
    if (const double share = static_cast<double>(used) / static_cast<double>(whole); share > use.share) {
      use.share = share;
      use.resource = options.resources()[r];
    }
  }
  return use;
}

bool DrainRules::is_spare(const Snapshot& cluster, NodeId node, std::int64_t gone) {
  const NodeOption& option = cluster.options()[cluster.node(node).option];
  return option.pool == no_pool || cluster.spare_in(option.pool) - gone >= option.hosts();
}

Time DrainRules::patience(const LiveNode& node) const {
  if (node.state.phase == Phase::failed) return settings_.scale_down_unready_seconds;
  return registry_.groups()
      .pool_of(registry_.groups().of_option(node.option))
      .settings.scale_down_unneeded_seconds.value_or(settings_.scale_down_unneeded_seconds);
}

Blocker DrainRules::blocker(const Snapshot& cluster, PodId pod, const Evictions& planned, Time now) const {
  using enum Blocker::Kind;
  const LivePod& one = cluster.pod(pod);
  const PodSpec& spec = cluster.spec(one.shape);
  const LiveJob& job = cluster.job(one.job);
  if (spec.safe_to_evict.value_or(false)) return {};
  if (job.ownerless) return {ownerless};
  if (settings_.skip_nodes_with_system_pods && spec.namespace_name == "kube-system" &&
      budgets_.covering(one.shape).empty()) {
    const Time until = std::min(one.since, job.running_since) + system_pod_grace;
    if (now < until) return {Blocker::Kind::system, until};
  }
  if (spec.safe_to_evict.has_value()) return {annotated};
  if (settings_.skip_nodes_with_local_storage && spec.local_storage) return {local_storage};
  for (const std::size_t index : budgets_.covering(one.shape)) {
    const auto used = planned.find(index);
    if (budgets_.allowed(cluster, index) <= (used == planned.end() ? 0 : used->second))
      return {budget, never, index};
  }
  return {};
}

bool DrainRules::is_tied(std::size_t shape) const {
  const PodSet& pod_set = rules_.pod_sets[shape];
  return !pod_set.domain_rules.empty() || !pod_set.host_rules.empty() || pod_set.host_affinity ||
         !budgets_.covering(shape).empty();
}

std::string DrainRules::why_barred(const Snapshot& cluster, NodeId node) const {
  switch (bar(cluster, node)) {
    case Bar::unmanaged:
      return "it belongs to none of the groups in the input";
    case Bar::starting:
      return "it is still starting";
    case Bar::annotated:
      return "it has the annotation cluster-autoscaler.kubernetes.io/scale-down-disabled";
    case Bar::at_minimum: {
      const NodePool& pool =
          registry_.groups().pool_of(registry_.groups().of_option(cluster.node(node).option));
      return cat("group ", quote(pool.name), " is at its minimum of ", counted(pool.min_nodes, "node"));
    }
    case Bar::busy: {
      const Utilization use = utilization(cluster, node);
      return cat("pods request ", as_percent(use.share), " of its ", use.resource,
                 ", which is above the threshold of ", as_percent(use.threshold));
    }
    case Bar::none:
      break;
  }
  return "";
}

std::string DrainRules::why_blocked(const Blocker& blocker) const {
  switch (blocker.kind) {
    case Blocker::Kind::ownerless:
      return "no controller would make it again";
    case Blocker::Kind::system:
      return "it is in kube-system, has no PodDisruptionBudget, and is less than an hour old";
    case Blocker::Kind::annotated:
      return "its annotation cluster-autoscaler.kubernetes.io/safe-to-evict forbids it";
    case Blocker::Kind::local_storage:
      return "it has local storage";
    case Blocker::Kind::budget:
      return cat("PodDisruptionBudget ",
                 quote(rules_.options.scenario().disruption_budgets[blocker.budget].name),
                 " allows no more evictions");
    case Blocker::Kind::none:
      break;
  }
  return "";
}

std::vector<PodId> pods_to_move(const Snapshot& cluster, NodeId node) {
  std::vector<PodId> pods = cluster.node(node).pods;
  std::erase_if(pods, [&](PodId pod) { return is_expendable(cluster.spec(cluster.pod(pod).shape)); });
  return pods;
}

}  // namespace poolwright::groups
