"""Converts an array of any bit depth to opaque 8-bit pixels."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..errors import OcrError
from .page_image import Pixels, check_size

_UINT8 = np.dtype(np.uint8)
_STANDARD_WHITE_VALUES = (1, 255, 65535)
_CHUNK_SIZE = 1 << 16  # Values per conversion step, so that the floats stay in cache.
_MAX_OUTLIER_FRACTION = 0.001  # More isolated values than this are content, such as a halftone.
_OUTLIER_ROW_STEP = 16


def convert_array(array: NDArray[Any], *, has_declared_alpha: bool = False) -> Pixels:
    """Returns opaque uint8 pixels. An opaque uint8 `array` is returned without a copy.

    Unless `has_declared_alpha`, a fourth channel may be the padding byte of a screen capture, which
    is ignored.
    """
    shape = array.shape
    channel_count = shape[2] if array.ndim == 3 else int(array.ndim == 2)
    if not 1 <= channel_count <= 4 or not array.size:
        raise OcrError(
            "an image array must have the shape (height, width) or (height, width, 1 to 4) "
            f"and not be empty, but its shape is {shape}"
        )
    check_size(shape[1], shape[0])
    has_alpha = channel_count == 4 or channel_count == 2
    if array.dtype is not _UINT8 and array.dtype != _UINT8:
        array = _convert_to_uint8(array, has_alpha)
    if not has_alpha:
        return array
    if channel_count == 2 or array.strides[1:] != (4, 1):
        planes = [
            array[..., channel] for channel in ((0, 0, 0, 1) if channel_count == 2 else range(4))
        ]
        array = np.stack(planes, axis=2, out=np.empty((*shape[:2], 4), np.uint8))
    return _core.flatten_alpha(array, channel_count == 4 and not has_declared_alpha)


def _convert_to_uint8(array: NDArray[Any], has_alpha: bool) -> Pixels:
    if array.dtype.kind == "b":
        return array.astype(np.uint8) * np.uint8(255)
    if array.dtype.kind not in "uif":
        raise OcrError(f"an image array must contain real numbers, not {array.dtype}")
    if not has_alpha:
        value_range = _validate_range(array.min(), array.max())
        inlier_range = _find_inlier_range(array, *value_range)
        if inlier_range != value_range:
            array = _clip_values(array, inlier_range)
        black, white = _get_value_range(*inlier_range)
        return _rescale_values(
            array, black, 255 / (white - black), _select_float_type(black, white)
        )

    # NumPy is slow along the short channel axis, so each operation processes whole rows.
    lows, highs = array.min(axis=0), array.max(axis=0)
    value_range = _validate_range(lows[:, :-1].min(), highs[:, :-1].max())
    inlier_range = _find_inlier_range(array[..., :-1], *value_range)
    if inlier_range != value_range:
        array = np.dstack([_clip_values(array[..., :-1], inlier_range), array[..., -1]])
    color = _get_value_range(*inlier_range)
    # The alpha range always includes 0; otherwise nearly opaque pixels would become transparent.
    alpha = _get_value_range(*_validate_range(lows[:, -1].min(initial=0), highs[:, -1].max()))
    float_type = np.result_type(_select_float_type(*color), _select_float_type(*alpha))
    ranges = [color] * (array.shape[2] - 1) + [alpha]
    blacks = np.full(lows.shape, [black for black, _ in ranges], float_type)
    gains = np.full(lows.shape, [255 / (white - black) for black, white in ranges], float_type)
    return _rescale_values(array, blacks, gains, float_type)


def _validate_range(low: Any, high: Any) -> tuple[float, float]:
    if not math.isfinite(float(high) - float(low)):
        raise OcrError("the image contains NaN or infinity")
    return float(low), float(high)


def _find_inlier_range(array: NDArray[Any], low: float, high: float) -> tuple[float, float]:
    """Narrows the range of `array` to exclude a sensor's hot and dead pixels.

    These are rare, and far outside the range that pairs of vertical neighbors both reach.
    """
    if len(array) < 3:
        return low, high
    for step in (_OUTLIER_ROW_STEP, 1):  # A sample of the rows usually confirms the full range.
        upper, lower = array[:-1:step], array[1::step]
        pair_low = float(np.maximum(upper, lower).min())
        pair_high = float(np.minimum(upper, lower).max())
        span = pair_high - pair_low
        if pair_low - span <= low and high <= pair_high + span:
            return low, high
    if span <= 0:
        return low, high
    inliers = array[(array >= max(low, pair_low - span)) & (array <= min(high, pair_high + span))]
    if array.size - inliers.size > max(3, _MAX_OUTLIER_FRACTION * array.size):
        return low, high
    return float(inliers.min()), float(inliers.max())


def _clip_values(array: NDArray[Any], value_range: tuple[float, float]) -> NDArray[Any]:
    return np.clip(array, *np.array(value_range).astype(array.dtype))  # type: ignore[no-any-return]


def _rescale_values(
    array: NDArray[Any],
    black: float | NDArray[Any],
    gain: float | NDArray[Any],
    float_type: type | np.dtype[Any],
) -> Pixels:
    pixels = np.empty(array.shape, np.uint8)
    row_count = max(1, _CHUNK_SIZE // array[0].size)
    for top in range(0, len(array), row_count):
        chunk = np.subtract(array[top : top + row_count], black, dtype=float_type)
        chunk *= gain
        pixels[top : top + row_count] = np.rint(chunk, out=chunk)
    return pixels


def _select_float_type(black: float, white: float) -> type:
    """float32 is faster, and is precise enough unless the range is narrow and far from zero."""
    return np.float32 if 1e-30 < white < 1e30 and abs(black) < 256 * (white - black) else np.float64


def _get_value_range(low: float, high: float) -> tuple[float, float]:
    """Returns the values of black and white: a standard range, or the range of the data if they
    span under a quarter of any standard one, as with a 12-bit sensor."""
    for white in _STANDARD_WHITE_VALUES:
        if low >= 0 and high <= white and high - low >= white / 4:
            return 0, white
    return (low, high) if high - low > 1e-300 else (low, low + max(1, abs(low)))
