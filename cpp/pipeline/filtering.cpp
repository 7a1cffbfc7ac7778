#include "pipeline/filtering.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/glyph_extents.h"
#include "core/unicode.h"
#include "pipeline/page_statistics.h"
#include "recognize/text_score.h"

namespace ocrfast::pipeline {
namespace {

/// Returns the vertical offset of a line with `slope` from the segment's center to column `x`.
float compute_y_offset(const RecognizedSegment& segment, float slope, float x) {
  const Box& box = segment.region.box;
  return slope * (x - static_cast<float>(box.left + box.right) / 2);
}

/// The rows that hold confident words.
class WordRows {
 public:
  WordRows(std::span<const RecognizedSegment> segments, float skew_slope,
           const FalsePositiveParams& params)
      : skew_slope_(skew_slope), tolerance_(params.height_tolerance) {
    for (const RecognizedSegment& segment : segments) {
      if (!segment.words.empty() && segment.text_score > params.min_row_text_score &&
          get_mean_text_score(segment) > params.min_row_mean_text_score)
        rows_.push_back(get_row(segment));
    }
    std::ranges::sort(rows_, {}, &Row::baseline);
  }

  /// Whether the first word of `segment` extends from the top of one of the rows to its baseline.
  bool contains(const RecognizedSegment& segment) const {
    const Box& box = segment.words.front().box;
    const Row row{box.bottom - skew_slope_ * box.left, static_cast<float>(box.height())};
    const float tolerance = tolerance_ * row.height;
    return std::any_of(
        std::ranges::lower_bound(rows_, row.baseline - tolerance, {}, &Row::baseline),
        std::ranges::upper_bound(rows_, row.baseline + tolerance, {}, &Row::baseline),
        [&](const Row& other) { return std::abs(other.height - row.height) < tolerance; });
  }

 private:
  struct Row {
    float baseline, height;
  };

  Row get_row(const RecognizedSegment& segment) const {
    return {segment.baseline + compute_y_offset(segment, skew_slope_, 0), segment.text_height()};
  }

