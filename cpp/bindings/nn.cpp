#include "bindings/nn.h"

#include <array>
#include <utility>

#include "nn/line_encoder.h"
#include "simd/kernels/gemm.h"

namespace ocrfast::bindings {

void bind_nn(py::module_& module) {
  module.attr("LINE_HEIGHT") = nn::kLineHeight;
  module.attr("FRAME_WIDTH") = nn::kFrameWidth;
  module.attr("MAX_ACTIVATION") = simd::kMaxActivation;
  module.attr("RUN_QUADS") = simd::kRunQuads;
  module.attr("MAX_RUN_WEIGHT_SUM") = simd::kMaxRunWeightSum;

  using YX = std::array<int, 2>;
  py::class_<LayerArrays>(module, "LayerData")
      .def(py::init([](int outputs, YX kernel, YX stride, YX padding, int dilation,
                       Array<int8_t> weights, Array<int32_t> bias, Array<float> scale,
                       std::optional<Array<float>> shortcut_scale) {
             return LayerArrays{{outputs, kernel[0], kernel[1], stride[0], stride[1], padding[0],
                                 padding[1], dilation},
                                std::move(weights),
                                std::move(bias),
                                std::move(scale),
                                std::move(shortcut_scale)};
           }),
           py::kw_only(), py::arg("outputs"), py::arg("kernel"), py::arg("stride"),
           py::arg("padding"), py::arg("dilation"), py::arg("weights"), py::arg("bias"),
           py::arg("scale"), py::arg("shortcut_scale") = py::none());
}

}  // namespace ocrfast::bindings
