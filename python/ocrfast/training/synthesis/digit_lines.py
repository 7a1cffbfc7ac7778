"""Renders the training lines of the `handwritten-digits` model."""

import math
import random
import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from . import handwriting
from .effects import apply_blur, compress_jpeg, sample_noise, to_bytes
from .handwriting import Points
from .mnist import read_mnist
from .rendered_line import Bytes, Floats, LineRenderer, RenderedLine

DIGITS_ALPHABET = " ,-.0123456789"

_HEIGHT = 36  # Of a digit, in pixels, before the line is resized.
_VALIDATION_COUNT = 2000  # The last images of MNIST's training set, reserved for validation.


class DigitLineRenderer:
    def __init__(self, mnist_directory: Path, print_renderer: LineRenderer) -> None:
        """`print_renderer` renders the printed text that stands beside handwriting on a form."""
        images, labels = read_mnist(mnist_directory, "train")
        self._images, self._labels = images[:-_VALIDATION_COUNT], labels[:-_VALIDATION_COUNT]
        self._print_renderer = print_renderer
        self._indices_by_digit = {
            str(d): np.flatnonzero(self._labels == d).tolist() for d in range(10)
        }
        self._skeletons: dict[int, Points | None] = {}

    def __call__(self, rng: random.Random) -> Iterator[RenderedLine]:
        printed = _label_printed_numbers(self._print_renderer(rng))
        styles = [
            self._render_digit,
            self._render_image_string,
            self._render_stroke_string,
            self._render_blank_paper,
            None,
        ]
        while True:
            style = rng.choices(styles, [58, 12, 25, 2, 2.5])[0]
            yield style(rng) if style else next(printed)

    def _render_digit(self, rng: random.Random) -> RenderedLine:
        """One digit, with margins or tightly cropped."""
        index = rng.randrange(len(self._images))
        ink = _distort_image(self._images[index], rng, rng.gauss(0, 0.14), rng.choice([0, 0, 0, 1]))
        left, top, width, height = cv2.boundingRect((ink > 0.25).view(np.uint8))
        extents = np.array([[left, left + width]], np.float32)
        line = RenderedLine(
            to_bytes(255 * ink), str(self._labels[index]), extents, top, top + height
        )
        if rng.random() < 0.25:
            _crop_line(line, rng, rng.choice([0, 0.15]))
        scale = rng.choice([1, 1, 1, rng.uniform(0.65, 1), rng.uniform(1, 2)]) * 20 / _HEIGHT
        if rng.random() < 0.15:
            _simulate_paper(line, rng)
        line.resize(scale, scale)
        return line

    def _render_image_string(self, rng: random.Random) -> RenderedLine:
        """A string of MNIST images, with their original stroke widths."""
        writer, dilation = _Writer(rng), rng.choice([0, 0, 1])
        tiles = []
        for character in (text := _sample_text(rng)):
            if character.isdigit():
                image = self._images[rng.choice(self._indices_by_digit[character])]
                tiles.append(_distort_image(image, rng, 0, dilation))
            else:
                radius = rng.uniform(1.5, 2.8) + dilation / 2
                tiles.append(
                    _draw_path(
                        _sample_punctuation_path(character, rng) * _HEIGHT + 7, (56, 56), radius
                    )
                )
        spans = [np.flatnonzero(tile.max(axis=0) > 0.25) for tile in tiles]
        spans = [span if len(span) else np.zeros(1, np.intp) for span in spans]
        lefts = (
            writer.sample_positions(text, [(s[-1] + 1 - s[0]) / _HEIGHT for s in spans], rng)
            * _HEIGHT
        )
        ink = np.zeros((3 * _HEIGHT, int(lefts.max()) + 4 * _HEIGHT), np.float32)
        extents = []
        for tile, span, left in zip(tiles, spans, lefts, strict=True):
            x, y = (
                int(left) + _HEIGHT,
                _HEIGHT - 7 + round(rng.uniform(-2, 2) * writer.size_variation * _HEIGHT),
            )
            part = tile[:, max(span[0] - 1, 0) : span[-1] + 2]
            view = ink[y : y + len(part), x : x + part.shape[1]]
            np.maximum(view, part, out=view)
            extents.append((x, x + part.shape[1]))
        return _build_line(ink, text, extents, rng, is_clean=rng.random() < 0.45)

    def _render_stroke_string(self, rng: random.Random) -> RenderedLine:
        """A string of pen paths with one handwriting style and one stroke width."""
        writer, text = _Writer(rng), _sample_text(rng)
        radius = rng.choice([rng.uniform(0.6, 1.4), rng.uniform(0.8, 2.4)])
        size, paths = 1.0, []
        for character in text:
            if not character.isdigit():
                paths.append(_sample_punctuation_path(character, rng))
                continue
            height = size * math.exp(rng.gauss(0, writer.size_variation * 1.5))
            height *= writer.zero_scale if character == "0" and paths else 1
            path = handwriting.warp_path(self._sample_path(character, writer, rng), rng, 0.025)
            width = height * writer.width * math.exp(rng.gauss(0, 0.1))
            y_offset = rng.gauss(0, writer.size_variation) + (1 - height) * rng.uniform(0.5, 1)
            paths.append(path * (width, height) + (0, y_offset))
            size *= writer.size_decay
        widths = [float(np.ptp(path[:, 0])) + 2 * radius / _HEIGHT for path in paths]
        lefts = writer.sample_positions(text, widths, rng)
        paths = [p + np.array([x - p[:, 0].min(), 0]) for p, x in zip(paths, lefts, strict=True)]
        extents = [(x, x + width) for x, width in zip(lefts, widths, strict=True)]
        paths += _sample_connecting_strokes(text, paths, writer, rng)
        points = np.vstack(
            [p for p, c in zip(paths, text.ljust(len(paths), "_"), strict=True) if c != " "]
        )
        points[:, 0] -= writer.slant * (points[:, 1] - 0.5)
        points[:, 1] += writer.slope * (points[:, 0] - points[:, 0].mean())
        points = (points + 1) * _HEIGHT
        ink = _draw_path(points, (3 * _HEIGHT, int(points[:, 0].max()) + _HEIGHT), radius)
        if rng.random() < 0.6:
            ink *= np.clip(0.85 + sample_noise(ink.shape, rng, rng.uniform(5, 25)) * 0.2, 0.3, 1)
        pixel_extents = [((left + 1) * _HEIGHT, (right + 1) * _HEIGHT) for left, right in extents]
        return _build_line(ink, text, pixel_extents, rng, is_clean=rng.random() < 0.08)

    def _render_blank_paper(self, rng: random.Random) -> RenderedLine:
        """A negative sample."""
        pixels = np.zeros((rng.randint(20, 70), rng.randint(20, 160)), np.uint8)
        line = RenderedLine(pixels, "", np.zeros((0, 2), np.float32), 8, len(pixels) - 8)
        _simulate_paper(line, rng)
        if rng.random() < 0.5:  # The edge of the sheet, and a dark table beyond it.
            line.pixels = line.pixels[:, : rng.randint(20, 60)].copy()
            y, x = np.indices(line.pixels.shape)
            edge = rng.uniform(0.2, 0.8) * x.max() + rng.gauss(0, 0.04) * y
            line.pixels[(x < edge) == (rng.random() < 0.5)] //= rng.randint(2, 12)
        line.is_light_on_dark = None
        return line

    def _sample_path(self, digit: str, writer: _Writer, rng: random.Random) -> Points:
        while rng.random() > writer.spline_probability * (2 if digit in "1479" else 1):
            index = rng.choice(self._indices_by_digit[digit])
            if index not in self._skeletons:
                self._skeletons[index] = handwriting.trace_skeleton(self._images[index])
            if (path := self._skeletons[index]) is not None:
                return path
        return handwriting.sample_spline_form(digit, rng)


