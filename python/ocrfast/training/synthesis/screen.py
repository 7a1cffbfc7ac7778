"""Compositing as screens, graphic design and video codecs do it."""

import random

import cv2
import numpy as np

from .effects import apply_blur, compress_jpeg, dilate_coverage, sample_noise, to_bytes
from .rendered_line import Floats, RenderedLine

_SUBPIXEL_FILTERS = ([8, 77, 86, 77, 8], [28, 57, 86, 57, 28])


def sample_texture(shape: tuple[int, ...], size: float, rng: random.Random) -> Floats:
    """Returns a synthetic color background that resembles a photograph or a game scene."""
    if rng.random() < 0.5:
        return _sample_dead_leaves(shape, size, rng)
    grain_size = size * rng.uniform(0.15, 1.5)
    luminance = sample_noise(shape, rng, grain_size)
    luminance = luminance + rng.uniform(0, 0.6) * sample_noise(shape, rng, grain_size / 3)
    if rng.random() < 0.3:
        luminance = np.floor(luminance)
    tint = sample_noise((*shape, 3), rng, grain_size * 2) * rng.uniform(0, 25)
    texture = _sample_color(rng) + luminance[..., None] * rng.uniform(8, 48) + tint
    return np.asarray(texture, np.float32)


def _sample_dead_leaves(shape: tuple[int, ...], size: float, rng: random.Random) -> Floats:
    """The dead leaves model: overlapping ellipses, with the edge statistics of a photograph."""
    (height, width), base_color, color_spread = shape, _sample_color(rng), rng.uniform(25, 100)
    image = np.full((height, width, 3), base_color, np.uint8)
    mean_angle, angle_spread = rng.gauss(90, 25), rng.choice([8, 25, 90])
    aspect_ratio, scale = rng.choice([0.06, 0.15, 0.6]), size * 2 ** rng.uniform(-1.5, 1.5)
    for _ in range(min(90, 2 + int(rng.uniform(0.3, 4) * width * height / scale**2))):
        length = scale * 2 ** rng.uniform(-1.5, 1.5)
        axes = round(length), round(length * aspect_ratio * rng.uniform(0.3, 1.5))
        center = rng.randrange(width), rng.randrange(height)
        color = (base_color + rng.gauss(0, color_spread)).tolist()
        cv2.ellipse(image, center, axes, rng.gauss(mean_angle, angle_spread), 0, 360, color, -1)
    sigma = rng.choice([0.6, 0.9, rng.uniform(1, 2 + size / 10)])
    noise = sample_noise(shape, rng, rng.uniform(1, 6))[..., None] * rng.uniform(0, 8)
    return apply_blur(image.astype(np.float32), sigma) + noise


def _sample_color(rng: random.Random) -> Floats:
    gray, saturation = rng.uniform(0, 255), rng.choice([0, 0.3, 1, 1])
    channels = [gray + saturation * (rng.uniform(0, 255) - gray) for _ in range(3)]
    return np.array(channels, np.float32)


def _sample_contrasting_colors(rng: random.Random) -> tuple[Floats, Floats]:
    while True:
        background, foreground = _sample_color(rng), _sample_color(rng)
        if abs(background.sum() - foreground.sum()) >= 3 * rng.choice([35, 70, 110]):
            return background, foreground


def _compute_badge_distance(
    line: RenderedLine, shape: tuple[int, int], size: float, rng: random.Random
) -> Floats:
    """Returns each pixel's distance inside a rounded button or input field around the text."""
    y_padding, x_padding = size * rng.uniform(0.25, 0.7), size * rng.uniform(0.25, 0.9)
    left, right = line.extents[0, 0], line.extents[-1, 1]
    if rng.random() < 0.25:  # An input field, which extends beyond the crop.
        right += 4 * size
    half_width = (right - left) / 2 + x_padding
    half_height = (line.baseline - line.top) / 2 + y_padding
    radius = min(half_height, half_width) * rng.choice([0.15, 0.35, 1, 1])
    y, x = np.ogrid[: shape[0], : shape[1]]
    dx = np.abs(x + 0.5 - (left + right) / 2) - half_width + radius
    dy = np.abs(y + 0.5 - (line.top + line.baseline) / 2) - half_height + radius
    return np.asarray(radius + 0.5 - np.hypot(dx.clip(0), dy.clip(0)), np.float32)


