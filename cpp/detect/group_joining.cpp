#include "detect/group_joining.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "core/cancellation.h"
#include "detect/spatial_index.h"

namespace ocrfast::detect {
namespace {

/// Shorter groups are punctuation or noise, judging by the page's text if it has any.
float compute_legible_height(std::span<const ComponentGroup> groups, const JoiningParams& params,
                             const WordShapeParams& word_params) {
  const std::optional<float> text_height = estimate_text_height(groups, word_params);
  if (!text_height) return params.max_legible_height_pixels;
  return std::clamp(params.legible_height_fraction * *text_height, params.min_legible_height_pixels,
                    params.max_legible_height_pixels);
}

/// A weighted least-squares line through the groups of a segment, regularized toward the slope of
/// the page.
class BaselineFit {
 public:
  BaselineFit(float page_slope, double page_slope_weight)
      : page_slope_(page_slope), page_slope_weight_(page_slope_weight) {}

  void add_group(const ComponentGroup& group) {
    const double weight = group.area, x = group.center_x(), y = group.bottom;
    const double variance = static_cast<double>(group.width()) * group.width() / 12;
    weight_sum_ += weight, x_sum_ += weight * x, y_sum_ += weight * y;
    height_sum_ += weight * group.height();
    xx_sum_ += weight * (x * x + variance), xy_sum_ += weight * (x * y + variance * group.slope);
  }

  /// Sets the slope, top and bottom of `segment`.
  void update_segment(ComponentGroup& segment) const {
    const double height = height_sum_ / weight_sum_, prior = page_slope_weight_ * height * height;
    const double mean_x = x_sum_ / weight_sum_, mean_y = y_sum_ / weight_sum_;
    const double slope = (xy_sum_ / weight_sum_ - mean_x * mean_y + prior * page_slope_) /
                         (xx_sum_ / weight_sum_ - mean_x * mean_x + prior);
    segment.slope = static_cast<float>(slope);
    segment.bottom = static_cast<float>(mean_y + slope * (segment.center_x() - mean_x));
    segment.top = segment.bottom - static_cast<float>(height);
  }

 private:
  double page_slope_, page_slope_weight_;
  double weight_sum_ = 0, x_sum_ = 0, y_sum_ = 0, xx_sum_ = 0, xy_sum_ = 0, height_sum_ = 0;
};

/// `direction` is 1 for rightward growth and -1 for leftward growth throughout.
class GroupJoiner {
 public:
  GroupJoiner(std::span<const ComponentGroup> groups, float page_slope, int width, int height,
              const JoiningParams& params, const WordShapeParams& word_params)
      : params_(params),
        word_params_(word_params),
        groups_(groups),
        index_(groups, width, height),
        is_joined_(groups.size()),
        page_slope_(page_slope),
        legible_height_(compute_legible_height(groups, params, word_params)) {}

  /// Grows a segment from each group that is still free, in the order of the groups.
  std::vector<ComponentGroup> build_segments() {
    std::vector<ComponentGroup> segments;
    for (size_t i = 0; i < groups_.size(); ++i) {
      if (is_joined_[i] || groups_[i].height() < params_.min_seed_height_pixels ||
          groups_[i].has_only_rules() || has_rule_shape(groups_[i])) {
        continue;
      }
      throw_if_cancelled();
      is_joined_[i] = true;
      ComponentGroup segment = groups_[i];
      grow_segment(segment);
      // A dot leader lowers the density of a line that starts with a word.
      const bool has_word =
          segment.stroke_count >= params_.min_word_stroke_count &&
          static_cast<float>(segment.area) > params_.min_word_area_per_row * segment.height();
      if (has_word || is_dense(segment, word_params_)) segments.push_back(segment);
    }
    return segments;
  }

 private:
  bool has_rule_shape(const ComponentGroup& group) const {
    return group.height() > params_.min_rule_aspect_ratio * static_cast<float>(group.width()) +
                                params_.rule_height_offset_pixels;
  }

