"""The file that an image input came from."""

import io
import os
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from .inputs import MAX_PDF_SIGNATURE_OFFSET, PDF_SIGNATURE, ImageLike, ProtectedFile
from .pillow import open_image


def get_source_name(image: ImageLike | None) -> str | None:
    """Returns the path of `image` as the caller gave it, if it has one."""
    if isinstance(image, ProtectedFile):
        return get_source_name(image.file)
    if isinstance(image, str | os.PathLike):
        return os.fsdecode(image)
    name = getattr(image, "filename" if isinstance(image, Image.Image) else "name", None)
    return os.fsdecode(name) or None if isinstance(name, str | bytes | os.PathLike) else None


def read_encoded_image(image: ImageLike) -> bytes | None:
    """Returns the content of the file, or None for decoded pixels. Call `buffer_file` first."""
    if isinstance(image, ProtectedFile):
        return read_encoded_image(image.file)
    if isinstance(image, str | os.PathLike):
        return Path(image).read_bytes()
    if isinstance(image, io.BytesIO):
        return image.getvalue()
    return bytes(image) if isinstance(image, bytes | bytearray | memoryview) else None


def is_pdf(data: bytes) -> bool:
    """As in decoding, an image whose metadata contains the PDF signature is not a PDF."""
    offset = data.find(PDF_SIGNATURE, 0, MAX_PDF_SIGNATURE_OFFSET + len(PDF_SIGNATURE))
    if offset <= 0:
        return offset == 0
    try:
        open_image(io.BytesIO(data)).close()
    except UnidentifiedImageError:
        return True
    return False