def _resolve_subpixels(line: RenderedLine, rng: random.Random) -> Floats:
    """Returns the coverage of each color channel, or of all, from threefold oversampling."""
    wide = line.pixels.astype(np.float32) / 255
    line.scale_labels(1 / 3, 1)
    if rng.random() < 0.35:
        taps = np.array(rng.choice(_SUBPIXEL_FILTERS), np.float32) / 256
        filtered = np.asarray(cv2.filter2D(wide, -1, taps[None]), np.float32)
        coverage: Floats = filtered.reshape(len(wide), -1, 3)
    else:
        coverage = ((wide[:, ::3] + wide[:, 1::3] + wide[:, 2::3]) / 3)[..., None]
    return coverage ** np.float32(2 ** rng.uniform(-0.7, 0.6))


def simulate_screen(line: RenderedLine, size: float, rng: random.Random) -> None:
    """Converts glyph coverage with threefold horizontal oversampling to color pixels.

    `size` is the font size in pixels. The degradation increases with it.
    """
    variate = rng.random()
    has_badge = bool(line.text) and variate > (0.72 if len(line.text) < 16 else 0.94)
    if has_badge and rng.random() < 0.7:
        line.add_margins(round(size * 0.6), 3 * round(size))
    coverage = _resolve_subpixels(line, rng)
    height, width = shape = coverage.shape[:2]
    background, foreground = _sample_contrasting_colors(rng)
    contrast = float(foreground.sum() - background.sum()) / 3
    line.is_light_on_dark = contrast > 0
    scene: Floats = background
    if variate < 0.16 and size >= 13:  # Outlined text over a picture.
        scene, line.is_light_on_dark = sample_texture(shape, size, rng), None
        foreground = np.array([255, 255, rng.choice([255, 255, rng.uniform(0, 200)])], np.float32)
        diameter = rng.choice([3, 3, 5]) if size > 17 else 3
        kernel_shape = rng.choice([cv2.MORPH_RECT, cv2.MORPH_ELLIPSE])
        kernel = cv2.getStructuringElement(kernel_shape, (diameter, diameter))
        outline: Floats = np.asarray(cv2.dilate(coverage.mean(2), kernel), np.float32)
        outline = apply_blur(outline, rng.choice([0, 0, 0.6]))
        outline = np.roll(outline, rng.choice([0, 0, 0, 1]), (0, 1))
        scene = scene * (1 - outline[..., None] * np.float32(rng.uniform(0.8, 1)))
    elif variate < 0.21:
        texture = sample_texture(shape, 2 * size, rng)
        scene = background + (texture - texture.mean()) * (abs(contrast) / 330)
    elif variate < 0.33:
        change = _sample_color(rng) - 128 + (foreground - background) * 0.2
        change *= min(1, 0.45 * abs(contrast) / (abs(float(change.mean())) + 1))
        is_horizontal = rng.random() < 0.5
        ramp = np.linspace(0, 1, width if is_horizontal else height, dtype=np.float32)
        scene = scene + change * (ramp[None, :, None] if is_horizontal else ramp[:, None, None])
    elif has_badge:
        distance = _compute_badge_distance(line, (height, width), size, rng)[..., None]
        shaded = background + (foreground - background) * rng.uniform(-0.8, 0.2)
        outside = rng.choice([foreground, _sample_color(rng), shaded])
        if rng.random() < 0.35:  # Only the border is drawn.
            border = (foreground - background) * rng.uniform(0.15, 1)
            scene = background + border * (1 - np.abs(distance - 0.5)).clip(0, 1)
        else:
            scene = outside + (background - outside) * distance.clip(0, 1)
    elif coverage.shape[2] == 1:  # Two flat colors need only one channel.
        scene, foreground = background.mean(keepdims=True), foreground.mean(keepdims=True)
    pixels = to_bytes(scene + (foreground - scene) * coverage)
    line.pixels = pixels[..., 0] if pixels.shape[2] == 1 else pixels
    if size >= 13 and rng.random() < 0.16:
        scale = rng.uniform(max(0.5, 9 / size), 1.3)
        line.resize(scale, scale)
    if size >= 13 and rng.random() < 0.05:
        sigma = size * rng.uniform(0.02, 0.07)
        line.pixels = to_bytes(apply_blur(line.pixels.astype(np.float32), sigma))
    if rng.random() < 0.22:
        line.pixels = compress_jpeg(line.pixels, rng.randint(45 if size > 13 else 65, 92))


