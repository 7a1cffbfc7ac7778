#include "nn/logits.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "simd/kernels/gemm.h"

namespace ocrfast::nn {

Logits make_logits(std::span<const float> values, int class_count) {
  constexpr float kPaddingLogit = -1e30f;
  if (class_count <= 0 || values.size() % class_count != 0) {
    throw std::invalid_argument("logits has " + std::to_string(values.size()) +
                                " elements, expected a multiple of the positive class_count " +
                                std::to_string(class_count));
  }
  for (float value : values) {
    if (std::isfinite(value)) continue;
    throw std::invalid_argument("logits contains " + std::to_string(value) +
                                ", expected finite values");
  }
  Logits logits;
  logits.frame_count = static_cast<int>(values.size() / class_count);
  logits.class_count = class_count;
  logits.stride = simd::round_up(class_count, simd::kPanelWidth);
  logits.values.assign(static_cast<size_t>(logits.frame_count) * logits.stride, kPaddingLogit);
  for (int frame = 0; frame < logits.frame_count; ++frame) {
    std::copy_n(&values[static_cast<size_t>(frame) * class_count], class_count, logits.row(frame));
  }
  return logits;
}

void LogitRange::validate() const {
  if (std::isfinite(known_logit - unknown_logit) && unknown_logit < known_logit) return;
  throw std::invalid_argument("unknown_logit is " + std::to_string(unknown_logit) +
                              " and known_logit is " + std::to_string(known_logit) +
                              ", expected finite values with unknown_logit < known_logit");
}

}  // namespace ocrfast::nn