  float skew_slope_, tolerance_;
  std::vector<Row> rows_;
};

struct PageProperties {
  std::optional<float> text_height;
  bool is_mostly_non_text, is_full;
  WordRows word_rows;
};

bool is_dashed_rule(std::u32string_view text, const FalsePositiveParams& params) {
  return text.size() > params.max_non_rule_length &&
         all_have_glyph_property(text, &ScriptGlyphs::rule_like) &&
         std::ranges::count(text, U'-') > params.min_rule_hyphen_fraction * text.size();
}

/// Noise, icons and parts of photographs can be recognized as one or two characters, but seldom
/// with high confidence and seldom at the height of the page's text.
bool is_false_positive(const RecognizedSegment& segment, const PageProperties& page,
                       const FalsePositiveParams& params) {
  if (segment.words.empty()) return true;
  std::u32string text;
  for (const Word& word : segment.words) text += word.text;
  if (is_dashed_rule(text, params)) return true;
  const float mean_score = get_mean_text_score(segment), confidence = segment.words[0].confidence;
  const bool is_number_cell = mean_score > params.min_row_mean_text_score &&
                              std::ranges::all_of(text, is_digit) &&
                              page.word_rows.contains(segment);
  if (is_number_cell) return false;
  const auto is_all_strokes = [&] {
    return all_have_glyph_property(text, &ScriptGlyphs::vertical_stroke);
  };
  const float height = page.text_height ? segment.text_height() / *page.text_height : 1;
  const bool is_clean =
      page.is_full || (segment.is_noise_free && !page.is_mostly_non_text && page.text_height);
  const bool has_page_height = is_clean && std::abs(height - 1) < params.height_tolerance;
  if (page.is_mostly_non_text && !has_page_height) {
    if (is_all_strokes() && text != U"11" && text != U"111") return true;
    if (text.size() == 1) return confidence < params.min_non_text_char_confidence;
    if (segment.text_score < params.max_non_text_short_text_score)
      return mean_score < params.min_non_text_short_mean_text_score;
    return mean_score < params.min_non_text_mean_text_score;
  }
  if (text.size() > params.max_short_length) return mean_score < params.min_mean_text_score;
  if (all_have_glyph_property(text, &ScriptGlyphs::small_punctuation)) return true;
  if (is_all_strokes() && height > params.max_stroke_height)
    return text[0] != U'1' || confidence < params.min_tall_one_confidence;
  if (height < params.min_height)
    return text.size() == 1 || is_all_strokes() || confidence < params.min_small_confidence;
  if (has_page_height) return mean_score < params.min_matching_height_mean_text_score;
  return mean_score < (page.text_height ? params.min_other_height_mean_text_score
                                        : params.min_unknown_height_mean_text_score);
}

/// Compares the two at the center of their horizontal overlap.
bool overlap_vertically(const RecognizedSegment& a, const RecognizedSegment& b,
                        const DuplicateParams& params) {
  const Box &a_box = a.region.box, &b_box = b.region.box;
  const float x =
      static_cast<float>(std::max(a_box.left, b_box.left) + std::min(a_box.right, b_box.right)) / 2;
  const float offset =
      compute_y_offset(a, a.region.slope, x) - compute_y_offset(b, b.region.slope, x);
  const float overlap = std::min(a.baseline + offset, b.baseline) - std::max(a.top + offset, b.top);
  return overlap > params.min_vertical_overlap * std::min(a.text_height(), b.text_height());
}

/// Scores the words of `segment` that overlap `other` horizontally.
float score_overlapping_words(const RecognizedSegment& segment, const RecognizedSegment& other,
                              const DuplicateParams& params) {
  float sum = 0;
  for (const Word& word : segment.words) {
    if (word.box.right <= other.left() || word.box.left >= other.right()) continue;
    for (const Character& character : word.characters)
      sum += character.confidence - params.neutral_confidence;
  }
  return sum;
}

/// Removes the words of `worse` that overlap `better`. If words remain on both sides, those on the
/// right are returned as a new segment.
std::optional<RecognizedSegment> remove_overlapping_words(RecognizedSegment& worse,
                                                          const RecognizedSegment& better,
                                                          const DuplicateParams& params) {
  const auto is_duplicate = [&, left = better.left(), right = better.right()](const Word& word) {
    return std::min(word.box.right, right) - std::max(word.box.left, left) >
           params.min_horizontal_overlap * std::min(word.box.width(), right - left);
  };
  std::vector<Word>& words = worse.words;
  const auto left_count = std::ranges::find_if(words, is_duplicate) - words.begin();
  if (std::erase_if(words, is_duplicate) == 0) return std::nullopt;
  std::optional<RecognizedSegment> remainder;
  if (left_count > 0 && left_count < std::ssize(words)) {
    remainder = split_segment(worse, left_count);
  }
  worse.text_score = recognize::compute_text_score(words);
  return remainder;
}

/// Removes words that lie within a better segment: part of a large character, or a second
/// detection. Returns whether a segment was split, in which case its new part may still hold
/// duplicates.
bool remove_duplicates(std::vector<RecognizedSegment>& segments, float skew_slope,
                       const DuplicateParams& params) {
  std::vector<RecognizedSegment> remainders;
  std::vector<RecognizedSegment*> sorted;
  for (RecognizedSegment& segment : segments) sorted.push_back(&segment);
  const auto get_top = [&](const RecognizedSegment* segment) {
    return segment->top + compute_y_offset(*segment, skew_slope, 0);
  };
  std::ranges::stable_sort(sorted, {}, get_top);
  for (size_t i = 0; i < sorted.size(); ++i) {
    const float baseline = sorted[i]->baseline + compute_y_offset(*sorted[i], skew_slope, 0);
    for (size_t j = i + 1; j < sorted.size() && get_top(sorted[j]) < baseline; ++j) {
      RecognizedSegment &upper = *sorted[i], &lower = *sorted[j];
      if (upper.words.empty() || lower.words.empty() || !overlap_vertically(upper, lower, params))
        continue;
      const bool is_upper_worse = score_overlapping_words(upper, lower, params) <
                                  score_overlapping_words(lower, upper, params);
      auto remainder = is_upper_worse ? remove_overlapping_words(upper, lower, params)
                                      : remove_overlapping_words(lower, upper, params);
      if (remainder) remainders.push_back(std::move(*remainder));
    }
  }
  std::ranges::move(remainders, std::back_inserter(segments));
  return !remainders.empty();
}

}  // namespace

RecognizedSegment split_segment(RecognizedSegment& segment, size_t word_index) {
  std::vector<Word> words = std::exchange(segment.words, {});
  RecognizedSegment remainder = segment;
  std::move(words.begin() + word_index, words.end(), std::back_inserter(remainder.words));
  words.resize(word_index);
  segment.words = std::move(words);
  for (RecognizedSegment* part : {&segment, &remainder})
    part->text_score = recognize::compute_text_score(part->words);
  return remainder;
}

std::vector<RecognizedSegment> filter_segments(std::vector<RecognizedSegment> segments,
                                               float skew_slope, const FilterParams& params,
                                               const PageStatisticsParams& statistics_params) {
  const PageProperties page{estimate_text_height(segments, statistics_params),
                            is_mostly_non_text(segments, statistics_params),
                            is_full_page(segments, statistics_params),
                            WordRows(segments, skew_slope, params.false_positives)};
  const auto is_rejected = [&](const RecognizedSegment& segment) {
    return is_false_positive(segment, page, params.false_positives);
  };
  std::erase_if(segments, is_rejected);
  while (remove_duplicates(segments, skew_slope, params.duplicates)) continue;
  std::erase_if(segments, is_rejected);
  return segments;
}

std::vector<TextRegion> filter_covered_regions(std::vector<TextRegion> regions,
                                               std::span<const RecognizedSegment> segments,
                                               const CoverageParams& params) {
  if (regions.empty()) return regions;
  std::vector<const RecognizedSegment*> confident;
  for (const RecognizedSegment& segment : segments) {
    if (!segment.words.empty() &&
        get_mean_text_score(segment) > params.min_short_region_mean_text_score)
      confident.push_back(&segment);
  }
  std::ranges::sort(confident, {}, &RecognizedSegment::top);
  const auto find_first_below = [&](float y) {
    return std::ranges::lower_bound(confident, y, {}, &RecognizedSegment::top);
  };
  std::erase_if(regions, [&](const TextRegion& region) {
    const Box& box = region.box;
    const float text_height = region.text_height.value();
    const float center_y = static_cast<float>(box.top + box.bottom) / 2;
    const int tolerance =
        static_cast<int>(params.tolerance * text_height) + params.tolerance_pixels;
    const auto covers_region = [&](const RecognizedSegment* segment) {
      const bool is_short = box.width() < params.max_short_region_width * segment->text_height();
      return center_y < segment->baseline && segment->left() < box.left + tolerance &&
             segment->right() > box.right - tolerance &&
             (is_short || get_mean_text_score(*segment) > params.min_mean_text_score);
    };
    return std::any_of(find_first_below(center_y - params.max_top_distance * text_height),
                       find_first_below(center_y), covers_region);
  });
  return regions;
}

}  // namespace ocrfast::pipeline
