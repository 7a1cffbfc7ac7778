"""Compares the windowed CTC loss with a sum over all paths."""

import itertools

import numpy as np
import pytest

from ocrfast import _core


def enumerate_paths(probabilities, labels, windows):
    """Returns the loss and its gradient."""
    total, occupancy = 0.0, np.zeros(probabilities.shape)
    frames = np.arange(len(probabilities))
    for path in itertools.product(range(probabilities.shape[1]), repeat=len(frames)):
        groups = itertools.groupby(frames, path.__getitem__)
        runs = [(label, list(run)) for label, run in groups if label]
        if [label for label, _ in runs] == labels and all(
            first <= run[0] and run[-1] <= last
            for (_, run), (first, last) in zip(runs, windows, strict=True)
        ):
            likelihood = np.prod(probabilities[frames, path], dtype=np.float64)
            total += likelihood
            occupancy[frames, path] += likelihood
    return -np.log(total), probabilities - occupancy / total


@pytest.mark.parametrize(
    ("labels", "windows"),
    [
        ([], []),
        ([1, 2], [(0, 5), (0, 5)]),
        ([1, 1, 2], [(-1, 2), (1, 4), (3, 9)]),
        ([2, 1], [(1, 1), (4, 5)]),
    ],
)
def test_loss_and_gradient_match_enumeration(labels, windows):
    probabilities = np.float32(np.random.default_rng(len(labels)).dirichlet([1, 1, 1], 6))
    expected_loss, expected_gradient = enumerate_paths(probabilities, labels, windows)

    loss = _core.compute_ctc_gradient(probabilities, np.int32(labels), np.int32(windows))

    assert loss == pytest.approx(expected_loss)
    np.testing.assert_allclose(probabilities, expected_gradient, atol=1e-6)


def test_infeasible_labels_give_a_zero_gradient():
    probabilities = np.full((2, 3), 1 / 3, np.float32)

    loss = _core.compute_ctc_gradient(probabilities, np.int32([1, 1]), np.int32([0, 1, 0, 1]))

    assert loss == np.inf
    assert not probabilities.any()
