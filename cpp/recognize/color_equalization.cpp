#include "recognize/color_equalization.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "core/unicode.h"
#include "decode/equivalent_characters.h"

namespace ocrfast::recognize {
namespace {

struct HiddenSpan {
  int left, right;
  int max_distance;  ///< From the background color; 0 if there is no hidden foreground.
};

/// Coordinates are those of the line image.
class ColorEqualizer {
 public:
  ColorEqualizer(const image::Image& image, const LineHypothesis& hypothesis,
                 const ColorEqualizationParams& params, image::LineImage& line)
      : image_(image),
        params_(params),
        line_(line),
        channel_count_(std::min(image.step, 3)),
        line_height_(hypothesis.metrics.height()),
        top_(std::max(static_cast<int>(hypothesis.metrics.top), 0)),
        baseline_(std::min(static_cast<int>(hypothesis.metrics.baseline), line.pixels.height())),
        step_(std::max(to_pixels(params.sample_step), 1)),
        background_(hypothesis.line.background),
        contrast_(hypothesis.line.foreground - background_) {
    estimate_background_color(hypothesis.metrics.left, hypothesis.metrics.right);
  }

  /// Examines the columns from `start` toward `end` (exclusive), in `direction` (1 or -1). Both
  /// limits are adjacent to visible foreground or to the image's edge.
  HiddenSpan find_hidden_span(int start, int end, int direction) const {
    const int fringe = params_.fringe_pixels, max_gap = to_pixels(params_.max_gap);
    int first_x = start, last_x = start, max_distance = 0;
    for (int x = start + direction * fringe;
         (end - x) * direction > fringe && std::abs(x - last_x) <= max_gap;
         x += direction * step_) {
      const int distance = measure_hidden_foreground(x, step_);
      if (distance <= params_.min_color_distance) continue;
      if (is_border(x)) break;
      if (max_distance == 0) first_x = x;
      last_x = x, max_distance = std::max(max_distance, distance);
    }
    // The span grows over the columns that were skipped, but not over a neighbor's antialiasing.
    const int margin = fringe + step_;
    first_x -= direction * std::min(margin, std::abs(first_x - start) - 1);
    last_x += direction * std::min(margin, std::abs(end - last_x) - 2);
    return {std::min(first_x, last_x), std::max(first_x, last_x) + 1, max_distance};
  }

  /// Redraws the hidden foreground between all columns with visible foreground. The encoder may
  /// have read a few characters of a faint word, so the characters' boxes are no guide here.
  void redraw_hidden_spans() {
    const int width = line_.pixels.width();
    std::optional<int> gap_start;
    for (int x = 0; x < width; ++x) {
      if (measure_hidden_foreground(x, 1) >= 0) continue;
      redraw_span(gap_start ? find_hidden_span(*gap_start, x, 1) : find_hidden_span(x - 1, -1, -1));
      gap_start = x + 1;
    }
    if (gap_start) redraw_span(find_hidden_span(*gap_start, width, 1));
  }

 private:
  int to_pixels(float length) const { return static_cast<int>(length * line_height_); }

  /// Returns the image row of row 0 in column `x`.
  int get_row_offset(int x) const {
    return static_cast<int>(std::floor(line_.to_image_y(static_cast<float>(x), 0.5f)));
  }

  const uint8_t* get_pixel(int x, int image_y) const {
    return image_.row(std::clamp(image_y, 0, image_.height - 1)) +
           ptrdiff_t{line_.region.box.left + x} * image_.step;
  }

  int get_color_distance(int x, int image_y) const {
    const uint8_t* pixel = get_pixel(x, image_y);
    int distance = 0;
    for (int i = 0; i < channel_count_; ++i)
      distance = std::max(distance, std::abs(pixel[i] - background_color_[i]));
    return distance;
  }

  /// Takes each channel's median over the rows just above and below the line.
  void estimate_background_color(int left, int right) {
    constexpr int kSampleCount = 9;
    std::array<std::array<uint8_t, kSampleCount>, 3> samples{};
    for (int i = 0; i < kSampleCount; ++i) {
      const int x = left + (right - left - 1) * i / (kSampleCount - 1);
      const int y = i % 2 ? top_ - 1 : baseline_ + 1;
      const uint8_t* pixel = get_pixel(x, get_row_offset(x) + y);
      for (int channel = 0; channel < channel_count_; ++channel)
        samples[channel][i] = pixel[channel];
    }
    for (int channel = 0; channel < channel_count_; ++channel) {
      std::ranges::sort(samples[channel]);
      background_color_[channel] = samples[channel][kSampleCount / 2];
    }
  }

