"""Logistic regression, used to calibrate the probability that a result is correct."""

import math
from typing import overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MAX_ITERATIONS = 50
_STEP_TOLERANCE = 1e-6


@overload
def sigmoid(logits: float) -> float: ...
@overload
def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.float64]: ...
def sigmoid(logits: float | NDArray[np.floating]) -> float | NDArray[np.float64]:
    """Return 1 / (1 + exp(-logits)), computed with tanh so that it cannot overflow."""
    if isinstance(logits, float | int):
        return 0.5 + 0.5 * math.tanh(logits / 2)
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(logits, np.float64) / 2))


def fit_logistic(
    features: ArrayLike, labels: ArrayLike, prior_weights: ArrayLike, l2_strength: float
) -> NDArray[np.float64]:
    """Return the maximum a posteriori weights, with the bias last, using Newton's method.

    `features` has one row per sample, and `labels` holds 0 or 1 per sample. The prior is Gaussian,
    with mean `prior_weights` and precision `l2_strength`.
    """
    rows = np.asarray(features, np.float64)
    rows = np.column_stack([rows, np.ones(len(rows))])
    targets, prior = np.asarray(labels, np.float64), np.asarray(prior_weights, np.float64)

    def compute_loss(weights: NDArray[np.float64]) -> float:
        logits = rows @ weights
        penalty = l2_strength / 2 * np.square(weights - prior).sum()
        return float((np.logaddexp(0, logits) - targets * logits).sum() + penalty)

    weights = prior
    for _ in range(_MAX_ITERATIONS):
        probabilities = sigmoid(rows @ weights)
        gradient = rows.T @ (probabilities - targets) + l2_strength * (weights - prior)
        variances = probabilities * (1 - probabilities)
        hessian = (rows.T * variances) @ rows + l2_strength * np.eye(len(weights))
        step = np.linalg.solve(hessian, gradient)
        # Backtracking line search: far from the minimum, a full Newton step can overshoot.
        loss = compute_loss(weights)
        while np.abs(step).max() > _STEP_TOLERANCE and compute_loss(weights - step) > loss:
            step /= 2
        weights = weights - step
        if np.abs(step).max() <= _STEP_TOLERANCE:
            break
    return weights
