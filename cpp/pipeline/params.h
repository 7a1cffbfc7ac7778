// The thresholds of the pipeline. The defaults are those for printed text.
//
// Units: a "text score" is about the number of certain characters (see RecognizedSegment), a "mean
// text score" is that per character, "capacity" is a segment's `char_capacity`, and a "fill
// fraction" is a text score divided by a capacity.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "detect/detector.h"
#include "model/model.h"
#include "pipeline/comb_fields.h"
#include "pipeline/page_scripts.h"
#include "recognize/params.h"

namespace ocrfast::pipeline {

/// When the whole image is recognized as one line, before or after detection.
struct SingleLineParams {
  /// Before detection, an image up to this height in pixels, such as a cropped form field, is
  /// tried as one line.
  int max_field_height = 64;
  /// A wide image is tried too, up to this height in pixels,
  int max_wide_image_height = 128;
  int min_wide_image_aspect_ratio = 4;  ///< if its width over its height is at least this.
  /// The fraction of the image's edge energy that must belong to one line.
  float min_field_edge_energy_fraction = 0.7f, min_wide_image_edge_energy_fraction = 0.95f;
  /// The line is accepted if its text score exceeds this fraction of its capacity,
  float min_fill_fraction = 0.5f;
  float capacity_margin = 1.5f;                 ///< less this many characters,
  float min_text_score = 0.5f;                  ///< and exceeds this value.
  float min_wide_image_mean_text_score = 0.8f;  ///< A wide image must also exceed this.

  /// After detection, the image is tried as one line if it has fewer regions than this,
  size_t max_retry_region_count = 40;
  float max_retry_text_score = 40;       ///< and their text score is below this value,
  float max_retry_fill_fraction = 0.5f;  ///< and below this fraction of their capacity,
  float retry_text_score_margin = 1;     ///< plus this margin.
  /// The line replaces the regions if it scores higher, and above this fraction of its capacity.
  float min_replacement_fill_fraction = 0.3f;
};

/// When a segment counts as text.
struct LegibilityParams {
  float min_text_score, min_mean_text_score;
};

/// The text that remains once a crop's dominant line is read. Sizes are in its text heights.
struct CropRemainderParams {
  int min_height_pixels = 5;     ///< Shorter text is illegible.
  float min_line_height = 0.2f;  ///< Of the foreground above or below the line.
  /// The same at the edge of a noisy image, where a scan has fragments of the adjacent lines.
  float min_edge_line_height = 0.9f;
  float max_ascent = 0.05f;  ///< Rows further above the line's top may belong to another line.
  LegibilityParams interior_line{0.8f, 0.6f}, edge_line{1.5f, 0.85f};

  float max_small_text_height = 0.6f;  ///< Of text beside the line, such as a unit.
  float min_small_text_width = 0.3f;
  float side_row_margin = 0.3f;      ///< Below the line, for that text's descenders.
  float min_kept_confidence = 0.5f;  ///< A less confident word at an end may be small text.
  LegibilityParams small_text{1.2f, 0.7f};
};

/// A region is split if it is wider than both of these.
struct LongRegionParams {
  int max_width_pixels = 4096;
  float max_width = 512;      ///< In text heights.
  int max_gap_contrast = 40;  ///< In gray values, within a column between two words.
};

/// When one segment proves that an image is upright.
struct ProbeParams {
  float min_mean_text_score = 0.85f;
  float min_text_score = 4.5f;
  float min_fill_fraction = 0.55f;       ///< Text score over the segment's capacity.
  float min_total_fill_fraction = 0.2f;  ///< Text score over the capacity of all probed segments.
};

/// The search over quarter turns. A probe recognizes a few regions at one rotation. Its fill
/// fraction is its text score divided by the sum of its capacity and the padding below.
struct OrientationParams {
  ProbeParams probe{};
  size_t upright_probe_count = 10;  ///< Regions that are recognized without rotation.
  size_t rotated_probe_count = 3;   ///< Regions that are recognized at each other rotation.
  float capacity_padding = 2;       ///< In characters.
  /// In characters. A rotated character can look like an isolated upright one, so short segments
  /// count for less than words.
  float capacity_padding_per_segment = 1;
  /// The search is skipped if the unrotated probe exceeds both of these.
  float min_upright_text_score = 8, min_upright_fill_fraction = 0.5f;
  /// Another rotation needs at least this fill fraction, and this gain over the unrotated probe.
  float min_rotated_fill_fraction = 0.35f, min_fill_gain = 0.2f;
  /// Unless its probe is conclusive, it also needs the best text score times this factor, plus
  /// this margin: two or three characters can score well by chance at any rotation.
  float text_score_factor = 1.3f, text_score_margin = 2.5f;
  /// If set, it also needs this text score per probed segment.
  std::optional<float> min_text_score_per_segment{};
  /// The page is read again at the rotation of its vertical lines if their character count exceeds
  /// that of the other lines times this factor, plus this margin.
  size_t dominant_char_count_factor = 2, dominant_char_count_margin = 20;
};

/// The choice between rows and columns of CJK text.
struct WritingDirectionParams {
  /// Regions that are recognized in each direction. If all have CJK text, the page's other lines
  /// skip the first stage.
  size_t probe_count = 4;
  /// A character is adjacent to the previous one below this pitch, in text heights,
  float max_solid_pitch = 1.3f;
  float min_adjacent_confidence = 0.5f;  ///< and with this confidence.
  /// The other direction is probed unless this number and this fraction of them are adjacent,
  size_t min_adjacent_count = 8;
  float min_adjacent_fraction = 0.5f;
  size_t min_adjacent_gain = 1;  ///< and is selected if it has more than this many more.

