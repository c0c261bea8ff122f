// Tries every placement of a RuledWorld's pods.
#include "support/ruled_world.hpp"

namespace poolwright::test {
namespace {

using Mark = RuledWorld::Mark;
using Nodes = std::vector<RuledWorld::Node>;

class BruteForce {
 public:
  BruteForce(const RuledWorld& world, Mark to_beat, const std::optional<std::vector<int>>& wanted)
      : world_(world), nodes_(world.existing), may_leave_out_(!wanted), best_(to_beat) {
    for (int job = 0; job < std::ssize(world.jobs); ++job)
      pods_.insert(pods_.end(), wanted ? (*wanted)[job] : world.jobs[job].count, job);
    place(0, {}, 0);
  }

  [[nodiscard]] Mark best() const { return best_; }

 private:
  /// A job's pods are alike, so each goes no earlier than the one before it.
  void place(std::size_t next, Mark mark, std::size_t first) {
    if (mark >= best_ || !world_.within_limits(nodes_)) return;
    if (next == pods_.size()) {
      if (world_.keeps_rules(nodes_)) best_ = mark;
      return;
    }
    const int job = pods_[next];
    if (next > 0 && pods_[next - 1] != job) first = 0;
    const auto put_on = [&](std::size_t node, std::int64_t price) {
      nodes_[node].added.push_back(job);
      if (world_.holds(nodes_[node])) place(next + 1, {mark[0], mark[1], mark[2] + price}, node);
      nodes_[node].added.pop_back();
    };
    for (std::size_t node = first; node < nodes_.size(); ++node) put_on(node, 0);
    const auto kinds = static_cast<int>(world_.pools.size() * world_.types.size()) * RuledWorld::zones;
    for (int kind = 0; kind < kinds && first != SIZE_MAX; ++kind) {
      const auto types = static_cast<int>(world_.types.size());
      const RuledWorld::Node node{kind / RuledWorld::zones / types, kind / RuledWorld::zones % types,
                                  kind % RuledWorld::zones};
      if (!world_.launches(node.pool, node.type, node.zone)) continue;
      nodes_.push_back(node);
      put_on(nodes_.size() - 1, world_.types[node.type].price);
      nodes_.pop_back();
    }
    ++mark[1 - world_.jobs[job].priority];
    if (may_leave_out_) place(next + 1, mark, SIZE_MAX);
  }

  const RuledWorld& world_;
  std::vector<int> pods_;
  Nodes nodes_;
  bool may_leave_out_;
  Mark best_;
};

}  // namespace

Mark RuledWorld::best_below(Mark to_beat, const std::optional<std::vector<int>>& wanted) const {
  return BruteForce(*this, to_beat, wanted).best();
}

}  // namespace poolwright::test
