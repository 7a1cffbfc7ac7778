"""Finds a word, phrase or regular expression in recognized blocks."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence

from .elements import Block, Span, Word, compute_mean_confidence, merge_boxes
from .validation import normalize_line

# A query character matches every character of its class.
_EQUIVALENCE_CLASSES = ("'‘’", '"“”„', "-‐‑–—−")
# Characters that look alike in many fonts. They match each other only in an uncertain word.
_LOOKALIKE_CLASSES = ("Il1|", "O0")
_MAX_LOOKALIKE_CONFIDENCE = 0.9

# Han, kana and Hangul. Their words and particles are not delimited, and a line may end anywhere.
_CJK_RANGES = r"\u3005-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003ffff"
_CJK_CHAR = re.compile(f"[{_CJK_RANGES}]")
_WORD_CHAR = rf"[^\W{_CJK_RANGES}]"
_WORD_START, _WORD_END = f"(?<!{_WORD_CHAR})", f"(?!{_WORD_CHAR})"

_MINUS = "[-‐‑–−]"
_SEPARATOR = "[-‐‑–−.,:/'’]"  # Joins digits to one number, time, date or range.
_CURRENCY = "[$€£¥]"
_NOT_NEGATIVE = f"(?<!{_WORD_START}{_MINUS})"
_NOT_FRACTION = r"(?<!(?<![\w.])\.)"
_NUMBER_START = (
    rf"{_WORD_START}(?<!\d{_SEPARATOR}){_NOT_FRACTION}{_NOT_NEGATIVE}(?<!{_MINUS}{_CURRENCY})"
)
_NO_TRAILING_MINUS = rf"(?!(?<=[.,]\d\d){_MINUS}(?!\w))"
_NUMBER_END = rf"{_WORD_END}(?!{_SEPARATOR}\d){_NO_TRAILING_MINUS}"


def find_matches(
    blocks: Sequence[Block], query: str | re.Pattern[str], match_case: bool
) -> list[Span]:
    if isinstance(query, re.Pattern):
        return [span for block in blocks for span in _iter_matches(block, query)]
    phrase = normalize_line(query)
    if not phrase:
        raise ValueError(f"query must not be empty or only whitespace, got {query!r}")
    pattern = _compile_phrase(phrase, match_case)
    return find_matches(blocks, pattern, match_case) or [
        span for block in blocks for span in _iter_lookalike_matches(block, phrase, pattern)
    ]


def _compile_phrase(phrase: str, match_case: bool) -> re.Pattern[str]:
    """Returns a pattern that matches `phrase` as whole words and numbers."""
    body = _make_char_pattern(phrase[0])
    for previous, char in itertools.pairwise(phrase):
        may_break = _CJK_CHAR.match(previous) and _CJK_CHAR.match(char)
        body += (r"\s?" if may_break else "") + _make_char_pattern(char)
    if phrase[0].isdecimal():
        before = _NUMBER_START
    elif re.match(rf"{_CURRENCY}\d", phrase):
        before = _NOT_NEGATIVE
    elif re.match(rf"{_SEPARATOR}\d", phrase):
        before = r"(?<!\d)"
    else:
        before = _WORD_START if re.match(_WORD_CHAR, phrase) else ""
    if phrase[-1].isdecimal():
        after = _NUMBER_END
    else:
        after = _WORD_END if re.match(_WORD_CHAR, phrase[-1]) else ""
    return re.compile(before + body + after, 0 if match_case else re.IGNORECASE)


def _make_char_pattern(char: str) -> str:
    if char == " ":
        return r"\s"
    return next((f"[{chars}]" for chars in _EQUIVALENCE_CLASSES if char in chars), re.escape(char))


def _iter_lookalike_matches(block: Block, phrase: str, pattern: re.Pattern[str]) -> Iterator[Span]:
    """Matches the text in which uncertain words are replaced by a lookalike from `phrase`."""
    query_words = re.findall(r"\w+", phrase)
    parts, offset = [], 0
    for word in (word for line in block.lines for word in line.words):
        end = offset + len(word.text)
        parts += [_select_lookalike(word, query_words, pattern.flags), block.text[end : end + 1]]
        offset = end + 1
    if (text := "".join(parts)) != block.text:
        yield from _iter_matches(block, pattern, text)


def _select_lookalike(word: Word, query_words: list[str], flags: int) -> str:
    """Returns the text or alternative of `word` that contains the most of `query_words`."""
    if word.confidence > _MAX_LOOKALIKE_CONFIDENCE:
        return word.text
    candidates = [text for text in word.alternatives if _is_lookalike(text, word.text)]
    return max(
        [word.text, *candidates],
        key=lambda text: sum(bool(re.search(rf"\b{part}\b", text, flags)) for part in query_words),
    )


def _is_lookalike(first: str, second: str) -> bool:
    return len(first) == len(second) and all(
        one == other or any(one in chars and other in chars for chars in _LOOKALIKE_CLASSES)
        for one, other in zip(first, second, strict=True)
    )


def _iter_matches(block: Block, pattern: re.Pattern[str], text: str = "") -> Iterator[Span]:
    """Searches `text`, which by default is the block's and otherwise has the same word offsets."""
    words = [word for line in block.lines for word in line.words]
    offsets = [0, *itertools.accumulate(len(word.text) + 1 for word in words)]
    for match in pattern.finditer(text or block.text):
        start, end = match.span()
        word_indices = range(bisect.bisect(offsets, start) - 1, bisect.bisect_left(offsets, end))
        spans = [
            span
            for i in word_indices
            for span in _slice_word(words[i], max(start - offsets[i], 0), end - offsets[i])
        ]
        if spans:
            confidence = compute_mean_confidence(spans)
            yield Span(block.text[start:end], merge_boxes(spans), confidence, block.page)


def _slice_word(word: Word, start: int, end: int) -> list[Span]:
    return [word] if start == 0 and end >= len(word.text) else [*word.chars[start:end]]