  /// An image is tried as one column if its height over its width is at least this,
  float min_column_aspect_ratio = 1.3f;
  /// unless, as a row, its text exceeds this fraction of its height and this mean text score.
  float max_column_row_height = 0.45f, max_column_row_mean_score = 0.5f;
  float min_sideways_score = 3.5f;  ///< The text score of a column without upright characters.
};

/// Statistics over the segments of a page.
struct PageStatisticsParams {
  /// Only segments above this text score contribute to the page's text height.
  float min_word_text_score = 2.5f;
  float min_full_page_text_score = 200;  ///< A page above this is mostly text.
  float max_blank_text_score = 0.5f;     ///< A segment below this is blank.
  /// An image is mostly non-text if its blank segments exceed this count and this fraction,
  size_t max_blank_count = 8;
  float max_blank_fraction = 0.6f;
  /// or if it has more than this many segments and scores below this fraction of their capacity.
  size_t max_sparse_segment_count = 12;
  float min_fill_fraction = 0.12f;
};

/// Lines are recognized before fragments, so that most fragments can be skipped. Sizes are relative
/// to the page's text height.
struct FragmentParams {
  float min_line_height = 0.6f, min_line_width = 3;  ///< A line exceeds both.
  float min_page_text_score = 40;    ///< Fragments are skipped only if the lines score above this.
  float max_skipped_height = 0.6f;   ///< A taller fragment is always recognized.
  float max_narrow_width = 0.8f;     ///< A fragment that is narrower than this
  float min_narrow_height = 0.45f;   ///< is skipped if it is shorter than this.
  float sample_width = 8;            ///< Of a wider one, a sample is read. In its own text heights.
  int min_sampled_width_factor = 3;  ///< The fragment must be this many samples wide,
  float min_sample_text_score = 1;   ///< and is skipped if the sample scores below this.
};

/// When a region is skipped because a segment already covers it.
struct CoverageParams {
  float min_mean_text_score = 0.95f;
  /// The threshold for a short region, where a second recognition would be no better.
  float min_short_region_mean_text_score = 0.7f;
  float max_short_region_width = 2.5f;  ///< In text heights of the segment.
  /// How far the region may extend past the segment's ends: in its text heights, plus pixels.
  float tolerance = 0.5f;
  int tolerance_pixels = 3;
  /// From the region's center up to the segment's top, in text heights of the region.
  float max_top_distance = 4;
};

/// The removal of false positives. Heights are relative to the page's text height.
struct FalsePositiveParams {
  /// A dashed rule has more than this many characters, and more than this fraction of hyphens.
  size_t max_non_rule_length = 4;
  float min_rule_hyphen_fraction = 0.5f;
  /// On a full page or a noise-free image, a segment this close to the page's text height is
  /// probably a quantity or a table cell.
  float height_tolerance = 0.2f;

  /// Digits with this mean text score are kept if they have the baseline and height of a segment
  /// that exceeds both values.
  float min_row_mean_text_score = 0.75f, min_row_text_score = 2.5f;

