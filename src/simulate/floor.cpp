// At every moment each node holds some pattern of pods. So the hours x[k] that any run spends in each pattern
// k meet the rows of this program, and the run costs at least its optimum:
//   minimise    sum_k price[k] x[k],  x >= 0
//   subject to  sum_k pods[s,k] x[k]  >= the pod-hours of shape s
//               sum_k hosts[p,k] x[k] >= the minimum of pool p x the horizon
//               sum_k use[l,k] x[k]   <= the nodes of l x the horizon, for a reservation or existing nodes.
// It is solved by column generation. What is returned is never the master's cost, but the value of duals
// that pricing has shown to be feasible: scaled down for nodes that never run out (Farley's rule), and with a
// supply's dual raised for those that do. That holds wherever the search stops.
#include "simulate/floor.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "plan/fleet.hpp"
#include "plan/knapsack.hpp"
#include "plan/parts.hpp"
#include "support/linear_program.hpp"
#include "support/units.hpp"

namespace poolwright {
namespace {

constexpr double floor_gap = 1e-4;  ///< Of the master's cost. Within it, only quick rounds go on.
constexpr std::int64_t floor_quick_work = 2'000'000;
constexpr std::int64_t floor_work = 60'000'000;
constexpr std::int64_t floor_bin_work = 20'000;
constexpr double floor_smoothing = 0.8;
constexpr double floor_rounding = 1e-12;  ///< More than sums of doubles can be out by, as a share.
constexpr std::size_t most_floor_classes = 200;

struct TimedClass {
  PodClass pods;
  Wide seconds = 0;
};

/// Shapes are merged if they ask for the same in the leading `bits` of each request. A class has the least
/// request and all the options of its shapes, so merging can only lower the floor.
std::vector<TimedClass> timed_classes(const Rules& rules, std::span<const Wide> pod_seconds, int bits) {
  std::map<std::pair<Amounts, BitSet>, TimedClass> merged;
  for (std::size_t shape = 0; shape < pod_seconds.size(); ++shape) {
    const PodSet& pod_set = rules.pod_sets[shape];
    if (pod_seconds[shape] <= 0 || pod_set.alone.empty()) continue;
    Amounts leading = pod_set.request;
    for (std::int64_t& amount : leading) {
      const int dropped = std::max(0, static_cast<int>(std::bit_width(std::uint64_t(amount))) - bits);
      amount = amount >> dropped << dropped;
    }
    const BitSet apart = bits > 4 ? pod_set.alone : BitSet();
    auto& [pods, seconds] =
        merged.try_emplace({leading, apart}, TimedClass{{pod_set.request, 0, pod_set.alone}}).first->second;
    std::ranges::transform(pods.request, pod_set.request, pods.request.begin(), std::ranges::min);
    pods.fits |= pod_set.alone;
    pods.count += pod_set.count;
    seconds += pod_seconds[shape];
  }
  std::vector<TimedClass> classes;
  classes.reserve(merged.size());
  for (auto& [key, one] : merged) classes.push_back(std::move(one));
  return classes;
}

std::vector<TimedClass> few_timed_classes(const Rules& rules, std::span<const Wide> pod_seconds) {
  std::vector<TimedClass> classes;
  for (const int bits : {63, 7, 6, 5, 4, 3, 2, 1}) {
    classes = timed_classes(rules, pod_seconds, bits);
    if (classes.size() <= most_floor_classes) break;
  }
  return classes;
}

/// Every row reads "at least", so a supply's is negated and all duals are zero or more.
class FloorProgram {
 public:
  FloorProgram(const Rules& rules, std::span<const TimedClass> classes, std::int64_t horizon,
               std::span<const std::int64_t> seconds_short, Workers& workers)
      : rules_(rules),
        real_classes_(classes.size()),
        horizon_(horizon),
        workers_(workers),
        program_(workers.monitor()) {
    for (const TimedClass& one : classes) needs_.push_back(in_hours(one.seconds));
    for (const Limit& limit : rules.options.limits()) {
      if (limit.kind != Limit::Kind::reservation) continue;
      reservations_.push_back(&limit);
      reservation_rows_[&limit] = add_row(-limit.most);
    }
    BitSet rest = rules.options.all();
    for (std::size_t pool = 0; pool < rules.options.pools().size(); ++pool)
      add_minimum(classes, pool, seconds_short.empty() ? 0 : seconds_short[pool], rest);
    add_nodes(classes, rest, std::nullopt);
    start();
  }

