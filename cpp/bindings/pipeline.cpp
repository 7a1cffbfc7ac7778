#include "pipeline/pipeline.h"

#include <optional>
#include <utility>
#include <vector>

#include "bindings/cancellation.h"
#include "bindings/pixels.h"
#include "pipeline/debug_trace.h"
#include "pipeline/filtering.h"

namespace ocrfast::bindings {
namespace {

Page read_array(const model::Model& model, const Pixels& pixels,
                const decode::DecodeOptions& decode_options, bool single_line, int thread_count,
                std::optional<double> timeout) {
  const image::StridedImage view = as_image(pixels);
  const auto read = [&] {
    simd::Buffer<uint8_t> storage;
    return pipeline::read_page(model, image::pack_image(view, storage),
                               {single_line, thread_count, decode_options});
  };
  return run_cancellable(read, timeout);
}

/// Releases the GIL once: threads that reacquired it after each small image would mostly wait.
std::vector<Page> read_arrays(const model::Model& model, const std::vector<Pixels>& images,
                              const decode::DecodeOptions& decode_options, bool single_line,
                              int thread_count) {
  std::vector<image::StridedImage> views;
  for (const Pixels& pixels : images) views.push_back(as_image(pixels));
  return run_cancellable([&] {
    simd::Buffer<uint8_t> storage;
    std::vector<Page> pages;
    for (const image::StridedImage& view : views) {
      pages.push_back(pipeline::read_page(model, image::pack_image(view, storage),
                                          {single_line, thread_count, decode_options}));
    }
    return pages;
  });
}

pipeline::TracedPage trace_array(const model::Model& model, const Pixels& pixels,
                                 const decode::DecodeOptions& decode_options, bool single_line,
                                 int thread_count) {
  const image::StridedImage view = as_image(pixels);
  return run_cancellable([&] {
    simd::Buffer<uint8_t> storage;
    return pipeline::trace_page(model, image::pack_image(view, storage),
                                {single_line, thread_count, decode_options});
  });
}

}  // namespace

void bind_pipeline(py::module_& module) {
  using pipeline::StageTime, pipeline::Trace, pipeline::TracedPage;
  py::class_<StageTime>(module, "StageTime")
      .def_readonly("stage", &StageTime::stage)
      .def_readonly("seconds", &StageTime::seconds);
  py::class_<Trace>(module, "Trace")
      .def_readonly("stage_times", &Trace::stage_times)
      .def_readonly("quarter_turns", &Trace::quarter_turns)
      .def_readonly("detected_regions", &Trace::detected_regions)
      .def_readonly("segments", &Trace::segments);
  py::class_<TracedPage>(module, "TracedPage")
      .def_readonly("page", &TracedPage::page)
      .def_readonly("trace", &TracedPage::trace)
      .def_readonly("seconds", &TracedPage::seconds)
      .def_readonly("normalized_lines", &TracedPage::normalized_lines);

  const auto define_reader = [&](const char* name, auto function, const char* input_name,
                                 auto... more_arguments) {
    module.def(name, function, py::arg("model"), py::arg(input_name).noconvert(),
               py::arg("decode_options"), py::arg("single_line") = false,
               py::arg("thread_count") = 1, more_arguments...);
  };
  define_reader("read_page", read_array, "pixels", py::arg("timeout") = py::none());
  define_reader("read_pages", read_arrays, "images");
  define_reader("trace_page", trace_array, "pixels");
  module.def(
      "filter_segments",
      [](std::vector<RecognizedSegment> segments, float skew_slope) {
        return pipeline::filter_segments(std::move(segments), skew_slope);
      },
      py::arg("segments"), py::arg("skew_slope") = 0.0f);
}

}  // namespace ocrfast::bindings
