"""Tesseract's page layouts that differ from those of `recognize`."""

from .. import _core
from ..elements import Block, Line, Page


def regroup_in_rows(page: Page) -> None:
    """Makes `page` one block, in which lines that are side by side are joined.

    Vertical lines keep their own blocks.
    """
    lines = [line for line in page.lines if line.rotation == page.rotation]
    vertical_blocks = [block for block in page.blocks if block.lines[0].rotation != page.rotation]
    rows = [
        Line([word for index in indices for word in lines[index].words])
        for indices in _core.group_rows([line.box for line in lines], page.rotation // 90)
    ]
    page.blocks = [Block(rows), *vertical_blocks] if rows else vertical_blocks
    page.words = [word for line in page.lines for word in line.words]
    page.text = "\n\n".join([block.text for block in page.blocks])


def pad_word_gaps(line: Line) -> str:
    """Returns the text of `line` with as many spaces as would fill each gap."""
    boxes = [word.box for word in line.words]
    char_count = sum(len(word.text) for word in line.words)
    counts = [0, *_core.count_gap_spaces(boxes, char_count, line.rotation // 90)]
    return "".join(" " * count + word.text for count, word in zip(counts, line.words, strict=True))
