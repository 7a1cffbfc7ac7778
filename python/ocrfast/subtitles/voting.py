"""Reads one line from several frames, and votes over the readings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..elements import Box, compute_mean_confidence
from ..images import Pixels
from ..images.page_image import MAX_SIDE
from ..result import Result
from .params import STROKES, TRACKING
from .strokes import crop_box, expand_box, find_runs, measure_all_strokes, measure_peak

type Mask = NDArray[np.bool_]
type LineReader = Callable[[Pixels], Result]

_GROUP_COUNT = 2  # The frames are averaged in this many groups, each of which has one vote.
_BLACK_LEVELS = (0.3, 0.1, 0.5)  # Each gives one vote; as fractions of the strokes' brightness.
_MIN_UNANIMOUS_CONFIDENCE = 0.97  # If the first two votes agree with this, no more are taken.
_MIN_BAR_ASPECT_RATIO = 3
_VERTICAL_STROKES = ("|", "l", "I")
_MAX_WORD_GAP = 1.2  # In line heights, as are the next two lines.
_MAX_ASCENT = 0.5  # Above or below the strokes that were found first.
_SIDE_MARGIN, _VERTICAL_MARGIN = 0.3, 0.25
_MIN_DENSE_FRACTION = 0.35  # A row with this fraction of the most strokes is within the x-height.
# A stroke's pixels exceed the midpoint between it and the background, clamped to these fractions.
_FILL_LEVEL_RANGE = (0.7, 0.9)


class Reading(NamedTuple):
    """A line's text. `brightness` and `contrast` are those of its strokes, in gray values."""

    text: str
    confidence: float
    box: Box
    brightness: int
    contrast: int