  /// Returns the largest color distance in column `x`, or -1 if it has visible foreground.
  int measure_hidden_foreground(int x, int row_step) const {
    const int row_offset = get_row_offset(x);
    const auto is_visible = [&](int gray_value) {
      return (gray_value - background_) * contrast_ >
             params_.max_hidden_contrast * contrast_ * contrast_;
    };
    int distance = 0;
    for (int y = baseline_ - 1; y >= top_; y -= row_step) {
      // Deskewing moves pixels slightly, so a grayscale source is tested too.
      if (is_visible(line_.pixels.row(y)[x]) ||
          (channel_count_ == 1 && is_visible(*get_pixel(x, row_offset + y))))
        return -1;
      if (get_color_distance(x, row_offset + y) > std::max(distance, params_.min_color_distance))
        distance = std::max(distance, measure_stroke(x, row_offset + y));
    }
    return distance;
  }

  /// Returns the color distance that a short horizontal or vertical run through a pixel maintains.
  /// That of compression artifacts is low.
  int measure_stroke(int x, int image_y) const {
    const int radius = std::max(to_pixels(params_.min_stroke_length / 2), 1);
    int horizontal = 255, vertical = 255;
    for (int i = -radius; i <= radius; ++i) {
      const int column = std::clamp(x + i, 0, line_.pixels.width() - 1);
      horizontal = std::min(horizontal, get_color_distance(column, image_y));
      vertical = std::min(vertical, get_color_distance(x, image_y + i));
    }
    return std::max(horizontal, vertical);
  }

  bool is_border(int x) const {
    const int row_offset = get_row_offset(x), distance = to_pixels(params_.border_distance);
    return std::min(get_color_distance(x, row_offset + top_ - distance),
                    get_color_distance(x, row_offset + baseline_ + distance)) >
           params_.min_color_distance;
  }

  void redraw_span(const HiddenSpan& span) {
    const auto [left, right, max_distance] = span;
    for (int x = left; x < right && max_distance > 0; ++x) {
      const int row_offset = get_row_offset(x);
      for (int y = 0; y < line_.pixels.height(); ++y) {
        const int distance = std::min(get_color_distance(x, row_offset + y), max_distance);
        line_.pixels.row(y)[x] =
            static_cast<uint8_t>(background_ + contrast_ * distance / max_distance);
      }
    }
  }

  const image::Image& image_;
  const ColorEqualizationParams& params_;
  image::LineImage& line_;
  int channel_count_;
  float line_height_;
  int top_, baseline_, step_;
  int background_, contrast_;  ///< Gray values; `contrast_` is negative for dark text.
  std::array<int, 3> background_color_{};
};

/// Counts the letters, the digits and the signs that precede a digit.
int count_significant_characters(std::span<const Word> words) {
  int count = 0;
  char32_t previous = 0;
  for (const Word& word : words) {
    for (char32_t character : word.text) {
      const bool follows_sign = previous == U'+' || decode::are_equivalent(previous, U'-');
      count += is_alphanumeric(character) + (is_digit(character) && follows_sign);
      previous = character;
    }
  }
  return count;
}

}  // namespace

bool equalize_colors(const image::Image& image, const LineHypothesis& hypothesis,
                     std::span<const Word> words, const ColorEqualizationParams& params,
                     image::LineImage& line) {
  if (words.empty()) return false;
  ColorEqualizer equalizer(image, hypothesis, params, line);
  const int x_offset = line.region.box.left;
  int right = words.front().box.left - x_offset;
  const auto has_hidden_span = [&](int start, int end, int direction) {
    return equalizer.find_hidden_span(start, end, direction).max_distance > 0;
  };
  bool is_hidden = has_hidden_span(right - 1, -1, -1);
  for (const Word& word : words) {
    for (const Character& character : word.characters) {
      is_hidden = is_hidden || has_hidden_span(right, character.box.left - x_offset, 1);
      right = std::max(right, character.box.right - x_offset);
    }
  }
  if (!is_hidden && !has_hidden_span(right, line.pixels.width(), 1)) return false;
  equalizer.redraw_hidden_spans();
  return true;
}

bool is_equalization_better(const RecognizedSegment& original, const RecognizedSegment& equalized,
                            const ColorEqualizationParams& params) {
  const float added_count = static_cast<float>(count_characters(equalized.words)) -
                            static_cast<float>(count_characters(original.words));
  const float gain = equalized.text_score - original.text_score;
  if (count_significant_characters(equalized.words) > count_significant_characters(original.words))
    return gain > params.min_score_gain * added_count;
  // The encoder may have read the faint outlines of the hidden text as more characters.
  return added_count <= 0 && gain > params.min_score_gain;
}

}  // namespace ocrfast::recognize
