"""Follows one line of text through the frames that show it."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..images import Pixels
from .params import STROKES, TRACKING
from .strokes import (
    crop_box,
    expand_box,
    get_stroke_radius,
    measure_peak,
    measure_strokes,
    subtract_absolute,
)
from .video import Frame
from .voting import LineReader, Reading, get_band, read_bands

_THUMBNAIL_STEP = 16
_MIN_CHANGE_CONFIDENCE = 0.8  # Two readings differ for certain only if both reach this.


class TimedLine(NamedTuple):
    """A line with its times.

    Attributes:
        is_overlay: It appears or vanishes in place while the shot continues, unlike scene text.
        is_moving: The same text is still there just before or after, so it has only moved.
    """

    reading: Reading
    start: float
    end: float
    is_overlay: bool
    is_moving: bool


@dataclass
class _Interval:
    """Consecutive frames in which no stroke changes, with the rows of evenly spaced ones."""

    start: float
    samples: list[Pixels] = field(default_factory=list)
    frame_count: int = 0
    step: int = 1

    def add_frame(self, rows: Pixels) -> None:
        if self.frame_count % self.step == 0:
            self.samples.append(rows.copy())
            if len(self.samples) > TRACKING.max_sample_count:
                self.samples, self.step = self.samples[::2], 2 * self.step
        self.frame_count += 1


def get_alphanumerics(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


class Track:
    """A line that the last frame of `history` shows.

    Attributes:
        is_confirmed: Its first reading was certainly text, so no other line is searched in `box`.
        start: The time of its first frame.
        end: The time after its last frame, or None while it is visible.
    """

    def __init__(self, reading: Reading, history: Sequence[Frame]) -> None:
        luma = history[-1].luma
        self.box = box = reading.box
        self.is_confirmed = reading.confidence >= TRACKING.min_confirmed_confidence
        self.end: float | None = None
        self._radius = get_stroke_radius(luma.shape)
        height = box[3] - box[1]
        self._window = expand_box(box, 2 * height, 0)
        self._band = get_band(box)
        contrast = self._measure_strokes(history[-1])
        peak = measure_peak(contrast[contrast >= min(STROKES.min_contrast, int(contrast.max()))])
        self._min_contrast = int(STROKES.min_relative_contrast * peak)
        self._template = contrast * (contrast > self._min_contrast)
        self._template[:, : box[0] - self._window[0]] = 0
        self._template[:, box[2] - self._window[0] :] = 0
        self._template_sum = max(int(self._template.sum()), 1)

        earlier = list(reversed(history))
        scores = itertools.chain([1.0], map(self._score_frame, earlier[1:]))
        count = _count_visible_frames(scores, earlier[0].end - earlier[0].start)
        count = min(count, len(earlier))
        self.start = earlier[count - 1].start
        self._outside_rows = self._get_outside_rows(earlier, count)
        self._intervals = [_Interval(self.start)]
        self._previous_contrast: Pixels | None = None
        self._tail: list[Frame] = []  # From the last frame in which the line is fully visible.
        self._tail_scores: list[float] = []
        for frame in reversed(earlier[:count]):
            contrast = self._measure_strokes(frame)
            self._record_frame(frame, contrast, self._score_strokes(contrast))

    def is_persistent(self, time: float) -> bool:
        """Returns whether its strokes have not changed for longer than any subtitle lasts."""
        return time - self._intervals[-1].start > TRACKING.max_duration

    def add_frame(self, frame: Frame) -> None:
        """Sets `end` once a frame no longer shows the line."""
        contrast = self._measure_strokes(frame)
        score = self._score_strokes(contrast)
        if score >= TRACKING.min_score and len(self._tail) == 1:
            self._record_frame(frame, contrast, score)
            if self._intervals[-1].start - self.start > TRACKING.max_duration:
                # A new track continues from here, so text that keeps changing delays no cue.
                self.end = self._intervals.pop().start if len(self._intervals) > 1 else frame.start
            return
        self._tail.append(frame)
        self._tail_scores.append(score)
        count = _count_visible_frames(self._tail_scores, frame.end - frame.start)
        if count < len(self._tail):
            self.end = self._tail[count].start
            self._outside_rows += self._get_outside_rows(self._tail, count)

    def iter_lines(self, read_line: LineReader) -> Iterator[TimedLine]:
        """Yields one line, or several if part of the text changed while the rest stayed."""
        track_end = self._tail[-1].end if self.end is None else self.end
        if track_end - self.start < TRACKING.min_duration / 2:
            return
        parts = self._read_intervals(track_end, read_line)
        outside_texts = {
            get_alphanumerics(self._read_rows([rows], read_line).text)
            for rows in self._outside_rows
        }
        is_moving = any(get_alphanumerics(reading.text) in outside_texts for _, reading in parts)
        is_overlay = (bool(self._outside_rows) or len(parts) > 1) and not is_moving
        ends = [start for start, _ in parts[1:]] + [track_end]
        for (start, reading), end in zip(parts, ends, strict=False):
            yield TimedLine(reading, start, end, is_overlay, is_moving)

    def _read_intervals(
        self, track_end: float, read_line: LineReader
    ) -> list[tuple[float, Reading]]:
        """Returns the start and reading of each run of intervals that have the same text."""
        groups: list[tuple[float, list[Pixels], Reading | None]] = []
        ends = [interval.start for interval in self._intervals[1:]] + [track_end]
        long_intervals = [
            interval
            for interval, end in zip(self._intervals, ends, strict=True)
            if interval.samples and end - interval.start >= TRACKING.min_duration
        ]
        if not long_intervals:
            samples = [rows for interval in self._intervals for rows in interval.samples]
            long_intervals = [_Interval(self.start, samples)] if samples else []
        previous = None
        for interval in long_intervals:
            reading = self._read_rows(interval.samples, read_line)
            if previous and not _differ_for_certain(previous, reading):
                groups[-1] = groups[-1][0], groups[-1][1] + interval.samples, None
                previous = max(previous, reading, key=lambda each: each.confidence)
            else:
                groups.append((interval.start if groups else self.start, interval.samples, reading))
                previous = reading
        return [
            (start, reading or self._read_rows(samples, read_line))
            for start, samples, reading in groups
        ]

    def _read_rows(self, samples: list[Pixels], read_line: LineReader) -> Reading:
        step = -(-len(samples) // TRACKING.max_sample_count)
        return read_bands(samples[::step], self.box, self._radius, read_line)

    def _record_frame(self, frame: Frame, contrast: Pixels, score: float) -> None:
        self._tail, self._tail_scores = [frame], [max(score, TRACKING.min_score)]
        if self.is_persistent(frame.start):
            return
        if self._previous_contrast is not None:
            difference = subtract_absolute(contrast, self._previous_contrast)
            flip_count = np.count_nonzero(difference > self._min_contrast)
            if flip_count >= TRACKING.min_flip_count * len(contrast):
                if frame.start - self._intervals[-1].start < TRACKING.min_duration:
                    self._intervals[-1].start = frame.start  # Keeps the list short.
                    del self._intervals[-1].samples[:-1]
                else:
                    self._intervals.append(_Interval(frame.start))
        self._previous_contrast = contrast
        if score >= TRACKING.min_sample_score or len(self._intervals) > 1:
            self._intervals[-1].add_frame(crop_box(frame.luma, self._band))

    def _get_outside_rows(self, frames: Sequence[Frame], count: int) -> list[Pixels]:
        """Returns the rows of `frames[count]`, unless it is missing or follows a scene cut."""
        if count >= len(frames):
            return []
        inside, outside = (
            frame.luma[::_THUMBNAIL_STEP, ::_THUMBNAIL_STEP]
            for frame in frames[count - 1 : count + 1]
        )
        if subtract_absolute(inside, outside).mean() >= TRACKING.min_cut_difference:
            return []
        return [crop_box(frames[count].luma, self._band).copy()]

    def _measure_strokes(self, frame: Frame) -> Pixels:
        return measure_strokes(crop_box(frame.luma, self._window), self._radius)

    def _score_strokes(self, contrast: Pixels) -> float:
        return int(np.minimum(contrast, self._template).sum(dtype=np.uint32)) / self._template_sum

    def _score_frame(self, frame: Frame) -> float:
        return self._score_strokes(self._measure_strokes(frame))


def _differ_for_certain(first: Reading, second: Reading) -> bool:
    return min(first.confidence, second.confidence) >= _MIN_CHANGE_CONFIDENCE and (
        get_alphanumerics(first.text) != get_alphanumerics(second.text)
    )


def _count_visible_frames(scores: Iterable[float], frame_duration: float) -> int:
    """Returns the number of frames that show a line, given their scores from the inside outward.

    A fading frame counts if the score still falls after it, or if the slope of the fade predicts a
    trace of the line in it. If `scores` ends before the line does, the result is its length.
    """
    count, fade_count, recent = 0, 0, (1.0, 1.0, 1.0)
    for score in scores:
        if fade_count == 0 and score >= TRACKING.min_score:
            count += 1
        elif fade_count and (
            score > recent[-1] - TRACKING.min_fade_step
            or fade_count * frame_duration > TRACKING.max_fade
        ):
            has_trace = fade_count > 1 and 0 < 2 * recent[1] - recent[0] < recent[1]
            return count + fade_count - 1 + has_trace
        else:
            fade_count += 1
        recent = (*recent[1:], score)
    return count + fade_count
