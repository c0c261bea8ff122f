#include <poolwright/inspect.hpp>

#include <algorithm>

#include "model/labels.hpp"
#include "model/names.hpp"
#include "model/requirements.hpp"
#include "model/settings.hpp"
#include "model/taints.hpp"
#include "support/strings.hpp"
#include "write/common.hpp"
#include "write/scaling.hpp"

namespace poolwright {
namespace {

Json write_requirement(const Requirement& requirement) {
  return Json::object({{"key", requirement.key},
                       {"operator", name_in(operator_names, requirement.op)},
                       {"values", Json::array_of(requirement.values)},
                       {"min_values", requirement.min_values > 0 ? Json(requirement.min_values) : Json()}});
}

Json write_taint(const Taint& taint) {
  return Json::object(
      {{"key", taint.key}, {"value", taint.value}, {"effect", name_in(effect_names, taint.effect)}});
}

Json write_toleration(const Toleration& one) {
  return Json::object({{"key", one.key},
                       {"value", one.value ? Json(*one.value) : Json()},
                       {"effect", one.effect ? Json(name_in(effect_names, *one.effect)) : Json()}});
}

Json write_terms(const std::vector<PodAffinityTerm>& terms, const PodSpec& owner) {
  return Json::array_of(terms, [&](const PodAffinityTerm& term) {
    const Term own = {{std::string(label::namespace_name), Operator::in, {owner.namespace_name}}};
    return Json::object({{"topology_key", term.topology_key},
                         {"selector", Json::array_of(term.selector, write_requirement)},
                         {"namespaces", Json::array_of(term.namespaces.value_or(own), write_requirement)}});
  });
}

Json write_spread(const TopologySpread& spread) {
  return Json::object({{"topology_key", spread.topology_key},
                       {"selector", Json::array_of(spread.selector, write_requirement)},
                       {"max_skew", spread.max_skew},
                       {"min_domains", spread.min_domains}});
}

Json write_host_port(const HostPort& one) {
  return Json::object(
      {{"port", one.port}, {"protocol", one.protocol}, {"address", Json::or_null(one.address)}});
}

Json write_stored(const StoredResources& stored) {
  return Json::object(
      {{"requests", Json::object_of(stored.requests)}, {"limits", Json::object_of(stored.limits)}});
}

Json write_pods(Json::Members members, const PodSpec& pod, const Origin& origin) {
  members.emplace_back("requests", Json::object_of(pod.requests));
  members.emplace_back("node_selector", Json::object_of(pod.node_selector));
  members.emplace_back("node_affinity", Json::array_of(pod.node_affinity, [](const Term& term) {
                         return Json::array_of(term, write_requirement);
                       }));
  members.emplace_back("tolerations", Json::array_of(pod.tolerations, write_toleration));
  members.emplace_back("host_ports", Json::array_of(pod.host_ports, write_host_port));
  return Json::object(with_place(std::move(members), origin.place));
}

Json write_workload(const Workload& one, const AdmissionSummary& summary, std::string_view gang) {
  std::int64_t running = 0;
  for (const auto& [node, count] : one.running) running += count;
  Json::Members containers;
  for (const auto& [name, stored] : summary.containers) containers.emplace_back(name, write_stored(stored));
  return write_pods({{"name", one.name},
                     {"kind", one.kind},
                     {"replicas", one.replicas},
                     {"running", running},
                     {"waiting", one.waiting},
                     {"admitted", summary.admitted},
                     {"refusal", Json::or_null(summary.refusal)},
                     {"refusal_code", summary.refusal_code > 0 ? Json(summary.refusal_code) : Json()},
                     {"gang", Json::or_null(gang)},
                     {"queue", Json::or_null(one.queue)},
                     {"priority", one.pod.priority},
                     {"qos_class", summary.qos_class},
                     {"limits", Json::object_of(summary.limits)},
                     {"containers", Json::object(containers)},
                     {"pod_resources", write_stored(summary.pod_resources)},
                     {"pod_affinity", write_terms(one.pod.pod_affinity, one.pod)},
                     {"pod_anti_affinity", write_terms(one.pod.pod_anti_affinity, one.pod)},
                     {"spread", Json::array_of(one.pod.spread, write_spread)}},
                    one.pod, one.origin);
}

Json write_workloads(const Inspection& inspection) {
  std::map<std::string_view, std::string_view> gangs;
  for (const Gang& gang : inspection.gangs) {
    for (const std::string& member : gang.workloads) gangs[member] = gang.name;
  }
  const AdmissionSummary none;
  return Json::array_of(inspection.workloads, [&](const Workload& one) {
    const auto found = inspection.admission.find(one.name);
    return write_workload(one, found == inspection.admission.end() ? none : found->second, gangs[one.name]);
  });
}

Json write_gang(const Gang& gang) {
  return Json::object(with_place({{"name", gang.name},
                                  {"workloads", Json::array_of(gang.workloads)},
                                  {"min_pods", gang.min_pods ? Json(*gang.min_pods) : Json()},
                                  {"min_pods_by_workload", Json::object_of(gang.min_pods_by_workload)},
                                  {"declared", gang.declared}},
                                 gang.origin.place));
}

Json write_quota(const QuotaSummary& quota) {
  return Json::object(with_place({{"name", quota.name},
                                  {"hard", Json::object_of(quota.hard)},
                                  {"used", Json::object_of(quota.used)},
                                  {"used_after", Json::object_of(quota.used_after)}},
                                 quota.place));
}

Json write_nodes(const Inspection& inspection) {
  std::map<std::string_view, std::map<std::string, std::int64_t>> pods;
  for (const Workload& workload : inspection.workloads) {
    for (const auto& [node, count] : workload.running) pods[node][workload.name] = count;
  }
  return Json::array_of(inspection.nodes, [&](const ClusterNode& node) {
    const auto value_of = [&](std::string_view key) {
      const auto found =
          std::ranges::find(node.labels, key, [](const auto& one) { return canonical_key(one.first); });
      return found == node.labels.end() ? Json() : Json(found->second);
    };
    const auto found = inspection.billing.find(node.name);
    const NodeBilling billing = found == inspection.billing.end() ? NodeBilling{} : found->second;
    return Json::object(
        with_place({{"name", node.name},
                    {"instance_type", value_of(label::instance_type)},
                    {"pool", Json::or_null(billing.pool)},
                    {"price_per_hour", billing.price_per_hour ? Json(*billing.price_per_hour) : Json()},
                    {"zone", value_of(label::zone)},
                    {"taints", Json::array_of(node.taints, write_taint)},
                    {"allocatable", Json::object_of(node.allocatable)},
                    {"overhead", Json::object_of(node.overhead)},
                    {"pods", Json::object_of(pods[node.name])}},
                   node.origin.place));
  });
}

Json write_daemon_set(const DaemonSet& one) { return write_pods({{"name", one.name}}, one.pod, one.origin); }

constexpr auto pool_kind_names = std::to_array<std::pair<std::string_view, PoolKind>>({
    {"karpenter", PoolKind::karpenter},
    {"managed-group", PoolKind::managed_group},
    {"self-managed-group", PoolKind::self_managed_group},
    {"auto-provisioned", PoolKind::auto_provisioned},
    {"any", PoolKind::any},
});

/// Such as `MIG 1g.10gb, time-slicing x 4`. Empty if GPUs are offered whole.
std::string sharing_text(const GpuSharing& sharing) {
  std::vector<std::string> parts;
  parts.reserve(sharing.mig.size() + 1);
  for (const auto& [profile, count] : sharing.mig)
    parts.push_back(cat("MIG ", profile, count > 0 ? cat(" x ", count) : ""));
  if (sharing.strategy != GpuSharing::Strategy::none)
    parts.push_back(
        cat(sharing.strategy == GpuSharing::Strategy::mps ? "MPS" : "time-slicing", " x ", sharing.replicas));
  return join(parts);
}

Json write_reservation(const Reservation& one) {
  return Json::object(with_place({{"name", one.name},
                                  {"instance_type", one.instance_type},
                                  {"zone", Json::or_null(one.zone)},
                                  {"count", one.count},
                                  {"price_per_hour", one.price_per_hour}},
                                 one.origin.place));
}

Json write_pool(const PoolSummary& summary) {
  const NodePool& pool = summary.pool;
  return Json::object(with_place({{"name", pool.name},
                                  {"kind", name_in(pool_kind_names, pool.kind)},
                                  {"instance_types", summary.instance_types},
                                  {"requirements", Json::array_of(pool.requirements, write_requirement)},
                                  {"labels", Json::object_of(pool.labels)},
                                  {"taints", Json::array_of(pool.taints, write_taint)},
                                  {"limits", Json::object_of(pool.limits)},
                                  {"cluster_limits", Json::object_of(pool.cluster_limits)},
                                  {"min_nodes", pool.min_nodes},
                                  {"gpu_sharing", Json::or_null(sharing_text(pool.gpu_sharing))},
                                  {"weight", pool.weight},
                                  {"node_class", Json::or_null(pool.node_class.name)}},
                                 pool.origin.place));
}

Json write_job_shape(const JobShape& shape) {
  return Json::object({{"requests", Json::object_of(shape.requests)},
                       {"jobs", shape.jobs},
                       {"pods", shape.pods},
                       {"pod_hours", shape.pod_hours}});
}

Json write_jobs_summary(const JobsSummary& jobs) {
  return Json::object({{"count", jobs.count},
                       {"pods", jobs.pods},
                       {"first_submit_seconds", jobs.first_submit_seconds},
                       {"last_submit_seconds", jobs.last_submit_seconds},
                       {"longest_seconds", jobs.longest_seconds},
                       {"gpu_hours", jobs.gpu_hours},
                       {"shapes", Json::array_of(jobs.shapes, write_job_shape)}});
}

Json write_stock(const Stock& stock) {
  std::int64_t least = stock.levels.empty() ? 0 : INT64_MAX;
  std::int64_t most = 0;
  for (const Stock::Level& level : stock.levels) {
    least = std::min(least, level.nodes);
    most = std::max(most, level.nodes);
  }
  return Json::object(
      with_place({{"instance_types", Json::array_of(stock.instance_types)},
                  {"zones", Json::array_of(stock.zones)},
                  {"capacity_type", stock.capacity_type ? Json(to_string(*stock.capacity_type)) : Json()},
                  {"min_nodes", least},
                  {"max_nodes", most},
                  {"levels", stock.levels.size()},
                  {"repeat_seconds", stock.repeat_seconds ? Json(*stock.repeat_seconds) : Json()}},
                 stock.origin.place));
}

/// As the flag would be written.
struct FlagText {
  std::string operator()(const bool* on) const { return *on ? "true" : "false"; }
  std::string operator()(const std::int64_t* count) const { return cat(*count); }
  std::string operator()(FlagSlot::Span span) const { return format_time(*span.seconds); }
  std::string operator()(const double* share) const { return cat(trim(Json(*share).document())); }
  std::string operator()(const Scoring* scoring) const { return cat(name_in(scoring_words, *scoring)); }
  std::string operator()(const std::vector<Expander>* chain) const {
    std::string text;
    for (const Expander one : *chain)
      text += cat(text.empty() ? "" : ",", name_in(expander_flag_values, one));
    return text;
  }
};

/// The settings that differ from upstream's defaults.
template <class Settings>
Json::Members changed_flags(Settings settings) {
  Settings defaults;
  const std::vector<FlagSlot> given = slots_of(settings);
  const std::vector<FlagSlot> usual = slots_of(defaults);
  Json::Members changed;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::string text = std::visit(FlagText{}, given[i].value);
    if (text != std::visit(FlagText{}, usual[i].value)) changed.emplace_back(given[i].flag, text);
  }
  return changed;
}

Json write_controllers(const Controllers& controllers) {
  Json::Members autoscaler = changed_flags(controllers.cluster_autoscaler);
  std::string ranks;
  for (const auto& [priority, patterns] : controllers.cluster_autoscaler.priorities)
    ranks += cat(ranks.empty() ? "" : "; ", priority, ": ", join(patterns));
  if (!ranks.empty()) autoscaler.emplace_back("priorities", ranks);
  return Json::object({{"karpenter", Json::object(changed_flags(controllers.karpenter))},
                       {"cluster_autoscaler", Json::object(autoscaler)},
                       {"scheduler", Json::object(changed_flags(controllers.scheduler))}});
}

}  // namespace

std::string to_json(const Inspection& inspection) {
  return Json::object(
             with_basis({{"schema", "poolwright.inspection/v1"},
                         {"workloads", write_workloads(inspection)},
                         {"daemon_sets", Json::array_of(inspection.daemon_sets, write_daemon_set)},
                         {"pools", Json::array_of(inspection.pools, write_pool)},
                         {"reservations", Json::array_of(inspection.reservations, write_reservation)},
                         {"gangs", Json::array_of(inspection.gangs, write_gang)},
                         {"quotas", Json::array_of(inspection.quotas, write_quota)},
                         {"nodes", write_nodes(inspection)},
                         {"jobs", inspection.jobs ? write_jobs_summary(*inspection.jobs) : Json()},
                         {"stock", Json::array_of(inspection.stock, write_stock)},
                         {"controllers", write_controllers(inspection.controllers)},
                         {"scalers", Json::array_of(inspection.scalers, write_scaler)},
                         {"loads", Json::array_of(inspection.loads, write_load)}},
                        inspection.basis))
      .document();
}

}  // namespace poolwright
