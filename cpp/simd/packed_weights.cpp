#include "simd/packed_weights.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace ocrfast::simd {

PackedWeights::PackedWeights(std::span<const int8_t> rows, size_t depth) {
  if (depth == 0 || rows.size() % depth != 0) {
    throw std::invalid_argument(
        "rows has " + std::to_string(rows.size()) +
        " elements, expected a multiple of a positive depth, with depth = " +
        std::to_string(depth));
  }
  const size_t outputs = rows.size() / depth;
  packed_.reserve(round_up<size_t>(outputs, kPanelWidth) * round_up<size_t>(depth, 4));
  for (size_t output = 0; output < outputs; ++output) {
    set_row(output, rows.subspan(output * depth, depth));
  }
}

void PackedWeights::set_row(size_t output, std::span<const int8_t> row) {
  const size_t depth = row.size(), padded_depth = round_up<size_t>(depth, 4);
  padded_outputs_ = std::max(padded_outputs_, round_up(static_cast<int>(output) + 1, kPanelWidth));
  packed_.resize(padded_outputs_ * padded_depth, 0);
  int8_t* lane =
      &packed_[output / kPanelWidth * kPanelWidth * padded_depth + output % kPanelWidth * 4];
  size_t k = 0;
  for (; k + 4 <= depth; k += 4) std::copy_n(&row[k], 4, lane + k * kPanelWidth);
  if (k < depth) std::copy_n(&row[k], depth - k, lane + k * kPanelWidth);
}

bool fits_int16_sums(std::span<const int8_t> weights) {
  constexpr size_t kRun = 4 * kRunQuads;
  int max_run_sum = 0;
  for (size_t run = 0; run + kRun <= weights.size(); run += kRun) {
    for (size_t half : {0, 2}) {
      int sum = 0, absolute_sum = 0;
      for (size_t i = run + half; i < run + kRun; i += 4) {
        sum += weights[i] + weights[i + 1];
        absolute_sum += std::abs(weights[i]) + std::abs(weights[i + 1]);
      }
      max_run_sum = std::max(max_run_sum, (absolute_sum + std::abs(sum)) / 2);
    }
  }
  return max_run_sum <= kMaxRunWeightSum;
}

}  // namespace ocrfast::simd
