"""Seven-segment displays, drawn from their geometry, since fonts cover few of the real designs."""

import random
import re

import cv2
import numpy as np

from .effects import sample_log_uniform
from .rendered_line import Bytes, RenderedLine

_TEMPLATES = "-99.9 99:99 9:99 9.999 9999 99999 999999 9999999 99.99 999.99 999.9 9999.9 -9 99 9-99"
_TEMPLATES += (
    " 999 099999 009999 000999 09999.9 009999.9 99999.99 0000999.9 99:99:99 9 99.9 999.999"
)
_SEGMENT_LISTS = "abcdef bc abdeg abcdg bcfg acdfg acdefg abc abcdefg abcdfg g"
_SEGMENTS = dict(zip("0123456789-", _SEGMENT_LISTS.split(), strict=True))
_VARIANTS = {"7": "abcf", "6": "cdefg", "9": "abcfg"}
# The two ends of each segment, in a unit cell.
_ENDS = {
    "a": ((0, 0), (1, 0)),
    "b": ((1, 0), (1, 0.5)),
    "c": ((1, 0.5), (1, 1)),
    "d": ((0, 1), (1, 1)),
    "e": ((0, 0.5), (0, 1)),
    "f": ((0, 0), (0, 0.5)),
    "g": ((0, 0.5), (1, 0.5)),
}
_SUBPIXEL_BITS = 4


class SegmentDesign:
    """The proportions of one display. Lengths are in pixels."""

    def __init__(self, height: float, rng: random.Random) -> None:
        self.height = height
        self._width = height * rng.choice([rng.uniform(0.3, 0.55), rng.uniform(0.4, 0.95)])
        self._thickness = height * sample_log_uniform(0.055, 0.17, rng)
        self._stem_thickness = min(self._thickness * rng.uniform(1, 1.7), 0.36 * self._width)
        self._pitch = self._width + self._stem_thickness + self._width * rng.uniform(0.15, 0.65)
        self._gap = self._thickness * rng.choice([0, rng.uniform(0.1, 0.3), rng.uniform(0.2, 0.6)])
        self._slant = rng.choice([0, rng.uniform(0, 0.12), rng.uniform(0.05, 0.28)])
        self._segments = _SEGMENTS | {
            digit: segments
            for digit, segments in _VARIANTS.items()
            if rng.random() < (0.35 if digit == "7" else 0.12)
        }
        self._unlit_value = round(255 * rng.choice([0, 0, rng.uniform(0.03, 0.22)]))
        self._outlines = {name: self._compute_outline(name) for name in _ENDS}

    def draw_line(self, rng: random.Random) -> RenderedLine:
        """Returns the coverage of a random reading, with margins of at least one digit."""
        text = re.sub("9", lambda _: rng.choice("0123456789"), rng.choice(_TEMPLATES.split()))
        shape = round(2.6 * self.height), round((len(text) + 4) * self._pitch + 2 * self.height)
        pixels = np.zeros(shape, np.uint8)
        baseline, x, scale = 1.8 * self.height, 2 * self._pitch + 0.5 * self.height, 1.0
        for index in range(rng.choice([0, 0, 1, 2])):
            self._draw_digit(pixels, "", x - (index + 1) * self._pitch, baseline, 1)
        extents = []
        for character in text:
            if character in ".:":
                x += self._pitch * (0.3 if character == ":" else rng.choice([0, 0, 0.2]))
                center = x - (self._pitch - self._width) / 2
                self._draw_dots(pixels, character, center, baseline)
                extents.append((center - 1, center + 1))
                scale = rng.uniform(0.6, 0.85) if rng.random() < 0.2 else scale
                continue
            self._draw_digit(pixels, self._segments[character], x, baseline, scale)
            left = x + self._slant * self.height / 2
            right = left + scale * self._width
            extents.append((right - 2 if character == "1" else left, right))
            x += self._pitch * scale
        top = baseline - self.height
        return RenderedLine(pixels, text, np.array(extents, np.float32), top, baseline)

    def _compute_outline(self, name: str) -> np.ndarray:
        """Returns a segment's hexagon, relative to the left end of the digit's baseline."""
        size = np.array([self._width, self.height - self._thickness])
        start, end = (np.array(_ENDS[name]) - (0, 1)) * size - (0, self._thickness / 2)
        along = np.array([1, 0] if name in "adg" else [0, 1])
        half_thickness = (self._thickness if name in "adg" else self._stem_thickness) / 2
        start, end = start + along * self._gap, end - along * self._gap
        tip, side = along * half_thickness, along[::-1] * half_thickness
        first, last = start + tip, end - tip
        return np.array([start, first - side, last - side, end, last + side, first + side])

    def _draw_digit(
        self, pixels: Bytes, lit_segments: str, x: float, baseline: float, scale: float
    ) -> None:
        for name in sorted(_ENDS, key=lit_segments.__contains__):
            if value := 255 if name in lit_segments else self._unlit_value:
                self._fill_polygon(pixels, scale * self._outlines[name], x, baseline, value)

    def _draw_dots(self, pixels: Bytes, character: str, x: float, baseline: float) -> None:
        square = np.array([(-0.6, -1.1), (0.6, -1.1), (0.6, 0.1), (-0.6, 0.1)]) * self._thickness
        for rise in (0,) if character == "." else (0.22, 0.66):
            self._fill_polygon(pixels, square - (0, rise * self.height), x, baseline, 255)

    def _fill_polygon(
        self, pixels: Bytes, points: np.ndarray, x: float, baseline: float, value: int
    ) -> None:
        points = points @ np.array([[1, 0], [-self._slant, 1]]) + (x, baseline - 0.5)
        fixed_point = (points * (1 << _SUBPIXEL_BITS)).astype(np.int32)
        cv2.fillConvexPoly(pixels, fixed_point, (value,), cv2.LINE_AA, _SUBPIXEL_BITS)
