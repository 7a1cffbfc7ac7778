"""The changes that correct a text, and their application."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .. import _core
from .limits import validate_text
from .markup import mask_markup

# A longer text is corrected in sections, which bounds the decoder's memory.
_MAX_SECTION_LENGTH = 1 << 20


class Change(NamedTuple):
    """The replacement of `text[start:end]`, which is `original`."""

    start: int
    end: int
    original: str
    replacement: str


def find_changes(
    language_model: _core.LanguageModel, error_model: _core.ErrorModel, text: str
) -> list[Change]:
    """Return the corrections of the prose of `text`, in order."""
    validate_text("text", text)
    changes = []
    for offset, section in _iter_sections(mask_markup(text)):
        for start, end, replacement in language_model.find_corrections(error_model, section):
            original = text[offset + start : offset + end]
            if original == section[start:end]:  # Otherwise the change extends across markup.
                changes.append(Change(offset + start, offset + end, original, replacement))
    return changes


def apply_changes(text: str, changes: Iterable[Change]) -> str:
    """Return `text` with `changes`, which are in order and do not overlap."""
    chunks, copied_end = [], 0
    for change in changes:
        chunks += [text[copied_end : change.start], change.replacement]
        copied_end = change.end
    return "".join([*chunks, text[copied_end:]])


def _iter_sections(text: str) -> Iterator[tuple[int, str]]:
    """Yield (offset, section). A section ends at a paragraph, a sentence or a word if possible."""
    start = 0
    while len(text) - start > _MAX_SECTION_LENGTH:
        end = start + _MAX_SECTION_LENGTH
        for separator in ("\n\n", "\r\n\r\n", ".\n", ". ", " ", "\n", "\t"):
            if (index := text.rfind(separator, start + _MAX_SECTION_LENGTH // 2, end)) >= 0:
                end = index + len(separator)
                break
        yield start, text[start:end]
        start = end
    yield start, text[start:]
