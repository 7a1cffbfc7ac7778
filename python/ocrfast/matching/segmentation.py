"""Segments an image into separate glyphs, such as handwritten digits, by morphology."""

import itertools
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageFilter

from .. import _core
from ..elements import Box
from ..images import ImageLike, Pixels
from .boxes import Boxes
from .grayscale import load_gray_page
from .morphology import Mask, compute_top_hat, filter_extremum, open_mask
from .otsu import compute_otsu_splits

_MIN_CONTRAST = 16  # Gray values.
_MIN_GLYPH_HEIGHT = 6  # Pixels.
_MAX_FOREGROUND_FRACTION = 0.9
_MIN_GRID_RUN_LENGTH = 25  # Stroke widths. Longer straight runs are rules, or very thin glyphs.


def find_glyphs(image: ImageLike) -> list[Box]:
    """Returns a box for each digit or other full-height glyph, in reading order.

    The text may have either polarity, under uneven illumination. Small components, such as dots,
    and ruled lines are skipped, broken strokes are merged, and a component too wide for one digit
    is split at its thinnest columns. The boxes suit `GlyphClassifier.read`.
    """
    gray = np.ascontiguousarray(load_gray_page(image))
    pixels, noise = _reduce_noise(gray if _is_light_on_dark(gray) else 255 - gray)
    # The first pass only measures the stroke width, which sets the window of the second.
    first_window_size = max(15, min(gray.shape) // 3)
    foreground = _binarize_image(pixels, noise, first_window_size)
    if np.count_nonzero(foreground) > _MAX_FOREGROUND_FRACTION * foreground.size:
        pixels = 255 - pixels  # A highlight misled the polarity test.
        foreground = _binarize_image(pixels, noise, first_window_size)
    if not foreground.any():
        return []
    stroke_width = _estimate_stroke_width(foreground)
    foreground = _binarize_image(pixels, noise, max(15, 4 * stroke_width))
    foreground = _clean_mask(foreground, stroke_width)
    components = _find_components(foreground)
    height = _estimate_glyph_height(components, stroke_width)
    components = components[_compute_long_sides(components) >= height / 4]
    rows = _group_into_rows(components, height)
    min_height = max(0.42 * height, _MIN_GLYPH_HEIGHT)
    return [
        glyph
        for row in rows
        for box in _merge_fragments(row, height)
        if box[3] - box[1] >= min_height
        for glyph in _split_wide_box(box, foreground)
    ]


def _is_light_on_dark(gray: Pixels) -> bool:
    """Foreground pixels are the minority, so differences from the local mean are skewed to them."""
    downscaled = Image.fromarray(gray).reduce(max(1, min(gray.shape) // 500))
    mean = downscaled.filter(ImageFilter.BoxBlur(max(14, min(downscaled.size) // 8)))
    differences = np.asarray(downscaled, np.float32) - np.asarray(mean)
    return bool((differences * differences * differences).sum() > 0)


def _reduce_noise(pixels: Pixels) -> tuple[Pixels, float]:
    """Returns `pixels`, blurred if noisy, and their median horizontal difference before that."""
    noise = np.median(np.abs(np.diff(pixels[:: 1 + len(pixels) // 64].astype(int), prepend=0)))
    if noise > 3:
        pixels = np.asarray(Image.fromarray(pixels).filter(ImageFilter.BoxBlur(1)))
    return pixels, float(noise)


def _binarize_image(pixels: Pixels, noise: float, window_size: int) -> Mask:
    """Applies Otsu's threshold to the top-hat transform."""
    top_hat = compute_top_hat(pixels, window_size)
    counts = np.array(Image.fromarray(top_hat).histogram(), float)
    variances = compute_otsu_splits(np.arange(256.0), counts).between_variances
    threshold = np.flatnonzero(variances >= 0.999 * variances.max()).mean()
    # On a nearly blank page, Otsu's threshold would fall inside the background noise.
    return np.asarray(top_hat > max(threshold, _MIN_CONTRAST, 3 * noise))


def _clean_mask(foreground: Mask, stroke_width: int) -> Mask:
    """Removes small components and ruled lines, and closes gaps. Overwrites `foreground`."""
    components = _find_components(foreground)
    height = _estimate_glyph_height(components, stroke_width)
    if (2 * (components[:, 2:] - components[:, :2]) > foreground.shape[::-1]).all(axis=1).any():
        # Crossing rules form one component as large as the page, with the glyphs that touch them.
        remainder = _find_components(
            _remove_rules(foreground, *[_MIN_GRID_RUN_LENGTH * stroke_width] * 2)
        )
        if 3 * (remainder_height := _estimate_glyph_height(remainder, stroke_width)) < height:
            height = remainder_height
    small_components = components[_compute_long_sides(components) <= height / 8]
    for left, top, right, bottom in small_components.tolist():
        foreground[top:bottom, left:right] = False
    foreground = _remove_rules(foreground, 3 * height, 5 * height)
    # Vertical closing reconnects broken strokes; horizontal closing would merge adjacent digits.
    return ~open_mask(~foreground, min(stroke_width, height // 8) + 2, 0, border_value=True)


def _remove_rules(foreground: Mask, min_height: int, min_width: int) -> Mask:
    """Finds both directions in the original mask, since removing one cuts the other into pieces."""
    remainder = foreground.copy()
    for axis, min_length in enumerate((min_height, min_width)):
        rules = open_mask(foreground, min_length, axis)
        remainder &= ~filter_extremum(rules, 3, 1 - axis, np.maximum)  # Includes uneven edges.
    return remainder


def _estimate_stroke_width(foreground: Mask) -> int:
    """A stroke's area is its width times half its perimeter."""
    perimeter = np.count_nonzero(foreground[1:] != foreground[:-1])
    perimeter += np.count_nonzero(foreground[:, 1:] != foreground[:, :-1])
    return max(1, round(2.5 * int(np.count_nonzero(foreground)) / max(int(perimeter), 1)))


def _find_components(foreground: Mask) -> Boxes:
    """Returns the boxes of the connected components, sorted by their left edge."""
    padded = np.zeros((len(foreground), (foreground.shape[1] // 64 + 1) * 64), bool)
    padded[:, : foreground.shape[1]] = foreground
    bits = np.packbits(padded, axis=1, bitorder="little").view(np.uint64)
    return _core.find_component_boxes(bits)


def _compute_long_sides(boxes: Boxes) -> Boxes:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).max(axis=1))


def _estimate_glyph_height(components: Boxes, stroke_width: int) -> int:
    """Returns the median height, weighted by height so that small components have little effect."""
    heights = np.sort(components[:, 3] - components[:, 1])
    heights = heights[heights > min(2 * stroke_width, int(heights.max(initial=0)) // 3)]
    if not len(heights):
        return _MIN_GLYPH_HEIGHT
    median = heights[np.searchsorted(heights.cumsum(), heights.sum() / 2)]
    return max(int(median), _MIN_GLYPH_HEIGHT)


def _group_into_rows(components: Boxes, glyph_height: int) -> list[list[list[int]]]:
    """Adds each component, from left to right, to the row with the nearest running center."""
    rows: list[list[list[int]]] = []
    centers, first_centers = np.zeros(0), []
    for box in components.tolist():
        center = (box[1] + box[3]) / 2
        distances = np.abs(centers - center)
        if not rows or distances.min() > 0.75 * glyph_height:
            rows.append([box])
            first_centers.append(center)
            centers = np.append(centers, center)
            continue
        nearest = int(distances.argmin())
        rows[nearest].append(box)
        relative_height = min(float(box[3] - box[1]) / glyph_height, 1)
        centers[nearest] += (center - centers[nearest]) * relative_height**2 * 0.7
    return [rows[i] for i in np.argsort(first_centers + centers, kind="stable")]


def _merge_fragments(row: list[list[int]], glyph_height: int) -> Iterator[Box]:
    """Merges the components of one glyph, such as a 5 and its detached top bar."""
    left, top, right, bottom = row[0]
    for box in row[1:]:
        overlap = min(right, box[2]) - box[0]
        min_width = min(right - left, box[2] - box[0])
        min_height = min(bottom - top, box[3] - box[1])
        is_top_bar = box[3] < top + 0.45 * (bottom - top) and overlap > -0.15 * glyph_height
        if is_top_bar or overlap > min_width * (0.3 if min_height < 0.7 * glyph_height else 0.9):
            top, right, bottom = min(top, box[1]), max(right, box[2]), max(bottom, box[3])
        else:
            yield left, top, right, bottom
            left, top, right, bottom = box
    yield left, top, right, bottom


def _split_wide_box(box: Box, foreground: Mask) -> Iterator[Box]:
    left, top, right, bottom = box
    width, height = right - left, bottom - top
    if width <= 1.35 * height:
        yield box
        return
    glyph_count, mask = max(2, round(width / (0.8 * height))), foreground[top:bottom, left:right]
    pitch, column_sums, boundaries = width / glyph_count, mask.sum(axis=0), [0]
    for i in range(1, glyph_count):
        columns = np.arange(round((i - 0.35) * pitch), round((i + 0.35) * pitch))
        costs = column_sums[columns] + 0.25 * np.abs(columns - i * pitch)
        boundaries.append(int(columns[costs.argmin()]))
    for start, end in itertools.pairwise([*boundaries, width]):
        rows = np.flatnonzero(mask[:, start:end].any(axis=1)).tolist()
        if rows:
            yield left + start, top + rows[0], left + end, top + rows[-1] + 1
