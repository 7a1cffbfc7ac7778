"""Selects the samples that a classifier with `max_per_class` stores."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Floats, Indices
from .features import compute_class_statistics, group_by_label
from .index import Index


def select_per_class(
    parameters: dict[str, Any], labels: Indices, compute_features: Callable[[Indices], Floats]
) -> Indices:
    """Returns the ascending indices of at most `max_per_class` samples of each class."""
    max_count = parameters["max_per_class"]
    rng = np.random.default_rng(parameters["random_state"])
    selected = []
    for indices in group_by_label(labels):
        if len(indices) > max_count and parameters["selection"] == "condense":
            indices = indices[_select_by_kmeans(compute_features(indices), max_count, rng)]
        selected.append(rng.permutation(indices)[:max_count])
    return np.sort(np.concatenate(selected))


def _select_by_kmeans(rows: Floats, count: int, rng: np.random.Generator) -> Indices:
    """Returns the indices of the rows nearest to the centers of `count` k-means clusters."""
    centers = rows[rng.choice(len(rows), count, replace=False)]
    for _ in range(8):
        nonempty, assignments = np.unique(Index(centers).search(rows)[1][:, 0], return_inverse=True)
        centers[nonempty] = compute_class_statistics(rows, assignments).means
    return np.unique(Index(rows).search(centers)[1]).astype(np.intp)
