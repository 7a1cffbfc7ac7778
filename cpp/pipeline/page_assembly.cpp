#include "pipeline/page_assembly.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/line_path.h"
#include "pipeline/constrained_lines.h"
#include "pipeline/dashes.h"
#include "pipeline/detached_signs.h"
#include "pipeline/filtering.h"
#include "pipeline/oriented_layout.h"
#include "pipeline/page_layout.h"
#include "pipeline/page_scripts.h"
#include "pipeline/page_statistics.h"
#include "pipeline/writing_direction.h"

namespace ocrfast::pipeline {
namespace {

void add_isolated_dashes(const ReadContext& context, const PageState& state,
                         std::vector<RecognizedSegment>& segments) {
  if (!context.params.dashes) return;
  const auto text_height = estimate_text_height(segments, context.params.statistics);
  std::ranges::stable_sort(segments, {}, &RecognizedSegment::top);
  if (!text_height) return;
  std::vector<RecognizedSegment> dashes = run_stage(context.trace, "detect_dashes", [&] {
    return find_isolated_dashes(state.image.pixels, state.detection.small_components, segments,
                                *text_height, *context.params.dashes);
  });
  std::ranges::move(dashes, std::back_inserter(segments));
}

void add_signs(const ReadContext& context, const RotatedImage& image,
               std::vector<RecognizedSegment>& segments) {
  const PipelineParams& params = context.params;
  if (params.signs && params.dashes)
    add_detached_signs(image.pixels, *params.signs, *params.dashes, segments);
}

/// An automaton has already decided each space.
const PageScriptParams* get_word_joining(const ReadContext& context) {
  return context.decode_options.automaton ? nullptr : &context.params.scripts;
}

/// Converts boxes and rotations from the rotated `image` to the input image.
void map_to_input_image(const RotatedImage& image, Page& page) {
  page.rotation = 90 * image.quarter_turns;
  const int inverse_turns = (4 - image.quarter_turns) % 4;
  for (Line& line : page.lines) {
    line.rotation = (line.rotation + page.rotation) % 360;
    if (inverse_turns == 0) continue;
    transform_boxes(line.words, [&](Box& box) {
      box = rotate_box(box, image.pixels.width, image.pixels.height, inverse_turns);
    });
    for (Word& word : line.words) {
      if (word.polygon)
        word.polygon =
            rotate_polygon(*word.polygon, image.pixels.width, image.pixels.height, inverse_turns);
    }
  }
}

/// Applies the constraints, and assembles both the accepted and the rejected lines.
Page decode_and_assemble_page(const ReadContext& context, std::vector<RecognizedSegment> segments,
                              std::span<const layout::LayoutLine> layout_lines,
                              const RotatedImage& image) {
  std::vector<RecognizedSegment> rejected =
      decode_constrained_lines(context.decode_options, segments, layout_lines);
  Page page = assemble_page(std::move(segments), layout_lines, image, get_word_joining(context));
  if (!rejected.empty())
    page.rejected_lines =
        assemble_page(std::move(rejected), layout_lines, image, &context.params.scripts).lines;
  return page;
}

/// Completes a page whose words are final.
Page finish_scripts(const ReadContext& context, Page page) {
  if (context.model.markers.unknown) clear_unknown_confidences(page);
  if (context.model.second_stage) set_vertical_rotations(page);
  return page;
}

}  // namespace

Page assemble_page(std::vector<RecognizedSegment> segments,
                   std::span<const layout::LayoutLine> layout_lines, const RotatedImage& image,
                   const PageScriptParams* word_joining) {
  Page page;
  // Blocks are renumbered, because constraints can remove all lines of a block.
  int block_count = 0, last_layout_block_index = 0;
  for (const layout::LayoutLine& layout_line : layout_lines) {
    Line line;
    for (int index : layout_line.segment_indices) {
      add_skewed_polygons(segments[index]);
      line.regions.push_back(segments[index].region);
      line.is_vertical |= segments[index].is_vertical;
      std::ranges::move(segments[index].words, std::back_inserter(line.words));
    }
    if (line.words.empty()) continue;
    if (line.words.front().polygon)
      line.rotation = 90 * find_upright_turns(compute_direction(std::span(line.words).first(1)));
    if (line.rotation != 0) line.regions.clear();
    if (word_joining) join_unspaced_words(*word_joining, line.words);
    if (page.lines.empty() || layout_line.block_index != last_layout_block_index) ++block_count;
    last_layout_block_index = layout_line.block_index;
    line.block_index = block_count - 1;
    page.lines.push_back(std::move(line));
  }
  map_to_input_image(image, page);
  return page;
}

Page build_page(const ReadContext& context, PageState state) {
  const PipelineParams& params = context.params;
  if (context.model.markers.unknown) remove_spurious_markers(params.scripts, state.segments);
  OrientedSegments oriented = extract_oriented_segments(state.segments, state.detection.skew_slope);
  const float skew_slope = oriented.skew_slope;
  // On a flat page, the network's lines are judged together with those of the edge detector.
  if (state.source == LineSource::kEdges)
    for (RecognizedSegment& segment : std::exchange(oriented.horizontal, {}))
      state.segments.push_back(std::move(segment));
  std::vector<RecognizedSegment> segments = run_stage(context.trace, "filter", [&] {
    return filter_segments(std::move(state.segments), skew_slope, params.filter, params.statistics);
  });
  std::ranges::move(oriented.horizontal, std::back_inserter(segments));
  if (!context.model.homoglyphs->empty() && !context.decode_options.is_constrained()) {
    apply_page_script(*context.model.homoglyphs, params.scripts,
                      oriented.is_page_oblique ? oriented.oblique : segments);
  }
  add_isolated_dashes(context, state, segments);
  add_signs(context, state.image, segments);
  PageLayout page_layout = arrange_segments(context, state.image, skew_slope, segments);
  return run_stage(context.trace, "assemble", [&] {
    append_oblique_lines(oriented, segments, page_layout.lines);
    Page page =
        decode_and_assemble_page(context, std::move(segments), page_layout.lines, state.image);
    page.rules = std::move(page_layout.rules);
    page.skew_slope = skew_slope;
    page = finish_scripts(context, std::move(page));
    if (oriented.is_page_oblique) set_oblique_page_rotation(page);
    return page;
  });
}

Page build_crop_page(const ReadContext& context, const RotatedImage& image,
                     std::vector<SegmentRow> rows) {
  return run_stage(context.trace, "assemble", [&] {
    std::vector<RecognizedSegment> segments;
    std::vector<layout::LayoutLine> layout_lines(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      add_signs(context, image, rows[i]);
      std::ranges::sort(rows[i], {}, &RecognizedSegment::left);
      for (RecognizedSegment& segment : rows[i]) {
        layout_lines[i].segment_indices.push_back(static_cast<int>(segments.size()));
        segments.push_back(std::move(segment));
      }
    }
    return finish_scripts(
        context, decode_and_assemble_page(context, std::move(segments), layout_lines, image));
  });
}

}  // namespace ocrfast::pipeline
