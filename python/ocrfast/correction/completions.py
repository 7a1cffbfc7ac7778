"""Ranked completions of words with gaps, before calibration."""

from collections.abc import Sequence
from typing import NamedTuple

from ..lexicon import GAP
from .language_model import LanguageModel
from .limits import validate_text

MAX_TOTAL_GAP_COUNT = 500_000  # Of one call.


class Completion(NamedTuple):
    word: str
    probability: float  # That `word` is correct.
    supplied: tuple[str, ...]  # The text for each run of gaps.


class GappedWord(NamedTuple):
    """A word with gaps at text[start:end]."""

    start: int
    end: int
    completions: list[Completion]  # Best first, with uncalibrated probabilities.
    features: Sequence[float]  # The classifier's input for the best completion.


def complete_text(
    model: LanguageModel, text: str, max_count: int, start: int = 0, end: int | None = None
) -> list[GappedWord]:
    """Complete the words with gaps in text[start:end]. Offsets are relative to that slice."""
    if (gap_count := text.count(GAP, start, end)) > MAX_TOTAL_GAP_COUNT:
        raise ValueError(
            f"document must have at most {MAX_TOTAL_GAP_COUNT:,} gaps, not {gap_count:,}"
        )
    words = model.native.fill_gaps(text, start, len(text) if end is None else end, max_count)
    return [
        GappedWord(
            word.start - start,
            word.end - start,
            [Completion(c.word, c.probability, c.supplied) for c in word.completions],
            word.features,
        )
        for word in words
    ]


def complete_word(
    model: LanguageModel, word: str, left: str, right: str, max_count: int
) -> list[GappedWord]:
    """Complete `word` in its context. Punctuation inside it can split it into several results."""
    for name, text in (("word", word), ("left", left), ("right", right)):
        validate_text(name, text)
    start = len(left) + 1
    return complete_text(model, f"{left} {word} {right}", max_count, start, start + len(word))
