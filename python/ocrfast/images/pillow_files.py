"""Decides whether an opened Pillow image stands for its whole file or for its current page."""

import gc
import warnings
from typing import IO

from PIL import Image
lazy from PIL import ImageSequence

from .pillow import has_16_bit_color

_SUB_IFDS_TAG = 330


def find_source_file(image: Image.Image) -> IO[bytes] | None:
    """Returns the file of `image` if that has more to read: other pages, or 16-bit color.

    Returns None if the caller selects the pages, or may have modified the pixels.
    """
    if image.format not in ("TIFF", "PNG") or image.tell() > 0:
        return None
    # Only an opened file has tiles, and only until it is loaded. Any image may have a format.
    file: IO[bytes] | None = getattr(image, "fp", None) if getattr(image, "tile", None) else None
    if image.format == "PNG" or not getattr(image, "is_animated", False):
        has_more = has_16_bit_color(image) or _SUB_IFDS_TAG in getattr(image, "tag_v2", ())
        return file if has_more else None
    if _is_being_iterated(image):
        return None
    # `for index in range(image.n_frames): image.seek(index)` leaves no other trace at index 0.
    if file and getattr(image, "_n_frames", None) is None:
        return file
    warnings.warn(
        "only the first page of a multi-page Pillow image is read, since it was loaded or its "
        "n_frames was used; pass the path to read every page, or image.copy() to read one",
        skip_file_prefixes=(__file__.rpartition("images")[0],),
    )
    return None


def _is_being_iterated(image: Image.Image) -> bool:
    """ImageSequence yields the image itself, and changes none of its state for the first page."""
    return any(isinstance(owner, ImageSequence.Iterator) for owner in gc.get_referrers(image))
