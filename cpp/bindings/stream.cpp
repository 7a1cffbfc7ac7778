// Calls that are made on every frame: regions and incremental reading.
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "bindings/box_caster.h"
#include "bindings/cancellation.h"
#include "bindings/pixels.h"
#include "core/translation.h"
#include "pipeline/regions.h"
#include "stream/frame_reader.h"

namespace ocrfast::bindings {
namespace {

/// A model, its decoding options, and whether the region is a single line.
using RegionOptions = std::tuple<const model::Model&, const decode::DecodeOptions&, bool>;

/// Regions mostly share their options, so each distinct set is converted only once.
std::vector<Page> read_array_regions(const Pixels& pixels, const std::vector<Box>& boxes,
                                     const std::vector<size_t>& option_indices,
                                     const std::vector<RegionOptions>& options, int thread_count,
                                     std::optional<double> timeout) {
  if (thread_count < 1) {
    throw std::invalid_argument("thread_count is " + std::to_string(thread_count) +
                                ", expected at least 1");
  }
  std::vector<pipeline::RegionRequest> requests;
  requests.reserve(boxes.size());
  for (size_t i = 0; i < boxes.size(); ++i) {
    const auto& [model, decode_options, single_line] = options.at(option_indices.at(i));
    requests.push_back({boxes[i], model, decode_options, single_line});
  }
  const image::StridedImage view = as_image(pixels);
  return run_cancellable([&] { return pipeline::read_regions(view, requests, thread_count); },
                         timeout);
}

std::optional<Page> read_frame(stream::FrameReader& reader, const Pixels& pixels, int left, int top,
                               const RegionOptions& options, int thread_count,
                               std::optional<double> timeout) {
  const image::StridedImage view = as_image(pixels);
  const auto read = [&] {
    simd::Buffer<uint8_t> storage;
    std::optional<Page> page =
        reader.read(std::get<0>(options), image::pack_image(view, storage),
                    {std::get<2>(options), thread_count, std::get<1>(options)});
    if (page && (left || top)) translate_page(*page, left, top);
    return page;
  };
  return run_cancellable(read, timeout);
}

}  // namespace

void bind_stream(py::module_& module) {
  module.def("read_regions", read_array_regions, py::arg("pixels").noconvert(), py::arg("boxes"),
             py::arg("option_indices"), py::arg("options"), py::arg("thread_count"),
             py::arg("timeout"));
  py::class_<stream::FrameReader>(module, "FrameReader")
      .def(py::init())
      .def("read", read_frame, py::arg("pixels").noconvert(), py::arg("left"), py::arg("top"),
           py::arg("options"), py::arg("thread_count"), py::arg("timeout"));
}

}  // namespace ocrfast::bindings
