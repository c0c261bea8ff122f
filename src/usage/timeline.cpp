#include "usage/timeline.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <utility>

namespace poolwright {
namespace {

constexpr std::int64_t slowest_cadence = std::int64_t{15} * 60 * 1000;

}  // namespace

GpuTimeline::GpuTimeline(const ObservedGpu& gpu, const GpuReadings& readings, std::int64_t tick) {
  static_assert(SampleLog::one * 100 == GpuBeat::full);
  const std::int64_t scale = gpu.timed() ? 1 : tick;
  for (const GpuSeries* series : gpu.utilization) {
    const PodName& pod = series->who.pod;
    const bool held = !pod.name.empty() && !readings.is_exporter(pod);
    const auto set = static_cast<std::uint32_t>(held ? holders.size() : 0);
    if (held) holders.push_back({pod});
    const bool percent = series->gauge->is_percent();
    series->samples.replay([&](std::int64_t time, std::int32_t value) {
      beats.push_back(
          {time * scale, percent || value < 0 ? value : std::min(value, SampleLog::one) * 100, set});
    });
  }
  if (!std::ranges::is_sorted(beats, {}, &GpuBeat::time)) std::ranges::stable_sort(beats, {}, &GpuBeat::time);
  merge_moments();
  for (const GpuSeries* slice : gpu.slices) {
    const bool comparable = gpu.timed() && slice->timed;
    for (GpuBeat& beat : beats) {
      if (!comparable || (beat.time >= slice->first && beat.time <= slice->last))
        beat.busy = SampleLog::absent;
    }
  }
}

void GpuTimeline::merge_moments() {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> unions;
  const auto united = [&](std::uint32_t a, std::uint32_t b) {
    if (a == b || a == 0 || b == 0) return std::max(a, b);
    const auto [entry, is_new] = unions.try_emplace({a, b}, static_cast<std::uint32_t>(holders.size()));
    if (is_new) {
      std::vector<PodName> both;
      std::ranges::set_union(holders[a], holders[b], std::back_inserter(both));
      holders.push_back(std::move(both));
    }
    return entry->second;
  };
  std::size_t kept = 0;
  for (std::size_t next = 1; next < beats.size(); ++next) {
    GpuBeat& beat = beats[kept];
    const GpuBeat other = beats[next];
    if (other.time != beat.time) {
      beats[++kept] = other;
    } else if (beat.busy < 0) {
      beat = other;
    } else if (other.busy >= 0) {
      conflicts += other.busy != beat.busy ? 1 : 0;
      beat.busy = std::max(beat.busy, other.busy);
      beat.holders = united(beat.holders, other.holders);
    }
  }
  beats.resize(kept + 1);
}

std::int64_t GpuTimeline::median_step() const {
  if (beats.size() < 2) return 0;
  std::vector<std::int64_t> pauses(beats.size() - 1);
  for (std::size_t beat = 0; beat < pauses.size(); ++beat) pauses[beat] = pause_after(beat);
  const auto middle = pauses.begin() + (std::ssize(pauses) - 1) / 2;
  if (!std::ranges::is_sorted(pauses)) std::ranges::nth_element(pauses, middle);
  return *middle;
}

bool GpuTimeline::is_cadence(std::size_t beat) const {
  constexpr std::size_t reach = 4;
  const std::int64_t pause = pause_after(beat);
  if (pause > slowest_cadence) return false;
  int alike = 0;  // Itself included.
  for (std::size_t near = beat - std::min(beat, reach); near <= beat + reach && near + 1 < beats.size();
       ++near)
    alike += std::abs(pause_after(near) - pause) * 10 <= pause ? 1 : 0;
  return alike >= 3;
}

}  // namespace poolwright
