// A model of the scheduler of Karpenter 1.14.
//
// Pods go in order of CPU, then memory. Each takes the first of: an existing node; the open claim with fewest
// pods that accepts it; a new claim from the heaviest pool that accepts it. A claim accepts a pod while any
// of its instance types can hold everything on it, so it grows until the largest type is full. Price matters
// only at launch. Pods that find no place are tried again for as long as others do.
//
// Pods that are alike are placed together, on runs of nodes that are alike, so the work grows with kinds of
// pods and nodes. Only pods with rules between them, and those in claims, go one by one.
#include "karpenter/pass.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <queue>
#include <tuple>

namespace poolwright::karpenter {
namespace {

/// Equivalent nodes that the pass has given the same pods. Runs form a list, in the order in which they are
/// tried.
struct NodeRun {
  const EquivalenceGroup* peers = nullptr;
  std::size_t first = 0;
  std::size_t nodes = 0;
  std::size_t next = 0;
  Amounts free{};    ///< Empty while they have been given none, as is `crew`.
  PodCounts crew{};  ///< Kept only if there are rules by host.
};

constexpr std::size_t no_run = SIZE_MAX;

/// Options that a demand's rules cannot tell apart, and where there may still be room among them. Nodes and
/// claims only fill up, so one that refuses a pod would refuse the rest of its demand.
struct Cell {
  BitSet where;
  std::size_t option = 0;  ///< Any one of them.
  std::size_t run = 0;
  using Entry = std::pair<std::int64_t, std::size_t>;  ///< Pods and claim.
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> emptiest{};
  std::size_t claims_seen = 0;
  bool opens = true;
};

class Pass {
 public:
  Pass(const Scene& scene, std::vector<Demand> demands, std::span<const NodeId> moved, Extent extent)
      : scene_(scene),
        rules_(scene.cluster.rules()),
        extent_(extent),
        moved_(scene.census.shares_of(moved)),
        claims_(scene, moved_),
        outcome_{.demands = std::move(demands), .moved = {moved.begin(), moved.end()}} {
    std::ranges::sort(outcome_.demands, {}, [&](const Demand& one) {
      return std::tie(scene.menu.facts(one.shape).order, one.source, one.shape, one.tie);
    });
    for (Demand& demand : outcome_.demands) demand.left = demand.count;
    list_runs();
    lift_pods();
    find_held_zones();
  }

  Outcome run() && {
    for (bool again = true; again && !stopped();) {
      const std::int64_t before = placed_;
      bool any_left = false;
      for (index_ = 0; index_ < outcome_.demands.size() && !stopped(); ++index_) {
        place_demand();
        any_left = any_left || demand().left > 0;
      }
      again = any_left && placed_ > before;
    }
    outcome_.claims = std::move(claims_).take();
    return std::move(outcome_);
  }

 private:
  void list_runs() {
    runs_.reserve(scene_.census.open().size());
    for (const EquivalenceGroup* peers : scene_.census.open()) {
      const auto share = std::ranges::find(moved_, peers, &Share::peers);
      const std::size_t nodes = peers->nodes.size() - (share == moved_.end() ? 0 : share->nodes);
      if (nodes > 0) runs_.push_back({peers, 0, nodes, runs_.size() + 1});
    }
    if (!runs_.empty()) runs_.back().next = no_run;
  }

  /// Rules between pods do not count those that the pass is to place where they are now.
  void lift_pods() {
    if (std::ranges::any_of(outcome_.demands,
                            [&](const Demand& one) { return scene_.menu.facts(one.shape).by_domain; }))
      tally_.emplace(scene_.cluster.tally());
    if (!rules_.host_affinities.empty()) {
      bound_.resize(rules_.pod_sets.size());
      for (std::size_t shape = 0; shape < bound_.size(); ++shape) bound_[shape] = scene_.cluster.bound(shape);
    }
    const auto lift = [&](const EquivalenceGroup& peers, std::int64_t nodes) {
      for (const auto& [shape, pods] : peers.crew()) {
        if (scene_.menu.facts(shape).movable) count(shape, peers.option(), -pods * nodes);
      }
    };
    for (const EquivalenceGroup* peers : scene_.census.leaving()) lift(*peers, std::ssize(peers->nodes));
    for (const Share& share : moved_) lift(*share.peers, share.nodes);
  }

  /// A job stays in its zone unless the pass is to place all of its pods.
  void find_held_zones() {
    std::map<JobId, std::int64_t> pods;
    for (const Demand& one : outcome_.demands) {
      if (one.tie != untied) pods[one.tie] += one.count;
    }
    for (const auto& [job, count] : pods)
      outcome_.zones[job] =
          count < std::ssize(scene_.cluster.job(job).pods) ? scene_.cluster.zone_of(job) : no_domain;
  }

