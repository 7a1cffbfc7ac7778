import numpy as np
import pytest

from ocrfast.validation import normalize_line, normalize_unicode, validate_integer


@pytest.mark.parametrize("value", [1, 5, np.uint8(3)])
def test_an_integer_within_the_bounds_is_returned_as_int(value):
    result = validate_integer("k", value, 1, 5)

    assert (result, type(result)) == (value, int)


@pytest.mark.parametrize("value", [0, 6, 2.0, "2", None])
def test_the_error_names_the_parameter_and_the_value(value):
    with pytest.raises(ValueError) as raised:
        validate_integer("k", value, 1, 5, note="the index size")

    assert str(raised.value) == f"k must be an integer from 1 to 5, the index size, not {value!r}"


def test_normalization_composes_accents():
    assert normalize_unicode(" cafe\u0301  ﬁ") == " caf\u00e9  ﬁ"
    assert normalize_line(" cafe\u0301 \t\n noir ") == "caf\u00e9 noir"
