"""Estimates the polarity, contrast and noise of a batch of crops."""

import math
from typing import NamedTuple

from .. import _core
from .crops import Crops

# Above this relative noise, the darkest and lightest values of a single crop are due to noise.
HEAVY_NOISE_THRESHOLD = 0.25
# The number of crops from which a batch's polarity can be estimated reliably.
MIN_CROPS_FOR_POLARITY = 8
_MAX_MEASURED_CROPS = 3000


class BatchStatistics(NamedTuple):
    """Statistics of all pixels of a batch; see CropStatistics in cpp/match/glyph_crops.h."""

    crop_count: int
    mean: float = 127.5
    variance: float = 0
    step_variance: float = 0
    noise_variance: float = 0
    dark_value: float = 0
    light_value: float = 255
    border_mean: float = 127.5

    @property
    def contrast(self) -> float:
        return max(self.light_value - self.dark_value, 1)

    @property
    def signal_variance(self) -> float:
        """The covariance of adjacent pixels, to which white noise does not contribute."""
        return max(self.variance - self.step_variance, self.variance / 50, 1e-6)

    def compute_darkness(self, gray_value: float) -> float:
        """Maps `light_value` to 0 and `dark_value` to 1."""
        return (self.light_value - gray_value) / self.contrast

    def get_background(self, is_light_on_dark: bool) -> float:
        return self.dark_value if is_light_on_dark else self.light_value


def measure_batch(crops: Crops) -> BatchStatistics:
    columns = _core.measure_crops(crops.pixels, crops.sizes, len(crops) // _MAX_MEASURED_CROPS + 1)
    areas = columns.pop("area")
    if not areas.any():
        return BatchStatistics(crop_count=0)
    weights = areas / areas.sum()
    means = {name: float(weights @ column) for name, column in columns.items()}
    means["variance"] += float(weights @ (columns["mean"] - means["mean"]) ** 2)
    return BatchStatistics(crop_count=int((areas > 0).sum()), **means)


class Appearance(NamedTuple):
    """The photometric parameters of a batch."""

    is_light_on_dark: bool
    background: float
    contrast: float
    noise: float  # The standard deviation beyond that of the stored glyphs, relative to contrast.


def estimate_stored_appearance(stored: BatchStatistics) -> Appearance:
    is_light_on_dark = stored.compute_darkness((stored.mean + stored.border_mean) / 2) > 0.55
    return Appearance(is_light_on_dark, stored.get_background(is_light_on_dark), stored.contrast, 0)


def estimate_appearances(batch: BatchStatistics, stored: BatchStatistics) -> list[Appearance]:
    """Returns the likely appearance and, unless its polarity is certain, the inverted one.

    Assumes that the batch shows glyphs like the stored ones, with additive white noise.
    """
    default = estimate_stored_appearance(stored)
    if batch.light_value - batch.dark_value < 8 or not batch.crop_count:
        return [default]
    gain = math.sqrt(batch.signal_variance / stored.signal_variance)
    excess_variance = max(batch.noise_variance / gain**2 - stored.noise_variance, 0)
    noise = min(math.sqrt(excess_variance) / stored.contrast, 3)
    is_large = batch.crop_count >= MIN_CROPS_FOR_POLARITY
    if noise > HEAVY_NOISE_THRESHOLD:
        # The border is mostly background, and its mean is robust to noise.
        agreement = (batch.border_mean - batch.mean) * (stored.border_mean - stored.mean)
        offset, contrast = gain * (default.background - stored.mean), gain * stored.contrast
        same = Appearance(default.is_light_on_dark, batch.mean + offset, contrast, noise)
        inverted = Appearance(not default.is_light_on_dark, batch.mean - offset, contrast, noise)
        return [inverted, same] if is_large and agreement < 0 else [same, inverted]
    # A few tight crops may be mostly foreground, so they need stronger evidence, from the border
    # alone, to override the stored polarity.
    gray_value = (batch.mean + batch.border_mean) / 2 if is_large else batch.border_mean
    darkness = batch.compute_darkness(gray_value)
    is_conclusive = abs(darkness - 0.5) > (0.08 if is_large else 0.35)
    is_light_on_dark = darkness > 0.5 if is_conclusive else default.is_light_on_dark
    polarities = [is_light_on_dark]
    if is_light_on_dark != default.is_light_on_dark or abs(darkness - is_light_on_dark) >= 0.3:
        polarities.append(not is_light_on_dark)
    return [
        Appearance(polarity, batch.get_background(polarity), batch.contrast, noise)
        for polarity in polarities
    ]
