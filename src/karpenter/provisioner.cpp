#include "karpenter/provisioner.hpp"

#include <algorithm>
#include <iterator>

#include "karpenter/saved.hpp"
#include "karpenter/words.hpp"
#include "support/strings.hpp"

namespace poolwright::karpenter {
namespace {

/// A pod that stays Pending opens a window this often.
constexpr Time retrigger_seconds = 10;

}  // namespace

Time shield_seconds(const Scene& scene) { return std::max<Time>(2 * scene.settings().batch_max_seconds, 10); }

bool Arrivals::look(const Scene& scene) {
  if (std::exchange(version_, scene.cluster.version()) == scene.cluster.version()) return false;
  bool any = std::exchange(displaced_, scene.census.displaced()) < scene.census.displaced();
  scratch_.clear();
  auto before = seen_.begin();
  for (const auto& [shape, pods] : scene.cluster.pending()) {
    const Queue& queue = scratch_.emplace_back(Queue{shape, std::ssize(pods), *pods.rbegin()});
    while (before != seen_.end() && before->shape < shape) ++before;
    any = any || before == seen_.end() || before->shape != shape || before->pods < queue.pods ||
          before->newest < queue.newest;
  }
  if (scratch_ != seen_) ++revision_;
  seen_.swap(scratch_);
  return any;
}

void Arrivals::save(const Snapshot& cluster, AutoscalerState& state) const {
  for (const Queue& queue : seen_) state[pending_key(cluster, queue.shape)] = queue.pods;
  if (displaced_ > 0) state["displaced"] = displaced_;
}

// Ids differ from one dump to the next, so only counts can show an arrival.
void Arrivals::load(const Snapshot& cluster, const AutoscalerState& state) {
  seen_.clear();
  for (const auto& [shape, pods] : cluster.pending())
    seen_.push_back({shape, saved_or(state, pending_key(cluster, shape), 0), *pods.rbegin()});
  displaced_ = saved_or(state, "displaced", 0);
}

Provisioner::Provisioner(const Scene& scene, Census& census)
    : scene_(scene),
      census_(census),
      settings_(scene.settings()),
      wait_(std::min(settings_.batch_idle_seconds, settings_.batch_max_seconds)),
      period_(((wait_ / retrigger_seconds) + 1) * retrigger_seconds) {}

bool Provisioner::has_demand() const { return !scene_.cluster.pending().empty() || census_.displaced() > 0; }

std::optional<Command> Provisioner::step(Time now, bool arrivals, std::uint64_t stamp) {
  if (!has_demand()) {
    nominate({}, now);
    closes_ = never;
    batching_ = false;
    return std::nullopt;
  }
  if (closes_ > now) set_window(now, arrivals, stamp);
  if (closes_ > now) return std::nullopt;

  const Outcome outcome = run_pass(scene_, demands_of(scene_, {}, scene_.naming));
  nominate(outcome.nodes_used(), now);
  passed_ = now;
  closes_ = never;
  batching_ = false;
  stamp_ = stamp;
  return outcome.claims.empty() ? std::nullopt : std::optional(command_for(outcome));
}

void Provisioner::set_window(Time now, bool arrivals, std::uint64_t stamp) {
  if (arrivals || (closes_ == never && passed_ == long_ago)) {
    if (closes_ == never || opened_ > now) opened_ = now;
    closes_ = std::min(now + settings_.batch_idle_seconds, opened_ + settings_.batch_max_seconds);
    batching_ = true;
  } else if (closes_ == never && stamp_ != stamp) {
    closes_ = next_beat(passed_, period_, now);
    opened_ = closes_ - wait_;
  }
}

// The passes that were not run would have picked the same nodes, so a shield counts from the last of those.
void Provisioner::nominate(std::vector<NodeId> nodes, Time now) {
  if (nodes == nominated_) return;
  std::vector<NodeId> changed;
  std::ranges::set_symmetric_difference(nodes, nominated_, std::back_inserter(changed));
  for (const NodeId node : changed) {
    NodeMemo& memo = census_.edit_memo(node);
    memo.nominated = !memo.nominated;
    if (memo.nominated) continue;
    const Time last_pass = next_beat(passed_, period_, now) - period_;
    memo.shielded_until = std::max(memo.shielded_until, last_pass + shield_seconds(scene_));
  }
  nominated_ = std::move(nodes);
}

Command Provisioner::command_for(const Outcome& outcome) const {
  Command command{.reason = "provision"};
  std::int64_t pods = 0;
  for (const Claim& claim : outcome.claims) {
    command.launches.push_back({scene_.menu.launches_for(claim.options)});
    pods += claim.pods;
  }
  if (scene_.naming == Naming::counts) return command;
  command.message = cat("no node has room for ", counted(pods, "pod"), ", which one pass packs into ",
                        counted(std::ssize(outcome.claims), "new node"));
  command.moves = placed_pods(outcome);
  return command;
}

void Provisioner::save(AutoscalerState& state) const {
  save_time(state, "batch/passed", passed_);
  if (closes_ == never) return;
  state["batch/opened"] = opened_;
  state["batch/closes"] = closes_;
  if (batching_) state["batch/new"] = 1;
}

// A later dump may differ in any way, so the next pass is not left out.
void Provisioner::load(const AutoscalerState& state) {
  passed_ = saved_or(state, "batch/passed", long_ago);
  closes_ = saved_or(state, "batch/closes", never);
  opened_ = saved_or(state, "batch/opened", closes_ == never ? never : closes_ - wait_);
  batching_ = state.contains("batch/new");
  if (closes_ != never || passed_ == long_ago || scene_.cluster.pending().empty()) return;
  const auto was_pending = [&](const auto& queue) {
    return state.contains(pending_key(scene_.cluster, queue.first));
  };
  if (std::ranges::none_of(scene_.cluster.pending(), was_pending)) return;
  closes_ = passed_ + period_;
  opened_ = closes_ - wait_;
}

}  // namespace poolwright::karpenter
