"""Argument validation and Unicode normalization."""

import numbers
import operator
import unicodedata


def validate_integer(
    name: str, value: object, minimum: int, maximum: int | None = None, *, note: str = ""
) -> int:
    """Returns `value` as an int. NumPy integers are accepted.

    Args:
        name: The parameter name for the error message.
        value: The argument to validate.
        minimum: The inclusive lower bound.
        maximum: The inclusive upper bound, if there is one.
        note: Explains the bounds in the error message, such as "the size of the index".

    Raises:
        ValueError: `value` is not an integer, or is out of range.
    """
    try:
        integer = operator.index(value)  # type: ignore[arg-type]
    except TypeError:
        pass
    else:
        if minimum <= integer and (maximum is None or integer <= maximum):
            return integer
    bounds = f"of at least {minimum}" if maximum is None else f"from {minimum} to {maximum}"
    suffix = f", {note}" if note else ""
    raise ValueError(f"{name} must be an integer {bounds}{suffix}, not {value!r}")


def validate_seconds(name: str, value: object) -> float:
    """Returns `value` as a float. Raises ValueError unless it is a number of at least 0."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and float(value) >= 0:
        return float(value)
    raise ValueError(f"{name} must be a number of seconds of at least 0, or None, not {value!r}")


def normalize_unicode(text: str) -> str:
    """Returns `text` in NFC, the form of the characters in a model's alphabet."""
    return unicodedata.normalize("NFC", text)


def normalize_line(text: str) -> str:
    """Returns `text` in NFC, stripped, with each run of whitespace replaced by one space."""
    return " ".join(normalize_unicode(text).split())
