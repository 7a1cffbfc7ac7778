"""The samples of a classifier that was fitted on feature vectors instead of images."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Doubles, Floats, Indices
from .features import compute_discriminant_axes, compute_principal_axes
from .parameters import validate_parameters
from .rules import MAX_CALIBRATION_SAMPLES, NeighborClassifier
from .subsampling import select_per_class

_CHUNK_SIZE = 2048


class VectorStore:
    """Compares rows by Euclidean distance. Unlike crops, they are not normalized per batch."""

    def __init__(
        self,
        parameters: dict[str, Any],
        rows: NDArray[Any],
        labels: Indices,
        weights: Doubles | None,
    ) -> None:
        self.parameters = validate_parameters(parameters, len(rows))
        features, k = self.parameters["features"], self.parameters["k"]
        if features in ("fft", "gradient"):
            raise ValueError(
                f"features={features!r} requires images, but X has rows of {rows.shape[1]} values, "
                "which is not a square of at least 64; reshape X to (count, height, width)"
            )
        self.rows, self.labels, self.weights = rows.astype(float), labels, weights
        rows = self.rows
        if k is None:
            rows, labels, weights = _merge_duplicates(rows, labels, weights)
        # "matches" binarizes at 0.5. For the other rules, centering and scaling keep the precision.
        is_binarized = self.parameters["rule"] == "matches"
        self._origin = 0 if is_binarized else np.median(rows, axis=0)
        self._scale = 1 if is_binarized else float(np.abs(rows - self._origin).max()) or 1
        self._axes: Floats | None = None
        normalized, axis_count = self._project_rows(rows), self.parameters["n_features"]
        if features == "pca":
            pool = self.parameters["pool"]
            self._axes = compute_principal_axes(normalized, labels, axis_count, pool)
        elif features == "lda":
            noise_variances = np.zeros(rows.shape[1])
            self._axes = compute_discriminant_axes(normalized, labels, axis_count, noise_variances)
        stored = self._project_rows(rows)
        self._classifier = NeighborClassifier(stored, labels, self.parameters["rule"], k, weights)
        indices = np.arange(0, len(stored), len(stored) // MAX_CALIBRATION_SAMPLES + 1)
        self._classifier.calibrate(stored[indices], indices)

    def __reduce__(self) -> tuple[type[VectorStore], tuple[Any, ...]]:
        return VectorStore, (self.parameters, self.rows, self.labels, self.weights)

    def subsample(self) -> VectorStore:
        """Returns a store with at most `max_per_class` rows of each class."""
        indices = select_per_class(
            self.parameters, self.labels, lambda members: self._project_rows(self.rows[members])
        )
        weights = None if self.weights is None else self.weights[indices]
        return VectorStore(self.parameters, self.rows[indices], self.labels[indices], weights)

    def iter_probabilities(self, rows: NDArray[Any]) -> Iterator[Doubles]:
        """Yields the class probabilities of `rows`, in chunks."""
        for start in range(0, len(rows), _CHUNK_SIZE):
            features = self._project_rows(rows[start : start + _CHUNK_SIZE])
            yield self._classifier.compute_probabilities(features)

    def _project_rows(self, rows: NDArray[Any]) -> Floats:
        normalized = (rows.astype(float) - self._origin) / self._scale
        return np.asarray(normalized if self._axes is None else normalized @ self._axes, np.float32)


def _merge_duplicates(
    rows: Doubles, labels: Indices, weights: Doubles | None
) -> tuple[Doubles, Indices, Doubles]:
    """Sums the weights of equal samples, so that a weight of n equals n copies, in any order."""
    labeled = np.ascontiguousarray(np.column_stack([rows, labels]))
    keys = labeled.view(f"V{labeled.strides[0]}").ravel()
    _, first_indices, groups = np.unique(keys, return_index=True, return_inverse=True)
    return rows[first_indices], labels[first_indices], np.bincount(groups, weights).astype(float)
