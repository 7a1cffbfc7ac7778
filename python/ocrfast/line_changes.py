"""Compares the lines of two results, for `Stream.changes`."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .elements import Box, Line, Page

type _Offset = tuple[int, int]

_MAX_OFFSET_COUNT = 4  # The number of parts of a frame that can scroll at once.
_MIN_SCROLLED_LINE_COUNT = 2
_CELL_HEIGHT = 32  # In pixels, of the rows by which boxes are indexed.


@dataclass(frozen=True)
class Changes:
    """How the text differs from the previous frame's. It is false if all three lists are empty.

    A line that only moved is in none of them.

    Attributes:
        added: The new lines.
        changed: The lines that have another text than the line that was at their position.
        removed: The lines of the previous frame that are gone, with their boxes in that frame.
    """

    added: list[Line] = field(default_factory=list)
    changed: list[Line] = field(default_factory=list)
    removed: list[Line] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)


def compare_pages(old_pages: Sequence[Page], new_pages: Sequence[Page]) -> Changes:
    changes = Changes()
    for old_page, new_page in itertools.zip_longest(old_pages, new_pages):
        if old_page is not new_page:
            old_lines, new_lines = (page.lines if page else [] for page in (old_page, new_page))
            _compare_lines(old_lines, new_lines, changes)
    return changes


def _compare_lines(old: list[Line], new: list[Line], changes: Changes) -> None:
    """Pairs the lines in order of certainty, and appends the differences to `changes`."""
    old, new, _ = _remove_pairs(old, new, (0, 0), is_same_text=True)
    offsets = _find_scroll_offsets(old, new)
    for offset in offsets:
        old, new, _ = _remove_pairs(old, new, offset, is_same_text=True)
    for offset in [*offsets, (0, 0)]:
        old, new, changed = _remove_pairs(old, new, offset, is_same_text=False)
        changes.changed.extend(changed)
    moved_counts = Counter(line.text for line in old) & Counter(line.text for line in new)
    changes.removed.extend(_skip_texts(old, moved_counts))
    changes.added.extend(_skip_texts(new, moved_counts))


def _remove_pairs(
    old: list[Line], new: list[Line], offset: _Offset, *, is_same_text: bool
) -> tuple[list[Line], list[Line], list[Line]]:
    """Pairs lines that are at the same position after `offset`, and have the same text or not.

    Returns the old and the new lines that have no partner, and the new lines that have one.
    """
    candidates = defaultdict(list)
    for line in old:
        for row in range(line.box[1] // _CELL_HEIGHT, line.box[3] // _CELL_HEIGHT + 1):
            candidates[row].append(line)
    unpaired_old, unpaired_new, paired_new = dict.fromkeys(old), [], []
    x, y = offset
    for line in new:
        left, top, right, bottom = line.box
        box = left - x, top - y, right - x, bottom - y
        partners = (
            other
            for other in candidates.get((box[1] + box[3]) // 2 // _CELL_HEIGHT, ())
            if other in unpaired_old
            and (other.text == line.text) == is_same_text
            and _is_same_position(other.box, box)
        )
        if (partner := next(partners, None)) is None:
            unpaired_new.append(line)
        else:
            del unpaired_old[partner]
            paired_new.append(line)
    return list(unpaired_old), unpaired_new, paired_new


def _is_same_position(first: Box, second: Box) -> bool:
    """Returns whether two lines overlap, by more than half of the shorter one's height."""
    overlap = min(first[3], second[3]) - max(first[1], second[1])
    min_height = min(first[3] - first[1], second[3] - second[1])
    return 2 * overlap > min_height and first[0] < second[2] and second[0] < first[2]


def _find_scroll_offsets(old: list[Line], new: list[Line]) -> list[_Offset]:
    """Returns the offsets by which several lines moved, the most common first."""
    box_by_text = {line.text: line.box for line in old}
    counts = Counter(
        (line.box[0] - box[0], line.box[1] - box[1])
        for line in new
        if (box := box_by_text.get(line.text))
    )
    common = counts.most_common(_MAX_OFFSET_COUNT)
    return [offset for offset, count in common if count >= _MIN_SCROLLED_LINE_COUNT]


def _skip_texts(lines: Iterable[Line], counts: Counter[str]) -> list[Line]:
    """Returns `lines` without the first `counts[text]` that have each text."""
    remaining_counts, result = counts.copy(), []
    for line in lines:
        remaining_counts[line.text] -= 1
        if remaining_counts[line.text] < 0:
            result.append(line)
    return result
