// Divides a page into zones: areas without columns, whose lines are read from top to bottom.
#pragma once

#include <span>
#include <vector>

#include "layout/layout_box.h"
#include "layout/panels.h"
#include "layout/rules.h"
#include "layout/sections.h"

namespace ocrfast::layout {

struct ZoneParams {
  /// Nesting depth of sections. Real pages nest far less; the bound keeps the time near linear.
  int max_depth = 12;
  /// A column is deskewed again if its lines slope by more than this, as in a book's two pages.
  float min_column_slope = 0.006f;

  /// A box that is taller than this many text heights is printed over the page, like a watermark
  /// or a stamp, if it overlaps at least this many others.
  float min_overprint_height = 3;
  int min_overprinted_box_count = 3;

  /// The margins of a zone with at least this many boxes are straightened,
  int min_shear_box_count = 24;
  /// by a shear of at most this dx/dy, in steps that move its ends by `shear_step` text heights,
  float max_shear = 0.03f, shear_step = 0.3f;
  /// if that improves the alignment of its left edges by this factor.
  float min_shear_gain = 1.15f;

  SectionParams sections{};
  PanelParams panels{};
};

/// Returns the zones of the boxes at `indices` in reading order. Deskews the boxes of each column
/// that has a slope of its own, in place.
std::vector<BoxIndices> split_zones(std::span<LayoutBox> boxes, BoxIndices indices,
                                    const LayoutRules& rules, const ZoneParams& params);

}  // namespace ocrfast::layout
