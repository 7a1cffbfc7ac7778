"""`to_markdown` and `to_text(layout=True)`, on results that are built without recognition."""

import textwrap

import pytest

from ocrfast.formats.hyphenation import join_lines
from support.results import build_aligned_result

CODE = """\
def tally(lines):
    counts = {}
    for line in lines:
        counts[line] = 1   # Once.

    return counts"""


def parse_markdown(text):
    markdown_it = pytest.importorskip("markdown_it")
    return markdown_it.MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)


def test_layout_keeps_indentation_alignment_and_blank_lines():
    result = build_aligned_result(CODE)
    assert result.to_text(layout=True) == CODE
    assert result.to_text() == result.text


def test_typographic_quotes_in_monospaced_text_become_ascii():
    result = build_aligned_result("print(“it’s here”, end=‘–’)")
    assert result.to_text(layout=True) == """print("it's here", end='-')"""


def test_a_page_with_every_kind_of_element():
    result = build_aligned_result("""
        ^Harbour notes

        The harbour opens at six and the first pas-
        senger ferry leaves an hour later, as is well-
        known to all.
          Tickets are sold on the quay from half past
        five onwards.

        1. Buy a ticket at the office or from one of
           the machines.
           • Cash is accepted.
        2. Board the ferry.

        Route      Fare
        Island     4.50
        Coast     12.00
    """)
    assert result.to_markdown() == textwrap.dedent("""\
        # Harbour notes

        The harbour opens at six and the first passenger ferry leaves an hour later, as is \
well-known to all.

        Tickets are sold on the quay from half past five onwards.

        1. Buy a ticket at the office or from one of the machines.
           - Cash is accepted.
        2. Board the ferry.

        | Route | Fare |
        | --- | --- |
        | Island | 4.50 |
        | Coast | 12.00 |
    """)


def test_code_is_fenced_by_more_backticks_than_it_contains():
    code = CODE + '\n    fence = "```"'
    (token,) = parse_markdown(build_aligned_result(code).to_markdown())
    assert (token.type, token.content) == ("fence", code + "\n")


@pytest.mark.parametrize(
    "text",
    [
        *("# 1", ">x", "---", "===", "*a* _b_", "a_b_c", "<b>x</b>", "[a](b)", "![a](b)"),
        *("`a`", "~~a~~", "&amp;", "a\\*b", "1986.", "+1"),
    ],
)
def test_text_never_becomes_markup(text):
    prose = "\nsaid the sign on the wall of the old harbour office" * 3
    tokens = parse_markdown(build_aligned_result(f"{text}\n\nThat{prose}").to_markdown())
    assert tokens[0].type in ("paragraph_open", "heading_open")
    assert {child.type for child in tokens[1].children} == {"text"}
    assert "".join(child.content for child in tokens[1].children) == text


def test_a_pipe_stays_inside_its_cell():
    result = build_aligned_result("Key    Value\nOr     a|b\nAnd    a&b\nNot    !a\nXor    a^b")
    cells = [t.children[0].content for t in parse_markdown(result.to_markdown()) if t.children]
    assert cells[2:4] == ["Or", "a|b"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["an exam-", "ple of it"], "an example of it"),
        (["a well-", "known case"], "a well-known case"),
        (["the COVID-", "19 years"], "the COVID-19 years"),
        (["Anglo-", "Saxon"], "Anglo-Saxon"),
        (["first-", "and second-class"], "first- and second-class"),
        (["пере-", "водчик"], "переводчик"),
        (["a dash -", "then"], "a dash - then"),
        (["東京の", "天気 は", "fine"], "東京の天気 は fine"),
    ],
)
def test_lines_are_joined(lines, expected):
    assert join_lines(lines) == expected
