#include "pipeline/page_layout.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>

#include "detect/rule_tracing.h"
#include "layout/drop_capitals.h"
#include "layout/ruled_words.h"
#include "layout/segment_layout.h"
#include "pipeline/bullets.h"
#include "pipeline/page_statistics.h"
#include "pipeline/snapshot.h"

namespace ocrfast::pipeline {
namespace {

/// The same for every kind of text.
struct PageLayoutParams {
  /// Rules are traced only if the page has at least this many gaps within its rows,
  int min_row_gap_count = 2;
  /// which are wider than this many text heights.
  float min_row_gap = 1;

  detect::RuleTracingParams rule_tracing{};
  layout::RuledWordParams ruled_words{};
  layout::DropCapitalParams drop_capitals{};
  BulletParams bullets{};
  layout::LayoutParams layout{};
};

/// Whether text is side by side, without which there is neither a table nor a panel.
bool has_row_gaps(const std::vector<RecognizedSegment>& segments, float skew_slope,
                  const PageLayoutParams& params) {
  std::vector<layout::LayoutBox> boxes;
  int gap_count = 0;
  for (const RecognizedSegment& segment : segments) {
    boxes.push_back(layout::compute_layout_box(segment, segment.words, skew_slope));
    for (size_t i = 1; i < segment.words.size(); ++i) {
      const int gap = segment.words[i].box.left - segment.words[i - 1].box.right;
      gap_count += static_cast<float>(gap) > params.min_row_gap * segment.text_height();
    }
  }
  std::ranges::sort(boxes, {}, &layout::LayoutBox::top);
  for (size_t i = 1; i < boxes.size(); ++i) gap_count += boxes[i].top < boxes[i - 1].baseline;
  return gap_count >= params.min_row_gap_count;
}

std::vector<Rule> trace_page_rules(const image::Image& image,
                                   const std::vector<RecognizedSegment>& segments,
                                   float text_height, float skew_slope,
                                   const detect::RuleTracingParams& params) {
  std::vector<Box> word_boxes;
  for (const RecognizedSegment& segment : segments)
    for (const Word& word : segment.words) word_boxes.push_back(word.box);
  const auto noise_free_count = std::ranges::count_if(segments, &RecognizedSegment::is_noise_free);
  const bool is_noise_free = 2 * noise_free_count > std::ssize(segments);
  return detect::trace_rules(image, {word_boxes, text_height, skew_slope, is_noise_free}, params);
}

void set_word_metrics(RecognizedSegment& segment) {
  const Box& region = segment.region.box;
  for (Word& word : segment.words) {
    const int doubled_distance = word.box.left + word.box.right - region.left - region.right;
    const float baseline =
        segment.baseline + segment.region.slope * static_cast<float>(doubled_distance) / 2;
    word.text_height = segment.text_height();
    word.descent = static_cast<float>(word.box.bottom) - baseline;
  }
}

}  // namespace

PageLayout arrange_segments(const ReadContext& context, const RotatedImage& image, float skew_slope,
                            std::vector<RecognizedSegment>& segments) {
  constexpr PageLayoutParams kParams;
  const decode::DecodeOptions& options = context.decode_options;
  // Constraints decode each segment again, which would undo any change to its words.
  const bool can_edit = !options.is_constrained();
  PageLayout page;
  layout::LayoutRules rules;
  const auto text_height = estimate_text_height(segments, context.params.statistics);
  if (text_height && has_row_gaps(segments, skew_slope, kParams)) {
    PageSnapshot* snapshot = context.snapshot && *context.snapshot ? &**context.snapshot : nullptr;
    page.rules = run_stage(context.trace, "trace_rules", [&] {
      if (snapshot && snapshot->rules) return *snapshot->rules;
      return trace_page_rules(image.pixels, segments, *text_height, skew_slope,
                              kParams.rule_tracing);
    });
    if (snapshot) snapshot->rules = page.rules;
    rules = layout::deskew_rules(page.rules, skew_slope, *text_height);
  }
  page.lines = run_stage(context.trace, "layout", [&] {
    if (can_edit && text_height) {
      layout::split_words_at_rules(segments, rules, skew_slope, *text_height, kParams.ruled_words);
      const auto is_word = [&](TextView word) {
        return options.lexicon && options.lexicon->find(fold_text(word));
      };
      layout::attach_drop_capitals(segments, is_word, kParams.drop_capitals);
      if (context.model.params.text_kind == model::TextKind::kPrint)
        mark_list_items(image.pixels, segments, kParams.bullets);
    }
    for (RecognizedSegment& segment : segments) set_word_metrics(segment);
    return layout::order_segments(segments, rules, skew_slope, can_edit, kParams.layout);
  });
  const auto width = static_cast<float>(image.pixels.width);
  const auto height = static_cast<float>(image.pixels.height);
  for (Rule& rule : page.rules)
    rule = layout::rotate_rule(rule, width, height, (4 - image.quarter_turns) % 4);
  return page;
}

}  // namespace ocrfast::pipeline
