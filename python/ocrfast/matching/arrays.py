"""Array types, and the memory layout that the native code requires."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

type Floats = NDArray[np.float32]
type Doubles = NDArray[np.float64]
type Indices = NDArray[np.intp]

MAX_ELEMENT_COUNT = 2_000_000_000  # Of an argument or a result.


def make_contiguous(array: NDArray[Any], dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Returns an aligned, C-contiguous array. `np.require` takes as long as a small search."""
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.aligned else array.copy()


def validate_size(
    name: str, size: int, maximum: int = MAX_ELEMENT_COUNT, unit: str = "elements"
) -> None:
    if size > maximum:
        raise ValueError(f"{name} must have at most {maximum:,} {unit}, not {size:,}")
