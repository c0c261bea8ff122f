// Branch and price: raises the bound, and finds fleets on the way.
#pragma once

#include <optional>
#include <queue>
#include <vector>

#include "plan/relaxation.hpp"
#include "plan/splits.hpp"

namespace poolwright {

class Tree {
 public:
  /// `root` holds for the whole problem. If there is a `rough` relaxation, each node tries that first, and
  /// turns to `relaxation` only when it has nothing to split.
  Tree(Relaxation& relaxation, Relaxation* rough, Bound root);

  /// Works on the leaves of least bound until none can be more than `gap` (a share of its cost) below `best`,
  /// or the budget is spent. Replaces `best` with any cheaper fleet that it meets. May be called again.
  void grow(std::optional<Fleet>& best, double gap);

  /// Micro-dollars, rounded up to a cost that a fleet can have.
  [[nodiscard]] std::int64_t lower_bound() const;

  /// The part of the tree that is needed to prove `bound`, which is at most lower_bound().
  [[nodiscard]] ProofTree proof(std::int64_t bound) const;

 private:
  struct Node {
    std::size_t parent = 0;
    Bound bound;
    double cost = 0;                  ///< Of its relaxation.
    std::optional<Cut> cut;           ///< Unset if it is not solved yet, or its mix offers none.
    std::size_t first_child = 0;      ///< 0 for a leaf. The "at least" child follows it.
    std::int64_t solved_to_beat = 0;  ///< A node is solved only as precisely as that cost called for.
  };

  [[nodiscard]] std::vector<Branch> path_to(std::size_t node) const;
  void solve(std::size_t node, std::optional<Fleet>& best);
  void write_proof(std::size_t node, std::int64_t bound, ProofTree& proof) const;

  Relaxation& relaxation_;
  Relaxation* rough_;
  Splitter splitter_;
  std::vector<Node> nodes_;
  using Leaf = std::pair<Wide, std::size_t>;  ///< Bound and node.
  std::priority_queue<Leaf, std::vector<Leaf>, std::greater<>> open_;
  std::int64_t diving_work_ = 0;
  std::int64_t bounding_work_ = 0;
};

}  // namespace poolwright
