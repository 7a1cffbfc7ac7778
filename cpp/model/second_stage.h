// The larger encoder to which a model passes the lines that it cannot read. It is loaded on demand.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <tuple>
#include <utility>

#include "core/words.h"

namespace ocrfast::model {

struct Model;

struct SecondStage {
  /// A decode::Calibration.
  using Calibration = std::array<float, std::tuple_size_v<ConfidenceFeatures> + 1>;

  const Model& model;
  std::array<Calibration, 2> calibrations;  ///< Without and with a language lexicon.
};

/// Safe to use from any number of threads. It holds no lock, so a process may fork at any time.
class LazySecondStage {
 public:
  /// `load` must be thread-safe, and its result must outlive this object. It may throw, and may be
  /// called by several threads at once.
  explicit LazySecondStage(std::function<const SecondStage&()> load) : load_(std::move(load)) {}

  const SecondStage& get() const {
    const SecondStage* stage = stage_.load(std::memory_order_acquire);
    if (!stage) stage_.store(stage = &load_(), std::memory_order_release);
    return *stage;
  }

 private:
  std::function<const SecondStage&()> load_;
  mutable std::atomic<const SecondStage*> stage_ = nullptr;
};

}  // namespace ocrfast::model
