// Pages and the values between stages. A page's words become Python objects only on request.
#include <array>
#include <bit>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bindings/arrays.h"
#include "bindings/box_caster.h"
#include "bindings/text.h"
#include "core/page.h"
#include "core/segment.h"

namespace ocrfast::bindings {
namespace {

/// Defines a named tuple type. Its instances cost far less to create than those of a py::class_.
template <class... Names>
py::object define_record(py::module_& module, const char* qualified_name, Names... field_names) {
  PyStructSequence_Field fields[] = {{field_names, nullptr}..., {nullptr, nullptr}};
  PyStructSequence_Desc description{qualified_name, nullptr, fields, sizeof...(Names)};
  auto type = py::reinterpret_steal<py::object>(
      reinterpret_cast<PyObject*>(PyStructSequence_NewType(&description)));
  if (!type) throw py::error_already_set();
  module.attr(type.attr("__name__")) = type;
  return type;
}

template <size_t kFieldCount>
py::object make_record(py::handle type, std::array<py::object, kFieldCount> fields) {
  auto record = py::reinterpret_steal<py::object>(
      PyStructSequence_New(reinterpret_cast<PyTypeObject*>(type.ptr())));
  if (!record) throw py::error_already_set();
  for (size_t i = 0; i < kFieldCount; ++i) {
    PyStructSequence_SetItem(record.ptr(), static_cast<Py_ssize_t>(i), fields[i].release().ptr());
  }
  return record;
}

py::tuple convert_alternatives(const Word& word) {
  py::tuple alternatives(word.alternatives.size());
  for (size_t i = 0; i < word.alternatives.size(); ++i)
    alternatives[i] = to_str(word.alternatives[i]);
  return alternatives;
}

py::object convert_polygon(const std::optional<Polygon>& polygon) {
  if (!polygon) return py::none();
  const auto convert = [&](int i) { return py::make_tuple((*polygon)[i].x, (*polygon)[i].y); };
  return py::make_tuple(convert(0), convert(1), convert(2), convert(3));
}

py::list list_word_records(const Page& page, py::handle record_type) {
  py::list records;
  for (size_t line_index = 0; line_index < page.lines.size(); ++line_index) {
    const Line& line = page.lines[line_index];
    for (const Word& word : line.words) {
      const py::str text = to_str(word.text);
      records.append(make_record<9>(
          record_type,
          {text, py::cast(word.box), py::float_(word.confidence),
           word.raw_text.empty() ? text : to_str(word.raw_text), convert_alternatives(word),
           py::int_(line_index), py::int_(line.block_index), py::int_(line.rotation),
           convert_polygon(word.polygon)}));
    }
  }
  return records;
}

py::list list_character_records(const Page& page, py::handle record_type) {
  py::list records_by_word;
  for (const Line& line : page.lines) {
    for (const Word& word : line.words) {
      py::list records;
      for (const Character& character : word.characters) {
        records.append(
            make_record<3>(record_type, {py::cast(character.box), py::float_(character.confidence),
                                         py::int_(character.sample_id)}));
      }
      records_by_word.append(records);
    }
  }
  return records_by_word;
}

Word make_word(std::u32string text, const Box& box, float confidence,
               std::vector<Character> characters, std::u32string raw_text,
               std::vector<std::u32string> alternatives) {
  if (characters.size() != text.size()) {
    throw std::invalid_argument("characters has " + std::to_string(characters.size()) +
                                " elements, expected " + std::to_string(text.size()) +
                                ", the length of text");
  }
  return {std::move(text), std::move(characters), box,
          confidence,      std::move(raw_text),   std::move(alternatives)};
}

Line make_line(std::vector<Word> words, int block_index, int rotation) {
  if (words.empty()) throw std::invalid_argument("words is empty, expected at least one word");
  return {std::move(words), block_index, rotation};
}

// The pickled state of a page is nested tuples of the constructors' arguments, because pickling
// each word and character as an object would be several times slower.

py::list serialize_lines(const std::vector<Line>& lines) {
  py::list states;
  for (const Line& line : lines) {
    py::list words;
    for (const Word& word : line.words) {
      py::list characters;
      for (const Character& character : word.characters)
        characters.append(py::make_tuple(character.box, character.confidence, character.sample_id));
      words.append(py::make_tuple(to_str(word.text), word.box, word.confidence, characters,
                                  to_str(word.raw_text), convert_alternatives(word),
                                  word.text_height, word.descent, word.follows_bullet,
                                  convert_polygon(word.polygon)));
    }
    states.append(py::make_tuple(words, line.block_index, line.rotation));
  }
  return states;
}

py::list list_rules(const Page& page) {
  py::list rules;
  for (const Rule& rule : page.rules)
    rules.append(py::make_tuple(rule.start.x, rule.start.y, rule.end.x, rule.end.y));
  return rules;
}

py::tuple serialize_page(const Page& page) {
  return py::make_tuple(serialize_lines(page.lines), page.rotation,
                        serialize_lines(page.rejected_lines), page.is_partial, list_rules(page),
                        page.skew_slope);
}

Word deserialize_word(const py::tuple& state) {
  std::vector<Character> characters;
  for (py::handle item : state[3]) {
    const auto fields = item.cast<py::tuple>();
    characters.push_back({.box = fields[0].cast<Box>(),
                          .confidence = fields[1].cast<float>(),
                          .sample_id = fields[2].cast<int64_t>()});
  }
  Word word =
      make_word(state[0].cast<std::u32string>(), state[1].cast<Box>(), state[2].cast<float>(),
                std::move(characters), state[4].cast<std::u32string>(),
                state[5].cast<std::vector<std::u32string>>());
  word.text_height = state[6].cast<float>(), word.descent = state[7].cast<float>();
  word.follows_bullet = state[8].cast<bool>();
  if (!state[9].is_none()) {
    word.polygon = std::bit_cast<Polygon>(state[9].cast<std::array<std::array<float, 2>, 4>>());
  }
  return word;
}

std::vector<Line> deserialize_lines(const py::list& states) {
  std::vector<Line> lines;
  for (py::handle item : states) {
    const auto fields = item.cast<py::tuple>();
    std::vector<Word> words;
    for (py::handle word : fields[0]) words.push_back(deserialize_word(word.cast<py::tuple>()));
    lines.push_back(make_line(std::move(words), fields[1].cast<int>(), fields[2].cast<int>()));
  }
  return lines;
}

Page deserialize_page(const py::tuple& state) {
  std::vector<Rule> rules;
  for (const auto& [x0, y0, x1, y1] : state[4].cast<std::vector<std::array<float, 4>>>())
    rules.push_back({{x0, y0}, {x1, y1}});
  return {.lines = deserialize_lines(state[0].cast<py::list>()),
          .rotation = state[1].cast<int>(),
          .rejected_lines = deserialize_lines(state[2].cast<py::list>()),
          .rules = std::move(rules),
          .skew_slope = state[5].cast<float>(),
          .is_partial = state[3].cast<bool>()};
}

void bind_words(py::module_& module) {
  py::class_<Character>(module, "Character")
      .def(py::init([](const Box& box, float confidence, int64_t sample_id) {
             return Character{.box = box, .confidence = confidence, .sample_id = sample_id};
           }),
           py::arg("box"), py::arg("confidence"), py::arg("sample_id") = 0)
      .def_readonly("box", &Character::box)
      .def_readonly("confidence", &Character::confidence)
      .def_readonly("sample_id", &Character::sample_id);
  py::class_<Word>(module, "Word")
      .def(py::init(&make_word), py::arg("text"), py::arg("box"), py::arg("confidence"),
           py::arg("characters"), py::arg("raw_text") = "", py::arg("alternatives") = py::tuple())
      .def_readonly("text", &Word::text)
      .def_readonly("box", &Word::box)
      .def_readonly("confidence", &Word::confidence)
      .def_readonly("characters", &Word::characters)
      .def_readonly("raw_text", &Word::raw_text)
      .def_property_readonly("alternatives", convert_alternatives)
      .def_readonly("confidence_features", &Word::confidence_features);
}

void bind_page(py::module_& module) {
  const py::object word_record =
      define_record(module, "ocrfast._core.WordRecord", "text", "box", "confidence", "raw_text",
                    "alternatives", "line_index", "block_index", "rotation", "polygon");
  const py::object character_record =
      define_record(module, "ocrfast._core.CharacterRecord", "box", "confidence", "sample_id");
  py::class_<Line>(module, "Line")
      .def(py::init(&make_line), py::arg("words"), py::arg("block_index") = 0,
           py::arg("rotation") = 0)
      .def_readonly("words", &Line::words)
      .def_readonly("block_index", &Line::block_index)
      .def_readonly("rotation", &Line::rotation);
  py::class_<Page>(module, "Page")
      .def(py::init([](std::vector<Line> lines, int rotation, std::vector<Line> rejected_lines) {
             return Page{std::move(lines), rotation, std::move(rejected_lines)};
           }),
           py::arg("lines"), py::arg("rotation") = 0, py::arg("rejected_lines") = py::tuple())
      .def_readonly("lines", &Page::lines)
      .def_readonly("rotation", &Page::rotation)
      .def_readonly("rejected_lines", &Page::rejected_lines)
      .def_readonly("is_partial", &Page::is_partial)
      .def_readonly("skew_slope", &Page::skew_slope)
      .def("list_rules", list_rules)
      .def("join_text", [](const Page& page) { return to_str(join_text(page)); })
      .def("scale_boxes", scale_boxes, py::arg("width"), py::arg("height"), py::arg("new_width"),
           py::arg("new_height"))
      .def("list_words",
           [word_record](const Page& page) { return list_word_records(page, word_record); })
      .def("list_characters",
           [character_record](const Page& page) {
             return list_character_records(page, character_record);
           })
      .def(py::pickle(&serialize_page, &deserialize_page));
}

py::list list_region_corners(const TextRegion& region) {
  py::list corners;
  for (const Point& corner : compute_corners(compute_oriented_box(region)))
    corners.append(py::make_tuple(corner.x, corner.y));
  return corners;
}

void bind_segments(py::module_& module) {
  py::class_<TextRegion>(module, "TextRegion")
      .def(py::init([](const Box& box, float slope, std::optional<float> text_height) {
             return TextRegion{box, slope, text_height};
           }),
           py::arg("box"), py::arg("slope") = 0.0f, py::arg("text_height") = py::none())
      .def_readonly("box", &TextRegion::box)
      .def_readonly("slope", &TextRegion::slope)
      .def_readonly("text_height", &TextRegion::text_height)
      .def_readonly("score", &TextRegion::score)
      .def("compute_corners", list_region_corners)
      .def("__eq__", &TextRegion::operator==, py::is_operator());
  py::class_<RecognizedSegment>(module, "RecognizedSegment")
      .def_readonly("region", &RecognizedSegment::region)
      .def_readonly("words", &RecognizedSegment::words)
      .def_readonly("top", &RecognizedSegment::top)
      .def_readonly("baseline", &RecognizedSegment::baseline)
      .def_readonly("text_score", &RecognizedSegment::text_score)
      .def_readonly("char_capacity", &RecognizedSegment::char_capacity);
}

}  // namespace

void bind_core(py::module_& module) {
  bind_words(module);
  bind_page(module);
  bind_segments(module);
}

}  // namespace ocrfast::bindings
