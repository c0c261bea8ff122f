// The table of rules, and how a rule reports what it finds.
#pragma once

#include <poolwright/check.hpp>

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document/locate.hpp"

namespace poolwright {

class Survey;
struct Shape;

/// An object that a finding is about.
struct Target {
  Target(std::string_view kind, std::string_view name, const Origin& source);
  // Implicit, so that a rule can name the object itself.
  Target(const Workload& workload);
  Target(const DaemonSet& daemon);
  Target(const NodePool& pool);

  /// The object, or in one with several pod templates this workload's own.
  [[nodiscard]] Origin part() const { return part_for_role(*origin, role); }

  std::string object;
  const Origin* origin;
  std::string role;
};

/// A finding as a rule words it. Those with the same severity, message and fix are merged, so a message does
/// not name its own object.
struct Claim {
  Severity severity;
  std::string message;
  std::string fix;
  std::vector<Trail> trails{};    ///< To the field at fault, best first.
  const Origin* cause = nullptr;  ///< Another object, whose annotation also suppresses it.
  Place place{};                  ///< If it has a line, it replaces `trails`.
};

using Reporter = std::function<void(const Target&, const Claim&)>;

struct Rule {
  std::string_view id;
  std::string_view summary;
  void (*run)(const Survey&, const Reporter&);
};

// The table, family by family.
std::span<const Rule> fit_rules();
std::span<const Rule> spelling_rules();
std::span<const Rule> pool_rules();
std::span<const Rule> admission_rules();
std::span<const Rule> limit_rules();
std::span<const Rule> eviction_rules();
std::span<const Rule> size_rules();
std::span<const Rule> supply_rules();
std::span<const Rule> template_rules();
std::span<const Rule> accelerator_rules();
std::span<const Rule> scaler_rules();
std::span<const Rule> stack_rules();

const std::vector<Rule>& all_rules();

std::string_view to_string(Severity severity);

/// Reports each of the shape's workloads that needs a node. One that is scaled to zero or suspended has no
/// pod to fail yet, so it gets no error.
void report_shape(const Shape& shape, const Claim& claim, const Reporter& report);

/// `$300 a month`, at 730 hours, rounded down.
std::string by_the_month(Money per_hour);

/// Where a pod asks for a resource, and where it selects on a label's key or value.
std::vector<Trail> request_trails(std::string_view resource);
std::vector<Trail> selector_trails(std::string_view word);
/// Where a workload says how many pods it has.
std::vector<Trail> count_trails();

/// Runs every rule. Throws InputError for an unknown id, in `ignore` or in an annotation.
void run_rules(const Survey& survey, const std::vector<std::string>& ignore, Report& report);

}  // namespace poolwright