class _Writer:
    """The parameters of one writer. Lengths are in digit heights."""

    def __init__(self, rng: random.Random) -> None:
        self.spline_probability = rng.choice([0, 0.15, 0.4])
        self.slant = rng.gauss(0.04, 0.17)
        self.slope = rng.gauss(0, 0.025)
        self.width = math.exp(rng.gauss(-0.08, 0.2))
        self.size_variation = rng.uniform(0.01, 0.09)
        self.size_decay = rng.choice([1, 1, rng.uniform(0.94, 1.01)])
        self.zero_scale = rng.choice([1, rng.uniform(0.55, 1)])
        self.join_probability = rng.choice([0, 0, 0.15, 0.6])
        self.gap = rng.choice([rng.uniform(-0.1, 0.1), rng.uniform(0, 0.3), rng.uniform(0, 0.3)])
        if rng.random() < 0.12:
            self.gap = rng.uniform(0.3, 1.1)

    def sample_positions(self, text: str, widths: list[float], rng: random.Random) -> Points:
        lefts, x = [], 0.0
        for i, (character, width) in enumerate(zip(text, widths, strict=True)):
            lefts.append(x)
            gap = min(self.gap + rng.gauss(0, 0.07), 1.25)
            if not text[i : i + 2].isdigit() or "1" in text[i : i + 2]:
                gap = max(gap, rng.uniform(0, 0.15))
            x += rng.uniform(1.6, 2.2) if character == " " else width + max(gap, -0.3 * width)
        return np.array(lefts)


