#include "image/edge_profile.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <numeric>

#include "core/cancellation.h"
#include "image/histogram.h"
#include "simd/isa.h"
#include "simd/kernels/pixels.h"

namespace ocrfast::image {
namespace {

/// In gray values.
constexpr int kMinTextGradient = 6;

}  // namespace

float compute_mean_energy(std::span<const float> profile, int top, int bottom) {
  const float sum = std::accumulate(profile.begin() + top, profile.begin() + bottom, 0.0f);
  return sum / static_cast<float>(std::max(bottom - top, 1));
}

EdgeProfile::EdgeProfile(const Plane& plane)
    : plane_(plane),
      gradient_step_(std::clamp(plane.height() / 24, 1, 16)),
      block_count_((plane.width() + gradient_step_ + kBlockWidth - 1) / kBlockWidth) {
  uint8_t max_gradient = 0;
  for (uint8_t gradient : compute_column_maxima(0, plane.height())) {
    max_gradient = std::max(max_gradient, gradient);
  }
  max_gradient_ = max_gradient;
  Histogram gradients;
  sample_positions({0, 0, plane.width(), plane.height()}, 300, [&](int x, int y) {
    gradients.add(std::abs(plane.row(y)[x] - plane.row(y)[x - gradient_step_]));
  });
  noise_floor_ =
      std::clamp(5 * gradients.compute_quantile(0.3f), max_gradient_ / 5, max_gradient_ / 2);
  is_noise_free_ = gradients.compute_quantile(0.5f) <= max_gradient_ / 100;
  block_sums_.resize(static_cast<size_t>(block_count_) * plane.height());
  const auto sum_gradients = simd::get_kernels<simd::PixelKernels>().sum_gradients;
  for (int y = 0; y < plane.height(); ++y) {
    throw_if_cancelled(y, 128);
    sum_gradients(plane.row(y), gradient_step_, static_cast<uint8_t>(noise_floor_), block_count_,
                  &block_sums_[static_cast<size_t>(y) * block_count_]);
  }
}

bool EdgeProfile::is_blank() const { return max_gradient_ < kMinTextGradient; }

float EdgeProfile::get_stroke_energy() const {
  return 0.3f * static_cast<float>((max_gradient_ - noise_floor_) * gradient_step_);
}

RowProfile EdgeProfile::compute_row_profile(int first_block, int end_block) const {
  RowProfile profile(plane_.height());
  for (size_t y = 0; y < profile.size(); ++y) {
    const int32_t* sums = &block_sums_[y * block_count_];
    profile[y] =
        static_cast<float>(std::accumulate(sums + first_block, sums + end_block, int64_t{0}));
  }
  return profile;
}

EdgeProfile::ColumnRange EdgeProfile::find_column_range(int top, int bottom) const {
  const simd::Buffer<uint8_t> maxima = compute_column_maxima(top, bottom);
  const int threshold = std::max(2, noise_floor_ * 3 / 5);
  int left = 0, right = plane_.width() + gradient_step_ - 1;
  while (left < right && maxima[left] <= threshold) ++left;
  while (left < right && maxima[right] <= threshold) --right;
  left = std::min(left, plane_.width() - 1);
  return {left, std::clamp(right - gradient_step_ + 1, left + 1, plane_.width())};
}

simd::Buffer<uint8_t> EdgeProfile::compute_column_maxima(int top, int bottom) const {
  simd::Buffer<uint8_t> maxima;
  maxima.assign(static_cast<size_t>(block_count_) * kBlockWidth, 0);
  const auto update_maxima = simd::get_kernels<simd::PixelKernels>().update_gradient_maxima;
  for (int y = top; y < bottom; ++y) {
    throw_if_cancelled(y, 128);
    update_maxima(plane_.row(y), gradient_step_, block_count_, maxima.data());
  }
  return maxima;
}

}  // namespace ocrfast::image
