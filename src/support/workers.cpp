#include "support/workers.hpp"

#include <algorithm>
#include <chrono>
#include <system_error>

namespace poolwright {

Workers::Workers(int threads, Monitor& monitor)
    : monitor_(monitor),
      wanted_(threads > 0 ? threads - 1 : std::clamp(std::thread::hardware_concurrency(), 1U, 16U) - 1) {}

Workers::~Workers() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 0) return;
  Batch batch{.task = &task, .count = count};
  std::unique_lock lock(mutex_);
  if (count > 1) start_threads();
  open_.push_back(&batch);
  if (count > 1) changed_.notify_all();
  while (batch.finished < count) {
    if (batch.started < count) {
      run_next(batch, lock);
    } else if (!open_.empty()) {
      run_next(*open_.back(), lock);
    } else if (changed_.wait_for(lock, std::chrono::milliseconds(20)) == std::cv_status::timeout) {
      lock.unlock();
      monitor_.stopping();  // Only the calling thread reports progress, so it must not sleep through.
      lock.lock();
    }
  }
  lock.unlock();
  monitor_.poll();
  if (batch.error) std::rethrow_exception(batch.error);
}

void Workers::start_threads() {
  try {
    while (threads_.size() < wanted_) threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    wanted_ = threads_.size();  // The answer does not depend on the count, so make do.
  }
}

void Workers::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return closing_ || !open_.empty(); });
    if (closing_) return;
    run_next(*open_.front(), lock);
  }
}

void Workers::run_next(Batch& batch, std::unique_lock<std::mutex>& lock) {
  const std::size_t index = batch.started++;
  if (batch.started == batch.count) std::erase(open_, &batch);
  if (!batch.error) {
    lock.unlock();
    std::exception_ptr error;
    try {
      (*batch.task)(index);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (!batch.error) batch.error = error;
  }
  if (++batch.finished == batch.count) changed_.notify_all();
}

}  // namespace poolwright