  void grow_segment(ComponentGroup& segment) {
    BaselineFit fit(page_slope_, params_.page_slope_weight);
    fit.add_group(segment);
    fit.update_segment(segment);
    const float max_distance = params_.max_gap * segment.height();
    for (int i : find_candidates(segment, segment.left, segment.right)) {
      absorb_if_inside(segment, i);
    }
    for (int direction : {1, -1}) {
      for (bool has_grown = true; has_grown;) {
        const auto end = static_cast<float>(direction > 0 ? segment.right : segment.left);
        std::vector<int> candidates =
            find_candidates(segment, end - max_distance, end + max_distance);
        std::ranges::sort(candidates, {}, [&](int i) {
          return std::pair(direction > 0 ? groups_[i].left : -groups_[i].right, i);
        });
        const int previous_width = segment.width();
        for (int i : candidates) {
          if (absorb_if_inside(segment, i)) continue;
          if (is_separator(segment, groups_[i], direction)) break;
          if (!is_continuation(segment, groups_[i], direction)) continue;
          extend_segment(segment, i, fit);
          for (int other : find_candidates(segment, groups_[i].left, groups_[i].right)) {
            absorb_if_inside(segment, other);
          }
          break;
        }
        has_grown = segment.width() > previous_width;
      }
    }
  }

  /// A group that could be a line of the page is not a fragment of a much taller segment. A single
  /// vertical edge can be: each end of a large minus sign produces one.
  bool is_separate_line(const ComponentGroup& group, const ComponentGroup& segment) const {
    const float height = group.height();
    if (group.stroke_count <= 1 &&
        static_cast<float>(group.width()) < params_.max_single_edge_aspect_ratio * height) {
      return false;
    }
    return height > legible_height_ && height < params_.max_separate_line_height * segment.height();
  }

  /// Returns the free groups near the rows of `segment` between columns `left` and `right`.
  std::vector<int> find_candidates(const ComponentGroup& segment, float left, float right) {
    std::vector<int> candidates;
    const float margin = params_.vertical_margin * segment.height();
    const float top = std::min(segment.get_top_at(left), segment.get_top_at(right));
    const float bottom = std::max(segment.get_bottom_at(left), segment.get_bottom_at(right));
    index_.visit_nearby(left, top - margin, right, bottom + margin, [&](int i) {
      if (!is_joined_[i] && !is_separate_line(groups_[i], segment)) candidates.push_back(i);
    });
    return candidates;
  }

  /// Returns whether the group now belongs to a segment.
  bool absorb_if_inside(const ComponentGroup& segment, int group_index) {
    const ComponentGroup& group = groups_[group_index];
    const float x = group.center_x(), margin = params_.vertical_margin * segment.height();
    if (group.left >= segment.left && group.right <= segment.right &&
        group.top > segment.get_top_at(x) - margin &&
        group.bottom < segment.get_bottom_at(x) + margin) {
      is_joined_[group_index] = true;
    }
    return is_joined_[group_index];
  }

  /// Whether `group` is a vertical rule beyond the end of `segment`, between two cells.
  bool is_separator(const ComponentGroup& segment, const ComponentGroup& group,
                    int direction) const {
    const float x = group.center_x();
    return group.has_only_rules() &&
           group.height() > params_.min_separator_height * segment.height() &&
           (direction > 0 ? group.left >= segment.right : group.right <= segment.left) &&
           group.top < segment.get_top_at(x) && group.bottom > segment.get_bottom_at(x);
  }

  bool is_continuation(const ComponentGroup& segment, const ComponentGroup& group, int direction) {
    if (direction > 0 ? group.right <= segment.right : group.left >= segment.left) return false;
    const int end = direction > 0 ? segment.right : segment.left;
    const int start = direction > 0 ? group.left : group.right;
    const float height = segment.height(), gap = static_cast<float>((start - end) * direction);
    const float ascent = (segment.get_top_at(start) - group.get_top_at(start)) / height;
    const float descent = (group.get_bottom_at(start) - segment.get_bottom_at(start)) / height;
    if (ascent > params_.max_ascent || descent > params_.max_descent ||
        ascent + descent > params_.max_protrusion || ascent < -params_.max_top_inset ||
        descent < -params_.max_bottom_inset) {
      return false;
    }
    const bool is_narrow_gap = gap < params_.gutter.min_width * height;
    if (group.height() < params_.punctuation.max_height * height) {
      if (is_superscript(group, height, gap, ascent, descent)) return true;
      return is_punctuation(group, height, gap, ascent, descent) &&
             (is_narrow_gap || !is_gutter(segment, end, start));
    }
    if (std::abs(descent) > params_.alignment_tolerance &&
        std::abs(ascent) > params_.alignment_tolerance) {
      return false;
    }
    return is_narrow_gap || (gap < params_.max_gap * height && !is_gutter(segment, end, start));
  }

