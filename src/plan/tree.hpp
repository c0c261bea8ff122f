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
  /// `root` is the relaxation's result for the whole problem, found with `goal`.
  Tree(Relaxation& relaxation, const Relaxation::Result& root, const Relaxation::Goal& goal);

  /// Splits the leaves of least bound until none can beat `best`, the budget is spent or the tree has
  /// `most_nodes`. Replaces `best` with any cheaper fleet that it meets. May be called again.
  void grow(std::optional<Fleet>& best, std::size_t most_nodes);

  /// Micro-dollars, rounded up to a cost that a fleet can have.
  [[nodiscard]] std::int64_t lower_bound() const;

  /// The part of the tree that is needed to prove `bound`, which is at most lower_bound().
  [[nodiscard]] ProofTree proof(std::int64_t bound) const;

 private:
  struct Node {
    std::size_t parent = 0;
    Bound bound;
    double cost = 0;              ///< Of its relaxation.
    std::optional<Split> split;   ///< Unset if its mix offers none.
    std::size_t first_child = 0;  ///< 0 for a leaf. The "at least" child follows it.
  };

  [[nodiscard]] std::int64_t rounded(const Bound& bound) const;
  [[nodiscard]] std::vector<Branch> path_to(std::size_t node) const;
  void solve(std::size_t node, std::optional<Fleet>& best);
  void write_proof(std::size_t node, std::int64_t bound, ProofTree& proof) const;

  Relaxation& relaxation_;
  Relaxation::Goal goal_;
  std::int64_t step_;
  Splitter splitter_;
  std::vector<Node> nodes_;
  using Leaf = std::pair<std::int64_t, std::size_t>;  ///< Bound and node.
  std::priority_queue<Leaf, std::vector<Leaf>, std::greater<>> open_;
  std::int64_t diving_work_ = 0;
  std::int64_t bounding_work_ = 0;
};

}  // namespace poolwright
