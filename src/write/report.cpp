#include <poolwright/check.hpp>

#include "check/rules.hpp"
#include "write/common.hpp"

namespace poolwright {
namespace {

Json write_location(const Location& one) {
  return Json::object(with_place({{"object", one.object}}, one.place));
}

Json write_finding(const Finding& one) {
  Json::Members members =
      with_place({{"rule", one.rule}, {"severity", to_string(one.severity)}}, one.location.place);
  members.insert(members.end(), {{"object", one.location.object},
                                 {"message", one.message},
                                 {"fix", one.fix},
                                 {"also", Json::array_of(one.also, write_location)}});
  return Json::object(members);
}

Json write_pool_verdict(const PoolVerdict& one) {
  return Json::object(
      {{"pool", one.pool}, {"fits", one.fits}, {"reason", one.reason}, {"fix", Json::or_null(one.fix)}});
}

Json write_type(const TypeVerdict& one) {
  return Json::object(
      {{"instance_type", one.instance_type},
       {"kind", one.kind},
       {"reason", one.reason},
       {"extra_cost_per_hour", one.extra_cost_per_hour ? Json(*one.extra_cost_per_hour) : Json()}});
}

Json write_explanation(const Explanation& one) {
  return Json::object({{"workload", one.workload},
                       {"outcome", one.outcome},
                       {"existing_nodes", Json::or_null(one.existing_nodes)},
                       {"pools", Json::array_of(one.pools, write_pool_verdict)},
                       {"instance_type", one.instance_type ? write_type(*one.instance_type) : Json()}});
}

Json write_pool_range(const PoolRange& one) {
  return Json::object({{"pool", one.pool},
                       {"floor_per_hour", one.floor_per_hour},
                       {"ceiling_per_hour", Json::or_null(one.ceiling_per_hour)}});
}

Json write_cost_range(const CostRange& cost) {
  return Json::object({{"floor_per_hour", Json::or_null(cost.floor_per_hour)},
                       {"ceiling_per_hour", Json::or_null(cost.ceiling_per_hour)},
                       {"floor_change_per_hour", Json::or_null(cost.floor_change_per_hour)},
                       {"ceiling_change_per_hour", Json::or_null(cost.ceiling_change_per_hour)},
                       {"pools", Json::array_of(cost.pools, write_pool_range)},
                       {"not_totalled", Json::array_of(cost.not_totalled)}});
}

}  // namespace

std::string to_json(const Report& report) {
  return Json::object(with_basis({{"schema", "poolwright.report/v1"},
                                  {"findings", Json::array_of(report.findings, write_finding)},
                                  {"suppressed", report.suppressed},
                                  {"cost", report.cost ? write_cost_range(*report.cost) : Json()},
                                  {"explanations", Json::array_of(report.explanations, write_explanation)}},
                                 report.basis))
      .document();
}

}  // namespace poolwright
