"""Images without text, and the perspective in which objects are pasted onto them."""

import math

import cv2
import numpy as np

from ..synthesis.rendered_line import Bytes, Floats
from .canvas import Canvas
from .sampler import Sampler


def sample_angle(sampler: Sampler, deviation: float, upright_weight: float = 70) -> float:
    """Returns radians: mostly near 0, with `deviation`, but otherwise any angle."""
    angles = [
        sampler.gauss(0, deviation),
        sampler.uniform(-0.8, 0.8),
        sampler.uniform(-math.pi, math.pi),
        sampler.choice([-1, 1, 2]) * math.pi / 2,
    ]
    return sampler.choices(angles, [upright_weight, 8, 24, 12])[0]


def sample_homography(
    sampler: Sampler, canvas: Canvas, center: tuple[float, float], angle: float, perspective: float
) -> Floats:
    corners = canvas.get_corners()
    points = corners - corners.mean(axis=0)
    tilt = sampler.arrays.uniform(-1, 1, 2) * perspective / corners.max()
    points = points / (1 + points @ tilt)[:, None]
    points[:, 1] += points[:, 0] * sampler.uniform(-0.5, 0.5) * perspective
    points[:, 0] *= 1 - sampler.uniform(0, 0.5) * perspective
    rotation = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    moved = (points @ rotation + center).astype(np.float32)
    return np.asarray(cv2.getPerspectiveTransform(corners, moved))


def render_background(sampler: Sampler, width: int, height: int) -> Bytes:
    """Returns a transformed photograph, with patterns and shapes over it."""
    assets, is_street = sampler.assets, sampler.flip_coin(0.5)
    source = sampler.choice(assets.street_backgrounds if is_street else assets.photographs)
    scale = sampler.sample_log_uniform(0.4, 2.5)
    center = [sampler.uniform(0.2, 0.8) * side for side in source.shape[1::-1]]
    degrees = sampler.choice([0, 0, 90, 180, sampler.uniform(0, 360)])
    matrix = cv2.getRotationMatrix2D(center, degrees, scale)
    matrix[:, 2] += np.subtract((width / 2, height / 2), center)
    pixels = cv2.warpAffine(source, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
    canvas = Canvas(np.asarray(pixels))
    for _ in range(sampler.choice([0, 0, 1, 2, 3])):
        pattern = _render_pattern(sampler, sampler.randint(60, 350))
        position = sampler.uniform(0, width), sampler.uniform(0, height)
        angle, perspective = sample_angle(sampler, 0.05), sampler.choice([0, 0.6])
        alpha = np.full(pattern.pixels.shape[:2], sampler.randint(100, 255), np.uint8)
        homography = sample_homography(sampler, pattern, position, angle, perspective)
        canvas.paste_canvas(pattern, homography, alpha)
    for _ in range(sampler.choice([0, 0, 4, 12, 30])):
        _draw_shape(sampler, canvas)
    return canvas.pixels


def _render_pattern(sampler: Sampler, size: int) -> Canvas:
    """Returns a repeated tile, like bricks, windows, a fence, a grille or a tile map."""
    width, height = sampler.randint(4, 48), sampler.randint(4, 48)
    tile = Canvas.create_filled(width, height, sampler.sample_color())
    for _ in range(sampler.randint(1, 4)):
        start, end = ((sampler.randint(0, width), sampler.randint(0, height)) for _ in range(2))
        draw = cv2.line if sampler.flip_coin(0.33) else cv2.rectangle
        draw(tile.pixels, start, end, sampler.sample_color(), sampler.choice([1, 2, 3, 8]))
    if sampler.flip_coin(0.15):
        tile.draw_icon(sampler, 0, height / 2, min(width, height), sampler.sample_color())
    tiled = np.tile(tile.pixels, (size // height + 1, size // width + 1, 1))
    return Canvas(tiled[: sampler.choice([size, height, 2 * height]), :size].copy())


def _draw_shape(sampler: Sampler, canvas: Canvas) -> None:
    y, x = (sampler.randint(0, side) for side in canvas.pixels.shape[:2])
    radius, color, variate = (
        sampler.sample_log_uniform(4, 90),
        sampler.sample_color(),
        sampler.random(),
    )
    if variate < 0.3:
        canvas.draw_icon(sampler, x, y, radius, color)
    elif variate < 0.55:
        axes = int(radius), int(radius * sampler.uniform(0.3, 1))
        arc = sampler.uniform(0, 180), 0, sampler.choice([360, 200])
        thickness = sampler.choice([-1, 1, 2, 5])
        cv2.ellipse(canvas.pixels, (x, y), axes, *arc, color, thickness, cv2.LINE_AA)
    else:
        points = sampler.arrays.normal((x, y), radius, (sampler.randint(2, 5), 2)).astype(np.int32)
        cv2.polylines(canvas.pixels, [points], False, color, sampler.randint(1, 4), cv2.LINE_AA)
