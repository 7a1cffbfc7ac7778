"""Finds the markup in a text, so that only the prose around it is corrected.

HTML, XML, Markdown, LaTeX, JSON and template syntax are recognized wherever they occur, since a
text may be a fragment. Every pattern runs in linear time: it is bounded, stops at the next opening
delimiter, or extends to the end of the text if it is not closed.
"""

import re
from collections.abc import Iterator

_NAME = r"[A-Za-z_][\w:.-]*+"
_ATTRIBUTE = rf"""\s++{_NAME}(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?+"""
_TAG = rf"</?{_NAME}(?:{_ATTRIBUTE})*+\s*+/?>"
# Elements that contain code or metadata. Description is ALTO's header.
_VERBATIM_ELEMENTS = "script|style|code|pre|kbd|samp|math|formula|teiHeader|Description"
_LATEX_VERBATIM = r"verbatim|lstlisting|minted|tikzpicture|equation|align|eqnarray|displaymath"
_LATEX_IDENTIFIER_COMMANDS = (
    r"begin|end|label|\w{0,8}?ref|cite\w{0,8}|usepackage|documentclass|input|include\w{0,8}|url"
    r"|texttt|bibliography\w{0,8}|\w{0,2}newcommand"
)
_MARKUP = re.compile(
    "|".join(
        [
            r"<!--.*?(?:-->|\Z)",
            r"<!\[CDATA\[.*?(?:\]\]>|\Z)",
            r"<(?:\?\w|!(?i:DOCTYPE|ENTITY|ELEMENT|ATTLIST)\b)[^<>]*+>?",
            rf"<(?P<element>(?i:{_VERBATIM_ELEMENTS}))(?:{_ATTRIBUTE})*+\s*+>"
            r".*?(?:</(?i:(?P=element))\s*+>|\Z)",
            rf"(?P<tags>{_TAG}(?:(?!<(?i:{_VERBATIM_ELEMENTS})\b){_TAG})*+)",
            r"&(?:#\d{1,7}|#[xX][\dA-Fa-f]{1,6}|[A-Za-z]\w{1,31});",
            r"^[ \t]*+(?P<fence>```|~~~)[\w+-]*+\r?$.*?(?:^[ \t]*+(?P=fence)|\Z)",
            r"`[^`\s][^`\n]{0,200}+`",
            r"\]\([^\s()\[]{1,2000}+\)",
            rf"\\begin\{{(?P<environment>{_LATEX_VERBATIM})\*?\}}"
            r".*?(?:\\end\{(?P=environment)\*?\}|\Z)",
            rf"\\(?:{_LATEX_IDENTIFIER_COMMANDS})\*?(?:\[[^\[\]]{{0,200}}+\])?\{{[^{{}}]{{0,500}}+\}}",
            r"\\[A-Za-z]{2,}+",
            r"\$[^\s\d$][^$\n]{0,200}+(?<!\s)\$",
            r"\{[{%][^{}\n]{1,200}+\}\}?|\{\w{1,60}+\}",
            r'"\w{1,60}+"(?=:)',
        ]
    ),
    re.DOTALL | re.MULTILINE,
)
_WORD_SEPARATING_TAG = re.compile(r"</?(?i:p|l|div|br|t[dhr]|li|d[dt]|h[1-6]|cell|item|head)\b")
_ALTO_WORD = re.compile(r'<String\s[^<>]*?\bCONTENT="([^"<&]*+)"')
_WORD_CHARS = re.compile(r"[\w'’]{0,64}")


def iter_markup_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) of each piece of markup, in order.

    A span includes the parts of a word that it interrupts, as in caf&eacute; or <b>T</b>he, since
    they are not words themselves. Consecutive spans may therefore overlap.
    """
    for match in _MARKUP.finditer(text):
        start, end = match.span()
        prefix_length = _count_word_chars(text[max(start - 64, 0) : start][::-1])
        suffix_length = _count_word_chars(text[end : end + 64])
        if tags := match["tags"]:
            if not (prefix_length and suffix_length) or _WORD_SEPARATING_TAG.search(tags):
                prefix_length = suffix_length = 0
            # ALTO keeps its text in an attribute.
            for word in _ALTO_WORD.finditer(text, start, end):
                yield start, word.start(1)
                start = word.end(1)
        yield start - prefix_length, end + suffix_length


def mask_markup(text: str) -> str:
    """Return `text` with each character of its markup replaced by a space."""
    chunks, copied_end = [], 0
    for start, end in iter_markup_spans(text):
        if end > copied_end:
            chunks += [text[copied_end:start], " " * (end - max(start, copied_end))]
            copied_end = end
    return "".join([*chunks, text[copied_end:]])


def _count_word_chars(text: str) -> int:
    match = _WORD_CHARS.match(text)
    return match.end() if match else 0
