// Gangs, affinity and rules across zones do not fit in a Packing. They are met by cases: each says where some
// of the pods go, and its Packing holds them to that. The planner searches cases, and the verifier replays
// its splits, so both must derive them here.
#pragma once

#include <optional>
#include <vector>

#include "schedule/placement.hpp"

namespace poolwright {

/// The priority of pods that a case has decided to place.
inline constexpr std::int64_t must_place = std::int64_t{1} << 40;

/// Units that are alike. A unit is one pod, or several that go on one node.
struct Lot {
  PodCounts crew;
  std::int64_t count = 0;
  BitSet where;  ///< The options that a unit may go on. It fits each.
  std::int64_t priority = 0;

  [[nodiscard]] bool optional() const { return priority != must_place; }
};

/// Pods left out, priority by priority from the highest, then the cost in micro-dollars. Less is better.
class Score {
 public:
  void leave_out(std::int64_t priority, std::int64_t pods);
  Score& operator+=(const Score& other);
  /// Whether it leaves out pods that must be placed, which no plan does.
  [[nodiscard]] bool impossible() const { return left_out_.contains(must_place); }
  [[nodiscard]] std::strong_ordering compare_pods(const Score& other) const;
  std::strong_ordering operator<=>(const Score& other) const;
  bool operator==(const Score& other) const = default;

  std::int64_t cost = 0;

 private:
  std::map<std::int64_t, std::int64_t, std::greater<>> left_out_;  ///< No count is 0.
};

/// Splits a case by what becomes of one unit of a lot.
struct Choice {
  enum class Kind {
    placed,  ///< All of the lot is placed; or one is left out.
    domain,  ///< One is placed in the domain; or none is.
    host,    ///< One, which must be placed, goes where its host affinity is served; or joins each supporter.
  };
  Kind kind = Kind::placed;
  std::size_t lot = 0;
  std::size_t rule = 0;  ///< A domain rule or a host affinity.
  std::size_t domain = 0;
};

/// Some of the plans that keep to the rules. What the rules imply for them has been drawn.
struct Case {
  std::vector<Lot> lots;  ///< None is empty.
  Score left_out;         ///< The pods that are in no lot.

  /// Every plan.
  static Case of_all(const Rules& rules);
  /// The plans that place just these pods, by pod set.
  static Case placing(const Rules& rules, std::span<const std::int64_t> pods);

  /// Cases that together hold all of this one's plans. Unset if the choice does not apply.
  [[nodiscard]] std::optional<std::vector<Case>> split(const Rules& rules, const Choice& choice) const;

  /// Moves `count` units of a lot to a new one that must be placed, on those of its options in `where`.
  void pin(std::size_t lot, std::int64_t count, const BitSet& where);
  void leave_out(std::size_t lot, std::int64_t count);
};

/// Narrows the case by what the rules imply, until they imply no more. It loses none of its plans.
void settle(const Rules& rules, Case& narrowed);

/// The score of a placement that costs `cost`.
Score score_of(const Rules& rules, std::span<const std::int64_t> placed, std::int64_t cost);

/// One unit of each, on one node.
Lot joined(const Rules& rules, const Lot& a, const Lot& b);

/// Whether a lot has a carrier of the rule, and may go where nothing supports it.
bool lacks_support(const HostAffinity& rule, const Lot& lot);

}  // namespace poolwright
