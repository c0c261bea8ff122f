#include "write/common.hpp"

#include "model/autoscalers.hpp"
#include "model/labels.hpp"
#include "support/strings.hpp"

namespace poolwright {

Json::Members with_place(Json::Members members, const Place& place) {
  members.emplace_back("file", Json::or_null(place.file));
  members.emplace_back("line", place.line > 0 ? Json(place.line) : Json());
  members.emplace_back("column", place.column > 0 ? Json(place.column) : Json());
  return members;
}

Json::Members with_autoscaler(Json::Members members, Autoscaler autoscaler) {
  members.emplace_back("autoscaler", to_string(autoscaler));
  members.emplace_back("approximate", autoscaler == Autoscaler::gke);
  return members;
}

Json write_catalog(const Basis& basis) {
  return Json::object({{"name", basis.catalog},
                       {"cloud", to_string(basis.cloud)},
                       {"region", Json::or_null(basis.region)},
                       {"price_date", Json::or_null(basis.price_date)},
                       {"stale", basis.stale_prices}});
}

Json::Members with_basis(Json::Members members, const Basis& basis) {
  members.emplace_back("catalog", write_catalog(basis));
  members.emplace_back("assumptions", Json::array_of(basis.assumptions));
  members.emplace_back("not_modelled", Json::array_of(basis.not_modelled, [](const NotModelled& one) {
                         return Json::object(with_place({{"object", Json::or_null(one.object)},
                                                         {"field", Json::or_null(one.field)},
                                                         {"message", one.message}},
                                                        one.place));
                       }));
  return members;
}

std::string to_json(const std::vector<Diagnostic>& diagnostics) {
  const auto write = [](const Diagnostic& one) {
    return Json::object(with_place({{"code", one.code},
                                    {"object", Json::or_null(one.object)},
                                    {"field", Json::or_null(one.field)},
                                    {"message", one.message},
                                    {"remedy", Json::or_null(one.remedy)},
                                    {"text", to_string(one)}},
                                   one.place));
  };
  return Json::object(
             {{"schema", "poolwright.diagnostics/v1"}, {"diagnostics", Json::array_of(diagnostics, write)}})
      .document();
}

}  // namespace poolwright
