#include "model/model.h"

#include <array>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bindings/arrays.h"
#include "bindings/columns.h"
#include "bindings/nn.h"
#include "bindings/text.h"
#include "model/checks.h"

namespace ocrfast::bindings {
namespace {

/// `overrides` is the "params" entry of a model file's header.
model::ModelParams parse_model_params(bool is_handwritten, const py::dict& overrides) {
  model::ModelParams params = model::get_default_params(
      is_handwritten ? model::TextKind::kHandwrittenDigits : model::TextKind::kPrint);
  model::ExemplarParams& exemplar = params.exemplar;
  const std::map<std::string, float*> fields{
      {"logit_scale", &params.logit_scale},
      {"unknown_logit", &params.logit_range.unknown_logit},
      {"known_logit", &params.logit_range.known_logit},
      {"min_vote_cosine", &exemplar.min_vote_cosine},
      {"new_class_logit_gap", &exemplar.new_class_logit_gap},
      {"clear_logit", &exemplar.clear_logit},
      {"cosine_per_logit", &exemplar.cosine_per_logit},
      {"match_logit_offset", &exemplar.match_logit_offset},
      {"match_logit_scale", &exemplar.match_logit_scale},
      {"max_match_logit", &exemplar.max_match_logit},
      {"top_row", &params.geometry.top_row},
      {"baseline_row", &params.geometry.baseline_row},
      {"x_scale", &params.geometry.x_scale},
      {"min_blank_logit", &params.min_blank_logit.emplace()}};
  if (!overrides.contains("min_blank_logit")) params.min_blank_logit.reset();
  for (const auto& [key, value] : overrides) {
    const std::string name = py::repr(key);
    const auto field = fields.find(py::str(key));
    if (field == fields.end()) throw std::invalid_argument("params has the unknown entry " + name);
    py::detail::make_caster<float> number;
    if (!number.load(value, true)) {
      throw std::invalid_argument("params[" + name + "] must be a number, not " +
                                  std::string(py::repr(value)));
    }
    *field->second = number;
  }
  return params;
}

/// `groups` is the "homoglyphs" entry of a model file's header.
Homoglyphs parse_homoglyphs(const py::dict& groups) {
  Homoglyphs homoglyphs;
  for (const auto& [key, variants] : groups) {
    const Text class_text = to_text(key);
    model::check_size("a key of homoglyphs", class_text.size(), 1);
    homoglyphs.add_group(class_text[0], to_text(variants));
  }
  return homoglyphs;
}

/// `load` returns a SecondStage. It is called from threads that do not hold the GIL.
std::shared_ptr<model::LazySecondStage> make_lazy_stage(const py::object& load) {
  struct Loader {
    py::object load;
    py::list stages;  ///< Keeps each result alive.
  };
  const std::shared_ptr<Loader> loader(new Loader{load, py::list()}, [](const Loader* released) {
    const py::gil_scoped_acquire locked;
    delete released;
  });
  return std::make_shared<model::LazySecondStage>([loader]() -> const model::SecondStage& {
    const py::gil_scoped_acquire locked;
    const py::object stage = loader->load();
    loader->stages.append(stage);
    return stage.cast<const model::SecondStage&>();
  });
}

model::CharacterModel make_character_model(const py::dict& arrays) {
  model::CharacterModelData data;
  const auto copy_array = [&]<class T>(const char* name, std::vector<T>& values) {
    const auto array = arrays[name].cast<Array<T>>();
    values.assign(array.data(), array.data() + array.size());
  };
  copy_array("characters", data.characters);
  copy_array("costs", data.costs);
  copy_array("categories", data.categories);
  copy_array("category_associations", data.category_associations);
  copy_array("successor_offsets", data.successor_offsets);
  copy_array("successors", data.successors);
  copy_array("associations", data.associations);
  return model::CharacterModel(std::move(data));
}

model::Model make_model(const std::vector<LayerArrays>& layers, const Array<int8_t>& prototypes,
                        std::u32string alphabet, bool is_handwritten, const py::dict& params,
                        const py::dict& homoglyphs, const py::object& load_second_stage,
                        std::shared_ptr<model::CharacterModel> character_model,
                        std::shared_ptr<nn::DetectionNetwork> detector) {
  std::vector<nn::LayerData> views;
  for (const LayerArrays& layer : layers) views.push_back(layer.view());
  model::Model result(views, as_span(prototypes), std::move(alphabet),
                      parse_model_params(is_handwritten, params));
  result.character_model = std::move(character_model);
  result.detector = std::move(detector);
  result.set_homoglyphs(parse_homoglyphs(homoglyphs));
  if (!load_second_stage.is_none()) result.second_stage = make_lazy_stage(load_second_stage);
  return result;
}

model::Model copy_with_script_classifier(model::Model result, std::vector<int> map_indices,
                                         const std::vector<LayerArrays>& layers) {
  std::vector<nn::LayerData> views;
  for (const LayerArrays& layer : layers) views.push_back(layer.view());
  result.script_classifier =
      std::make_shared<model::ScriptClassifier>(result.encoder, std::move(map_indices), views);
  return result;
}

/// Calls `visit` with each array of an ExemplarData and its name in a model file.
template <class Data, class Visitor>
void visit_exemplar_arrays(Data& data, const Visitor& visit) {
  visit("keys", data.keys);
  visit("samples", data.sample_ids);
  visit("labels", data.labels);
  visit("vote_labels", data.vote_labels);
  visit("votes", data.votes);
  visit("vote_efforts", data.vote_squared_gradient_sums);
  visit("head", data.head);
  visit("head_efforts", data.head_squared_gradient_sums);
}

template <class T>
std::vector<T> copy_taught_array(const py::dict& arrays, const char* name) {
  const py::object array = arrays[name];
  if (!py::isinstance<Array<T>>(array)) {
    throw std::invalid_argument(std::string("taught.") + name + " has the dtype " +
                                std::string(py::str(array.attr("dtype"))) + ", expected " +
                                std::string(py::str(py::dtype::of<T>())));
  }
  const auto values = as_span(py::reinterpret_borrow<Array<T>>(array));
  return {values.begin(), values.end()};
}

model::Model copy_with_memory(const model::Model& base, const py::dict& arrays,
                              const py::str& added_characters) {
  model::KeyProjection key_projection(base.encoder, copy_taught_array<int>(arrays, "space_maps"),
                                      copy_taught_array<int8_t>(arrays, "space_weights"),
                                      copy_taught_array<int32_t>(arrays, "space_bias"),
                                      copy_taught_array<float>(arrays, "space_scale"));
  model::ExemplarData data;
  if (arrays.contains("keys")) {
    visit_exemplar_arrays(data, [&]<class T>(const char* name, std::vector<T>& values) {
      values = copy_taught_array<T>(arrays, name);
    });
    const std::vector<float> gate = copy_taught_array<float>(arrays, "gate");
    model::check_size("taught.gate", gate.size(), 2);
    data.max_head_weight = gate[0];
    data.similarity_threshold = gate[1];
  }
  model::Model result = base;
  for (char32_t character : to_text(added_characters)) result.add_character(character);
  result.set_memory(std::move(key_projection), std::move(data));
  return result;
}

py::dict get_memory_arrays(const model::Model& self) {
  const model::ExemplarData& data = self.memory.data();
  py::dict arrays;
  visit_exemplar_arrays(
      data, [&](const char* name, const auto& values) { arrays[name] = as_array(values); });
  arrays["gate"] = as_array(std::vector{data.max_head_weight, data.similarity_threshold});
  return arrays;
}

py::array_t<float> compute_logit_array(const model::Model& self, const Array<uint8_t>& columns) {
  model::LineActivations activations;
  model::compute_logits(self, to_line_columns(columns), activations);
  const nn::Logits& logits = activations.logits;
  return py::array_t<float>({logits.frame_count, logits.class_count},
                            {logits.stride * sizeof(float), sizeof(float)}, logits.values.data());
}

Array<uint8_t> compute_hidden_features(const model::Model& self, const Array<uint8_t>& columns,
                                       const std::vector<int>& map_indices) {
  nn::FeatureMaps features;
  self.encoder.encode(to_line_columns(columns), features);
  return as_array(model::concatenate_features(features, map_indices));
}

}  // namespace

void bind_model(py::module_& module) {
  module.attr("EMBEDDING_ZERO") = nn::kEmbeddingZero;

  py::class_<model::CharacterModel, std::shared_ptr<model::CharacterModel>>(module,
                                                                            "CharacterModel")
      .def(py::init(&make_character_model), py::arg("arrays"));
  py::class_<model::Model>(module, "Model")
      .def(py::init(&make_model), py::arg("layers"), py::arg("prototypes"), py::arg("alphabet"),
           py::arg("is_handwritten"), py::arg("params"), py::arg("homoglyphs") = py::dict(),
           py::arg("load_second_stage") = py::none(), py::arg("character_model") = py::none(),
           py::arg("detector") = py::none())
      .def_property_readonly("alphabet",
                             [](const model::Model& self) { return to_str(self.alphabet); })
      .def_property_readonly("is_handwritten",
                             [](const model::Model& self) {
                               return self.params.text_kind == model::TextKind::kHandwrittenDigits;
                             })
      .def_property_readonly("has_second_stage",
                             [](const model::Model& self) { return self.second_stage != nullptr; })
      .def("with_script_classifier", copy_with_script_classifier, py::arg("map_indices"),
           py::arg("layers"))
      .def("compute_logits", compute_logit_array, py::arg("columns").noconvert())
      .def("compute_hidden_features", compute_hidden_features, py::arg("columns"),
           py::arg("map_indices"))
      .def("with_memory", copy_with_memory, py::arg("arrays"), py::arg("added_characters"))
      .def("get_memory_arrays", get_memory_arrays);
  py::class_<model::SecondStage>(module, "SecondStage")
      .def(py::init<const model::Model&, std::array<model::SecondStage::Calibration, 2>>(),
           py::arg("model"), py::arg("calibrations"), py::keep_alive<1, 2>());
}

}  // namespace ocrfast::bindings
