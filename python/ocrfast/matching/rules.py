"""Decision rules: class probabilities from the distances to the stored glyphs."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Doubles, Floats, Indices
from .features import compute_class_statistics
from .index import Index

type Rule = Literal["vote", "nearest", "average", "matches"]

MAX_CALIBRATION_SAMPLES = 1000
_MIN_NEIGHBOR_COUNT = 48


class _Distances(NamedTuple):
    to_neighbors: Doubles  # (queries, k), ascending.
    neighbor_labels: Indices  # (queries, k)
    neighbor_weights: Doubles  # (queries, k): their sample weights, with a mean of 1 over the set.
    to_classes: Doubles  # (queries, classes): the mean over each class.


class NeighborClassifier:
    """Weights a stored glyph at squared distance d by (d + offset) ** -exponent.

    A power law, unlike an exponential, gives a low confidence to a query far from every glyph.
    """

    def __init__(
        self,
        stored: Floats,
        labels: Indices,
        rule: Rule,
        k: int | None,
        weights: Doubles | None = None,
    ) -> None:
        self._weights = None if weights is None else weights / weights.mean()
        self._labels, self._rule, self._k = labels, rule, k
        vectors = self._convert_to_vectors(stored)
        self._index = Index(vectors)
        classes = compute_class_statistics(vectors, labels, self._weights)
        self._class_means = classes.means
        self._mean_squared_norms = (classes.means**2 + classes.variances).sum(axis=1)
        self._offset = 0.01 * float(stored.var(axis=0).sum()) + 1e-6
        self._exponent = 6.0

    def calibrate(self, rows: Floats, indices: Indices) -> None:
        """Fits the offset and the exponent by leave-one-out likelihood.

        `rows` are the features of the stored glyphs `indices`, with the expected noise.
        """
        if len(self._index) <= (self._k or 1):
            return
        distances, labels = self._compute_distances(rows, indices), self._labels[indices]
        usable = np.flatnonzero(np.bincount(self._labels)[labels] > 1)
        if len(usable) < 20:
            return
        self._offset += float(np.median(distances.to_neighbors[:, 0]))

        def compute_log_likelihood(exponent: float) -> float:
            probabilities = self._apply_rule(distances, exponent)[usable, labels[usable]]
            # On a separable set, the penalty selects the lowest exponent that makes no errors.
            return float(np.log(probabilities + 1e-3).mean()) - 1e-4 * exponent

        self._exponent = max((2 * 1.5**step for step in range(13)), key=compute_log_likelihood)

    def compute_probabilities(self, rows: Floats) -> Doubles:
        distances = self._compute_distances(rows)
        probabilities = self._apply_rule(distances, self._exponent)
        if self._rule != "vote" or self._k is None:
            return probabilities
        # The weighted probabilities count as half a vote, so they only break ties.
        labels = distances.neighbor_labels[:, : self._k]
        weights = distances.neighbor_weights[:, : self._k]
        weights = weights / weights.mean(axis=1, keepdims=True)
        votes = _reduce_by_class(weights, labels, len(self._class_means), np.add)
        return (votes + 0.5 * probabilities) / (self._k + 0.5)

    def compute_mean_distance(self, rows: Floats) -> float:
        """Returns the mean squared distance to the nearest stored glyph."""
        return float(self._index.search(self._convert_to_vectors(rows))[0].mean())

    def _convert_to_vectors(self, rows: Floats) -> NDArray[Any]:
        return (rows > 0.5).view(np.uint8) if self._rule == "matches" else rows

    def _compute_distances(self, rows: Floats, excluded_ids: Indices | None = None) -> _Distances:
        vectors = self._convert_to_vectors(rows)
        neighbor_count = min(max(self._k or 0, _MIN_NEIGHBOR_COUNT), len(self._index))
        distances, ids = self._index.search(vectors, neighbor_count)
        if excluded_ids is not None:
            others = np.argsort(ids == excluded_ids[:, None], axis=1, kind="stable")[:, :-1]
            distances, ids = (np.take_along_axis(part, others, 1) for part in (distances, ids))
        doubles = vectors.astype(float)
        squared_norms = (doubles**2).sum(axis=1, keepdims=True)
        to_classes = squared_norms + self._mean_squared_norms - 2 * doubles @ self._class_means.T
        weights = np.broadcast_to(1.0, ids.shape) if self._weights is None else self._weights[ids]
        return _Distances(
            distances.astype(float), self._labels[ids], weights, np.maximum(to_classes, 0)
        )

    def _apply_rule(self, distances: _Distances, exponent: float) -> Doubles:
        def compute_weights(values: Doubles, minima: Doubles) -> Doubles:
            return np.asarray(((minima + self._offset) / (values + self._offset)) ** exponent)

        to_neighbors, labels, sample_weights, to_classes = distances
        if self._rule == "average":
            scores = compute_weights(to_classes, to_classes.min(axis=1, keepdims=True))
        else:
            nearest, farthest = to_neighbors[:, :1], to_neighbors[:, -1:]
            combine = np.add if self._rule == "vote" else np.maximum
            weights = compute_weights(to_neighbors, nearest)
            if self._rule == "vote" and self._weights is not None:
                weights *= sample_weights / sample_weights[:, :1]
            weights[:, 0] *= 1 + 1e-9  # Breaks ties in favor of the lowest id.
            scores = _reduce_by_class(weights, labels, len(self._class_means), combine)
            # Classes with no glyph among the neighbors are still ranked, as alternatives.
            fallback_scores = 0.1 * compute_weights(np.maximum(to_classes, farthest), nearest)
            scores = combine(scores, fallback_scores)
        return np.asarray(scores / scores.sum(axis=1, keepdims=True))


def _reduce_by_class(
    weights: Doubles, labels: Indices, class_count: int, combine: np.ufunc
) -> Doubles:
    totals = np.zeros(len(labels) * class_count)
    indices = labels + class_count * np.arange(len(labels))[:, None]
    combine.at(totals, indices.ravel(), np.broadcast_to(weights, labels.shape).ravel())
    return totals.reshape(len(labels), class_count)
