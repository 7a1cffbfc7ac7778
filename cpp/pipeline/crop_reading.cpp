#include "pipeline/crop_reading.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>
#include <utility>

#include "core/unicode.h"
#include "recognize/text_score.h"

namespace ocrfast::pipeline {
namespace {

/// Returns the part of `frame` that `box`, which is relative to it, covers.
TextRegion select_subregion(const TextRegion& frame, const Box& box) {
  const int y_offset = frame.box.top + compute_rounded_y_offset(frame, box.left);
  return {translate_box(box, frame.box.left, y_offset), frame.slope};
}

/// Returns the bounding box of the characters, relative to `line.frame`.
Box compute_text_box(const CropLine& line) {
  const TextRegion& frame = line.frame;
  Box text_box;
  for (const Word& word : line.segment.words) {
    for (const Character& character : word.characters) {
      const int y_offset = compute_rounded_y_offset(frame, character.box.left - frame.box.left);
      text_box.include(translate_box(character.box, -frame.box.left, -frame.box.top - y_offset));
    }
  }
  return text_box;
}

bool is_legible(const RecognizedSegment& segment, const LegibilityParams& params) {
  return !segment.words.empty() && segment.text_score > params.min_text_score &&
         get_mean_text_score(segment) > params.min_mean_text_score;
}

/// Recognizes the rows of `line.frame` above (`direction` is -1) or below (1) `text_box`.
std::optional<CropLine> read_adjacent_line(const ReadContext& context, const image::Image& image,
                                           const CropLine& line, const Box& text_box,
                                           int direction) {
  const CropRemainderParams& params = context.params.crop_remainder;
  Box band{0, 0, line.frame.box.width(), line.frame.box.height()};
  const bool is_at_edge =
      direction < 0 ? line.foreground.top <= 0 : line.foreground.bottom >= band.bottom;
  // The box of a capital can include small text just above it, as if that were an accent.
  const float line_top = line.segment.top -
                         compute_center_y(line.frame, line.frame.box.left + band.right / 2) +
                         static_cast<float>(band.bottom) / 2;
  if (direction < 0)
    band.bottom = std::max(
        text_box.top, static_cast<int>(line_top - params.max_ascent * line.segment.text_height()));
  if (direction > 0) band.top = text_box.bottom;
  const int height =
      std::min(band.bottom, line.foreground.bottom) - std::max(band.top, line.foreground.top);
  const bool may_be_fragment = is_at_edge && !line.segment.is_noise_free;
  const float min_height = may_be_fragment ? params.min_edge_line_height : params.min_line_height;
  if (height < params.min_height_pixels || height < min_height * line.segment.text_height())
    return std::nullopt;
  CropLine adjacent = recognize_crop(context, image, select_subregion(line.frame, band));
  if (!is_legible(adjacent.segment, is_at_edge ? params.edge_line : params.interior_line))
    return std::nullopt;
  return adjacent;
}

/// Recognizes the columns to the left (`direction` is -1) or right (1) of the line's confident
/// words. If they hold smaller text, removes the uncertain words there and returns that text.
std::optional<RecognizedSegment> read_small_text(const ReadContext& context,
                                                 const image::Image& image, CropLine& line,
                                                 const Box& text_box, int direction) {
  const CropRemainderParams& params = context.params.crop_remainder;
  const float height = line.segment.text_height();
  if (params.max_small_text_height * height < params.min_height_pixels) return std::nullopt;
  std::vector<Word>& words = line.segment.words;
  const auto is_confident = [&](const Word& word) {
    return word.confidence > params.min_kept_confidence &&
           std::ranges::any_of(word.text, is_alphanumeric);
  };
  const auto first = std::ranges::find_if(words, is_confident);
  if (first == words.end()) return std::nullopt;
  const auto end = std::find_if(words.rbegin(), words.rend(), is_confident).base();
  const std::span<const Word> uncertain =
      direction < 0 ? std::span(words.begin(), first) : std::span(end, words.end());

  const int margin = static_cast<int>(params.side_row_margin * height);
  const Box& frame = line.frame.box;
  Box side{0, std::max(text_box.top, 0), frame.width(),
           std::min(text_box.bottom + margin, frame.height())};
  if (direction < 0) side.right = first->box.left - frame.left - 1;
  if (direction > 0) side.left = (end - 1)->box.right - frame.left + 1;
  const int width =
      std::min(side.right, line.foreground.right) - std::max(side.left, line.foreground.left);
  if (side.empty() || width < params.min_small_text_width * height) return std::nullopt;

  RecognizedSegment small =
      recognize_crop(context, image, select_subregion(line.frame, side)).segment;
  if (!is_legible(small, params.small_text) ||
      small.text_height() > params.max_small_text_height * height ||
      small.text_score < recognize::compute_text_score(uncertain))
    return std::nullopt;
  if (direction < 0) words.erase(words.begin(), first);
  if (direction > 0) words.erase(end, words.end());
  return small;
}

}  // namespace

CropLine recognize_crop(const ReadContext& context, const image::Image& image,
                        const TextRegion& region, std::optional<float> min_edge_energy_fraction) {
  return run_stage(context.trace, "recognize", [&] {
    recognize::Recognizer& recognizer = context.recognizer;
    CropLine line{recognizer.recognize(image, region, min_edge_energy_fraction), region};
    if (line.segment.words.empty()) return line;
    const recognize::LineMetrics& metrics = recognizer.line_metrics();
    line.frame = recognizer.line_image().region;
    line.foreground = {metrics.left, metrics.foreground_top, metrics.right,
                       metrics.foreground_bottom};
    return line;
  });
}

std::vector<SegmentRow> read_remaining_text(const ReadContext& context, const image::Image& image,
                                            CropLine line) {
  std::vector<SegmentRow> rows;
  if (line.segment.words.empty()) return rows;
  const Box text_box = compute_text_box(line);
  const auto add_adjacent_rows = [&](int direction) {
    if (auto adjacent = read_adjacent_line(context, image, line, text_box, direction)) {
      std::ranges::move(read_remaining_text(context, image, std::move(*adjacent)),
                        std::back_inserter(rows));
    }
  };
  add_adjacent_rows(-1);
  const size_t row_index = rows.size();
  rows.emplace_back();
  add_adjacent_rows(1);

  SegmentRow& row = rows[row_index];
  std::optional<RecognizedSegment> left = read_small_text(context, image, line, text_box, -1);
  std::optional<RecognizedSegment> right = read_small_text(context, image, line, text_box, 1);
  if (left) row.push_back(std::move(*left));
  row.push_back(std::move(line.segment));
  if (right) row.push_back(std::move(*right));
  return rows;
}

}  // namespace ocrfast::pipeline
