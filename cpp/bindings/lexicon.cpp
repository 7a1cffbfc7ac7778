#include "lexicon/lexicon.h"

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings/arrays.h"
#include "bindings/cancellation.h"
#include "bindings/text.h"
#include "lexicon/lookup.h"
#include "lexicon/rescoring.h"

namespace ocrfast::bindings {
namespace {

PyTypeObject* word_match_type;

// A struct sequence, because creating a few named tuples in Python takes longer than a lookup.
py::object create_word_match_type() {
  static PyStructSequence_Field fields[] = {{"word", "The word as spelled in the lexicon."},
                                            {"edits", "Its edit distance from the query."},
                                            {"count", "Its count in the lexicon."},
                                            {nullptr, nullptr}};
  static PyStructSequence_Desc description{"ocrfast._core.WordMatch",
                                           "A word that Lexicon.lookup found.", fields, 3};
  word_match_type = PyStructSequence_NewType(&description);
  if (!word_match_type) throw py::error_already_set();
  return py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject*>(word_match_type));
}

py::object to_int_or_float(double value) {
  if (value < 1e18 && value == std::floor(value)) return py::int_(static_cast<int64_t>(value));
  return py::float_(value);
}

py::list to_word_match_list(const lexicon::Lexicon& lexicon,
                            const std::vector<lexicon::WordMatch>& matches) {
  py::list list(matches.size());
  for (size_t i = 0; i < matches.size(); ++i) {
    const auto [id, edits] = matches[i];
    py::object fields[] = {to_str(lexicon.word(id)), to_int_or_float(std::round(edits * 1e4) / 1e4),
                           to_int_or_float(lexicon.count(id))};
    PyObject* match = PyStructSequence_New(word_match_type);
    if (!match) throw py::error_already_set();
    for (int k = 0; k < 3; ++k) PyStructSequence_SetItem(match, k, fields[k].release().ptr());
    PyList_SET_ITEM(list.ptr(), i, match);
  }
  return list;
}

py::list look_up_words(const lexicon::Lexicon& lexicon, const py::list& words, float max_edits,
                       std::optional<uint32_t> wildcard, const lexicon::Confusions* confusions) {
  const std::vector<Text> queries = to_texts(words);
  const lexicon::LookupOptions options{max_edits, wildcard, confusions};
  std::vector<std::vector<lexicon::WordMatch>> results;
  run_cancellable([&] {
    for (const Text& query : queries) {
      throw_if_cancelled();
      results.push_back(look_up_word(lexicon, query, options));
    }
  });
  py::list lists;
  for (const auto& matches : results) lists.append(to_word_match_list(lexicon, matches));
  return lists;
}

/// Makes each row's costs relative to its first, and drops the candidates outside `margin`.
lexicon::BinCandidates to_bin_candidates(const Array<uint32_t>& characters,
                                         const Array<float>& costs, float margin) {
  if (characters.ndim() != 2 || costs.ndim() != 2 || characters.shape(0) != costs.shape(0) ||
      characters.shape(1) != costs.shape(1) || characters.shape(1) == 0) {
    throw std::invalid_argument(
        "characters and costs must have the same shape (bins, at least 1 candidate), not " +
        std::string(py::str(characters.attr("shape"))) + " and " +
        std::string(py::str(costs.attr("shape"))));
  }
  lexicon::BinCandidates bins;
  for (py::ssize_t bin_index = 0; bin_index < characters.shape(0); ++bin_index) {
    std::vector<lexicon::CharCandidate> candidates;
    for (py::ssize_t k = 0; k < characters.shape(1); ++k) {
      const float cost = costs.at(bin_index, k) - costs.at(bin_index, 0);
      if (!(cost >= (k ? candidates.back().cost : 0))) {
        throw std::invalid_argument("costs[" + std::to_string(bin_index) +
                                    "] must be numbers in ascending order, but element " +
                                    std::to_string(k) + " is " +
                                    std::to_string(costs.at(bin_index, k)));
      }
      if (k == 0 || cost <= margin) candidates.push_back({characters.at(bin_index, k), cost});
    }
    bins.add_bin(candidates);
  }
  return bins;
}

}  // namespace

void bind_lexicon(py::module_& module) {
  using lexicon::Confusions, lexicon::Lexicon, lexicon::TextHypothesis;

  module.attr("WordMatch") = create_word_match_type();

  py::class_<Confusions, std::shared_ptr<Confusions>>(module, "Confusions")
      .def(py::init([](const std::vector<std::tuple<py::str, py::str, float>>& entries,
                       float substitution, float insertion, float deletion, float transposition) {
             std::vector<lexicon::Confusion> confusions;
             for (const auto& [observed, intended, cost] : entries) {
               confusions.push_back({to_text(observed), to_text(intended), cost});
             }
             return Confusions(std::move(confusions),
                               {substitution, insertion, deletion, transposition});
           }),
           py::arg("confusions"), py::kw_only(), py::arg("substitution_cost") = 1.0f,
           py::arg("insertion_cost") = 1.0f, py::arg("deletion_cost") = 1.0f,
           py::arg("transposition_cost") = 1.0f);

  py::class_<TextHypothesis>(module, "TextHypothesis")
      .def_property_readonly("characters",
                             [](const TextHypothesis& self) { return to_str(self.characters); })
      .def_readonly("probability", &TextHypothesis::probability);

  py::class_<Lexicon, std::shared_ptr<Lexicon>>(module, "Lexicon")
      .def(py::init([](const py::str& text, const Array<uint32_t>& bucket_sizes,
                       const Array<double>& counts) {
             return std::make_shared<Lexicon>(
                 to_text(text), as_span(bucket_sizes),
                 std::vector(counts.data(), counts.data() + counts.size()));
           }),
           py::arg("text"), py::arg("bucket_sizes"), py::arg("counts"))
      .def_static(
          "compute_storage_order",
          [](const py::list& words, const Array<double>& counts) {
            return as_array(Lexicon::compute_storage_order(to_texts(words), as_span(counts)));
          },
          py::arg("words"), py::arg("counts"))
      .def("__len__", &Lexicon::size)
      .def("get_text", [](const Lexicon& self) { return to_str(self.text()); })
      .def("get_bucket_sizes",
           [](const Lexicon& self) { return as_array(self.get_bucket_sizes()); })
      .def("get_counts", [](const Lexicon& self) { return as_array(self.counts()); })
      .def("lookup_many", look_up_words, py::arg("words"), py::arg("max_edits"),
           py::arg("wildcard"), py::arg("confusions"))
      .def(
          "rank_hypotheses",
          [](const Lexicon& self, const Array<uint32_t>& characters, const Array<float>& costs,
             float margin, float lexicon_weight) {
            const lexicon::BinCandidates bins = to_bin_candidates(characters, costs, margin);
            py::gil_scoped_release unlocked;
            return lexicon::rank_hypotheses(&self, bins, {margin, lexicon_weight});
          },
          py::arg("characters"), py::arg("costs"), py::arg("margin"), py::arg("lexicon_weight"));
}

}  // namespace ocrfast::bindings
