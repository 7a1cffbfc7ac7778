"""Builds the shipped English lexicon from word lists and prose."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from ..lexicon import Lexicon

WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_MID_SENTENCE_WORD = re.compile(rf"(?<=[a-z,] ){WORD.pattern}")

# Counts are per billion words.
_PROSE_WEIGHT, _WEB_WEIGHT = 0.6e9, 0.4e9
_COMMON_BASE_COUNT, _RARE_BASE_COUNT = 60, 12
# A word that is in no word list needs this many occurrences in the prose.
_MIN_UNLISTED_COUNT = 4


def build_english_lexicon(
    prose: str,
    web_counts: Mapping[str, int],
    common_words: Iterable[str],
    rare_words: Iterable[str],
) -> Lexicon:
    """Store each word once, in its usual case. Possessives are omitted: lookups strip the 's."""
    prose = prose.replace("’", "'")
    prose_counts = Counter(WORD.findall(prose.lower()))
    counts: dict[str, float] = {}
    cased_words: dict[str, str] = {}
    for words, base_count in ((rare_words, _RARE_BASE_COUNT), (common_words, _COMMON_BASE_COUNT)):
        for word in words:
            if WORD.fullmatch(word) and not word.endswith("'s"):
                key = word.lower()
                counts[key] = base_count
                cased_words[key] = max(word, cased_words.get(key, word))  # Prefers lowercase.

    prose_total, web_total = prose_counts.total(), sum(web_counts.values())
    for word, count in prose_counts.items():
        if word in counts or (count >= _MIN_UNLISTED_COUNT and word.isascii()):
            counts[word] = counts.get(word, 0) + _PROSE_WEIGHT * (count - 0.5) / prose_total
    for word, count in web_counts.items():
        if word in counts:
            counts[word] += _WEB_WEIGHT * count / web_total

    cased_counts: Counter[str] = Counter(_MID_SENTENCE_WORD.findall(prose))
    for word, count in reversed(cased_counts.most_common()):
        key = word.lower()
        if key not in cased_words or count > 30 * (cased_counts[key] + 1):
            cased_words[key] = word
    # The counts are accurate to two significant digits at best, and compress better when rounded.
    return Lexicon(
        {cased_words.get(key, key): round(float(f"{count:.1e}")) for key, count in counts.items()}
    )
