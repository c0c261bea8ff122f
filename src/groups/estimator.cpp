#include "groups/estimator.hpp"

#include <algorithm>
#include <numeric>

#include "groups/seating.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"

namespace poolwright::groups {
namespace {

constexpr std::int64_t most_nodes_per_scale_up = 1000;

/// The lots that suit the option, by their share of its CPU and memory, largest first. GPUs do not count.
std::vector<std::size_t> packing_order(const Round& round, std::size_t option) {
  std::vector<std::size_t> order;
  for (std::size_t lot = 0; lot < round.lots.size(); ++lot) {
    if (round.suits(round.lots[lot], option)) order.push_back(lot);
  }
  if (order.size() < 2) return order;
  const NodeOptions& options = round.cluster.options();
  std::vector<double> shares(round.lots.size());
  for (const std::string_view name : {resource::cpu, resource::memory}) {
    const std::size_t r = options.column_of(name);
    if (r == options.resources().size() || options.allocatable().at(option, r) <= 0) continue;
    for (const std::size_t lot : order) {
      shares[lot] += static_cast<double>(round.cluster.shape(round.lots[lot].shape).request[r]) /
                     static_cast<double>(options.allocatable().at(option, r));
    }
  }
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t lot) { return shares[lot]; });
  return order;
}

/// A group goes on at list prices when its reservation is used up.
std::int64_t room_in_group(const Round& round, std::size_t option) {
  const NodeOptions& options = round.cluster.options();
  const ScalingGroups& groups = round.registry.groups();
  std::int64_t nodes = 0;
  for (const std::size_t other : groups[groups.of_option(option)].options) {
    if (options[other].type == options[option].type) nodes = std::max(nodes, round.cluster.launchable(other));
  }
  return nodes;
}

/// The new nodes of one estimate.
class Bins {
 public:
  Bins(const Round& round, std::size_t option, std::vector<Move>* moves)
      : seating_(round.cluster),
        empty_{option, round.registry.templates().room(option)},
        most_(std::min(room_in_group(round, option), std::min(round.most_nodes, most_nodes_per_scale_up) /
                                                         round.cluster.options()[option].hosts())),
        moves_(moves) {}

  [[nodiscard]] std::int64_t count() const { return std::ssize(nodes_); }

  /// Returns how many of the lot's pods found a place.
  std::int64_t pack(const Lot& lot) {
    std::span<const PodId> left = lot.pods;
    deal(lot.shape, left);
    while (!left.empty() && count() < most_) {
      Seat node = empty_;
      const std::int64_t pods = seating_.fill(node, lot.shape, std::ssize(left));
      if (pods == 0) break;
      nodes_.push_back(std::move(node));
      take(left, static_cast<std::size_t>(pods), nodes_.size() - 1);
    }
    return std::ssize(lot.pods) - std::ssize(left);
  }

 private:
  /// Over the nodes that are open already, a pod at a time: each scan resumes after the node that was used.
  void deal(std::size_t shape, std::span<const PodId>& left) {
    std::vector<std::size_t> turn(nodes_.size());
    for (std::size_t k = 0; k < turn.size(); ++k) turn[k] = (next_ + k) % turn.size();
    while (!left.empty() && !turn.empty()) {
      std::vector<std::size_t> again;
      for (const std::size_t node : turn) {
        if (left.empty() || !seating_.admits(nodes_[node], shape)) continue;
        seating_.add(nodes_[node], shape, 1);
        take(left, 1, node);
        next_ = node + 1;
        again.push_back(node);
      }
      turn = std::move(again);
    }
  }

  void take(std::span<const PodId>& left, std::size_t pods, std::size_t node) {
    if (moves_ != nullptr) {
      for (const PodId pod : left.first(pods)) moves_->push_back({.pod = pod, .launch = node});
    }
    left = left.subspan(pods);
  }

  Seating seating_;
  Seat empty_;
  std::int64_t most_;
  std::vector<Move>* moves_;
  std::vector<Seat> nodes_;
  std::size_t next_ = 0;
};

}  // namespace

bool Round::suits(const Lot& lot, std::size_t option) const {
  return registry.templates().fitting(lot.shape).contains(option) &&
         cluster.in_zone(lot.zone).contains(option);
}

BitSet Round::suiting(const Lot& lot, const BitSet& among) const {
  return among & registry.templates().fitting(lot.shape) & cluster.in_zone(lot.zone);
}

double Expansion::requested(const Round& round, std::string_view resource) const {
  double sum = 0;
  for (std::size_t lot = 0; lot < helped.size(); ++lot) {
    sum += static_cast<double>(amount_of(round.cluster.spec(round.lots[lot].shape).requests, resource)) *
           static_cast<double>(helped[lot]);
  }
  return sum;
}

Expansion estimate(const Round& round, std::size_t option, std::vector<Move>* moves) {
  Expansion expansion{.option = option, .helped = std::vector<std::int64_t>(round.lots.size())};
  Bins bins(round, option, moves);
  for (const std::size_t lot : packing_order(round, option))
    expansion.pods += expansion.helped[lot] = bins.pack(round.lots[lot]);
  expansion.nodes = bins.count();
  return expansion;
}

std::vector<Expansion> expansions_among(const Round& round, const BitSet& options) {
  BitSet wanted(round.cluster.options().size());
  for (const Lot& lot : round.lots) wanted |= round.suiting(lot, options);
  std::vector<Expansion> found;
  for (const std::size_t option : wanted.members()) {
    if (Expansion one = estimate(round, option); one.nodes > 0) found.push_back(std::move(one));
  }
  return found;
}

}  // namespace poolwright::groups
