#include "schedule/cluster.hpp"

#include <set>
#include <utility>

#include "catalog/accelerators.hpp"
#include "model/names.hpp"
#include "schedule/node_facts.hpp"
#include "schedule/portable.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

void forgive_taints(Scenario& scenario) {
  std::map<std::string_view, ClusterNode*> nodes;
  for (ClusterNode& node : scenario.nodes) nodes[node.name] = &node;
  for (const Workload& workload : scenario.workloads) {
    for (const auto& [name, pods] : workload.running) {
      std::erase_if(nodes.at(name)->taints, [&](const Taint& taint) {
        return untolerated({&taint, 1}, workload.pod.tolerations) != nullptr;
      });
    }
  }
}

void forgive_gangs(Scenario& scenario) {
  if (scenario.gangs.empty()) return;
  const NodeOptions options(scenario);
  DomainMaker domains(options);
  const std::vector<const Workload*> all = by_name(std::as_const(scenario.workloads));
  std::erase_if(scenario.gangs, [&](const Gang& gang) {
    std::set<std::size_t> zones;
    std::set<std::size_t> models;
    for (const std::string& name : gang.workloads) {
      const Workload* workload = *std::ranges::lower_bound(all, name, {}, &Workload::name);
      for (const auto& [node, pods] : workload->running) {
        const std::size_t option = options.option_of_node(node).value();
        zones.insert(domains.by_zone()->of_option[option]);
        if (uses_accelerators(workload)) models.insert(domains.by_gpu_model()->of_option[option]);
      }
    }
    return zones.size() > 1 || models.size() > 1;
  });
}

/// Another model would change how fast a job runs, so it is no saving that a repacking may claim.
void keep_gpu_models(Scenario& scenario) {
  std::map<std::string_view, std::string> models;
  for (const NodeFacts& facts : facts_of_nodes(scenario))
    models[facts.node->name] = facts.type == nullptr ? "" : accelerator_label(facts.type->hardware);
  for (Workload& workload : scenario.workloads) {
    std::set<std::string> used;
    for (const auto& [node, pods] : workload.running) used.insert(models.at(node));
    if (uses_accelerators(&workload) && !used.empty() && !used.contains(""))
      require(workload.pod, {.key = cat(label::accelerator), .values = {used.begin(), used.end()}});
  }
}

/// The option that is, among `options`, what `option` is among `before`. Only those of minimums can differ.
std::optional<std::size_t> same_option(const NodeOptions& options, const NodeOptions& before,
                                       std::size_t option) {
  if (before[option].node != nullptr) return options.option_of_node(before[option].node->name);
  if (!before[option].minimum) return option;
  const auto identity = [](const Purchase& one) {
    return std::tuple(one.pool, one.instance_type, one.zone, one.capacity_type, one.labels, one.reservation);
  };
  const auto wanted = identity(before.describe(option));
  for (const std::size_t other : options.of_pool(before[option].pool).members()) {
    if (options[other].minimum && identity(options.describe(other)) == wanted) return other;
  }
  return std::nullopt;
}

Admission unbound(Admission admission) {
  keep_gpu_models(admission.scenario);
  forgive_taints(admission.scenario);
  forgive_gangs(admission.scenario);
  const std::vector<std::string> staying = bill_of(admission.scenario).unpriced_nodes;
  for (Workload& workload : admission.scenario.workloads) {
    std::erase_if(workload.running, [&](const auto& entry) {
      const bool moves = !std::ranges::binary_search(staying, entry.first);
      if (moves) workload.waiting += entry.second;
      return moves;
    });
  }
  return admission;
}

bool within_room(const Rules& rules, std::span<const Filled> nodes) {
  const NodeOptions& options = rules.options;
  for (const Filled& node : nodes) {
    for (std::size_t r = 0; r < options.resources().size(); ++r) {
      Wide load = 0;
      for (const auto& [pod_set, pods] : node.pods) load += Wide{rules.pod_sets[pod_set].request[r]} * pods;
      if (load > options.room().at(node.option, r)) return false;
    }
    for (const auto& [pod_set, pods] : node.pods) {
      if (!rules.pod_sets[pod_set].fits.contains(node.option)) return false;
    }
  }
  return std::ranges::all_of(
      options.limits(), [&](const Limit& limit) { return use_of(options, limit, nodes) <= limit.headroom; });
}

}  // namespace

RunningCluster bill_of(const Scenario& scenario) {
  RunningCluster cluster{.nodes = std::ssize(scenario.nodes)};
  for (const NodeFacts& facts : facts_of_nodes(scenario)) {
    cluster.cost_per_hour += facts.price.value_or(Money{});
    if (!facts.price) cluster.unpriced_nodes.push_back(facts.node->name);
  }
  return cluster;
}

Repacking::Repacking(Admission running, Monitor& monitor)
    : admission(unbound(std::move(running))),
      options(admission.scenario, Existing::optional),
      rules(options, admission, monitor) {}

std::vector<Filled> Repacking::unmoved(const Rules& before, std::span<const Filled> added) const {
  std::vector<Filled> nodes;
  std::map<std::size_t, PodCounts> existing;
  for (const Filled& node : added) {
    const std::optional<std::size_t> option = same_option(options, before.options, node.option);
    if (!option) return {};
    PodCounts& crew = options[*option].node != nullptr ? existing[*option]
                                                       : nodes.emplace_back(Filled{*option, node.count}).pods;
    for (const auto& [c, pods] : node.pods) {
      const std::vector<std::size_t> pod_sets = rules.pod_sets_of(before.pod_sets[c].workload->name);
      crew[before.pod_sets[c].exists ? pod_sets.front() : pod_sets.back()] += pods;
    }
  }
  const std::vector<std::string> staying = bill_of(admission.scenario).unpriced_nodes;
  for (const Workload& workload : before.options.scenario().workloads) {
    for (const auto& [node, pods] : workload.running) {
      if (pods > 0 && !std::ranges::binary_search(staying, node))
        existing[options.option_of_node(node).value()][rules.pod_sets_of(workload.name).front()] += pods;
    }
  }
  for (auto& [option, crew] : existing) nodes.push_back({option, 1, std::move(crew)});
  return within_room(rules, nodes) ? nodes : std::vector<Filled>();
}

}  // namespace poolwright
