"""Tesseract's output files, by extension."""

import copy
import io
from collections.abc import Callable
from contextlib import ExitStack

lazy import pikepdf

from ..elements import Page
from ..formats.tsv import format_tsv
from ..images import ImageLike
from ..result import Result
from .config import Config
from .rows import pad_word_gaps

type Formatter = Callable[[Result, Config], str]


def _format_text(result: Result, config: Config) -> str:
    def format_page(page: Page) -> str:
        if not (config.join_rows or config.preserve_spaces):
            return page.text and page.text + "\n"
        return "\n".join(
            "".join(
                (pad_word_gaps(line) if config.preserve_spaces else line.text) + "\n"
                for line in block.lines
            )
            for block in page.blocks
        )

    return config.page_separator.join(map(format_page, result.pages))


def _format_boxes(result: Result, config: Config) -> str:
    rows = []
    for char in result.chars:
        (left, top, right, bottom), height = char.box, result.pages[char.page].box[3]
        rows.append(f"{char.text} {left} {height - bottom} {right} {height - top} {char.page}\n")
    return "".join(rows)


FORMATTERS: frozendict[str, Formatter] = frozendict(
    txt=_format_text,
    box=_format_boxes,
    tsv=lambda result, _: format_tsv(result.pages, escape_formulas=False),
    hocr=lambda result, _: result.to_hocr(),
    xml=lambda result, _: result.to_alto(version=3),
)


def format_pdf(result: Result, sources: list[tuple[ImageLike, int]]) -> bytes:
    """Returns one searchable PDF. `sources` has each input and its number of pages, in order."""
    documents, remaining_pages = [], map(copy.copy, result.pages)
    for image, page_count in sources:
        pages = [next(remaining_pages) for _ in range(page_count)]
        for index, page in enumerate(pages):
            page.page = index
        documents.append(Result(pages, image).to_pdf())
    if len(documents) == 1:
        return documents[0]
    with pikepdf.new() as merged, ExitStack() as cleanup:
        for document in documents:
            merged.pages.extend(cleanup.enter_context(pikepdf.open(io.BytesIO(document))).pages)
        merged.save(file := io.BytesIO())
    return file.getvalue()
