"""Photographs of displays, plates, mechanical counters and signs, with what surrounds the text."""

import random
from collections.abc import Iterator

import cv2
import numpy as np

from .camera import Camera
from .composition import LINES_PER_FACE
from .effects import apply_blur, sample_noise
from .english_text import EnglishText, to_upper_case
from .fonts import FontLibrary
from .glyphs import Face
from .markup import Markup
from .plates import draw_plate_number
from .rendered_line import Bytes, Floats, RenderedLine
from .segment_displays import SegmentDesign
from .typesetting import Spacing, Span, typeset_line

_DISPLAY_LABELS = ("kWh", "kW", "kW h", "CUM", "°C", "kg", "mV", "L", "T1", "m³", "%", "AUTO", "R")


class ObjectPhotographer:
    """A decoration is a layer under the text, where 0 is the background and 1 the text."""

    def __init__(self, fonts: FontLibrary, english: EnglishText, camera: Camera) -> None:
        self._fonts, self._english, self._camera = fonts, english, camera
        self._markup = Markup(fonts)

    def iter_displays(self, rng: random.Random) -> Iterator[RenderedLine]:
        label_face = self._sample_face(rng.uniform(10, 17), rng)
        for _ in range(LINES_PER_FACE):
            design = SegmentDesign(rng.uniform(24, 36), rng)
            line, height = design.draw_line(rng), design.height
            decoration: Floats = np.zeros(line.pixels.shape, np.float32)
            for _index in range(rng.choice([0, 0, 1, 2, 3])):
                label = _render_mask(rng.choice(_DISPLAY_LABELS), label_face, rng)
                _paste_beside_text(decoration, label, line, 1, rng)
            if rng.random() < 0.65:
                _draw_frame(decoration, line, rng.uniform(-1.5, 2.2), 2 * height, rng)
            if rng.random() < 0.55:  # Reflections in the cover glass.
                decoration += self._sample_picture(decoration.shape, rng) * rng.uniform(0.05, 0.45)
            decoration = _crop_line(line, decoration, rng.choice([0.25, 0.6, 1.2]), rng)
            size = height * rng.uniform(0.8, 1.3)
            self._camera.simulate_photograph(line, size, rng, decoration, 0.2, min_contrast=16)
            yield line

    def iter_plates(self, rng: random.Random) -> Iterator[RenderedLine]:
        label_face = self._sample_face(rng.uniform(9, 15), rng)
        for _ in range(LINES_PER_FACE):
            height = rng.uniform(28, 40)
            line = draw_plate_number(self._fonts, height, rng)
            if not line or not line.text:
                continue
            decoration: Floats = np.zeros(line.pixels.shape, np.float32)
            if rng.random() < 0.45:
                decoration += self._sample_picture(decoration.shape, rng) * rng.uniform(0.05, 0.35)
            for _index in range(rng.choice([0, 1, 2])):
                label = _render_mask(self._english.sample_title(rng), label_face, rng)
                _paste_beside_text(decoration, label, line, rng.uniform(0.5, 1), rng, False)
            self._draw_emblems(decoration, line, rng)
            if rng.random() < 0.6:
                thickness = height * rng.choice([0.05, 0.1, 2])
                _draw_frame(decoration, line, rng.uniform(0.3, 1.2), thickness, rng)
            decoration = _crop_line(line, decoration, rng.choice([0.3, 0.6, 0.9]), rng)
            self._camera.simulate_photograph(line, height * rng.uniform(0.7, 1.2), rng, decoration)
            yield line

    def iter_counters(self, rng: random.Random) -> Iterator[RenderedLine]:
        """Yields the digit wheels of odometers and of gas, water and electricity meters."""
        face = self._sample_face(rng.uniform(30, 42), rng)
        for _ in range(LINES_PER_FACE):
            text = str(rng.randrange(10 ** rng.randint(3, 7))).zfill(rng.randint(4, 8))
            spacing = Spacing(rng.uniform(0.2, 0.8), jitter=rng.uniform(0, 0.04))
            line = typeset_line([Span(text, face)], spacing, rng)
            if not line or len(line.text) < 2:
                continue
            decoration: Floats = np.zeros(line.pixels.shape, np.float32)
            value = rng.uniform(-0.4, 1.1)
            half_width = max(1, round(face.size * spacing.tracking * rng.uniform(0.05, 0.3)))
            for x in np.convolve(line.extents.mean(axis=1), [0.5, 0.5], "valid").astype(int):
                decoration[:, x - half_width : x + half_width] = value
            _draw_frame(decoration, line, value, 2 * face.size, rng)
            decoration = _crop_line(line, decoration, 0.6, rng)
            self._camera.simulate_photograph(line, face.size, rng, decoration, 0.7)
            yield line

    def iter_sign_words(self, rng: random.Random) -> Iterator[RenderedLine]:
        """Yields tight crops of single words, which may show parts of the adjacent ones."""
        face = self._sample_face(rng.uniform(26, 40), rng)
        for _ in range(2 * LINES_PER_FACE):
            text = self._english.sample_word(rng)
            if rng.random() < 0.1:
                text = self._english.sample_field(rng, ["money", "number", "time"])
            convert_case = rng.choices([to_upper_case, str.capitalize, str], [5, 3, 2])[0]
            text = convert_case(text) if face.has_lower_case() else to_upper_case(text)
            tracking = rng.choice([0, rng.uniform(-0.06, 0.02), rng.uniform(0, 0.25)])
            span = Span(text.strip(), face, is_synthetic_bold=rng.random() < 0.3)
            line = typeset_line([span], Spacing(tracking, 1.6 * max(tracking, 0)), rng)
            if not line or not line.text:
                continue
            decoration: Floats = np.zeros(line.pixels.shape, np.float32)
            for _index in range(rng.choice([0, 0, 1, 2])):
                neighbor = _render_mask(convert_case(self._english.sample_word(rng)), face, rng)
                _paste_beside_text(decoration, neighbor, line, 1, rng, False)
            if rng.random() < 0.25:
                thickness = face.size * rng.choice([0.06, 2])
                _draw_frame(decoration, line, rng.uniform(-0.7, 1.2), thickness, rng)
            decoration = _crop_line(line, decoration, rng.choice([0.1, 0.25, 0.45]), rng)
            self._camera.simulate_photograph(line, face.size, rng, decoration, max_warp=2)
            yield line

    def _sample_face(self, size: float, rng: random.Random) -> Face:
        pool = self._fonts.get_script_fonts("ascii").display
        family = pool.sample_font(rng).family
        if rng.random() < 0.4:
            family = rng.choice(list(pool.families))
        x_scale = rng.choice([1, 2 ** rng.uniform(-0.8, 0.5)])
        return Face(rng.choice(pool.families[family]), size, x_scale=x_scale)

    def _sample_picture(self, shape: tuple[int, ...], rng: random.Random) -> Floats:
        """Returns a photograph, or patches with sharp edges."""
        if rng.random() < 0.5:
            return apply_blur(self._camera.sample_texture(shape, rng), rng.uniform(0, 2))
        field = sample_noise(shape, rng, shape[0] * rng.uniform(0.2, 0.9))
        return ((field - rng.uniform(0, 1)) * rng.uniform(2, 20)).clip(0, 1) * rng.choice([-2, 1.5])

    def _draw_emblems(self, decoration: Floats, line: RenderedLine, rng: random.Random) -> None:
        """Draws seals, stickers and country bands into the spaces and beyond the ends."""
        height = line.baseline - line.top
        start, end = line.extents[0, 0], line.extents[-1, 1]
        gaps = [(start - height * rng.uniform(0.5, 1), start), (end, end + 0.8 * height)]
        gaps = [
            gap for gap, chance in zip(gaps, (0.45, 0.15), strict=True) if rng.random() < chance
        ]
        gaps += [
            (line.extents[index - 1, 1], line.extents[index + 1, 0])
            for index, character in enumerate(line.text[:-1])
            if character == " " and rng.random() < 0.6
        ]
        for left, right in gaps:
            font, icon = self._markup.sample_icons(rng)
            mask = _render_mask(icon, Face(font, 24), rng)
            size = max(2, int(0.8 * (right - left))), int(height * rng.uniform(0.25, 1.1))
            if rng.random() < 0.5:
                texture = 150 + 70 * self._camera.sample_texture(mask.shape, rng)
                opacity = mask / 255 if rng.random() < 0.5 else 1
                mask = (texture.clip(0, 255) * opacity).astype(np.uint8)
            y = (line.top + line.baseline - size[1]) / 2
            mask = np.asarray(cv2.resize(mask, size, interpolation=cv2.INTER_AREA))
            _paste_mask(decoration, mask, (left + right - size[0]) / 2, y, rng.uniform(0.4, 1.1))


