"""Conversion of images to two-dimensional grayscale arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .. import _core
from ..images import iter_pages
from ..images.page_image import MAX_PIXELS
from .arrays import validate_size


def load_gray_page(image: Any) -> NDArray[np.uint8]:
    """Returns the first page of any image that `recognize` accepts, in the coordinates of boxes."""
    return convert_to_gray(_load_page(image))


def load_gray_array(image: Any, name: str) -> NDArray[Any]:
    """Like `load_gray_page`, but a numeric array keeps its value range and may be empty."""
    return convert_to_gray(load_array(image, name))


def load_array(image: Any, name: str) -> NDArray[Any]:
    """Like `load_gray_array`, but a color image keeps its three or four channels.

    `name` identifies the argument in error messages.
    """
    if not isinstance(image, (np.ndarray, list)):
        return _load_page(image)
    array = np.asarray(image)
    if array.dtype.kind not in "buif":
        raise ValueError(f"{name} must have a real numeric dtype, not {array.dtype}")
    if array.ndim != 2 and (array.ndim != 3 or array.shape[2] not in (1, 3, 4)):
        raise ValueError(f"{name} must be grayscale, RGB or RGBA, not of shape {array.shape}")
    validate_size(name, array.shape[0] * array.shape[1], MAX_PIXELS, "pixels")
    if array.ndim == 2:
        return array
    if array.dtype == np.uint8 and array.size:
        return _load_page(array)
    return array[:, :, 0] if array.shape[2] == 1 or not array.size else array


def convert_to_gray(pixels: NDArray[Any]) -> NDArray[Any]:
    """Returns the mean of the color channels of a result of `load_array`."""
    if pixels.ndim == 2:
        return pixels
    if pixels.dtype == np.uint8:
        return _core.convert_to_grayscale(pixels)
    # Many times faster than `mean` over the short last axis.
    total = np.add(pixels[:, :, 0], pixels[:, :, 2], dtype=np.result_type(pixels, np.float32))
    total += pixels[:, :, 1]
    total /= 3
    return np.asarray(total)


def _load_page(image: Any) -> NDArray[np.uint8]:
    page = next(iter_pages(image))
    if not page.stored_size:
        return page.pixels
    resized = Image.fromarray(convert_to_gray(page.pixels)).resize(page.size, Image.Resampling.BOX)
    return np.asarray(resized)
