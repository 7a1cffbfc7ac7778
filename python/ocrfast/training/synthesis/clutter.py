"""Non-text in or near a line: rules, fragments of other lines, stamps, parts of drawings."""

import random

import cv2
import numpy as np

from .glyphs import Face
from .rendered_line import Bytes, RenderedLine


def add_adjacent_lines(pixels: Bytes, neighbor: Bytes, size: float, rng: random.Random) -> None:
    pitch, width = round(size * rng.uniform(0.98, 1.35)), min(pixels.shape[1], neighbor.shape[1])
    height = len(pixels)
    upper, lower = slice(0, height - pitch), slice(pitch, height)
    for target, source in rng.sample([(upper, lower), (lower, upper)], rng.randint(1, 2)):
        np.maximum(pixels[target, :width], neighbor[source, :width], out=pixels[target, :width])


def add_overlay(line: RenderedLine, overlay: Bytes, face: Face, rng: random.Random) -> None:
    """Draws `overlay`, enlarged and rotated, across the line as a watermark or a stamp."""
    is_watermark = rng.random() < 0.6
    scale = rng.uniform(2.5, 7) if is_watermark else rng.uniform(1.2, 2.5)
    angle = rng.choice([rng.uniform(20, 50), rng.uniform(-25, 25)])
    height, width = line.pixels.shape
    center = overlay.shape[1] * rng.uniform(0.3, 0.7), len(overlay) / 2
    matrix = cv2.getRotationMatrix2D(center, angle, scale)
    matrix[:, 2] += width * rng.random() - center[0], height * rng.random() - center[1]
    opacity = rng.uniform(0.1, 0.35) if is_watermark else rng.uniform(0.25, 0.6)
    if not is_watermark:
        overlay = overlay.copy()
        corner = overlay.shape[1] - 3, len(overlay) - round(0.6 * face.size)
        cv2.rectangle(overlay, (3, round(0.6 * face.size)), corner, (255,), rng.randint(1, 2))
    warped = cv2.warpAffine(overlay, matrix, (width, height))
    np.maximum(line.pixels, (warped * np.float32(opacity)).astype(np.uint8), out=line.pixels)


def add_rule(line: RenderedLine, crop_mask: Bytes, face: Face, rng: random.Random) -> None:
    """Draws a table rule or a button edge. A vertical one is added to `crop_mask`."""
    thickness = max(1, round(face.size * rng.uniform(0.02, 0.09)))
    value = rng.choice([255, rng.randint(40, 255)])
    gap = face.size * rng.uniform(0.03, 0.5)
    if rng.random() < 0.6:
        below = line.baseline + gap
        dash_length = rng.choice([10**6, 10**6, thickness * face.oversampling * rng.randint(1, 4)])
        positions = [line.top - gap - thickness, below, below + 2.5 * thickness]
        for y in rng.sample(positions, rng.randint(1, 2)):
            rows = line.pixels[max(0, int(y)) :][:thickness]
            is_drawn = np.arange(rows.shape[1]) // dash_length % 2 == 0
            np.maximum(rows, (is_drawn * value).astype(np.uint8), out=rows)
        return
    gap, thickness = gap * face.oversampling, thickness * face.oversampling
    x = rng.choice([line.extents[0, 0] - gap - thickness, line.extents[-1, 1] + gap])
    wide = line.extents[np.diff(line.extents)[:, 0] > 0.7 * face.size * face.oversampling]
    spaces = [e.mean() for e in wide if not crop_mask[:, int(e[0]) + 3 : int(e[1]) - 3].any()]
    left = max(0, int(rng.choice(spaces) if spaces else x))
    line.pixels[:, left : left + thickness] = value
    crop_mask[int(line.baseline) - 1, left : left + thickness] = 255


def add_axis_tick(line: RenderedLine, crop_mask: Bytes, face: Face, rng: random.Random) -> None:
    """Draws a chart axis whose tick points at the end of the line, and is not a dash."""
    em, thickness = face.size * face.oversampling, max(1, round(face.size * rng.uniform(0.04, 0.1)))
    start = round(line.extents[-1, 1] + em * rng.uniform(0.2, 0.4))
    end = min(start + round(em * rng.uniform(0.2, 0.4)), line.pixels.shape[1] - face.oversampling)
    row = round((line.top + line.baseline - thickness) / 2 + face.size * rng.uniform(-0.08, 0.08))
    line.pixels[row : row + thickness, start:end] = 255
    line.pixels[:, end : end + thickness * face.oversampling] = 255
    crop_mask[row, end] = 255


