#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/arrays.h"
#include "bindings/cancellation.h"
#include "bindings/text.h"
#include "core/page.h"
#include "decode/equivalent_characters.h"
#include "decode/word_decoder.h"

namespace ocrfast::bindings {
namespace {

decode::Automaton make_automaton(size_t state_count, const Array<uint32_t>& rows,
                                 uint32_t accepting_state) {
  if (rows.ndim() != 2 || rows.shape(1) != 4) {
    throw std::invalid_argument("edges must have the shape (edge_count, 4), not " +
                                std::string(py::str(rows.attr("shape"))));
  }
  std::vector<decode::Automaton::Edge> edges;
  for (const uint32_t* row = rows.data(); row != rows.data() + rows.size(); row += 4) {
    edges.push_back({row[0], row[1], row[2], row[3]});
  }
  return decode::Automaton(state_count, edges, {&accepting_state, 1});
}

decode::DecodeOptions make_decode_options(std::shared_ptr<lexicon::Lexicon> lexicon,
                                          bool is_language_lexicon,
                                          const py::str& allowed_characters,
                                          std::shared_ptr<decode::Automaton> automaton,
                                          std::optional<decode::Calibration> calibration,
                                          const std::vector<std::string>& languages,
                                          const py::str& expected_text) {
  decode::DecodeOptions options{std::move(lexicon), is_language_lexicon,
                                to_text(allowed_characters), std::move(automaton),
                                calibration.value_or(decode::kUncalibrated)};
  options.language_hint = decode::make_language_hint(languages, to_text(expected_text));
  std::ranges::sort(options.allowed_characters);
  return options;
}

Page decode_logit_array(const Array<float>& values, const py::str& characters,
                        const decode::DecodeOptions& options) {
  if (values.ndim() != 2) {
    throw std::invalid_argument("logits must have the shape (frame_count, class_count), not " +
                                std::string(py::str(values.attr("shape"))));
  }
  const nn::Logits logits = nn::make_logits(as_span(values), static_cast<int>(values.shape(1)));
  const Text alphabet = to_text(characters);
  py::gil_scoped_release unlocked;
  std::vector<Word> words = decode::decode_logits(options, {}, logits, alphabet);
  Page page;
  if (!words.empty()) page.lines.push_back({std::move(words)});
  return page;
}

decode::Automaton make_choice_automaton(const py::list& choices, const decode::Automaton* pattern) {
  std::vector<Text> texts = to_texts(choices);
  return run_cancellable(
      [&] { return decode::Automaton::from_choices(std::move(texts), pattern); });
}

std::vector<ConfidenceFeatures> get_confidence_features(const Page& page) {
  std::vector<ConfidenceFeatures> features;
  for (const Line& line : page.lines) {
    for (const Word& word : line.words) features.push_back(word.confidence_features);
  }
  return features;
}

}  // namespace

void bind_decode(py::module_& module) {
  using decode::Automaton;
  py::class_<Automaton, std::shared_ptr<Automaton>>(module, "Automaton")
      .def(py::init(&make_automaton), py::arg("state_count"), py::arg("edges"),
           py::arg("accepting_state"))
      .def_static("from_choices", make_choice_automaton, py::arg("choices"),
                  py::arg("pattern") = py::none());
  module.def("list_equivalence_classes", [] { return decode::kEquivalenceClasses; });
  py::class_<decode::DecodeOptions>(module, "DecodeOptions")
      .def(py::init(&make_decode_options), py::kw_only(), py::arg("lexicon") = py::none(),
           py::arg("is_language_lexicon") = false, py::arg("allowed_characters") = "",
           py::arg("automaton") = py::none(), py::arg("calibration") = py::none(),
           py::arg("languages") = py::tuple(), py::arg("expected_text") = "");
  module.def("list_language_tags", [] {
    std::vector<std::string_view> tags;
    for (const decode::Language& language : decode::list_languages()) tags.push_back(language.tag);
    return tags;
  });
  module.def(
      "detect_script", [](const py::str& text) { return detect_script(to_text(text)); },
      py::arg("text"));
  module.def("decode_logits", decode_logit_array, py::arg("logits"), py::arg("alphabet"),
             py::arg("options"));
  module.def("get_confidence_features", get_confidence_features, py::arg("page"));
}

}  // namespace ocrfast::bindings
