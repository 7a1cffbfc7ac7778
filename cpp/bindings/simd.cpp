#include "bindings/arrays.h"
#include "simd/isa.h"
#include "simd/kernels/gemm.h"

namespace ocrfast::bindings {

void bind_simd(py::module_& module) {
  module.def("isa", simd::get_active_isa_name, "Returns the name of the instruction set in use.");
  module.def("get_supported_isas", simd::get_supported_isas);
  module.def("set_active_isa", simd::set_active_isa, py::arg("name"));
  module.def(
      "run_peak_loop",
      [](int64_t iteration_count) {
        return simd::get_kernels<simd::GemmKernels>().run_peak_loop(iteration_count);
      },
      py::arg("iteration_count"));
}

}  // namespace ocrfast::bindings
