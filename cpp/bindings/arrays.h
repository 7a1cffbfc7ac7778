// NumPy arrays as spans, and vectors as NumPy arrays.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>

namespace ocrfast::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

/// Views the elements of `array` without copying.
template <class T>
std::span<const T> as_span(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

/// Copies `values` into a one-dimensional array.
template <class Vector>
auto as_array(const Vector& values) {
  return Array<typename Vector::value_type>(static_cast<py::ssize_t>(values.size()), values.data());
}

}  // namespace ocrfast::bindings
