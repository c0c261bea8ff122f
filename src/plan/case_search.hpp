// Branch and bound over cases: raises the bound that the rules allow, and finds placements on the way.
#pragma once

#include <deque>
#include <queue>

#include "plan/packer.hpp"

namespace poolwright {

class CaseSearch {
 public:
  /// Packs the root, and repairs what that breaks.
  CaseSearch(Packer& packer, Case root, const Manner& manner, Incumbent& incumbent);

  /// Splits the cases of least bound until none can beat the incumbent by more than `gap`, a share of its
  /// cost, or the work is spent.
  void grow(double gap);

  /// No plan of the root case does better.
  [[nodiscard]] Score bound() const;
  /// Whether the bound leaves the incumbent at most `gap` to gain.
  [[nodiscard]] bool closed(double gap) const { return closes(bound(), gap); }

  /// Whether the root was packed quickly enough for many cases to be affordable.
  [[nodiscard]] bool quick() const;
  /// Whether a closer look at the rules is worth its time. If the packing itself leaves most of the gap, it
  /// is not.
  [[nodiscard]] bool rules_may_pay() const;

  [[nodiscard]] CaseTree proof() const;

 private:
  struct Node {
    Case plans;
    Score own;  ///< What its own packing proves.
    std::vector<CertifiedPart> parts;
    std::optional<Choice> choice;  ///< Unset if its packing breaks no rule.
    bool split = false;
    std::vector<std::size_t> children;
  };
  struct Leaf {
    Score bound;
    std::size_t node = 0;
    /// Of equal bounds the newest comes first, as it is nearest to a whole plan.
    bool operator<(const Leaf& other) const {
      return std::tie(other.bound, node) < std::tie(bound, other.node);
    }
  };

  std::optional<Placement> add(Case plans, const Score& inherited);

  [[nodiscard]] bool closes(const Score& bound, double gap) const;
  [[nodiscard]] std::vector<Score> bounds() const;

  Packer& packer_;
  Manner manner_;
  Incumbent& incumbent_;
  std::int64_t root_work_ = 0;
  std::int64_t relaxed_cost_ = 0;  ///< Of the root's packing.
  std::deque<Node> nodes_;
  std::priority_queue<Leaf> open_;
};

}  // namespace poolwright
