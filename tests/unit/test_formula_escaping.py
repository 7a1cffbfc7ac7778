"""Recognized text must not become a spreadsheet formula."""

import pytest

from ocrfast.pytesseract.config import Config
from ocrfast.pytesseract.outputs import FORMATTERS
from support.results import build_result

FORMULAS = ["=SUM(A1:A9)", "@SUM(1)", "+A1", "-2+3", "-x", '"=1+1"', "＝1", "-1e3*A1"]
PLAIN_CELLS = ["-120.00", "+5", "-.5", "-1,200.50", "-$4", "-3%", "-1e-3", "-", "--", "a=b", '"So']


def parse_words(table):
    return [row.split("\t")[-1] for row in table.splitlines() if row.startswith("5")]


@pytest.mark.parametrize("cell", FORMULAS)
def test_a_formula_is_escaped_except_for_pytesseract(cell):
    assert parse_words(build_result(cell).to_tsv()) == [f"'{cell}"]
    assert parse_words(FORMATTERS["tsv"](build_result(cell), Config())) == [cell]


@pytest.mark.parametrize("cell", PLAIN_CELLS)
def test_numbers_and_text_are_unchanged(cell):
    assert parse_words(build_result(cell).to_tsv()) == [cell]
