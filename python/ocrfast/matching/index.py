"""Exact nearest-neighbor search."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..validation import validate_integer
from .arrays import Doubles, make_contiguous, validate_size

_MAX_ORIGIN_SAMPLES = 256
_BLOCK_SIZE = 1 << 20  # Values that are converted between two checks for Ctrl-C.


class Index:
    """Finds the exact k nearest of a fixed set of vectors, by squared Euclidean distance.

    `vectors` has one vector per row; the index keeps its own copy. uint8 and float32 are stored as
    they are. Any other real dtype is centered and then rounded to float32, which keeps seven digits
    of the differences between vectors. `search` is thread-safe.
    """

    def __init__(self, vectors: ArrayLike) -> None:
        rows = np.asarray(vectors)
        if rows.ndim != 2:
            raise ValueError(f"vectors must have the shape (count, dimensions), not {rows.shape}")
        _validate_values("vectors", rows)
        self._shape, self._dtype = rows.shape, rows.dtype
        self._origin: Doubles | None = None
        self._scale = 1.0
        if not rows.size:
            raise ValueError(f"vectors is empty: it has the shape {rows.shape}")
        if rows.dtype not in (np.uint8, np.float32):
            sample = np.nan_to_num(rows[:: len(rows) // _MAX_ORIGIN_SAMPLES + 1].astype(float))
            self._origin = np.quantile(sample, 0.5, axis=0, method="lower")
            # A power of two, so that scaling is exact.
            self._scale = 2.0 ** min(math.frexp(np.abs(sample - self._origin).max())[1], 500)
        self._native = _build_native_index(self._convert_rows(rows))

    def __len__(self) -> int:
        return int(self._shape[0])

    def __repr__(self) -> str:
        return f"<Index of {len(self)} {self._dtype} vectors with {self._shape[1]} dimensions>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": self._native.copy_vectors().reshape(self._shape)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_build_native_index(state["_native"]))

    def search(self, queries: ArrayLike, k: int = 1) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """Returns (distances, ids), each with k columns, sorted by distance and then by id.

        `queries` has one query per row; a 1-D array is one query. For uint8 vectors it must be
        uint8 too. Distances are int64 for uint8 vectors, float32 for float32, and else float64.
        """
        rows = np.atleast_2d(np.asarray(queries))
        if rows.shape[1:] != self._shape[1:]:
            raise ValueError(
                f"queries must have the shape (count, {self._shape[1]}), not {np.shape(queries)}"
            )
        _validate_values("queries", rows)
        if rows.dtype != self._dtype and self._dtype == np.uint8:
            raise ValueError(f"queries must have the index's dtype {self._dtype}, not {rows.dtype}")
        k = validate_integer("k", operator.index(k), 1, len(self), note="the size of the index")
        validate_size("the result, k values per query,", k * len(rows))
        distances: NDArray[Any]
        distances, ids = self._native.search(self._convert_rows(rows), k)
        if self._origin is not None:
            return distances.astype(float) * self._scale**2, ids
        return distances, ids

    def _convert_rows(self, rows: NDArray[Any]) -> NDArray[Any]:
        """Returns `rows` in the dtype and the coordinates of the native index."""
        if self._origin is None and rows.dtype == self._dtype:
            return make_contiguous(rows)
        converted = np.empty(rows.shape, np.float32)
        origin, step = 0 if self._origin is None else self._origin, _BLOCK_SIZE // rows.shape[1] + 1
        with np.errstate(over="ignore", invalid="ignore"):  # The native index rejects infinity.
            for start in range(0, len(rows), step):
                converted[start : start + step] = (
                    rows[start : start + step] - origin
                ) / self._scale
        return converted


def _validate_values(name: str, rows: NDArray[Any]) -> None:
    if rows.dtype.kind not in "buif":
        raise ValueError(f"{name} must have a real numeric dtype, not {rows.dtype}")
    validate_size(name, rows.size)


def _build_native_index(rows: NDArray[Any]) -> Any:
    return (_core.ByteIndex if rows.dtype == np.uint8 else _core.FloatIndex)(rows)
