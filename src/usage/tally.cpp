#include "usage/tally.hpp"

#include <algorithm>
#include <cmath>

#include "support/wide.hpp"

namespace poolwright {
namespace {

constexpr double milliseconds_per_hour = 3.6e6;

}  // namespace

void UsageStretch::clear() {
  for (const int level : levels_seen) time_at.at(level) = 0;
  levels_seen.clear();
  readings = time = idle_time = 0;
  busy_time = highest = 0;
}

void UsageTally::add(const UsageStretch& stretch, const StretchTerms& terms) {
  readings_ += stretch.readings;
  weight_ += real(stretch.time) * terms.gpus;
  busy_weight_ += stretch.busy_time * terms.gpus;
  highest_ = std::max(highest_, stretch.highest);
  const auto known = std::ssize(weight_at_);
  std::ptrdiff_t at = 0;
  for (const int level : stretch.levels_seen) {
    while (at < known && weight_at_[at].first < level) ++at;
    const double weight = real(stretch.time_at.at(level)) * terms.gpus;
    if (at < known && weight_at_[at].first == level) {
      weight_at_[at].second += weight;
    } else {
      weight_at_.emplace_back(level, weight);
    }
  }
  std::ranges::inplace_merge(weight_at_, weight_at_.begin() + known);
  if (!terms.has_hours) return;

  const auto charge = [&](Split& split, double rate) {
    split.all += real(stretch.time) * rate;
    if (terms.allocated) split.idle += real(stretch.idle_time) * rate;
    if (!terms.allocated) split.unallocated += real(stretch.time) * rate;
  };
  charge(time_, terms.gpus);
  busy_time_ += stretch.busy_time * terms.gpus;
  if (terms.price) {
    charge(cost_ ? *cost_ : cost_.emplace(Split{}), terms.gpus * real(terms.price->micros));
  } else {
    unpriced_time_ += real(stretch.time) * terms.gpus;
  }
}

void UsageTally::note_memory(double mib) { peak_memory_ = std::max(peak_memory_.value_or(0), mib); }

double UsageTally::percentile(int percent) const {
  // Sevenths of a GPU do not sum exactly, and a tie must not depend on that.
  const double wanted = weight_ * percent / 100 * (1 - 1e-12);
  double below = 0;
  for (const auto& [level, weight] : weight_at_) {
    below += weight;
    if (below >= wanted) return real(level) / UsageStretch::levels;
  }
  return highest_;
}

UsageFigures UsageTally::figures() const {
  UsageFigures figures{.readings = readings_,
                       .mean_utilization = weight_ > 0 ? busy_weight_ / weight_ : 0,
                       .p50_utilization = percentile(50),
                       .p95_utilization = percentile(95),
                       .p99_utilization = percentile(99),
                       .max_utilization = highest_,
                       .peak_memory_mib = peak_memory_};
  if (time_.all == 0) return figures;
  figures.gpu_hours = time_.all / milliseconds_per_hour;
  figures.busy_gpu_hours = busy_time_ / milliseconds_per_hour;
  figures.idle_gpu_hours = time_.idle / milliseconds_per_hour;
  figures.unallocated_gpu_hours = time_.unallocated / milliseconds_per_hour;
  figures.unpriced_gpu_hours = unpriced_time_ / milliseconds_per_hour;
  if (!cost_) return figures;
  // Where all such hours are on GPUs without a price, their cost is unknown, not zero.
  const auto money = [](double cost, double time, bool may_be_unpriced) {
    return cost == 0 && time > 0 && may_be_unpriced
               ? std::nullopt
               : std::optional(Money{std::llround(cost / milliseconds_per_hour)});
  };
  figures.cost = money(cost_->all, time_.all, false);
  figures.idle_cost = money(cost_->idle, time_.idle, unpriced_time_ > 0);
  figures.unallocated_cost = money(cost_->unallocated, time_.unallocated, unpriced_time_ > 0);
  return figures;
}

GpuOccupancy::GpuOccupancy(std::span<const GpuSpan> spans) {
  std::vector<std::pair<std::int64_t, int>> changes;
  changes.reserve(2 * spans.size());
  for (const GpuSpan& span : spans) {
    changes.emplace_back(span.start, 1);
    changes.emplace_back(span.end, -1);
  }
  std::ranges::sort(changes);
  std::int64_t open = 0;
  std::int64_t since = 0;
  for (const auto& [time, change] : changes) {
    if (open > 0 && time > since) time_at_[open] += time - since;
    since = time;
    open += change;
  }
}

std::int64_t GpuOccupancy::usual() const {
  const std::int64_t all = time_with(1);
  std::int64_t below = 0;
  for (const auto& [count, time] : time_at_) {
    below += time;
    if (2 * below >= all) return count;
  }
  return 0;
}

std::int64_t GpuOccupancy::time_with(std::int64_t at_least) const {
  std::int64_t sum = 0;
  for (const auto& [count, time] : time_at_) sum += count >= at_least ? time : 0;
  return sum;
}

double GpuOccupancy::total() const {
  double sum = 0;
  for (const auto& [count, time] : time_at_) sum += real(count) * real(time);
  return sum;
}

}  // namespace poolwright