  // Other segments in an image that is mostly non-text.
  float min_non_text_char_confidence = 0.8f;  ///< For a single character.
  float max_non_text_short_text_score = 2.5f;
  float min_non_text_short_mean_text_score = 0.85f;  ///< Below `max_non_text_short_text_score`.
  float min_non_text_mean_text_score = 0.55f;        ///< Otherwise.

  size_t max_short_length = 2;           ///< In characters.
  float min_mean_text_score = 0.2f;      ///< For a longer segment. The rest applies to short ones.
  float max_stroke_height = 1.5f;        ///< Vertical strokes that are taller are removed,
  float min_tall_one_confidence = 0.9f;  ///< except for a digit 1 with this confidence.
  float min_height = 0.5f;               ///< Below this, only a pair of characters is kept,
  float min_small_confidence = 0.5f;     ///< and only with this confidence.
  float min_matching_height_mean_text_score = 0.25f;  ///< Within `height_tolerance`.
  float min_other_height_mean_text_score = 0.5f;      ///< Outside it.
  float min_unknown_height_mean_text_score = 0.1f;    ///< If the page has no text height.
};

/// The removal of words that two overlapping segments both contain.
struct DuplicateParams {
  float min_vertical_overlap = 0.5f;        ///< As a fraction of the smaller text height.
  float min_horizontal_overlap = 1.0f / 3;  ///< As a fraction of the smaller width.
  /// A character counts for its segment above this confidence, and against it below.
  float neutral_confidence = 0.7f;
};

struct FilterParams {
  FalsePositiveParams false_positives{};
  DuplicateParams duplicates{};
};

/// Dashes that are alone in a table cell. Distances are in page text heights.
struct DashParams {
  int min_contrast = 40;  ///< In gray values.
  float margin = 0.25f;   ///< The empty space on every side.
  float min_width = 0.25f, max_width = 1.5f;
  float min_aspect_ratio = 1.4f;  ///< Width over height.
  /// The top of a segment in the same row lies in this range above the dash.
  float min_row_top_distance = 0.1f, max_row_top_distance = 0.85f;
  float min_gap = 1.5f;  ///< To the nearest segment or dash in its row.
  /// The top of a segment in the same column lies within these distances above and below the dash.
  float max_distance_above = 10, max_distance_below = 9;
  float max_column_gap = 0.3f;      ///< Horizontally, to that segment,
  float max_cell_capacity = 24;     ///< whose capacity must be below this.
  float same_row_tolerance = 0.5f;  ///< Between the tops of two dashes.
  /// In text heights of the nearest segment. A shorter dash is a hyphen.
  float min_en_dash_width = 0.62f, min_em_dash_width = 1.1f;
  float confidence = 0.9f;  ///< Reported for each dash.
};

/// Signs that stand apart from their number. Lengths are in the number's text heights.
struct SignParams {
  int min_contrast = 40;                       ///< In gray values.
  float max_distance = 12;                     ///< From the number.
  float min_center = 0.2f, max_center = 0.7f;  ///< Above the baseline.
  float margin = 0.15f;                        ///< The empty rows above and below the line.
  float min_width = 0.25f, max_width = 1.5f;
  float max_thickness = 0.2f;     ///< Of a minus sign, plus one pixel.
  float min_aspect_ratio = 1.4f;  ///< Its width over its height.
  float min_plus_size = 0.45f;
  /// Closer foreground on its left, other than a word, makes it part of a leader or a dashed rule.
  float min_leader_gap = 1.2f;
};

struct PipelineParams {
  detect::DetectorParams detector{};
  recognize::RecognizerParams recognizer{};
  SingleLineParams single_line{};
  CropRemainderParams crop_remainder{};
  LongRegionParams long_regions{};
  OrientationParams orientation{};
  WritingDirectionParams writing_direction{};
  PageScriptParams scripts{};
  PageStatisticsParams statistics{};
  FragmentParams fragments{};
  CoverageParams coverage{};
  FilterParams filter{};
  bool uses_line_detector = true;  ///< See detected_lines.h.
  std::optional<DashParams> dashes = DashParams{};
  std::optional<SignParams> signs = SignParams{};
  std::optional<CombParams> combs{};
};

/// Returns the parameters of every stage for a model's kind of text.
const PipelineParams& get_pipeline_params(model::TextKind text_kind);

}  // namespace ocrfast::pipeline
