"""Verifies a template match locally, since a mean error hides a different label or color."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .morphology import Mask, filter_extremum

MIN_TOLERANCE = 7  # In 8-bit gray values. A smaller difference is always noise.
_LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)


class VerificationParams(NamedTuple):
    """Differences are means over square windows, relative to the range of the template's values."""

    shape_window: int = 2  # Pixels per side.
    max_shape_difference: float = 0.16
    # The allowance for noise, as a multiple of the median absolute difference. For Gaussian noise
    # it is about 4.7 standard deviations.
    noise_factor: float = 7
    part_size: int = 13  # The side of a part that must match at one shift.
    # Compression and subpixel antialiasing change the color of single pixels, so this is larger.
    color_window: int = 7
    max_color_difference: float = 0.16


class MatchVerifier:
    """Compares windows of an image with `pattern`. Both are (height, width, 1 or 3)."""

    def __init__(
        self,
        pattern: NDArray[Any],
        is_included: NDArray[np.bool_] | None,
        *,
        is_channel_order_known: bool,
        params: VerificationParams = VerificationParams(),  # noqa: B008
    ) -> None:
        self._pattern, self._is_included, self._params = pattern, is_included, params
        self._is_channel_order_known = is_channel_order_known
        self._min_tolerance = MIN_TOLERANCE if pattern.dtype == np.uint8 else 0

    def verify_window(self, window: NDArray[Any]) -> bool:
        if np.array_equal(window, self._pattern):
            return True
        included = self._pattern if self._is_included is None else self._pattern[self._is_included]
        value_range = float(included.max()) - float(included.min())
        pattern, window = self._pattern.astype(np.float32), window.astype(np.float32)
        patterns = [pattern] if self._is_channel_order_known else [pattern, pattern[..., ::-1]]
        if pattern.shape[2] == window.shape[2] == 3 and not any(
            self._has_same_color(variant, window, value_range) for variant in patterns
        ):
            return False
        # Grayscale conversion and chroma subsampling preserve the luma rather than the mean.
        mean_weights = np.full(3, 1 / 3, np.float32)
        has_color = pattern.shape[2] == 3 or window.shape[2] == 3
        weightings = [mean_weights, _LUMA_WEIGHTS, _LUMA_WEIGHTS[::-1]][: 3 if has_color else 1]
        # A weighting under which the pattern has little contrast would accept any label.
        grays = [(_to_gray(pattern, w), _to_gray(window, w)) for w in weightings]
        ranges = [float(np.ptp(self._select_included(gray))) for gray, _ in grays]
        return any(
            self._has_same_shape(*pair, gray_range)
            for pair, gray_range in zip(grays, ranges, strict=True)
            if gray_range >= ranges[0] / 2
        )

    def _has_same_color(self, pattern: Floats, window: Floats, value_range: float) -> bool:
        differences = window - pattern
        differences -= differences.mean(axis=2, keepdims=True)
        smoothed = self._smooth_differences(differences, self._params.color_window)
        tolerance = max(self._params.max_color_difference * value_range, self._min_tolerance)
        return bool(np.abs(smoothed).max() <= tolerance)

    def _has_same_shape(self, pattern: Floats, window: Floats, value_range: float) -> bool:
        """Ignores what a change of brightness, a subpixel shift and a slight blur explain."""
        if self._is_included is not None:
            pattern = np.where(self._is_included, pattern, window)
        # The least-squares fit of a 3x3 filter and an offset.
        (height, width), padded = pattern.shape, np.pad(pattern - pattern.mean(), 1, "edge")
        shifts = itertools.product(range(3), repeat=2)
        planes = [padded[y : y + height, x : x + width] for y, x in shifts]
        basis = np.stack([*planes, np.ones_like(pattern)], axis=2, dtype=float)
        rows, targets = self._select_included(basis), self._select_included(window - pattern)
        weights = np.linalg.lstsq(rows.T @ rows, rows.T @ targets, rcond=1e-10)[0]
        residuals = (window - pattern - basis @ weights)[..., None]
        smoothed = np.abs(self._smooth_differences(residuals, self._params.shape_window))
        measured = smoothed if self._is_included is None else smoothed[smoothed > 0]
        tolerance = max(
            self._params.max_shape_difference * value_range,
            self._params.noise_factor * float(np.median(measured)) if measured.size else 0,
            self._min_tolerance,
        )
        if smoothed.max() <= tolerance:
            return True
        # Layout may round a label's position differently from its frame's, so each part of the
        # window may also match at its own shift of one pixel.
        is_unexplained = self._dilate_mask(smoothed[..., 0] > tolerance)
        for plane in planes:
            differences = (window - pattern.mean() - plane)[..., None]
            smoothed = np.abs(self._smooth_differences(differences, self._params.shape_window))
            is_unexplained &= self._dilate_mask(smoothed[..., 0] > tolerance)
        return not is_unexplained.any()

    def _dilate_mask(self, mask: Mask) -> Mask:
        for axis in (0, 1):
            mask = filter_extremum(mask, self._params.part_size, axis, np.maximum)
        return mask

    def _select_included(self, values: NDArray[Any]) -> NDArray[Any]:
        if self._is_included is None:
            return values.reshape(-1, *values.shape[2:])
        return values[self._is_included]

    def _smooth_differences(self, differences: NDArray[Any], side: int) -> NDArray[Any]:
        """Returns the mean of each square window, in which excluded pixels count as 0."""
        if self._is_included is not None:
            differences = differences * self._is_included[..., None]
        for _ in range(2):
            length = min(side, len(differences))
            count = len(differences) - length + 1
            total = sum(differences[start : start + count] for start in range(length))
            differences = np.swapaxes(total / length, 0, 1)
        return differences


def _to_gray(pixels: Floats, weights: Floats) -> Floats:
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels @ weights