  void count(std::size_t shape, std::size_t option, std::int64_t pods) {
    if (tally_ && scene_.menu.facts(shape).by_domain) tally_->add({{shape, 1}}, option, pods);
    if (!bound_.empty()) bound_[shape] += pods;
  }

  [[nodiscard]] Demand& demand() { return outcome_.demands[index_]; }
  [[nodiscard]] std::size_t zone() {
    return demand().tie == untied ? no_domain : outcome_.zones[demand().tie];
  }
  [[nodiscard]] bool seeks_zone() { return demand().tie != untied && zone() == no_domain; }
  [[nodiscard]] bool stopped() const {
    return extent_ == Extent::while_viable && (outcome_.moves_to_in_flight || claims_.list().size() > 1);
  }

  void place_demand() {
    deferred_ = false;
    for (const Menu::Attempt& attempt : scene_.menu.attempts(demand().shape)) {
      if (demand().left == 0 || deferred_ || stopped()) return;
      std::vector<Cell> cells = cells_in(attempt);
      while (demand().left > 0 && !stopped()) {
        const bool sought = seeks_zone();
        if (!place_some(cells)) break;
        if (sought && !seeks_zone()) cells = cells_in(attempt);
      }
    }
  }

  std::vector<Cell> cells_in(const Menu::Attempt& attempt) {
    std::vector<Cell> cells;
    cells.reserve(attempt.size());
    for (const BitSet& cell : attempt)
      cells.push_back({cell & scene_.cluster.in_zone(zone()), cell.first(), runs_.empty() ? no_run : 0});
    return cells;
  }

  /// Of the domains that its rules allow, a pod prefers the emptiest.
  bool place_some(std::vector<Cell>& cells) {
    constexpr std::int64_t poll_every = 64;
    if (++steps_ % poll_every == 0) scene_.monitor.poll();
    const std::size_t shape = demand().shape;
    const Tally* const tally = tally_ && scene_.menu.facts(shape).by_domain ? &*tally_ : nullptr;
    if (tally != nullptr)
      std::ranges::stable_sort(cells, {},
                               [&](const Cell& cell) { return tally->spread_count(shape, cell.option); });
    const auto in_any_cell = [&](bool (Pass::*place)(Cell&)) {
      return std::ranges::any_of(cells, [&](Cell& cell) {
        return (tally == nullptr || tally->admits(shape, cell.option)) && (this->*place)(cell);
      });
    };
    return in_any_cell(&Pass::place_on_nodes) || in_any_cell(&Pass::place_in_claim) ||
           in_any_cell(&Pass::place_in_new_claim);
  }

  /// How many of the demand's pods each node of the run has room for.
  std::int64_t room_in(const NodeRun& run, const Cell& cell) {
    const EquivalenceGroup& peers = *run.peers;
    const std::size_t shape = demand().shape;
    if (!cell.where.contains(peers.seen_as) ||
        (peers.like->resting && demand().source == Demand::Source::moved))
      return 0;
    const std::int64_t room =
        times_fitting(run.free.empty() ? peers.free : run.free, rules_.pod_sets[shape].request);
    if (room == 0 || !scene_.menu.facts(shape).by_host) return room;
    return may_join_crew(rules_, run.free.empty() ? peers.crew() : run.crew, peers.option(), shape, bound_)
               ? 1
               : 0;
  }

  bool place_on_nodes(Cell& cell) {
    for (; cell.run != no_run; cell.run = runs_[cell.run].next) {
      const std::int64_t room = room_in(runs_[cell.run], cell);
      if (room == 0) continue;
      const ShapeFacts& facts = scene_.menu.facts(demand().shape);
      const std::int64_t pods = facts.by_domain || facts.by_host || seeks_zone() ? 1 : demand().left;
      const std::int64_t each = std::min(room, pods);
      fill(cell, std::min<std::size_t>(runs_[cell.run].nodes, pods / each), each);
      return true;
    }
    return false;
  }

