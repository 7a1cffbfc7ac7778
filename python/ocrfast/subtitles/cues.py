"""Joins timed lines into cues."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .params import SELECTION, TRACKING
from .selection import LineSelector, are_stacked
from .strokes import contains_center
from .tracks import TimedLine, get_alphanumerics


class Cue(NamedTuple):
    """A subtitle. Its lines are separated by line breaks.

    Attributes:
        start: The time of its first frame, in seconds.
        end: The time of the frame after its last.
    """

    start: float
    end: float
    text: str


class CueBuilder:
    """Holds lines until all that overlap them in time are known."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._selector = LineSelector(shape)
        self._lines: list[TimedLine] = []

    def add_lines(self, lines: Iterable[TimedLine]) -> None:
        for line in lines:
            parts = [known for known in self._lines if _is_continuation(known, line)]
            self._lines = [known for known in self._lines if known not in parts]
            self._lines.append(functools.reduce(_join_lines, parts, line))

    def iter_cues(self, settled_time: float) -> Iterator[Cue]:
        """Yields the cues that no line can affect if it starts after `settled_time`."""
        self._lines.sort(key=lambda line: line.start)
        while self._lines:
            count, end = 0, self._lines[0].end
            for line in self._lines:
                if count and line.start >= end - SELECTION.time_tolerance:
                    break
                count, end = count + 1, max(end, line.end)
            if end + SELECTION.time_tolerance >= settled_time:
                return
            batch, self._lines = self._lines[:count], self._lines[count:]
            blocks = _group_stacked_lines(self._selector.select_lines(batch))
            yield from sorted(cue for block in blocks for cue in _build_block_cues(block))


def _overlap_in_space(first: TimedLine, second: TimedLine) -> bool:
    """Returns whether the center of the narrower line is inside the wider one."""
    inner, outer = sorted((first.reading.box, second.reading.box), key=lambda box: box[2] - box[0])
    return contains_center(outer, inner)


def _is_continuation(first: TimedLine, second: TimedLine) -> bool:
    return (
        first.start <= second.end
        and second.start <= first.end
        and _overlap_in_space(first, second)
        and get_alphanumerics(first.reading.text) == get_alphanumerics(second.reading.text)
        and (
            first.reading.text == second.reading.text
            or min(first.end, second.end) > max(first.start, second.start)
        )
    )


def _join_lines(first: TimedLine, second: TimedLine) -> TimedLine:
    longer = max(first, second, key=lambda line: line.end - line.start)
    return longer._replace(
        start=min(first.start, second.start),
        end=max(first.end, second.end),
        is_overlay=first.is_overlay or second.is_overlay,
    )


def _group_stacked_lines(lines: Iterable[TimedLine]) -> list[list[TimedLine]]:
    blocks: list[list[TimedLine]] = []
    for line in lines:
        near = [block for block in blocks if any(are_stacked(line, other) for other in block)]
        blocks = [block for block in blocks if block not in near]
        blocks.append([*itertools.chain(*near), line])
    return blocks


def _build_block_cues(lines: Sequence[TimedLine]) -> list[Cue]:
    """Starts a new cue whenever a line appears or vanishes."""
    starts, ends = {line.start for line in lines}, {line.end for line in lines}
    clusters: list[list[float]] = []
    for time in sorted(starts | ends):
        if clusters and time - clusters[-1][0] <= SELECTION.time_tolerance:
            clusters[-1].append(time)
        else:
            clusters.append([time])
    cues: list[Cue] = []
    for before, after in itertools.pairwise(clusters):
        visible = [line for line in lines if line.start <= before[-1] and line.end >= after[0]]
        # Two tracks can cover one row, if text was appended to it.
        visible.sort(key=lambda line: -len(line.reading.text) * line.reading.confidence)
        rows: list[TimedLine] = []
        for line in visible:
            if not any(_overlap_in_space(line, other) for other in rows):
                rows.append(line)
        if not rows:
            continue
        start = max(before[0], min(line.start for line in rows))
        end = min(after[0], max(line.end for line in rows))
        text = _join_rows(rows)
        if cues and cues[-1].text == text and cues[-1].end >= start:
            start = cues.pop().start
        cues.append(Cue(start, end, text))
    return [cue for cue in cues if cue.end - cue.start >= TRACKING.min_duration]


def _join_rows(lines: Sequence[TimedLine]) -> str:
    rows: list[list[TimedLine]] = []
    for line in sorted(lines, key=lambda line: line.reading.box[1]):
        _, top, _, bottom = line.reading.box
        if rows and (top + bottom) / 2 < rows[-1][0].reading.box[3]:
            rows[-1].append(line)
        else:
            rows.append([line])
    return "\n".join(
        " ".join(line.reading.text for line in sorted(row, key=lambda line: line.reading.box))
        for row in rows
    )
