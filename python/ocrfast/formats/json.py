"""JSON: the tree of pages, blocks, lines, words and characters."""

import json
from collections.abc import Sequence

from ..elements import Block, Line, Page, Polygon, Span, Word, join_pages

type _Node = dict[str, object]


def format_json(pages: Sequence[Page], chars: bool, **extras: object) -> str:
    """Returns one line. `chars` includes the characters, and `extras` precede the root's keys."""
    nodes = [_convert_page(page, chars) for page in pages]
    root = {**extras, "text": join_pages(pages), "pages": nodes}
    return json.dumps(root, ensure_ascii=False, separators=(",", ":"))


def _convert_page(page: Page, chars: bool) -> _Node:
    blocks = [_convert_block(block, chars) for block in page.blocks]
    return _convert_span(page, page=page.page, dpi=page.dpi, rotation=page.rotation, blocks=blocks)


def _convert_block(block: Block, chars: bool) -> _Node:
    return _convert_span(block, lines=[_convert_line(line, chars) for line in block.lines])


def _convert_line(line: Line, chars: bool) -> _Node:
    words = [_convert_word(word, chars) for word in line.words]
    return _convert_span(
        line,
        polygon=_round_polygon(line.polygon),
        rotation=line.rotation,
        script=line.script,
        words=words,
    )


def _convert_word(word: Word, chars: bool) -> _Node:
    node = _convert_span(
        word, polygon=_round_polygon(word.polygon), raw=word.raw, alternatives=word.alternatives
    )
    if chars:
        node["chars"] = [_convert_span(char) for char in word.chars]
    return node


def _round_polygon(polygon: Polygon) -> list[tuple[float, float]]:
    return [(round(x, 1), round(y, 1)) for x, y in polygon]


def _convert_span(span: Span | Page, /, **fields: object) -> _Node:
    return {"text": span.text, "box": span.box, "confidence": round(span.confidence, 4), **fields}
