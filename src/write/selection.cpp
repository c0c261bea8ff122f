#include <poolwright/select.hpp>

#include "catalog/accelerators.hpp"
#include "model/labels.hpp"
#include "write/common.hpp"

namespace poolwright {
namespace {

Json known_amount(std::int64_t amount) { return amount > 0 ? Json(amount) : Json(); }

Json write_candidate(const Candidate& one) {
  const PriceParts& parts = one.price_parts;
  return Json::object({{"instance_type", one.instance_type},
                       {"cloud", to_string(one.cloud)},
                       {"capacity_type", to_string(one.capacity_type)},
                       {"reservation", Json::or_null(one.reservation)},
                       {"zones", Json::array_of(one.zones)},
                       {"price_per_hour", one.price_per_hour},
                       {"price_estimated", one.price_estimated},
                       {"pods_per_node", one.pods_per_node},
                       {"nodes", one.nodes},
                       {"cost_per_pod_hour", one.cost_per_pod_hour},
                       {"limited_by", one.limited_by},
                       {"price_parts", Json::object({{"system", parts.system},
                                                     {"daemon_sets", parts.daemon_sets},
                                                     {"pods", parts.pods},
                                                     {"waste", parts.waste}})},
                       {"arch", Json::or_null(one.arch)},
                       {"vcpus", known_amount(one.hardware.vcpus)},
                       {"burstable", one.hardware.burstable},
                       {"memory_mib", known_amount(one.hardware.memory_mib)},
                       {"network_mbps", known_amount(one.hardware.network_mbps)},
                       {"accelerator", Json::or_null(accelerator_label(one.hardware))},
                       {"accelerator_count", one.hardware.accelerator_count},
                       {"gpu_memory_gb", known_amount(one.gpu_memory_gb)}});
}

Json write_miss(const Miss& one) {
  return Json::object(
      {{"instance_type", one.instance_type}, {"cloud", to_string(one.cloud)}, {"reason", one.reason}});
}

}  // namespace

std::string to_json(const Selection& selection) {
  Basis all = selection.bases.empty() ? Basis() : selection.bases.front();
  all.assumptions.clear();
  for (const Basis& one : selection.bases)
    all.assumptions.insert(all.assumptions.end(), one.assumptions.begin(), one.assumptions.end());
  return Json::object(with_basis({{"schema", "poolwright.selection/v1"},
                                  {"requests", Json::object_of(selection.requests)},
                                  {"replicas", known_amount(selection.replicas)},
                                  {"candidates", Json::array_of(selection.candidates, write_candidate)},
                                  {"not_on_sale", Json::array_of(selection.not_on_sale, write_miss)},
                                  {"nearest_misses", Json::array_of(selection.nearest_misses, write_miss)},
                                  {"catalogs", Json::array_of(selection.bases, write_catalog)}},
                                 all))
      .document();
}

}  // namespace poolwright
