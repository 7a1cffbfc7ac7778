#include "recognize/char_boxes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "core/cancellation.h"
#include "core/glyph_extents.h"
#include "core/statistics.h"
#include "simd/isa.h"
#include "simd/kernels/pixels.h"

namespace ocrfast::recognize {
namespace {

bool is_below_baseline(char32_t character) {
  return has_glyph_property(character, &ScriptGlyphs::below_baseline);
}

/// One bit per pixel of the rows near a line, set for the foreground.
class ForegroundMask {
 public:
  ForegroundMask(const LineGeometry& geometry, const CharBoxParams& params)
      : params_(params),
        line_height_(geometry.metrics.height()),
        width_(geometry.line_image.pixels.width()),
        block_count_((width_ + 63) / 64),
        column_bits_(block_count_) {
    const image::Plane& plane = geometry.line_image.pixels;
    const LineMetrics& metrics = geometry.metrics;
    top_ = std::clamp(static_cast<int>(metrics.top), 0, plane.height() - 1);
    baseline_ = std::clamp(static_cast<int>(metrics.baseline), top_ + 1, plane.height());
    first_row_ = std::max(top_ - to_pixels(params.search_above), 0);
    end_row_ = std::min(baseline_ + to_pixels(params.search_below), plane.height());
    bits_.resize(static_cast<size_t>(block_count_) * (end_row_ - first_row_));

    const int background = geometry.normalized.background;
    const int contrast = geometry.normalized.foreground - background;
    const std::vector<uint8_t> thresholds(
        block_count_,
        static_cast<uint8_t>(background + contrast * params.foreground_threshold_percent / 100));
    const auto threshold_to_bits = simd::get_kernels<simd::PixelKernels>().threshold_to_bits;
    for (int y = first_row_; y < end_row_; ++y) {
      uint64_t* bits = row(y);
      threshold_to_bits(plane.row(y), thresholds.data(), block_count_, bits);
      for (int i = 0; i < block_count_ && !metrics.is_light_on_dark; ++i) bits[i] = ~bits[i];
    }
    erase_cell_rules(metrics.left, metrics.right);
    for (int y = top_; y < baseline_; ++y) {
      for (int i = 0; i < block_count_; ++i) column_bits_[i] |= row(y)[i];
    }
  }

  /// Converts a length in line heights to pixels, rounding up.
  int to_pixels(float length) const { return static_cast<int>(length * line_height_) + 1; }

  /// Returns the last column of the character at `start_x`, in `direction` and up to `limit_x`.
  int find_char_edge(int start_x, int direction, int limit_x) const {
    const int max_gap = to_pixels(params_.max_gap_in_char);
    int edge_x = start_x;
    for (int x = start_x; (limit_x - x) * direction >= 0; x += direction) {
      if (has_foreground_in_column(x)) edge_x = x;
      if (std::abs(x - edge_x) >= max_gap) break;
    }
    return edge_x;
  }

  /// Given the centers of two adjacent characters, returns the column at which the second begins.
  int find_char_boundary(int first_x, int second_x) const {
    const int middle_x = (first_x + second_x + 1) / 2;
    for (int distance = 0; distance <= (second_x - first_x) / 2; ++distance) {
      if (!has_foreground_in_column(middle_x - distance)) return middle_x - distance;
      if (!has_foreground_in_column(middle_x + distance)) return middle_x + distance;
    }
    return middle_x;
  }

  /// Returns the center of the widest run of empty columns between two words' characters.
  int find_word_boundary(int first_x, int second_x) const {
    int best_x = (first_x + second_x) / 2, best_width = 0;
    for (int x = first_x, run_width = 0; x <= second_x; ++x) {
      run_width = has_foreground_in_column(x) ? 0 : run_width + 1;
      if (run_width > best_width) best_width = run_width, best_x = x - run_width / 2;
    }
    return best_x;
  }

  void erase_underline(int left, int right) {
    if (right - left < to_pixels(params_.min_underline_width)) return;
    for (int y = baseline_; y < end_row_; ++y) {
      erase_row_if_covered(y, left, right, params_.min_underline_coverage);
    }
  }

