"""Morphological operations with one-dimensional structuring elements."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Mask = NDArray[np.bool_]


def filter_extremum(array: NDArray[Any], length: int, axis: int, extremum: np.ufunc) -> Any:
    """Returns the sliding minimum or maximum over an odd `length`, in O(log length) passes."""
    length = min(length, 2 * array.shape[axis] + 1)  # Any longer window covers the whole axis too.
    values, covered = _pad_rows(array.swapaxes(0, axis), length // 2), 1
    while covered < length:
        step = min(covered, length - covered)
        values, covered = extremum(values[step:], values[:-step]), covered + step
    return values.swapaxes(0, axis)


def open_mask(mask: Mask, length: int, axis: int, *, border_value: bool = False) -> Mask:
    """Keeps the runs of at least `length` along `axis`. `border_value` pads the image."""
    length = min(length, 2 * mask.shape[axis] + 1)
    padded = _pad_rows(mask.swapaxes(0, axis), length, border_value)
    eroded = filter_extremum(padded, length | 1, 0, np.minimum)
    opened = filter_extremum(eroded, length | 1, 0, np.maximum)
    return np.asarray(opened[length:-length].swapaxes(0, axis))


def compute_top_hat(pixels: NDArray[np.uint8], window_size: int) -> NDArray[np.uint8]:
    """Returns `pixels` minus their opening by a square."""
    background = pixels
    for extremum, axis in itertools.product((np.minimum, np.maximum), (0, 1)):
        background = filter_extremum(background, window_size | 1, axis, extremum)
    return pixels - background


def _pad_rows(array: NDArray[Any], row_count: int, fill: bool | None = None) -> NDArray[Any]:
    """Adds rows of `fill`, or copies of the edge rows, above and below.

    `np.pad` would dominate the time for a small image.
    """
    padded = np.empty_like(array, shape=(len(array) + 2 * row_count, array.shape[1]))
    padded[:row_count], padded[row_count + len(array) :] = (
        (array[0], array[-1]) if fill is None else (fill, fill)
    )
    padded[row_count : row_count + len(array)] = array
    return padded
