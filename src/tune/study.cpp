#include "tune/study.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "autoscale/policy.hpp"
#include "document/tree.hpp"
#include "export/upgrade.hpp"
#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/taints.hpp"
#include "model/unfinished.hpp"
#include "model/validate_runs.hpp"
#include "read/scenario.hpp"
#include "schedule/node_options.hpp"
#include "support/option_checks.hpp"
#include "support/strings.hpp"
#include "support/units.hpp"
#include "support/wide.hpp"

namespace poolwright::tuning {
namespace {

constexpr std::int64_t fewest_jobs_to_split = 50;

Autoscaler autoscaler_for(const Scenario& scenario, std::optional<Autoscaler> asked) {
  Autoscaler usual = usual_autoscaler(scenario);
  if (scenario.pools.empty() && scenario.catalog.cloud != Cloud::aws)
    usual = scenario.catalog.cloud == Cloud::gcp ? Autoscaler::gke : Autoscaler::cluster_autoscaler;
  const Autoscaler chosen = asked.value_or(usual);
  if (!scenario.pools.empty() && (chosen == Autoscaler::karpenter) != (usual == Autoscaler::karpenter)) {
    refuse_option("autoscaler", "the input's pools are not of the kind that this autoscaler runs",
                  "leave out the option; or leave out the pools, to have new ones made");
  }
  return chosen;
}

/// The default pool, in labels that Karpenter knows.
NodePtr first_node_pool(const Scenario& scenario, const Bundle& bundle) {
  const NodePool usual = default_pool(scenario);
  std::vector<NodePtr> requirements = {
      tree::requirement(label::capacity_type, "In", usual.requirements[0].values)};
  if (std::ranges::count(usual.requirements, label::arch, &Requirement::key) > 0)
    requirements.push_back(tree::requirement(label::arch, "In", {"amd64"}));
  if (scenario.catalog.cloud == Cloud::aws)
    requirements.push_back(tree::requirement(label::category, "NotIn", {"t"}));
  const bool taken = std::ranges::any_of(bundle.objects(), [](const NodePtr& one) {  // By a static pool.
    return tree::text_at(one, {"kind"}) == "NodePool" &&
           tree::text_at(one, {"metadata", "name"}) == "default";
  });
  return tree::object("karpenter.sh/v1", "NodePool", taken ? "dynamic" : "default",
                      tree::with(nullptr, {"template", "spec", "requirements"}, tree::list(requirements)));
}

bool names_a_pool(std::string_view key) {
  return key == label::pool || key == label::eks_group || key == label::gke_pool || key == label::aks_pool ||
         key == "agentpool" || key == label::eksctl_group;
}

/// The names by which pods, DaemonSets, flavors and prices refer to pools.
std::set<std::string> names_in_use(const Scenario& scenario) {
  std::set<std::string> names;
  const auto add_term = [&](const Term& term) {
    for (const Requirement& one : term) {
      if (names_a_pool(one.key)) names.insert(one.values.begin(), one.values.end());
    }
  };
  const auto add_labels = [&](const Labels& labels) {
    for (const auto& [key, value] : labels) add_term({{.key = key, .values = {value}}});
  };
  const auto add_pod = [&](const PodSpec& pod) {
    add_labels(pod.node_selector);
    std::ranges::for_each(pod.node_affinity, add_term);
  };
  for (const Workload& one : scenario.workloads) add_pod(one.pod);
  for (const DaemonSet& one : scenario.daemon_sets) add_pod(one.pod);
  for (const Job& job : scenario.jobs) {
    for (const JobRole& role : job.roles) add_pod(*role.pod);
  }
  for (const ResourceFlavor& one : scenario.policies.resource_flavors) add_labels(one.node_labels);
  for (const NodeOverlay& one : scenario.overlays) add_term(one.requirements);
  for (const Override& one : scenario.overrides) names.insert(one.pools.begin(), one.pools.end());
  return names;
}

/// Whether the nodes of a ComputeClass would be like those that GKE provisions today. They have a taint, and
/// only some of the settings.
bool suits_compute_classes(const NodePool& pool, const Scenario& scenario) {
  const auto is_set = [&](const char* key) {
    return tree::get(pool.origin.document, {"spec", key}) != nullptr;
  };
  const std::vector<Taint> taint = {{cat(label::gke_compute_class), "new"}};
  const auto is_kept_off = [&](const DaemonSet& one) {
    return untolerated(taint, one.pod.tolerations) != nullptr;
  };
  return std::ranges::none_of(std::array{"kubelet", "localSsd", "imageStreaming", "kubernetesVersion"},
                              is_set) &&
         std::ranges::none_of(scenario.daemon_sets, is_kept_off);
}

Form form_of(const NodePool& pool, Autoscaler autoscaler) {
  if (pool.kind == PoolKind::any) return Form::absent;
  if ((pool.kind == PoolKind::karpenter) != (autoscaler == Autoscaler::karpenter)) return Form::fixed;
  if (pool.kind == PoolKind::karpenter) return Form::node_pool;
  const std::string kind = tree::text_at(pool.origin.document, {"kind"});
  if (pool.kind == PoolKind::auto_provisioned)
    return kind == "AutoProvisioning" ? Form::auto_provisioning : Form::fixed;
  return kind == "NodeGroup" ? Form::node_group : Form::eksctl_group;
}

/// Lets a group have any type with its own model of accelerator and architecture. Returns false if its type
/// is part of something else: a reservation, a slice, a class or a launch template.
bool widen_group(NodePool& pool, Base& base, const Catalog& catalog) {
  const auto listed = std::ranges::find(pool.requirements, label::instance_type, &Requirement::key);
  const auto ties = [](const Requirement& one) {
    return (one.key == label::reservation && one.op == Operator::in) || one.key == label::gke_tpu_topology;
  };
  if (listed == pool.requirements.end() || std::ranges::any_of(pool.requirements, ties) ||
      pool.labels.contains(label::gke_compute_class) ||
      tree::get(pool.origin.document, {"instancesDistribution"}) ||
      tree::get(pool.origin.document, {"instanceSelector"}))
    return false;
  const Scenario alone{.catalog = catalog, .pools = {pool}};
  const NodeOptions options(alone, Existing::live);
  if (options.size() == 0 || options[0].hosts() > 1) return false;
  const InstanceType& own = *options[0].type;
  base.units = NodeKind{.type = &own}.units();
  std::erase_if(pool.requirements, [](const Requirement& one) {
    return one.key == label::instance_type || one.key == label::accelerator ||
           one.key == label::accelerator_count;
  });
  const std::string& model = own.hardware.accelerator;
  pool.requirements.push_back(model.empty() ? Requirement{cat(label::accelerator), Operator::does_not_exist}
                                            : Requirement{cat(label::accelerator), Operator::in, {model}});
  if (const auto arch = own.labels.find(label::arch); arch != own.labels.end())
    pool.requirements.push_back({.key = arch->first, .values = {arch->second}});
  if (!own.hardware.burstable) pool.requirements.push_back({cat(label::burstable), Operator::does_not_exist});
  return true;
}

}  // namespace

const std::string& NodeKind::machine() const {
  const auto found = type->labels.find(label::instance_type);
  return found == type->labels.end() ? type->name : found->second;
}

std::int64_t NodeKind::units() const {
  const Hardware& has = type->hardware;
  return std::max<std::int64_t>(has.accelerator_count > 0 ? has.accelerator_count : has.vcpus, 1);
}

Study::Study(const std::vector<Source>& sources, ReadOptions read_options, TuneOptions tune_options,
             const Control* control)
    : reading(std::move(read_options)),
      options(std::move(tune_options)),
      original(read_scenario(sources, reading, control)),
      bundle(sources, reading.table),
      autoscaler(autoscaler_for(original, options.autoscaler)) {
  if (!original.other_catalogs.empty()) {
    refuse_option("catalog", "these catalogs are of several clouds, and a configuration is for one",
                  "give that one");
  }
  const auto has_pods = [](const Workload& one) { return one.replicas > 0; };
  if (original.jobs.empty() && original.loads.empty() && std::ranges::none_of(original.workloads, has_pods)) {
    throw InputError({.code = "no-work",
                      .message = "the input has no jobs and no pods, so there is nothing to tune for",
                      .remedy = "add a job table, or workloads"});
  }
  validate_run_length(original.jobs);
  Monitor monitor(control);
  monitor.set_stage("reading");
  read_back(monitor);
  split_jobs();
  list_bases();
  classify(*this, monitor);
}

void Study::read_back(Monitor& monitor) {
  if (original.pools.empty() && autoscaler == Autoscaler::karpenter)
    bundle.add("pools.yaml", first_node_pool(original, bundle));
  upgrade(bundle, original.catalog.cloud, options.exporting);
  scenario = read_exported(bundle.files(), reading, &original.catalog, monitor);
  take_unfinished_as_jobs(scenario);
  for (const Job& job : original.jobs) {
    if (!bundle.is_job_table(job.place.file)) continue;
    table_jobs.emplace_back(scenario.jobs.size(), std::nullopt);
    scenario.jobs.push_back(job);
  }
}

void Study::split_jobs() {
  // The time by which this share of the training jobs has come, if some are then on either side.
  const auto cut_at = [&](double share) -> std::optional<std::int64_t> {
    std::vector<std::int64_t> times;
    for (const Job& job : scenario.jobs) {
      if (job.submit_seconds < training.until) times.push_back(job.submit_seconds);
    }
    if (std::ssize(times) < fewest_jobs_to_split || share == 1) return std::nullopt;
    std::ranges::sort(times);
    const std::int64_t cut = times[static_cast<std::size_t>(real(std::ssize(times) - 1) * share) + 1];
    const auto has_jobs = [&](const Period& period) {
      return std::ranges::count(period.holds(scenario.jobs), true) > 0;
    };
    return has_jobs({.until = cut}) && has_jobs({cut, training.until}) ? std::optional(cut) : std::nullopt;
  };
  if (const std::optional<std::int64_t> cut = cut_at(1 - options.hold_out))
    training.until = held_out.from = *cut;
  if (scenario.loads.empty()) middle = cut_at(0.5);
}

void Study::list_bases() {
  market = scenario;
  if (market.pools.empty()) market.pools = {default_pool(scenario)};
  std::ranges::sort(market.pools, {}, &NodePool::name);
  const std::set<std::string> named = names_in_use(scenario);
  for (NodePool& pool : market.pools) {
    Base& base = bases.emplace_back(Base{pool, form_of(pool, autoscaler)});
    base.divisible = !named.contains(pool.name);
    if (base.form == Form::node_pool) base.divisible = base.divisible && pool.limits.empty();
    if (base.form == Form::auto_provisioning)
      base.divisible = base.divisible && suits_compute_classes(pool, scenario);
    base.keeps_types =
        std::ranges::any_of(pool.requirements, [](const Requirement& one) { return one.min_values > 1; });
    if (base.divisible && (base.form == Form::node_group || base.form == Form::eksctl_group))
      base.divisible = widen_group(pool, base, scenario.catalog);
  }
}

double Study::monthly(Money cost, const Period& period) const {
  constexpr double month = hours_per_month * 3600;
  if (is_steady(scenario)) return cost.dollars() * hours_per_month;
  std::int64_t first = INT64_MAX;
  std::int64_t last = INT64_MIN;
  std::int64_t length = 0;
  const std::vector<bool> held = period.holds(scenario.jobs);
  for (std::size_t k = 0; k < held.size(); ++k) {
    if (!held[k]) continue;
    first = std::min(first, scenario.jobs[k].submit_seconds);
    last = std::max(last, scenario.jobs[k].submit_seconds);
    length = last - first;
  }
  for (const LoadSeries& load : scenario.loads) length = std::max(length, load.length_seconds);
  return cost.dollars() * month / real(std::max<std::int64_t>(length, 86400));
}

}  // namespace poolwright::tuning
