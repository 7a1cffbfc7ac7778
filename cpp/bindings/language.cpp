#include <cmath>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings/arrays.h"
#include "bindings/cancellation.h"
#include "bindings/text.h"
#include "language/corpus.h"
#include "language/correction.h"
#include "language/gap_filling.h"
#include "language/spelling_key.h"

namespace ocrfast::bindings {
namespace {

template <class T>
std::vector<T> copy_table_array(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

/// Returns an empty vector if the dict `table` has no entry `name`.
template <class T>
std::vector<T> copy_table_entry(py::handle table, const char* name) {
  return table.contains(name) ? copy_table_array(table[name].cast<Array<T>>()) : std::vector<T>();
}

py::tuple to_str_tuple(const std::vector<Text>& texts) {
  py::tuple strings(texts.size());
  for (size_t i = 0; i < texts.size(); ++i) strings[i] = to_str(texts[i]);
  return strings;
}

language::NgramModel make_ngram_model(const py::list& table_dicts) {
  std::vector<language::NgramModel::Table> tables;
  for (py::handle table : table_dicts) {
    tables.push_back({.tokens = copy_table_entry<uint32_t>(table, "tokens"),
                      .costs = copy_table_entry<uint8_t>(table, "costs"),
                      .backoffs = copy_table_entry<uint8_t>(table, "backoffs"),
                      .starts = copy_table_entry<uint32_t>(table, "starts")});
  }
  return language::NgramModel(std::move(tables));
}

std::unique_ptr<language::LanguageModel> make_language_model(
    std::shared_ptr<lexicon::Lexicon> words, const Array<uint8_t>& capitalization_rates,
    const py::list& component_dicts, const py::str& alphabet,
    std::shared_ptr<language::NgramModel> spelling_ngrams, const Array<float>& loss_costs) {
  std::vector<language::MixtureComponent> components;
  for (py::handle entry : component_dicts) {
    components.push_back({.ngrams = entry["ngrams"].cast<std::shared_ptr<language::NgramModel>>(),
                          .weight = entry["weight"].cast<float>(),
                          .tokens = copy_table_entry<uint32_t>(entry, "tokens"),
                          .member_costs = copy_table_entry<uint8_t>(entry, "member_costs")});
  }
  return std::make_unique<language::LanguageModel>(
      std::move(words), copy_table_array(capitalization_rates), std::move(components),
      language::SpellingModel(to_text(alphabet), std::move(spelling_ngrams),
                              copy_table_array(loss_costs)));
}

language::ErrorModel make_error_model(
    const lexicon::Confusions& char_confusions,
    const std::vector<std::tuple<py::str, py::str, float>>& word_confusions) {
  language::ErrorModel error_model{char_confusions, {}};
  for (const auto& [observed, intended, cost] : word_confusions) {
    if (py::len(intended) == 0 || !std::isfinite(cost)) {
      throw std::invalid_argument(
          "word_confusions needs a non-empty intended word and a finite cost, not " +
          std::string(py::repr(py::make_tuple(observed, intended, cost))));
    }
    error_model.word_confusions[to_text(observed)].push_back({to_text(intended), cost});
  }
  return error_model;
}

py::list find_text_corrections(const language::LanguageModel& model,
                               const language::ErrorModel& error_model, const py::str& string) {
  const Text text = to_text(string);
  const auto changes =
      run_cancellable([&] { return language::find_corrections(model, error_model, text); });
  py::list rows;
  for (const language::TextChange& change : changes) {
    rows.append(py::make_tuple(change.begin, change.end, to_str(change.replacement)));
  }
  return rows;
}

}  // namespace

void bind_language(py::module_& module) {
  using language::Completion;
  using language::Corpus;
  using language::GappedWord;
  using language::LanguageModel;
  using language::NgramModel;

  module.attr("FIRST_WORD") = language::kFirstWord;
  module.attr("COST_STEP") = language::kCostStep;
  module.attr("MAX_GAPPED_WORD_LENGTH") = language::kMaxGappedWordLength;
  module.attr("MAX_GAP_COUNT") = language::kMaxGapCount;
  module.def("fold_text", [](py::handle text) { return to_str(fold_text(to_text(text))); });
  module.def("compute_spelling_keys", [](const py::list& words) {
    py::list keys;
    for (py::handle word : words)
      keys.append(to_str(language::compute_spelling_key(to_text(word))));
    return keys;
  });

  py::class_<Corpus>(module, "Corpus")
      .def(py::init())
      .def("add_text",
           [](Corpus& self, py::handle string) {
             const Text text = to_text(string);
             run_cancellable([&] { self.add_text(text); });
           })
      .def("get_words", [](const Corpus& self) { return to_str_tuple(self.words); })
      .def("get_stream", [](const Corpus& self) { return as_array(self.stream); })
      .def("get_mid_sentence_counts",
           [](const Corpus& self) { return as_array(self.mid_sentence_counts); })
      .def("get_capitalized_counts",
           [](const Corpus& self) { return as_array(self.capitalized_counts); });

  py::class_<NgramModel, std::shared_ptr<NgramModel>>(module, "NgramModel")
      .def(py::init(&make_ngram_model), py::arg("tables"))
      .def("compute_costs", [](const NgramModel& self, const std::vector<uint32_t>& tokens) {
        NgramModel::State state{};
        std::vector<float> costs;
        for (uint32_t token : tokens) {
          if (token >= self.vocabulary_size()) {
            throw py::index_error("tokens must be below " + std::to_string(self.vocabulary_size()) +
                                  ", not " + std::to_string(token));
          }
          costs.push_back(self.score_next(state, token));
        }
        return costs;
      });

  py::class_<language::ErrorModel>(module, "ErrorModel")
      .def(py::init(&make_error_model), py::arg("char_confusions"), py::arg("word_confusions"));

  py::class_<Completion>(module, "Completion")
      .def_property_readonly("word", [](const Completion& self) { return to_str(self.word); })
      .def_property_readonly("supplied",
                             [](const Completion& self) { return to_str_tuple(self.supplied); })
      .def_readonly("probability", &Completion::probability);

  py::class_<GappedWord>(module, "GappedWord")
      .def_readonly("start", &GappedWord::begin)
      .def_readonly("end", &GappedWord::end)
      .def_readonly("features", &GappedWord::features)
      .def_property_readonly("completions",
                             [](const GappedWord& self) { return self.completions; });

  py::class_<LanguageModel>(module, "LanguageModel")
      .def(py::init(&make_language_model), py::arg("lexicon"), py::arg("capitalization_rates"),
           py::arg("components"), py::arg("alphabet"), py::arg("spelling_ngrams"),
           py::arg("loss_costs"))
      .def("fill_gaps",
           [](const LanguageModel& self, const py::str& string, size_t start, size_t end,
              size_t max_completions) {
             const Text text = to_text(string);
             return run_cancellable(
                 [&] { return language::fill_gaps(self, text, start, end, max_completions); });
           })
      .def("find_corrections", find_text_corrections);
}

}  // namespace ocrfast::bindings
