#include <poolwright/inspect.hpp>

#include "model/requirements.hpp"
#include "model/taints.hpp"
#include "support/strings.hpp"
#include "write/common.hpp"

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

Json write_pods(Json::Members members, const PodSpec& pod, const Origin& origin) {
  members.emplace_back("requests", Json::object_of(pod.requests));
  members.emplace_back("node_selector", Json::object_of(pod.node_selector));
  members.emplace_back("node_affinity", Json::array_of(pod.node_affinity, [](const Term& term) {
                         return Json::array_of(term, write_requirement);
                       }));
  members.emplace_back("tolerations", Json::array_of(pod.tolerations, write_toleration));
  return Json::object(with_place(std::move(members), origin.place));
}

Json write_workload(const Workload& one) {
  return write_pods(
      {{"name", one.name}, {"kind", one.kind}, {"replicas", one.replicas}, {"priority", one.pod.priority}},
      one.pod, one.origin);
}

Json write_daemon_set(const DaemonSet& one) { return write_pods({{"name", one.name}}, one.pod, one.origin); }

Json write_pool(const PoolSummary& summary) {
  const NodePool& pool = summary.pool;
  return Json::object(with_place({{"name", pool.name},
                                  {"instance_types", summary.instance_types},
                                  {"requirements", Json::array_of(pool.requirements, write_requirement)},
                                  {"labels", Json::object_of(pool.labels)},
                                  {"taints", Json::array_of(pool.taints, write_taint)},
                                  {"limits", Json::object_of(pool.limits)},
                                  {"weight", pool.weight},
                                  {"node_class", Json::or_null(pool.node_class.name)}},
                                 pool.origin.place));
}

}  // namespace

std::string to_json(const Inspection& inspection) {
  return Json::object(with_basis({{"schema", "poolwright.inspect/v1"},
                                  {"workloads", Json::array_of(inspection.workloads, write_workload)},
                                  {"daemon_sets", Json::array_of(inspection.daemon_sets, write_daemon_set)},
                                  {"pools", Json::array_of(inspection.pools, write_pool)}},
                                 inspection.basis))
      .document();
}

}  // namespace poolwright
