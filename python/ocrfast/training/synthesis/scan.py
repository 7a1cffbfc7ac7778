"""Degradation by printers, aging, fax machines and scanners."""

import random

import cv2
import numpy as np

from .effects import apply_blur, compress_jpeg, sample_noise, to_bytes
from .rendered_line import Bytes, Floats, RenderedLine


def simulate_scan(
    line: RenderedLine, size: float, rng: random.Random, fading_probability: float = 0.05
) -> None:
    """Converts glyph coverage to a gray or binary scan, from clean to barely legible.

    Args:
        size: The font size in pixels. The degradation is proportional to it.
        fading_probability: Of ink that has faded in patches, as on thermal paper.
    """
    severity = rng.choice([0.2, 0.5, 0.8, 1.2])
    ink = _spread_ink(line.pixels.astype(np.float32) / 255, size, severity, rng)
    ink = _add_print_defects(ink, line, size, severity, rng)
    is_faded = rng.random() < fading_probability
    is_binary = size >= 20 and not is_faded and rng.random() < 0.58
    if is_binary or rng.random() < 0.4:
        grain = sample_noise(ink.shape, rng, rng.uniform(0.5, 1 + size / 20))
        ink += grain * (np.minimum(ink, 0.35) + 0.06) * (severity * rng.uniform(0.1, 0.5))
        threshold = 0.47 + rng.uniform(-0.27, 0.24) * min(1, 0.35 + severity)
        ink = ((ink - threshold) * (99 if is_binary else rng.uniform(1.5, 5)) + 0.5).clip(0, 1)
    line.is_light_on_dark = False
    if is_binary:
        _scan_binary(line, ink, size, rng)
        return
    if is_faded:
        shape = ink.shape
        patches = sample_noise(shape, rng, size * rng.uniform(0.3, 2.5)) * rng.uniform(0.1, 0.3)
        streaks = sample_noise((1, shape[1]), rng, size * rng.uniform(0.1, 0.8))
        ink = ink * (rng.uniform(0.5, 0.8) + patches + streaks * rng.uniform(0, 0.25)).clip(0.12, 1)
    _scan_gray(line, ink, size, severity, rng)


def _spread_ink(ink: Floats, size: float, severity: float, rng: random.Random) -> Floats:
    ink = apply_blur(ink, size * rng.uniform(0.008, 0.018 + 0.018 * severity))
    if rng.random() < 0.22:  # Horizontal hairlines disappear first.
        ink = np.asarray(cv2.GaussianBlur(ink, (1, 0), 0, sigmaY=size * rng.uniform(0.015, 0.04)))
    # Thresholds are relative to the blurred strokes; otherwise light type would vanish.
    strokes = ink[::2, ::3][ink[::2, ::3] > 0.08]
    rank = int(0.85 * strokes.size)
    solid_value = float(np.partition(strokes, rank)[rank]) if strokes.size > 8 else 1
    return np.minimum(ink / solid_value, 1.1)


def _add_print_defects(
    ink: Floats, line: RenderedLine, size: float, severity: float, rng: random.Random
) -> Floats:
    height, width = shape = ink.shape

    def sample_gap_size() -> int:
        return max(1, round(size * rng.uniform(0.02, 0.07)))

    if rng.random() < 0.35:
        ink *= 1 + sample_noise(shape, rng, size * rng.uniform(0.1, 2)) * (0.17 * severity)
    if rng.random() < 0.06:
        for _ in range(1 + int(width / size * rng.uniform(0.1, 1.2))):
            ink[:, rng.randrange(width) :][:, : sample_gap_size()] *= rng.random() / 3
    if rng.random() < 0.02:  # A crease, or rows that a fax dropped.
        row = int(rng.uniform(line.top, line.baseline))
        ink[max(row, 0) :][: sample_gap_size()] *= rng.random() / 3
    if rng.random() < 0.18:
        for _ in range(rng.randint(1, 2 + int(width / size))):
            center = rng.randrange(width), rng.randrange(height)
            if not line.baseline - 0.2 * size < center[1] < line.baseline + 0.1 * size:
                cv2.circle(ink, center, int(size * rng.uniform(0, 0.045)), (1,), -1)
    if rng.random() < 0.06:
        y, x = np.ogrid[:height, :width]
        frequency = 2 * np.pi / rng.uniform(2.2, 3 + size / 12)
        halftone = (np.cos(x * frequency) * np.cos(y * frequency)).astype(np.float32)
        if rng.random() < 0.6:  # A halftone behind the text, or the text as a halftone.
            return np.maximum(ink, halftone * rng.uniform(0.4, 1))
        ink *= 0.8 + 0.5 * halftone
    return ink


