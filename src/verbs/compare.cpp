#include "verbs/compare.hpp"

#include <map>
#include <set>

#include "catalog/accelerators.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "plan/planner.hpp"
#include "schedule/pod_wishes.hpp"
#include "schedule/portable.hpp"
#include "support/strings.hpp"
#include "verbs/basis.hpp"

namespace poolwright {
namespace {

using Models = std::map<std::string, std::set<std::string>>;  ///< By workload.

Models models_used(const Rules& rules, std::span<const Filled> placed) {
  Models used;
  const auto add = [&](const Workload& workload, std::size_t option) {
    const InstanceType* const type = rules.options[option].type;
    if (type != nullptr && uses_accelerators(&workload) && !type->hardware.accelerator.empty())
      used[workload.name].insert(accelerator_label(type->hardware));
  };
  for (const Filled& node : placed) {
    for (const auto& [pod_set, pods] : node.pods) add(*rules.pod_sets[pod_set].workload, node.option);
  }
  for (const Workload& workload : rules.options.scenario().workloads) {
    for (const auto& [node, pods] : workload.running)
      add(workload, rules.options.option_of_node(node).value());
  }
  return used;
}

/// For a workload that has no pod placed, those of the nodes that would take one, or would but for their
/// size.
Models with_models_allowed(const NodeOptions& options, Models models) {
  for (const Workload& workload : options.scenario().workloads) {
    if (!uses_accelerators(&workload) || models.contains(workload.name)) continue;
    const BitSet fits = options.fitting(workload.pod);
    for (const std::size_t option : (fits.empty() ? options.admitting(workload.pod) : fits).members()) {
      const InstanceType* const type = options[option].type;
      if (type != nullptr && !type->hardware.accelerator.empty() && !options.scenario().pools.empty())
        models[workload.name].insert(accelerator_label(type->hardware));
    }
  }
  return models;
}

/// The models themselves, and those of the same resource with no less memory than one of them.
std::vector<std::string> at_least_as_large(const std::set<std::string>& models) {
  std::set<std::string> found = models;
  for (const std::string& model : models) {
    const Accelerator* const own = find_accelerator(model.substr(0, model.find("-1of")));
    for (const Accelerator& other : own == nullptr ? std::span<const Accelerator>() : accelerators()) {
      if (other.resource == own->resource && other.memory_gb >= own->memory_gb) found.emplace(other.model);
    }
  }
  return {found.begin(), found.end()};
}

class Comparison {
 public:
  Comparison(const Rules& rules, std::span<const Filled> placed, const PlanOptions& options)
      : home_(rules),
        options_(options),
        models_(with_models_allowed(rules.options, models_used(rules, placed))),
        spot_(rules.options.size()) {
    for (std::size_t option = 0; option < rules.options.size(); ++option) {
      if (rules.options[option].capacity_type == CapacityType::spot) spot_.insert(option);
    }
  }

  CloudPlan plan_on(const Catalog& catalog, Workers& workers) const {
    Translator translator(catalog);
    Admission admission = home_.admission;
    admission.scenario = moved_to(catalog, translator);
    const NodeOptions nodes(admission.scenario);
    const Rules rules(nodes, admission, workers.monitor());
    Planned planned = cheapest_plan(rules, {}, options_.effort, workers);

    Plan& plan = planned.plan;
    plan.certificate.reset();
    describe_catalog(catalog, admission.scenario.today, plan.basis);
    std::ranges::move(translator.notes(), std::back_inserter(plan.basis.assumptions));
    CloudPlan result{std::make_shared<const Plan>(std::move(plan))};
    for (const auto& [workload, after] : models_used(rules, planned.nodes)) {
      const auto before = models_.find(workload);
      if (before == models_.end() || std::ranges::includes(before->second, after)) continue;
      result.swaps.push_back(
          {workload, {before->second.begin(), before->second.end()}, {after.begin(), after.end()}});
    }
    return result;
  }

 private:
  Scenario moved_to(const Catalog& catalog, Translator& translator) const {
    const Scenario& home = home_.options.scenario();
    Scenario moved{.catalog = catalog,
                   .workloads = home.workloads,
                   .daemon_sets = translator.translate(home.daemon_sets, home.workloads),
                   .gangs = home.gangs,
                   .policies = home.policies,
                   .overrides = home.overrides,
                   .overlays = &catalog == &home.catalog ? home.overlays : std::vector<NodeOverlay>(),
                   .reservations = home.reservations,
                   .spot = spot_.empty() && home.spot != Spot::allowed ? Spot::never : Spot::allowed,
                   .today = home.today};
    for (Workload& workload : moved.workloads) {
      for (const auto& [node, pods] : std::exchange(workload.running, {})) workload.waiting += pods;
      workload.pod = moved_pod(workload, translator);
      // A disk is sized to the pods, and the default ones differ from cloud to cloud.
      workload.pod.requests.erase(cat(resource::storage));
      if (catalog.cloud == Cloud::gcp) add_gke_tolerations(workload.pod);
    }
    return moved;
  }

  PodSpec moved_pod(const Workload& workload, Translator& translator) const {
    PodSpec pod = translator.translate(workload.pod);
    if (const auto used = models_.find(workload.name); used != models_.end()) {
      Requirement same{.key = cat(label::accelerator), .values = {used->second.begin(), used->second.end()}};
      if (options_.swap_gpus) {
        same.values = at_least_as_large(used->second);
        for (Term& term : pod.node_affinity) {
          std::ranges::replace_if(
              term, [](const Requirement& rule) { return rule.key == label::accelerator; }, same);
        }
      }
      if (options_.swap_gpus || !names_models(workload.pod)) require(pod, same);
    }
    const bool may_use_spot = home_.options.scenario().spot == Spot::allowed ||
                              home_.options.fitting(workload.pod).intersects(spot_);
    if (!may_use_spot) require(pod, {cat(label::capacity_type), Operator::not_in, {"spot"}});
    return pod;
  }

  const Rules& home_;
  const PlanOptions& options_;
  Models models_;
  BitSet spot_;  ///< Of the main plan's options.
};

}  // namespace

std::vector<CloudPlan> compare_clouds(const Rules& rules, std::span<const Filled> placed,
                                      const PlanOptions& options, Workers& workers) {
  const Scenario& scenario = rules.options.scenario();
  const Comparison comparison(rules, placed, options);
  std::vector<CloudPlan> plans = {comparison.plan_on(scenario.catalog, workers)};
  for (const Catalog& other : scenario.other_catalogs) plans.push_back(comparison.plan_on(other, workers));
  return plans;
}

}  // namespace poolwright
