// The threads of one call.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "support/monitor.hpp"

namespace poolwright {

/// Threads start on first use and are joined by the destructor, so none outlives the call.
class Workers {
 public:
  /// `threads` counts the calling one; 0 means one for each core, up to 16.
  Workers(int threads, Monitor& monitor);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// Runs `task(0)` to `task(count - 1)` on this thread and any idle ones, and rethrows if one throws.
  /// Tasks may call for_each themselves.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task);

  [[nodiscard]] Monitor& monitor() const { return monitor_; }

 private:
  struct Batch {
    const std::function<void(std::size_t)>* task = nullptr;
    std::size_t count = 0;
    std::size_t started = 0;
    std::size_t finished = 0;
    std::exception_ptr error;
  };

  void start_threads();
  void serve();
  void run_next(Batch& batch, std::unique_lock<std::mutex>& lock);

  Monitor& monitor_;
  std::size_t wanted_;  ///< Threads beside the calling one.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Batch*> open_;  ///< Batches with tasks yet to start, oldest first.
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace poolwright
