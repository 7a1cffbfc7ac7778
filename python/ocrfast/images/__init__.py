"""Converts the supported image inputs to pages of opaque 8-bit pixels, and encodes PNG."""

from .arrays import convert_array
from .inputs import (
    ImageLike,
    ProtectedFile,
    attach_password,
    buffer_file,
    iter_pages,
    validate_password,
)
from .page_image import PageImage, Pixels
from .pillow import encode_png

__all__ = [
    "ImageLike",
    "PageImage",
    "Pixels",
    "ProtectedFile",
    "attach_password",
    "buffer_file",
    "convert_array",
    "encode_png",
    "iter_pages",
    "validate_password",
]
