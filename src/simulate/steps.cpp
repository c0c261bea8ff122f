#include "simulate/steps.hpp"

#include <algorithm>

namespace poolwright {

std::pair<std::size_t, Time> Steps::locate(Time time) const {
  const Time within = std::max<Time>(time - begins_, 0) % period_;
  const auto after = std::ranges::upper_bound(levels_, within, {}, &LoadSeries::Level::from_seconds);
  return {after - levels_.begin() - 1, std::max(time, begins_) - within};
}

double Steps::at(Time time) const { return levels_.empty() ? 0 : levels_[locate(time).first].value; }

Time Steps::next_change(Time time) const {
  if (levels_.size() < 2) return never;
  const auto [index, round] = locate(time);
  if (index + 1 < levels_.size()) return round + levels_[index + 1].from_seconds;
  return period_ == never ? never : round + period_;
}

double Steps::mean(Time from, Time to) const {
  double sum = 0;
  for (Time time = from; time < to;) {
    const Time next = std::min(next_change(time), to);
    sum += at(time) * real(next - time);
    time = next;
  }
  return sum / real(to - from);
}

}  // namespace poolwright
