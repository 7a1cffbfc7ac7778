#include "teach/augmentation.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <utility>

#include "nn/line_encoder.h"
#include "simd/kernels/gemm.h"

namespace ocrfast::teach {
namespace {

/// A column with a higher maximum contains foreground.
constexpr int kMinForegroundValue = 30;

/// The probability of splitting a line at a gap between two characters.
constexpr float kSplitProbability = 0.7f;

/// Consecutive characters, and the columns that show them.
struct CharSpan {
  size_t begin, end;
  int left, right;
};

std::vector<int> compute_column_maxima(const recognize::NormalizedLine& line) {
  std::vector<int> maxima(line.width);
  for (size_t x = 0; x < maxima.size(); ++x) {
    const uint8_t* column = &line.columns[x * nn::kLineHeight];
    maxima[x] =
        *std::max_element(column + recognize::kTopRow, column + recognize::kBaselineRow + 3);
  }
  return maxima;
}

/// Returns the column that separates character `index` from the preceding one, unless they touch.
/// A space keeps its whole gap.
std::optional<int> find_split_column(const AugmentedLine& augmented, const std::vector<int>& maxima,
                                     size_t index) {
  const auto get_center = [&](size_t i) {
    return static_cast<int>(
        std::clamp<float>(augmented.char_centers[i], 0, static_cast<float>(maxima.size() - 1)));
  };
  const int begin = get_center(index - 1) + 1, end = get_center(index);
  if (begin >= end) return std::nullopt;
  const int gap_value = *std::min_element(&maxima[begin], &maxima[end]);
  if (gap_value > simd::kMaxActivation / 2) return std::nullopt;
  int first = begin, last = end - 1;
  while (maxima[first] > gap_value + 8) ++first;
  while (maxima[last] > gap_value + 8) --last;
  // Foreground between two gaps could belong to either character.
  if (*std::max_element(&maxima[first], &maxima[last] + 1) > gap_value + 40) return std::nullopt;
  if (augmented.text[index] == U' ') return first + 1;
  return augmented.text[index - 1] == U' ' ? last : (first + last + 1) / 2;
}

}  // namespace

std::vector<int32_t> compute_ctc_windows(const AugmentedLine& augmented, float tolerance) {
  std::vector<int32_t> windows;
  for (float center : augmented.char_centers) {
    for (float offset : {-tolerance, tolerance}) {
      windows.push_back(static_cast<int32_t>(std::floor(center / nn::kFrameWidth + offset)));
    }
  }
  return windows;
}

void shift_line(AugmentedLine& augmented, int column_count) {
  uint8_t* values = augmented.line.columns.data();
  const int offset = std::abs(column_count) * nn::kLineHeight;
  const int size = augmented.line.width * nn::kLineHeight;
  if (column_count > 0) std::copy_backward(values, values + size - offset, values + size);
  if (column_count < 0) std::copy(values + offset, values + size, values);
  for (float& center : augmented.char_centers) center += static_cast<float>(column_count);
}

void change_stroke_weight(recognize::NormalizedLine& line, float amount) {
  const auto gain = static_cast<int16_t>(amount * 63);
  for (uint8_t& value : line.columns) {
    const auto edge_weight = static_cast<int16_t>((value * (simd::kMaxActivation - value)) >> 5);
    value = static_cast<uint8_t>(value + (static_cast<int16_t>(edge_weight * gain + 128) >> 8));
  }
}

void blur_line(recognize::NormalizedLine& line, float amount) {
  constexpr int kStride = nn::kLineHeight;
  const simd::Buffer<uint8_t> original = line.columns;
  const auto gain = static_cast<int16_t>(amount * 44);
  const uint8_t* input = original.data();
  uint8_t* output = line.columns.data();
  for (size_t i = kStride, end = original.size() - kStride; i < end; ++i) {
    const int laplacian =
        input[i - 1] + input[i + 1] + input[i - kStride] + input[i + kStride] - 4 * input[i];
    output[i] =
        static_cast<uint8_t>(input[i] + (static_cast<int16_t>(gain * laplacian + 128) >> 8));
  }
}

void shuffle_characters(AugmentedLine& augmented, Rng& rng) {
  auto& [line, text, char_centers] = augmented;
  const std::vector<int> maxima = compute_column_maxima(line);
  const auto is_foreground = [](int value) { return value > kMinForegroundValue; };
  const int left =
      static_cast<int>(std::ranges::find_if(maxima, is_foreground) - maxima.begin()) - 1;
  const auto last_foreground = std::find_if(maxima.rbegin(), maxima.rend(), is_foreground);
  const int right = static_cast<int>(maxima.rend() - last_foreground) + 1;
  if (left < 0 || right > line.width || left >= right) return;

  std::vector<CharSpan> spans{{0, text.size(), left, right}};
  for (size_t i = 1; i < text.size(); ++i) {
    if (rng.sample_uniform() >= kSplitProbability) continue;
    const std::optional<int> split = find_split_column(augmented, maxima, i);
    if (!split || *split <= spans.back().left || *split >= right) continue;
    spans.back().end = i;
    spans.back().right = *split;
    spans.push_back({i, text.size(), *split, right});
  }
  for (size_t i = spans.size(); i > 1; --i) std::swap(spans[i - 1], spans[rng.sample_index(i)]);

  const AugmentedLine original = augmented;
  text.clear();
  char_centers.clear();
  int x = left;
  for (const CharSpan& span : spans) {
    for (size_t i = span.begin; i < span.end; ++i) {
      if (original.text[i] == U' ' && (text.empty() || text.back() == U' ')) continue;
      text += original.text[i];
      char_centers.push_back(original.char_centers[i] + static_cast<float>(x - span.left));
    }
    const uint8_t* input = original.line.columns.data();
    std::copy(input + span.left * nn::kLineHeight, input + span.right * nn::kLineHeight,
              line.columns.data() + x * nn::kLineHeight);
    x += span.right - span.left;
  }
  if (text.ends_with(U' ')) {
    text.pop_back();
    char_centers.pop_back();
  }
}

}  // namespace ocrfast::teach
