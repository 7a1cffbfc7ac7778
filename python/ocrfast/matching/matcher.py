"""Features and an index of the stored glyphs, for one framing and one noise level."""

from typing import Literal, NamedTuple

import numpy as np

from .appearance import MIN_CROPS_FOR_POLARITY, Appearance
from .arrays import Doubles, Floats, Indices
from .canvases import Canvases, draw_canvases
from .crops import Crops
from .features import (
    CANVAS_SIDES,
    Features,
    compute_discriminant_axes,
    compute_principal_axes,
    extract_features,
)
from .rules import MAX_CALIBRATION_SAMPLES, NeighborClassifier, Rule

type Framing = Literal["box", "ink"]

_MAX_POLARITY_TEST_GLYPHS = 48


class MatcherParams(NamedTuple):
    """The parameters of GlyphClassifier with the same names, with "auto" resolved."""

    features: Features
    n_features: int
    pool: int | None
    rule: Rule
    k: int | None
    framing: Framing


class Matcher:
    """Classifies crops that have the relative noise `noise`, given the stored `crops`."""

    def __init__(
        self,
        crops: Crops,
        labels: Indices,
        appearance: Appearance,
        params: MatcherParams,
        noise: float,
        weights: Doubles | None = None,
    ) -> None:
        self._features, self._side = params.features, CANVAS_SIDES[params.features]
        is_box = params.framing == "box"
        long_sides = crops.sizes.max(axis=1)
        extent = max(float(np.quantile(long_sides, 0.995)), 1)
        self._pitch = extent / self._side if is_box else None
        self._with_coverage = is_box and bool(np.ptp(crops.sizes, axis=0).any())
        self._axes: Floats | None = None
        self._rng = np.random.default_rng(0)
        # Downscaling a crop reduces its noise.
        self._noise_sigma = (
            noise * self._side / (extent if is_box else max(np.median(long_sides), 1))
        )

        # Zero-mean noise does not bias linear features, so clean glyphs are the best references. It
        # biases the other features, whose references therefore need the same noise.
        is_linear = params.features in ("pixels", "pca", "lda")
        parts, mean_coverage = [], np.zeros((self._side, self._side))
        for chunk in crops.iter_chunks():
            canvases = self._draw_canvases(chunk, appearance)
            mean_coverage += canvases.coverage[:, 0].T @ canvases.coverage[:, 1] / len(crops)
            parts.append(
                self._extract_features(canvases if is_linear else self._add_noise(canvases))
            )
        stored = np.vstack(parts)
        del parts
        if params.features == "pca":
            self._axes = compute_principal_axes(stored, labels, params.n_features, params.pool)
        elif params.features == "lda":
            variances = np.zeros(stored.shape[1])
            variances[: mean_coverage.size] = mean_coverage.ravel() * self._noise_sigma**2
            self._axes = compute_discriminant_axes(stored, labels, params.n_features, variances)
        if self._axes is not None:
            stored = stored @ self._axes

        self._classifier = NeighborClassifier(stored, labels, params.rule, params.k, weights)
        indices = self._rng.permutation(len(crops))[:MAX_CALIBRATION_SAMPLES]
        noisy = self._add_noise(self._draw_canvases(crops.take(indices), appearance))
        self._classifier.calibrate(self._extract_features(noisy), indices)

    def choose_appearance(
        self, crops: Crops, candidates: list[Appearance], scale: float
    ) -> Appearance:
        """Returns the first candidate, unless the second fits the stored glyphs much better.

        Gray values alone do not determine the polarity of tight crops, which are half foreground.
        """
        if len(candidates) == 1:
            return candidates[0]
        sample = crops.take(np.arange(0, len(crops), len(crops) // _MAX_POLARITY_TEST_GLYPHS + 1))
        first_distance, second_distance = (
            self._classifier.compute_mean_distance(self.compute_features(sample, candidate, scale))
            for candidate in candidates
        )
        min_ratio = 1.2 if len(sample) >= MIN_CROPS_FOR_POLARITY else 3
        return candidates[1] if min_ratio * second_distance < first_distance else candidates[0]

    def compute_probabilities(self, crops: Crops, appearance: Appearance, scale: float) -> Doubles:
        """`scale` is the size of the batch's glyphs relative to the stored ones."""
        features = self.compute_features(crops, appearance, scale)
        return self._classifier.compute_probabilities(features)

    def compute_features(self, crops: Crops, appearance: Appearance, scale: float = 1) -> Floats:
        return self._extract_features(self._draw_canvases(crops, appearance, scale))

    def _draw_canvases(self, crops: Crops, appearance: Appearance, scale: float = 1) -> Canvases:
        pitch = None if self._pitch is None else self._pitch * scale
        should_deslant = self._features == "gradient"
        return draw_canvases(crops, appearance, self._side, pitch, should_deslant=should_deslant)

    def _extract_features(self, canvases: Canvases) -> Floats:
        rows = extract_features(canvases, self._features, with_coverage=self._with_coverage)
        return rows if self._axes is None else rows @ self._axes

    def _add_noise(self, canvases: Canvases) -> Canvases:
        if not self._noise_sigma:
            return canvases
        foreground, coverage = canvases
        pixel_coverage = coverage[:, 0, :, None] * coverage[:, 1, None, :]
        sigmas = np.float32(self._noise_sigma) * np.sqrt(pixel_coverage)
        noise = sigmas * self._rng.standard_normal(foreground.shape, np.float32)
        return Canvases(foreground + noise, coverage)
