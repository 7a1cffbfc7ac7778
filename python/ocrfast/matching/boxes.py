"""Inference from the positions of glyph boxes: lines, spaces and punctuation."""

import itertools

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Doubles
from .otsu import compute_otsu_splits

type Boxes = NDArray[np.int64]

# The height of a punctuation character's center above the baseline, in median glyph heights.
_PUNCTUATION_HEIGHTS = frozendict(
    dict.fromkeys(".,_", 0.0) | dict.fromkeys("-–—", 0.45) | dict.fromkeys("'\"`‘’“”", 1.0)
)


def validate_boxes(boxes: ArrayLike) -> Boxes:
    rows = np.asarray(boxes)
    if rows.shape == (0,):
        rows = rows.reshape(0, 4)
    if rows.shape[1:] != (4,) or rows.dtype.kind not in "uif":
        raise ValueError(
            "boxes must be rows of four numbers (left, top, right, bottom), "
            f"not of shape {rows.shape} and dtype {rows.dtype}"
        )
    if not (is_valid := np.abs(rows.astype(float)) < 2**30).all():
        raise ValueError(
            f"boxes must not contain NaN or magnitudes of 2**30 or more, got {rows[~is_valid][0]}"
        )
    return np.asarray(np.rint(rows), np.int64)


def _has_area(boxes: Boxes) -> NDArray[np.bool_]:
    return (boxes[:, 2] > boxes[:, 0]) & (boxes[:, 3] > boxes[:, 1])


def split_lines(boxes: Boxes) -> list[range]:
    """Returns the index range of each line of `boxes`, which are in reading order.

    A line ends where the next box is to the left of the previous one, or has no vertical overlap
    with the previous four.
    """
    has_area = _has_area(boxes)
    height = float(np.median((boxes[:, 3] - boxes[:, 1])[has_area])) if has_area.any() else 0
    starts, recent = [0], boxes[:0].tolist()
    for i, box in zip(np.flatnonzero(has_area).tolist(), boxes[has_area].tolist(), strict=True):
        if recent:
            top, bottom = min(b[1] for b in recent), max(b[3] for b in recent)
            # A quotation mark and a period on one line do not overlap vertically.
            tolerance = height if min(bottom - top, box[3] - box[1]) < 0.7 * height else 0
            is_leftward = box[2] < recent[-1][0] - 1.5 * height
            if is_leftward or box[1] >= bottom + tolerance or box[3] <= top - tolerance:
                starts.append(i)
                recent = []
        recent = [*recent[-3:], box]
    return [range(a, b) for a, b in itertools.pairwise([*starts, len(boxes)]) if a < b]


def compute_space_log_odds(boxes: Boxes, lines: list[range]) -> Doubles:
    """Returns the log odds of a space before each box; infinite at the start of a line."""
    has_area = _has_area(boxes)
    log_odds, gaps = np.full(len(boxes), -np.inf), np.full(len(boxes), np.nan)
    for line in lines:
        indices = line.start + np.flatnonzero(has_area[line.start : line.stop])
        gaps[indices[1:]] = boxes[indices[1:], 0] - np.maximum.accumulate(boxes[indices[:-1], 2])
        log_odds[line.start] = np.inf
    has_gap = ~np.isnan(gaps)
    if has_gap.any():
        relative_gaps = gaps[has_gap] / np.median((boxes[:, 3] - boxes[:, 1])[has_area])
        threshold, slope = _fit_space_threshold(relative_gaps)
        log_odds[has_gap] = slope * (relative_gaps - threshold)
    return log_odds


def _fit_space_threshold(gaps: Doubles) -> tuple[float, float]:
    """Returns the threshold for `gaps`, in glyph heights, and the slope of the log odds."""
    # Clipping keeps a few very wide gaps, such as column gutters, from raising the threshold.
    ordered = np.sort(gaps).clip(-0.05, max(np.quantile(gaps, 0.3), 0) + 0.7)
    splits = compute_otsu_splits(ordered, np.ones(len(ordered)))
    best = np.argmax(splits.between_variances)
    separation = splits.upper_means[best] - splits.lower_means[best]
    if separation < 0.22:  # The gaps are unimodal, so there are no spaces.
        return max(1, 2 * float(ordered[-1])), 50
    within_variance = max(ordered.var() - splits.between_variances[best], 0.05**2)
    return float(splits.lower_means[best] + separation / 2), float(separation / within_variance)


def reweight_punctuation(
    probabilities: Doubles, labels: list[str], boxes: Boxes, lines: list[range]
) -> None:
    """Lowers, in place, the probability of punctuation that does not fit a box's vertical position.

    A crop alone hardly distinguishes a comma from an apostrophe.
    """
    columns = [column for column, label in enumerate(labels) if label in _PUNCTUATION_HEIGHTS]
    expected_heights = np.array([_PUNCTUATION_HEIGHTS[labels[column]] for column in columns])
    has_area = _has_area(boxes)
    is_reference = has_area & ~np.isin(probabilities.argmax(axis=1), columns)
    for line in lines:
        indices = line.start + np.flatnonzero(is_reference[line.start : line.stop])
        if len(indices) < 3:
            continue
        for i in line:
            if not has_area[i] or not columns or probabilities[i, columns].max() < 0.01:
                continue
            nearby = boxes[indices[max(np.searchsorted(indices, i) - 5, 0) :][:10]]
            baseline, glyph_height = np.median(nearby[:, 3]), np.median(nearby[:, 3] - nearby[:, 1])
            height = (baseline - (boxes[i, 1] + boxes[i, 3]) / 2) / glyph_height
            z_scores = np.maximum(np.abs(height - expected_heights) - 0.15, 0) / 0.12
            probabilities[i, columns] *= np.exp(-(z_scores**2) / 2) + 1e-4
    probabilities /= probabilities.sum(axis=1, keepdims=True)
