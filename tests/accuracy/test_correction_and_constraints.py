"""Correction preserves legible text, and constraints resolve real ambiguous fields."""

import json

import pytest

import ocrfast
from support.drawing import draw_text
from support.error_rates import assert_error_rate


def test_correction_keeps_clearly_printed_text():
    texts = ["We seperate the adress", "example.com/qzt", "une belle maison"]
    pairs = []
    for size in (20, 26, 32, 44):
        for text in texts:
            result = ocrfast.recognize(draw_text(text, size))
            assert result.text == " ".join(word.raw for word in result.words)
            pairs.append((result.text, text))

    assert_error_rate(pairs, 0.01)


@pytest.mark.parametrize("prefix", ["allow-", "pattern-", "keep-"])
def test_user_cases_on_constraints_and_spelling(data_directory, prefix):
    directory = data_directory / "user-cases"
    cases = json.loads((directory / "cases.json").read_text("utf-8"))
    cases = [case for case in cases if case["file"].startswith(prefix)]

    texts = {
        case["file"]: ocrfast.recognize(directory / case["file"], **case["options"]).text
        for case in cases
    }

    # Each case tests one character, so these are requirements rather than an error rate.
    assert texts, f"cases.json has no file that starts with {prefix!r}"
    assert texts == {case["file"]: case["text"] for case in cases}
