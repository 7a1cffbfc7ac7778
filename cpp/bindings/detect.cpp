#include <cstdint>
#include <memory>
#include <vector>

#include "bindings/box_caster.h"
#include "bindings/nn.h"
#include "bindings/pixels.h"
#include "detect/detector.h"
#include "detect/line_detector.h"
#include "simd/aligned.h"

namespace ocrfast::bindings {
namespace {

std::shared_ptr<nn::DetectionNetwork> make_network(const std::vector<LayerArrays>& layers) {
  std::vector<nn::LayerData> views;
  for (const LayerArrays& layer : layers) views.push_back(layer.view());
  return std::make_shared<nn::DetectionNetwork>(views);
}

std::vector<detect::DetectedLine> detect_array_lines(const nn::DetectionNetwork& network,
                                                     const Pixels& pixels) {
  const image::StridedImage view = as_image(pixels);
  py::gil_scoped_release unlocked;
  simd::Buffer<uint8_t> storage;
  image::Pyramid pyramid(image::pack_image(view, storage));
  return detect::detect_lines(network, pyramid, nn::TileMask(view.width, view.height, true));
}

void bind_line_detector(py::module_& module) {
  using detect::DetectedLine;
  py::class_<DetectedLine>(module, "DetectedLine")
      .def_readonly("score", &DetectedLine::score)
      .def_property_readonly("length", [](const DetectedLine& self) { return self.path.length; })
      .def_property_readonly("height", [](const DetectedLine& self) { return self.path.height; })
      .def(
          "map_to_image",
          [](const DetectedLine& self, float along, float across) {
            const Point point = self.path.map_to_image(along, across);
            return py::make_tuple(point.x, point.y);
          },
          py::arg("along"), py::arg("across"));
  py::class_<nn::DetectionNetwork, std::shared_ptr<nn::DetectionNetwork>>(module,
                                                                          "DetectionNetwork")
      .def(py::init(&make_network), py::arg("layers"))
      .def("detect_lines", detect_array_lines, py::arg("pixels").noconvert());
}

}  // namespace

void bind_detect(py::module_& module) {
  bind_line_detector(module);
  using detect::Detection, detect::DetectorParams;
  py::class_<DetectorParams>(module, "DetectorParams")
      .def_static("for_print", &detect::get_print_params)
      .def_static("for_handwriting", &detect::get_handwriting_params);

  py::class_<Detection>(module, "Detection")
      .def_readonly("regions", &Detection::regions)
      .def_readonly("skew_slope", &Detection::skew_slope)
      .def_readonly("text_height", &Detection::text_height)
      .def_readonly("small_components", &Detection::small_components)
      .def_readonly("components", &Detection::components);

  module.def(
      "detect_regions",
      [](const Pixels& pixels, const DetectorParams& params) {
        const image::StridedImage view = as_image(pixels);
        py::gil_scoped_release unlocked;
        simd::Buffer<uint8_t> storage;
        return detect::detect_regions(image::pack_image(view, storage), params);
      },
      py::arg("pixels").noconvert(), py::arg("params") = DetectorParams{});
}

}  // namespace ocrfast::bindings
