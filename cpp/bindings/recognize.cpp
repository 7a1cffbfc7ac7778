// The recognition stage, and its line preparation step by step, which training reuses.
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "bindings/arrays.h"
#include "bindings/pixels.h"
#include "recognize/normalization.h"
#include "recognize/recognizer.h"

namespace ocrfast::bindings {
namespace {

image::LineImage make_line_image(const Pixels& pixels) {
  simd::Buffer<uint8_t> storage;
  const image::Image packed = image::pack_image(as_image(pixels), storage);
  image::LineImage line;
  image::crop_line(packed, {{0, 0, packed.width, packed.height}}, line);
  return line;
}

recognize::NormalizedLine normalize_line_image(const image::LineImage& line,
                                               const recognize::LineMetrics& metrics,
                                               float x_scale) {
  recognize::validate_normalization_input(line.pixels, metrics, x_scale);
  recognize::NormalizedLine normalized;
  recognize::normalize_line(line.pixels, metrics, x_scale, normalized);
  return normalized;
}

std::vector<RecognizedSegment> recognize_region_list(const model::Model& model,
                                                     const Pixels& pixels,
                                                     const std::vector<TextRegion>& regions,
                                                     const decode::DecodeOptions* options) {
  const image::StridedImage view = as_image(pixels);
  py::gil_scoped_release unlocked;
  simd::Buffer<uint8_t> storage;
  return recognize::recognize_regions(model, image::pack_image(view, storage), regions,
                                      recognize::get_default_params(model),
                                      options ? *options : decode::kDefaultDecodeOptions);
}

}  // namespace

void bind_recognize(py::module_& module) {
  using recognize::LineMetrics;
  py::class_<LineMetrics>(module, "LineMetrics")
      .def(py::init<int, int, float, float, bool>(), py::arg("left"), py::arg("right"),
           py::arg("top"), py::arg("baseline"), py::arg("is_light_on_dark"))
      .def_readwrite("left", &LineMetrics::left)
      .def_readwrite("right", &LineMetrics::right)
      .def_readwrite("top", &LineMetrics::top)
      .def_readwrite("baseline", &LineMetrics::baseline)
      .def_readwrite("is_light_on_dark", &LineMetrics::is_light_on_dark)
      .def_readonly("edge_energy_fraction", &LineMetrics::edge_energy_fraction);

  using recognize::NormalizedLine;
  py::class_<NormalizedLine>(module, "NormalizedLine")
      .def_readonly("origin", &NormalizedLine::origin)
      .def_readonly("pixels_per_column", &NormalizedLine::pixels_per_column)
      .def_property_readonly("columns", [](const NormalizedLine& line) {
        return Array<uint8_t>({line.width, nn::kLineHeight}, line.columns.data());
      });

  using image::LineImage;
  py::class_<LineImage>(module, "LineImage")
      .def(py::init(&make_line_image), py::arg("pixels").noconvert())
      .def("measure_line", [](LineImage& line) { return recognize::measure_line(line); })
      .def("to_image_y", &LineImage::to_image_y, py::arg("x"), py::arg("y"))
      .def("normalize_line", normalize_line_image, py::arg("metrics"), py::arg("x_scale") = 1.0f);

  module.def("recognize_regions", recognize_region_list, py::arg("model"),
             py::arg("pixels").noconvert(), py::arg("regions"),
             py::arg("decode_options") = py::none());
}

}  // namespace ocrfast::bindings
