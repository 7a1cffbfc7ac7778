#include "layout/aligned_text.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

constexpr TextView kTypographicCharacters = U"‘’“”–—−", kAsciiEquivalents = U"''\"\"---";

/// Text with single spaces, at a horizontal position in character widths.
struct TextRun {
  Text text;
  Interval columns;
  int row;
  bool is_on_grid;
  bool is_right_aligned = false;
  float anchor = 0;  ///< The position of its aligned edge.
};

/// Returns the column of the character at `position`, as the median of the estimates from up to
/// three characters in `direction`, since a single box may be misplaced.
float estimate_column(const std::vector<float>& columns, size_t position, int direction) {
  std::vector<float> estimates;
  for (int i = 0; i < 3 && position < columns.size(); ++i, position += direction)
    estimates.push_back(columns[position] - static_cast<float>(i * direction));
  return estimates.size() == 3 ? compute_quantile(estimates, 0.5f) : estimates[0];
}

void append_grid_runs(const PageWords& page, const BoxIndices& line, const CharacterGrid& grid,
                      int row, const AlignedTextParams& params, std::vector<TextRun>& runs) {
  float last_column = 0;
  for (int index : line) {
    const Text& text = page.words[index]->text;
    std::vector<float> columns;
    for (size_t i = 0; i < text.size(); ++i) {
      const auto width = static_cast<float>(count_display_columns(TextView(text).substr(i, 1)));
      columns.push_back(grid.to_column(page.get_character_x(index, i)) - (width - 1) / 2);
    }
    if (text.empty()) continue;
    const bool is_narrow = count_display_columns(text) == std::ssize(text);
    const float first_column = is_narrow ? estimate_column(columns, 0, 1) : columns[0];
    const float distance = first_column - last_column;
    if (index == line[0] || distance > 2.5f) {
      const float start = std::round(first_column);
      runs.push_back({{}, {start, start}, row, true});
    } else if (distance > 1 + params.spacing_tolerance) {
      runs.back().text += U' ';
    }
    for (size_t i = 0; i < text.size(); ++i) {
      const float min_distance = 2 - params.spacing_tolerance;
      if (is_narrow && i > 0 && columns[i] - columns[i - 1] > min_distance &&
          estimate_column(columns, i, 1) - estimate_column(columns, i - 1, -1) > min_distance) {
        runs.back().text += U' ';
      }
      const size_t position = kTypographicCharacters.find(text[i]);
      runs.back().text += position == TextView::npos ? text[i] : kAsciiEquivalents[position];
    }
    last_column = is_narrow ? estimate_column(columns, text.size() - 1, -1) : columns.back() + 1;
    runs.back().columns.end = std::round(last_column) + 1;
  }
}

void append_proportional_runs(const PageWords& page, const BoxIndices& line,
                              const CharacterGrid& grid, int row, float min_gap,
                              std::vector<TextRun>& runs) {
  float right = 0;
  for (int index : line) {
    const LayoutBox& box = page.boxes[index];
    const Interval columns{grid.to_column(box.left) + 0.5f, grid.to_column(box.right) + 0.5f};
    if (index == line[0] || box.left - right > min_gap * box.height()) {
      runs.push_back({page.words[index]->text, columns, row, false});
    } else {
      runs.back().text += U' ' + page.words[index]->text;
      runs.back().columns.include(columns);
    }
    right = box.right;
  }
}

float compute_mean_advance(const PageWords& page, const BoxIndices& indices) {
  float width = 0, column_count = 0;
  for (int i : indices) {
    width += page.boxes[i].width();
    column_count += static_cast<float>(count_display_columns(page.words[i]->text));
  }
  return std::max(width / std::max(column_count, 1.0f), 2.0f);
}

/// Sets the anchors: the right edge of a number that shares it with more runs than its left edge.
void choose_anchors(std::vector<TextRun>& runs, float tolerance) {
  std::vector<float> starts, ends;
  for (const TextRun& run : runs)
    starts.push_back(run.columns.start), ends.push_back(run.columns.end);
  std::ranges::sort(starts), std::ranges::sort(ends);
  const auto count_near = [&](const std::vector<float>& edges, float x) {
    return std::ranges::upper_bound(edges, x + tolerance) -
           std::ranges::lower_bound(edges, x - tolerance);
  };
  for (size_t i = 0; i < runs.size(); ++i) {
    TextRun& run = runs[i];
    run.is_right_aligned =
        !run.is_on_grid && is_numeric(run.text) &&
        count_near(ends, run.columns.end) > count_near(starts, run.columns.start);
    run.anchor = run.is_right_aligned ? run.columns.end : run.columns.start;
    // The runs of a row must be placed in order.
    if (i > 0 && runs[i - 1].row == run.row)
      run.anchor = std::max(run.anchor, runs[i - 1].anchor + 2 * tolerance);
  }
}

