import numpy as np

from ocrfast.active_learning import compute_uncertainty, iter_rounds, select_indices


def test_the_most_uncertain_items_come_first():
    scores = compute_uncertainty([0.99, 0.5, 0.2, 0.6])

    assert select_indices(scores, 3) == [1, 3, 2]
    assert select_indices([1, -np.inf, 1], 5) == [0, 2]
    assert select_indices([], 5) == []


def test_rescoring_defers_a_redundant_item():
    assert select_indices([9, 8, 1], 3, lambda _: np.array([0, 0, 1])) == [0, 2, 1]


def test_rounds_find_a_threshold_by_bisection_and_label_each_item_once():
    pool = np.arange(128)
    labeled_indices = []

    def label_item(index):
        labeled_indices.append(index)
        return index >= 37

    def estimate_threshold(answers):
        low = max((i for i, is_above in answers.items() if not is_above), default=0)
        return (low + min((i for i, is_above in answers.items() if is_above), default=128)) / 2

    estimates = list(
        iter_rounds(
            64,
            score=lambda estimate: -abs(pool - estimate),
            ask=label_item,
            refit=estimate_threshold,
            batch_size=1,
        )
    )

    assert estimates[6] == 36.5
    assert sorted(labeled_indices) == list(pool)
