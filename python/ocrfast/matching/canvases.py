"""Resamples crops to square canvases of one size."""

from typing import NamedTuple

import numpy as np

from .. import _core
from .appearance import HEAVY_NOISE_THRESHOLD, Appearance
from .arrays import Floats
from .crops import Crops


class Canvases(NamedTuple):
    foreground: Floats  # (count, side, side): 0 is background and 1 is foreground.
    coverage: Floats  # (count, 2, side): the fraction of each row and column inside the crop.


def draw_canvases(
    crops: Crops, appearance: Appearance, side: int, pitch: float | None, *, should_deslant: bool
) -> Canvases:
    """Samples `pitch` crop pixels per canvas pixel, or normalizes by moments if it is None."""
    foreground = None
    if appearance.noise > HEAVY_NOISE_THRESHOLD:
        sign = 1 if appearance.is_light_on_dark else -1
        foreground = appearance.background + sign * appearance.contrast
    drawn = _core.draw_crops(
        crops.pixels,
        crops.sizes,
        side=side,
        pitch=pitch,
        should_deslant=should_deslant,
        is_light_on_dark=appearance.is_light_on_dark,
        background=appearance.background,
        foreground=foreground,
        contrast=appearance.contrast,
    )
    if pitch is None:
        return Canvases(drawn, np.ones((len(crops), 2, side), np.float32))
    pitches = np.maximum(pitch, crops.sizes.max(axis=1, keepdims=True) / side)
    center_distances = np.abs(np.arange(side) - (side - 1) / 2)
    coverage = np.clip((crops.sizes / pitches / 2)[:, :, None] + 0.5 - center_distances, 0, 1)
    return Canvases(drawn, coverage.astype(np.float32))
