#pragma once

#include <cstdint>

#include "support/workers.hpp"

namespace poolwright {

/// Counts the work of one line of search, so that it stops at the same point on any machine and any number of
/// threads. A unit is one step of the pricing search; other work is charged at its rough cost in such steps.
class Budget {
 public:
  Budget(Workers& workers, std::int64_t allowance) : workers_(&workers), allowance_(allowance) {}

  void charge(std::int64_t work) { spent_ += work; }
  [[nodiscard]] std::int64_t spent() const { return spent_; }

  /// Allows this much more from now, in place of what was left.
  void renew(std::int64_t allowance) { allowance_ = spent_ + allowance; }

  /// Whether to stop searching. Throws if the call was cancelled.
  [[nodiscard]] bool exhausted() const {
    monitor().poll();
    return spent_ >= allowance_ || monitor().out_of_time();
  }

  [[nodiscard]] Workers& workers() const { return *workers_; }
  [[nodiscard]] Monitor& monitor() const { return workers_->monitor(); }

 private:
  Workers* workers_;
  std::int64_t allowance_;
  std::int64_t spent_ = 0;
};

}  // namespace poolwright
