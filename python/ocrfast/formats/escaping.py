"""Escapes text for the formats. A taught model can output any character."""

import re

# Separators, and the characters that XML 1.0 cannot hold even as a reference.
_UNSAFE_CHARS = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_XML_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})
# A spreadsheet removes leading whitespace, and the quotes of a TSV cell, before it parses the cell.
_FORMULA_START = re.compile(r'[\s"]*[-+=@－＋＝＠]')
_SIGNED_NUMBER_OR_DASHES = re.compile(r"[-+][$€£¥]?[.,]?\d[\d.,]*([eE][-+]?\d+|[%€])?|-+|[+=@]")


def replace_unsafe_chars(text: str) -> str:
    return _UNSAFE_CHARS.sub("\ufffd", text)


def escape_xml(text: str) -> str:
    """Escapes XML or HTML content, or an attribute value in double quotes."""
    return text if text.isalnum() else replace_unsafe_chars(text).translate(_XML_ENTITIES)


def escape_formula(cell: str) -> str:
    """Prefixes an apostrophe if a spreadsheet would evaluate `cell`. A signed number is kept."""
    is_formula = _FORMULA_START.match(cell) and not _SIGNED_NUMBER_OR_DASHES.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