  /// Returns the tight box of `character`, which lies in the columns from `left` to `right`.
  Box fit_box(int left, int right, char32_t character) {
    const bool is_low_glyph = is_below_baseline(character);
    left = std::clamp(left, 0, width_ - 1), right = std::clamp(right, left + 1, width_);
    if (!is_low_glyph) {
      while (right - left > 1 && !has_foreground_in_column(left)) ++left;
      while (right - left > 1 && !has_foreground_in_column(right - 1)) --right;
    }
    const auto has_foreground = [&](int y) {
      uint64_t any_bits = 0;
      for_each_block(y, left, right,
                     [&](uint64_t& bits, uint64_t mask) { any_bits |= bits & mask; });
      return any_bits != 0;
    };
    int top = top_, bottom = is_low_glyph ? end_row_ : baseline_;

    // Foreground that descends from far above the line, or from above it into a letter without an
    // ascender, is a descender of the previous line.
    const bool lacks_ascender = has_glyph_property(character, &ScriptGlyphs::without_ascender);
    bool has_intrusion = top_ - first_row_ == to_pixels(params_.search_above);
    const int intrusion_top =
        lacks_ascender ? top_ - to_pixels(params_.min_intrusion_height) : first_row_;
    for (int y = intrusion_top; y < top_ && has_intrusion; ++y) has_intrusion = has_foreground(y);
    if (has_intrusion) {
      const int max_top = std::min(top_ + to_pixels(params_.max_intrusion_depth), baseline_ - 1);
      while (top < max_top && has_foreground(top)) ++top;
      if (top == max_top) top = top_;
    }

    while (top < bottom && !has_foreground(top)) ++top;
    if (top == bottom) return {left, top_, right, baseline_};
    while (!has_foreground(bottom - 1)) --bottom;
    while (bottom < end_row_ && has_foreground(bottom)) ++bottom;

    // An accent or a dot is detached from its letter but, unlike another line, ends soon above it.
    const bool may_have_accent =
        !lacks_ascender && (first_row_ == 0 || !has_foreground(first_row_));
    const int max_step = may_have_accent ? to_pixels(params_.max_accent_gap) + 1 : 1;
    for (int y = top - 1; !has_intrusion && y >= first_row_ && top - y <= max_step; --y) {
      if (has_foreground(y)) top = y;
    }
    return {left, top, right, bottom};
  }

 private:
  uint64_t* row(int y) { return &bits_[static_cast<size_t>(y - first_row_) * block_count_]; }

  bool has_foreground_in_column(int x) const {
    return x >= 0 && x < width_ && (column_bits_[x / 64] >> x % 64 & 1);
  }

  void erase_row_if_covered(int y, int left, int right, float min_coverage) {
    int count = 0;
    for_each_block(y, left, right,
                   [&](uint64_t& bits, uint64_t mask) { count += std::popcount(bits & mask); });
    if (static_cast<float>(count) < min_coverage * static_cast<float>(right - left)) return;
    for_each_block(y, left, right, [](uint64_t& bits, uint64_t mask) { bits &= ~mask; });
  }

  /// Erases the rules of a table cell, whose top rule may have been measured as the top of the
  /// text.
  void erase_cell_rules(int left, int right) {
    const int rule_top = top_ + to_pixels(params_.vertical_rule_start);
    const int rule_bottom = baseline_ + to_pixels(params_.vertical_rule_end);
    for (int i = 0; i < block_count_ && rule_bottom <= end_row_; ++i) {
      uint64_t rule_bits = ~uint64_t{0};
      for (int y = rule_top; y < rule_bottom; ++y) rule_bits &= row(y)[i];
      for (int y = first_row_; y < end_row_ && rule_bits; ++y) row(y)[i] &= ~rule_bits;
    }
    if (right - left < to_pixels(params_.min_top_rule_width)) return;
    const int end_y = std::min(top_ + to_pixels(params_.max_top_rule_depth), end_row_);
    for (int y = first_row_; y < end_y; ++y) {
      erase_row_if_covered(y, left, right, params_.min_top_rule_coverage);
    }
  }

  /// Calls `visit(bits, mask)` for each block of row `y`; `mask` selects the given columns.
  template <class Visitor>
  void for_each_block(int y, int left, int right, Visitor visit) {
    constexpr uint64_t kAll = ~uint64_t{0};
    uint64_t* bits = row(y);
    left = std::max(left, 0), right = std::min(right, width_);
    for (int i = left / 64; i * 64 < right; ++i) {
      visit(bits[i], kAll << std::max(left - i * 64, 0) & kAll >> std::max(i * 64 + 64 - right, 0));
    }
  }

