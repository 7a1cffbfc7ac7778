"""Rejoins the words that were hyphenated at the end of a line."""

import itertools
import re
from collections.abc import Sequence

from .. import _core
from ..lexicon import load_english_lexicon

_FIRST_PART = re.compile(r"(?<![^\W\d_])([^\W\d_]+)[-‐¬\xad]$")
_SECOND_PART = re.compile(r"[^\W\d_]+")
# After "first-" or "Ein-", these begin a suspended compound rather than the rest of the word.
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder"})


def join_hyphenated(first: str, second: str) -> str | None:
    """Returns the word that a hyphen at the end of `first` divides, or None if there is none.

    The hyphen is kept in a compound, such as "well-known" or "COVID-19".
    """
    head = _FIRST_PART.search(first)
    if not head or not second[:1].isalnum():
        return None
    tail = _SECOND_PART.match(second)
    if not tail or (second[0].isupper() and not (head[1].isupper() and tail[0].isupper())):
        return first + second
    lexicon = load_english_lexicon()
    left, right = head[1].lower(), tail[0].lower()
    if left + right in lexicon:
        return first[:-1] + second
    if second in _CONJUNCTIONS:
        return None
    is_compound = len(left) > 1 and len(right) > 2 and left in lexicon and right in lexicon
    return first + second if is_compound else first[:-1] + second


def join_lines(lines: Sequence[str]) -> str:
    """Returns the lines of a paragraph as one, without the hyphens that divide words."""
    parts = list(lines[:1])
    for previous, line in itertools.pairwise(lines):
        last_word, first_word = previous.rpartition(" ")[2], line.partition(" ")[0]
        word = join_hyphenated(last_word, first_word)
        if word is None:
            parts.append(" " + line if _core.needs_space(previous[-1:], line[:1]) else line)
        else:
            if len(word) < len(last_word) + len(first_word):
                parts[-1] = parts[-1][:-1]
            parts.append(line)
    return "".join(parts)
