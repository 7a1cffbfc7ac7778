"""The notation for gaps, and the interface of a document that contains them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from ..lexicon import GAP

GAP_RUN = re.compile(f"{GAP}+")
OMISSION = "◊"  # Missing text that is not a known number of illegible characters.
UNKNOWN_TEXT = "\ufffd"  # Text that is in the source but cannot be resolved, such as an entity.
MISSING_SPAN = re.compile(f"{OMISSION}|〈…〉")

# The text for each run of gaps in a word, by the word's offset in the running text.
type SuppliedText = Mapping[int, Sequence[str]]


class GappedDocument(Protocol):
    text: str  # The running text, with one • per missing character.

    def get_line_number(self, offset: int) -> int:
        """Return the 1-based source line of the word with gaps that starts at `offset`."""

    def would_erase_gap(self, offset: int, supplied: Sequence[str]) -> bool:
        """Return whether filling the word at `offset` would replace a gap with nothing."""

    def apply_completions(self, supplied: SuppliedText) -> str:
        """Return the source with the gaps of the given words filled."""


def iter_supplied_runs(text: str, supplied: SuppliedText) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and replacement of each filled run of gaps, in order."""
    for start in sorted(supplied):
        for replacement, run in zip(supplied[start], GAP_RUN.finditer(text, start), strict=False):
            yield run.start(), run.end(), replacement
