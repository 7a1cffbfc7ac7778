"""TEI XML in which <gap> denotes missing characters, as in Text Creation Partnership texts."""

from collections import Counter
from collections.abc import Iterator, Sequence
lazy from xml.sax.saxutils import escape, quoteattr

from .gaps import SuppliedText, iter_supplied_runs
from .tei_text import GapElement, TextExtractor

# The attributes of <gap> that <supplied> lacks, or that would be false there: `resp`, `cert`,
# `source` and `evidence` would attribute the completion to the transcriber.
_DROPPED_ATTRIBUTES = frozenset(
    "agent atleast atmost cert confidence desc disp dur evidence extent hand max min precision "
    "quantity resp scope source unit".split()
)


class TeiDocument:
    """Edits the bytes of the source, so that everything but the filled gaps is preserved."""

    def __init__(self, source: str) -> None:
        self._source = source.encode(errors="surrogatepass")
        chunks = TextExtractor(self._source).extract_chunks()
        self.text = "".join(chunk.text for chunk in chunks)
        self._gaps: list[GapElement] = []
        self._gap_indices_by_offset: dict[int, int] = {}
        offset = 0
        for text, gap in chunks:
            if gap:
                offsets = range(offset, offset + len(text))
                self._gap_indices_by_offset |= dict.fromkeys(offsets, len(self._gaps))
                self._gaps.append(gap)
            offset += len(text)

    def get_line_number(self, offset: int) -> int:
        while offset not in self._gap_indices_by_offset and offset < len(self.text):
            offset += 1
        return self._gaps[self._gap_indices_by_offset[offset]].line_number

    def would_erase_gap(self, offset: int, supplied: Sequence[str]) -> bool:
        return not all(text for _, text in self._iter_replacements({offset: supplied}))

    def apply_completions(self, supplied: SuppliedText) -> str:
        chunks, copied_end = [], 0
        for gap, text in sorted(self._iter_replacements(supplied), key=lambda pair: pair[0].start):
            chunks += [self._source[copied_end : gap.start], _format_supplied_element(gap, text)]
            copied_end = gap.end
        return b"".join([*chunks, self._source[copied_end:]]).decode(errors="surrogatepass")

    def _iter_replacements(self, supplied: SuppliedText) -> Iterator[tuple[GapElement, str]]:
        """Divides the text of each run of gaps among the run's adjacent elements.

        Each takes as many characters as its extent, but leaves one for each later element if
        possible. The last takes the remainder.
        """
        for start, end, text in iter_supplied_runs(self.text, supplied):
            extents = Counter(self._gap_indices_by_offset[offset] for offset in range(start, end))
            for position, (index, extent) in enumerate(extents.items(), start=1):
                later_count = len(extents) - position
                length = max(min(extent, len(text) - later_count), 1) if later_count else len(text)
                yield self._gaps[index], text[:length]
                text = text[length:]


def _format_supplied_element(gap: GapElement, text: str) -> bytes:
    prefix, colon, local_name = gap.name.rpartition(":")
    name = prefix + colon + ("SUPPLIED" if local_name.isupper() else "supplied")
    attributes = {
        key: value
        for key, value in gap.attributes.items()
        if key.lower() not in _DROPPED_ATTRIBUTES
    }
    if "DESC" in gap.attributes:  # The Text Creation Partnership's name for the reason.
        attributes.setdefault("REASON", gap.attributes["DESC"])
    start_tag = " ".join([name, *(f"{k}={quoteattr(value)}" for k, value in attributes.items())])
    return f"<{start_tag}>{escape(text)}</{name}>".encode()
