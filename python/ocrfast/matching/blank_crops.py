"""Finds the crops that show no shape, whose nearest neighbor would be arbitrary."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .appearance import Appearance
from .crops import Crops

# Standard deviations of a uniform crop, relative to the contrast: of any pixel values, and of
# values that are uncorrelated with their neighbors.
_MAX_SHADING, _MAX_NOISE = 0.02, 0.1
_MIN_NOISE_STEP_FRACTION = 0.75  # `step_variance` over `variance`, which is 1 for white noise.
_MAX_RANGE = 0.8  # Relative to the contrast.
_MIN_SOLID_COVERAGE = 0.7  # Of a stored crop that a uniform foreground crop may match.


class UniformKinds(NamedTuple):
    """The kinds of uniform crops that a classifier has examples of."""

    has_blank: bool
    has_solid: bool  # As the tight crop of a hyphen is.


def find_uniform_kinds(stored: Crops, appearance: Appearance) -> UniformKinds:
    coverages = _compute_coverages(stored, appearance)[stored.sizes.min(axis=1) > 0]
    is_uniform = _find_uniform_crops(stored, appearance.contrast, appearance.contrast)
    is_blank = is_uniform[stored.sizes.min(axis=1) > 0] & (coverages < 0.5)
    return UniformKinds(bool(is_blank.any()), bool((coverages > _MIN_SOLID_COVERAGE).any()))


def find_unmatchable_crops(
    crops: Crops, appearance: Appearance, stored_contrast: float, kinds: UniformKinds
) -> NDArray[np.bool_]:
    """True for each crop that is empty, or uniform and unlike any stored crop."""
    is_unmatchable = _find_uniform_crops(crops, appearance.contrast, stored_contrast)
    if is_unmatchable.any():
        is_solid = _compute_coverages(crops, appearance) >= 0.5
        is_unmatchable &= ~np.where(is_solid, kinds.has_solid, kinds.has_blank)
    return np.asarray(is_unmatchable | (crops.sizes.min(axis=1) == 0))


def _find_uniform_crops(crops: Crops, contrast: float, stored_contrast: float) -> NDArray[np.bool_]:
    ranges = crops.reduce_pixels(np.maximum) - crops.reduce_pixels(np.minimum)
    is_uniform = (ranges < _MAX_RANGE * stored_contrast) & (crops.sizes.min(axis=1) > 0)
    if len(indices := np.flatnonzero(is_uniform)):
        candidates = crops.take(indices)
        columns = _core.measure_crops(candidates.pixels, candidates.sizes, 1)
        # Crops with a side under 3 pixels are not measured, so their range bounds their variance.
        variances = np.where(columns["area"] > 0, columns["variance"], (ranges[indices] / 2) ** 2)
        is_noise = columns["step_variance"] >= _MIN_NOISE_STEP_FRACTION * variances
        max_deviations = np.where(is_noise, _MAX_NOISE * stored_contrast, _MAX_SHADING * contrast)
        is_uniform[indices] = variances <= max_deviations**2
    return np.asarray(is_uniform)


def _compute_coverages(crops: Crops, appearance: Appearance) -> NDArray[np.float64]:
    """Returns each crop's mean, from 0 for the background to 1 for the foreground."""
    sums = [chunk.reduce_pixels(np.add) for chunk in crops.iter_chunks()]
    means = np.concatenate(sums) / np.maximum(crops.sizes.prod(axis=1), 1)
    return np.asarray(np.abs(means - appearance.background) / appearance.contrast)
