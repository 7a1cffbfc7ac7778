#include "pipeline/detected_lines.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/directions.h"
#include "pipeline/oriented_layout.h"
#include "pipeline/page_statistics.h"
#include "pipeline/word_map.h"
#include "recognize/text_score.h"

namespace ocrfast::pipeline {
namespace {

using detect::DetectedLine;

/// Lines within this angle, 25 degrees, of each other have the same direction.
constexpr float kSameDirectionCosine = 0.9f;

bool passes_limits(const RecognizedSegment& segment, const ScoreLimits& limits) {
  return !segment.words.empty() && segment.text_score >= limits.min_text_score &&
         get_mean_text_score(segment) >= limits.min_mean_text_score;
}

bool explains_components(const RecognizedSegment& segment, const DetectedLineParams& params) {
  return (passes_limits(segment, params.explained) ||
          passes_limits(segment, params.short_explained)) &&
         (segment.text_height() < params.min_title_height ||
          segment.text_score > params.max_title_fragment_score);
}

/// The words of a page, and the choice between overlapping ones.
class PageWords {
 public:
  PageWords(PageState& state, int cell_size, const DetectedLineParams& params)
      : segments_(state.segments),
        params_(params),
        cell_size_(static_cast<float>(cell_size)),
        map_(state.image.pixels.width, state.image.pixels.height, cell_size) {
    for (size_t i = 0; i < segments_.size(); ++i)
      add_words(i, explains_components(segments_[i], params));
  }

  bool is_final(Point point) const { return entries_[map_.get_id(point)].is_final; }

  /// Returns whether final words, or with `counts_every_word` any words, cover most of `path`.
  bool is_covered(const LinePath& path, bool counts_every_word) const {
    int count = 0, covered_count = 0;
    visit_center_line(path, [&](Point point) {
      const Entry& entry = entries_[map_.get_id(point)];
      ++count, covered_count += counts_every_word ? !entry.is_removed : entry.is_final;
    });
    return static_cast<float>(covered_count) >
           params_.max_covered_fraction * static_cast<float>(count);
  }

  /// Adds `segment` if it scores higher than the words that it overlaps, which it then replaces.
  void add_if_better(RecognizedSegment segment, const LinePath& path) {
    std::map<int, float> overlaps;
    visit_center_line(path, [&](Point point) { overlaps[map_.get_id(point)] += cell_size_; });
    // The recognizer may have found the characters off the detected center line.
    std::map<int, float> char_overlaps;
    for (const Word& word : segment.words) {
      for (const Character& character : word.characters) {
        const Box& box = character.box;
        const Point center{static_cast<float>(box.left + box.right) / 2,
                           static_cast<float>(box.top + box.bottom) / 2};
        char_overlaps[map_.get_id(center)] +=
            static_cast<float>(std::min(box.width(), box.height()));
      }
    }
    if (is_oblique_segment(segment)) char_overlaps.clear();
    for (const auto& [id, overlap] : char_overlaps) overlaps[id] = std::max(overlaps[id], overlap);
    std::erase_if(overlaps, [&](const auto& overlap) {
      const Entry& entry = entries_[overlap.first];
      return entry.is_removed ||
             overlap.second < params_.min_competing_overlap * std::min(entry.length, path.length);
    });
    float competing_score = 0;
    for (const auto& [id, overlap] : overlaps) competing_score += entries_[id].score;
    if (segment.text_score * get_weight(segment) <= competing_score) return;
    for (const auto& [id, overlap] : overlaps)
      entries_[id].is_removed = true, entries_[id].is_final = false;
    segments_.push_back(std::move(segment));
    add_words(segments_.size() - 1, passes_limits(segments_.back(), params_.final));
  }

  void erase_replaced_words() {
    for (auto entry = entries_.rbegin(); entry + 1 != entries_.rend(); ++entry) {
      if (!entry->is_removed) continue;
      RecognizedSegment& segment = segments_[entry->segment_index];
      segment.words.erase(segment.words.begin() + static_cast<ptrdiff_t>(entry->word_index));
      segment.text_score = recognize::compute_text_score(segment.words);
    }
    // What remains of a line that crossed the rows of a table is a duplicate of their cells.
    for (const Entry& entry : std::span(entries_).subspan(1)) {
      RecognizedSegment& segment = segments_[entry.segment_index];
      if (entry.is_removed && is_oblique_segment(segment)) segment.words.clear();
    }
  }

