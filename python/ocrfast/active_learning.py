"""Pool-based active learning: selecting the items to label, and the labeling loop."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# An acquisition score per item of a pool: the expected benefit of labeling it.
type Scores = NDArray[np.floating[Any]]


def compute_uncertainty(probabilities: ArrayLike) -> Scores:
    """Returns 1 for a probability of 0.5, falling linearly to 0 at 0 and at 1."""
    return 1 - np.abs(2 * np.asarray(probabilities, np.float64) - 1)


def select_indices(
    scores: ArrayLike, count: int, rescore: Callable[[int], Scores] | None = None
) -> list[int]:
    """Returns the indices of up to `count` items, highest score first, ties by lowest index.

    After each selection, `rescore(index)` returns all scores given that this item will be labeled,
    which avoids redundant selections. An item with a score of minus infinity is never selected.
    """
    if count < 0:
        raise ValueError(f"count must not be negative, but is {count}")
    current_scores: Scores = np.array(scores, np.float64)
    is_available = current_scores > -np.inf
    selected: list[int] = []
    for _ in range(min(count, int(is_available.sum()))):
        index = int(np.flatnonzero(is_available)[current_scores[is_available].argmax()])
        selected.append(index)
        is_available[index] = False
        if rescore:
            current_scores = rescore(index)
    return selected


def iter_rounds[Learner, Answer](
    learner: Learner,
    *,
    score: Callable[[Learner], ArrayLike],
    ask: Callable[[int], Answer],
    refit: Callable[[dict[int, Answer]], Learner],
    batch_size: int,
) -> Iterator[Learner]:
    """Labels `batch_size` items per round and yields the refitted learner, until none is left.

    `score` scores every item of the pool, `ask` returns the answer for one index, and `refit`
    builds a learner from all answers so far. No item is labeled twice.
    """
    answers: dict[int, Answer] = {}
    while True:
        scores = np.array(score(learner), np.float64)
        scores[list(answers)] = -np.inf
        selected = select_indices(scores, batch_size)
        if not selected:
            return
        answers.update((index, ask(index)) for index in selected)
        learner = refit(answers)
        yield learner
