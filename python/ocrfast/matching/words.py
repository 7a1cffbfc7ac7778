"""Builds a page of words from the label probabilities of glyph boxes."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import _core
from ..elements import Box
from ..lexicon import Lexicon
from .arrays import Doubles, Indices
from .boxes import Boxes, compute_space_log_odds, reweight_punctuation, split_lines

_MAX_CANDIDATES = 12  # Per box.
_MAX_CANDIDATE_COST = 20.0  # Nats.
_MAX_AMBIGUOUS_LOG_ODDS = 4.0  # The lexicon decides on a space only below this magnitude.
_EMPTY_BOX_CONFIDENCE = 0.05

# The decoder drops spaces, so the label " " is passed to it as this noncharacter.
_SPACE_PLACEHOLDER = "\U0010ffff"


class _DecodedWord(NamedTuple):
    text: str  # One character per box.
    confidence: float
    char_confidences: list[float]
    alternatives: list[str]


def assemble_page(
    boxes: Boxes,
    has_pixels: list[bool],
    probabilities: Doubles,
    labels: list[str],
    lexicon: Lexicon | None,
) -> _core.Page:
    """Returns a page with one character per box, corrected if `lexicon` is given.

    `probabilities` has one row per box and one column per label, and is overwritten. Each label is
    one character. `has_pixels` is false for the boxes that are empty or outside the image.
    """
    line_ranges = split_lines(boxes)
    reweight_punctuation(probabilities, labels, boxes, line_ranges)
    decoder = _GlyphDecoder(probabilities, labels, compute_space_log_odds(boxes, line_ranges))
    char_boxes = boxes.tolist()
    lines = []
    for line in line_ranges:
        words, start = [], line.start
        for word in decoder.decode_line(line, lexicon):
            span = slice(start, start + len(word.text))
            words.append(
                _build_word(word, decoder.raw_text[span], char_boxes[span], has_pixels[span])
            )
            start = span.stop
        lines.append(_core.Line(words))
    return _core.Page(lines)


def _build_word(
    word: _DecodedWord, raw_text: str, char_boxes: list[Box], has_pixels: list[bool]
) -> _core.Word:
    confidences, valid_boxes = word.char_confidences, char_boxes
    if not all(has_pixels):
        confidences = [
            confidence if is_valid else min(confidence, _EMPTY_BOX_CONFIDENCE)
            for confidence, is_valid in zip(confidences, has_pixels, strict=True)
        ]
        valid_boxes = list(itertools.compress(char_boxes, has_pixels)) or char_boxes[:1]
    lefts, tops, rights, bottoms = zip(*valid_boxes, strict=True)
    box = min(lefts), min(tops), max(rights), max(bottoms)
    decoded = word.text, min(word.confidence, *confidences), confidences, word.alternatives
    return _core.build_glyph_word(decoded, raw_text, box, char_boxes)


class _GlyphDecoder:
    """A page's confusion network: bin 2i is the gap before box i, and bin 2i + 1 is the box."""

    def __init__(self, probabilities: Doubles, labels: list[str], space_log_odds: Doubles) -> None:
        ranks = np.argsort(-probabilities, axis=1, kind="stable")[:, :_MAX_CANDIDATES]
        ranked, candidate_count = np.take_along_axis(probabilities, ranks, 1), ranks.shape[1]
        self.raw_text = "".join(labels[i] for i in ranks[:, 0].tolist())
        self._top_probabilities = ranked[:, 0].tolist()
        self._space_log_odds = space_log_odds

        shape = 2 * len(probabilities), max(candidate_count, 2)
        self._characters = np.zeros(shape, np.uint32)  # 0 is epsilon.
        self._costs = np.full(shape, np.inf, np.float32)
        code_points = np.array([ord(label.replace(" ", _SPACE_PLACEHOLDER)) for label in labels])
        self._characters[1::2, :candidate_count] = code_points[ranks]
        costs = -np.log(ranked + 1e-30).astype(np.float32)
        costs -= costs[:, :1]
        self._costs[1::2, :candidate_count] = np.where(costs <= _MAX_CANDIDATE_COST, costs, np.inf)
        is_space, magnitudes = space_log_odds > 0, np.abs(space_log_odds)
        self._characters[::2, :2] = ord(" ") * np.stack([is_space, ~is_space], axis=1)
        self._costs[::2, 0] = 0
        self._costs[::2, 1] = np.where(magnitudes <= _MAX_AMBIGUOUS_LOG_ODDS, magnitudes, np.inf)
        self._is_bin_used = np.ones(shape[0], bool)
        self._is_bin_used[::2] = space_log_odds >= -_MAX_AMBIGUOUS_LOG_ODDS

    def decode_line(self, line: range, lexicon: Lexicon | None) -> Iterator[_DecodedWord]:
        """Yields the words of the boxes `line`. Without a lexicon, each box gets its top label."""
        if lexicon is None:
            for span in self._split_at_spaces(line, 0):
                confidences = self._top_probabilities[span]
                yield _DecodedWord(self.raw_text[span], math.prod(confidences), confidences, [])
            return
        for span in self._split_at_spaces(line, _MAX_AMBIGUOUS_LOG_ODDS):
            first_bin = 2 * span.start + 1
            bins = first_bin + np.flatnonzero(self._is_bin_used[first_bin : 2 * span.stop])
            words = self._decode_bins(bins, lexicon)
            if len(bins) == span.stop - span.start:
                yield from words
                continue
            # The span has ambiguous spaces, which are now decided. Each word is decoded again
            # alone, so that its alternatives have one character per box.
            for word in words:
                end_bin = first_bin + 2 * len(word.text)
                yield from self._decode_bins(np.arange(first_bin, end_bin, 2), lexicon)
                first_bin = end_bin

    def _decode_bins(self, bins: Indices, lexicon: Lexicon) -> list[_DecodedWord]:
        words = _core.decode_glyph_words(
            self._characters[bins], self._costs[bins], lexicon.native, _MAX_CANDIDATE_COST
        )
        return [
            _DecodedWord(
                text.replace(_SPACE_PLACEHOLDER, " "),
                confidence,
                char_confidences,
                [other.replace(_SPACE_PLACEHOLDER, " ") for other in alternatives],
            )
            for text, confidence, char_confidences, alternatives in words
        ]

    def _split_at_spaces(self, line: range, min_log_odds: float) -> list[slice]:
        is_start = self._space_log_odds[line.start : line.stop] > min_log_odds
        starts = (line.start + np.flatnonzero(is_start)).tolist()
        return list(itertools.starmap(slice, itertools.pairwise([*starts, line.stop])))
