#pragma once

#include <poolwright/model/units.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolwright {

enum class CapacityType { on_demand, spot };

/// One way to buy an instance type.
struct Offering {
  std::optional<Money> price_per_hour{};  ///< Unset if unknown. Such an offering is never bought.
  CapacityType capacity_type = CapacityType::on_demand;
  std::string zone{};  ///< Empty if it is taken to be on offer in every zone.
};

struct InstanceType {
  std::string name{};
  Labels labels{};          ///< `node.kubernetes.io/instance-type` is implied.
  Resources capacity{};     ///< What counts against a pool's limits.
  Resources allocatable{};  ///< What pods may use under a default NodeClass. Must include `pods`.
  std::vector<Offering> offerings{};
};

struct Catalog {
  std::string name{};
  std::string region{};      ///< Empty if unknown.
  std::string price_date{};  ///< `YYYY-MM-DD`; empty if unknown.
  std::vector<InstanceType> types{};
};

/// A catalog that is compiled in: `aws`. Throws InputError for any other name.
Catalog builtin_catalog(std::string_view name);

}  // namespace poolwright
