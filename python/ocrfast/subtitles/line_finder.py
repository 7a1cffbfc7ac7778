"""Finds every line of still text in a sequence of frames, with its times."""

import math
from collections import deque
from collections.abc import Iterator

from ..elements import Box
from .params import STROKES, TRACKING
from .selection import may_be_subtitle
from .strokes import (
    contains_center,
    crop_box,
    expand_box,
    find_still_strokes,
    get_stroke_radius,
    split_into_lines,
)
from .tracks import TimedLine, Track
from .video import Frame
from .voting import LineReader, get_band, read_bands

_MAX_HISTORY_LENGTH = 120  # In frames. It bounds the memory for any frame rate.
_MIN_SAME_BOX_OVERLAP = 0.6  # Intersection over union.


class LineFinder:
    """Searches a few frames per second for new lines, and follows known ones in every frame."""

    def __init__(self, read_line: LineReader) -> None:
        self._read_line = read_line
        self._history: deque[Frame] = deque(maxlen=_MAX_HISTORY_LENGTH)
        self._tracks: list[Track] = []
        self._sample: Frame | None = None
        self._attempt_counts: dict[Box, int] = {}  # Of the last sample's boxes without text.

    def add_frame(self, frame: Frame) -> Iterator[TimedLine]:
        """Yields the lines that have ended. Every frame must have the same shape."""
        self._history.append(frame)
        while frame.start - self._history[0].start > TRACKING.history:
            self._history.popleft()
        for track in self._tracks:
            track.add_frame(frame)
            if track.end is not None:
                yield from track.iter_lines(self._read_line)
        self._tracks = [track for track in self._tracks if track.end is None]
        if self._sample is None or frame.start - self._sample.start >= STROKES.sample_interval:
            if self._sample is not None:
                self._start_tracks(frame, self._sample)
            self._sample = frame

    def finish(self) -> Iterator[TimedLine]:
        """Yields the lines that the last frame shows."""
        for track in self._tracks:
            yield from track.iter_lines(self._read_line)

    def get_settled_time(self) -> float:
        """Returns the time before which no line can start that has not been yielded yet."""
        now = self._history[-1].start
        starts = [track.start for track in self._tracks if not track.is_persistent(now)]
        return min([self._history[0].start, *starts])

    def _start_tracks(self, frame: Frame, earlier: Frame) -> None:
        height, width = frame.luma.shape
        margins = [
            (track.box, track.box[3] - track.box[1]) for track in self._tracks if track.is_confirmed
        ]
        known_boxes = [expand_box(box, size, size // 8 + 1) for box, size in margins]
        boxes = find_still_strokes(frame.luma, earlier.luma, known_boxes)
        # Subtitles are usually at the bottom center, so those boxes get the limited reads first.
        boxes.sort(key=lambda box: math.hypot(2 * (box[0] + box[2] - width), height - box[3]))
        previous_counts, self._attempt_counts = self._attempt_counts, {}
        remaining_reads = TRACKING.max_reads_per_sample
        for box in boxes[: TRACKING.max_candidate_count]:
            counts = [n for other, n in previous_counts.items() if _is_same_box(box, other)]
            attempt_count = max(counts, default=0)
            has_capacity = remaining_reads > 0 and len(self._tracks) < TRACKING.max_track_count
            if has_capacity and attempt_count < TRACKING.max_attempt_count:
                remaining_reads -= 1
                attempt_count += 1
                if self._start_tracks_in_box(frame, earlier, box):
                    attempt_count = 0
            self._attempt_counts[box] = attempt_count

    def _start_tracks_in_box(self, frame: Frame, earlier: Frame, coarse_box: Box) -> bool:
        """Returns whether the box certainly holds text."""
        has_text, radius = False, get_stroke_radius(frame.luma.shape)
        for box, contrast in split_into_lines(frame.luma, earlier.luma, coarse_box):
            is_tracked = any(_is_tracked(box, track) for track in self._tracks)
            if is_tracked or not may_be_subtitle(box, contrast, frame.luma.shape):
                continue
            reading = read_bands(
                [crop_box(frame.luma, get_band(box))], box, radius, self._read_line
            )
            # One frame can be too noisy for a short word, so strong strokes get the full vote.
            is_strong = reading.contrast >= TRACKING.min_unread_contrast
            if reading.text and (is_strong or reading.confidence >= TRACKING.min_confidence):
                self._tracks.append(Track(reading, self._history))
                has_text |= self._tracks[-1].is_confirmed
        return has_text


def _is_tracked(box: Box, track: Track) -> bool:
    return contains_center(track.box, box) if track.is_confirmed else _is_same_box(track.box, box)


def _is_same_box(first: Box, second: Box) -> bool:
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    if width <= 0 or height <= 0:
        return False
    total_area = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (first, second))
    return width * height > _MIN_SAME_BOX_OVERLAP * (total_area - width * height)