/// Places the runs from the left. Runs with the same anchor get the same column, which moves right
/// if the text before one of them needs more columns.
std::vector<Text> place_runs(std::vector<TextRun> runs, size_t row_count, float tolerance) {
  constexpr int kMinSpaceCount = 2;
  choose_anchors(runs, tolerance);
  const bool has_grid = std::ranges::any_of(runs, &TextRun::is_on_grid);
  float origin = std::numeric_limits<float>::infinity();
  for (const TextRun& run : runs)
    if (run.is_on_grid == has_grid) origin = std::min(origin, run.columns.start);
  std::ranges::stable_sort(runs, {}, &TextRun::anchor);
  std::vector<Text> rows(row_count);
  std::vector<int> lengths(row_count);
  const auto get_offset = [](const TextRun& run) {
    return run.is_right_aligned ? count_display_columns(run.text) : 0;
  };
  for (auto first = runs.begin(), end = first; first != runs.end(); first = end) {
    int column = static_cast<int>(std::lround(first->anchor - origin));
    for (; end != runs.end() && end->anchor - first->anchor < tolerance &&
           end->is_on_grid == first->is_on_grid;
         ++end) {
      const int length = lengths[end->row];
      column = std::max(column, length + (length > 0) * kMinSpaceCount + get_offset(*end));
    }
    for (const TextRun& run : std::span(first, end)) {
      const int start = column - get_offset(run);
      rows[run.row].append(start - lengths[run.row], U' ').append(run.text);
      lengths[run.row] = start + count_display_columns(run.text);
    }
  }
  return rows;
}

std::vector<Text> insert_blank_lines(std::vector<Text> rows, const PageWords& page,
                                     const std::vector<BoxIndices>& lines,
                                     const AlignedTextParams& params) {
  std::vector<float> spacings, heights;
  for (size_t i = 1; i < lines.size(); ++i) {
    heights.push_back(compute_text_height(page.boxes, lines[i]));
    spacings.push_back(compute_median(page.boxes, lines[i], &LayoutBox::baseline) -
                       compute_median(page.boxes, lines[i - 1], &LayoutBox::baseline));
  }
  if (spacings.empty()) return rows;
  std::vector<float> scratch = spacings;
  const float height = compute_quantile(heights, 0.5f);
  const float line_spacing =
      std::clamp(compute_quantile(scratch, params.line_spacing_quantile),
                 params.min_line_spacing * height, params.max_line_spacing * height);
  std::vector<Text> result{std::move(rows[0])};
  for (size_t i = 1; i < rows.size(); ++i) {
    const int blank_count = static_cast<int>(std::lround(spacings[i - 1] / line_spacing)) - 1;
    result.resize(result.size() + std::clamp(blank_count, 0, params.max_blank_line_count));
    result.push_back(std::move(rows[i]));
  }
  return result;
}

}  // namespace

std::vector<Text> align_words(const PageWords& page, const BoxIndices& indices,
                              const AlignedTextParams& params) {
  if (indices.empty()) return {};
  const std::vector<BoxIndices> lines = group_lines(page.boxes, indices, params.phrases.lines);
  const std::optional<CharacterGrid> grid = fit_character_grid(page, indices, params.grid);
  const CharacterGrid scale = grid.value_or(CharacterGrid{compute_mean_advance(page, indices), 0});
  const float min_gap = compute_min_phrase_gap(page, lines, params.phrases);
  std::vector<TextRun> runs;
  for (int row = 0; row < std::ssize(lines); ++row) {
    if (grid && is_on_grid(page, lines[row], *grid, params.grid)) {
      append_grid_runs(page, lines[row], *grid, row, params, runs);
    } else {
      append_proportional_runs(page, lines[row], scale, row, min_gap, runs);
    }
  }
  return insert_blank_lines(place_runs(std::move(runs), lines.size(), params.column_tolerance),
                            page, lines, params);
}

Text align_page(const PageWords& page, const AlignedTextParams& params) {
  std::vector<Text> lines = align_words(page, page.upright_indices, params);
  bool needs_blank_line = !lines.empty();
  for (size_t i = 0; i < page.lines.size(); ++i) {
    if (page.is_upright(page.page.lines[i])) continue;
    if (std::exchange(needs_blank_line, false)) lines.emplace_back();
    lines.push_back(make_phrase(page, page.lines[i]).text);
  }
  Text text;
  for (const Text& line : lines) (&line == lines.data() ? text : text += U'\n') += line;
  return text;
}

}  // namespace ocrfast::layout
