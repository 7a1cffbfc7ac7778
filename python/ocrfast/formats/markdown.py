"""CommonMark with GitHub's tables. Recognized text is escaped, so it never becomes markup."""

import re
from collections.abc import Iterable, Iterator

from .. import _core
from ..elements import Page
from .escaping import replace_unsafe_chars
from .hyphenation import join_lines

# An underscore within a word has no effect, and neither has an ampersand that starts no entity.
_INLINE_MARKUP = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_BLOCK_MARKUP = re.compile(r"^(?=[#>+=-])|^\d+(?=[.)](?: |$))")
_CLOSING_HASH = re.compile(r"(?<= )(?=#+$)")
_LIST_NUMBER = re.compile(r"[0-9]+[.)]")


def format_markdown(pages: Iterable[Page]) -> str:
    blocks = [block for page in pages for block in _format_page(page)]
    return "\n\n".join(blocks) + "\n" if blocks else ""


def _format_page(page: Page) -> Iterator[str]:
    items: list[str] = []
    indents = [0]  # The content offsets of the open list items.
    for element in _core.analyze_document(page.native):
        if element.kind == "list_item":
            del indents[element.level :]
            marker, text = _format_list_item(element)
            items.append(f"{' ' * indents[-1]}{marker} {text}")
            indents.append(indents[-1] + len(marker) + 1)
            continue
        if items:
            yield "\n".join(items)
            items, indents = [], [0]
        yield _format_element(element)
    if items:
        yield "\n".join(items)


def _format_element(element: _core.DocumentElement) -> str:
    match element.kind:
        case "table":
            return _format_table(element.table.list_rows())
        case "code":
            code = "\n".join(map(replace_unsafe_chars, element.lines))
            fence = "`" * max([2, *map(len, re.findall("`+", code))]) + "`"
            return f"{fence}\n{code}\n{fence}"
        case "heading":
            text = _CLOSING_HASH.sub(r"\\", _escape_inline(join_lines(element.lines)))
            return f"{'#' * element.level} {text}"
    return _escape_block(join_lines(element.lines))


def _format_list_item(element: _core.DocumentElement) -> tuple[str, str]:
    """Returns the marker and the text. Markdown cannot number with letters, so those are text."""
    marker, text = element.marker, join_lines(element.lines)
    if _LIST_NUMBER.fullmatch(marker):
        return marker, _escape_block(text)
    return "-", _escape_block(text if len(marker) == 1 else f"{marker} {text}")


def _format_table(rows: list[list[str]]) -> str:
    header, *body = ([_escape_inline(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def _escape_inline(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", replace_unsafe_chars(text))


def _escape_block(text: str) -> str:
    return _BLOCK_MARKUP.sub(r"\g<0>\\", _escape_inline(text), count=1)
