#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bindings/arrays.h"
#include "bindings/box_caster.h"
#include "bindings/cancellation.h"
#include "bindings/columns.h"
#include "bindings/pixels.h"
#include "bindings/text.h"
#include "model/checks.h"
#include "teach/ctc.h"
#include "teach/glyph_clustering.h"
#include "teach/learner.h"
#include "teach/line_crops.h"
#include "teach/transcript_alignment.h"

namespace ocrfast::bindings {
namespace {

/// An AugmentedLine with the CTC windows of its sample.
struct WindowedLine {
  teach::AugmentedLine augmented;
  std::vector<int32_t> windows;
};

const model::Model& require_key_projection(const model::Model& teachable) {
  if (!teachable.memory.has_key_projection()) {
    throw std::invalid_argument("model has no key projection; call with_memory first");
  }
  return teachable;
}

/// Calls `function` with `pixels` as an Image, without the GIL.
template <class Function>
auto call_with_packed_image(const Pixels& pixels, const Function& function) {
  const image::StridedImage view = as_image(pixels);
  return run_cancellable([&] {
    simd::Buffer<uint8_t> storage;
    return function(image::pack_image(view, storage));
  });
}

/// The lines that have no entry in `replay_priorities` are new.
teach::TrainingResult train_on_samples(const model::Model& teachable,
                                       const std::vector<const teach::AlignedSample*>& samples,
                                       const std::vector<int64_t>& sample_ids,
                                       const Array<float>& replay_priorities,
                                       const teach::ReferenceLines& reference_lines,
                                       const Array<float>& reference_max_cosines) {
  const auto priorities = as_span(replay_priorities);
  const auto max_cosines = as_span(reference_max_cosines);
  model::check_size("sample_ids", sample_ids.size(), samples.size());
  model::check_range("the size of replay_priorities", priorities.size(), 0, samples.size());
  if (std::ranges::count(samples, nullptr)) throw std::invalid_argument("samples contains None");
  std::vector<teach::TrainingLine> lines;
  for (size_t i = 0; i < samples.size(); ++i) {
    lines.push_back({samples[i], sample_ids[i], i < priorities.size() ? priorities[i] : 0});
  }
  return run_cancellable([&] {
    return teach::train_memory(require_key_projection(teachable), std::move(lines),
                               priorities.size(), reference_lines,
                               {max_cosines.begin(), max_cosines.end()});
  });
}

/// Binds a vector member as a read-only property that returns a NumPy array.
template <class Class, class Vector>
auto make_array_getter(Vector Class::* member) {
  return [member](const Class& self) { return as_array(self.*member); };
}

void bind_transcript_alignment(py::module_& module) {
  using teach::AlignmentResult, teach::Disagreement, teach::SampleAlignment,
      teach::TranscriptMismatch;
  module.attr("MAX_TRANSCRIPT_LENGTH") = teach::kMaxTranscriptLength;

  py::class_<SampleAlignment>(module, "SampleAlignment")
      .def(py::init<recognize::LineMetrics, std::vector<float>, float>(), py::arg("metrics"),
           py::arg("char_centers"), py::arg("tolerance"))
      .def_readonly("metrics", &SampleAlignment::metrics)
      .def_readonly("char_centers", &SampleAlignment::char_centers)
      .def_readonly("tolerance", &SampleAlignment::tolerance);

  const auto make_char_getter = [](char32_t Disagreement::* member) {
    return [member](const Disagreement& self) {
      return to_str(std::u32string(self.*member ? 1 : 0, self.*member));
    };
  };
  py::class_<Disagreement>(module, "Disagreement")
      .def_readonly("index", &Disagreement::index)
      .def_property_readonly("transcribed", make_char_getter(&Disagreement::transcribed))
      .def_property_readonly("observed", make_char_getter(&Disagreement::observed))
      .def_readonly("probability", &Disagreement::probability)
      .def_readonly("familiarity", &Disagreement::familiarity)
      .def_readonly("legibility", &Disagreement::legibility);

  py::class_<TranscriptMismatch>(module, "TranscriptMismatch")
      .def_readonly("disagreements", &TranscriptMismatch::disagreements)
      .def_readonly("begin", &TranscriptMismatch::begin)
      .def_readonly("end", &TranscriptMismatch::end)
      .def_readonly("score", &TranscriptMismatch::score)
      .def_property_readonly("observed",
                             [](const TranscriptMismatch& self) { return to_str(self.observed); });

  py::class_<AlignmentResult>(module, "AlignmentResult")
      .def_readonly("alignment", &AlignmentResult::alignment)
      .def_readonly("mismatch", &AlignmentResult::mismatch)
      .def_readonly("frames_per_char", &AlignmentResult::frames_per_char);

  module.def(
      "align_transcript",
      [](const model::Model& line_model, const Pixels& pixels, const py::str& text) {
        const std::u32string characters = to_text(text);
        return call_with_packed_image(pixels, [&](const image::Image& line) {
          return teach::align_transcript(line_model, line, characters);
        });
      },
      py::arg("model"), py::arg("pixels"), py::arg("text"));

  module.def(
      "recognize_greedily",
      [](const model::Model& line_model, const Pixels& pixels) {
        return to_str(call_with_packed_image(pixels, [&](const image::Image& line) {
          return teach::recognize_greedily(line_model, line);
        }));
      },
      py::arg("model"), py::arg("pixels"));
}

void bind_memory_training(py::module_& module) {
  using teach::AlignedSample, teach::ReferenceLines, teach::TrainingResult;

  module.def(
      "compute_ctc_gradient",
      [](Array<float>& probabilities, const Array<int32_t>& labels, const Array<int32_t>& windows) {
        return teach::compute_ctc_gradient(
            {probabilities.mutable_data(), static_cast<size_t>(probabilities.size())},
            static_cast<int>(probabilities.shape(1)), as_span(labels), as_span(windows));
      },
      py::arg("probabilities").noconvert(), py::arg("labels"), py::arg("windows"));

  py::class_<WindowedLine>(module, "AugmentedLine")
      .def_property_readonly("columns",
                             [](const WindowedLine& self) {
                               const recognize::NormalizedLine& line = self.augmented.line;
                               return Array<uint8_t>({line.width, nn::kLineHeight},
                                                     line.columns.data());
                             })
      .def_property_readonly("text",
                             [](const WindowedLine& self) { return to_str(self.augmented.text); })
      .def_property_readonly("windows", make_array_getter(&WindowedLine::windows));

  py::class_<AlignedSample>(module, "AlignedSample")
      .def(py::init([](const Pixels& pixels, const py::str& text,
                       const teach::SampleAlignment& alignment) {
             const std::u32string characters = to_text(text);
             return call_with_packed_image(pixels, [&](const image::Image& line) {
               return AlignedSample(line, characters, alignment);
             });
           }),
           py::arg("pixels"), py::arg("text"), py::arg("alignment"))
      .def(
          "augment",
          [](const AlignedSample& self, uint64_t seed, float strength, float shuffle_probability) {
            constexpr float kMaxStrength = 3;  // Keeps the jittered text height positive.
            teach::Rng rng(seed);
            WindowedLine result;
            self.augment({strength > 0 ? std::min(strength, kMaxStrength) : 0, shuffle_probability},
                         rng, result.augmented);
            result.windows = teach::compute_ctc_windows(result.augmented, self.tolerance());
            return result;
          },
          py::arg("seed"), py::arg("strength"), py::arg("shuffle_probability"));

  py::class_<ReferenceLines>(module, "ReferenceLines")
      .def(py::init([](const model::Model& teachable, const std::vector<Array<uint8_t>>& lines) {
             if (lines.empty()) throw std::invalid_argument("lines must not be empty");
             std::vector<simd::Buffer<uint8_t>> copies;
             for (const auto& columns : lines) copies.push_back(to_line_columns(columns));
             return ReferenceLines(require_key_projection(teachable), std::move(copies));
           }),
           py::arg("model"), py::arg("lines"));

  py::class_<TrainingResult>(module, "TrainingResult")
      .def_readonly("model", &TrainingResult::model)
      .def_property_readonly("replay_priorities",
                             make_array_getter(&TrainingResult::replay_priorities))
      .def_property_readonly("reference_max_cosines",
                             make_array_getter(&TrainingResult::reference_max_cosines));

  module.def("train_memory", train_on_samples, py::arg("model"), py::arg("samples"),
             py::arg("sample_ids"), py::arg("replay_priorities"), py::arg("reference_lines"),
             py::arg("reference_max_cosines"));
}

void bind_line_selection(py::module_& module) {
  using teach::ClusteredGlyphs, teach::GlyphClusterer, teach::LineCrop;

  py::class_<LineCrop>(module, "LineCrop")
      .def_property_readonly("box", [](const LineCrop& self) { return self.box; })
      .def("copy_pixels", [](const LineCrop& self) {
        const image::Plane& plane = self.pixels;
        return py::array_t<uint8_t>({plane.height(), plane.width()}, {plane.stride(), ptrdiff_t{1}},
                                    plane.row(0));
      });

  module.def(
      "crop_lines",
      [](const model::Model& page_model, const Pixels& pixels) {
        return call_with_packed_image(
            pixels, [&](const image::Image& page) { return teach::crop_lines(page_model, page); });
      },
      py::arg("model"), py::arg("pixels"));

  module.def(
      "crop_single_line",
      [](const Pixels& pixels) { return call_with_packed_image(pixels, teach::crop_single_line); },
      py::arg("pixels"));

  py::class_<ClusteredGlyphs>(module, "ClusteredGlyphs")
      .def_property_readonly("cluster_indices",
                             make_array_getter(&ClusteredGlyphs::cluster_indices))
      .def_property_readonly("confidences", make_array_getter(&ClusteredGlyphs::confidences))
      .def_property_readonly("exemplar_cosines",
                             make_array_getter(&ClusteredGlyphs::exemplar_cosines));

  py::class_<GlyphClusterer>(module, "GlyphClusterer")
      .def(py::init([](const model::Model& teachable) {
             return GlyphClusterer(require_key_projection(teachable));
           }),
           py::arg("model"))
      .def(
          "add_line",
          [](GlyphClusterer& self, const Pixels& pixels) {
            // Holds the GIL, because this modifies the clusterer.
            simd::Buffer<uint8_t> storage;
            return self.add_line(image::pack_image(as_image(pixels), storage));
          },
          py::arg("pixels"));
}

}  // namespace

void bind_teach(py::module_& module) {
  bind_transcript_alignment(module);
  bind_memory_training(module);
  bind_line_selection(module);
}

}  // namespace ocrfast::bindings
