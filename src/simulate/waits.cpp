#include "simulate/waits.hpp"

#include <algorithm>
#include <numeric>

#include "simulate/ceiling.hpp"

namespace poolwright {
namespace {

WaitSeconds summary_of(std::vector<Time>& waits) {
  if (waits.empty()) return {};
  std::ranges::sort(waits);
  const auto percentile = [&](std::size_t percent) { return waits[(waits.size() * percent + 99) / 100 - 1]; };
  const Wide sum = std::accumulate(waits.begin(), waits.end(), Wide{0});
  return {percentile(50), percentile(95), waits.back(), static_cast<double>(sum) / real(std::ssize(waits))};
}

}  // namespace

WaitClocks::WaitClocks(const Snapshot& cluster)
    : cluster_(cluster),
      refused_(cluster.options().size()),
      spells_(cluster.rules().pod_sets.size(), {Spell{}}) {}

WaitClocks::Spell WaitClocks::Spell::from(Time time) const {
  return {time, obstacle, limit_before + (obstacle == Obstacle::limit ? time - began : 0),
          stock_before + (obstacle == Obstacle::stock ? time - began : 0)};
}

WaitClocks::Spell WaitClocks::spell_at(std::size_t shape, Time time) const {
  return std::prev(std::ranges::upper_bound(spells_[shape], time, {}, &Spell::began))->from(time);
}

void WaitClocks::set(std::size_t shape, Obstacle obstacle, Time now) {
  std::vector<Spell>& spells = spells_[shape];
  if (spells.back().obstacle == obstacle) return;
  spells.push_back(spells.back().from(now));
  spells.back().obstacle = obstacle;
}

/// Whether there is no option of which the limits allow enough for all the pods.
bool WaitClocks::is_capped(std::size_t shape, std::size_t pods) {
  Judged& judged = pending_[shape];
  if (judged.pods == pods && judged.headroom == cluster_.headroom()) return judged.capped;
  const PodSet& pod_set = cluster_.shape(shape);
  const auto suffices = [&](std::size_t option) {
    return Wide{cluster_.launchable(option)} * pods_per_option(cluster_.options(), pod_set.request, option) >=
           static_cast<Wide>(pods);
  };
  const BitSet open = pod_set.alone & cluster_.within_limits();
  const bool capped =
      open.empty() || (!suffices(open.first()) && std::ranges::none_of(open.members(), suffices));
  judged = {cluster_.headroom(), pods, capped};
  return capped;
}

void WaitClocks::look(Time now, bool all_are_held) {
  std::erase_if(pending_, [&](const auto& entry) {
    if (cluster_.pending().contains(entry.first)) return false;
    set(entry.first, Obstacle::none, now);
    return true;
  });
  if (cluster_.pending().empty()) refused_.clear();
  for (const auto& [shape, pods] : cluster_.pending()) {
    Obstacle obstacle = is_capped(shape, pods.size()) || all_are_held ? Obstacle::limit : Obstacle::none;
    if (!refused_.empty() && (refused_ & cluster_.within_limits()).intersects(cluster_.shape(shape).alone))
      obstacle = Obstacle::stock;
    set(shape, obstacle, now);
  }
}

void WaitClocks::add(JobId job, const Wait& wait) {
  const Spell first = spell_at(wait.shape, wait.admitted);
  const Spell last = spell_at(wait.shape, std::max(wait.served, wait.admitted));
  waited_.resize(std::max(waited_.size(), job + 1));
  Waited& sum = waited_[job].emplace(waited_[job].value_or(Waited{}));
  sum.total += wait.started - wait.eligible;
  sum.quota += wait.admitted - wait.eligible;
  sum.limit += last.limit_before - first.limit_before;
  sum.stock += last.stock_before - first.stock_before;
}

std::optional<Time> WaitClocks::total_of(JobId job) const {
  if (job >= waited_.size()) return std::nullopt;
  const std::optional<Waited>& sum = waited_[job];
  return sum ? std::optional(sum->total) : std::nullopt;
}

void WaitClocks::report(Simulation& result) const {
  const auto summary = [&](auto part) {
    std::vector<Time> waits;
    for (const std::optional<Waited>& sum : waited_) {
      if (sum) waits.push_back(std::invoke(part, *sum));
    }
    return summary_of(waits);
  };
  result.wait_seconds = summary(&Waited::total);
  result.wait_causes = {
      summary(&Waited::quota), summary(&Waited::limit), summary(&Waited::stock),
      summary([](const Waited& sum) { return sum.total - sum.quota - sum.limit - sum.stock; })};
}

}  // namespace poolwright