def _label_printed_numbers(printed: Iterator[RenderedLine]) -> Iterator[RenderedLine]:
    """Yields printed numbers with their labels, and printed words as negative samples."""
    for line in printed:
        if re.fullmatch(r"-?[0-9]+([.,-][0-9]+)*", line.text):
            yield line
        elif re.fullmatch(r"\D*[a-zA-Z]{3}\D*", line.text):
            line.clear_labels()
            yield line


def _sample_text(rng: random.Random) -> str:
    digits = "".join(rng.choices("0123456789", k=rng.choice([1, 2, 2, 3, 3, 4, 4, 5, 6, 8])))
    if len(digits) > 2 and rng.random() < 0.2:
        digits = digits[: -rng.randint(2, 3)].ljust(len(digits), rng.choice("00001" + digits[0]))
    text = digits[0]
    for digit in digits[1:]:
        text += rng.choices(["", ".", ",", "-", " "], [80, 10, 6, 2.5, 1.5])[0] + digit
    before = rng.choices(["", "-", "."], [90, 8, 2])[0]
    return before + text + rng.choices(["", ".", "-", ".-", ",-"], [82, 7, 6, 4, 1])[0]


def _sample_punctuation_path(character: str, rng: random.Random) -> Points:
    if character in ",-":
        path = handwriting.sample_spline_form(character, rng)
        stretch = rng.uniform(0.6, 2 if character == "-" else 1.3)
        path[:, 0] = (path[:, 0] - path[:, 0].min()) * stretch
        path[:, 1] += rng.uniform(-0.1, 0.3 if character == "-" else 0.02)
        return path
    if character == " ":
        return np.array([[-9.0, -9.0]])
    size = rng.uniform(0.005, 0.035)
    row = rng.uniform(0.82, 1.02) if rng.random() < 0.85 else rng.uniform(0.45, 0.85)
    return np.array([(rng.gauss(0.1, size), rng.gauss(row, size * 0.7)) for _ in range(5)])


def _sample_connecting_strokes(
    text: str, paths: list[Points], writer: _Writer, rng: random.Random
) -> list[Points]:
    """Returns the strokes that join digits when the pen is not lifted."""
    strokes = []
    for i in range(len(text) - 1):
        pair = text[i : i + 2]
        if (
            pair.isdigit()
            and pair[0] in "0258"
            and writer.gap < 0.3
            and rng.random() < writer.join_probability
        ):
            y_weight = -0.6 if pair[0] == "2" else 1
            start = paths[i][np.argmax(paths[i] @ (0.6, -y_weight))]
            end = paths[i + 1][np.argmin(paths[i + 1] @ (0.3, 1))]
            y_offset = np.array([0, rng.uniform(-0.03, 0.15)])
            strokes.append(
                handwriting.interpolate_spline(np.array([start, (start + end) / 2 + y_offset, end]))
            )
    return strokes


def _draw_path(points: Points, shape: tuple[int, int], radius: float) -> Floats:
    """Returns the coverage of a round pen at `points`."""
    blank = np.ones(shape, np.uint8)
    x, y = points.astype(np.intp).T
    inside = (x >= 0) & (x < shape[1]) & (y >= 0) & (y < shape[0])
    blank[y[inside], x[inside]] = 0
    distance = np.asarray(cv2.distanceTransform(blank, cv2.DIST_L2, 3), np.float32)
    return apply_blur(np.clip(np.float32(radius + 0.5) - distance, 0, 1), 0.6)


def _distort_image(image: Bytes, rng: random.Random, slant: float, dilation: float) -> Floats:
    """Returns an MNIST image at the line's scale, rotated and warped, with a new stroke width."""
    side, angle = round(28 * _HEIGHT / 20) + 2, rng.gauss(0, 0.09)
    x_scale, y_scale = (20 / _HEIGHT * math.exp(rng.gauss(0, sigma)) for sigma in (0.14, 0.06))
    # The warp is bilinear between a few knots, each of which is also moved at random.
    knots = np.stack(np.meshgrid(*[(np.arange(5, dtype=np.float32) - 2) * side / 5] * 2), axis=2)
    matrix = np.array(
        [[x_scale, angle * y_scale], [(slant - angle) * x_scale, y_scale]], np.float32
    )
    knots = knots @ matrix + 13.5 + sample_noise(knots.shape, rng) * rng.uniform(0, 0.9)
    ink = cv2.remap(image, cv2.resize(knots, (side, side)), None, cv2.INTER_LINEAR)
    if dilation:
        ink = cv2.dilate(ink, np.ones((rng.choice([2, 2, 3, 4]),) * 2, np.uint8))
    gray_value, gain = rng.uniform(0.4, 0.6), rng.choice([1, 1, 1.5, 3])
    normalized = ink.astype(np.float32) / max(int(ink.max()), 1)
    return np.asarray(
        normalized if gain == 1 else np.clip((normalized - gray_value) * gain + 0.5, 0, 1)
    )


