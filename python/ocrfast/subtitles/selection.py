"""Tells subtitles from logos, clocks and text in the scene."""

import re
import statistics
from collections import deque
from collections.abc import Sequence

from ..elements import Box
from .params import SELECTION, TRACKING
from .tracks import TimedLine

_CLOCK_PATTERN = re.compile(r"\d\d?[:.]\d\d[:.]\d\d")
_STYLE_LINE_COUNT = 15


def get_height(line: TimedLine) -> int:
    return line.reading.box[3] - line.reading.box[1]


def may_be_subtitle(box: Box, contrast: int, shape: tuple[int, ...]) -> bool:
    """Returns whether strokes in a frame of `shape` are worth reading."""
    if box[2] - box[0] >= SELECTION.min_off_center_aspect_ratio * (box[3] - box[1]):
        return True
    if _is_centered(box, shape):
        return contrast >= SELECTION.min_overlay_contrast
    return _is_at_bottom(box, shape) and contrast >= SELECTION.min_off_center_contrast


def are_stacked(first: TimedLine, second: TimedLine) -> bool:
    """Returns whether two lines are near enough to belong to one cue."""
    a, b = first.reading.box, second.reading.box
    max_gap = SELECTION.max_line_gap * max(get_height(first), get_height(second))
    return max(a[1], b[1]) - min(a[3], b[3]) <= max_gap and a[0] < b[2] and b[0] < a[2]


class LineSelector:
    """Judges lines by position, by how they appear, and by the style of earlier subtitles."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._style_lines: deque[TimedLine] = deque(maxlen=_STYLE_LINE_COUNT)

    def select_lines(self, lines: Sequence[TimedLine]) -> list[TimedLine]:
        """Returns the subtitles among `lines`, which include all that overlap them in time."""
        lines = [line for line in lines if self._is_plausible(line)]
        self._style_lines += [
            line
            for line in lines
            if line.is_overlay and _is_certain(line) and self._is_subtitle(line)
        ]
        subtitles = list(filter(self._is_subtitle, lines))
        return [
            line
            for line in lines
            if any(line is other or _is_part_of_cue(line, other) for other in subtitles)
        ]

    def _is_plausible(self, line: TimedLine) -> bool:
        text = line.reading.text
        if not TRACKING.min_duration <= line.end - line.start <= TRACKING.max_duration:
            return False
        if line.reading.confidence < TRACKING.min_confidence:
            return False
        if _CLOCK_PATTERN.search(text):
            return _count_words(text) >= SELECTION.min_off_center_word_count
        return any(map(str.isalpha, text)) or _is_at_bottom(line.reading.box, self._shape)

    def _is_subtitle(self, line: TimedLine) -> bool:
        box = line.reading.box
        is_centered = _is_centered(box, self._shape)
        is_at_bottom = _is_at_bottom(box, self._shape)
        is_at_edge = is_at_bottom or box[3] < SELECTION.top_zone * self._shape[0]
        is_strong = line.reading.contrast >= SELECTION.min_overlay_contrast
        has_style = self._has_known_style(line) if self._style_lines else None
        if not (is_centered and is_at_edge):
            is_long = _count_words(line.reading.text) >= SELECTION.min_off_center_word_count
            if has_style and line.is_overlay and self._has_known_margin(line):
                return True
            return line.is_overlay and _is_certain(line) and (is_centered or is_long) and is_strong
        if not _is_certain(line):
            return line.is_overlay and is_strong and has_style is not False
        if line.is_overlay:
            return True
        # The line starts and ends with a shot, as a sign would.
        if has_style is None:
            return is_strong and not line.is_moving and is_at_bottom
        return has_style and self._has_known_margin(line)

    def _has_known_style(self, line: TimedLine) -> bool:
        brightness = statistics.median(known.reading.brightness for known in self._style_lines)
        height = statistics.median(map(get_height, self._style_lines))
        return (
            abs(line.reading.brightness - brightness) <= SELECTION.brightness_tolerance * brightness
            and abs(get_height(line) - height) <= SELECTION.height_tolerance * height
        )

    def _has_known_margin(self, line: TimedLine) -> bool:
        """Returns whether an earlier subtitle had the same rows, and left edge or center."""
        left, top, right, bottom = line.reading.box
        tolerance = get_height(line) / 2
        return any(
            abs(top + bottom - box[1] - box[3]) / 2 <= tolerance
            and min(abs(left - box[0]), abs(left + right - box[0] - box[2]) / 2) <= 2 * tolerance
            for box in (known.reading.box for known in self._style_lines)
        )


def _is_centered(box: Box, shape: tuple[int, ...]) -> bool:
    return abs(box[0] + box[2] - shape[1]) / 2 <= SELECTION.max_center_offset * shape[1]


def _is_at_bottom(box: Box, shape: tuple[int, ...]) -> bool:
    return box[1] > (1 - SELECTION.bottom_zone) * shape[0]


def _count_words(text: str) -> int:
    """Counts the words that have letters. Scripts without spaces have about two letters a word."""
    word_count = sum(any(map(str.isalpha, word)) for word in text.split())
    return max(word_count, sum(character >= "\u2e80" for character in text) // 2)


def _is_certain(line: TimedLine) -> bool:
    return (
        line.reading.confidence >= SELECTION.min_confidence
        and sum(map(str.isalnum, line.reading.text)) >= SELECTION.min_letter_count
    )


def _is_part_of_cue(line: TimedLine, subtitle: TimedLine) -> bool:
    brightness = subtitle.reading.brightness
    return (
        are_stacked(line, subtitle)
        and max(abs(line.start - subtitle.start), abs(line.end - subtitle.end))
        <= SELECTION.time_tolerance
        and abs(line.reading.brightness - brightness) <= SELECTION.brightness_tolerance * brightness
    )
