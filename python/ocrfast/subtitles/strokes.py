"""Finds lines of thin, bright strokes that are the same in two frames.

A picture has few such strokes, whereas every subtitle style has many: a bright fill inside an
outline or on a box, or the gaps between dark letters.
"""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..elements import Box
from ..images import Pixels
from .params import STROKES

_CELL_WIDTH = 8  # The search reduces this many flags to one, by viewing them as a 64-bit integer.
_ROW_STEP = 2
_PROBE_COUNT = 3  # The evenly spaced pixels on each side of a stroke that may be its outline.


def get_stroke_radius(shape: tuple[int, ...]) -> int:
    """Returns the radius in pixels for frames of `shape`."""
    return _PROBE_COUNT * max(1, round(min(shape) * STROKES.radius / _PROBE_COUNT))


def measure_strokes(pixels: Pixels, radius: int) -> Pixels:
    """Returns by how much each pixel is brighter than its surroundings both left and right."""
    contrast = np.zeros_like(pixels)
    end, step = pixels.shape[-1] - radius, radius // _PROBE_COUNT
    if end > radius:
        # Each element is the darkest of the probes that start at its column and go right.
        darkest = functools.reduce(
            np.minimum,
            (pixels[..., i * step : end + (i + 1) * step] for i in range(_PROBE_COUNT)),
        )
        background = np.maximum(darkest[..., : end - radius], darkest[..., radius + step :])
        center = pixels[..., radius:end]
        np.subtract(np.maximum(center, background), background, out=contrast[..., radius:end])
    return contrast


def measure_all_strokes(pixels: Pixels, radius: int) -> Pixels:
    """Includes horizontal strokes, such as a dash."""
    return np.maximum(measure_strokes(pixels, radius), measure_strokes(pixels.T, radius).T)


def subtract_absolute(first: Pixels, second: Pixels) -> Pixels:
    return np.maximum(first, second) - np.minimum(first, second)


def measure_peak(values: Pixels) -> int:
    """Returns a maximum that ignores outliers. `values` must not be empty."""
    flat = values.ravel()
    index = len(flat) * 9 // 10
    return int(np.partition(flat, index)[index])


def crop_box(pixels: NDArray[Any], box: Box) -> NDArray[Any]:
    """Returns a view of the part of `box` that is inside `pixels`."""
    left, top, right, bottom = box
    return pixels[..., max(top, 0) : bottom, max(left, 0) : right]


def expand_box(box: Box, x_margin: int, y_margin: int) -> Box:
    left, top, right, bottom = box
    return max(left - x_margin, 0), max(top - y_margin, 0), right + x_margin, bottom + y_margin


def contains_center(outer: Box, inner: Box) -> bool:
    x, y = (inner[0] + inner[2]) / 2, (inner[1] + inner[3]) / 2
    return outer[0] <= x <= outer[2] and outer[1] <= y <= outer[3]


def find_runs(flags: NDArray[Any], max_gap: int) -> list[tuple[int, int]]:
    """Returns the ranges of nonzero `flags`, joined across gaps of up to `max_gap` elements."""
    (indices,) = flags.nonzero()
    if not len(indices):
        return []
    (breaks,) = (np.diff(indices) > max_gap + 1).nonzero()
    starts, lasts = [indices[0], *indices[breaks + 1]], [*indices[breaks], indices[-1]]
    return [(int(start), int(last) + 1) for start, last in zip(starts, lasts, strict=True)]


def find_still_strokes(luma: Pixels, earlier: Pixels, excluded_boxes: Iterable[Box]) -> list[Box]:
    """Returns coarse boxes around the strokes that both frames have, outside `excluded_boxes`."""
    width, short_side = luma.shape[1] // _CELL_WIDTH * _CELL_WIDTH, min(luma.shape)
    rows = luma[::_ROW_STEP, :width]
    mask = measure_strokes(rows, get_stroke_radius(luma.shape)) > STROKES.min_contrast
    for left, top, right, bottom in excluded_boxes:
        mask[top // _ROW_STEP : bottom // _ROW_STEP + 1, left:right] = False
    (row_indices,) = mask.view(np.uint64).any(axis=1).nonzero()
    if not len(row_indices):
        return []
    difference = subtract_absolute(rows[row_indices], earlier[_ROW_STEP * row_indices, :width])
    mask[row_indices] &= difference <= STROKES.max_still_difference
    cells = mask.view(np.uint64) != 0
    cells[1:-1] |= cells[:-2] & cells[2:]  # A horizontal bar leaves a row without strokes.

    # Each cell is extended to the right, which joins the words of a line.
    reach, cell_count = int(STROKES.max_gap * short_side) // _CELL_WIDTH + 1, cells.shape[1]
    joined = np.zeros((len(cells), (cell_count + reach) // 64 * 64 + 64), bool)
    for offset in range(reach + 1):
        joined[:, offset : offset + cell_count] |= cells
    bits = np.packbits(joined, axis=1, bitorder="little").view(np.uint64)
    boxes = _core.find_component_boxes(bits) - (0, 0, reach, 0)
    boxes *= (_CELL_WIDTH, _ROW_STEP, _CELL_WIDTH, _ROW_STEP)
    is_tall = boxes[:, 3] - boxes[:, 1] >= STROKES.min_height * short_side
    return [(left, top, right, bottom) for left, top, right, bottom in boxes[is_tall].tolist()]


def split_into_lines(luma: Pixels, earlier: Pixels, box: Box) -> Iterator[tuple[Box, int]]:
    """Yields the box and peak contrast of each line of the strongest strokes in a coarse `box`."""
    radius, short_side = get_stroke_radius(luma.shape), min(luma.shape)
    box = expand_box(box, radius, radius)
    now, before = crop_box(luma, box), crop_box(earlier, box)
    contrast = measure_strokes(now, radius)
    contrast *= subtract_absolute(now, before) <= STROKES.max_still_difference
    strong = contrast[contrast > STROKES.min_contrast]
    if not len(strong):
        return
    peak = measure_peak(strong)
    mask = contrast > int(STROKES.min_relative_contrast * peak)
    min_height = max(int(STROKES.min_height * short_side), 1)
    # Smoothing bridges the rows in which letters have only horizontal bars.
    counts = np.convolve(mask.sum(axis=1), np.ones(radius // 2 + 1), "same")[: len(mask)]
    for top, bottom in _split_rows(counts, 0, min_height):
        for left, right in find_runs(
            mask[top:bottom].any(axis=0), int(STROKES.max_gap * short_side)
        ):
            rows = find_runs(mask[top:bottom, left:right].any(axis=1), min_height)
            first, end = max(rows, key=lambda run: run[1] - run[0])
            if min_height <= end - first <= STROKES.max_height * short_side:
                yield (
                    (box[0] + left, box[1] + top + first, box[0] + right, box[1] + top + end),
                    peak,
                )


def _split_rows(counts: NDArray[Any], first_row: int, min_height: int) -> list[tuple[int, int]]:
    """Splits at the deepest valleys of the stroke counts per row."""
    if len(counts) > 2 * min_height:
        peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
        depths = (counts + 0.5) / (peaks + 0.5)
        row = min_height + int(depths[min_height:-min_height].argmin())
        if depths[row] <= STROKES.max_valley_fraction:
            return [
                *_split_rows(counts[:row], first_row, min_height),
                *_split_rows(counts[row:], first_row + row, min_height),
            ]
    return [(first_row, first_row + len(counts))]
