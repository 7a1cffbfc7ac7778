// Validation of the array sizes in a stored language model.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace ocrfast::language {

/// Throws std::invalid_argument, naming the array and both sizes, if they differ.
inline void check_size(const std::string& name, size_t size, size_t expected) {
  if (size == expected) return;
  throw std::invalid_argument(name + " has " + std::to_string(size) + " elements, expected " +
                              std::to_string(expected));
}

}  // namespace ocrfast::language
