"""The glyphs of a fitted classifier, and the selection of a matcher for each batch."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .appearance import (
    HEAVY_NOISE_THRESHOLD,
    estimate_appearances,
    estimate_stored_appearance,
    measure_batch,
)
from .arrays import Doubles, Floats, Indices
from .blank_crops import find_uniform_kinds, find_unmatchable_crops
from .crops import Crops
from .features import compute_class_statistics
from .matcher import Framing, Matcher, MatcherParams
from .parameters import validate_parameters
from .subsampling import select_per_class

_MIN_NOISE = 0.12  # Relative to the contrast. Lower estimates count as 0.
_NOISE_STEP = 1.25  # Noise is rounded to powers of this, so that similar pages share a matcher.
_LOG_SIZE_STEP = 0.06  # Box sizes in the same or adjacent bins of this width are similar.
_MIN_PAGE_CROPS = 20  # Smaller batches give no reliable estimate of the scale or of weak noise.


class GlyphStore:
    def __init__(
        self,
        parameters: dict[str, Any],
        crops: Crops,
        labels: Indices,
        weights: Doubles | None = None,
    ) -> None:
        self.parameters = validate_parameters(parameters, len(crops))
        self.crops, self.labels, self.weights = crops, labels, weights
        self._statistics = measure_batch(crops)
        self._appearance = estimate_stored_appearance(self._statistics)
        self._uniform_kinds = find_uniform_kinds(crops, self._appearance)
        framing = parameters["framing"]
        if framing == "auto":
            framing = "box" if _do_labels_explain_heights(crops, labels) else "ink"
        self._framing: Framing = framing
        self._median_height = max(float(np.median(crops.sizes[:, 0])), 1)
        adjacent_offsets = np.add.outer([-1 << 16, 0, 1 << 16], [-1, 0, 1]).ravel()
        size_bins = np.unique(_compute_size_bins(crops.sizes))
        self._similar_size_bins = set(np.add.outer(size_bins, adjacent_offsets).flat)
        self._get_matcher = functools.lru_cache(maxsize=6)(self._build_matcher)

    def __reduce__(self) -> tuple[type[GlyphStore], tuple[Any, ...]]:
        return GlyphStore, (self.parameters, self.crops, self.labels, self.weights)

    def get_default_matcher(self) -> Matcher:
        """Returns the matcher for noise-free crops, which is built on the first call."""
        return self._get_matcher(self._framing, 0)

    def subsample(self) -> GlyphStore:
        """Returns a store with at most `max_per_class` glyphs of each class."""
        indices = select_per_class(self.parameters, self.labels, self.compute_features)
        weights = None if self.weights is None else self.weights[indices]
        return GlyphStore(self.parameters, self.crops.take(indices), self.labels[indices], weights)

    def compute_features(self, indices: Indices) -> Floats:
        """Returns the default matcher's features of the stored glyphs `indices`."""
        crops = self.crops.take(indices)
        return self.get_default_matcher().compute_features(crops, self._appearance)

    def iter_probabilities(self, crops: Crops) -> Iterator[Doubles]:
        """Yields the class probabilities of `crops`, in chunks of rows."""
        if not len(crops):
            return
        candidates = estimate_appearances(measure_batch(crops), self._statistics)
        if not self.parameters["adapt"]:
            candidates = [candidate._replace(noise=0) for candidate in candidates]
        noise, rounded_noise = candidates[0].noise, 0.0
        # In a small batch, the corners of glyphs can be mistaken for weak noise.
        if noise >= (_MIN_NOISE if len(crops) >= _MIN_PAGE_CROPS else HEAVY_NOISE_THRESHOLD):
            rounded_noise = _NOISE_STEP ** round(math.log(noise, _NOISE_STEP))
        framing, scale = self._choose_framing(crops, noise)
        matcher = self._get_matcher(framing, rounded_noise)
        appearance = matcher.choose_appearance(crops, candidates, scale)
        for chunk in crops.iter_chunks():
            probabilities = matcher.compute_probabilities(chunk, appearance, scale)
            is_blank = find_unmatchable_crops(
                chunk, appearance, self._appearance.contrast, self._uniform_kinds
            )
            probabilities[is_blank] = 0.05 * probabilities[is_blank] + 0.95 / probabilities.shape[1]
            yield probabilities

    def _choose_framing(self, crops: Crops, noise: float) -> tuple[Framing, float]:
        """Returns the framing, and the scale of `crops` relative to the stored glyphs.

        "box" requires sizes like the stored ones, and the moments of "ink" fail under heavy noise.
        """
        is_automatic = self.parameters["framing"] == "auto"
        if self._framing == "ink" and not (is_automatic and noise > HEAVY_NOISE_THRESHOLD):
            return "ink", 1
        sizes = crops.sizes[crops.sizes.min(axis=1) > 0]
        if not len(sizes):
            return self._framing, 1

        def compute_similar_fraction(scale: float) -> float:
            size_bins = _compute_size_bins(sizes / scale).tolist()
            return sum(size_bin in self._similar_size_bins for size_bin in size_bins) / len(sizes)

        height_ratio = 1.0
        if len(sizes) >= _MIN_PAGE_CROPS:
            height_ratio = float(np.median(sizes[:, 0])) / self._median_height
        scale, fraction = 1.0, compute_similar_fraction(1)
        if height_ratio != 1:
            scaled_fraction = compute_similar_fraction(height_ratio)
            if scaled_fraction > fraction + 0.05:
                scale, fraction = height_ratio, scaled_fraction
        return ("box", scale) if fraction >= 0.7 or not is_automatic else ("ink", 1)

    def _build_matcher(self, framing: Framing, noise: float) -> Matcher:
        resolved: dict[str, Any] = self.parameters | {"framing": framing}
        if resolved["features"] == "auto":
            default = "lda" if framing == "box" else "gradient"
            resolved["features"] = "pixels" if resolved["rule"] == "matches" else default
        params = MatcherParams(**{name: resolved[name] for name in MatcherParams._fields})
        return Matcher(self.crops, self.labels, self._appearance, params, noise, self.weights)


def _compute_size_bins(sizes: Any) -> Indices:
    """Packs the logarithmic bins of each (height, width) into one integer."""
    # The added pixels allow for the rounding of small boxes.
    bins = (np.log(sizes + 8) / _LOG_SIZE_STEP).astype(np.intp)
    return np.asarray((bins[:, 0] << 16) + bins[:, 1])


def _do_labels_explain_heights(crops: Crops, labels: Indices) -> bool:
    """True for print in one font size; false for handwriting and for cells of equal size."""
    log_heights = np.log1p(crops.sizes[:, :1], dtype=np.float32)
    counts, _, variances = compute_class_statistics(log_heights, labels)
    within_variance = float(counts @ variances[:, 0]) / max(len(labels) - len(counts), 1)
    return bool(log_heights.var() > 2 * within_variance + 0.003)
