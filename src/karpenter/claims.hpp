// The new nodes of one pass, while their instance types are still open.
#pragma once

#include <span>
#include <vector>

#include "karpenter/demand.hpp"

namespace poolwright::karpenter {

struct Claim {
  BitSet options;  ///< Those that can hold every pod so far. All are of one pool.
  std::size_t pool = 0;
  Amounts load;
  std::int64_t pods = 0;
  PodCounts crew{};
  std::vector<std::size_t> held{};  ///< The limits of the reservations in which it holds a place.
};

/// One pod's request for a place in a claim.
struct Ask {
  std::size_t shape = 0;
  const BitSet& allowed;
  JobId first_of = untied;              ///< A job whose zone it is to settle.
  std::span<const std::int64_t> bound;  ///< By shape, as may_join_crew takes it.
};

enum class Answer {
  yes,
  no,
  later,  ///< Other claims hold every place in a reservation that would suit, so it waits for the next pass.
};

/// What each limit has left for a pass. Karpenter does not count the nodes that it is deleting, nor `moved`.
std::vector<std::int64_t> headroom_for_pass(const Scene& scene, std::span<const Share> moved);

class Claims {
 public:
  /// A test of consolidation does not wait for reservations, but falls back.
  Claims(const Scene& scene, std::span<const Share> moved);

  [[nodiscard]] const std::vector<Claim>& list() const { return claims_; }
  std::vector<Claim> take() && { return std::move(claims_); }

  bool join(std::size_t claim, const Ask& ask) { return admit(claims_[claim], ask) == Answer::yes; }
  /// In the first pool that accepts the pod. The new claim is the last.
  Answer open(const Ask& ask);

 private:
  Answer admit(Claim& claim, const Ask& ask);
  void settle_zone(JobId job);
  bool hold_reservations(Claim& claim);
  void keep_within_limits(Claim& claim) const;
  void charge(const Claim& claim);

  const Scene& scene_;
  const NodeOptions& options_;
  bool waits_for_reservations_;
  std::vector<std::int64_t> remaining_;  ///< Under each limit.
  std::vector<Claim> claims_;
  BitSet narrowed_;  ///< What the claim being asked would be left with.
  Amounts load_;
};

}  // namespace poolwright::karpenter
