"""The elements of a result: pages, blocks, lines, words and characters.

Only a page's text is available at once. The other objects are built on first access.
"""

import itertools
import operator
from collections.abc import Sequence
from functools import cached_property

from . import _core
from .images import PageImage

type Box = tuple[int, int, int, int]
"""Left, top, right and bottom in image pixels; right and bottom are exclusive."""

type Point = tuple[float, float]
type Polygon = tuple[Point, Point, Point, Point]
"""Four corners in image pixels, clockwise from the top left of the text."""


class Span:
    """Text with its box, its page index and the probability that it is correct."""

    __slots__ = ("box", "confidence", "page", "text")

    def __init__(self, text: str, box: Box, confidence: float, page: int) -> None:
        self.text = text
        self.box = box
        self.confidence = confidence
        self.page = page

    def __repr__(self) -> str:
        name = type(self).__name__
        return f"{name}({self.text!r}, box={self.box}, confidence={self.confidence:.2f})"


class Char(Span):
    """A character. `sample` is the name of the taught sample that it matched, or None."""

    __slots__ = ("sample",)

    def __init__(
        self, text: str, box: Box, confidence: float, page: int, sample_id: int = 0
    ) -> None:
        super().__init__(text, box, confidence, page)
        self.sample = f"{sample_id:012x}" if sample_id else None


class _CharTable:
    """Gives words lazy access to their characters without a reference cycle through the page."""

    def __init__(self, native: _core.Page) -> None:
        self._native = native

    @cached_property
    def records(self) -> list[list[_core.CharacterRecord]]:
        return self._native.list_characters()


class Word(Span):
    """A word.

    Attributes:
        raw: The text before correction.
        alternatives: Other candidates for the text, best first.
        rotation: The clockwise quarter turn, in degrees, that brings it closest to upright.
    """

    __slots__ = ("_char_table", "_index", "_polygon", "alternatives", "raw", "rotation")

    def __init__(
        self, record: _core.WordRecord, page: int, index: int, char_table: _CharTable
    ) -> None:
        self.text = record.text
        self.box = record.box
        self.confidence = record.confidence
        self.page = page
        self.raw = record.raw_text
        self.alternatives = record.alternatives
        self.rotation = record.rotation
        self._polygon = record.polygon
        self._index = index
        self._char_table = char_table

    @property
    def polygon(self) -> Polygon:
        return self._polygon or _list_box_corners(self.box, self.rotation)

    @property
    def is_oblique(self) -> bool:
        """Whether `polygon` may differ from the corners of `box`. For internal use."""
        return self._polygon is not None

    @property
    def chars(self) -> list[Char]:
        records = self._char_table.records[self._index]
        return [
            Char(text, record.box, record.confidence, self.page, record.sample_id)
            for text, record in zip(self.text, records, strict=True)
        ]

    def list_char_boxes(self) -> list[Box]:
        """Returns the boxes of `chars` without the cost of building them. For internal use."""
        return [record.box for record in self._char_table.records[self._index]]


class Line(Span):
    """A line of text, or a row of a table. `words` are in reading order."""

    __slots__ = ("words",)

    def __init__(self, words: list[Word]) -> None:
        text = " ".join([word.text for word in words])
        super().__init__(text, merge_boxes(words), compute_mean_confidence(words), words[0].page)
        self.words = words

    @property
    def rotation(self) -> int:
        """The clockwise quarter turn, in degrees, that brings it closest to upright."""
        return self.words[0].rotation

    @property
    def polygon(self) -> Polygon:
        """The smallest rectangle in the line's direction that contains its words."""
        if not self.is_oblique:
            return _list_box_corners(self.box, self.rotation)
        return _fit_rectangle([word.polygon for word in self.words])

    @property
    def is_oblique(self) -> bool:
        """Whether `polygon` may differ from the corners of `box`. For internal use."""
        return any(word.is_oblique for word in self.words)

    @property
    def script(self) -> str:
        """The ISO 15924 code of its main script, such as "Latn", "Cyrl" or "Hani"."""
        return _core.detect_script(self.text)


class Block(Span):
    """A paragraph, column or table."""

    __slots__ = ("lines",)

    def __init__(self, lines: list[Line]) -> None:
        text = "\n".join([line.text for line in lines])
        super().__init__(text, merge_boxes(lines), compute_mean_confidence(lines), lines[0].page)
        self.lines = lines


