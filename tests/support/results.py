"""Shortcuts for recognition results, and results that are built without recognition."""

import re
import textwrap

from ocrfast import Result, _core, recognize
from ocrfast.elements import Page


def recognize_lines(image, **options):
    return [line.text for line in recognize(image, **options).lines]


def build_result(*blocks, rotation=0):
    """Returns a result with one block per string, 10 pixels per character and 30 per line."""
    lines = []
    for block_index, block in enumerate(blocks):
        for line in block.split("\n"):
            words, left, top = [], 0, 30 * len(lines)
            for text in line.split(" "):
                right = left + 10 * len(text)
                characters = [
                    _core.Character((x, top, x + 10, top + 20), 0.75)
                    for x in range(left, right, 10)
                ]
                words.append(_core.Word(text, (left, top, right, top + 20), 0.75, characters))
                left = right + 10
            lines.append(_core.Line(words, block_index, rotation))
    return Result([Page(_core.Page(lines, rotation), 0, (400, 300), 300)])


def build_aligned_result(text):
    """Returns a result with the words where `text` has them, on a grid of 10 by 20 pixels.

    A blank line starts a block. A line that starts with "^" has characters of twice the height.
    """
    lines, block_index = [], 0
    for row, line in enumerate(textwrap.dedent(text).strip("\n").split("\n")):
        top, bottom = 20 * row - 11 * line.startswith("^") + 20, 20 * row + 31
        words = []
        for match in re.finditer(r"\S+", line.removeprefix("^")):
            left, right = 10 * match.start(), 10 * match.end()
            characters = [
                _core.Character((x, top, x + 10, bottom), 0.75) for x in range(left, right, 10)
            ]
            words.append(_core.Word(match[0], (left, top, right, bottom), 0.75, characters))
        if words:
            lines.append(_core.Line(words, block_index))
        block_index += not words
    return Result([Page(_core.Page(lines), 0, (1000, 1000))])
