#include "usage/timeline.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <set>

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
  std::map<std::vector<std::uint32_t>, std::uint32_t> unions;
  std::vector<std::uint32_t> others;  // Who else holds the GPU at the moment in hand.
  const auto unite = [&](GpuBeat& beat) {
    if (others.empty()) return;
    if (beat.holders != 0) others.push_back(beat.holders);
    const auto fresh = others.size() == 1 ? others.front() : static_cast<std::uint32_t>(holders.size());
    beat.holders = unions.try_emplace(others, fresh).first->second;
    if (beat.holders == holders.size()) {
      std::set<PodName> all;
      for (const std::uint32_t one : others) all.insert(holders[one].begin(), holders[one].end());
      holders.emplace_back(all.begin(), all.end());
    }
    others.clear();
  };
  std::size_t kept = 0;
  for (std::size_t next = 1; next < beats.size(); ++next) {
    GpuBeat& beat = beats[kept];
    const GpuBeat other = beats[next];
    if (other.time != beat.time) {
      unite(beat);
      beats[++kept] = other;
    } else if (beat.busy < 0) {
      beat = other;
    } else if (other.busy >= 0) {
      conflicts += other.busy != beat.busy ? 1 : 0;
      beat.busy = std::max(beat.busy, other.busy);
      if (other.holders != 0 && other.holders != beat.holders) others.push_back(other.holders);
    }
  }
  beats.resize(kept + 1);
  unite(beats.back());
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