class Page:
    """One page or image. Its `box` is the whole image, and `page` is its index in the result.

    Attributes:
        region: The box that was read, if the call had `regions`.
    """

    region: Box | None = None
    region_count = 1  # The pages of the result per page of the image. For internal use.

    def __init__(
        self, native: _core.Page, page: int, size: tuple[int, int], dpi: float | None = None
    ) -> None:
        self.native = native  # For the other modules of the package; not part of the public API.
        self.page = page
        self.box: Box = (0, 0, *size)
        self.dpi = dpi

    @cached_property
    def text(self) -> str:
        return self.native.join_text()

    @property
    def image_page(self) -> int:
        """The index of the image's page, which differs from `page` under `regions`."""
        return self.page // self.region_count

    @property
    def rotation(self) -> int:
        """The clockwise rotation that makes the text upright: 0, 90, 180 or 270 degrees."""
        return self.native.rotation

    @property
    def confidence(self) -> float:
        """The mean over the words."""
        return compute_mean_confidence(self.words)

    @cached_property
    def _word_records(self) -> list[_core.WordRecord]:
        return self.native.list_words()

    @cached_property
    def words(self) -> list[Word]:
        char_table = _CharTable(self.native)
        return [
            Word(record, self.page, index, char_table)
            for index, record in enumerate(self._word_records)
        ]

    @cached_property
    def blocks(self) -> list[Block]:
        words = iter(self.words)
        blocks = []
        for _, records in itertools.groupby(self._word_records, operator.attrgetter("block_index")):
            lines = itertools.groupby(records, operator.attrgetter("line_index"))
            blocks.append(Block([Line([next(words) for _ in line]) for _, line in lines]))
        return blocks

    @property
    def lines(self) -> list[Line]:
        return [line for block in self.blocks for line in block.lines]

    @cached_property
    def rejected(self) -> list[Line]:
        """The lines that the constraints left out, as they read without constraints."""
        native = _core.Page(self.native.rejected_lines, self.rotation)
        return Page(native, self.page, self.box[2:], self.dpi).lines

    @property
    def chars(self) -> list[Char]:
        return [char for word in self.words for char in word.chars]

    def __repr__(self) -> str:
        return f"Page({self.text!r}, box={self.box}, rotation={self.rotation})"


def build_page(page_image: PageImage, native: _core.Page, page_index: int) -> Page:
    """Wraps the result for `page_image.pixels`, and scales its boxes to `page_image.size`."""
    if page_image.stored_size:
        height, width = page_image.pixels.shape[:2]
        native.scale_boxes(width, height, *page_image.stored_size)
    return Page(native, page_index, page_image.size, page_image.dpi)


def join_pages(pages: Sequence[Page]) -> str:
    """Returns the text of `pages`, separated by form feeds."""
    return "\f".join([page.text for page in pages])


def merge_boxes(spans: Sequence[Span]) -> Box:
    """Returns the bounding box of `spans`, which must not be empty."""
    lefts, tops, rights, bottoms = zip(*(span.box for span in spans), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _list_box_corners(box: Box, rotation: int) -> Polygon:
    left, top, right, bottom = box
    corners = (left, top), (right, top), (right, bottom), (left, bottom)
    start = -(rotation // 90)
    return corners[start], corners[start + 1], corners[start + 2], corners[start + 3]


def _fit_rectangle(polygons: Sequence[Polygon]) -> Polygon:
    quads = [[complex(*corner) for corner in polygon] for polygon in polygons]
    direction = sum(quad[1] - quad[0] + quad[2] - quad[3] for quad in quads) or 1
    direction /= abs(direction)
    points = [corner / direction for quad in quads for corner in quad]
    xs, ys = [point.real for point in points], [point.imag for point in points]

    def to_image(x: float, y: float) -> Point:
        point = complex(x, y) * direction
        return point.real, point.imag

    left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    return (
        to_image(left, top),
        to_image(right, top),
        to_image(right, bottom),
        to_image(left, bottom),
    )


def compute_mean_confidence(spans: Sequence[Span]) -> float:
    return sum(span.confidence for span in spans) / len(spans) if spans else 0.0


def fit_baseline(line: Line) -> _core.Baseline:
    """Returns the baseline relative to the bottom left corner of the upright line's box."""
    text = "".join([word.text for word in line.words])
    char_boxes = [box for word in line.words for box in word.list_char_boxes()]
    return _core.fit_baseline(text, char_boxes, line.box, line.rotation // 90)
