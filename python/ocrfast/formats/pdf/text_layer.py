"""Writes invisible text over the words of a page.

The font has one glyph, a rectangle, to which every character maps. Its ToUnicode table alone
carries the text, so it works for every script.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pikepdf
from pikepdf import Array, Dictionary, Matrix, Name

from ... import _core
from ...elements import Page
from ..escaping import replace_unsafe_chars

type Rectangle = tuple[float, float, float, float]

_FONT_PATH = Path(__file__).with_name("rectangle.ttf")  # From tools/generate_pdf_font.py.
_FONT_NAME = Name("/OcrfastInvisible")
_GLYPH_WIDTH, _ASCENT, _DESCENT = 500, 800, -200  # In thousandths of the font size.
_MIN_WORD_GAP = 0.22  # In font sizes. Poppler ignores the space between closer words.
_MAX_CODE_COUNT = 0xFFFE
_CMAP_SECTION_SIZE = 100
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{sections}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class TextLayer:
    """The font that the text of `pages` needs, in `pdf`."""

    def __init__(self, pdf: pikepdf.Pdf, pages: Sequence[Page]) -> None:
        characters = sorted(set(" ").union(*(page.native.join_text() for page in pages)))
        if len(characters) > _MAX_CODE_COUNT:
            raise ValueError(
                f"the text has {len(characters):,} distinct characters: the limit of a PDF is "
                f"{_MAX_CODE_COUNT:,}"
            )
        self._codes = {ord(char): f"{code:04X}" for code, char in enumerate(characters, 1)}
        self._font = _make_font(pdf, characters)

    def add_page(
        self, pdf_page: pikepdf.Page, page: Page, text_boxes: Sequence[Rectangle] = ()
    ) -> None:
        """Omits the words within `text_boxes`, where `pdf_page` already has text."""
        matrix = _compute_pixel_matrix(pdf_page, *page.box[2:])
        operations = list(self._format_words(page, _find_covered_words(page, matrix, text_boxes)))
        if not operations:
            return
        name = pdf_page.add_resource(self._font, Name.Font, self._find_unused_name(pdf_page))
        transform = " ".join(f"{value:.8f}" for value in matrix.shorthand)
        content = "\n".join([f"q {transform} cm BT 3 Tr {name} 1 Tf", *operations, "ET Q\n"])
        # Before the existing content, the graphics state is known.
        pdf_page.contents_add(content.encode(), prepend=True)

    def _find_unused_name(self, pdf_page: pikepdf.Page) -> Name:
        """Pages may share their resources, which may have the font of an earlier run."""
        fonts = pdf_page.resources.get("/Font", Dictionary())
        names = (Name(f"/Ocr{index}") for index in itertools.count())
        return next(n for n in names if n not in fonts or fonts[n].objgen == self._font.objgen)

    def _format_words(self, page: Page, is_covered: Sequence[bool]) -> Iterator[str]:
        records, frames = page.native.list_words(), _core.compute_word_frames(page.native)
        for index, (record, is_omitted) in enumerate(zip(records, is_covered, strict=True)):
            if is_omitted or not record.text:
                continue
            x, y, advance_x, advance_y, em_x, em_y, is_slanted = frames[index]
            scale = 1000 / (_GLYPH_WIDTH * len(record.text))
            if index + 1 < len(records) and records[index + 1].line_index == record.line_index:
                scale *= _compute_narrowing(frames[index], frames[index + 1])
            matrix = f"{advance_x * scale:.3f} {advance_y * scale:.3f} {em_x:.2f} {em_y:.2f}"
            position, codes = f"{matrix} {x:.2f} {y:.2f} Tm", record.text.translate(self._codes)
            space = self._codes[ord(" ")]
            if is_slanted:  # Poppler would split the word wherever its baseline has moved.
                span = f"/Span << /ActualText <FEFF{_encode_utf16(record.text)}> >> BDC"
                yield f"{position} {span} <{codes}> Tj EMC <{space}> Tj"
            else:
                yield f"{position} <{codes}{space}> Tj"


def _compute_narrowing(frame: Sequence[float], next_frame: Sequence[float]) -> float:
    """Returns the factor for a word's width that leaves _MIN_WORD_GAP before the next word."""
    x, y, advance_x, advance_y, em_x, em_y, _ = frame
    width = math.hypot(advance_x, advance_y)
    distance = ((next_frame[0] - x) * advance_x + (next_frame[1] - y) * advance_y) / width
    return min(max((distance - _MIN_WORD_GAP * math.hypot(em_x, em_y)) / width, 0.5), 1)