def _build_line(
    ink: Floats, text: str, extents: ArrayLike, rng: random.Random, is_clean: bool
) -> RenderedLine:
    positions = np.array(extents, np.float32)
    for i in (i for i, character in enumerate(text) if character == " "):
        positions[i] = positions[i - 1, 1], positions[i + 1, 0]
    line = RenderedLine(to_bytes(255 * ink), text, positions, _HEIGHT, 2 * _HEIGHT)
    _crop_line(line, rng, rng.choice([0.1, 0.3, 0.5]))
    if not is_clean:
        _simulate_paper(line, rng)
    scale = rng.choice([1, rng.uniform(0.45, 1)])
    line.resize(scale, scale)
    if not is_clean and rng.random() < 0.4:
        line.pixels = compress_jpeg(line.pixels, rng.randint(40, 90))
    return line


def _crop_line(line: RenderedLine, rng: random.Random, margin: float) -> None:
    left, top, width, height = cv2.boundingRect((line.pixels > 40).view(np.uint8))
    above, before, below, after = (round(rng.uniform(0, margin) * _HEIGHT) for _ in range(4))
    first_row, first_column = max(top - above, 0), max(left - before, 0)
    line.pixels = line.pixels[
        first_row : top + height + below + 1, first_column : left + width + after + 1
    ].copy()
    line.translate_labels(-first_column, -first_row)


def _simulate_paper(line: RenderedLine, rng: random.Random) -> None:
    """Composites dark ink on plain, ruled or patterned paper, with specks and uneven light."""
    height, width = shape = line.pixels.shape
    ink: Floats = line.pixels / np.float32(255)
    background = np.zeros(shape, np.float32)
    y, x = np.arange(height, dtype=np.float32)[:, None], np.arange(width, dtype=np.float32)
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
        angle, period = (
            rng.choice([0, 0, math.pi / 2, rng.uniform(0, math.pi), rng.uniform(0, math.pi)]),
            rng.uniform(3, 14),
        )
        displacement = np.sin(x / rng.uniform(4, 30) + rng.uniform(0, 7)) * rng.uniform(0, 5)
        waves = np.cos(
            (y * math.cos(angle) + x * math.sin(angle) + displacement) * (math.tau / period)
        )
        lines = np.maximum(1 + (waves - 1) * max(1, period * period / 20), 0)
        background = np.maximum(background, lines * rng.uniform(0.05, 0.38))
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
        row = rng.choice(
            [line.baseline + rng.uniform(-3, 12)] * 2 + [line.top - rng.uniform(2, 12)]
        )
        ends = (0, round(row)), (width, round(row + rng.gauss(0, 0.015) * width))
        cv2.line(background, *ends, (rng.uniform(0.2, 1),), rng.choice([1, 1, 2]))
    if len(line.text) > 2 and rng.random() < 0.06:
        column = rng.choice([rng.randrange(2), width - 1 - rng.randrange(2)])
        cv2.line(background, (column, 0), (column, height), (rng.uniform(0.2, 0.6),))
    gaps = line.extents[1:, 0] - line.extents[:-1, 1]
    if len(gaps) and gaps.min() > 6 and rng.random() < 0.3:  # The cells of a form.
        rows, gray_value = (
            (round(line.top) - rng.randint(5, 9), round(line.baseline) + rng.randint(4, 9)),
            rng.uniform(0.3, 1),
        )
        for column in [-9, *(line.extents[1:, 0] - gaps / 2)]:
            cv2.rectangle(background, (int(column), rows[0]), (width + 9, rows[1]), (gray_value,))
    for _ in range(rng.choice([0, 0, 0, 1, 3])):
        position = rng.randrange(width), rng.randrange(height)
        if line.top + 0.3 * _HEIGHT < position[1] < line.baseline + 0.2 * _HEIGHT:
            # One pixel only, since a larger dot would be a decimal point.
            cv2.circle(background, position, 0, (rng.uniform(0.2, 0.6),))
        else:
            direction = -1 if position[1] < line.baseline else 1
            end = position[0] + rng.randint(-8, 8), position[1] + direction * rng.randint(0, 12)
            cv2.line(background, position, end, (rng.uniform(0.3, 1),), rng.randint(1, 2))
    ink = apply_blur(1 - (1 - ink) * (1 - background), rng.uniform(0, 1))
    ink += sample_noise(shape, rng, rng.uniform(25, 90)) * rng.uniform(0, 0.08)
    ink += sample_noise(shape, rng, rng.choice([1, 1, 2])) * rng.uniform(0, 0.07)
    contrast = rng.uniform(50, 230)
    line.pixels = to_bytes(rng.uniform(contrast + 10, 262) - contrast * ink)
    line.is_light_on_dark = False
