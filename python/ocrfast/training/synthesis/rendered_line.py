"""A line image with its ground truth."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

type Bytes = NDArray[np.uint8]
type Floats = NDArray[np.floating[Any]]


@dataclass
class RenderedLine:
    pixels: Bytes
    text: str
    extents: NDArray[np.float32]  # The left and right x of each character.
    top: float
    baseline: float
    is_light_on_dark: bool | None = True  # None if either polarity is valid.
    has_exact_extents: bool = True

    def scale_labels(self, x_scale: float, y_scale: float) -> None:
        """Updates the ground truth after the pixels were resized."""
        self.extents = (self.extents * x_scale).astype(np.float32)
        self.top *= y_scale
        self.baseline *= y_scale

    def translate_labels(self, x_offset: float, y_offset: float) -> None:
        self.extents = self.extents + np.float32(x_offset)
        self.top += y_offset
        self.baseline += y_offset

    def clear_labels(self) -> None:
        """Makes this a negative sample."""
        self.text, self.extents = "", self.extents[:0]

    def add_margins(self, row_count: int, column_count: int) -> None:
        self.pixels = np.pad(self.pixels, ((row_count, row_count), (column_count, column_count)))
        self.translate_labels(column_count, row_count)

    def resize(self, x_scale: float, y_scale: float, interpolation: int | None = None) -> None:
        height, width = self.pixels.shape[:2]
        size = max(1, round(width * x_scale)), max(1, round(height * y_scale))
        if interpolation is None:
            interpolation = cv2.INTER_AREA if y_scale < 1 else cv2.INTER_LINEAR
        self.pixels = np.asarray(cv2.resize(self.pixels, size, interpolation=interpolation))
        self.scale_labels(size[0] / width, size[1] / height)


# Returns an infinite iterator of lines.
type LineRenderer = Callable[[random.Random], Iterator[RenderedLine]]


def create_blank_line(height: int, width: int) -> RenderedLine:
    pixels = np.zeros((height, width), np.uint8)
    return RenderedLine(pixels, "", np.zeros((0, 2), np.float32), 0, 1, None)