def _encode_utf16(text: str) -> str:
    return replace_unsafe_chars(text).encode("utf-16-be").hex()


def _make_font(pdf: pikepdf.Pdf, characters: Sequence[str]) -> pikepdf.Object:
    entries = [f"<{code:04X}> <{_encode_utf16(char)}>" for code, char in enumerate(characters, 1)]
    sections = "\n".join(
        "\n".join([f"{len(section)} beginbfchar", *section, "endbfchar"])
        for section in itertools.batched(entries, _CMAP_SECTION_SIZE, strict=False)
    )
    font_file = _FONT_PATH.read_bytes()
    descriptor = Dictionary(
        Type=Name.FontDescriptor,
        FontName=_FONT_NAME,
        Flags=5,  # Fixed pitch and symbolic.
        FontBBox=[0, _DESCENT, _GLYPH_WIDTH, _ASCENT],
        ItalicAngle=0,
        Ascent=_ASCENT,
        Descent=_DESCENT,
        CapHeight=_ASCENT,
        StemV=80,
        FontFile2=pdf.make_stream(font_file, Length1=len(font_file)),
    )
    cid_font = Dictionary(
        Type=Name.Font,
        Subtype=Name.CIDFontType2,
        BaseFont=_FONT_NAME,
        CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
        FontDescriptor=pdf.make_indirect(descriptor),
        DW=_GLYPH_WIDTH,
        CIDToGIDMap=pdf.make_stream(b"\0\1" * (len(characters) + 1)),
    )
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.Type0,
        BaseFont=_FONT_NAME,
        Encoding=Name("/Identity-H"),
        DescendantFonts=[pdf.make_indirect(cid_font)],
        ToUnicode=pdf.make_stream(_CMAP.format(sections=sections).encode()),
    )
    return pdf.make_indirect(font)


def _get_visible_box(pdf_page: pikepdf.Page) -> pikepdf.Rectangle:
    """Like PDFium, ignores an invalid crop box, and replaces an invalid media box by US Letter."""
    boxes = []
    for key in ("/MediaBox", "/CropBox"):
        try:
            boxes.append(pikepdf.Rectangle(Array(pdf_page.obj[key])))
        except KeyError, TypeError, ValueError:
            boxes.append(pikepdf.Rectangle(0, 0, 0, 0))
    media, crop = boxes
    if media.width <= 0 or media.height <= 0:
        media = pikepdf.Rectangle(0, 0, 612, 792)
    visible = media & crop
    return visible if visible.width > 0 and visible.height > 0 else media


def _compute_pixel_matrix(pdf_page: pikepdf.Page, width: int, height: int) -> Matrix:
    """Maps the pixels of the page as it is displayed to its user space."""
    box = _get_visible_box(pdf_page)
    matrix = Matrix(1 / width, 0, 0, -1 / height, 0, 1)
    for _ in range(int(pdf_page.obj.get("/Rotate", 0)) // 90 % 4):
        matrix = matrix @ Matrix(0, 1, -1, 0, 1, 0)
    return matrix @ Matrix(box.width, 0, 0, box.height, box.llx, box.lly)


def _find_covered_words(page: Page, matrix: Matrix, text_boxes: Sequence[Rectangle]) -> list[bool]:
    boxes = [record.box for record in page.native.list_words()]
    if not text_boxes:
        return [False] * len(boxes)
    left, bottom, right, top = np.array(text_boxes).T
    rectangles = (matrix.transform(pikepdf.Rectangle(*box)) for box in boxes)
    is_covered = []
    for word in rectangles:
        widths = np.minimum(right, word.urx) - np.maximum(left, word.llx)
        heights = np.minimum(top, word.ury) - np.maximum(bottom, word.lly)
        overlap = widths.clip(0) @ heights.clip(0)
        is_covered.append(bool(overlap > word.width * word.height / 4))
    return is_covered
