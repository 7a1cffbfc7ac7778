"""Renders whole training images, degraded by a scanner or a camera."""

import collections
import itertools
from collections.abc import Callable

import cv2
import numpy as np

from ..synthesis.effects import compress_jpeg, sample_noise
from ..synthesis.rendered_line import Bytes, Floats
from .backgrounds import render_background, sample_angle, sample_homography
from .canvas import LABEL_SIZE, Canvas, transform_lines
from .layouts import render_layout
from .sampler import Sampler
from .scenes import render_scene, render_street

IMAGE_SIZE = 512
_SHAPE = IMAGE_SIZE, IMAGE_SIZE


class ImageRenderer:
    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        self._recent: collections.deque[Canvas] = collections.deque(maxlen=32)

    def render_image(self) -> Canvas:
        sampler = self._sampler
        if len(self._recent) > 8 and sampler.flip_coin(0.3):
            return self._render_mosaic()
        weights: dict[Callable[[], Canvas], int] = {
            self._render_screen: 16,
            self._render_scan: 12,
            self._render_sheet: 20,
            lambda: self._photograph_canvas(render_scene(sampler, IMAGE_SIZE, False), 1.3): 36,
            lambda: render_scene(sampler, IMAGE_SIZE, True): 8,
            lambda: self._photograph_canvas(render_street(sampler, IMAGE_SIZE), 0.6): 8,
        }
        canvas = sampler.choices(list(weights), list(weights.values()))[0]()
        if sampler.flip_coin(0.4):
            canvas.pixels = compress_jpeg(canvas.pixels, sampler.randint(30, 95))
        self._recent.append(canvas)
        return canvas

    def _render_screen(self) -> Canvas:
        sampler = self._sampler
        text_height = sampler.sample_log_uniform(*sampler.choice([(5.5, 11), (6, 12), (8, 30)]))
        canvas = render_layout(sampler, IMAGE_SIZE, IMAGE_SIZE, True, text_height)
        return self._paste_page(canvas, None, 0, 0) if sampler.flip_coin(0.35) else canvas

    def _render_scan(self) -> Canvas:
        text_height = self._sampler.sample_log_uniform(5.3, 30)
        page = render_layout(self._sampler, 540, 540, False, text_height)
        canvas = self._paste_page(page, None, 0.012, 0)
        canvas.pixels = self._scan_pixels(canvas.pixels, text_height)
        return canvas

    def _render_sheet(self) -> Canvas:
        sampler = self._sampler
        text_height = sampler.sample_log_uniform(5.3, 30)
        size = sampler.randint(260, 600), sampler.randint(400, 600)
        page = render_layout(sampler, *size, sampler.flip_coin(0.15), text_height)
        background = render_background(sampler, *_SHAPE)
        canvas = self._paste_page(page, background, 0.08, sampler.uniform(0, 0.5))
        if sampler.flip_coin(0.35):
            self._curl_page(canvas)
        if sampler.flip_coin(0.25):
            canvas.pixels = self._scan_pixels(canvas.pixels, 0)
        return self._photograph_canvas(canvas, 0.4 + 0.05 * text_height)

    def _paste_page(
        self, page: Canvas, background: Bytes | None, angle_deviation: float, perspective: float
    ) -> Canvas:
        sampler = self._sampler
        if background is None:
            background = np.full((*_SHAPE, 3), sampler.choice([0, 255]), np.uint8)
        canvas, center = Canvas(background), (IMAGE_SIZE / 2, IMAGE_SIZE / 2)
        angle = sample_angle(sampler, angle_deviation, 50 if angle_deviation else 0)
        canvas.paste_canvas(page, sample_homography(sampler, page, center, angle, perspective))
        return canvas

    def _curl_page(self, canvas: Canvas) -> None:
        sampler = self._sampler
        amplitude, phase = sampler.uniform(2, 14), sampler.uniform(0, 7)
        frequency = sampler.uniform(0.004, 0.012)

        def compute_offsets(x: Floats) -> Floats:
            return np.asarray(amplitude * np.sin(frequency * x + phase))

        x, y = np.meshgrid(*[np.arange(IMAGE_SIZE, dtype=np.float32)] * 2)
        source_y = y - compute_offsets(x[:1])
        canvas.pixels = np.asarray(cv2.remap(canvas.pixels, x, source_y, cv2.INTER_LINEAR))
        canvas.lines = transform_lines(
            canvas.lines, lambda p: p + np.outer(compute_offsets(p[:, 0]), [0, 1]), 5
        )

    def _photograph_canvas(self, canvas: Canvas, max_blur: float) -> Canvas:
        sampler, pixels = self._sampler, canvas.pixels
        if sampler.flip_coin(0.6):
            x_sigma, y_sigma = (sampler.uniform(0.35, max_blur) for _ in range(2))
            pixels = np.asarray(cv2.GaussianBlur(pixels, (0, 0), x_sigma, sigmaY=y_sigma))
        variation = sample_noise(_SHAPE, sampler, sampler.uniform(80, 300))
        light = sampler.uniform(0.35, 1.1) * (1 + sampler.uniform(0, 0.2) * variation)
        if sampler.flip_coin(0.2):
            shadow = (sample_noise(_SHAPE, sampler, 150) - 0.4) * sampler.uniform(5, 60)
            light *= 1 - sampler.uniform(0.2, 0.5) * shadow.clip(0, 1)
        lit = cv2.multiply(pixels, cv2.cvtColor(light, cv2.COLOR_GRAY2BGR), dtype=cv2.CV_32F)
        noise, strength = sample_noise(pixels.shape, sampler), sampler.sample_log_uniform(0.3, 7)
        noisy = cv2.addWeighted(lit, 1, noise, strength, sampler.uniform(0, 45), dtype=cv2.CV_8U)
        return Canvas(np.asarray(noisy), canvas.lines)

    def _scan_pixels(self, pixels: Bytes, text_height: float) -> Bytes:
        sampler = self._sampler
        sigma = sampler.uniform(0.3, 0.3 + 0.04 * min(text_height, 25))
        gray = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), (0, 0), sigma)
        if sampler.flip_coin(0.25):  # Show-through from the reverse side.
            opacity = sampler.uniform(0.04, 0.13)
            gray = cv2.addWeighted(gray, 1 - opacity, cv2.blur(gray[:, ::-1], (3, 3)), opacity, 0)
        values = gray.astype(np.float32)
        if sampler.flip_coin(0.3):  # Faded thermal print.
            paper = float(np.median(gray[::8, ::8]))
            fading = 0.65 + 0.18 * sample_noise(_SHAPE, sampler, sampler.uniform(12, 170))
            streaks = sampler.arrays.uniform(0.6, 1, IMAGE_SIZE).astype(np.float32)
            values = paper + (values - paper) * fading.clip(0.3, 1) * streaks
        noise, strength = sample_noise(_SHAPE, sampler), sampler.sample_log_uniform(0.5, 14)
        gray = cv2.addWeighted(values, 1, noise, strength, 0, dtype=cv2.CV_8U)
        if sampler.flip_coin(0.35) and text_height > 7 and gray[::4, ::4].std() > 18:
            threshold = cv2.threshold(gray, 0, 255, cv2.THRESH_OTSU)[0] + sampler.uniform(-8, 15)
            gray = cv2.threshold(gray, threshold, 255, cv2.THRESH_BINARY)[1]
        for _ in range(sampler.choice([0, 0, 20, 200])):
            center = sampler.randrange(IMAGE_SIZE), sampler.randrange(IMAGE_SIZE)
            radius = sampler.choice([0, 0, 0, 1, 1, 2])
            cv2.circle(gray, center, radius, (sampler.randint(0, 120),), -1)
        return np.asarray(cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR))

    def _render_mosaic(self) -> Canvas:
        """Returns a grid of downscaled recent images, as at a coarser level of the pyramid."""
        sampler = self._sampler
        factor = sampler.choice([2, 2, 2, 2, 4, 4, 8])
        size, blank_probability = IMAGE_SIZE // factor, sampler.choice([0, 0, 0.4])
        canvas = Canvas.create_filled(*_SHAPE, sampler.sample_color())
        for x, y in itertools.product(range(0, IMAGE_SIZE, size), repeat=2):
            if sampler.flip_coin(blank_probability):
                continue
            source = sampler.choice(self._recent)
            tile = cv2.resize(source.pixels, (size, size), interpolation=cv2.INTER_AREA)
            canvas.pixels[y : y + size, x : x + size] = tile
            lines = np.array(source.lines).reshape(-1, LABEL_SIZE)
            lines[:, :6] /= factor
            clipped = lines[:, :4].clip(0, size)
            lines[:, 6] += np.abs(clipped - lines[:, :4]).max(axis=1) > 2
            lines[:, :4] = np.add(clipped, (x, y, x, y))
            canvas.lines += lines[np.hypot(*lines[:, 4:6].T) > 1.5].tolist()
        return canvas
