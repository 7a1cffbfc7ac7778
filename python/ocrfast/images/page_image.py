"""The pixels of one decoded page, and the limits on page size and count."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import OcrError

MAX_PIXELS = 150_000_000  # A2 at 600 dpi is 139 million.
MAX_SIDE = 100_000
MAX_PAGES = 5000
MAX_FILE_PIXELS = 50_000_000_000  # 5,000 A4 pages at 300 dpi are 44 billion.

type Pixels = NDArray[np.uint8]


class PageImage(NamedTuple):
    """One decoded page, with a pixel aspect ratio of 1.

    Attributes:
        pixels: Grayscale, or three or four channels of which the first three are colors.
        dpi: The horizontal resolution, if the file specifies one.
        stored_size: The width and height in the file, if the pixels were resampled to be square.
    """

    pixels: Pixels
    dpi: float | None = None
    stored_size: tuple[int, int] | None = None

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the coordinate system of a result's boxes."""
        return self.stored_size or self.pixels.shape[1::-1]

    def crop(self, box: tuple[int, int, int, int]) -> Pixels:
        """Returns a view of the pixels in a result's `box`, clipped to the page."""
        left, top, right, bottom = (max(edge, 0) for edge in box)
        (height, width), (stored_width, stored_height) = self.pixels.shape[:2], self.size
        rows = slice(top * height // stored_height, bottom * height // stored_height)
        return self.pixels[rows, left * width // stored_width : right * width // stored_width]


type PageLoader = Callable[[], PageImage]
"""Decodes one page of an open file."""


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or width > MAX_SIDE or height > MAX_SIDE:
        raise make_size_error(f"{width} x {height} pixels")


def make_size_error(detail: str) -> OcrError:
    return OcrError(
        f"the image is too large ({detail}): the limit is {MAX_PIXELS:,} pixels per page, "
        f"and {MAX_SIDE:,} per side"
    )


def check_page_count(page_count: int) -> None:
    if page_count > MAX_PAGES:
        raise OcrError(
            f"the file has too many pages (at least {page_count:,}): the limit is {MAX_PAGES:,}"
        )


def check_total_pixels(pixel_counts: Iterable[int]) -> None:
    """Consumes the pages' pixel counts only until their sum exceeds the limit."""
    total = 0
    for page_number, pixel_count in enumerate(pixel_counts, 1):
        total += min(pixel_count, MAX_PIXELS)  # A larger page is rejected on its own.
        if total > MAX_FILE_PIXELS:
            raise OcrError(
                f"the file is too large ({total:,} pixels in its first {page_number:,} pages): "
                f"the limit is {MAX_FILE_PIXELS:,} pixels per file; split it"
            )
