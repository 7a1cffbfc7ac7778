"""Degradation by surfaces, lighting and cameras, and real photographs of words."""

import random
from collections.abc import Iterator

import cv2
import numpy as np

from .effects import (
    apply_blur,
    compress_jpeg,
    dilate_coverage,
    sample_log_uniform,
    sample_noise,
    to_bytes,
)
from .rendered_line import Floats, RenderedLine
from .resources import Resources
from .scan import sample_shadow


class Camera:
    def __init__(self, resources: Resources) -> None:
        self._backgrounds = [
            image
            for name in ("flower-backgrounds", "grocery-backgrounds")
            for image in resources.read_images(name).values()
        ]
        crops = resources.read_images("street-words")
        table = (resources.data_directory / "train-real/street-words.tsv").read_text("utf-8")
        self._words = [
            (crops[name], text)
            for name, text in (row.split("\t") for row in table.splitlines())
            if text.isascii() and 0 < 0.3 * len(text) * len(crops[name]) < crops[name].shape[1]
        ]

    def sample_texture(self, shape: tuple[int, ...], rng: random.Random) -> Floats:
        """Returns a patch of a photograph or of noise, with mean 0 and a deviation near 1."""
        if rng.random() < 0.3:
            return sample_noise(shape, rng, sample_log_uniform(1, 30, rng)) * 0.8
        source = rng.choice(self._backgrounds)
        height = min(len(source), int(sample_log_uniform(10, 120, rng)))
        width = min(source.shape[1], max(2, height * shape[1] // shape[0]))
        top, left = rng.randint(0, len(source) - height), rng.randint(0, source.shape[1] - width)
        patch = source[top : top + height, left : left + width].astype(np.float32)
        mean, deviation = (value.item() for value in cv2.meanStdDev(patch))
        return np.asarray(cv2.resize((patch - mean) / (deviation + 8), (shape[1], shape[0])))

    def simulate_photograph(
        self,
        line: RenderedLine,
        size: float,
        rng: random.Random,
        decoration: Floats | None = None,
        light_on_dark_probability: float = 0.45,
        min_contrast: float = 35,
        max_warp: float = 1,
    ) -> None:
        """Converts glyph coverage to a photograph.

        Args:
            size: The font size in pixels. The degradation is proportional to it.
            decoration: A layer under the text, where 0 is the background and 1 the text's color.
            min_contrast: In gray values.
            max_warp: Scales the largest perspective distortion.
        """
        if decoration is None:
            decoration = np.zeros(line.pixels.shape, np.float32)
        decoration = _warp_line(line, decoration, rng.choice([0, 0.3, 1, max_warp]), rng)
        ink: Floats = line.pixels.astype(np.float32) / 255
        if rng.random() < 0.25:
            ink = dilate_coverage(ink, size * rng.uniform(0.01, 0.03))
        severity = rng.choice([0.2, 0.7, 1, 1.25])
        line.is_light_on_dark = rng.random() < light_on_dark_probability
        contrast = sample_log_uniform(min_contrast, 170, rng) * (1 if line.is_light_on_dark else -1)
        image = self._composite_ink(ink, decoration, size, contrast, severity, rng)
        image = _apply_lighting(image, size, contrast, severity, rng)
        if rng.random() < 0.15 * severity:
            image = _apply_motion_blur(image, size, rng)
        line.pixels = to_bytes(apply_blur(image, size * severity * rng.uniform(0, 0.06)))
        if rng.random() < 0.65:
            scale = min(1, sample_log_uniform(10, 36, rng) / size)
            line.resize(scale, scale)
        noise = sample_noise(line.pixels.shape, rng, rng.choice([1, 1.6]))
        strength = abs(contrast) * severity * rng.uniform(0, 0.08) * rng.random()
        line.pixels = to_bytes(line.pixels + noise * strength)
        if rng.random() < 0.6:
            line.pixels = compress_jpeg(line.pixels, rng.randint(40, 92))

    def iter_real_words(self, rng: random.Random, count: int) -> Iterator[RenderedLine]:
        """Yields labeled crops. Their characters are assumed to be evenly spaced."""
        for image, text in rng.choices(self._words, k=count):
            height, width = image.shape
            corners = np.array([[0, 0], [width, 0], [0, height]], np.float32)
            moved = corners + sample_noise((3, 2), rng) * np.float32(0.05 * height)
            matrix = cv2.getAffineTransform(moved, corners)
            warped = cv2.warpAffine(image, matrix, (width, height), None, 1, cv2.BORDER_REPLICATE)
            texture = self.sample_texture(image.shape, rng) * (image.std() * rng.uniform(0, 0.3))
            edges = np.linspace(0.1 * height, width - 0.1 * height, len(text) + 1, dtype=np.float32)
            extents = np.stack([edges[:-1], edges[1:]], axis=1)
            contrast = 2.5 * float(image.std())
            values = _apply_lighting(
                np.asarray(warped + texture, np.float32), height, contrast, 0.6, rng
            )
            pixels = to_bytes(apply_blur(values, height * rng.uniform(-0.03, 0.03)))
            yield RenderedLine(pixels, text, extents, 0.2 * height, 0.8 * height, None, False)

    def _composite_ink(
        self,
        ink: Floats,
        decoration: Floats,
        size: float,
        contrast: float,
        severity: float,
        rng: random.Random,
    ) -> Floats:
        background = 128 - contrast / 2
        strength = contrast * severity * rng.uniform(0, 0.3) * rng.random()
        image = background + decoration * contrast + self.sample_texture(ink.shape, rng) * strength
        if rng.random() < 0.25:  # An outline, or the shadow or side of a raised letter.
            offset = [round(size * rng.uniform(-0.08, 0.08)) for _ in range(2)]
            effect = apply_blur(np.roll(ink, offset, (0, 1)), size * rng.uniform(0, 0.05))
            if rng.random() < 0.5:
                effect = dilate_coverage(ink, size * rng.uniform(0.03, 0.07))
            value = background + contrast * rng.choice([rng.uniform(-0.8, 0.4), -0.5, 1.8])
            image += effect * (value - image)
        fill: Floats | float = background + contrast
        if rng.random() < 0.35:
            fill = fill + self.sample_texture(ink.shape, rng) * (contrast * rng.uniform(0, 0.25))
        return image + ink * (fill - image)


def _warp_line(
    line: RenderedLine, decoration: Floats, strength: float, rng: random.Random
) -> Floats:
    """Applies shear, perspective and curvature to `line`, and returns the warped `decoration`."""
    if not strength:
        return decoration
    text_height = line.baseline - line.top
    tilt, arc, taper = (rng.gauss(0, sigma * strength) for sigma in (0.09, 0.06, 0.06))
    shear = rng.gauss(0, 0.14 * min(strength, 1.3))
    margin = round(text_height * (abs(tilt) + abs(arc) + abs(taper) / 2 + abs(shear) / 4))
    line.add_margins(margin, round(text_height * abs(shear) / 2))
    height, width = line.pixels.shape
    x_margin = (width - decoration.shape[1]) // 2
    decoration = np.pad(decoration, ((margin, margin), (x_margin, x_margin)), "edge")
    middle = (line.top + line.baseline) / 2
    x = np.arange(width, dtype=np.float32)[None]
    y = np.arange(height, dtype=np.float32)[:, None] - np.float32(middle)
    position = 2 * x / width - 1
    offset = text_height * (tilt * position + arc * (position**2 - 0.33))
    source_x = np.asarray(x + y * shear, np.float32)
    source_y = np.asarray(y * (1 + taper * position) + middle + offset, np.float32)
    line.pixels = np.asarray(cv2.remap(line.pixels, source_x, source_y, cv2.INTER_LINEAR))
    return np.asarray(
        cv2.remap(decoration, source_x, source_y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    )


def _apply_lighting(
    image: Floats, size: float, contrast: float, severity: float, rng: random.Random
) -> Floats:
    if rng.random() < 0.6:
        illumination = sample_noise(image.shape, rng, size * rng.uniform(1, 5))
        image = image + illumination * (contrast * severity * rng.uniform(0, 0.35))
    if rng.random() < 0.1 * severity:
        shadow = sample_shadow(image.shape, size, rng)
        image = image * (1 - (1 - shadow) * min(1, abs(contrast) / 70))
    if rng.random() < 0.1 * severity:
        field = sample_noise(image.shape, rng, size * rng.uniform(1, 3))
        glare = (field * rng.uniform(2, 12) - 2).clip(0, 1)
        image = image + glare * rng.uniform(0.2, 0.65) * np.minimum(255 - image, 2 * abs(contrast))
    return image


def _apply_motion_blur(image: Floats, size: float, rng: random.Random) -> Floats:
    radius = max(1, round(0.09 * size))
    dx, dy = rng.randint(0, radius), rng.randint(-radius, radius) * 2 // 3
    kernel = np.zeros((2 * radius + 1, 2 * radius + 1), np.float32)
    cv2.line(kernel, (radius - dx, radius - dy), (radius + dx, radius + dy), (1,))
    return np.asarray(cv2.filter2D(image, -1, kernel / kernel.sum()))