def _render_mask(text: str, face: Face, rng: random.Random) -> Bytes:
    line = typeset_line([Span(text, face)], Spacing(), rng)
    if not line or not line.pixels.any():
        return np.zeros((2, 2), np.uint8)
    left, top, width, height = cv2.boundingRect(line.pixels)
    return line.pixels[top : top + height, left : left + width]


def _paste_mask(decoration: Floats, mask: Bytes, x: float, y: float, value: float) -> None:
    left, top = round(x), round(y)
    mask = mask[max(-top, 0) :, max(-left, 0) :]
    window = decoration[max(top, 0) :, max(left, 0) :][: mask.shape[0], : mask.shape[1]]
    window += (value - window) * mask[: window.shape[0], : window.shape[1]] / 255


def _paste_beside_text(
    decoration: Floats,
    mask: Bytes,
    line: RenderedLine,
    value: float,
    rng: random.Random,
    allows_ends: bool = True,
) -> None:
    height, start, end = line.baseline - line.top, line.extents[0, 0], line.extents[-1, 1]
    gap = height * rng.uniform(0.08, 0.35)
    x = rng.uniform(start - mask.shape[1] / 2, end - mask.shape[1] / 2)
    y = rng.choice([line.top - gap - len(mask), line.baseline + gap])
    if allows_ends and rng.random() < 0.6:
        x = rng.choice([start - 0.4 * height - gap - mask.shape[1], end + gap, end + gap])
        y = rng.uniform(line.top, line.baseline - len(mask))
    _paste_mask(decoration, mask, x, y, value)