 private:
  struct Entry {
    size_t segment_index = 0, word_index = 0;
    float score = 0, length = 0;
    bool is_final = false, is_removed = true;
  };

  /// The detector's score decides between two results of similar text score.
  static float get_weight(const RecognizedSegment& segment) { return 4 + segment.region.score; }

  template <class Visitor>
  void visit_center_line(const LinePath& path, Visitor visit) const {
    for (float along = (cell_size_ - path.length) / 2; along <= path.length / 2;
         along += cell_size_)
      visit(path.map_to_image(along, 0));
  }

  /// Each word also covers the space after it.
  void add_words(size_t segment_index, bool is_final) {
    const RecognizedSegment& segment = segments_[segment_index];
    const std::span<const Word> words = segment.words;
    for (size_t i = 0; i < words.size(); ++i) {
      const Word &word = words[i], &next = words[std::min(i + 1, words.size() - 1)];
      const auto id = static_cast<int>(entries_.size());
      auto length = static_cast<float>(word.box.width());
      if (word.polygon) {
        Polygon polygon = *word.polygon;
        const Point edge = subtract_points(polygon[1], polygon[0]);
        length = std::sqrt(compute_dot_product(edge, edge));
        if (&next != &word) polygon[1] = (*next.polygon)[0], polygon[2] = (*next.polygon)[3];
        map_.fill_polygon(polygon, id);
      } else {
        // Edge components are slightly wider than their glyphs.
        const int right = std::max(word.box.right, next.box.left);
        map_.fill_box({word.box.left - 1, word.box.top, right + 1, word.box.bottom}, id);
      }
      const float score = std::max(recognize::compute_text_score(words.subspan(i, 1)), 0.0f);
      entries_.push_back({segment_index, i, score * get_weight(segment), length, is_final, false});
    }
  }

  std::vector<RecognizedSegment>& segments_;
  const DetectedLineParams& params_;
  float cell_size_;
  WordMap map_;
  std::vector<Entry> entries_{1};  ///< Indexed by the ids of `map_`.
};

/// Returns the tiles in which edge components without a recognized word are dense.
nn::TileMask find_unexplained_tiles(const PageState& state, const PageWords& words,
                                    float text_height, const DetectedLineParams& params) {
  nn::TileMask tiles(state.image.pixels.width, state.image.pixels.height);
  const int stride = tiles.column_count() + 2;
  std::vector<float> weights(static_cast<size_t>(stride) * (tiles.row_count() + 2));
  std::vector<std::array<int, 2>> positions;
  for (const Box& box : state.detection.components) {
    const float height = static_cast<float>(box.height()) / text_height;
    const int x = (box.left + box.right) / 2, y = (box.top + box.bottom) / 2;
    if (height < params.min_component_height ||
        box.height() > params.max_component_aspect_ratio * box.width() ||
        words.is_final({static_cast<float>(x), static_cast<float>(y)}))
      continue;
    const int column = std::clamp(x / nn::kTileSize, 0, tiles.column_count() - 1);
    const int row = std::clamp(y / nn::kTileSize, 0, tiles.row_count() - 1);
    weights[static_cast<size_t>(row + 1) * stride + column + 1] += height;
    positions.push_back({column, row});
  }
  for (const auto [column, row] : positions) {
    float sum = 0;
    for (int i = 0; i < 9; ++i)
      sum += weights[static_cast<size_t>(row + i / 3) * stride + column + i % 3];
    if (sum >= params.min_component_weight) tiles.set_tile(column, row);
  }
  return tiles;
}

const std::vector<DetectedLine>& detect_page_lines(const ReadContext& context, PageState& state,
                                                   const nn::TileMask& tiles,
                                                   const DetectedLineParams& params) {
  if (!state.detected_lines) {
    state.detected_lines = run_stage(context.trace, "detect_lines", [&] {
      return detect::detect_lines(*context.model.detector, state.image.pyramid, tiles,
                                  params.detector);
    });
  }
  return *state.detected_lines;
}

/// Returns the direction of most text, or its opposite. It points to the right.
Point find_dominant_axis(std::span<const DetectedLine> lines) {
  std::vector<WeightedDirection> directions;
  for (const auto& [path, score] : lines) {
    const float weight = score * path.length / path.height;
    directions.push_back({path.direction, weight});
    directions.push_back({reverse_path(path).direction, weight});
  }
  const Point axis = find_dominant_direction(directions, kSameDirectionCosine);
  return axis.x < 0 ? Point{-axis.x, -axis.y} : axis;
}

/// Recognizes lines in the more likely direction, and in the other one if that fails.
struct LineReader {
  const image::Image& image;
  const DetectedLineParams& params;
  bool is_flat_page;
  bool is_text_page;  ///< A flat page on which the edge detector has found much text.
  recognize::SecondStageUse second_stage_use;
  Point page_direction;

