#include "pipeline/detached_signs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <span>
#include <utility>

#include "core/unicode.h"
#include "pipeline/dashes.h"
#include "pipeline/filtering.h"

namespace ocrfast::pipeline {
namespace {

/// A number may start with a point or a currency symbol.
bool starts_number(const Word& word) {
  const size_t index = word.text.find_first_not_of(U".$€£¥");
  return index != Text::npos && is_digit(word.text[index]);
}

struct DetachedSign {
  Box box;
  bool is_plus;
  Box neighbor{};  ///< The first column of foreground within `min_leader_gap` to its left, if any.
  size_t segment_index = 0, word_index = 0;
};

/// Examines the rows of one number, to its left.
class SignScanner {
 public:
  SignScanner(const image::Image& image, const RecognizedSegment& segment, const Word& number,
              float slope, const SignParams& params)
      : image_(image),
        segment_(segment),
        params_(params),
        slope_(slope),
        start_x_(number.box.left - 2) {
    const int baseline = get_baseline(start_x_), height = to_pixels(1);
    std::array<int, 5> samples;
    for (int i = 0; i < std::ssize(samples); ++i)
      samples[i] = image.get_gray_value(start_x_, baseline - height * i / 4);
    std::ranges::sort(samples);
    background_ = samples[samples.size() / 2];
  }

  /// Returns the nearest foreground to the right of `min_x`, if it has the shape of a sign.
  std::optional<DetachedSign> find_sign(int min_x) const {
    min_x = std::max(min_x, start_x_ - to_pixels(params_.max_distance));
    const int step = std::max(to_pixels(params_.min_width), 1);
    int x = start_x_;
    while (x >= min_x && find_foreground(x, params_.max_center, params_.min_center).empty())
      x -= step;
    if (x < min_x) return std::nullopt;

    const auto scan_column = [&](int column) {
      return find_foreground(column, 1 + params_.margin, -params_.margin);
    };
    Box box = scan_column(x);
    for (int direction : {-1, 1}) {
      for (int column = x + direction;; column += direction) {
        const Box foreground = scan_column(column);
        if (foreground.empty()) break;
        box.include(foreground);
        if (box.width() > to_pixels(params_.max_width) + 1) return std::nullopt;
      }
    }
    const auto center = static_cast<float>(2 * get_baseline(x) - box.top - box.bottom) / 2;
    if (box.right > start_x_ + 1 || center < params_.min_center * segment_.text_height() ||
        center > params_.max_center * segment_.text_height())
      return std::nullopt;
    const bool is_plus = is_cross(box);
    if (!is_plus && !is_bar(box)) return std::nullopt;
    DetachedSign sign{box, is_plus};
    for (int gap = 1; gap <= to_pixels(params_.min_leader_gap) && sign.neighbor.empty(); ++gap)
      sign.neighbor = scan_column(box.left - gap);
    return sign;
  }

 private:
  int to_pixels(float length) const { return static_cast<int>(length * segment_.text_height()); }

  int get_baseline(int x) const {
    const TextRegion& region = segment_.region;
    const auto distance = static_cast<float>(2 * start_x_ - region.box.left - region.box.right) / 2;
    return static_cast<int>(std::lround(segment_.baseline + region.slope * distance +
                                        slope_ * static_cast<float>(x - start_x_)));
  }

  bool is_foreground(int x, int y) const {
    return x >= 0 && y >= 0 && y < image_.height &&
           std::abs(image_.get_gray_value(x, y) - background_) > params_.min_contrast;
  }

  /// Returns the extent of the foreground in column `x`, between two heights above the baseline.
  Box find_foreground(int x, float max_height, float min_height) const {
    const int baseline = get_baseline(x), end_y = baseline - to_pixels(min_height);
    Box box;
    for (int y = baseline - to_pixels(max_height) - 1; y < end_y; ++y) {
      if (is_foreground(x, y)) box.include({x, y, x + 1, y + 1});
    }
    return box;
  }

  bool is_bar(const Box& box) const {
    return box.width() > to_pixels(params_.min_width) &&
           box.height() <= to_pixels(params_.max_thickness) + 1 &&
           static_cast<float>(box.width()) >= params_.min_aspect_ratio * box.height();
  }

