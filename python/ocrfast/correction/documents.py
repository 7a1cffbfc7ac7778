"""Plain text documents with gaps, and detection of a document's format."""

import bisect
import re
from collections.abc import Sequence

from ..lexicon import GAP
from .gaps import GappedDocument, SuppliedText, iter_supplied_runs
from .limits import validate_text
lazy from .tei import TeiDocument

_LINE_INDENT = r"(?<![^\r\n\f])\ufeff?[ \t]*"
# A declaration, processing instruction, comment or start tag.
_XML_START = re.compile(
    r"\ufeff?\s*+<(\?\w|!DOCTYPE\b|!--|[^\W\d][\w:.-]*+(\s++[\w:.-]++\s*+=|\s*+/?>))"
)


def parse_document(source: str, marks: tuple[str, str] = ("[", "]")) -> GappedDocument:
    """Parse TEI XML or plain text. In plain text, `marks` will enclose the supplied characters."""
    validate_text("document", source)
    return TeiDocument(source) if _XML_START.match(source) else PlainDocument(source, marks)


class PlainDocument:
    def __init__(self, source: str, marks: tuple[str, str]) -> None:
        self._source = source
        self._opening_delimiter, self._closing_delimiter = marks[0], marks[1]
        # An isolated • at the start of a line is a list bullet.
        self.text = re.sub(rf"({_LINE_INDENT}){GAP}(?!\S)", r"\1 ", source)
        self._line_ends = [match.end() for match in re.finditer(r"\r\n?|\n", source)]

    def get_line_number(self, offset: int) -> int:
        return bisect.bisect(self._line_ends, offset) + 1

    def would_erase_gap(self, offset: int, supplied: Sequence[str]) -> bool:
        return not all(supplied)

    def apply_completions(self, supplied: SuppliedText) -> str:
        line_starts = {match.end() for match in re.finditer(f"{_LINE_INDENT}(?={GAP})", self.text)}
        chunks, copied_end = [], 0
        for start, end, replacement in iter_supplied_runs(self.text, supplied):
            if not replacement and start in line_starts:  # A bullet with no space before its word.
                continue
            chunks.append(self._source[copied_end:start])
            chunks += [self._opening_delimiter, replacement, self._closing_delimiter]
            copied_end = end
        return "".join([*chunks, self._source[copied_end:]])
