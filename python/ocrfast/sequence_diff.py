"""Edit distance and alignment of two sequences of characters or words, computed by rapidfuzz.

An exact alignment takes time proportional to the length times the distance. Long sequences are
therefore cut at runs that they share, and aligned section by section, in linear time. The result is
minimal unless such a run has moved, or a long section has none.
"""

import bisect
import itertools
import math
from collections.abc import Iterator, Sequence

lazy from rapidfuzz.distance import Indel, Levenshtein

# Lengths are in items. An anchor is a run that occurs once in the second sequence.
_MIN_ANCHORED_LENGTH = 4096
_ANCHOR_INTERVAL = 128
_CHAR_ANCHOR_LENGTH, _WORD_ANCHOR_LENGTH = 16, 4
_MAX_SECTION_LENGTH = 16_384


def compute_edit_distance(first: Sequence[str], second: Sequence[str]) -> int:
    """Return the Levenshtein distance."""
    return sum(
        Levenshtein.distance(first[first_start:first_end], second[second_start:second_end])
        for (first_start, second_start), (first_end, second_end) in _iter_sections(first, second)
    )


def compute_similarity(first: Sequence[str], second: Sequence[str]) -> float:
    """Return twice the length of the longest common subsequence over the total length (0 to 1)."""
    return Indel.normalized_similarity(first, second)


def iter_matching_blocks(
    first: Sequence[str], second: Sequence[str]
) -> Iterator[tuple[int, int, int]]:
    """Yield (start in `first`, start in `second`, length) for each run of equal items, in order.

    The runs come from an alignment with the minimum Levenshtein distance. The last item is always
    `(len(first), len(second), 0)`.
    """
    for (first_start, second_start), (first_end, second_end) in _iter_sections(first, second):
        # A score hint selects the banded algorithm, whose time is proportional to the distance.
        edits = Levenshtein.editops(
            first[first_start:first_end], second[second_start:second_end], score_hint=1
        )
        for block in edits.as_matching_blocks()[:-1]:
            yield first_start + block.a, second_start + block.b, block.size
    yield len(first), len(second), 0


def iter_differences[Items: (str, list[str])](
    first: Items, second: Items
) -> Iterator[tuple[Items, Items]]:
    """Yield the pairs of spans between the matching blocks, in order. One span may be empty."""
    first_end = second_end = 0
    for first_start, second_start, length in iter_matching_blocks(first, second):
        if first_start > first_end or second_start > second_end:
            yield first[first_end:first_start], second[second_end:second_start]
        first_end, second_end = first_start + length, second_start + length


type _Cut = tuple[int, int]  # An index into each sequence.


def _iter_sections(first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[_Cut, _Cut]]:
    """Yield the start and end of consecutive sections that cover both sequences."""
    is_long = max(len(first), len(second)) > _MIN_ANCHORED_LENGTH
    anchors = _select_increasing(_find_anchors(first, second)) if is_long else []
    for start, end in itertools.pairwise([(0, 0), *anchors, (len(first), len(second))]):
        first_length, second_length = end[0] - start[0], end[1] - start[1]
        count = max(math.ceil(max(first_length, second_length) / _MAX_SECTION_LENGTH), 1)
        yield from itertools.pairwise(
            (start[0] + first_length * index // count, start[1] + second_length * index // count)
            for index in range(count + 1)
        )


def _find_anchors(first: Sequence[str], second: Sequence[str]) -> list[_Cut]:
    """Return the middle of each sampled run of `first` that occurs exactly once in `second`."""
    length = _CHAR_ANCHOR_LENGTH if isinstance(first, str) else _WORD_ANCHOR_LENGTH
    if not isinstance(first, str):
        first, second = tuple(first), tuple(second)  # Their slices are hashable.
    first_starts: dict[Sequence[str], list[int]] = {}
    for start in range(0, len(first) - length, _ANCHOR_INTERVAL):
        first_starts.setdefault(first[start : start + length], []).append(start)
    second_starts: dict[Sequence[str], list[int]] = {}
    for start in range(len(second) - length):
        if (run := second[start : start + length]) in first_starts:
            second_starts.setdefault(run, []).append(start)
    return [
        (starts[0] + length // 2, second_starts[run][0] + length // 2)
        for run, starts in first_starts.items()
        if len(starts) == len(second_starts.get(run, ())) == 1
    ]


def _select_increasing(anchors: list[_Cut]) -> list[_Cut]:
    """Return the longest subsequence whose second indices increase, as the first ones do."""
    tails: list[int] = []  # Per length, the index of the anchor that ends such a subsequence.
    predecessors = []
    for index, (_, second_index) in enumerate(anchors):
        length = bisect.bisect_left(tails, second_index, key=lambda tail: anchors[tail][1])
        predecessors.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [index]
    selected, index = [], tails[-1] if tails else -1
    while index >= 0:
        selected.append(anchors[index])
        index = predecessors[index]
    return selected[::-1]
