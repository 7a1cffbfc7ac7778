#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "bindings/arrays.h"
#include "bindings/box_caster.h"
#include "bindings/text.h"
#include "layout/line_geometry.h"
#include "layout/reading_order.h"

namespace ocrfast::bindings {
namespace {

layout::LayoutBox make_layout_box(float left, float top, float right, float baseline, float slope,
                                  int word_count) {
  if (!std::isfinite(left + top + right + baseline + slope) || left > right || top > baseline) {
    throw std::invalid_argument(
        py::str("LayoutBox needs finite values with left <= right and top <= baseline, got "
                "left={}, top={}, right={}, baseline={}, slope={}")
            .format(left, top, right, baseline, slope));
  }
  return {left, top, right, baseline, slope, word_count};
}

}  // namespace

void bind_layout(py::module_& module) {
  using layout::Baseline, layout::LayoutBox, layout::LayoutLine;
  using Boxes = std::vector<Box>;
  py::class_<LayoutBox>(module, "LayoutBox")
      .def(py::init(&make_layout_box), py::arg("left"), py::arg("top"), py::arg("right"),
           py::arg("baseline"), py::arg("slope") = 0, py::arg("word_count") = 1);
  py::class_<LayoutLine>(module, "LayoutLine")
      .def_readonly("segment_indices", &LayoutLine::segment_indices)
      .def_readonly("block_index", &LayoutLine::block_index);
  module.def(
      "analyze_layout",
      [](const std::vector<LayoutBox>& boxes) {
        py::gil_scoped_release unlocked;
        return layout::analyze_layout(boxes);
      },
      py::arg("boxes"));

  // These take microseconds, so they keep the GIL.
  py::class_<Baseline>(module, "Baseline")
      .def_readonly("slope", &Baseline::slope)
      .def_readonly("offset", &Baseline::offset);
  module.def(
      "fit_baseline",
      [](const py::str& text, const Boxes& char_boxes, const Box& line_box, int quarter_turns) {
        return layout::fit_baseline(to_text(text), char_boxes, line_box, quarter_turns);
      },
      py::arg("text"), py::arg("char_boxes"), py::arg("line_box"), py::arg("quarter_turns"));
  module.def(
      "group_rows",
      [](const Boxes& line_boxes, int quarter_turns) {
        return layout::group_rows(line_boxes, quarter_turns);
      },
      py::arg("line_boxes"), py::arg("quarter_turns"));
  module.def(
      "compute_word_gaps",
      [](const Boxes& word_boxes) { return layout::compute_word_gaps(word_boxes); },
      py::arg("word_boxes"));
  module.def(
      "count_gap_spaces",
      [](const Boxes& word_boxes, int char_count, int quarter_turns) {
        return layout::count_gap_spaces(word_boxes, char_count, quarter_turns);
      },
      py::arg("word_boxes"), py::arg("char_count"), py::arg("quarter_turns"));
}

}  // namespace ocrfast::bindings
