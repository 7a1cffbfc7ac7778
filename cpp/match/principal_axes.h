#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace ocrfast::match {

/// Returns orthonormal axes, as [dimensions][count], that approximately span the leading
/// principal components of `sample`, whose rows are centered. They are rotated so that each has
/// about the same variance.
///
/// `count` is a power of two from 16 to `dimensions`. Returns an empty vector if the axes explain
/// less than half of the sample's variance.
std::vector<float> compute_principal_axes(std::span<const float> sample, size_t dimensions,
                                          size_t count);

}  // namespace ocrfast::match