  /// Quotation marks and footnote numbers are aligned with the top of the line.
  bool is_superscript(const ComponentGroup& group, float line_height, float gap, float ascent,
                      float descent) const {
    const PunctuationParams& params = params_.punctuation;
    return std::abs(ascent) < params.superscript_top_tolerance &&
           descent < -params.min_superscript_rise &&
           group.height() > params.min_superscript_height * line_height &&
           group.width() < params.max_superscript_width * line_height &&
           gap < params.max_superscript_gap * line_height;
  }

  bool is_punctuation(const ComponentGroup& group, float line_height, float gap, float ascent,
                      float descent) const {
    const PunctuationParams& params = params_.punctuation;
    const bool is_small_text = group.stroke_count > params.max_stroke_count &&
                               group.height() > params.max_height_pixels &&
                               is_dense(group, word_params_);
    if (group.width() > params.max_width * line_height || descent > params.max_descent ||
        group.height() < params.min_height * line_height || is_small_text) {
      return false;
    }
    const bool is_at_edge = descent < -params.edge_inset || ascent < -params.edge_inset;
    return gap < (is_at_edge ? params.max_edge_gap : params.max_gap) * line_height;
  }

  /// Whether the lines above or below have a gap between the same columns, followed by text.
  bool is_gutter(const ComponentGroup& segment, int end, int start) {
    const GutterParams& params = params_.gutter;
    const int left = std::min(end, start), right = std::max(end, start);
    const float height = segment.height(), y = segment.get_top_at(right) + height / 2;
    const float max_distance = params.max_distance * height;
    const float tolerance = params.alignment_tolerance * height;
    float clear_above = max_distance, clear_below = max_distance;
    std::vector<float> aligned_offsets;
    index_.visit_nearby(left, y - max_distance, right + height, y + max_distance, [&](int i) {
      const ComponentGroup& group = groups_[i];
      const float dy = group.get_top_at(right) + group.height() / 2 - y;
      if (group.height() < params.min_group_height * height ||
          std::abs(dy) < params.min_distance * height || has_rule_shape(group)) {
        return;
      }
      const float edge = static_cast<float>(right) - segment.slope * dy;
      if (std::abs(static_cast<float>(group.left) - edge) < tolerance) {
        aligned_offsets.push_back(dy);
      }
      if (group.left < edge - tolerance && group.right > edge - params.min_clearance * height) {
        float& clear = dy < 0 ? clear_above : clear_below;
        clear = std::min(clear, std::abs(dy));
      }
    });
    const auto is_in_clear_range = [&](float dy) { return -clear_above < dy && dy < clear_below; };
    return std::ranges::count_if(aligned_offsets, is_in_clear_range) >=
           params.min_aligned_group_count;
  }

  void extend_segment(ComponentGroup& segment, int group_index, BaselineFit& fit) {
    const ComponentGroup& group = groups_[group_index];
    is_joined_[group_index] = true;
    const float previous_center = segment.center_x();
    segment.left = std::min(segment.left, group.left);
    segment.right = std::max(segment.right, group.right);
    const float y_offset = segment.slope * (segment.center_x() - previous_center);
    segment.top += y_offset, segment.bottom += y_offset;
    segment.area += group.area;
    if (group.height() > params_.min_fitted_height * segment.height() &&
        group.stroke_count >= params_.min_fitted_stroke_count) {
      fit.add_group(group);
      fit.update_segment(segment);
      segment.stroke_count += group.stroke_count;
    }
  }

  const JoiningParams& params_;
  const WordShapeParams& word_params_;
  std::span<const ComponentGroup> groups_;
  SpatialIndex index_;
  std::vector<bool> is_joined_;
  float page_slope_, legible_height_;
};

}  // namespace

std::vector<ComponentGroup> join_groups(std::vector<ComponentGroup> groups, float page_slope,
                                        int width, int height, const JoiningParams& params,
                                        const WordShapeParams& word_params) {
  // Long lines start first, so that fragments join lines rather than each other. A frame or a
  // photograph has many edge pixels too, but few for its height.
  std::ranges::stable_sort(groups, std::greater(), [&](const ComponentGroup& group) {
    if (group.height() < params.min_seed_height_pixels) return 0.0f;
    return static_cast<float>(group.area) / group.height() *
           (group.stroke_count >= params.min_seed_stroke_count ? 1 : params.sparse_seed_weight);
  });
  throw_if_cancelled();
  return GroupJoiner(groups, page_slope, width, height, params, word_params).build_segments();
}

}  // namespace ocrfast::detect
