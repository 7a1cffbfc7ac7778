"""Batches of glyph crops of any size."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .arrays import Indices, validate_size
from .grayscale import load_gray_array


@dataclass(frozen=True)
class Crops:
    pixels: NDArray[np.uint8]  # Of all crops, concatenated.
    sizes: NDArray[np.int32]  # Rows of (height, width).

    @classmethod
    def from_images(cls, crops: Iterable[Any]) -> Self:
        """Accepts images, or 2-D numeric arrays with any value range."""
        if isinstance(crops, np.ndarray) and crops.dtype != object:
            if crops.ndim not in (3, 4):
                raise ValueError(f"X must have the shape (count, height, width), not {crops.shape}")
            validate_size("X", crops.size)
            if crops.ndim == 3:
                sizes = np.tile(np.array(crops.shape[1:], np.int32), (len(crops), 1))
                return cls(_scale_to_uint8(crops.ravel()), sizes)
        if isinstance(crops, str | bytes) or not isinstance(crops, Iterable):
            raise ValueError(
                f"X must be a sequence of images, not one image ({type(crops).__name__})"
            )
        arrays = [load_gray_array(crop, "each image of X") for crop in crops]
        sizes = np.array([array.shape for array in arrays], np.int32).reshape(-1, 2)
        validate_size("X", int(sizes.prod(axis=1, dtype=np.int64).sum()), unit="pixels")
        if len({array.dtype for array in arrays}) > 1:  # Their value ranges differ.
            arrays = [_scale_to_uint8(array) for array in arrays]
        pixels = np.concatenate(arrays, axis=None) if arrays else np.zeros(0, np.uint8)
        return cls(_scale_to_uint8(pixels), sizes)

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def _offsets(self) -> NDArray[np.int64]:
        return np.concatenate([[0], self.sizes.prod(axis=1, dtype=np.int64).cumsum()])

    def take(self, indices: Indices) -> Crops:
        parts = [self.pixels[self._offsets[i] : self._offsets[i + 1]] for i in indices]
        return Crops(np.concatenate(parts), self.sizes[indices])

    def reduce_pixels(self, operation: np.ufunc) -> NDArray[Any]:
        """Returns one value per crop, such as its maximum; 0 for an empty crop."""
        has_pixels = self.sizes.min(axis=1) > 0
        reduced = operation.reduceat(self.pixels, self._offsets[:-1][has_pixels])
        values = np.zeros(len(self), reduced.dtype)
        values[has_pixels] = reduced
        return values

    def iter_chunks(self, chunk_size: int = 2048) -> Iterator[Crops]:
        for start in range(0, len(self), chunk_size):
            end = min(start + chunk_size, len(self))
            pixels = self.pixels[self._offsets[start] : self._offsets[end]]
            yield Crops(pixels, self.sizes[start:end])


def _scale_to_uint8(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Maps the range 0..1 or 0..255 to 0..255, and min-max normalizes any other values.

    Absolute gray values distinguish a solid crop from a blank one, so they are kept if possible.
    """
    if values.dtype.kind not in "buif":
        raise ValueError(f"X must have a real numeric dtype, not {values.dtype}")
    if values.size == 0 or (values.dtype == np.uint8 and values.max() > 1):
        return values.astype(np.uint8, copy=False)
    low, high = float(values.min()), float(values.max())
    if not math.isfinite(high - low):
        raise ValueError(f"X must not contain NaN or infinity, got the range {low} to {high}")
    white = 1 if high <= 1 else 255
    if low >= 0 and high <= white and (high - low >= white / 8 or high == low):
        low, high = 0, white
    scaled = np.subtract(values, low, dtype=np.result_type(values, np.float32))
    scaled *= 255 / (high - low or 1)
    scaled += 0.5
    return np.asarray(scaled, np.uint8)