  /// Gives pods to the first nodes of the cell's run. The rest become a run of their own.
  void fill(const Cell& cell, std::size_t nodes, std::int64_t each) {
    if (nodes < runs_[cell.run].nodes) {
      NodeRun rest = runs_[cell.run];
      rest.first += nodes;
      rest.nodes -= nodes;
      runs_[cell.run].nodes = nodes;
      runs_[cell.run].next = runs_.size();
      runs_.push_back(std::move(rest));
    }
    NodeRun& run = runs_[cell.run];
    const EquivalenceGroup& peers = *run.peers;
    const bool has_host_rules = !rules_.host_rules.empty() || !rules_.host_affinities.empty();
    if (run.free.empty()) {
      run.free = peers.free;
      if (has_host_rules) run.crew = peers.crew();
    }
    const Amounts& request = rules_.pod_sets[demand().shape].request;
    for (std::size_t r = 0; r < request.size(); ++r) run.free[r] -= request[r] * each;
    if (has_host_rules) run.crew[demand().shape] += each;
    if (peers.like->in_flight && demand().source == Demand::Source::moved) outcome_.moves_to_in_flight = true;
    land({index_, each, &peers, run.first, nodes}, cell, peers.option());
  }

  [[nodiscard]] Ask ask_in(const Cell& cell) {
    return {demand().shape, cell.where, seeks_zone() ? demand().tie : untied, bound_};
  }

  bool place_in_claim(Cell& cell) {
    const std::vector<Claim>& claims = claims_.list();
    for (; cell.claims_seen < claims.size(); ++cell.claims_seen) {
      const Claim& claim = claims[cell.claims_seen];
      if (claim.options.intersects(cell.where)) cell.emptiest.emplace(claim.pods, cell.claims_seen);
    }
    while (!cell.emptiest.empty()) {
      const std::size_t k = cell.emptiest.top().second;
      cell.emptiest.pop();
      if (!claims_.join(k, ask_in(cell))) continue;
      cell.emptiest.emplace(claims[k].pods, k);
      land({index_, 1, nullptr, k}, cell, claims[k].options.first());
      return true;
    }
    return false;
  }

  bool place_in_new_claim(Cell& cell) {
    if (!cell.opens) return false;
    const Answer answer = claims_.open(ask_in(cell));
    cell.opens = answer == Answer::yes;
    deferred_ = deferred_ || answer == Answer::later;
    if (cell.opens)
      land({index_, 1, nullptr, claims_.list().size() - 1}, cell, claims_.list().back().options.first());
    return cell.opens;
  }

  void land(const Landing& landing, const Cell& cell, std::size_t option) {
    const std::int64_t pods = landing.each * static_cast<std::int64_t>(landing.nodes);
    demand().left -= pods;
    placed_ += pods;
    count(demand().shape, cell.option, pods);
    if (seeks_zone()) outcome_.zones[demand().tie] = scene_.cluster.zone_of_option(option);
    outcome_.landings.push_back(landing);
  }

  const Scene& scene_;
  const Rules& rules_;
  Extent extent_;
  std::vector<Share> moved_;
  Claims claims_;
  Outcome outcome_;
  std::vector<NodeRun> runs_;
  std::optional<Tally> tally_;       ///< Only if a demand has rules across domains.
  std::vector<std::int64_t> bound_;  ///< By shape; only if there are affinities by host.
  std::size_t index_ = 0;            ///< The demand that is being placed.
  bool deferred_ = false;            ///< Whether it waits for a reservation, and so gives up no wish.
  std::int64_t placed_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace

std::vector<Seat> Outcome::seats() const {
  struct Walk {
    std::set<NodeId>::const_iterator next;
    std::vector<NodeId> passed{};
  };
  std::map<const EquivalenceGroup*, Walk> walks;
  std::vector<Seat> seats;
  for (const Landing& landing : landings) {
    if (landing.peers == nullptr) {
      seats.push_back({landing.demand, landing.each, no_node, landing.first});
      continue;
    }
    Walk& walk = walks.try_emplace(landing.peers, Walk{landing.peers->nodes.begin()}).first->second;
    for (; walk.passed.size() < landing.first + landing.nodes; ++walk.next) {
      if (std::ranges::find(moved, *walk.next) == moved.end()) walk.passed.push_back(*walk.next);
    }
    for (const NodeId node : std::span(walk.passed).subspan(landing.first, landing.nodes))
      seats.push_back({landing.demand, landing.each, node});
  }
  return seats;
}

std::vector<NodeId> Outcome::nodes_used() const {
  std::vector<NodeId> nodes;
  for (const Seat& seat : seats()) {
    if (seat.node != no_node) nodes.push_back(seat.node);
  }
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  return nodes;
}

Outcome run_pass(const Scene& scene, std::vector<Demand> demands, std::span<const NodeId> moved,
                 Extent extent) {
  return Pass(scene, std::move(demands), moved, extent).run();
}

}  // namespace poolwright::karpenter
