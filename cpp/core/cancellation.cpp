#include "core/cancellation.h"

#include <utility>

namespace ocrfast {
namespace {

/// A longer timeout is ignored, because it could overflow the clock's range.
constexpr double kMaxTimeoutSeconds = 1e9;

thread_local CancellationToken* active_token = nullptr;

}  // namespace

const char* CancelledError::what() const noexcept {
  return reason == CancellationReason::kDeadline ? "the deadline has passed"
                                                 : "the call was interrupted";
}

CancellationToken::CancellationToken(std::optional<double> timeout_seconds,
                                     InterruptCheck interrupt_check)
    : interrupt_check_(interrupt_check) {
  const Clock::time_point now = Clock::now();
  next_interrupt_check_ = now + kInterruptCheckInterval;
  if (timeout_seconds && *timeout_seconds < kMaxTimeoutSeconds) {
    const std::chrono::duration<double> timeout(*timeout_seconds > 0 ? *timeout_seconds : 0);
    deadline_ = now + std::chrono::duration_cast<Clock::duration>(timeout);
  }
}

CancellationReason CancellationToken::poll() {
  CancellationReason reason = get_reason();
  if (reason != CancellationReason::kNone) return reason;
  const Clock::time_point now = Clock::now();
  if (now >= deadline_) {
    reason_.compare_exchange_strong(reason, CancellationReason::kDeadline);
  } else if (interrupt_check_ && std::this_thread::get_id() == owner_ &&
             now >= next_interrupt_check_) {
    if (interrupt_check_()) reason_ = CancellationReason::kInterrupt;
    next_interrupt_check_ = Clock::now() + kInterruptCheckInterval;
  }
  return get_reason();
}

CancellationScope::CancellationScope(CancellationToken* token)
    : previous_token_(std::exchange(active_token, token)) {}

CancellationScope::~CancellationScope() { active_token = previous_token_; }

CancellationToken* get_active_token() { return active_token; }

void throw_if_cancelled() {
  CancellationToken* token = active_token;
  if (!token) return;
  const CancellationReason reason = token->poll();
  if (reason != CancellationReason::kNone) throw CancelledError(reason);
}

}  // namespace ocrfast
