"""Normalizes transcripts, aligns them with their lines, and rejects those that do not match."""

import re
import unicodedata
from collections.abc import Sequence

from .. import _core
from ..errors import OcrError
from ..images import Pixels
from ..validation import normalize_line
from .sample import SampleLine

# Approximately the number of consecutive, clearly legible characters that may contradict a
# transcript. Handwriting is misrecognized with high confidence much more often than print.
_MAX_MISMATCH_SCORE = 2.3
_MAX_HANDWRITTEN_MISMATCH_SCORE = 5.5
# Characters are two to four frames wide, and no typeface is narrower than this.
_MIN_FRAMES_PER_CHAR = 0.95
# A single wrong character is a typo only in a line that the model otherwise reads, and only if the
# glyph is like those it was trained on. See Disagreement in cpp/teach/transcript_mismatch.h.
_MAX_TYPO_COUNT = 2
_MAX_TYPO_PROBABILITY = 0.001
_MIN_TYPO_FAMILIARITY = 1.0
_MIN_TYPO_LEGIBILITY = 0.9
# Characters that share a glyph in some typefaces, or that transcribers exchange by convention.
_SAME_GLYPH_GROUPS = ("0o", "1il", "ij", "uv", "fs")
# Unicode's Default_Ignorable_Code_Point property, and the annotation and object placeholders.
_INVISIBLE_CHARACTER = re.compile(
    r"[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffc\U0001bca0-\U0001bca3"
    r"\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)


def clean_transcript(text: str) -> str:
    """Returns `text` in NFC, with single spaces and without characters that have no glyph."""
    text = re.sub(r"\u00ad\s*\Z", "-", text)  # A soft hyphen is visible at the end of a line.
    text = normalize_line(_INVISIBLE_CHARACTER.sub("", text).replace("\u2800", " "))
    for character in text:
        if unicodedata.category(character) in ("Cc", "Cs") or character == "\ufffd":
            raise OcrError(f"a transcript cannot contain the character U+{ord(character):04X}")
    return text


def split_transcript(text: str | Sequence[str]) -> list[str]:
    """Returns the cleaned, non-empty lines of a transcript."""
    parts = [text] if isinstance(text, str) else text
    if not isinstance(parts, Sequence) or not all(isinstance(part, str) for part in parts):
        raise TypeError(f"text must be a str, or a list with a str per line, not {text!r:.60}")
    lines = [line for part in parts for raw in part.splitlines() if (line := clean_transcript(raw))]
    if not lines:
        raise OcrError("the transcript is empty")
    return lines


def align_line(native: _core.Model, pixels: Pixels, text: str, check: bool) -> SampleLine:
    """Aligns `text` with the image of one line.

    Raises:
        OcrError: No alignment exists, or `check` is true and the image contradicts `text`.
    """
    if len(text) > _core.MAX_TRANSCRIPT_LENGTH:
        raise OcrError(
            f"a line's transcript may have at most {_core.MAX_TRANSCRIPT_LENGTH} characters, "
            f"not {len(text)}"
        )
    result = _core.align_transcript(native, pixels, text)
    if result.frames_per_char is None:
        raise OcrError(f"the transcript {text!r} does not match the image, which is blank")
    is_too_dense = result.frames_per_char < _MIN_FRAMES_PER_CHAR and len(text) > 3
    if result.alignment is None or (check and is_too_dense):
        raise OcrError(_describe_excess_length(text, _core.recognize_greedily(native, pixels)))
    max_score = _MAX_HANDWRITTEN_MISMATCH_SCORE if native.is_handwritten else _MAX_MISMATCH_SCORE
    if check and (mismatch := result.mismatch).score > max_score:
        raise OcrError(_describe_mismatch(text, mismatch.begin, mismatch.end, mismatch.observed))
    if (
        check
        and not native.is_handwritten
        and (typo := _find_typo(text, result.mismatch.disagreements))
    ):
        end = typo.index + len(typo.transcribed)
        raise OcrError(
            f"{_describe_mismatch(text, typo.index, end, typo.observed)}. If the transcript is "
            "correct, teach it with check=False (--no-check)"
        )
    return SampleLine(pixels, text, result.alignment)


def _find_typo(text: str, disagreements: Sequence[_core.Disagreement]) -> _core.Disagreement | None:
    """Returns a letter or digit that is clearly mistyped or omitted.

    Teaching it would make the model misread that glyph in all similar text.
    """

    def is_typo(entry: _core.Disagreement) -> bool:
        characters = (entry.transcribed + entry.observed).lower()
        # An omission next to the same character is an imprecise alignment.
        neighbors = text[max(entry.index - 2, 0) : entry.index + 2].lower()
        return (
            bool(entry.observed)  # The model skips some unknown glyphs with confidence.
            and characters.isascii()
            and characters.isalnum()
            and entry.probability <= _MAX_TYPO_PROBABILITY
            and entry.familiarity >= _MIN_TYPO_FAMILIARITY
            and entry.legibility >= _MIN_TYPO_LEGIBILITY
            and (bool(entry.transcribed) or characters not in neighbors)
            and not (
                len(characters) == 2 and any({*characters} <= {*g} for g in _SAME_GLYPH_GROUPS)
            )
        )

    if len(disagreements) > _MAX_TYPO_COUNT:
        return None
    return next(filter(is_typo, disagreements), None)


def _describe_excess_length(text: str, recognized: str) -> str:
    index = next((i for i, c in enumerate(recognized) if text[i : i + 1] != c), len(recognized))
    return (
        f"the transcript is too long for the image, which reads {recognized!r}: they diverge at "
        f"character {index + 1}, {text[index:][:40]!r}"
    )


def _describe_mismatch(text: str, begin: int, end: int, observed: str) -> str:
    transcribed = text[begin:end].strip()
    context = f"after {text[:begin].rstrip()[-20:]!r}" if begin else "at its start"
    return (
        f"the transcript does not match the image at character {begin + 1}, {context}: it has "
        f"{repr(transcribed) if transcribed else 'nothing'} where the image shows "
        f"{repr(observed) if observed else 'nothing'}"
    )
