"""The return value of `recognize`."""

import os
import re
from collections.abc import Iterable
from functools import cached_property

lazy from PIL import Image

from . import _core
from .elements import Block, Char, Line, Page, Span, Word, compute_mean_confidence, join_pages
from .images import ImageLike
lazy from .drawing import draw_page, encode_preview
lazy from .formats.alto import format_alto
lazy from .formats.hocr import format_hocr
lazy from .formats.json import format_json
lazy from .formats.markdown import format_markdown
lazy from .formats.pdf.document import format_pdf
lazy from .formats.tsv import format_tsv
lazy from .images.sources import get_source_name
lazy from .search import find_matches
lazy from .tables import Table, find_tables


class Result:
    """The pages, blocks, lines, words and characters of an image, each in reading order.

    A result keeps a reference to its image for `draw` and `to_pdf`. A pickle keeps only a path.
    """

    def __init__(self, pages: list[Page], image: ImageLike | None = None) -> None:
        self.pages = pages
        self._image = image

    @property
    def text(self) -> str:
        """Lines are separated by a line break, blocks by a blank line and pages by a form feed."""
        return self.pages[0].text if len(self.pages) == 1 else join_pages(self.pages)

    @property
    def confidence(self) -> float:
        """The mean over the words."""
        return compute_mean_confidence(self.words)

    @cached_property
    def blocks(self) -> list[Block]:
        return [block for page in self.pages for block in page.blocks]

    @cached_property
    def lines(self) -> list[Line]:
        return [line for page in self.pages for line in page.lines]

    @cached_property
    def words(self) -> list[Word]:
        return [word for page in self.pages for word in page.words]

    @cached_property
    def chars(self) -> list[Char]:
        """All characters except spaces."""
        return [char for page in self.pages for char in page.chars]

    @cached_property
    def tables(self) -> list[Table]:
        """The tables of all pages, in reading order. They are found on first access."""
        return [table for page in self.pages for table in find_tables(page)]

    @cached_property
    def rejected(self) -> list[Line]:
        """The lines that `pattern`, `choices` or `allow` left out, as they read without them."""
        return [line for page in self.pages for line in page.rejected]

    def find(self, query: str | re.Pattern[str], *, match_case: bool = False) -> list[Span]:
        """Returns every match of a word or phrase, in reading order.

        A string matches whole words and numbers: "Total" finds "TOTAL:" but not "Subtotal". A match
        may span the lines of a block. A compiled regular expression is used unchanged.
        """
        return find_matches(self.blocks, query, match_case)

    def draw(self, image: ImageLike | None = None, *, page: int = 0) -> Image.Image:
        """Returns one of `pages` with each word outlined: green, amber or red by confidence.

        The outlines are drawn on a copy of `image`, or by default of the recognized image. If the
        result no longer has that, the words themselves are rendered on white.
        """
        return draw_page(self.pages[page], self._image if image is None else image)

    def to_text(self, *, layout: bool = False) -> str:
        """Returns `text`, or with `layout` text that keeps its indentation and its columns."""
        if not layout:
            return self.text
        return "\f".join([_core.align_page(page.native) for page in self.pages])

    def to_markdown(self) -> str:
        """Returns headings, paragraphs, lists, code blocks and tables as Markdown."""
        return format_markdown(self.pages)

    def to_pdf(self, image: ImageLike | None = None) -> bytes:
        """Returns a searchable PDF: the recognized image or PDF, with invisible text on its words.

        `image` replaces the recognized image, and must have the same size.

        Raises:
            OcrError: The "pdf" extra is not installed, or the image cannot be read.
            ValueError: The result no longer has its image, or `image` does not match it.
        """
        source = self._image if image is None else image
        if source is None:
            raise ValueError("this result no longer has its image: pass it as to_pdf(image)")
        return format_pdf(self.pages, source)

    def to_json(self, *, chars: bool = False) -> str:
        """Returns the tree of pages, blocks, lines, words and optionally `chars`, on one line."""
        return format_json(self.pages, chars)

    def to_tsv(self) -> str:
        """Returns the table that Tesseract writes."""
        return format_tsv(self.pages)

    def to_hocr(self) -> str:
        """Returns an hOCR document."""
        return format_hocr(self.pages, get_source_name(self._image))

    def to_alto(self, *, version: int = 4) -> str:
        """Returns ALTO XML of `version` 3 or 4."""
        return format_alto(self.pages, version, get_source_name(self._image))

    def _repr_png_(self) -> bytes | None:
        return encode_preview(self.draw()) if self.pages else None

    def __reduce__(self) -> tuple[object, ...]:
        is_path = isinstance(self._image, str | os.PathLike)
        return Result, (self.pages, self._image if is_path else None)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Result({self.text!r})"


def merge_results(results: Iterable[Result], image: ImageLike | None) -> Result:
    """Combines single-page results and renumbers their pages.

    Their words must not have been accessed yet, because each word stores its page index.
    """
    pages = [result.pages[0] for result in results]
    for index, page in enumerate(pages):
        page.page = index
    return Result(pages, image)
