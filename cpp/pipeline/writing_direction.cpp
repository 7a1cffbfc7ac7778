#include "pipeline/writing_direction.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "core/scripts.h"
#include "pipeline/page_assembly.h"
#include "pipeline/page_statistics.h"

namespace ocrfast::pipeline {
namespace {

constexpr int kCounterclockwiseTurns = 3;
/// A taller image that reads as one character is a column that was mistaken for a stroke.
constexpr float kMaxCharAspectRatio = 2.5f;

/// Counts of CJK characters.
struct CjkCounts {
  size_t total = 0, vertical = 0;
  size_t adjacent = 0;  ///< Those that follow another at the pitch of solid text.
  size_t segment_count = 0;
};

CjkCounts count_cjk_characters(std::span<const RecognizedSegment> segments,
                               const WritingDirectionParams& params) {
  CjkCounts counts;
  for (const RecognizedSegment& segment : segments) {
    const size_t previous_total = counts.total;
    for (const Word& word : segment.words) {
      for (size_t i = 0; i < word.text.size(); ++i) {
        if (!is_cjk_letter(word.text[i])) continue;
        ++counts.total;
        counts.vertical += segment.is_vertical;
        if (i == 0 || word.characters[i].confidence < params.min_adjacent_confidence) continue;
        const Box &previous = word.characters[i - 1].box, &box = word.characters[i].box;
        const float pitch =
            static_cast<float>(box.left + box.right - previous.left - previous.right) / 2;
        counts.adjacent += pitch < params.max_solid_pitch * segment.text_height();
      }
    }
    counts.segment_count += counts.total > previous_total;
  }
  return counts;
}

CjkCounts probe_cjk_regions(const ReadContext& context, PageState& state) {
  const WritingDirectionParams& params = context.params.writing_direction;
  while (state.segments.size() < std::min(state.regions.size(), params.probe_count)) {
    state.segments.push_back(run_stage(context.trace, "recognize", [&] {
      return context.recognizer.recognize(state.image.pixels, state.regions[state.segments.size()]);
    }));
  }
  return count_cjk_characters(state.segments, params);
}

bool has_cjk_letter(const Line& line) {
  return std::ranges::any_of(
      line.words, [](const Word& word) { return std::ranges::any_of(word.text, is_cjk_letter); });
}

}  // namespace

void select_writing_direction(const ReadContext& context, const image::Image& image,
                              PageState& state) {
  const WritingDirectionParams& params = context.params.writing_direction;
  if (count_cjk_characters(state.segments, params).total == 0) return;
  CjkCounts counts = probe_cjk_regions(context, state);
  if (counts.adjacent < params.min_adjacent_count ||
      static_cast<float>(counts.adjacent) < params.min_adjacent_fraction * counts.total) {
    // The other direction, with the characters at the same rotation.
    const bool is_vertical = 2 * counts.vertical > counts.total;
    const int turns = state.image.quarter_turns + (is_vertical ? 1 : kCounterclockwiseTurns);
    PageState other = detect_page(context, image, turns % 4);
    const CjkCounts other_counts = probe_cjk_regions(context, other);
    if ((2 * other_counts.vertical > other_counts.total) != is_vertical &&
        other_counts.adjacent > counts.adjacent + params.min_adjacent_gain) {
      state = std::move(other);
      counts = other_counts;
    }
  }
  if (counts.segment_count >= params.probe_count) {
    state.second_stage_use = recognize::SecondStageUse::kAllLines;
  }
}

void revisit_foreign_page(const ReadContext& context, PageState& state) {
  constexpr float kMinForeignScoreFraction = 0.1f;
  if (!context.model.script_classifier) return;
  float foreign_score = 0;
  for (const RecognizedSegment& segment : state.segments) {
    const bool is_unknown = std::ranges::any_of(segment.words, [](const Word& word) {
      return word.text.starts_with(Text(3, kUnknownMarker));
    });
    if (segment.is_second_stage || is_unknown) foreign_score += segment.text_score;
  }
  if (foreign_score <= kMinForeignScoreFraction * sum_text_scores(state.segments) &&
      !recognize::needs_second_stage(context.model, context.decode_options.language_hint)) {
    return;
  }
  state.second_stage_use = recognize::SecondStageUse::kAllLines;
  std::vector<TextRegion> regions;
  for (const RecognizedSegment& segment : state.segments) {
    if (!segment.is_second_stage) regions.push_back(segment.region);
  }
  std::vector<RecognizedSegment> revisited = run_stage(context.trace, "recognize", [&] {
    return recognize_regions(context, state.image.pixels, regions, state.second_stage_use);
  });
  auto next = revisited.begin();
  for (RecognizedSegment& segment : state.segments) {
    if (!segment.is_second_stage) segment = std::move(*next++);
  }
}

std::optional<Page> read_single_column(const ReadContext& context, const image::Image& image,
                                       const RecognizedSegment& row) {
  const WritingDirectionParams& params = context.params.writing_direction;
  const auto height = static_cast<float>(image.height);
  if (!context.model.second_stage || height < params.min_column_aspect_ratio * image.width ||
      (!row.words.empty() && !row.is_second_stage && height < kMaxCharAspectRatio * image.width &&
       row.text_height() > params.max_column_row_height * height &&
       get_mean_text_score(row) > params.max_column_row_mean_score)) {
    return std::nullopt;
  }
  const RotatedImage rotated(image, kCounterclockwiseTurns);
  const int width = rotated.pixels.width;
  RecognizedSegment column = run_stage(context.trace, "recognize", [&] {
    return context.recognizer.recognize(rotated.pixels, {{0, 0, width, image.width}});
  });
  // Latin text within vertical text lies on its side, and has no marker.
  const bool is_sideways = !column.is_vertical && column.text_score > params.min_sideways_score;
  if (!(column.is_vertical || is_sideways) || column.text_score <= row.text_score) {
    return std::nullopt;
  }
  if (context.trace) {
    context.trace->quarter_turns = kCounterclockwiseTurns;
    context.trace->segments = {column};
  }
  return build_crop_page(context, rotated, {{std::move(column)}});
}

void set_vertical_rotations(Page& page) {
  ptrdiff_t vertical_excess = 0;
  for (const std::vector<Line>* lines : {&page.lines, &page.rejected_lines}) {
    for (const Line& line : *lines) {
      if (line.regions.empty() || !has_cjk_letter(line)) continue;
      const auto count = static_cast<ptrdiff_t>(count_characters(line.words));
      vertical_excess += line.is_vertical ? count : -count;
    }
  }
  const bool is_vertical_page = vertical_excess > 0;
  for (std::vector<Line>* lines : {&page.lines, &page.rejected_lines}) {
    for (Line& line : *lines) {
      // A line with regions was recognized at the page's rotation. The others have their own.
      line.is_vertical =
          (line.regions.empty() ? line.is_vertical : is_vertical_page) && has_cjk_letter(line);
      if (is_vertical_page) line.regions.clear();
      if (!line.is_vertical) continue;
      line.rotation = (line.rotation + 90) % 360;
      for (Word& word : line.words) {
        if (word.polygon) std::ranges::rotate(*word.polygon, word.polygon->begin() + 3);
      }
    }
  }
  if (!is_vertical_page) return;
  page.rotation = (page.rotation + 90) % 360;
  page.rules.clear();
}

}  // namespace ocrfast::pipeline