def simulate_lettering(line: RenderedLine, size: float, rng: random.Random) -> None:
    """Converts glyph coverage to the display type of banners, titles and games."""
    coverage: Floats = line.pixels.astype(np.float32) / 255
    shape = coverage.shape
    if rng.random() < 0.3:
        coverage = dilate_coverage(coverage, size * rng.uniform(0.01, 0.035))
    background, foreground = _sample_contrasting_colors(rng)
    contrast = float(foreground.mean() - background.mean())
    line.is_light_on_dark = contrast > 0
    scene = background
    if texture_strength := rng.choice([0, 0.002, 0.004, 0.006]):
        texture = sample_texture(shape, size * rng.uniform(0.5, 3), rng)
        scene = background + (texture - texture.mean()) * (abs(contrast) * texture_strength)
    fill = foreground
    if (variate := rng.random()) < 0.3:  # A gradient or a gloss.
        ramp = np.linspace(-1, 1, shape[0], dtype=np.float32) * rng.choice([1, -1, 3, -3])
        change = (background - foreground) * rng.uniform(0.2, 0.7)
        fill = fill + ramp.clip(-0.6, 0.6)[:, None, None] * change
    elif variate < 0.5:  # A color for each character, or a second color for the rest of the line.
        fill = np.tile(fill, (shape[1], 1))
        lefts = [max(0, int(left)) for left, _ in line.extents]
        for left in lefts if variate < 0.38 else [rng.choice(lefts)]:
            color = _sample_color(rng)
            fill[left:] = color + (background - color).mean() + contrast * rng.uniform(0.5, 1)
    if (variate := rng.random()) < 0.3:  # An outline, possibly the only contrast to the fill.
        outline = dilate_coverage(coverage, size * rng.uniform(0.03, 0.09))[..., None]
        scene = (
            scene - background + rng.choice([foreground, _sample_color(rng), _sample_color(rng)])
        )
        scene, line.is_light_on_dark = scene + (background - scene) * outline, None
    elif variate < 0.55:
        offset = [round(size * rng.uniform(-0.02, 0.08)) for _ in range(2)]
        shadow = apply_blur(np.roll(coverage, offset, (0, 1)), size * rng.choice([0, 0.03, 0.08]))
        value = np.float32(0 if contrast > 0 else rng.choice([255, 0.6 * float(background.mean())]))
        scene = scene + (value - scene) * (shadow[..., None] * rng.uniform(0.4, 1))
    line.pixels = to_bytes(scene + (fill - scene) * coverage[..., None])
    if rng.random() < 0.6:
        scale = min(1, rng.uniform(10, 30) / size)
        line.resize(scale, scale)
    if rng.random() < 0.5:
        line.pixels = compress_jpeg(line.pixels, rng.randint(50, 92))


def simulate_subtitle(line: RenderedLine, size: float, rng: random.Random) -> None:
    """White or yellow text with a dark outline, over a video frame."""
    coverage: Floats = line.pixels.astype(np.float32) / 255
    outline = dilate_coverage(coverage, size * rng.uniform(0.02, 0.08))[..., None]
    scene = sample_texture(coverage.shape, size * rng.uniform(0.3, 1.5), rng) * (1 - outline)
    foreground = np.array([255, 255, rng.choice([255, 255, 0])], np.float32)
    pixels = to_bytes(scene + (foreground - scene) * coverage[..., None])
    line.pixels, line.is_light_on_dark = compress_jpeg(pixels, rng.randint(60, 92)), None
