"""Tesseract's TSV table. Each block is written as a block with one paragraph."""

from collections.abc import Iterable, Iterator

from ..elements import Box, Page
from .escaping import escape_formula, replace_unsafe_chars

COLUMNS = (
    *("level", "page_num", "block_num", "par_num", "line_num", "word_num"),
    *("left", "top", "width", "height", "conf", "text"),
)


def format_tsv(pages: Iterable[Page], *, escape_formulas: bool = True) -> str:
    rows = (row for page in pages for row in _iter_rows(page, escape_formulas))
    return "\t".join(COLUMNS) + "\n" + "".join(rows)


def _iter_rows(page: Page, escape_formulas: bool) -> Iterator[str]:
    page_number = page.page + 1
    yield _format_row(f"1\t{page_number}\t0\t0\t0\t0", page.box)
    for block_number, block in enumerate(page.blocks, 1):
        block_id = f"{page_number}\t{block_number}"
        yield _format_row(f"2\t{block_id}\t0\t0\t0", block.box)
        yield _format_row(f"3\t{block_id}\t1\t0\t0", block.box)
        for line_number, line in enumerate(block.lines, 1):
            line_id = f"{block_id}\t1\t{line_number}"
            yield _format_row(f"4\t{line_id}\t0", line.box)
            for word_number, word in enumerate(line.words, 1):
                text = replace_unsafe_chars(word.text)
                cell = escape_formula(text) if escape_formulas else text
                suffix = f"{100 * word.confidence:.6f}\t{cell}"
                yield _format_row(f"5\t{line_id}\t{word_number}", word.box, suffix)


def _format_row(prefix: str, box: Box, suffix: str = "-1\t") -> str:
    left, top, right, bottom = box
    return f"{prefix}\t{left}\t{top}\t{right - left}\t{bottom - top}\t{suffix}\n"
