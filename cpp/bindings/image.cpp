#include "image/image.h"

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "bindings/arrays.h"
#include "bindings/pixels.h"
#include "image/alpha.h"
#include "image/components.h"
#include "image/grayscale.h"

namespace ocrfast::bindings {
namespace {

Pixels flatten_alpha(const Pixels& pixels, bool may_be_padding) {
  const image::StridedImage view = as_image(pixels);
  if (view.channels != 4 || view.x_stride != 4 || view.channel_stride != 1) {
    throw std::invalid_argument("pixels must have 4 contiguous bytes per pixel, got strides " +
                                std::string(py::str(pixels.attr("strides"))) + " and shape " +
                                std::string(py::str(pixels.attr("shape"))));
  }
  const image::Image source{view.data, view.width, view.height, 4, view.y_stride};
  std::optional<uint8_t> background;
  {
    // Reacquiring a contended GIL takes longer than scanning a small image.
    std::optional<py::gil_scoped_release> unlocked;
    if (pixels.size() > 1 << 20) unlocked.emplace();
    if (!may_be_padding || !image::is_alpha_padding(source)) {
      background = image::choose_background(source);
    }
  }
  if (!background) return pixels;
  Pixels flattened({view.height, view.width, 4});
  uint8_t* const output = flattened.mutable_data();
  {
    py::gil_scoped_release unlocked;
    image::composite_over_background(source, *background, output);
  }
  return flattened;
}

Array<uint8_t> convert_pixels_to_grayscale(const Pixels& pixels) {
  const image::StridedImage source = as_image(pixels);
  Array<uint8_t> gray({source.height, source.width});
  uint8_t* const output = gray.mutable_data();
  {
    py::gil_scoped_release unlocked;
    image::convert_to_grayscale(source, output);
  }
  return gray;
}

Array<int64_t> find_component_boxes(const Array<uint64_t>& bits) {
  const auto view = as_span(bits);
  const auto height = static_cast<int>(bits.shape(0)), word_count = static_cast<int>(bits.shape(1));
  std::vector<int64_t> coordinates;
  {
    py::gil_scoped_release unlocked;
    image::ComponentLabeler labeler;
    for (int y = 0; y < height; ++y) {
      labeler.add_row(y, view.subspan(size_t{1} * y * word_count, word_count));
    }
    for (const auto& [box, area] : labeler.get_components(64 * word_count)) {
      coordinates.insert(coordinates.end(), {box.left, box.top, box.right, box.bottom});
    }
  }
  return Array<int64_t>({coordinates.size() / 4, size_t{4}}, coordinates.data());
}

}  // namespace

void bind_image(py::module_& module) {
  module.def("flatten_alpha", flatten_alpha, py::arg("pixels").noconvert(),
             py::arg("may_be_padding") = false);
  module.def("convert_to_grayscale", convert_pixels_to_grayscale, py::arg("pixels").noconvert());
  module.def("find_component_boxes", find_component_boxes, py::arg("bits").noconvert());
}

}  // namespace ocrfast::bindings