def add_form_rule(line: RenderedLine, size: float, rng: random.Random) -> None:
    """Draws the rule on which a form is filled in, slightly off the baseline."""
    left, right = (line.baseline + size * rng.uniform(-0.08, 0.12) for _ in range(2))
    ends = (0, round(left)), (line.pixels.shape[1], round(rng.choice([left, right])))
    cv2.line(line.pixels, *ends, (255,), max(1, round(size * rng.uniform(0.02, 0.07))))


def add_pen_stroke(line: RenderedLine, size: float, rng: random.Random) -> None:
    """Draws part of a signature or a circle across the text."""
    center = rng.randrange(line.pixels.shape[1]), round(line.baseline + size * rng.uniform(-2, 2))
    axes = round(size * rng.uniform(1.5, 5)), round(size * rng.uniform(1, 2.5))
    thickness, value = max(1, round(size * rng.uniform(0.02, 0.05))), rng.choice([255, 160])
    stroke, angle, arc = np.zeros_like(line.pixels), rng.uniform(0, 360), rng.uniform(90, 300)
    cv2.ellipse(stroke, center, axes, angle, 0, arc, (value,), thickness)
    np.maximum(line.pixels, stroke, out=line.pixels)


def draw_dots(pixels: Bytes, rng: random.Random) -> None:
    """Draws a coarse halftone, or a row or two of dot-matrix type."""
    pitch, probability = rng.randint(5, 22), rng.uniform(0.25, 1.2)
    radius = max(1, round(pitch * rng.uniform(0.2, 0.45)))
    for y in range(rng.randrange(pitch), len(pixels), pitch):
        for x in range(pitch // 2, pixels.shape[1], pitch):
            if rng.random() < probability:
                cv2.circle(pixels, (x, y), radius, (255,), -1, cv2.LINE_AA)


def draw_shapes(pixels: Bytes, rng: random.Random) -> None:
    """Draws parts of drawings, charts, hatching and bar codes."""
    height, width = pixels.shape
    if rng.random() < 0.3:
        slant, x = rng.choice([0, 0, rng.randint(-height, height)]), 0
        while (x := x + rng.randint(3, 9)) < width:
            cv2.line(pixels, (x, 0), (x + slant, height), (255,), rng.randint(1, 3))
        return
    for _ in range(rng.randint(2, 7)):
        start, end = ((rng.randrange(width), rng.randint(-8, height + 8)) for _ in range(2))
        thickness = rng.randint(1, 3)
        match rng.randrange(4):
            case 0:
                cv2.rectangle(pixels, start, end, (255,), rng.choice([thickness, -1]))
            case 1:
                axes = rng.randint(3, 40), rng.randint(3, 40)
                cv2.ellipse(pixels, start, axes, rng.uniform(0, 360), 0, 200, (255,), thickness)
            case _:
                cv2.line(pixels, start, end, (255,), thickness)


def draw_cursive_strokes(pixels: Bytes, rng: random.Random) -> None:
    """Draws the loops of a signature or of illegible handwriting."""
    height, width = pixels.shape
    time = np.linspace(0, 1, 12 * width // 4)
    x, y = time * width, np.full_like(time, height / 2)
    for _ in range(3):
        phase = time * width / height * rng.uniform(3, 22) + rng.uniform(0, 7)
        x = x + np.sin(phase + rng.uniform(0.5, 2.5)) * height * rng.uniform(0.03, 0.2)
        y = y + np.sin(phase) * height * rng.uniform(0.05, 0.2)
    points = np.stack([x, y], axis=1).astype(np.int32)
    cv2.polylines(pixels, [points], False, (255,), rng.randint(1, 2), cv2.LINE_AA)


def draw_widget(height: int, rng: random.Random) -> Bytes:
    """Returns a check box, or one end of an input field, with threefold horizontal oversampling."""
    scale = 3
    size = height * scale
    pixels = np.zeros((size, size * 2), np.uint8)
    inset, radius = rng.randint(3, size // 4), rng.choice([0, size // 8, size // 5, size // 4])
    is_check_box = rng.random() < 0.35
    right = size - inset if is_check_box else 3 * size
    radius = radius // 2 if is_check_box else radius
    cv2.rectangle(
        pixels, (inset + radius,) * 2, (right - radius, size - inset - radius), (255,), -1
    )
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    filled = cv2.dilate(pixels, kernel)
    border = filled - cv2.erode(filled, np.ones((2 * scale + 1,) * 2, np.uint8))
    width = size if is_check_box else inset + radius + scale * rng.randint(2, 8)
    border = np.ascontiguousarray(border[:, : width // scale * scale][:, :: rng.choice([1, -1])])
    return np.asarray(cv2.resize(border, (border.shape[1], height), interpolation=cv2.INTER_AREA))
