"""Noise, blur and compression primitives for degrading a line."""

import functools
import math
import random

import cv2
import numpy as np

from .rendered_line import Bytes, Floats


@functools.cache
def _get_noise_bank() -> Floats:
    return np.random.default_rng(0).standard_normal(1 << 22, np.float32)


def sample_noise(shape: tuple[int, ...], rng: random.Random, grain_size: float = 1) -> Floats:
    """Returns noise with a standard deviation near 1 and features `grain_size` pixels wide."""
    coarse_shape = shape
    if grain_size > 1:
        coarse_shape = int(shape[0] / grain_size) + 2, int(shape[1] / grain_size) + 2, *shape[2:]
    size = math.prod(coarse_shape)
    start = rng.randrange(len(_get_noise_bank()) - size)
    values = _get_noise_bank()[start : start + size].reshape(coarse_shape)
    if grain_size <= 1:
        return values
    return np.asarray(cv2.resize(values, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC))


def sample_log_uniform(low: float, high: float, rng: random.Random) -> float:
    return float(low * (high / low) ** rng.random())


def apply_blur(values: Floats, sigma: float) -> Floats:
    if sigma <= 0.3:
        return values
    kernel_size = 2 * math.ceil(2.5 * sigma) + 1
    return np.asarray(cv2.GaussianBlur(values, (kernel_size, kernel_size), sigma))


def dilate_coverage(coverage: Floats, radius: float) -> Floats:
    return np.clip(apply_blur(coverage, max(radius * 0.7, 0.4)) * 4, 0, 1)


def to_bytes(values: Floats) -> Bytes:
    return values.clip(0, 255).astype(np.uint8)


def compress_jpeg(pixels: Bytes, quality: int) -> Bytes:
    encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED))