def read_bands(bands: Sequence[Pixels], seed: Box, radius: int, read_line: LineReader) -> Reading:
    """Returns the best reading of the line at `seed`, from the `get_band` of its frames."""
    stack = np.stack(bands)
    band_top = get_band(seed)[1]
    seed = _translate_rows(seed, -band_top)
    # Moving background is darkest in the minimum, whereas the text is the same in every frame.
    darkest, mean = stack.min(axis=0), _average_frames(stack)
    contrast = measure_all_strokes(mean, radius)
    if len(stack) > 1:
        contrast = np.minimum(contrast, measure_all_strokes(darkest, radius))
    is_strong = crop_box(contrast, seed) > STROKES.min_contrast
    if not is_strong.any():
        return Reading("", 0, _translate_rows(seed, band_top), 0, 0)
    peak = measure_peak(crop_box(contrast, seed)[is_strong])
    brightness = measure_peak(crop_box(mean, seed)[is_strong])
    background = float(np.median(crop_box(mean, expand_box(seed, radius, radius))))
    min_fill, max_fill = (level * brightness for level in _FILL_LEVEL_RANGE)
    min_contrast = int(STROKES.min_relative_contrast * peak)
    fill = contrast > min_contrast
    fill &= mean > int(min(max((background + brightness) / 2, min_fill), max_fill))
    mask = fill
    if background > max_fill:  # The bright strokes may be the gaps between dark letters.
        mask = fill | (measure_all_strokes(~mean, radius) > min_contrast)
    box = _extend_line(mask, seed)

    height = box[3] - box[1]
    outer = expand_box(box, int(_SIDE_MARGIN * height) + 1, int(_VERTICAL_MARGIN * height) + 1)
    crops, mean, darkest, fill = (crop_box(image, outer) for image in (stack, mean, darkest, fill))
    near_strokes = _dilate_mask(fill, radius // 3)
    first, *others = (
        _isolate_strokes(darkest, near_strokes, int(level * brightness)) for level in _BLACK_LEVELS
    )
    results = [read_line(first)]
    if len(crops) > 1 or results[0].confidence < TRACKING.min_confirmed_confidence:
        results.append(read_line(mean))
    if len(crops) > 1 and not _are_unanimous(results):
        groups = map(_average_frames, np.array_split(crops, _GROUP_COUNT))
        results += map(read_line, [*others, darkest, *groups])
    text, confidence = vote_over_results(results)
    if text in _VERTICAL_STROKES or _is_vertical_bar(fill):  # Of these shapes, only one is a word.
        text, confidence = "I", TRACKING.min_confidence
    return Reading(text, confidence, _translate_rows(box, band_top), brightness, peak)


def get_band(box: Box) -> Box:
    """Returns the rows of a frame that `read_bands` needs for the line at `box`."""
    margin = int((_MAX_ASCENT + _VERTICAL_MARGIN) * (box[3] - box[1])) + 2
    return expand_box((0, box[1], MAX_SIDE, box[3]), 0, margin)


def vote_over_results(results: Sequence[Result]) -> tuple[str, float]:
    """Returns a line's text and confidence. The votes choose the word count, and then each word."""
    lines = [result.words for result in results if result.words]
    if not lines:
        return "", 0
    words = [
        _select_winner(
            candidates, lambda word: word.text.replace("’", "'"), attrgetter("confidence")
        )
        for candidates in zip(*_select_winner(lines, len, compute_mean_confidence), strict=True)
    ]
    best_words = [max(group, key=attrgetter("confidence")) for group in words]
    return " ".join(word.text for word in best_words), compute_mean_confidence(best_words)


def _are_unanimous(results: Sequence[Result]) -> bool:
    return len({result.text for result in results}) == 1 and all(
        word.confidence >= _MIN_UNANIMOUS_CONFIDENCE for result in results for word in result.words
    )


def _is_vertical_bar(mask: Mask) -> bool:
    rows, columns = find_runs(mask.any(axis=1), 0), find_runs(mask.any(axis=0), 0)
    if len(rows) != 1 or len(columns) != 1:
        return False
    (top, bottom), (left, right) = rows[0], columns[0]
    is_tall = bottom - top >= _MIN_BAR_ASPECT_RATIO * (right - left)
    return is_tall and bool(mask[top:bottom, (left + right) // 2].all())


def _translate_rows(box: Box, offset: int) -> Box:
    return box[0], box[1] + offset, box[2], box[3] + offset


def _select_winner[T](
    votes: Iterable[T], get_key: Callable[[T], object], get_weight: Callable[[T], float]
) -> list[T]:
    """Returns the votes for the key that has the largest total weight."""
    groups = defaultdict(list)
    for vote in votes:
        groups[get_key(vote)].append(vote)
    return max(groups.values(), key=lambda group: sum(map(get_weight, group)))


def _dilate_mask(mask: Mask, radius: int) -> Mask:
    mask = mask.copy()
    for view in (mask, mask.T):
        for _ in range(radius):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return mask


def _isolate_strokes(pixels: Pixels, near_strokes: Mask, black_level: int) -> Pixels:
    """Returns the strokes on a uniform background, without their outline."""
    isolated: Pixels = np.maximum(pixels * near_strokes, np.uint8(black_level))
    return isolated


def _average_frames(stack: Pixels) -> Pixels:
    mean: Pixels = (stack.sum(axis=0, dtype=np.uint16) // len(stack)).astype(np.uint8)
    return mean


def _extend_line(mask: Mask, seed: Box) -> Box:
    """Returns the box of the strokes that continue the line at `seed`."""
    left, top, right, bottom = seed
    counts = mask[:, left:right].sum(axis=1)
    is_dense = counts > _MIN_DENSE_FRACTION * counts[top:bottom].max()
    dense_top, dense_bottom = _extend_range(is_dense, top, bottom, 0)
    top, bottom = min(top, dense_top), max(bottom, dense_bottom)
    reach = int(_MAX_ASCENT * (bottom - top))
    first, end = _extend_range(counts > 0, top, bottom, 0)
    # Strokes that continue past `reach` belong to the background or to another line.
    top, bottom = first if first >= top - reach else top, end if end <= bottom + reach else bottom
    max_gap = int(_MAX_WORD_GAP * (bottom - top))
    left, right = _extend_range(mask[top:bottom].any(axis=0), left, right, max_gap)
    return left, top, right, bottom


def _extend_range(flags: Mask, start: int, end: int, max_gap: int) -> tuple[int, int]:
    """Returns the span of the runs of `flags` that overlap a range."""
    runs = [run for run in find_runs(flags, max_gap) if run[0] < end and run[1] > start]
    return (runs[0][0], runs[-1][1]) if runs else (start, end)
