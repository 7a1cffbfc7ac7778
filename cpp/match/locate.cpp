#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>
#include <queue>
#include <utility>

#include "core/cancellation.h"
#include "match/template_match.h"
#include "simd/isa.h"
#include "simd/kernels/template_match.h"

namespace ocrfast::match {
namespace {

constexpr size_t kChunkSize = 256;  // Offsets of a row per queue entry.
constexpr float kSuppressed = std::numeric_limits<float>::infinity();

template <class Pixel>
float compute_pattern_variance(const TemplateSearch<Pixel>& search) {
  const auto compute_mean = [&](auto term) {
    double sum = 0;
    for (size_t i = 0; i < search.pattern.size(); ++i) {
      if (search.mask.empty() || search.mask[i]) sum += term(search.pattern[i]);
    }
    return sum / static_cast<double>(search.count_included_pixels());
  };
  const double center = compute_mean([](double pixel) { return pixel; });
  return static_cast<float>(
      compute_mean([=](double pixel) { return (pixel - center) * (pixel - center); }));
}

/// Returns the offsets [first, second) of a row whose windows equal that of `offset`, because
/// every image row is constant there.
template <class Pixel>
std::pair<size_t, size_t> find_uniform_run(const TemplateSearch<Pixel>& search, Offset offset) {
  const auto [rows, columns] = search.pattern_size;
  size_t left = 0, right = search.image_size.columns;
  for (size_t y = offset.top; y < offset.top + rows; ++y) {
    const Pixel* const row = &search.image[y * search.image_size.columns];
    if (std::memcmp(row + left, row + left + 1, (right - left - 1) * sizeof(Pixel)) == 0) continue;
    size_t from = offset.left, to = offset.left + 1;
    while (to < right && row[to] == row[offset.left]) ++to;
    if (to < offset.left + columns) return {offset.left, offset.left + 1};
    while (from > left && row[from - 1] == row[offset.left]) --from;
    left = from, right = to;
  }
  return {left, right - columns + 1};
}

}  // namespace

// The approximate errors minus their tolerance are lower bounds. The error at the lowest bound
// is recomputed exactly, and the offset is selected only if it does not exceed the bound, so FFT
// rounding never affects the result.
template <class Pixel>
std::vector<Offset> locate(const TemplateSearch<Pixel>& search,
                           std::optional<float> requested_max_error, size_t count) {
  const Extent offsets = search.count_offsets(), size = search.pattern_size;
  simd::Buffer<float> bounds(offsets.area());
  const float tolerance = match_template(search, bounds);
  const float max_error =
      std::min(requested_max_error ? *requested_max_error : compute_pattern_variance(search) / 4,
               std::numeric_limits<float>::max());

  const auto find_min_index = simd::get_kernels<simd::TemplateMatchKernels>().find_min_index;
  const auto get_chunk_length = [&](size_t chunk) {
    return std::min(kChunkSize, offsets.columns - chunk % offsets.columns);
  };
  using Entry = std::pair<float, size_t>;  // A lower bound for a chunk, and its start.
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (size_t row = 0; row < bounds.size(); row += offsets.columns) {
    for (size_t chunk = row; chunk < row + offsets.columns; chunk += kChunkSize) {
      const std::span values(&bounds[chunk], get_chunk_length(chunk));
      const float bound =
          std::max(values[find_min_index(values.data(), values.size())] - tolerance, 0.0f);
      if (bound > max_error) continue;
      queue.emplace(bound, chunk);
      for (float& value : values) value = std::max(value - tolerance, 0.0f);
    }
  }

  const auto included_count = static_cast<double>(search.count_included_pixels());
  // A sum that stops at the cutoff must still round to an error above `max_error`.
  const double cutoff = (1.001 * max_error + std::numeric_limits<float>::min()) * included_count;
  // Returns true if the exact error exceeds `bound`, and then stores it.
  const auto refine_bound = [&](Offset offset, float bound) {
    throw_if_cancelled();
    const auto error =
        static_cast<float>(search.sum_squared_errors(offset, cutoff) / included_count);
    if (error <= bound) return false;
    // On a uniform background all offsets tie, so one exact error is reused for the whole run.
    const auto [left, right] = find_uniform_run(search, offset);
    float* const row = &bounds[offset.top * offsets.columns];
    for (size_t x = left; x < right; ++x) row[x] = row[x] == kSuppressed ? kSuppressed : error;
    return true;
  };

  std::vector<Offset> matches;
  while (!queue.empty() && matches.size() < count) {
    const auto [bound, chunk] = queue.top();
    queue.pop();
    throw_if_cancelled();
    size_t index;
    while (bounds[index = chunk + find_min_index(&bounds[chunk], get_chunk_length(chunk))] <=
           bound) {
      const Offset offset{index / offsets.columns, index % offsets.columns};
      if (tolerance > 0 && refine_bound(offset, bound)) continue;
      matches.push_back(offset);
      const size_t left = offset.left - std::min(offset.left, size.columns - 1);
      const size_t right = std::min(offset.left + size.columns, offsets.columns);
      const size_t bottom = std::min(offset.top + size.rows, offsets.rows);
      for (size_t y = offset.top - std::min(offset.top, size.rows - 1); y < bottom; ++y) {
        std::fill_n(&bounds[y * offsets.columns + left], right - left, kSuppressed);
      }
      if (matches.size() == count) return matches;
    }
    if (bounds[index] <= max_error) queue.emplace(bounds[index], chunk);
  }
  return matches;
}

template std::vector<Offset> locate(const TemplateSearch<uint8_t>&, std::optional<float>, size_t);
template std::vector<Offset> locate(const TemplateSearch<float>&, std::optional<float>, size_t);

}  // namespace ocrfast::match