def _scan_binary(line: RenderedLine, ink: Floats, size: float, rng: random.Random) -> None:
    line.pixels = to_bytes(255 - 255 * ink)
    if rng.random() < 0.1:
        _simulate_fax(line, size, rng)
    if rng.random() < 0.4:
        scale = min(1, rng.uniform(8.5, rng.choice([13, 18])) / size)
        line.resize(scale, scale)
        if rng.random() < 0.5:
            line.pixels = _sharpen_image(line.pixels, rng)


def _scan_gray(
    line: RenderedLine, ink: Floats, size: float, severity: float, rng: random.Random
) -> None:
    shape = ink.shape
    contrast = rng.uniform(50, 230)
    paper_value = rng.uniform(contrast + 10, 265)
    if rng.random() < 0.12:  # Show-through from the other side of the sheet.
        mirrored = np.roll(ink[:, ::-1], rng.randrange(shape[0]), axis=0)
        ink = ink + apply_blur(mirrored, size * rng.uniform(0.01, 0.06)) * rng.uniform(0.05, 0.3)
    if rng.random() < 0.4:
        ink = ink + sample_noise(shape, rng, size * rng.uniform(0.1, 3)) * rng.uniform(0, 0.06)
    ink = ink + sample_noise(shape, rng) * (rng.uniform(0, 0.07) * severity)
    values = paper_value - contrast * ink
    if rng.random() < 0.1:
        values = values * sample_shadow(shape, size, rng)
    line.pixels = to_bytes(values)
    if rng.random() < 0.3:
        scale = min(1, rng.uniform(11, 26) / size)
        line.resize(scale, scale)
    if rng.random() < 0.2:
        line.pixels = _sharpen_image(line.pixels, rng)
    if rng.random() < 0.35:
        line.pixels = compress_jpeg(line.pixels, rng.randint(45, 90))


def sample_shadow(shape: tuple[int, ...], size: float, rng: random.Random) -> Floats:
    """Returns the fraction of light that remains beyond the edge of a shadow, fold or highlight."""
    y, x = np.ogrid[: shape[0], : shape[1]]
    distance = x - rng.uniform(0, shape[1]) + (y - shape[0] / 2) * rng.gauss(0, 0.6)
    edge_width = size * rng.choice([0.04, 0.1, rng.uniform(0.1, 2)]) * rng.choice([1, -1])
    return np.asarray(1 - rng.uniform(0.15, 0.6) * (distance / edge_width).clip(0, 1), np.float32)


def _simulate_fax(line: RenderedLine, size: float, rng: random.Random) -> None:
    """Coarse binary pixels, often with half the vertical resolution."""
    x_scale = min(1, rng.uniform(20, 34) / size)
    y_scale = x_scale * rng.choice([1, 0.5])
    line.resize(x_scale, y_scale, cv2.INTER_AREA)
    line.pixels = (line.pixels > rng.uniform(110, 190)) * np.uint8(255)
    line.resize(1 / x_scale, 1 / y_scale, cv2.INTER_NEAREST)


def _sharpen_image(pixels: Bytes, rng: random.Random) -> Bytes:
    values = pixels.astype(np.float32)
    detail = values - apply_blur(values, rng.uniform(0.7, 1.5))
    return to_bytes(values + detail * rng.uniform(0.3, 1.5))
