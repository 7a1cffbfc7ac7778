#include <pybind11/pybind11.h>

namespace ocrfast::bindings {

void bind_simd(pybind11::module_& module);
void bind_core(pybind11::module_& module);
void bind_image(pybind11::module_& module);
void bind_nn(pybind11::module_& module);
void bind_lexicon(pybind11::module_& module);
void bind_language(pybind11::module_& module);
void bind_match(pybind11::module_& module);
void bind_model(pybind11::module_& module);
void bind_decode(pybind11::module_& module);
void bind_detect(pybind11::module_& module);
void bind_recognize(pybind11::module_& module);
void bind_layout(pybind11::module_& module);
void bind_structure(pybind11::module_& module);
void bind_pipeline(pybind11::module_& module);
void bind_stream(pybind11::module_& module);
void bind_teach(pybind11::module_& module);

}  // namespace ocrfast::bindings

// Order matters: a class must be bound before a function that uses it as a default argument.
PYBIND11_MODULE(_core, module) {
  ocrfast::bindings::bind_simd(module);
  ocrfast::bindings::bind_core(module);
  ocrfast::bindings::bind_image(module);
  ocrfast::bindings::bind_nn(module);
  ocrfast::bindings::bind_lexicon(module);
  ocrfast::bindings::bind_language(module);
  ocrfast::bindings::bind_match(module);
  ocrfast::bindings::bind_model(module);
  ocrfast::bindings::bind_decode(module);
  ocrfast::bindings::bind_detect(module);
  ocrfast::bindings::bind_recognize(module);
  ocrfast::bindings::bind_layout(module);
  ocrfast::bindings::bind_structure(module);
  ocrfast::bindings::bind_pipeline(module);
  ocrfast::bindings::bind_stream(module);
  ocrfast::bindings::bind_teach(module);
}
