"""The thresholds of subtitle extraction.

Times are in seconds, and contrasts in gray values. A *size* is a fraction of the frame's shorter
side. A *score* is the fraction of a line's stroke contrast that a frame shows.
"""

from typing import NamedTuple


class StrokeParams(NamedTuple):
    """Finds lines of thin, bright strokes that do not move."""

    sample_interval: float = 0.15  # Between two searches. A line must be still for this long.
    radius: float = 1 / 105  # The size within which a stroke has darker pixels on both sides.
    min_contrast: int = 80
    max_still_difference: int = 24  # Of a pixel, between two samples.
    max_gap: float = 0.05  # The size of the widest gap within a line.
    min_height: float = 0.014
    max_height: float = 0.13
    # Strokes below this fraction of a line's peak contrast are background.
    min_relative_contrast: float = 0.5
    # Two lines are split at a row with at most this fraction of either's most strokes per row.
    max_valley_fraction: float = 0.15


class TrackingParams(NamedTuple):
    """Follows a line from its first frame to its last."""

    history: float = 1.0  # How far back the first frame is searched.
    min_score: float = 0.55  # Below this, the line has ended or is fading.
    min_fade_step: float = 0.04  # The least change of score between two frames of a fade.
    max_fade: float = 0.6
    min_sample_score: float = 0.8  # Only frames above this are read.
    max_sample_count: int = 16
    # The text may have changed if this many stroke pixels per pixel of height appear or vanish.
    min_flip_count: float = 0.4
    min_duration: float = 0.25
    max_duration: float = 20  # Longer text is a logo or part of the scene.
    max_track_count: int = 48
    max_candidate_count: int = 48  # Boxes per search.
    max_attempt_count: int = 2  # Strokes that are not text are read this often.
    max_reads_per_sample: int = 4
    min_confidence: float = 0.3  # A line with less is followed only if its strokes
    min_unread_contrast: int = 150  # have this contrast.
    min_confirmed_confidence: float = 0.7
    min_cut_difference: float = 15  # The mean difference between the frames around a scene cut.


class SelectionParams(NamedTuple):
    """Tells subtitles from other text."""

    max_center_offset: float = 0.04  # As a fraction of the frame's width.
    top_zone: float = 0.22  # As fractions of the frame's height.
    bottom_zone: float = 0.35
    min_confidence: float = 0.7
    min_letter_count: int = 3  # Shorter text could be a shape in the picture.
    min_off_center_word_count: int = 3
    min_off_center_aspect_ratio: float = 5  # Shorter text off center is read only at the bottom,
    min_off_center_contrast: int = 145  # and only with this contrast.
    min_overlay_contrast: int = 110
    # A line has the style of earlier subtitles if these differ by at most this fraction.
    brightness_tolerance: float = 0.12
    height_tolerance: float = 0.45
    max_line_gap: float = 1.2  # Between the lines of one cue, in line heights.
    time_tolerance: float = 0.13  # Between the starts, or the ends, of the lines of one cue.


STROKES, TRACKING, SELECTION = StrokeParams(), TrackingParams(), SelectionParams()
