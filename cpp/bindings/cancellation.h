// Native calls that release the GIL and still respond to Ctrl-C.
#pragma once

#include <pybind11/pybind11.h>

#include <optional>

#include "core/cancellation.h"

namespace ocrfast::bindings {

/// Runs Python's signal handlers. Returns true if one raised an exception, which then stays set.
inline bool check_python_signals() {
  const pybind11::gil_scoped_acquire locked;
  return PyErr_CheckSignals() != 0;
}

/// Returns `run()`, which runs without the GIL and with an active CancellationToken. A call that
/// is shorter than `kInterruptCheckInterval` never takes the GIL. Raises the exception of a signal
/// handler, such as KeyboardInterrupt, or TimeoutError if `run` does not handle the deadline.
template <class Run>
auto run_cancellable(Run run, std::optional<double> timeout_seconds = {}) {
  CancellationToken token(timeout_seconds, check_python_signals);
  try {
    const pybind11::gil_scoped_release unlocked;
    const CancellationScope scope(&token);
    return run();
  } catch (const CancelledError& error) {
    if (token.get_reason() != CancellationReason::kInterrupt)
      PyErr_SetString(PyExc_TimeoutError, error.what());
    throw pybind11::error_already_set();
  }
}

}  // namespace ocrfast::bindings
