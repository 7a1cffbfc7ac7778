// Converts a Box to and from a Python tuple (left, top, right, bottom).
#pragma once

#include <pybind11/pybind11.h>

#include <tuple>

#include "core/geometry.h"

namespace pybind11::detail {

template <>
struct type_caster<ocrfast::Box> {
  PYBIND11_TYPE_CASTER(ocrfast::Box, const_name("tuple[int, int, int, int]"));

  bool load(handle source, bool convert) {
    using Edges = std::tuple<int, int, int, int>;
    make_caster<Edges> caster;
    if (!caster.load(source, convert)) return false;
    std::tie(value.left, value.top, value.right, value.bottom) = cast_op<Edges>(caster);
    return true;
  }

  static handle cast(const ocrfast::Box& box, return_value_policy, handle) {
    return make_tuple(box.left, box.top, box.right, box.bottom).release();
  }
};

}  // namespace pybind11::detail
