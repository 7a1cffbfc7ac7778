// Finds the vertical ranges of a region in which its text is set in columns.
#pragma once

#include <span>
#include <vector>

#include "layout/channels.h"
#include "layout/columns.h"
#include "layout/layout_box.h"
#include "layout/line_grouping.h"
#include "layout/rules.h"

namespace ocrfast::layout {

/// Distances are in text heights unless a field gives another unit.
struct SectionParams {
  /// Horizontal gap above which two boxes can be separated by a gutter.
  float min_gutter_width = 0.7f;
  /// The same over more than `min_tall_height`, where the jitter of the edges accumulates.
  float min_tall_gutter_width = 0.45f, min_tall_height = 18;
  /// A vertical gap above this, across the whole region, ends its columns.
  float max_vertical_gap = 9;
  /// A horizontal rule ends the gutters that it crosses by more than this.
  float rule_overhang = 2;
  /// A gap between lines is wide if it exceeds the usual one by this much.
  float wide_gap_excess = 0.55f;
  /// In a line with wide gaps above and below, horizontal gaps up to this are word gaps.
  float max_heading_word_gap = 1.6f;
  /// A first or last line is a running header or footer if its gap to the columns exceeds this,
  float min_header_gap = 2.5f;
  /// and exceeds the usual gap by this much.
  float header_gap_excess = 1.2f;
  /// Text that is taller than this is a title.
  float min_title_height = 1.6f;
  /// A line belongs to a column if it starts or is centered within this distance of it.
  float alignment_tolerance = 3;
  /// A first line consists of the columns' own headings if they start within this distance of them.
  float heading_tolerance = 0.6f;
  /// A right column of at most this many lines, such as an address, ends the section.
  int max_note_line_count = 5;
  /// A line that is taller than this multiple of its median box is several lines.
  float max_line_height = 1.6f;
  /// Most lines that are removed from each end of a section.
  int max_trimmed_line_count = 4;
  /// An inset has text on both sides within this vertical distance, and at least this far away.
  float inset_row_tolerance = 1.2f, min_inset_margin = 1.1f;
  /// If set, text between two horizontal rules is a table row, and is never split into columns,
  bool keeps_ruled_rows = false;
  /// provided that the rules are at most this far apart.
  float max_ruled_row_height = 20;
  /// The search ends after each box was examined this often on average, which keeps it linear.
  int max_visits_per_box = 24;

  ChannelParams channels{};
  ColumnParams columns{};
  LineGroupingParams lines{};
};

/// Boxes with the same vertical extent.
struct Section {
  std::vector<BoxIndices> columns;  ///< From the left. There is one if no gutter was found.
  BoxIndices insets{};              ///< Captions and pull quotes around which the columns flow.
};

/// Divides the boxes at `indices` into sections, from the top.
std::vector<Section> split_sections(std::span<const LayoutBox> boxes, BoxIndices indices,
                                    const LayoutRules& rules, const SectionParams& params);

}  // namespace ocrfast::layout
