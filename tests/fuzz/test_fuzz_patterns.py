"""Compares the `pattern` option with `re` on generated regular expressions."""

import re
import warnings

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ocrfast import recognize
from support.drawing import draw_text

FIELD = np.asarray(draw_text("Bay 27", 24))[20:56, 16:104]
OPERATORS = r"\d \w \s \S . \. [ [^ ] - ( (?: (?i) (?i: (?P<n> ) | * + ? { } , ^ $ \ \b"
OPERANDS = "B a y b 2 7 0 9 {2} {0,3} {2,} {99} é [A-Z] [a-z]+ .* Bay 27"
TOKENS = st.sampled_from([*OPERANDS.split(), *OPERATORS.split(), " "])
PATTERNS = st.lists(TOKENS | TOKENS | st.characters(codec="ascii"), min_size=1, max_size=12)
MAX_QUANTIFIER_COUNT = 4  # With more, backtracking in `re` may not finish.


@settings(max_examples=5 * settings.default.max_examples)
@given(PATTERNS.map("".join))
@example(r"[A-Z][a-z]+ \d{2}")
def test_pattern_is_rejected_or_agrees_with_re(pattern):
    unconstrained_text = recognize(FIELD, layout="line", correct=False).text
    assert unconstrained_text
    with warnings.catch_warnings(action="ignore"):
        try:
            text = recognize(FIELD, layout="line", pattern=pattern).text
        except ValueError as error:
            assert "pattern" in str(error)
            return
        if len(re.findall(r"[*+?{]", pattern)) > MAX_QUANTIFIER_COUNT:
            return
        assert not text or re.fullmatch(pattern, text)
        assert text == unconstrained_text or not re.fullmatch(pattern, unconstrained_text)
