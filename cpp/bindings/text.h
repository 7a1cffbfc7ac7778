// Converts between Python strings and code points. Unlike the pybind11 conversion, this preserves a
// leading U+FEFF and lone surrogates.
#pragma once

#include <pybind11/pybind11.h>

#include <string>
#include <vector>

#include "core/unicode.h"

namespace ocrfast::bindings {

/// Throws pybind11::type_error if `string` is not a str.
inline Text to_text(pybind11::handle string) {
  if (!PyUnicode_Check(string.ptr())) {
    throw pybind11::type_error(std::string("expected a str, not ") +
                               Py_TYPE(string.ptr())->tp_name);
  }
  const Py_ssize_t size = PyUnicode_GetLength(string.ptr());
  Text text(static_cast<size_t>(size), 0);
  PyUnicode_AsUCS4(string.ptr(), reinterpret_cast<Py_UCS4*>(text.data()), size, 0);
  return text;
}

inline std::vector<Text> to_texts(const pybind11::list& strings) {
  std::vector<Text> texts;
  for (pybind11::handle string : strings) texts.push_back(to_text(string));
  return texts;
}

inline pybind11::str to_str(TextView text) {
  PyObject* string = PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, text.data(),
                                               static_cast<Py_ssize_t>(text.size()));
  if (!string) throw pybind11::error_already_set();
  return pybind11::reinterpret_steal<pybind11::str>(string);
}

}  // namespace ocrfast::bindings
