"""A reference image and helpers for the tests of image decoding."""

import numpy as np

from ocrfast.images import iter_pages
from support.drawing import draw_text

TEXT = "Morning ferry"
CLEAN = draw_text(TEXT)
GRAY = np.asarray(CLEAN)


def decode_pixels(image):
    (page_image,) = iter_pages(image)
    return page_image.pixels


def decode_gray(image):
    return np.atleast_3d(decode_pixels(image))[..., :3].mean(axis=2)


def add_alpha(color, alpha):
    return np.dstack([np.broadcast_to(np.uint8(color), (*alpha.shape, 3)), alpha])
