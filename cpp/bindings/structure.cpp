// The structure of a finished page: its tables, its aligned text and its logical elements.
#include <vector>

#include "bindings/arrays.h"
#include "bindings/text.h"
#include "layout/aligned_text.h"
#include "layout/document.h"
#include "layout/tables.h"
#include "layout/text_properties.h"
#include "layout/word_frames.h"

namespace ocrfast::bindings {
namespace {

std::vector<py::list> list_table_rows(const layout::Table& table) {
  std::vector<py::list> rows(table.row_count);
  for (py::list& row : rows)
    for (int i = 0; i < table.column_count; ++i) row.append(py::str());
  for (const layout::TableCell& cell : table.cells) rows[cell.row][cell.column] = to_str(cell.text);
  return rows;
}

py::list list_word_frames(const Page& page) {
  py::list frames;
  for (const auto& [origin, advance, em, is_slanted] : layout::compute_word_frames(page))
    frames.append(py::make_tuple(origin.x, origin.y, advance.x, advance.y, em.x, em.y, is_slanted));
  return frames;
}

}  // namespace

void bind_structure(py::module_& module) {
  using layout::DocumentElement, layout::ElementKind, layout::PageWords, layout::Table,
      layout::TableCell;
  const py::call_guard<py::gil_scoped_release> unlocked;
  py::class_<TableCell>(module, "TableCell")
      .def_property_readonly("text", [](const TableCell& cell) { return to_str(cell.text); })
      .def_readonly("word_indices", &TableCell::word_indices)
      .def_readonly("row", &TableCell::row)
      .def_readonly("column", &TableCell::column)
      .def_readonly("row_span", &TableCell::row_span)
      .def_readonly("column_span", &TableCell::column_span);
  py::class_<Table>(module, "Table")
      .def_readonly("cells", &Table::cells)
      .def_readonly("row_count", &Table::row_count)
      .def_readonly("column_count", &Table::column_count)
      .def("list_rows", list_table_rows);
  py::class_<DocumentElement>(module, "DocumentElement")
      .def_property_readonly("kind",
                             [](const DocumentElement& element) {
                               constexpr const char* kNames[] = {"paragraph", "heading",
                                                                 "list_item", "code", "table"};
                               return kNames[static_cast<int>(element.kind)];
                             })
      .def_property_readonly("lines",
                             [](const DocumentElement& element) {
                               py::list lines;
                               for (const Text& line : element.lines) lines.append(to_str(line));
                               return lines;
                             })
      .def_readonly("level", &DocumentElement::level)
      .def_readonly("marker", &DocumentElement::marker)
      .def_readonly("table", &DocumentElement::table);
  module.def(
      "find_tables", [](const Page& page) { return layout::find_tables(PageWords(page)); },
      py::arg("page"), unlocked);
  module.def(
      "analyze_document",
      [](const Page& page) { return layout::analyze_document(PageWords(page)); }, py::arg("page"),
      unlocked);
  module.def(
      "align_page",
      [](const Page& page) {
        Text text;
        {
          py::gil_scoped_release released;
          text = layout::align_page(PageWords(page));
        }
        return to_str(text);
      },
      py::arg("page"));
  module.def(
      "needs_space",
      [](const py::str& before, const py::str& after) {
        return layout::needs_space(to_text(before), to_text(after));
      },
      py::arg("before"), py::arg("after"));
  module.def("compute_word_frames", list_word_frames, py::arg("page"));
}

}  // namespace ocrfast::bindings