  /// Dollars.
  double solve() {
    std::vector<double> centre(needs_.size());
    double best = 0;
    const auto settled = [&] {
      const double gap = work_ < floor_quick_work ? 100 * floor_rounding : floor_gap;
      return work_ >= floor_work || best >= program_.objective() * (1 - gap);
    };
    for (bool grew = true; grew && program_.solve();) {
      work_ += 8000 + (program_.pivots() + 8) * (300 + program_.cells() / 4);
      grew = false;
      for (const double pull : {best > 0 ? floor_smoothing : 0, 0.0}) {
        if (grew || settled()) break;
        std::vector<double> duals(needs_.size());
        for (std::size_t row = 0; row < duals.size(); ++row) {
          const double own = program_.duals()[row];  // Noise on a free node would scale every dual to zero.
          duals[row] = pull * centre[row] + (1 - pull) * (own > 100 * floor_rounding ? own : 0);
        }
        price(duals);
        if (const double bound = make_feasible(duals); bound > best) {
          best = bound;
          centre = duals;
        }
        grew = add_found();
      }
    }
    return best;
  }

 private:
  using Cell = LinearProgram::Cell;

  struct Node {
    const Part* part = nullptr;
    std::size_t bin = 0;
    Knapsack knapsack;
    std::vector<std::int64_t> copies{};  ///< By item: how many pods there are.
    std::optional<Cell> minimum{};
    std::vector<Cell> supplies{};
    Knapsack::Answer answer{};

    [[nodiscard]] double price() const { return Money{part->packing.bins[bin].price}.dollars(); }

    /// What its own rows add to its worth.
    [[nodiscard]] double credit(std::span<const double> duals) const {
      double sum = minimum ? minimum->value * duals[minimum->index] : 0;
      for (const Cell& supply : supplies) sum += supply.value * duals[supply.index];
      return sum;
    }
  };

  std::size_t add_row(std::int64_t nodes, std::int64_t seconds_off = 0) {
    needs_.push_back(in_hours(Wide{nodes} * (horizon_ - seconds_off)));
    return needs_.size() - 1;
  }

  // A node that counts towards a minimum can be replaced only by one that counts as much.
  void add_minimum(std::span<const TimedClass> classes, std::size_t pool, std::int64_t seconds_short,
                   BitSet& rest) {
    const NodeOptions& options = rules_.options;
    if (options.pools()[pool]->min_nodes <= 0) return;
    std::map<std::int64_t, BitSet> by_hosts;
    for (std::size_t option = 0; option < options.size(); ++option) {
      if (options[option].pool != pool) continue;
      by_hosts.try_emplace(options[option].hosts(), options.size()).first->second.insert(option);
      rest.erase(option);
    }
    if (by_hosts.empty()) return;
    const std::size_t row = add_row(options.pools()[pool]->min_nodes, seconds_short);
    for (const auto& [hosts, own] : by_hosts) add_nodes(classes, own, Cell{row, real(hosts)});
  }

  void add_nodes(std::span<const TimedClass> timed, const BitSet& among, std::optional<Cell> minimum) {
    std::vector<PodClass> classes;
    for (const TimedClass& one : timed) classes.emplace_back(one.pods).fits &= among;
    // A pod of no size and no worth keeps the nodes that can only stand idle.
    if (minimum) classes.push_back({.request = Amounts(rules_.options.resources().size()), .fits = among});
    for (Part& made : split_into_parts(rules_, classes, reservations_, workers_.monitor())) {
      const Part& part = parts_.emplace_back(std::move(made));
      std::vector<std::size_t> rows;
      rows.reserve(part.packing.limits.size());
      for (std::size_t l = 0; l < part.packing.limits.size(); ++l)
        rows.push_back(l < part.caps.size() ? reservation_rows_[part.caps[l]]
                                            : add_row(-part.packing.limits[l]));
      for (std::size_t bin = 0; bin < part.packing.bins.size(); ++bin) {
        Node& node = nodes_.emplace_back(Node{&part, bin, Knapsack(part.packing, bin)});
        node.copies = Remainder(part.packing).demand;
        node.minimum = minimum;
        for (const Use& use : part.packing.bins[bin].uses)
          node.supplies.push_back({rows[use.limit], -real(use.amount)});
      }
    }
  }

  // Any row may be left unmet for the price of the dearest node, so there are always duals.
  void start() {
    double dearest = 0;
    for (const Node& node : nodes_) dearest = std::max(dearest, node.price());
    program_.add_rows(needs_.size());
    std::vector<LinearProgram::Column> columns;
    for (std::size_t row = 0; row < needs_.size(); ++row) {
      program_.bound_row(row, needs_[row], LinearProgram::infinity);
      if (needs_[row] > 0) columns.push_back({dearest, {{row, 1}}});
    }
    std::map<std::size_t, LinearProgram::Column> unmixed;  // Each class on its own, at its best.
    const auto each = [](const LinearProgram::Column& one) { return one.cost / one.cells.front().value; };
    for (const Node& node : nodes_) {
      if (node.minimum) columns.push_back(column_of(node, {}));
      const Packing& packing = node.part->packing;
      for (const std::size_t item : packing.bins[node.bin].takes.members()) {
        const auto copies =
            copies_fitting(packing.items[item], packing.bins[node.bin].room, node.copies[item]);
        if (copies == 0 || !node.supplies.empty()) continue;
        const LinearProgram::Column column = column_of(node, {.entries = {{item, copies}}});
        LinearProgram::Column& best = unmixed.try_emplace(node.part->classes[item], column).first->second;
        if (each(column) < each(best)) best = column;
      }
    }
    for (const auto& [row, column] : unmixed) columns.push_back(column);
    program_.add_columns(columns);
  }