  bool is_text(const RecognizedSegment& segment, const LinePath& path) const {
    const bool is_short = count_characters(segment.words) < params.min_long_char_count;
    const float min_cosine = is_flat_page ? kSameDirectionCosine : std::numbers::sqrt2_v<float> / 2;
    const bool is_off_axis =
        std::max(path.direction.x, compute_dot_product(path.direction, page_direction)) <
        min_cosine;
    if (is_flat_page && is_short && path.height < params.min_title_height) return false;
    return !segment.words.empty() &&
           get_mean_text_score(segment) + segment.region.score >=
               (is_short ? params.min_short_combined_score : params.min_combined_score) &&
           (!is_flat_page || passes_limits(segment, params.on_flat_page)) &&
           (!is_off_axis || passes_limits(segment, params.off_axis));
  }

  /// Returns a segment without words if the line is not text. May reverse `line`.
  RecognizedSegment read_line(recognize::Recognizer& recognizer, DetectedLine& line) const {
    const auto recognize_path = [&](const LinePath& path, recognize::SecondStageUse use) {
      recognizer.set_second_stage_use(use);
      RecognizedSegment segment = recognizer.recognize_path(image, path);
      recognizer.set_second_stage_use(recognize::SecondStageUse::kCjkLines);
      segment.region.score = line.score;
      return segment;
    };
    const auto [along, across] = project_vector(line.path.direction, page_direction);
    const bool is_horizontal = find_upright_turns(line.path.direction) % 2 == 0;
    if (std::abs(along) > std::abs(across) ? along < 0 : is_horizontal && line.path.direction.x < 0)
      line.path = reverse_path(line.path);
    RecognizedSegment segment = recognize_path(line.path, second_stage_use);
    const bool may_be_word = line.path.length > params.off_axis.min_text_score * line.path.height;
    // Upside-down text reads as nothing, and a page of text has little of it.
    const bool may_be_reversed =
        !is_text_page || !is_horizontal || segment.text_score < params.off_axis.min_text_score;
    if (may_be_word && may_be_reversed &&
        (get_mean_text_score(segment) < params.max_reversed_mean_text_score ||
         segment.text_score * line.path.height < params.max_reversed_density * line.path.length)) {
      const LinePath reversed_path = reverse_path(line.path);
      RecognizedSegment reversed =
          recognize_path(reversed_path, recognize::SecondStageUse::kCjkLines);
      if (reversed.text_score > segment.text_score + params.min_retry_gain &&
          passes_limits(reversed, params.off_axis)) {
        segment = std::move(reversed);
        line.path = reversed_path;
      }
    }
    // Where the detector is uncertain, it may have missed the ends of the line. It often does on a
    // vertical line, which on a flat page has no result of the edge detector to compete with.
    const bool may_be_truncated =
        is_text_page && line.path.height < params.min_title_height
            ? !is_horizontal
            : line.score < params.max_extended_score || (is_flat_page && !is_horizontal);
    LinePath extended_path = line.path;
    extended_path.taper = 0;
    for (int i = 0; i < params.max_extension_count && segment.text_score > params.min_retry_gain &&
                    may_be_truncated && line.path.bend == LinePath{}.bend;
         ++i) {
      extended_path.length += 2 * params.extension_length * extended_path.height;
      RecognizedSegment extended = recognize_path(extended_path, second_stage_use);
      if (extended.words.empty() ||
          extended.text_score < segment.text_score + params.min_retry_gain)
        break;
      segment = std::move(extended);
      line.path = extended_path;
    }
    if (!is_text(segment, line.path)) segment.words.clear();
    return segment;
  }
};

/// Whether the center of one line lies within the other.
bool overlap_lines(const LinePath& a, const LinePath& b) {
  const auto contains = [](const LinePath& path, Point point) {
    const Point local = project_vector(subtract_points(point, path.center), path.direction);
    return 2 * std::abs(local.x) < path.length && 2 * std::abs(local.y) < path.height;
  };
  return contains(a, b.center) || contains(b, a.center);
}

/// The edge detector joins part of a vertical label to the horizontal text beside it. Returns what
/// remains of each region that lost its words to such a label, one of the segments from
/// `first_new_index` on.
std::vector<TextRegion> trim_crossed_regions(std::span<const RecognizedSegment> segments,
                                             size_t first_new_index) {
  std::vector<TextRegion> remainders;
  for (const RecognizedSegment& label : segments.subspan(first_new_index)) {
    Box bounds;
    for (const Word& word : label.words) bounds.include(word.box);
    if (bounds.height() <= 2 * bounds.width()) continue;
    for (const RecognizedSegment& segment : segments.first(first_new_index)) {
      if (!segment.words.empty() || !segment.region.box.overlaps(bounds)) continue;
      TextRegion region = segment.region;
      Box& box = region.box;
      if (box.right - bounds.right > bounds.left - box.left) {
        box.left = bounds.right + 1;
      } else {
        box.right = bounds.left - 1;
      }
      if (static_cast<float>(box.width()) > region.text_height.value())
        remainders.push_back(region);
    }
  }
  return remainders;
}

}  // namespace

bool is_photograph(const image::Image& image, const DetectedLineParams& params) {
  constexpr int kGridSize = 24;
  std::array<int, 257> cumulative_counts{};
  int uniform_count = 0;
  for (int i = 0; i < kGridSize * kGridSize; ++i) {
    const auto locate = [](int index, int64_t size) {
      return static_cast<int>((2 * index + 1) * size / (2 * kGridSize));
    };
    const int x = locate(i % kGridSize, image.width), y = locate(i / kGridSize, image.height);
    const int value = image.get_gray_value(x, y);
    ++cumulative_counts[value + 1];
    uniform_count += value == image.get_gray_value(x + 2, y) &&
                     value == image.get_gray_value(x + 1, y + 1) &&
                     value == image.get_gray_value(x, y + 2);
  }
  std::partial_sum(cumulative_counts.begin(), cumulative_counts.end(), cumulative_counts.begin());
  int background_count = 0;
  for (int low = 0, span = 2 * params.background_tolerance + 1; low + span <= 256; ++low)
    background_count =
        std::max(background_count, cumulative_counts[low + span] - cumulative_counts[low]);
  return background_count < params.min_background_fraction * kGridSize * kGridSize &&
         uniform_count < params.min_uniform_fraction * kGridSize * kGridSize;
}

bool has_oblique_text(const ReadContext& context, PageState& state, bool has_upright_text,
                      const DetectedLineParams& params) {
  if (has_upright_text && std::abs(state.detection.skew_slope) < params.max_edge_slope)
    return false;
  const nn::TileMask tiles(state.image.pixels.width, state.image.pixels.height, true);
  const Point axis = find_dominant_axis(detect_page_lines(context, state, tiles, params));
  return std::min(axis.x, std::abs(axis.y)) >
         params.max_edge_slope * std::max(axis.x, std::abs(axis.y));
}

void recognize_detected_lines(const ReadContext& context, PageState& state,
                              const DetectedLineParams& params) {
  // The result does not depend on the number of threads, because the batches do not.
  constexpr size_t kFirstBatchSize = 2, kMaxBatchSize = 32;
  constexpr float kSmallTextHeight = 8;
  const image::Image& image = state.image.pixels;
  const bool is_flat_page = state.source == LineSource::kEdges;
  const float text_height =
      estimate_text_height(state.segments, context.params.statistics).value_or(kSmallTextHeight);
  PageWords words(state, std::clamp(static_cast<int>(text_height / 3), 3, 8), params);
  const nn::TileMask tiles =
      is_flat_page && !is_mostly_non_text(state.segments, context.params.statistics)
          ? find_unexplained_tiles(state, words, text_height, params)
          : nn::TileMask(image.width, image.height, true);
  const std::span<const DetectedLine> lines = detect_page_lines(context, state, tiles, params);
  const bool is_text_page = is_flat_page && is_full_page(state.segments, context.params.statistics);
  LineReader reader{image,
                    params,
                    is_flat_page,
                    is_text_page,
                    state.second_stage_use,
                    is_flat_page ? Point{1, 0} : find_dominant_axis(lines)};

  std::vector<DetectedLine> pending(lines.rbegin(), lines.rend()), batch, deferred;
  size_t failure_count = 0;
  size_t max_failure_count =
      is_flat_page ? params.max_flat_page_failure_count : params.max_failure_count;
  float direction_score = 0;
  for (size_t batch_size = kFirstBatchSize; !pending.empty() && failure_count < max_failure_count;
       batch_size = std::min(2 * batch_size, kMaxBatchSize)) {
    // A line that overlaps another is often a duplicate, so it waits for the other's result.
    batch.clear(), deferred.clear();
    for (; !pending.empty() && batch.size() + deferred.size() < batch_size; pending.pop_back()) {
      const DetectedLine& line = pending.back();
      // The edge detector finds single characters of the page's size, so this one is an icon.
      const bool is_icon =
          is_flat_page &&
          line.path.length < params.on_flat_page.min_text_score * line.path.height &&
          line.path.height < params.min_title_height;
      // On a page of text, a second reading of ordinary text is rarely better than the first.
      const bool is_ordinary = is_text_page && line.path.direction.x > kSameDirectionCosine &&
                               line.path.height < params.min_title_height;
      if (is_icon || words.is_covered(line.path, is_ordinary)) continue;
      const auto overlaps_line = [&](const DetectedLine& other) {
        return overlap_lines(line.path, other.path);
      };
      (std::ranges::any_of(batch, overlaps_line) ? deferred : batch).push_back(line);
    }
    pending.insert(pending.end(), deferred.rbegin(), deferred.rend());

    std::vector<RecognizedSegment> segments(batch.size());
    run_stage(context.trace, "recognize", [&] {
      run_with_recognizers(context, batch.size(), [&](recognize::Recognizer& recognizer, size_t i) {
        segments[i] = reader.read_line(recognizer, batch[i]);
      });
      return true;
    });
    for (size_t i = 0; i < batch.size(); ++i) {
      if (segments[i].words.empty()) {
        ++failure_count;
        continue;
      }
      max_failure_count += params.failures_per_line;
      direction_score += segments[i].text_score *
                         compute_dot_product(batch[i].path.direction, reader.page_direction);
      words.add_if_better(std::move(segments[i]), batch[i].path);
    }
    if (direction_score < 0 && !is_flat_page) {
      reader.page_direction = {-reader.page_direction.x, -reader.page_direction.y};
      direction_score = -direction_score;
    }
  }
  words.erase_replaced_words();
  const size_t first_new_index = state.regions.size();
  for (size_t i = first_new_index; i < state.segments.size(); ++i)
    state.regions.push_back(state.segments[i].region);
  enqueue_regions(context, state, trim_crossed_regions(state.segments, first_new_index));
  recognize_pending_regions(context, state);
}

}  // namespace ocrfast::pipeline
