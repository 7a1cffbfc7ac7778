// Fork-join parallelism without a thread pool.
#pragma once

#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "core/cancellation.h"

namespace ocrfast {

/// Runs `work()` on the calling thread and on up to `thread_count - 1` new threads, and joins them.
/// They share the active CancellationToken. Rethrows an exception that any of them throws.
template <class Work>
void run_on_threads(int thread_count, Work work) {
  std::exception_ptr failure;
  std::mutex mutex;
  CancellationToken* const token = get_active_token();
  const auto run_and_catch = [&] {
    const CancellationScope scope(token);
    try {
      work();
    } catch (...) {
      const std::lock_guard lock(mutex);
      failure = std::current_exception();
    }
  };
  std::vector<std::thread> workers;
  workers.reserve(thread_count > 1 ? thread_count - 1 : 0);
  try {
    for (int i = 1; i < thread_count; ++i) workers.emplace_back(run_and_catch);
  } catch (const std::system_error&) {
    // Thread creation failed. The threads that did start complete the work.
  }
  run_and_catch();
  for (std::thread& worker : workers) worker.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ocrfast
