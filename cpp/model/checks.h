// Validation of the arrays and parameters of a model file.
#pragma once

#include <cstddef>
#include <sstream>
#include <stdexcept>
#include <string>

namespace ocrfast::model {

/// Throws std::invalid_argument unless the array `name` has `expected` elements.
inline void check_size(const char* name, size_t size, size_t expected) {
  if (size == expected) return;
  throw std::invalid_argument(std::string(name) + " has " + std::to_string(size) +
                              " elements, expected " + std::to_string(expected));
}

/// Throws std::invalid_argument unless min <= value <= max, which is false for NaN.
inline void check_range(const char* name, double value, double min, double max) {
  if (min <= value && value <= max) return;
  std::ostringstream message;
  message << name << " has the value " << value << ", expected " << min << " to " << max;
  throw std::invalid_argument(message.str());
}

template <class Values>
void check_all_in_range(const char* name, const Values& values, double min, double max) {
  for (const auto value : values) check_range(name, value, min, max);
}

}  // namespace ocrfast::model
