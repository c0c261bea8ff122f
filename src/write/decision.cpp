#include <poolwright/decide.hpp>

#include "model/labels.hpp"
#include "write/common.hpp"

namespace poolwright {
namespace {

Json write_new_nodes(const NewNodes& nodes) {
  return Json::object({{"instance_type", nodes.instance_type},
                       {"pool", nodes.pool},
                       {"zone", Json::or_null(nodes.zone)},
                       {"capacity_type", to_string(nodes.capacity_type)},
                       {"count", nodes.count},
                       {"price_per_hour", nodes.price_per_hour}});
}

Json write_pod_move(const PodMove& move) {
  return Json::object({{"workload", move.workload},
                       {"count", move.count},
                       {"source", Json::or_null(move.source)},
                       {"destination", Json::or_null(move.destination)},
                       {"why_not", Json::or_null(move.why_not)}});
}

Json write_action(const Action& action) {
  return Json::object({{"kind", action.kind},
                       {"message", action.message},
                       {"launch", Json::array_of(action.launch, write_new_nodes)},
                       {"remove", Json::array_of(action.remove)},
                       {"pods", Json::array_of(action.pods, write_pod_move)},
                       {"change_per_hour", action.change_per_hour}});
}

Json write_kept_node(const KeptNode& kept) {
  return Json::object({{"node", kept.node},
                       {"reason", kept.reason},
                       {"pods", Json::array_of(kept.pods, write_pod_move)},
                       {"price_per_hour", kept.price_per_hour}});
}

Json write_unserved(const Unplaced& pods) {
  return Json::object({{"workload", pods.workload}, {"count", pods.count}, {"reason", pods.reason}});
}

Json write_metric_proposal(const MetricProposal& metric) {
  return Json::object({{"name", metric.name},
                       {"source", metric.source},
                       {"target", metric.target},
                       {"value", Json::or_null(metric.value)},
                       {"average_value", Json::or_null(metric.average_value)},
                       {"average_utilization", Json::or_null(metric.average_utilization)},
                       {"replicas", Json::or_null(metric.replicas)},
                       {"failure", Json::or_null(metric.failure)}});
}

Json write_scaler_step(const ScalerStep& step) {
  return Json::object({{"name", step.name},
                       {"kind", step.kind},
                       {"target", step.target},
                       {"current_replicas", Json::or_null(step.current_replicas)},
                       {"replicas", Json::or_null(step.replicas)},
                       {"message", step.message},
                       {"conditions", Json::object_of(step.conditions)},
                       {"metrics", Json::array_of(step.metrics, write_metric_proposal)}});
}

/// The values are written as text, since JavaScript and jq round numbers beyond 2^53.
Json write_state(const AutoscalerState& state) {
  Json::Members members;
  members.reserve(state.size());
  for (const auto& [key, value] : state) members.emplace_back(key, std::to_string(value));
  return Json::object(members);
}

}  // namespace

std::string to_json(const Decision& decision) {
  Json::Members members = with_autoscaler({{"schema", "poolwright.decision/v1"}}, decision.autoscaler);
  members.insert(members.end(), {{"after_seconds", decision.after_seconds},
                                 {"actions", Json::array_of(decision.actions, write_action)},
                                 {"change_per_hour", decision.change_per_hour},
                                 {"kept", Json::array_of(decision.kept, write_kept_node)},
                                 {"unserved", Json::array_of(decision.unserved, write_unserved)},
                                 {"scalers", Json::array_of(decision.scalers, write_scaler_step)},
                                 {"again_in_seconds", Json::or_null(decision.again_in_seconds)},
                                 {"state", write_state(decision.state)}});
  return Json::object(with_basis(std::move(members), decision.basis)).document();
}

}  // namespace poolwright
