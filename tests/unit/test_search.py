"""`Result.find` on a result that is built without recognition."""

import re

import pytest

from ocrfast import Page, Result, _core
from support.results import build_result

RESULT = build_result("Export Export All\nTOTAL: 12.50 don’t Save\nas Subtotal", '<b>&"')


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("export", [("Export", (0, 0, 60, 20)), ("Export", (70, 0, 130, 20))]),
        ("Export  All", [("Export All", (70, 0, 170, 20))]),
        ("Total", [("TOTAL", (0, 30, 50, 50))]),
        ("Save as", [("Save\nas", (0, 30, 230, 80))]),
        ("don't", [("don’t", (130, 30, 180, 50))]),
        ("12.50", [("12.50", (70, 30, 120, 50))]),
        ("<b>", [("<b>", (0, 90, 30, 110))]),
        (re.compile(r"\.\d+ "), [(".50 ", (90, 30, 120, 50))]),
        *[(query, []) for query in ("12", "50", "port", "E.port", re.compile(" ?"))],
    ],
)
def test_find_returns_text_and_box(query, expected):
    assert [(span.text, span.box) for span in RESULT.find(query)] == expected


def test_find_can_match_case():
    assert RESULT.find("export", match_case=True) == []


def test_find_rejects_an_empty_query():
    with pytest.raises(ValueError, match="empty"):
        RESULT.find(" ")


@pytest.mark.parametrize(
    ("text", "query"),
    [
        *[(text, "120.00") for text in ("-120.00", "−120.00", "-$120.00", "120.00-", "1'120.00")],
        *[(text, "12") for text in ("12:30", "9:12", "12/03", "2026-12-01", ".12", "(-12)")],
        ("-$12", "$12"),
        ("10-12", "-12"),
    ],
)
def test_find_does_not_match_part_of_a_number(text, query):
    result = build_result(f"Balance {text} today")
    assert result.find(query) == []
    assert [span.text for span in result.find(text)] == [text]


@pytest.mark.parametrize("text", ["12.", "No.12", "12:", "(12)", "$12", "- 12", "F-12", "12-day"])
def test_find_matches_a_number_beside_punctuation(text):
    assert [span.text for span in build_result(text).find("12")] == ["12"]


def build_word_result(*words):
    """Each word is its text, its confidence and its alternatives."""
    box = (0, 0, 10, 10)
    native_words = [
        _core.Word(
            text, box, confidence, [_core.Character(box, confidence)] * len(text), text, rest
        )
        for text, confidence, *rest in words
    ]
    return Result([Page(_core.Page([_core.Line(native_words)], 0), 0, (10, 10))])


def test_find_falls_back_to_a_lookalike_alternative_of_a_doubtful_word():
    code = ("A237-10", 0.2, "A237-l0", "A237-I0", "A237-40")
    result = build_word_result(("Part", 1.0), code, ("B10", 0.99, "BIO"))
    assert [(span.text, round(span.confidence, 2)) for span in result.find("A237-I0")] == [
        ("A237-10", 0.2)
    ]
    assert [span.text for span in result.find("part a237-i0")] == ["Part A237-10"]
    assert result.find("A237-40") == result.find("BIO") == []
    exact_matches = build_word_result(code, ("A237-I0", 1.0)).find("A237-I0")
    assert [span.text for span in exact_matches] == ["A237-I0"]


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("東京都に", "東京", ["東京"]),
        ("ここは東\n京です", "東京", ["東\n京"]),
        ("安装Debian系统", "Debian", ["Debian"]),
        ("서울에서 Linux를", "서울", ["서울"]),
        ("서울에서 Linux를", "linux", ["Linux"]),
        ("残高-120円", "120", []),
        ("残高120円", "120", ["120"]),
        ("Москва", "Моск", []),
    ],
)
def test_find_needs_no_spaces_around_cjk_words(text, query, expected):
    assert [span.text for span in build_result(text).find(query)] == expected