def _draw_frame(
    decoration: Floats, line: RenderedLine, value: float, thickness: float, rng: random.Random
) -> None:
    height = line.baseline - line.top
    left, _, width, _ = cv2.boundingRect(line.pixels)
    row_indices, columns = np.ogrid[: decoration.shape[0], : decoration.shape[1]]
    rows = row_indices + (columns - left - width / 2) * rng.gauss(0, 0.06 * height / max(width, 1))
    above, below = (height * rng.uniform(0.06, 0.5) for _ in range(2))
    before, after = (height * rng.uniform(0.1, 1) for _ in range(2))
    distance = np.maximum(
        np.maximum(line.top - above - rows, rows - line.baseline - below),
        np.maximum(left - before - columns, columns - left - width - after),
    )
    decoration += (value - decoration) * np.minimum(distance, thickness + 1 - distance).clip(0, 1)


def _crop_line(
    line: RenderedLine, decoration: Floats, max_margin: float, rng: random.Random
) -> Floats:
    """Crops `line`, and returns the same crop of `decoration`. `max_margin` is in text heights."""
    _, top, _, height = cv2.boundingRect(line.pixels)
    limit = max_margin * (line.baseline - line.top)
    above, below = (round(rng.uniform(0, min(limit, 0.5 * height))) for _ in range(2))
    before, after = (round(rng.uniform(0.2, 1) * limit) + 2 for _ in range(2))
    left, _, width, _ = cv2.boundingRect((line.pixels > 100).astype(np.uint8))
    rows = slice(max(top - above, 0), top + max(height, 2) + below)
    columns = slice(max(left - before, 0), left + width + after)
    line.pixels = np.ascontiguousarray(line.pixels[rows, columns])
    line.translate_labels(-columns.start, -rows.start)
    return decoration[rows, columns]
