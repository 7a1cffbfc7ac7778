"""Converts rendered lines to training samples with the recognizer's own normalization."""

import random
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .alphabets import get_label_table
from .synthesis.rendered_line import Bytes, RenderedLine

type Ints = NDArray[np.int32]

# The rows of a normalized line on which `normalize_line` puts the top and the baseline.
_TOP_ROW, _BASELINE_ROW = 5, 23
_MAX_NEGATIVE_COLUMNS = 256


@dataclass(frozen=True)
class LineGeometry:
    """Where the text lies in an encoder's input."""

    top_row: float = _TOP_ROW
    baseline_row: float = _BASELINE_ROW
    x_scale: float = 1


class Sample(NamedTuple):
    columns: Bytes  # (width, LINE_HEIGHT)
    labels: Ints  # Indices into the alphabet plus 1; 0 is the CTC blank.
    windows: Ints  # The first and last frame in which each label may be emitted.
    dense_spans: tuple[tuple[int, int], ...] = ()  # Half-open ranges of `batches.DENSE_FRAME`.

    @property
    def frame_count(self) -> int:
        return len(self.columns) // _core.FRAME_WIDTH


def build_sample(
    line: RenderedLine, alphabet: str, geometry: LineGeometry, rng: random.Random
) -> Sample | None:
    """Returns None for a blank image."""
    measurement = _measure_line(line)
    if measurement is None:
        return None
    image, metrics = measurement
    if line.is_light_on_dark is not None:
        metrics.is_light_on_dark = line.is_light_on_dark
    elif rng.random() < 0.3:
        metrics.is_light_on_dark = not metrics.is_light_on_dark
    sigma = (metrics.baseline - metrics.top) * rng.choice([0, 0.03, 0.08])
    baseline = metrics.baseline + rng.gauss(0, sigma * 0.6)
    top = min(metrics.top + rng.gauss(0, sigma), baseline - 3)
    row_height = (baseline - top) / (geometry.baseline_row - geometry.top_row)
    metrics.top = top + (_TOP_ROW - geometry.top_row) * row_height
    metrics.baseline = top + (_BASELINE_ROW - geometry.top_row) * row_height
    normalized = image.normalize_line(metrics, geometry.x_scale * 2 ** rng.gauss(0, 0.06))
    extents = (line.extents - normalized.origin) / normalized.pixels_per_column / _core.FRAME_WIDTH
    columns = normalized.columns[: None if line.text else _MAX_NEGATIVE_COLUMNS]
    return _label_frames(columns, line, extents, alphabet)


def _measure_line(line: RenderedLine) -> tuple[_core.LineImage, _core.LineMetrics] | None:
    """Uses the ground truth if the measurement error is large, as the recognizer then retries."""
    image = _core.LineImage(line.pixels)
    metrics = image.measure_line()
    if metrics is None or not line.text:
        return (image, metrics) if metrics else None
    height, width = line.baseline - line.top, line.pixels.shape[1]
    y_offset = image.to_image_y(width / 2, 0)
    top, baseline = metrics.top + y_offset, metrics.baseline + y_offset
    skew = abs(image.to_image_y(0, 0) - y_offset)
    error = max(abs(top - line.top), abs(baseline - line.baseline), skew)
    is_close = error <= 0.45 * height and baseline - top >= 0.6 * height
    # A badge or a frame can be measured as the line, and the encoder must tolerate that.
    is_enclosing = (
        error < 0.7 * height and top < line.top < line.baseline < baseline < top + 2.1 * height
    )
    if not (is_close or (is_enclosing and len(line.text) < 16)):
        image = _core.LineImage(line.pixels)
        metrics = _core.LineMetrics(0, width, line.top, line.baseline, metrics.is_light_on_dark)
    metrics.left = max(0, min(metrics.left, int(line.extents[0, 0]) + 1))
    metrics.right = min(width, max(metrics.right, int(line.extents[-1, 1]) - 1, metrics.left + 1))
    return image, metrics


def _label_frames(
    columns: Bytes, line: RenderedLine, extents: NDArray[np.floating], alphabet: str
) -> Sample:
    """A character is emitted near its center, which anchors its box. A space may be emitted
    anywhere in its gap, and a marker on every frame of its run."""
    table = get_label_table(alphabet)
    labels: list[int] = []
    ranges: list[list[float]] = []
    dense_indices = []
    for character, (left, right) in zip(line.text, extents.tolist(), strict=True):
        label, is_run = table[character]
        if is_run and labels and labels[-1] == label:
            ranges[-1] = [min(ranges[-1][0], left), max(ranges[-1][1], right)]
        elif label:
            if is_run:
                dense_indices.append(len(labels))
            labels.append(label)
            ranges.append([left, right] if is_run or character == " " else [(left + right) / 2] * 2)
    label_array, range_array = np.array(labels, np.int32), np.array(ranges).reshape(-1, 2)
    # Each character needs a frame, and a repeated one three, so crowded ones get wider windows.
    is_crowded = np.diff(range_array.mean(axis=1)) < np.where(np.diff(label_array) == 0, 2.2, 1.2)
    tolerance = np.full(len(labels), 0.85)
    tolerance[1:][is_crowded] = tolerance[:-1][is_crowded] = 1.6
    if not line.has_exact_extents:
        tolerance += 2.5
    windows = np.floor(range_array + 0.25 + tolerance[:, None] * [-1, 1]).astype(np.int32)
    dense_spans = tuple((int(ranges[i][0] + 1.25), int(ranges[i][1] - 0.25)) for i in dense_indices)
    return Sample(columns, label_array, windows, dense_spans)
