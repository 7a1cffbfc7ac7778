#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings/arrays.h"
#include "bindings/box_caster.h"
#include "bindings/cancellation.h"
#include "decode/word_decoder.h"
#include "match/glyph_crops.h"
#include "match/index.h"
#include "match/stroke_directions.h"
#include "match/template_match.h"

namespace ocrfast::bindings {
namespace {

template <class T>
void bind_index(py::module_& module, const char* name) {
  using Index = match::Index<T>;
  py::class_<Index>(module, name)
      .def(py::init([](const Array<T>& vectors) {
             const auto view = as_span(vectors);
             const auto dimensions = static_cast<size_t>(vectors.shape(1));
             return run_cancellable([&] { return std::make_unique<Index>(view, dimensions); });
           }),
           py::arg("vectors").noconvert())
      .def("copy_vectors", [](const Index& index) { return as_array(index.vectors()); })
      .def(
          "search",
          [](const Index& index, const Array<T>& queries, py::ssize_t k) {
            Array<typename Index::Distance> distances({queries.shape(0), k});
            Array<int64_t> ids({queries.shape(0), k});
            const auto view = as_span(queries);
            const std::span distance_view(distances.mutable_data(), distances.size());
            const std::span id_view(ids.mutable_data(), ids.size());
            run_cancellable(
                [&] { index.search(view, static_cast<size_t>(k), distance_view, id_view); });
            return py::make_tuple(distances, ids);
          },
          py::arg("queries").noconvert(), py::arg("k"));
}

using TemplateMask = std::optional<Array<uint8_t>>;

template <class Pixel>
match::TemplateSearch<Pixel> as_template_search(const Array<Pixel>& image,
                                                const Array<Pixel>& pattern,
                                                const TemplateMask& mask) {
  const auto get_extent = [](const Array<Pixel>& array) {
    return match::Extent{static_cast<size_t>(array.shape(0)), static_cast<size_t>(array.shape(1))};
  };
  return {as_span(image), get_extent(image), as_span(pattern), get_extent(pattern),
          mask ? as_span(*mask) : std::span<const uint8_t>{}};
}

template <class Pixel>
void bind_template_matching(py::module_& module) {
  module.def(
      "match_template",
      [](const Array<Pixel>& image, const Array<Pixel>& pattern, const TemplateMask& mask) {
        const auto search = as_template_search(image, pattern, mask);
        const match::Extent offsets = search.count_offsets();
        Array<float> errors({offsets.rows, offsets.columns});
        const std::span view(errors.mutable_data(), errors.size());
        run_cancellable([&] { match::match_template(search, view); });
        return errors;
      },
      py::arg("image").noconvert(), py::arg("pattern").noconvert(), py::arg("mask").noconvert());
  module.def(
      "locate",
      [](const Array<Pixel>& image, const Array<Pixel>& pattern, const TemplateMask& mask,
         std::optional<float> max_error, size_t count) {
        const auto search = as_template_search(image, pattern, mask);
        const auto [height, width] = search.pattern_size;
        const auto offsets =
            run_cancellable([&] { return match::locate(search, max_error, count); });
        std::vector<Box> boxes;
        for (const auto [top, left] : offsets) {
          boxes.push_back({static_cast<int>(left), static_cast<int>(top),
                           static_cast<int>(left + width), static_cast<int>(top + height)});
        }
        return boxes;
      },
      py::arg("image").noconvert(), py::arg("pattern").noconvert(), py::arg("mask").noconvert(),
      py::arg("max_error"), py::arg("count"));
}

/// Measures every `step`-th crop, and returns one array per field of CropStatistics.
py::dict measure_glyph_crops(const Array<uint8_t>& pixels, const Array<int32_t>& sizes,
                             size_t step) {
  using Statistics = match::CropStatistics;
  const auto crops = match::split_crops(as_span(pixels), as_span(sizes));
  std::vector<Statistics> statistics;
  {
    py::gil_scoped_release unlocked;
    for (size_t i = 0; i < crops.size(); i += std::max<size_t>(step, 1)) {
      statistics.push_back(match::measure_crop(crops[i]));
    }
  }
  py::dict columns;
  const auto add_column = [&](const char* name, float Statistics::* field) {
    std::vector<double> values;
    for (const Statistics& row : statistics) values.push_back(row.*field);
    columns[name] = as_array(values);
  };
  add_column("area", &Statistics::area);
  add_column("mean", &Statistics::mean);
  add_column("variance", &Statistics::variance);
  add_column("step_variance", &Statistics::step_variance);
  add_column("noise_variance", &Statistics::noise_variance);
  add_column("dark_value", &Statistics::dark_value);
  add_column("light_value", &Statistics::light_value);
  add_column("border_mean", &Statistics::border_mean);
  return columns;
}

Array<float> draw_glyph_crops(const Array<uint8_t>& pixels, const Array<int32_t>& sizes,
                              uint8_t side, std::optional<float> pitch, bool should_deslant,
                              bool is_light_on_dark, float background,
                              std::optional<float> foreground, float contrast) {
  const auto crops = match::split_crops(as_span(pixels), as_span(sizes));
  const match::CanvasParams params{side,       pitch,      should_deslant, is_light_on_dark,
                                   background, foreground, contrast};
  Array<float> canvases({crops.size(), size_t{side}, size_t{side}});
  float* const output = canvases.mutable_data();
  {
    py::gil_scoped_release unlocked;
    for (size_t i = 0; i < crops.size(); ++i) {
      match::draw_on_canvas(crops[i], params, output + i * side * side);
    }
  }
  return canvases;
}

Array<float> compute_stroke_features(const Array<float>& canvases) {
  Array<float> features({static_cast<size_t>(canvases.shape(0)), match::kStrokeFeatureCount});
  const auto view = as_span(canvases);
  const std::span feature_view(features.mutable_data(), features.size());
  {
    py::gil_scoped_release unlocked;
    match::compute_stroke_directions(view, feature_view);
  }
  return features;
}

/// Each row of `characters` and `costs` is a bin, sorted by cost and padded with infinite costs.
// These two functions pass characters as lists, since a Python object for each is much slower.

/// The text, the confidence, the confidence of each character, and the alternatives.
using GlyphWord =
    std::tuple<std::u32string, float, std::vector<float>, std::vector<std::u32string>>;

Word build_glyph_word(GlyphWord decoded, std::u32string raw_text, const Box& box,
                      const std::vector<Box>& char_boxes) {
  auto& [text, confidence, char_confidences, alternatives] = decoded;
  if (char_boxes.size() != text.size() || char_confidences.size() != text.size()) {
    throw std::invalid_argument("char_boxes and the confidences must have " +
                                std::to_string(text.size()) + " elements, the length of the text");
  }
  std::vector<Character> characters;
  for (size_t i = 0; i < text.size(); ++i) {
    characters.push_back({.box = char_boxes[i], .confidence = char_confidences[i]});
  }
  return {std::move(text), std::move(characters), box,
          confidence,      std::move(raw_text),   std::move(alternatives)};
}

std::vector<GlyphWord> decode_glyph_words(const Array<uint32_t>& characters,
                                          const Array<float>& costs,
                                          std::shared_ptr<lexicon::Lexicon> lexicon, float margin) {
  if (characters.ndim() != 2 || characters.shape(1) == 0 || costs.size() != characters.size()) {
    throw std::invalid_argument("characters and costs must be (bins, candidates), got shapes " +
                                std::string(py::str(characters.attr("shape"))) + " and " +
                                std::string(py::str(costs.attr("shape"))));
  }
  const auto character_view = as_span(characters);
  const auto cost_view = as_span(costs);
  const auto width = static_cast<size_t>(characters.shape(1));
  py::gil_scoped_release unlocked;
  // A glyph classifier has no logits, so this value never caps the confidence.
  const nn::LogitRange logit_range{0, 1};
  constexpr float kMaxLogit = 2;
  decode::ConfusionNetwork network;
  std::vector<lexicon::CharCandidate> candidates;
  for (size_t row = 0; row < cost_view.size(); row += width) {
    candidates.clear();
    for (size_t i = row; i < row + width && (i == row || std::isfinite(cost_view[i])); ++i) {
      candidates.push_back({character_view[i], cost_view[i]});
    }
    network.add_bin({static_cast<float>(network.size()), character_view[row], kMaxLogit},
                    candidates);
  }
  const decode::DecodeOptions options{
      .lexicon = std::move(lexicon),
      .word_decoder = {.max_candidate_cost = margin,
                       .max_joint_words = std::numeric_limits<size_t>::max(),
                       .is_calibrated = false}};
  std::vector<GlyphWord> words;
  for (Word& word : decode::decode_words(options, logit_range, network, 0, network.size())) {
    std::vector<float> confidences;
    for (const Character& character : word.characters) confidences.push_back(character.confidence);
    words.emplace_back(std::move(word.text), word.confidence, std::move(confidences),
                       std::move(word.alternatives));
  }
  return words;
}

}  // namespace

void bind_match(py::module_& module) {
  bind_index<uint8_t>(module, "ByteIndex");
  bind_index<float>(module, "FloatIndex");
  bind_template_matching<uint8_t>(module);
  bind_template_matching<float>(module);
  module.attr("STROKE_CANVAS_SIDE") = match::kStrokeCanvasSide;
  module.def("measure_crops", measure_glyph_crops, py::arg("pixels").noconvert(),
             py::arg("sizes").noconvert(), py::arg("step"));
  module.def("draw_crops", draw_glyph_crops, py::arg("pixels").noconvert(),
             py::arg("sizes").noconvert(), py::kw_only(), py::arg("side"), py::arg("pitch"),
             py::arg("should_deslant"), py::arg("is_light_on_dark"), py::arg("background"),
             py::arg("foreground"), py::arg("contrast"));
  module.def("compute_stroke_directions", compute_stroke_features, py::arg("canvases").noconvert());
  module.def("build_glyph_word", build_glyph_word, py::arg("decoded"), py::arg("raw_text"),
             py::arg("box"), py::arg("char_boxes"));
  module.def("decode_glyph_words", decode_glyph_words, py::arg("characters").noconvert(),
             py::arg("costs").noconvert(), py::arg("lexicon"), py::arg("margin"));
}

}  // namespace ocrfast::bindings