  const CharBoxParams& params_;
  float line_height_;
  int width_, block_count_;
  int top_ = 0, baseline_ = 0, first_row_ = 0, end_row_ = 0;
  simd::Buffer<uint64_t> bits_;
  std::vector<uint64_t> column_bits_;  ///< The OR of the rows from the top to the baseline.
};

Box map_box_to_image(const image::LineImage& line, const Box& box, const Box& bounds) {
  const float center_x = static_cast<float>(box.left + box.right) / 2;
  const int y_offset = static_cast<int>(std::floor(line.to_image_y(center_x, 0) + 0.5f));
  if (line.path) return translate_box(box, line.region.box.left, y_offset);
  const int top = std::clamp(box.top + y_offset, bounds.top, bounds.bottom - 1);
  return {box.left + line.region.box.left, top, box.right + line.region.box.left,
          std::clamp(box.bottom + y_offset, top + 1, bounds.bottom)};
}

}  // namespace

void fit_char_boxes(const LineGeometry& geometry, const Box& bounds, const CharBoxParams& params,
                    std::span<Word> words) {
  ForegroundMask mask(geometry, params);
  const auto get_center_x = [&](const Character& character) {
    // The receptive field of a frame is centered on its second column.
    return static_cast<int>(geometry.normalized.to_line_x(character.frame * nn::kFrameWidth + 1));
  };
  const int max_half_width = mask.to_pixels(params.max_char_half_width);
  const int underscore_half_width = mask.to_pixels(params.underscore_half_width);
  int min_x = 0;
  for (size_t word_index = 0; word_index < words.size(); ++word_index) {
    throw_if_cancelled(word_index, 16);
    Word& word = words[word_index];
    std::vector<Character>& characters = word.characters;
    const int first_x = get_center_x(characters.front()), last_x = get_center_x(characters.back());
    const int max_x =
        word_index + 1 < words.size()
            ? mask.find_word_boundary(last_x, get_center_x(words[word_index + 1].characters[0]))
            : geometry.line_image.pixels.width();
    int left = is_below_baseline(word.text.front())
                   ? first_x - underscore_half_width
                   : mask.find_char_edge(first_x, -1, std::max(first_x - max_half_width, min_x));
    const int word_right =
        is_below_baseline(word.text.back())
            ? last_x + underscore_half_width
            : mask.find_char_edge(last_x, 1, std::min(last_x + max_half_width, max_x)) + 1;
    if (std::ranges::none_of(word.text, is_below_baseline)) mask.erase_underline(left, word_right);
    for (size_t i = 0; i < characters.size(); ++i) {
      const int right = i + 1 < characters.size()
                            ? mask.find_char_boundary(get_center_x(characters[i]),
                                                      get_center_x(characters[i + 1]))
                            : word_right;
      characters[i].box =
          map_box_to_image(geometry.line_image, mask.fit_box(left, right, word.text[i]), bounds);
      word.box.include(characters[i].box);
      left = right;
    }
    min_x = max_x;
  }
}

LineMetrics measure_characters(const LineGeometry& geometry, const CharBoxParams& params,
                               std::vector<Word> words) {
  constexpr int kUnbounded = 1 << 24;
  fit_char_boxes(geometry, {-kUnbounded, -kUnbounded, kUnbounded, kUnbounded}, params, words);
  const image::LineImage& line = geometry.line_image;
  std::vector<float> tops, bottoms;
  for (const Word& word : words) {
    for (const Character& character : word.characters) {
      const float y_offset =
          line.to_image_y(static_cast<float>(character.box.left - line.region.box.left), 0);
      tops.push_back(static_cast<float>(character.box.top) - y_offset);
      bottoms.push_back(static_cast<float>(character.box.bottom) - y_offset);
    }
  }
  LineMetrics metrics = geometry.metrics;
  metrics.top = compute_quantile(tops, params.top_quantile);
  metrics.baseline = compute_quantile(bottoms, params.baseline_quantile);
  return metrics;
}

}  // namespace ocrfast::recognize
