// One GPU's readings in order of time, each moment once, however many series and files repeated it.
//
// A reading stands until the next. Its GPU's step is the median time between readings. After more than one
// and a half steps there is a gap: the reading counts for one step, and the rest of the time for nothing.
#pragma once

#include <cstdint>
#include <vector>

#include "metrics/readings.hpp"
#include "usage/observed.hpp"

namespace poolwright {

struct GpuBeat {
  static constexpr std::int32_t full = 1'000'000'000;

  std::int64_t time = 0;
  std::int32_t busy = 0;      ///< In parts of `full`. Negative if there is no value.
  std::uint32_t holders = 0;  ///< An index into GpuTimeline::holders.
};

class GpuTimeline {
 public:
  /// `tick` is the time between readings that have no timestamps.
  GpuTimeline(const ObservedGpu& gpu, const GpuReadings& readings, std::int64_t tick);

  /// 0 if there is only one reading.
  [[nodiscard]] std::int64_t median_step() const;
  /// The time that the beat stands for.
  [[nodiscard]] std::int64_t length_of(std::size_t beat, std::int64_t step) const {
    if (beat + 1 == beats.size()) return step;
    const std::int64_t pause = pause_after(beat);
    return 2 * pause <= 3 * step || is_cadence(beat) ? pause : step;
  }

  std::vector<GpuBeat> beats;
  std::vector<std::vector<PodName>> holders{{}};  ///< Sets of pods. The first is the empty one.
  std::int64_t conflicts = 0;  ///< Moments that had two different values. The higher is kept.

 private:
  [[nodiscard]] std::int64_t pause_after(std::size_t beat) const {
    return beats[beat + 1].time - beats[beat].time;
  }
  /// Whether a long pause is how often readings came just then, as where files of two resolutions meet.
  [[nodiscard]] bool is_cadence(std::size_t beat) const;
  void merge_moments();
};

}  // namespace poolwright
