// Cooperative cancellation of a long call, by a deadline or by an interrupt such as Ctrl-C.
//
// The caller activates a token with a `CancellationScope`. Long loops call `throw_if_cancelled`,
// which needs no argument, so that the functions in between do not have to pass the token on.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <optional>
#include <thread>

namespace ocrfast {

enum class CancellationReason { kNone, kDeadline, kInterrupt };

class CancelledError : public std::exception {
 public:
  explicit CancelledError(CancellationReason cause) : reason(cause) {}
  const char* what() const noexcept override;

  CancellationReason reason;
};

class CancellationToken {
 public:
  using Clock = std::chrono::steady_clock;
  /// Returns true to cancel. It runs only on the thread that constructed the token.
  using InterruptCheck = bool (*)();

  /// The minimum time before the first interrupt check and between two of them.
  static constexpr std::chrono::milliseconds kInterruptCheckInterval{100};

  explicit CancellationToken(std::optional<double> timeout_seconds = {},
                             InterruptCheck interrupt_check = nullptr);

  /// Reads the clock, and runs the interrupt check if it is due. Once the result is not kNone, it
  /// never changes. Safe to call from any thread.
  CancellationReason poll();

  /// Returns the last result of `poll`.
  CancellationReason get_reason() const { return reason_.load(std::memory_order_relaxed); }

 private:
  Clock::time_point deadline_ = Clock::time_point::max(), next_interrupt_check_;
  InterruptCheck interrupt_check_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::atomic<CancellationReason> reason_ = CancellationReason::kNone;
};

/// Makes `token` the calling thread's active token until destruction. Null disables cancellation.
class CancellationScope {
 public:
  explicit CancellationScope(CancellationToken* token);
  ~CancellationScope();
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;

 private:
  CancellationToken* previous_token_;
};

/// Returns the calling thread's active token, or null.
CancellationToken* get_active_token();

/// Polls the active token, if there is one, and throws CancelledError if it is cancelled. Costs one
/// clock read (about 25 ns), so call it once per line, word or row rather than per element.
void throw_if_cancelled();

/// The same, for a loop with short iterations: polls at each `interval`-th value of `index`.
inline void throw_if_cancelled(size_t index, size_t interval) {
  if (index % interval == interval - 1) throw_if_cancelled();
}

}  // namespace ocrfast
