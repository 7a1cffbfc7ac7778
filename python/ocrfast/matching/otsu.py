"""Otsu's method: the split of a one-dimensional sample that maximizes between-class variance."""

from typing import NamedTuple

import numpy as np

from .arrays import Doubles


class OtsuSplits(NamedTuple):
    """Element i describes the split between values[i] and values[i + 1]."""

    lower_means: Doubles
    upper_means: Doubles
    between_variances: Doubles  # 0 where a class is empty.


def compute_otsu_splits(values: Doubles, counts: Doubles) -> OtsuSplits:
    """Evaluates every split of the ascending `values`, each of which occurs `counts` times."""
    lower_counts, lower_sums = counts.cumsum(), (counts * values).cumsum()
    upper_counts = lower_counts[-1] - lower_counts
    lower_means = lower_sums / np.maximum(lower_counts, 1)
    upper_means = (lower_sums[-1] - lower_sums) / np.maximum(upper_counts, 1)
    variances = lower_counts * upper_counts * ((upper_means - lower_means) / lower_counts[-1]) ** 2
    return OtsuSplits(lower_means, upper_means, variances)
