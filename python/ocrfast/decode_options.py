"""Validates, compiles and caches the options of `recognize` that control decoding."""

import functools
import re
from collections.abc import Iterable, Mapping

from . import _core
from .languages import ENGLISH_TAG, normalize_languages
from .lexicon import Lexicon, load_english_lexicon
from .validation import normalize_line, normalize_unicode
lazy from .patterns import build_automaton, validate_pattern

MAX_CHOICE_CHARACTERS = 10_000_000
_MAX_SMALL_LIST_SIZE = 10_000  # Choices, or words of a lexicon.

type Pattern = str | re.Pattern[str]
type Words = Lexicon | Mapping[str, float] | Iterable[str]
# The confidence weights without and with the English lexicon, or () for an uncalibrated model.
type Calibration = tuple[tuple[float, ...], ...]


def build_lexicon(words: Words) -> Lexicon:
    """Returns a cached lexicon. An entry such as "New York" counts as its separate words."""
    if isinstance(words, Lexicon):
        return words
    if isinstance(words, str):
        raise TypeError(
            f"lexicon must be a Lexicon or a collection of words, not one string: {words[:40]!r}"
        )
    # Each call hashes and compares the key, which is ten times faster for flat tuples than pairs.
    counts = tuple(words.values()) if isinstance(words, Mapping) else None
    return _build_cached_lexicon(tuple(words), counts)


@functools.lru_cache(maxsize=8)
def _build_cached_lexicon(entries: tuple[str, ...], counts: tuple[float, ...] | None) -> Lexicon:
    word_counts: dict[str, float] = {}
    for entry, count in zip(entries, counts or [1] * len(entries), strict=True):
        for word in normalize_unicode(entry).split():
            word_counts[word] = word_counts.get(word, 0) + count
    return Lexicon(word_counts)


def build_decode_options(
    alphabet: str,
    *,
    calibration: Calibration = (),
    is_handwritten: bool = False,
    model_lexicon: Lexicon | None = None,
    expected_text: str = "",
    allow: Iterable[str] | None = None,
    pattern: Pattern | None = None,
    choices: Iterable[str] | None = None,
    correct: bool = True,
    lexicon: Words | None = None,
    languages: Iterable[str] | None = None,
) -> _core.DecodeOptions:
    """The first five parameters describe the model; the others are those of `recognize`."""
    if isinstance(choices, str):
        raise TypeError(f"choices must be a collection of lines, not one string: {choices[:40]!r}")
    user_lexicon = None
    if correct:
        user_lexicon = model_lexicon if lexicon is None else build_lexicon(lexicon)
    lines = None if choices is None else tuple(choices)
    is_large = max(len(lines or ()), len(user_lexicon or ())) > _MAX_SMALL_LIST_SIZE
    return (_compile_large_options if is_large else _compile_small_options)(
        alphabet,
        calibration,
        is_handwritten,
        None if allow is None else "".join(allow),
        pattern,
        lines,
        bool(correct),
        user_lexicon,
        normalize_languages(languages),
        expected_text,
    )


def _compile_options(
    alphabet: str,
    calibration: Calibration,
    is_handwritten: bool,
    allow: str | None,
    pattern: Pattern | None,
    choices: tuple[str, ...] | None,
    correct: bool,
    lexicon: Lexicon | None,
    languages: tuple[str, ...],
    expected_text: str,
) -> _core.DecodeOptions:
    if allow is not None:
        allow = normalize_unicode(allow)
        if set(allow.replace(" ", "")).isdisjoint(_add_equivalent_characters(alphabet)):
            raise ValueError(f"allow has no character that the model can read: {allow[:40]!r}")
    automaton = _compile_automaton(pattern, choices, alphabet)
    uses_english = correct and lexicon is None and automaton is None and not is_handwritten
    if languages and ENGLISH_TAG not in languages:
        uses_english = False
    if not languages and re.search("[\u0100-\u024f\u1e00-\u1eff]", "".join(choices or ())):
        # Only the second stage tells a choice with extended Latin letters from one without.
        languages = tuple(tag for tag in _core.list_language_tags() if tag != ENGLISH_TAG)
    if uses_english:
        lexicon = load_english_lexicon()
    return _core.DecodeOptions(
        lexicon=None if lexicon is None else lexicon.native,
        is_language_lexicon=uses_english,
        allowed_characters=allow or "",
        automaton=automaton,
        calibration=calibration[uses_english] if calibration else None,
        languages=languages,
        expected_text=expected_text,
    )


# A long list compiles to megabytes, and a caller may pass a new one on each call.
_compile_small_options = functools.lru_cache(maxsize=64)(_compile_options)
_compile_large_options = functools.lru_cache(maxsize=4)(_compile_options)


def _compile_automaton(
    pattern: Pattern | None, choices: tuple[str, ...] | None, alphabet: str
) -> _core.Automaton | None:
    alphabet = _add_equivalent_characters(alphabet)
    if choices is None:
        return None if pattern is None else build_automaton(validate_pattern(pattern), alphabet)
    char_count = sum(map(len, choices))
    if not choices or char_count > MAX_CHOICE_CHARACTERS:
        raise ValueError(
            f"choices must have 1 to {MAX_CHOICE_CHARACTERS:,} characters in total, "
            f"not {char_count:,}"
        )
    lines = [normalize_line(choice) for choice in choices]
    characters = set("".join(lines))
    # Such a choice could never match, and its image would match the most similar other choice.
    if unreadable := characters.difference(alphabet, " \0"):
        line = next(line for line in lines if not unreadable.isdisjoint(line))
        character = next(character for character in line if character in unreadable)
        raise ValueError(
            f"choices contains {line[:40]!r}, but the model cannot read {character!r}; "
            "remove that choice, or teach the character"
        )
    if pattern is None:
        return _core.Automaton.from_choices(lines)
    automaton = build_automaton(validate_pattern(pattern), "".join(characters))
    return _core.Automaton.from_choices(lines, automaton)


def _add_equivalent_characters(alphabet: str) -> str:
    """Adds the other forms of the apostrophes, quotation marks and dashes in `alphabet`."""
    return alphabet + "".join(
        characters
        for characters in _core.list_equivalence_classes()
        if any(character in alphabet for character in characters)
    )
