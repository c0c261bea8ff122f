#include <poolwright/plan.hpp>

#include "model/labels.hpp"
#include "problem/certificate.hpp"
#include "support/strings.hpp"
#include "write/common.hpp"

namespace poolwright {
namespace {

Json::Members identity_of(const Purchase& node) {
  return {{"instance_type", node.instance_type},
          {"pool", node.pool},
          {"zone", Json::or_null(node.zone)},
          {"capacity_type", to_string(node.capacity_type)},
          {"labels", Json::object_of(node.labels)},
          {"reservation", Json::or_null(node.reservation)},
          {"minimum", node.minimum}};
}

Json write_purchase(const Purchase& node) {
  Json::Members members = identity_of(node);
  members.insert(members.end(), {{"price_per_hour", node.price_per_hour},
                                 {"price_estimated", node.price_estimated},
                                 {"count", node.count},
                                 {"hosts_per_slice", node.hosts_per_slice},
                                 {"accelerator", Json::or_null(node.accelerator)},
                                 {"accelerator_count", node.accelerator_count},
                                 {"pods", Json::object_of(node.pods)},
                                 {"requested", Json::object_of(node.requested)},
                                 {"allocatable", Json::object_of(node.allocatable)},
                                 {"limited_by", Json::or_null(node.limited_by)}});
  return Json::object(members);
}

Json write_unplaced(const Unplaced& one) {
  return Json::object({{"workload", one.workload}, {"count", one.count}, {"reason", one.reason}});
}

Json write_share(const Share& one) {
  return Json::object({{"workload", one.workload}, {"pods", one.pods}, {"cost_per_hour", one.cost_per_hour}});
}

Json write_baseline(const Baseline& baseline) {
  const auto write_count = [](const NodeCount& one) {
    return Json::object({{"instance_type", one.instance_type},
                         {"pool", one.pool},
                         {"capacity_type", to_string(one.capacity_type)},
                         {"count", one.count}});
  };
  return Json::object({{"cost_per_hour", baseline.cost_per_hour},
                       {"unplaced", baseline.unplaced},
                       {"nodes", Json::array_of(baseline.nodes, write_count)}});
}

Json write_step(const ProofStep& step) {
  if (step.split) {
    const Measure& measure = step.split->measure;
    return Json::object({{"weights", Json::array_of(measure.weights)},
                         {"group", measure.item ? Json(*measure.item) : Json()},
                         {"at", step.split->at}});
  }
  return Json::object({{"groups", Json::array_of(step.duals.items)},
                       {"limits", Json::array_of(step.duals.limits)},
                       {"branches", Json::array_of(step.duals.branches)},
                       {"slack", step.duals.slack}});
}

Json write_proof(const Proof& proof) {
  return Json::object({{"priority", proof.priority ? Json(*proof.priority) : Json()},
                       {"allowances", Json::array_of(proof.allowances)},
                       {"tree", Json::array_of(proof.tree, write_step)}});
}

Json write_part(const CertifiedPart& part) {
  const auto write_group = [](const std::vector<std::size_t>& group) { return Json::array_of(group); };
  const auto write_node = [](const CertifiedBin& node) {
    if (node.existing.empty()) return Json::object(identity_of(node.launched));
    return Json::object({{"existing", Json::array_of(node.existing)}});
  };
  const auto write_limit = [](const NamedLimit& one) {
    return Json::object({{"name", one.name}, {"resource", one.resource}});
  };
  return Json::object({{"groups", Json::array_of(part.groups, write_group)},
                       {"nodes", Json::array_of(part.nodes, write_node)},
                       {"quotas", Json::array_of(part.quotas, write_limit)},
                       {"limits", Json::array_of(part.limits, write_limit)},
                       {"proofs", Json::array_of(part.proofs, write_proof)}});
}

Json write_case(const CertifiedCase& one) {
  if (!one.choice) return Json::object({{"parts", Json::array_of(one.parts, write_part)}});
  return Json::object({{"split", name_in(choice_names, one.choice->kind)},
                       {"lot", one.choice->lot},
                       {"rule", one.choice->rule},
                       {"domain", one.choice->domain}});
}

Json write_certificate(const Plan& plan) {
  if (!plan.certificate) return {};
  return Json::object({{"all_plans", Json::array_of(plan.certificate->all_plans, write_case)},
                       {"same_pods", Json::array_of(plan.certificate->same_pods, write_case)}});
}

/// What a plan and its repacking both have, the certificate aside.
Json::Members fleet_of(const Plan& plan) {
  const auto write_use = [](const NodeUse& one) {
    return Json::object(
        {{"name", one.name}, {"price_per_hour", one.price_per_hour}, {"pods", Json::object_of(one.pods)}});
  };
  const auto write_unused = [](const UnusedReservation& one) {
    return Json::object({{"name", one.name},
                         {"instance_type", one.instance_type},
                         {"count", one.count},
                         {"price_per_hour", one.price_per_hour}});
  };
  return {{"cost_per_hour", plan.cost_per_hour},
          {"cost_per_month", plan.cost_per_month()},
          {"lower_bound", plan.lower_bound},
          {"gap", plan.gap()},
          {"most_placed", plan.most_placed},
          {"optimal", plan.optimal},
          {"nodes", Json::array_of(plan.nodes, write_purchase)},
          {"existing_nodes", Json::array_of(plan.existing_nodes, write_use)},
          {"unused_reservations", Json::array_of(plan.unused_reservations, write_unused)},
          {"idle_per_hour", plan.idle_per_hour},
          {"unplaced", Json::array_of(plan.unplaced, write_unplaced)},
          {"shares", Json::array_of(plan.shares, write_share)}};
}

Json write_cluster(const RunningCluster& cluster) {
  Json repacked;
  if (cluster.repacked) {
    Json::Members members = fleet_of(*cluster.repacked);
    members.emplace_back("certificate", write_certificate(*cluster.repacked));
    repacked = Json::object(members);
  }
  return Json::object({{"nodes", cluster.nodes},
                       {"cost_per_hour", cluster.cost_per_hour},
                       {"unpriced_nodes", Json::array_of(cluster.unpriced_nodes)},
                       {"repacked", repacked}});
}

Json write_cloud(const CloudPlan& cloud) {
  const auto write_swap = [](const GpuSwap& one) {
    return Json::object({{"workload", one.workload},
                         {"before", Json::array_of(one.before)},
                         {"after", Json::array_of(one.after)}});
  };
  Json::Members members = fleet_of(*cloud.plan);
  members.emplace_back("swaps", Json::array_of(cloud.swaps, write_swap));
  return Json::object(with_basis(members, cloud.plan->basis));
}

}  // namespace

std::string to_json(const Plan& plan) {
  Json::Members members = fleet_of(plan);
  members.emplace(members.begin(), "schema", "poolwright.plan/v1");
  members.emplace_back("time_limit_hit", plan.time_limit_hit);
  members.emplace_back("baselines",
                       Json::object({{"karpenter", write_baseline(plan.baselines.karpenter)},
                                     {"node_per_pod", write_baseline(plan.baselines.node_per_pod)}}));
  members.emplace_back("cluster", plan.cluster ? write_cluster(*plan.cluster) : Json());
  members.emplace_back("clouds", Json::array_of(plan.clouds, write_cloud));
  members = with_basis(members, plan.basis);
  members.emplace_back("certificate", write_certificate(plan));
  return Json::object(members).document();
}

}  // namespace poolwright