  /// Whether the center row and column are foreground, and the four quadrants are background.
  bool is_cross(const Box& box) const {
    const int width = box.width(), height = box.height();
    if (std::min(width, height) <= to_pixels(params_.min_plus_size) ||
        std::abs(width - height) > width / 4 + 1 || height > to_pixels(1) + 1)
      return false;
    for (int x = box.left + 1; x < box.right - 1; ++x) {
      if (!is_foreground(x, box.top + height / 2)) return false;
    }
    for (int y = box.top + 1; y < box.bottom - 1; ++y) {
      if (!is_foreground(box.left + width / 2, y)) return false;
    }
    for (int x : {box.left + width / 5, box.right - 1 - width / 5}) {
      for (int y : {box.top + height / 5, box.bottom - 1 - height / 5}) {
        if (is_foreground(x, y)) return false;
      }
    }
    return true;
  }

  const image::Image& image_;
  const RecognizedSegment& segment_;
  const SignParams& params_;
  float slope_;
  int start_x_, background_ = 0;
};

/// Finds words by position.
class WordIndex {
 public:
  explicit WordIndex(std::span<const RecognizedSegment> segments) {
    for (const RecognizedSegment& segment : segments) {
      for (const Word& word : segment.words) {
        boxes_.push_back(word.box);
        max_height_ = std::max(max_height_, word.box.height());
      }
    }
    std::ranges::sort(boxes_, {}, &Box::top);
  }

  bool overlaps(const Box& box) const {
    return std::any_of(std::ranges::lower_bound(boxes_, box.top - max_height_, {}, &Box::top),
                       std::ranges::lower_bound(boxes_, box.bottom, {}, &Box::top),
                       [&](const Box& other) { return other.overlaps(box); });
  }

 private:
  std::vector<Box> boxes_;
  int max_height_ = 0;
};

/// Returns the signs in the order of the segments and their words.
std::vector<DetachedSign> find_detached_signs(const image::Image& image, const SignParams& params,
                                              std::span<const RecognizedSegment> segments) {
  std::vector<DetachedSign> signs;
  std::optional<WordIndex> word_index;  // Most pages never need it.
  for (size_t i = 0; i < segments.size(); ++i) {
    const std::vector<Word>& words = segments[i].words;
    for (size_t j = 0; j < words.size() && !segments[i].is_vertical; ++j) {
      if (!starts_number(words[j])) continue;
      const auto scan_row = [&](float slope) {
        return SignScanner(image, segments[i], words[j], slope, params)
            .find_sign(j > 0 ? words[j - 1].box.right : 0);
      };
      // The slope of a short number is unreliable.
      const float slope = segments[i].region.slope;
      std::optional<DetachedSign> sign = scan_row(slope);
      if (!sign && slope != 0) sign = scan_row(0);
      if (!sign) continue;
      if (!word_index) word_index.emplace(segments);
      const Box& neighbor = sign->neighbor;
      const bool is_leader =
          !neighbor.empty() &&
          !word_index->overlaps({neighbor.left - 1, neighbor.top, neighbor.right, neighbor.bottom});
      if (is_leader || word_index->overlaps(sign->box)) continue;
      sign->segment_index = i, sign->word_index = j;
      signs.push_back(*sign);
    }
  }
  return signs;
}

}  // namespace

void add_detached_signs(const image::Image& image, const SignParams& params,
                        const DashParams& dash_params, std::vector<RecognizedSegment>& segments) {
  const std::vector<DetachedSign> signs = find_detached_signs(image, params, segments);
  // In reverse, so that splitting a segment does not move the words of its earlier signs.
  for (auto sign = signs.rbegin(); sign != signs.rend(); ++sign) {
    RecognizedSegment& host = segments[sign->segment_index];
    RecognizedSegment sign_segment = make_dash_segment(sign->box, host, dash_params);
    // A minus sign is as wide as an en dash, but programs parse only the hyphen.
    sign_segment.words[0].text = sign->is_plus ? U"+" : U"-";
    if (sign->word_index > 0) segments.push_back(split_segment(host, sign->word_index));
    segments.push_back(std::move(sign_segment));
  }
}

}  // namespace ocrfast::pipeline