  static LinearProgram::Column column_of(const Node& node, const Pattern& pattern) {
    LinearProgram::Column column{.cost = node.price()};
    for (const auto& [item, count] : pattern.entries)
      column.cells.push_back({node.part->classes[item], real(count)});
    if (node.minimum) column.cells.push_back(*node.minimum);
    column.cells.insert(column.cells.end(), node.supplies.begin(), node.supplies.end());
    return column;
  }

  void price(std::span<const double> duals) {
    const double tolerance = work_ < floor_quick_work ? 0 : floor_gap / 2;
    workers_.for_each(nodes_.size(), [&](std::size_t index) {
      Node& node = nodes_[index];
      std::vector<double> values;
      values.reserve(node.copies.size());
      for (const std::size_t row : node.part->classes) values.push_back(row < real_classes_ ? duals[row] : 0);
      const double wanted = std::max(0.0, node.price() - node.credit(duals)) * (1 + floor_rounding);
      node.answer = node.knapsack.solve({values, node.copies, wanted, tolerance * wanted, floor_bin_work},
                                        workers_.monitor());
    });
    for (const Node& node : nodes_) work_ += node.answer.work;
  }

  /// Repairs the duals that were just priced, and returns the bound that they then prove.
  double make_feasible(std::vector<double>& duals) const {
    double scale = 1;
    for (const Node& node : nodes_) {
      const double worth = node.answer.ceiling + node.credit(duals);
      if (node.supplies.empty() && worth > node.price()) scale = std::min(scale, node.price() / worth);
    }
    for (double& dual : duals) dual *= scale;
    for (const Node& node : nodes_) {
      const double excess = scale * node.answer.ceiling + node.credit(duals) - node.price();
      if (!node.supplies.empty() && excess > 0)
        duals[node.supplies.back().index] -= excess / node.supplies.back().value;
    }
    double bound = 0;
    for (std::size_t row = 0; row < duals.size(); ++row)
      bound += duals[row] * (needs_[row] - std::abs(needs_[row]) * floor_rounding);
    return bound;
  }

  /// Adds the patterns from the last pricing that would lower the master's cost. Returns whether any did.
  bool add_found() {
    std::vector<LinearProgram::Column> columns;
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      const Node& node = nodes_[index];
      if (node.answer.patterns.empty()) continue;
      LinearProgram::Column column = column_of(node, node.answer.patterns.back());
      double worth = 0;
      for (const Cell& cell : column.cells) worth += cell.value * program_.duals()[cell.index];
      if (worth > column.cost && known_.emplace(index, node.answer.patterns.back()).second)
        columns.push_back(std::move(column));
    }
    program_.add_columns(columns);
    return !columns.empty();
  }

  const Rules& rules_;
  std::size_t real_classes_;
  std::int64_t horizon_;
  Workers& workers_;
  LinearProgram program_;
  std::vector<double> needs_;  ///< Hours, by row. The classes come first.
  Caps reservations_;
  std::map<const Limit*, std::size_t> reservation_rows_;
  std::deque<Part> parts_;
  std::deque<Node> nodes_;
  std::set<std::pair<std::size_t, Pattern>> known_;
  std::int64_t work_ = 0;
};

}  // namespace

Money proven_floor(const Rules& rules, std::span<const Wide> pod_seconds, std::int64_t horizon_seconds,
                   Workers& workers, std::span<const std::int64_t> seconds_short) {
  Wide reserved = 0;
  for (const Limit& limit : rules.options.limits()) {
    if (limit.kind == Limit::Kind::reservation)
      reserved += Wide{limit.reservation->price_per_hour.micros} * limit.most * horizon_seconds;
  }
  const std::vector<TimedClass> classes = few_timed_classes(rules, pod_seconds);
  const auto has_minimum = [](const NodePool* pool) { return pool->min_nodes > 0; };
  const bool any = !classes.empty() || std::ranges::any_of(rules.options.pools(), has_minimum);
  const double dollars =
      any ? FloorProgram(rules, classes, horizon_seconds, seconds_short, workers).solve() : 0;
  // A run's cost is a whole number of micro-dollar-seconds per hour, so the bound rounds up to one.
  return {saturate((reserved + static_cast<Wide>(std::ceil(dollars * 3.6e9))) / 3600)};
}

}  // namespace poolwright
