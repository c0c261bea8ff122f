#pragma once

#include <poolwright/control.hpp>
#include <poolwright/model/scenario.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace poolwright {

struct CheckOptions {
  std::vector<std::string> ignore{};  ///< Ids of rules whose findings are only counted.
  /// A workload to explain, with or without its namespace. An object's name stands for each of its roles.
  std::string explain{};
  std::string instance_type{};  ///< With `explain`: why the plan does not put it on this type.
  /// It is an error if the pools can cost more than this, or if that cannot be told.
  std::optional<Money> budget_per_hour{};
};

/// An error is certain, given the input. Whatever an object outside the input could put right is less.
enum class Severity { error, warning, note };

struct Location {
  std::string object{};  ///< Such as `Job "ml/llama"`.
  Place place{};         ///< Of the field at fault, or else of the object.
};

struct Finding {
  std::string rule{};  ///< Stable, such as `fits-no-pool`.
  Severity severity = Severity::warning;
  Location location{};
  std::string message{};
  std::string fix{};
  std::vector<Location> also{};  ///< Other objects of which the same is true.
};

/// Whether a pool can launch a node for one pod of a workload.
struct PoolVerdict {
  std::string pool{};
  bool fits = false;
  std::string reason{};  ///< The cheapest node that fits, or else the rule that fails.
  std::string fix{};     ///< The smallest edit after which it fits. Empty if it does, or if none helps.
};

/// Why the plan does or does not put a workload on one instance type.
struct TypeVerdict {
  std::string instance_type{};
  std::string kind{};  ///< Stable, such as `dearer`.
  std::string reason{};
  /// What holding the workload to the type adds to the plan. Unset if the type cannot take its pods.
  std::optional<Money> extra_cost_per_hour{};
};

struct Explanation {
  std::string workload{};
  std::string outcome{};         ///< Where the plan puts its pods, or why it does not.
  std::string existing_nodes{};  ///< What keeps it off them. Empty if the scenario has none.
  std::vector<PoolVerdict> pools{};
  std::optional<TypeVerdict> instance_type{};
};

/// What one pool can cost, if no other takes from a limit that they share.
struct PoolRange {
  std::string pool{};
  Money floor_per_hour{};
  std::optional<Money> ceiling_per_hour{};  ///< Unset if nothing limits it.
};

/// What the input's pools can cost together. The four amounts are unset unless `not_totalled` is empty.
struct CostRange {
  std::optional<Money> floor_per_hour{};    ///< Of their minimums, and of reservations.
  std::optional<Money> ceiling_per_hour{};  ///< No nodes within the limits cost more. Unset if unbounded.
  /// Since the old states of a Pulumi preview. Unset without one, or if either side has no such amount.
  std::optional<Money> floor_change_per_hour{};
  std::optional<Money> ceiling_change_per_hour{};
  std::vector<PoolRange> pools{};           ///< Those that have a price.
  std::vector<std::string> not_totalled{};  ///< Why the pools' sum is not the whole.
};

struct Report {
  std::vector<Finding> findings{};  ///< Errors first.
  std::int64_t suppressed = 0;      ///< Findings left out by CheckOptions::ignore or an annotation.
  std::vector<Explanation> explanations{};
  Basis basis{};
  std::optional<CostRange> cost{};  ///< Set if the input has a Pulumi stack, or there is a budget.
};

/// Finds what will fail, waste money or end a job. Throws InputError or Cancelled.
Report check(const Scenario& scenario, const CheckOptions& options = {}, const Control* control = nullptr);

/// A document with schema `poolwright.report/v1`.
std::string to_json(const Report& report);

/// The findings as a SARIF 2.1.0 log.
std::string to_sarif(const Report& report);

}  // namespace poolwright
