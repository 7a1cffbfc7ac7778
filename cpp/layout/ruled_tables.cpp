#include "layout/ruled_tables.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <iterator>
#include <numeric>
#include <optional>

namespace ocrfast::layout {
namespace {

/// Returns the bounding boxes of the connected components of crossing rules.
std::vector<Grid> find_crossing_components(const LayoutRules& rules, float min_arm_length) {
  const size_t row_count = rules.horizontal.size();
  std::vector<size_t> parents(row_count + rules.vertical.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto find_root = [&](size_t i) {
    while (parents[i] != i) i = parents[i] = parents[parents[i]];
    return i;
  };
  std::vector<std::optional<Grid>> grids(parents.size());
  for (size_t row = 0; row < row_count; ++row) {
    for (size_t column = 0; column < rules.vertical.size(); ++column) {
      const LayoutRule &horizontal = rules.horizontal[row], &vertical = rules.vertical[column];
      if (!have_intersection(horizontal, vertical, min_arm_length)) continue;
      const size_t root = find_root(row), other = find_root(row_count + column);
      Grid grid{horizontal.extent, vertical.extent};
      for (size_t i : {root, other}) {
        if (grids[i])
          grid.x_range.include(grids[i]->x_range), grid.y_range.include(grids[i]->y_range);
        grids[i].reset();
      }
      parents[other] = root, grids[root] = grid;
    }
  }
  std::vector<Grid> components;
  for (const std::optional<Grid>& grid : grids)
    if (grid) components.push_back(*grid);
  return components;
}

/// Whether a rule within `x_range` covers all of `y_range` but `tolerance`.
bool has_vertical_rule(const LayoutRules& rules, Interval x_range, Interval y_range,
                       float tolerance) {
  return std::ranges::any_of(select_rules(rules.vertical, x_range), [&](const LayoutRule& rule) {
    return rule.extent.compute_overlap(y_range) > y_range.length() - tolerance;
  });
}

/// Widens the grid to the rules at its top and bottom, if they and two sides form a frame. The
/// crossing rules may be only those under the groups of a header.
void widen_grid(const LayoutRules& rules, Grid& grid, float tolerance) {
  const auto find_border = [&](float y) {
    Interval extent = grid.x_range;
    for (const LayoutRule& rule : select_rules(rules.horizontal, {y - tolerance, y + tolerance}))
      if (rule.extent.contains(grid.x_range.center())) extent.include(rule.extent);
    return extent;
  };
  const Interval top = find_border(grid.y_range.start), bottom = find_border(grid.y_range.end);
  if (std::abs(top.start - bottom.start) < tolerance &&
      std::abs(top.end - bottom.end) < tolerance &&
      has_vertical_rule(rules, {top.start - tolerance, top.start + tolerance}, grid.y_range,
                        tolerance)) {
    grid.x_range = top;
  }
}

/// Adds the rows above or below that the grid's vertical rules do not enter: a filled header, or
/// the rows beyond a heading that spans all columns.
void extend_grid(const PageWords& page, Grid& grid, bool is_upward, float text_height,
                 const GridParams& params, const PhraseParams& phrase_params) {
  const float tolerance = params.end_tolerance * text_height;
  std::vector<float> positions;
  for (const LayoutRule& rule : page.rules.horizontal) {
    if (std::abs(rule.extent.start - grid.x_range.start) < tolerance &&
        std::abs(rule.extent.end - grid.x_range.end) < tolerance) {
      positions.push_back(rule.position);
    }
  }
  if (is_upward) std::ranges::reverse(positions);
  float& end = is_upward ? grid.y_range.start : grid.y_range.end;
  float previous = end;
  const Interval inside{grid.x_range.start + tolerance, grid.x_range.end - tolerance};
  const Interval left_side{grid.x_range.start - tolerance, inside.start};
  const bool has_frame = has_vertical_rule(page.rules, left_side, grid.y_range, text_height);
  for (float y : positions) {
    if ((is_upward ? previous - y : y - previous) < text_height) continue;
    const Grid band{grid.x_range, {std::min(y, previous), std::max(y, previous)}};
    if (band.y_range.length() > params.max_added_row_height * text_height) break;
    BoxIndices words;
    std::ranges::copy_if(page.upright_indices, std::back_inserter(words),
                         [&](int i) { return band.contains(page.boxes[i]); });
    if (words.empty()) break;
    const std::vector<PhraseRow> rows = group_phrases(page, words, phrase_params).rows;
    const auto column_row_count =
        std::ranges::count_if(rows, [](const PhraseRow& row) { return row.phrases.size() > 1; });
    const bool is_framed = has_vertical_rule(page.rules, left_side, band.y_range, text_height);
    const bool is_divided = has_vertical_rule(page.rules, inside, band.y_range, text_height);
    if (has_frame && !is_framed && !is_divided) break;
    const bool is_narrow = std::ranges::all_of(rows, [&](const PhraseRow& row) {
      return row.phrases.back().box.width() < grid.x_range.length() / 2;
    });
    if (is_divided || (is_narrow && 2 * column_row_count >= std::ssize(rows))) {
      end = y;
    } else if (rows.size() > 1 || !(is_framed || band.y_range.length() < 3 * text_height)) {
      break;
    }
    previous = y;
  }
}

}  // namespace

std::vector<Grid> find_grids(const PageWords& page, const LayoutRules& rules,
                             const GridParams& params, const PhraseParams& phrase_params) {
  const float text_height = compute_text_height(page.boxes, page.upright_indices);
  std::vector<Grid> components =
      find_crossing_components(rules, params.min_arm_length * text_height);
  std::ranges::sort(components, {}, [](const Grid& grid) { return grid.y_range.start; });
  std::vector<Grid> grids;
  for (Grid& grid : components) {
    widen_grid(rules, grid, params.end_tolerance * text_height);
    const auto same_table = std::ranges::find_if(grids, [&](const Grid& other) {
      return other.y_range.compute_overlap(grid.y_range) > -text_height / 2 &&
             other.x_range.compute_overlap(grid.x_range) >
                 std::max(other.x_range.length(), grid.x_range.length()) / 2;
    });
    for (const bool is_upward : {true, false})
      extend_grid(page, grid, is_upward, text_height, params, phrase_params);
    if (same_table == grids.end()) {
      grids.push_back(grid);
    } else {
      same_table->x_range.include(grid.x_range), same_table->y_range.include(grid.y_range);
    }
  }
  std::ranges::stable_sort(grids, std::greater{}, [](const Grid& grid) {
    return grid.x_range.length() * grid.y_range.length();
  });
  return grids;
}

}  // namespace ocrfast::layout
