"""Extracts the running text of TEI XML (P5, P4, or the Text Creation Partnership's own schema)."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.parsers import expat
lazy from html.entities import html5

from .._core import MAX_GAP_COUNT
from ..errors import OcrError
from ..lexicon import GAP
from .gaps import OMISSION, UNKNOWN_TEXT
from .limits import MAX_TEXT_LENGTH

_MAX_DEPTH = 256  # Of nested elements.

# All element and attribute names are compared in lowercase.
# Elements whose children are alternative readings of one passage.
_ALTERNATION_ELEMENTS = frozenset(["choice", "subst", "app"])
_PREFERRED_READINGS = frozenset(["corr", "reg", "expan", "lem"])
# Elements whose text the author or the editor has rejected.
_REJECTED_ELEMENTS = frozenset(["del", "surplus"])
# Elements whose text is not part of the sentence that they interrupt.
_OUT_OF_FLOW_ELEMENTS = frozenset("figdesc fw header index metamark note teiheader".split())
_BREAK_ELEMENTS = frozenset(["cb", "gb", "lb", "milestone", "pb"])
_SEPARATE_FLOW_ELEMENTS = _ALTERNATION_ELEMENTS | _REJECTED_ELEMENTS | _OUT_OF_FLOW_ELEMENTS
# Elements that may start or end inside a word. Any other element ends a line of the running text.
_INLINE_ELEMENTS = frozenset(
    "abbr above add addspan am anchor below c cb corr damage damagespan delspan emph ex expan "
    "foreign g gb handshift hi lem m milestone mod name orig pb pc persname placename ptr rdg ref "
    "reg restore retrace seg sic sub sup supplied unclear".split()
).union(_ALTERNATION_ELEMENTS, _REJECTED_ELEMENTS)
# The reasons for omitting text that is legible, or that does not consist of letters.
_DELIBERATE_REASON = re.compile(
    "editorial|sampl|irrelevant|redact|censor|anonym|priva|confidential|copyright|duplicate|blank"
    "|symbol|foreign|math|music",
    re.IGNORECASE,
)
_CHAR_EXTENT = re.compile(r"(\d{1,9})\+? *(?:letters?|char(?:acter)?s?)", re.IGNORECASE)
_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_HYPHENS = tuple("-\u2010\u00ad¬⸗")
_TCP_LINE_END_HYPHEN = re.compile("[∣¦] ?")


class GapElement(NamedTuple):
    start: int  # Byte offsets in the source.
    end: int
    line_number: int
    name: str  # As written, with any namespace prefix.
    attributes: dict[str, str]


class Chunk(NamedTuple):
    """A part of the running text, and the element that it represents if it is a placeholder."""

    text: str
    gap: GapElement | None = None


_BLOCK_BOUNDARY, _LINE_BREAK = Chunk("\n"), Chunk(" \n")


class _OpenElement(NamedTuple):
    is_inline: bool
    is_glyph: bool  # If it is empty, it refers to a character that is declared elsewhere.
    character_count: int  # Of the document up to its content.


@dataclass
class _Flow:
    """A sequence of text: the main text, a note, or one alternative reading."""

    element: str = ""
    depth: int = 0  # Of that element.
    chunks: list[Chunk] = field(default_factory=list)
    readings: list[_Flow] = field(default_factory=list)  # The children of an alternation element.
    continues_word: bool = False  # A word is hyphenated here, so skip leading whitespace.

    def append_chunk(self, chunk: Chunk) -> None:
        if self.continues_word and chunk is not _BLOCK_BOUNDARY:
            chunk = chunk._replace(text=chunk.text.lstrip())
        if chunk.text:
            self.chunks.append(chunk)
            self.continues_word = False

    def join_word(self) -> None:
        """Removes the whitespace and the hyphen before a break inside a word."""
        if self.continues_word:
            return
        self.continues_word = True
        while self.chunks and (last := self.chunks[-1]) is not _BLOCK_BOUNDARY and not last.gap:
            text = self.chunks.pop().text.rstrip()
            if text:
                self.chunks.append(Chunk(text[:-1] if text.endswith(_HYPHENS) else text))
                return

    def has_gap(self) -> bool:
        return any(chunk.gap for chunk in self.chunks)


class TextExtractor:
    """Extracts the running text of one document. Out-of-flow text follows the main text."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._flows = [_Flow()]
        self._out_of_flow_chunks: list[Chunk] = []
        self._open_elements: list[_OpenElement] = []
        self._open_gap: GapElement | None = None
        self._gap_depth = 0
        self._character_count = 0
        self._is_tcp_schema = False

    def extract_chunks(self) -> list[Chunk]:
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler = self._handle_start_tag
        parser.EndElementHandler = self._handle_end_tag
        parser.CharacterDataHandler = self._handle_text
        parser.SkippedEntityHandler = self._handle_undeclared_entity
        parser.ExternalEntityRefHandler = self._handle_external_entity
        parser.buffer_text = True
        try:
            parser.Parse(self._source, True)
        except expat.ExpatError as error:
            cause = expat.errors.messages[error.code]
            raise OcrError(f"malformed XML on line {error.lineno}: {cause}") from None
        finally:
            del self._parser  # Breaks the reference cycle through the handlers.
        return self._flows[0].chunks + self._out_of_flow_chunks

    def _handle_start_tag(self, name: str, attributes: dict[str, str]) -> None:
        element, flow = name.rpartition(":")[2].lower(), self._flows[-1]
        values = {key.lower(): value for key, value in attributes.items()}
        joins_word = values.get("break") == "no" or "EOL" in values.get("ref", "")
        is_inline = joins_word or (element in _INLINE_ELEMENTS and values.get("break") != "yes")
        self._count_characters(1)
        is_glyph = element == "g" and not joins_word
        self._open_elements.append(
            _OpenElement(is_inline or element == "lb", is_glyph, self._character_count)
        )
        depth = len(self._open_elements)
        if depth == 1:
            self._is_tcp_schema = element in ("ets", "eebo")
        if depth > _MAX_DEPTH:
            raise OcrError(
                f"the XML on line {self._parser.CurrentLineNumber} is nested more than "
                f"{_MAX_DEPTH} elements deep"
            )
        if self._open_gap:
            return
        is_reading = flow.element in _ALTERNATION_ELEMENTS and element not in _BREAK_ELEMENTS
        if element == "gap":
            start, line_number = self._parser.CurrentByteIndex, self._parser.CurrentLineNumber
            self._open_gap = GapElement(start, start, line_number, name, attributes)
            self._gap_depth = depth
        if is_reading or element in _SEPARATE_FLOW_ELEMENTS:
            self._flows.append(_Flow(element, depth))
        elif joins_word:
            flow.join_word()
        elif element == "lb":
            flow.append_chunk(_LINE_BREAK)
        elif not is_inline and element != "gap":
            flow.append_chunk(_BLOCK_BOUNDARY)

    def _handle_end_tag(self, _name: str) -> None:
        depth, element = len(self._open_elements), self._open_elements.pop()
        flow = self._flows[-1]
        if self._open_gap:
            if depth > self._gap_depth:
                return
            flow.append_chunk(self._close_gap(self._open_gap))
            self._open_gap = None
        elif element.is_glyph and element.character_count == self._character_count:
            flow.append_chunk(Chunk(UNKNOWN_TEXT))
        elif not element.is_inline and flow.depth != depth:
            flow.append_chunk(_BLOCK_BOUNDARY)
        if flow.depth == depth:
            self._merge_flow(self._flows.pop(), self._flows[-1])

    def _close_gap(self, gap: GapElement) -> Chunk:
        # An element in an entity's replacement text has no position that could be edited.
        if not self._source.startswith(b"<", gap.start):
            return Chunk(OMISSION, gap)
        end = _find_tag_end(self._source, gap.start)
        if self._source[end - 2 : end] != b"/>":
            end = _find_tag_end(self._source, self._parser.CurrentByteIndex)
        return Chunk(_get_placeholder(gap.attributes), gap._replace(end=end))

    def _merge_flow(self, flow: _Flow, parent: _Flow) -> None:
        if flow.readings:
            flow.chunks = self._select_reading(flow).chunks
        if flow.element in _OUT_OF_FLOW_ELEMENTS:
            self._out_of_flow_chunks += [_BLOCK_BOUNDARY, *flow.chunks]
        elif flow.element in _REJECTED_ELEMENTS:
            self._keep_gaps_of_reading(flow)
        elif parent.element in _ALTERNATION_ELEMENTS:
            parent.readings.append(flow)
        else:
            for chunk in flow.chunks:
                parent.append_chunk(chunk)

    def _select_reading(self, alternation: _Flow) -> _Flow:
        """Prefers the reading that has gaps to fill, and then the editor's one."""
        readings = alternation.readings
        if alternation.element == "subst":  # Its additions are consecutive, not alternatives.
            return _Flow(chunks=[chunk for reading in readings for chunk in reading.chunks])
        selected = max(readings, key=lambda r: (r.has_gap(), r.element in _PREFERRED_READINGS))
        for reading in readings:
            if reading is not selected:
                self._keep_gaps_of_reading(reading)
        return selected

    def _keep_gaps_of_reading(self, reading: _Flow) -> None:
        """Moves a reading that has gaps out of the flow. It may start or end inside a word."""
        if reading.has_gap():
            chunks = [Chunk(f"\n{UNKNOWN_TEXT}"), *reading.chunks, Chunk(UNKNOWN_TEXT)]
            self._out_of_flow_chunks += chunks

    def _handle_text(self, text: str) -> None:
        self._count_characters(len(text))
        if self._open_gap or self._flows[-1].element in _ALTERNATION_ELEMENTS:
            return
        # In TEI only an element is a gap. A • in character data is a printed symbol.
        text = re.sub(f"[{GAP}{OMISSION}〈]", "·", re.sub(r"\s+", " ", text))
        first, *others = _TCP_LINE_END_HYPHEN.split(text) if self._is_tcp_schema else [text]
        self._flows[-1].append_chunk(Chunk(first))
        for part in others:
            self._flows[-1].join_word()
            self._flows[-1].append_chunk(Chunk(part))

    def _handle_undeclared_entity(self, name: str, is_parameter_entity: bool) -> None:
        """Its declaration is in an external DTD, which usually has the standard ISO names."""
        if not is_parameter_entity:
            self._handle_text(html5.get(f"{name};", UNKNOWN_TEXT))

    def _handle_external_entity(self, *_identifiers: str | None) -> int:
        """External files are never opened."""
        self._handle_text(UNKNOWN_TEXT)
        return 1

    def _count_characters(self, count: int) -> None:
        self._character_count += count
        if self._character_count > MAX_TEXT_LENGTH:
            raise OcrError(
                f"the document's entities expand to more than {MAX_TEXT_LENGTH:,} characters"
            )


def _find_tag_end(source: bytes, start: int) -> int:
    tag = _TAG.match(source, start)
    assert tag, "expat parsed a tag at this offset"
    return tag.end()


def _get_placeholder(attributes: dict[str, str]) -> str:
    """Returns one • per missing character, or ◊ for words, lines and any other omission."""
    values = {key.lower(): value for key, value in attributes.items()}
    if _DELIBERATE_REASON.search(f"{values.get('reason', '')} {values.get('desc', '')}"):
        return OMISSION
    quantity = values.get("quantity") or values.get("extent", "")
    if extent := _CHAR_EXTENT.fullmatch(f"{quantity} {values.get('unit', '')}".strip()):
        count = int(extent[1])
    else:
        count = 0 if quantity else values.get("disp", "").count(GAP)
    return GAP * min(count, MAX_GAP_COUNT + 1) or OMISSION
