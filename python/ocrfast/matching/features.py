"""Feature vectors of canvases, and their projection by PCA or LDA."""

import math
from typing import Literal, NamedTuple

import numpy as np

from .. import _core
from .arrays import Doubles, Floats, Indices
from .canvases import Canvases

type Features = Literal["pixels", "fft", "pca", "lda", "gradient"]

CANVAS_SIDES = frozendict(pixels=20, fft=20, pca=18, lda=18, gradient=_core.STROKE_CANVAS_SIDE)
_BLOCK_ROWS = 16384


def extract_features(canvases: Canvases, features: Features, *, with_coverage: bool) -> Floats:
    """Returns one row per canvas, before any projection. The coverage encodes the box size."""
    if features == "gradient":
        rows = _core.compute_stroke_directions(canvases.foreground)
    elif features == "fft":
        rows = np.abs(np.fft.rfft2(canvases.foreground, norm="ortho")).astype(np.float32)
    else:
        rows = canvases.foreground
    # Gradient features have a smaller range than pixels, and the coverage must not dominate them.
    weight = np.float32(0.2 if features == "gradient" else 1)
    parts = [rows, weight * canvases.coverage] if with_coverage else [rows]
    return np.hstack([part.reshape(len(rows), -1) for part in parts])


def group_by_label(labels: Indices) -> list[Indices]:
    """Returns the row indices of each class."""
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])


class ClassStatistics(NamedTuple):
    counts: Indices
    means: Doubles
    variances: Doubles


def compute_class_statistics(
    rows: Floats, labels: Indices, weights: Doubles | None = None
) -> ClassStatistics:
    def compute_moments(indices: Indices) -> tuple[object, object]:
        group = rows[indices]
        if weights is None:
            return group.mean(axis=0), group.var(axis=0)
        mean = np.average(group, 0, weights[indices])
        return mean, np.average((group - mean) ** 2, 0, weights[indices])

    moments = [compute_moments(indices) for indices in group_by_label(labels)]
    means, variances = np.array(moments, float).transpose(1, 0, 2)
    return ClassStatistics(np.bincount(labels), means, variances)


def _compute_second_moments(rows: Floats) -> Doubles:
    """Multiplies in blocks, between which Python can handle Ctrl-C."""
    blocks = (rows[start : start + _BLOCK_ROWS] for start in range(0, len(rows), _BLOCK_ROWS))
    return np.asarray(sum(block.T @ block for block in blocks) / len(rows), float)


def _compute_top_eigenvectors(matrix: Doubles, count: int) -> Doubles:
    return np.linalg.eigh(matrix)[1][:, ::-1][:, :count]


def compute_principal_axes(rows: Floats, labels: Indices, count: int, pool: int | None) -> Floats:
    """Returns the leading `count` components or, of the leading `pool`, the most divergent."""
    covariance = _compute_second_moments(rows - rows.mean(axis=0))
    axes = _compute_top_eigenvectors(covariance, pool or count).astype(np.float32)
    if pool:
        axes = axes[:, np.argsort(-compute_divergence(rows @ axes, labels), kind="stable")[:count]]
    return axes


def compute_divergence(rows: Floats, labels: Indices) -> Doubles:
    """Returns each column's symmetric KL divergence of Gaussians, summed over class pairs."""
    counts, means, variances = compute_class_statistics(rows, labels)
    # A prior of two samples with the pooled variance keeps a singleton class's variance positive.
    pooled = counts @ variances / len(rows) + 1e-6 * rows.var(axis=0) + 1e-12
    variances = (counts[:, None] * variances + 2 * pooled) / (counts[:, None] + 2)
    means = means - means.mean(axis=0)
    second_moments = (variances + means**2).sum(axis=0) + len(counts) * means**2
    return np.asarray(((second_moments / variances).sum(axis=0) - len(counts) ** 2) / 2)


def compute_discriminant_axes(
    rows: Floats, labels: Indices, count: int, noise_variances: Doubles
) -> Floats:
    """Returns Fisher's discriminant axes for `rows` under additive noise of `noise_variances`.

    Class pairs are weighted by how easily they are confused (Loog, Duin and Haeb-Umbach, 2001), so
    that well-separated classes do not dominate the first axes.
    """
    counts, means, _ = compute_class_statistics(rows, labels)
    within = _compute_second_moments(rows - means.astype(np.float32)[labels])
    ridge = 0.01 + 0.4 * noise_variances.mean()
    values, vectors = np.linalg.eigh(within + np.diag(noise_variances + ridge))
    whitening = vectors / np.sqrt(values)
    between = _compute_pairwise_scatter(means @ whitening, counts / len(rows))
    # Axes outside the span of the class means follow the largest within-class variance.
    between += 1e-6 * whitening.T @ within @ whitening
    return np.asarray(whitening @ _compute_top_eigenvectors(between, count), np.float32)


def _compute_pairwise_scatter(centers: Doubles, priors: Doubles) -> Doubles:
    """Sums over all class pairs in blocks, which bounds the memory for thousands of classes."""
    squared_norms, grid = (centers**2).sum(axis=1), np.linspace(0, 4, 81)
    erf_table = [math.erf(x) for x in grid]
    scatter = np.zeros((centers.shape[1],) * 2)
    for start in range(0, len(centers), 256):
        block = slice(start, start + 256)
        squared_distances = np.maximum(
            squared_norms[block, None] + squared_norms - 2 * centers[block] @ centers.T, 1e-6
        )
        separations = np.interp(np.sqrt(squared_distances / 8), grid, erf_table)
        weights = separations / squared_distances * priors[block, None] * priors
        scatter += centers[block].T @ (
            weights.sum(axis=1)[:, None] * centers[block] - weights @ centers
        )
    return scatter
