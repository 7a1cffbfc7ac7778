// NumPy arrays as the input of a line encoder.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

#include "bindings/arrays.h"
#include "model/checks.h"
#include "nn/line_encoder.h"
#include "simd/aligned.h"
#include "simd/kernels/gemm.h"

namespace ocrfast::bindings {

/// Copies the columns of a normalized line. Throws std::invalid_argument for any other array.
inline simd::Buffer<uint8_t> to_line_columns(const Array<uint8_t>& columns) {
  const auto values = as_span(columns);
  if (columns.ndim() != 2 || columns.shape(1) != nn::kLineHeight || values.empty() ||
      columns.shape(0) % nn::kFrameWidth != 0) {
    throw std::invalid_argument("columns must have the shape (4 * frame_count, 32), not " +
                                std::string(py::str(columns.attr("shape"))));
  }
  model::check_range("columns", std::ranges::max(values), 0, simd::kMaxActivation);
  return {values.begin(), values.end()};
}

}  // namespace ocrfast::bindings
