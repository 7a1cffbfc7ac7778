"""The arguments of GlyphClassifier's methods, validated by scikit-learn's conventions.

Several messages contain the phrases that scikit-learn's estimator checks require.
"""

import builtins
import functools
import importlib
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Doubles, validate_size

MAX_SAMPLE_COUNT = 1_000_000  # Of one call.
_MIN_IMAGE_SIDE = 8  # A row of fewer pixels than a square of this side is a feature vector.
_KEYWORD_ALIASES = frozendict(crops="X", labels="y")


def accept_keyword_aliases[**Parameters, Returned](
    method: Callable[Parameters, Returned],
) -> Callable[Parameters, Returned]:
    """Lets a caller pass X and y as `crops` and `labels`."""

    @functools.wraps(method)
    def call_method(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        for alias, name in _KEYWORD_ALIASES.items():
            if alias in keywords and name not in keywords:
                keywords[name] = keywords.pop(alias)
        return method(*arguments, **keywords)

    return call_method


def import_exception_type(name: str, fallback: str) -> Any:
    """Returns a class of sklearn.exceptions or, without scikit-learn, the built-in `fallback`."""
    try:
        return getattr(importlib.import_module("sklearn.exceptions"), name)
    except ImportError:
        return getattr(builtins, fallback)


def parse_samples(samples: Any) -> tuple[Any, bool]:
    """Returns a finite 2-D array and true if each sample is a flat row; else images and false."""
    if hasattr(samples, "tocsr"):
        raise TypeError("X must be dense, not a sparse matrix: pass X.toarray()")
    if hasattr(samples, "__array__") and not hasattr(samples, "getbands"):  # Not a Pillow image.
        samples = np.asarray(samples)
    if isinstance(samples, list | tuple) or (isinstance(samples, np.ndarray) and samples.ndim):
        validate_size("X", len(samples), MAX_SAMPLE_COUNT, "samples")
    if not _has_flat_rows(samples):
        return samples, False
    try:
        rows = np.asarray(samples)
    except ValueError as error:
        raise ValueError(f"the rows of X must have equal lengths ({error})") from None
    if rows.ndim != 2:
        raise ValueError(
            f"X has the shape {rows.shape}. Reshape your data to (count, height, width) or "
            "(count, features)"
        )
    validate_size("X", rows.size)
    if rows.dtype == object:
        rows = rows.astype(float)
    if rows.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: X has the dtype {rows.dtype}")
    if rows.dtype.kind not in "buif":
        raise ValueError(f"X must have a real numeric dtype, not {rows.dtype}")
    if not rows.shape[1]:
        raise ValueError(
            f"X has 0 feature(s) (shape={rows.shape}) while a minimum of 1 is required."
        )
    if rows.dtype.kind == "f" and not np.isfinite(rows).all():
        raise ValueError(f"X must not contain NaN or infinity, got {rows[~np.isfinite(rows)][0]}")
    return rows, True


def _has_flat_rows(samples: Any) -> bool:
    """Also true for a single flat row, which is an error."""
    if isinstance(samples, np.ndarray) and samples.dtype != object:
        return samples.ndim <= 2 and samples.shape != (0,)
    if isinstance(samples, np.ndarray) and samples.ndim != 1:
        return samples.ndim == 2
    if not isinstance(samples, list | tuple | np.ndarray) or not len(samples):
        return False
    first = samples[0]
    if isinstance(first, np.ndarray):
        return first.ndim == 1
    return _is_number(first[0] if isinstance(first, list | tuple) and first else first)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | complex | np.number | np.bool_)


def infer_image_shape(row_length: int) -> tuple[int, int] | None:
    """Returns the shape of the square image that a row holds, or None for a feature vector."""
    side = math.isqrt(row_length)
    return (side, side) if side >= _MIN_IMAGE_SIDE and side**2 == row_length else None


def validate_labels(labels: ArrayLike | None, count: int) -> NDArray[Any]:
    if labels is None:
        raise ValueError("GlyphClassifier requires y to be passed, but the target y is None")
    values = np.asarray(list(labels) if isinstance(labels, str) else labels)
    if values.dtype.kind in "OT":  # Python objects, or variable-width strings.
        values = np.array(values.tolist())
    if values.shape == (count, 1):
        message = "A column-vector y was passed when a 1d array was expected: pass y.ravel()"
        warnings.warn(message, import_exception_type("DataConversionWarning", "UserWarning"), 4)
        values = values.ravel()
    if values.shape != (count,):
        raise ValueError(f"the labels have the shape {values.shape}, expected ({count},) like X")
    if values.dtype.kind not in "buifU":
        raise ValueError(f"the labels must be strings or numbers, not of dtype {values.dtype}")
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise ValueError(f"the labels must be finite, got {values[~np.isfinite(values)][0]}")
    if values.dtype.kind == "f" and (is_fractional := values % 1 != 0).any():
        raise ValueError(
            f"Unknown label type: continuous. The labels must be strings or whole numbers, not "
            f"{values[is_fractional][0]}"
        )
    return values


def validate_weights(weights: ArrayLike | None, count: int) -> Doubles | None:
    if weights is None:
        return None
    values = np.asarray(weights).astype(float)
    if values.ndim == 0:
        values = np.full(count, values)
    if values.shape != (count,):
        raise ValueError(f"sample_weight has the shape {values.shape}, expected ({count},) like X")
    if not (is_valid := np.isfinite(values) & (values >= 0)).all():
        raise ValueError(f"sample_weight must be finite and at least 0, not {values[~is_valid][0]}")
    if not values.any():
        raise ValueError("sample_weight must contain at least one non-zero weight")
    return values
