"""Error metrics. Each compares recognized text with the ground truth of one image."""

import itertools
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

_PUNCTUATION_VARIANTS = str.maketrans("“”„‘’`–—−", "\"\"\"'''---")
_MIN_STRING_LENGTH = 3


class ErrorCount(NamedTuple):
    errors: int
    total: int


type Metric = Callable[[str, str], ErrorCount]


def normalize_text(text: str) -> str:
    """Removes what the sets disagree on: quote and dash styles, line breaks, line-end hyphens."""
    text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION_VARIANTS).replace("''", '"')
    return " ".join(re.sub(r"(?<=\w)-[ \t]*\n\s*(?=[a-z])", "", text).split())


def _remove_spaces(text: str) -> str:
    return normalize_text(text).replace(" ", "")


def _keep_alphanumerics(text: str) -> str:
    return re.sub(r"[\W_]", "", normalize_text(text).lower())


def _compare_sequences(recognized: str, truth: str) -> ErrorCount:
    return ErrorCount(Levenshtein.distance(recognized, truth), len(truth))


def _compare_multisets(recognized: Counter[str], truth: Counter[str]) -> ErrorCount:
    """The ratio of the result is 1 - F1."""
    errors = (recognized - truth).total() + (truth - recognized).total()
    return ErrorCount(errors, recognized.total() + truth.total())


def count_character_errors(recognized: str, truth: str) -> ErrorCount:
    """Edit distance, out of the length of the truth."""
    return _compare_sequences(normalize_text(recognized), normalize_text(truth))


def count_unspaced_errors(recognized: str, truth: str) -> ErrorCount:
    """Edit distance without spaces, for scripts that do not separate words."""
    return _compare_sequences(_remove_spaces(recognized), _remove_spaces(truth))


def count_unordered_errors(recognized: str, truth: str) -> ErrorCount:
    """1 - F1 over characters, for pages whose reading order is ambiguous."""
    return _compare_multisets(Counter(_remove_spaces(recognized)), Counter(_remove_spaces(truth)))


def count_word_errors(recognized: str, truth: str) -> ErrorCount:
    """1 - F1 over words and numbers, ignoring case, for truth with unreliable punctuation."""

    def count_words(text: str) -> Counter[str]:
        return Counter(re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", normalize_text(text).lower()))

    return _compare_multisets(count_words(recognized), count_words(truth))


def count_token_errors(recognized: str, truth: str) -> ErrorCount:
    """1 - F1 over the exact strings between spaces."""
    return _compare_multisets(
        Counter(normalize_text(recognized).split()), Counter(normalize_text(truth).split())
    )


def count_field_errors(recognized: str, truth: str) -> ErrorCount:
    """One error unless the whole text is exact."""
    return ErrorCount(int(normalize_text(recognized) != normalize_text(truth)), 1)


def count_crop_errors(recognized: str, truth: str) -> ErrorCount:
    """One error unless the letters and digits match, ignoring case. Standard for scene words."""
    return ErrorCount(int(_keep_alphanumerics(recognized) != _keep_alphanumerics(truth)), 1)


def count_missed_strings(recognized: str, truth: str) -> ErrorCount:
    """The lines of the truth, of three or more letters and digits, that were not recognized."""
    text = _keep_alphanumerics(recognized)
    strings = map(_keep_alphanumerics, truth.splitlines())
    expected = Counter(string for string in strings if len(string) >= _MIN_STRING_LENGTH)
    missed = sum(max(0, count - text.count(string)) for string, count in expected.items())
    return ErrorCount(missed, expected.total())


def count_missed_plates(recognized: str, truth: str) -> ErrorCount:
    """As `count_missed_strings`, but the letter O equals the digit 0."""
    return count_missed_strings(*(text.upper().replace("O", "0") for text in (recognized, truth)))


def count_code_errors(recognized: str, truth: str) -> ErrorCount:
    """1 - F1 over exact lines with their indentation. Inner runs of spaces count as one."""

    def count_lines(text: str) -> Counter[str]:
        lines = filter(str.strip, text.splitlines())
        return Counter(re.sub(r"(?<=\S)\s+", " ", line.rstrip()) for line in lines)

    return _compare_multisets(count_lines(recognized), count_lines(truth))


def count_table_errors(recognized: str, truth: str) -> ErrorCount:
    """1 - F1 over the adjacency relations of ICDAR 2013, for JSON lists of tables.

    A relation joins the text of a cell to that of the next filled cell to its right or below it.
    """

    def count_relations(tables: str) -> Counter[str]:
        relations: Counter[str] = Counter()
        for table in json.loads(tables):
            rows = [[_remove_spaces(cell) for cell in row] for row in table]
            columns = itertools.zip_longest(*rows, fillvalue="")
            for direction, runs in ("right", rows), ("below", columns):
                pairs = (pair for run in runs for pair in itertools.pairwise(filter(None, run)))
                relations.update(f"{first} {direction} {second}" for first, second in pairs)
        return relations

    return _compare_multisets(count_relations(recognized), count_relations(truth))
