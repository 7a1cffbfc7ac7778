"""Template matching by mean squared error."""

import itertools
import operator
import os
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .. import _core
from ..elements import Box
from ..images import ImageLike
from ..validation import validate_integer
from .arrays import make_contiguous, validate_size
from .grayscale import convert_to_gray, load_array, load_gray_array
from .verification import MIN_TOLERANCE, MatchVerifier

_MAX_TEMPLATE_PIXELS = 4096 * 4096
_SPARE_CANDIDATE_COUNT = 16
_RGB_TYPES = (str, bytes, os.PathLike, Image.Image)  # An array may be RGB or BGR.

type _SearchArrays = tuple[NDArray[Any], NDArray[Any], NDArray[np.uint8] | None]


def match_template(
    image: ImageLike, template: ImageLike, mask: ImageLike | None = None
) -> NDArray[np.float32]:
    """Returns the template's mean squared error at every offset where it fits inside the image.

    `result[y, x]` is the error with the template's top left corner at (x, y). Color is converted to
    grayscale. `mask` has the template's size, and excludes the pixels where it is zero.
    """
    pixels, pattern = load_array(image, "image"), load_array(template, "template")
    return _core.match_template(*_convert_arrays(pixels, pattern, mask))


def locate(
    image: ImageLike,
    template: ImageLike,
    mask: ImageLike | None = None,
    *,
    max_error: float | None = None,
    count: int | None = None,
) -> list[Box]:
    """Returns the boxes where the template matches, best first, none overlapping a better one.

    By default a match has a mean squared error of at most a quarter of the template's variance, and
    no part of it differs in shape or color by more than noise would explain. So the list is empty
    if the template is absent, or present only with another label or color. A given `max_error` is
    the only condition; `math.inf` accepts any offset. `count` limits the number of boxes.
    """
    pixels, pattern = load_array(image, "image"), load_array(template, "template")
    arrays = _convert_arrays(pixels, pattern, mask)
    if max_error is not None and not max_error >= 0:
        raise ValueError(f"max_error must be at least 0, not {max_error}")
    count = sys.maxsize if count is None else validate_integer("count", operator.index(count), 1)
    if max_error is not None:
        return _core.locate(*arrays, max_error, min(count, sys.maxsize))
    pixels, pattern = np.atleast_3d(pixels)[..., :3], np.atleast_3d(pattern)[..., :3]
    verifier = MatchVerifier(
        pattern,
        None if arrays[2] is None else arrays[2].view(bool),
        is_channel_order_known=all(isinstance(each, _RGB_TYPES) for each in (image, template)),
    )
    verified = (
        box
        for box in _iter_candidates(arrays, count)
        if verifier.verify_window(pixels[box[1] : box[3], box[0] : box[2]])
    )
    return list(itertools.islice(verified, min(count, sys.maxsize)))


def _iter_candidates(arrays: _SearchArrays, expected_count: int) -> Iterator[Box]:
    """Yields the boxes within the default error. Searches again if the first batch is used up."""
    batch_size = min(expected_count + _SPARE_CANDIDATE_COUNT, sys.maxsize)
    _, pattern, is_included = arrays
    included = pattern if is_included is None else pattern[is_included != 0]
    # A quarter of the variance would leave a template of one color no tolerance for noise.
    is_uniform = pattern.dtype == np.uint8 and included.size and np.ptp(included) <= MIN_TOLERANCE
    max_error = (MIN_TOLERANCE / 2) ** 2 if is_uniform else None
    boxes = _core.locate(*arrays, max_error, batch_size)
    yield from boxes
    if len(boxes) == batch_size:
        yield from _core.locate(*arrays, max_error, sys.maxsize)[batch_size:]


def _convert_arrays(
    pixels: NDArray[Any], pattern: NDArray[Any], mask: ImageLike | None
) -> _SearchArrays:
    validate_size("template", pattern.shape[0] * pattern.shape[1], _MAX_TEMPLATE_PIXELS, "pixels")
    pixels, pattern = convert_to_gray(pixels), convert_to_gray(pattern)
    if (pixels.dtype == np.uint8) != (pattern.dtype == np.uint8):
        raise ValueError(
            f"image has the dtype {pixels.dtype} and template has {pattern.dtype}; "
            "both or neither must be uint8, so that their value ranges agree"
        )
    is_included = None
    if mask is not None:
        values = load_gray_array(mask, "mask")
        if values.shape != pattern.shape:
            raise ValueError(
                f"mask has the shape {values.shape}, expected that of template, {pattern.shape}"
            )
        if values.dtype.kind == "f" and not np.isin(values, (0, values.max(initial=0))).all():
            raise ValueError(
                f"mask must be binary, but contains NaN or weights: {np.unique(values)[:4]}"
            )
        is_included = np.ascontiguousarray(values != 0, np.uint8)
    dtype = np.uint8 if pixels.dtype == np.uint8 else np.float32
    return make_contiguous(pixels, dtype), make_contiguous(pattern, dtype), is_included
