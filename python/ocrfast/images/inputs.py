"""Selects the decoder for each type of image input."""

import functools
import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from ..errors import OcrError
from ..files import StrPath
from .arrays import convert_array
from .page_image import PageImage, PageLoader, make_size_error
from .pillow import convert_pillow_image, decode_image, open_image
from .pillow_files import find_source_file
lazy from .pdf import open_pdf_pages
lazy from .tiff import list_tiff_pages

type EncodedImage = StrPath | bytes | bytearray | IO[bytes]
type ImageLike = EncodedImage | ProtectedFile | Image.Image | NDArray[Any] | PageImage
type PageErrorHandler = Callable[[int, OcrError], None]

_ENCODED_TYPES = (bytes, bytearray, memoryview)
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"MM*\0", b"II\0*")
PDF_SIGNATURE = b"%PDF-"
MAX_PDF_SIGNATURE_OFFSET = 1024  # As in PDFium. Some servers prepend their HTTP headers.


class ProtectedFile:
    """An encoded image with the password that opens it if it is an encrypted PDF."""

    def __init__(self, file: EncodedImage, password: str) -> None:
        self.file = file
        self.password = password


def iter_pages(
    image: ImageLike, start: int = 0, on_error: PageErrorHandler | None = None
) -> Iterator[PageImage]:
    """Yields the pages of `image`, decoding one at a time. An opaque uint8 array is not copied.

    Args:
        image: Any input of `recognize`.
        start: The index of the first page. If it is out of range, the last page is yielded.
        on_error: Receives the index and the error of each damaged page of a multi-page file, which
            is then skipped. By default the error is raised.
    """
    if isinstance(image, np.ndarray):
        yield PageImage(convert_array(image))
        return
    password = None
    if isinstance(image, ProtectedFile):
        password, image = image.password, image.file
    image = buffer_file(image)
    if isinstance(image, PageImage):
        yield image
    elif isinstance(image, Image.Image):
        with _translate_decode_errors(getattr(image, "filename", "")):
            yield convert_pillow_image(image)
    elif isinstance(image, str | os.PathLike):
        with Path(image).open("rb") as file:
            seekable_file = file if file.seekable() else _copy_to_memory(file)
            yield from _decode_file(seekable_file, password, start, on_error)
    elif isinstance(image, _ENCODED_TYPES):
        yield from _decode_file(io.BytesIO(image), password, start, on_error)
    elif isinstance(image, io.BytesIO):
        yield from _decode_file(image, password, start, on_error)
    elif hasattr(image, "__array_interface__") or hasattr(image, "__array__"):
        yield PageImage(convert_array(np.asarray(image)))
    else:
        raise TypeError(
            "image must be a path, encoded bytes, a binary file, a Pillow image or an array, "
            f"not {type(image).__name__}"
        )


def buffer_file(image: ImageLike) -> ImageLike:
    """Returns an in-memory copy of an open file, or of the file that a Pillow image stands for.

    Any other input is returned unchanged.
    """
    if isinstance(image, Image.Image):
        file = find_source_file(image)
        return _copy_to_memory(file) if file and not getattr(file, "closed", False) else image
    return _copy_to_memory(image) if hasattr(image, "read") else image  # type: ignore[arg-type]


def attach_password(image: ImageLike, password: str | None) -> ImageLike:
    """Returns an input that opens with `password`. Decoded inputs are returned unchanged."""
    validate_password(password)
    if password is None or not isinstance(image, (str, os.PathLike, io.BytesIO, *_ENCODED_TYPES)):
        return image
    return ProtectedFile(image, password)


def validate_password(password: object) -> None:
    if password is not None and not isinstance(password, str):
        raise TypeError(f"password must be a str or None, not {type(password).__name__}")


def _copy_to_memory(file: IO[bytes]) -> io.BytesIO:
    if isinstance(file, io.TextIOBase):
        raise TypeError('an image file must be opened in binary mode ("rb"), not in text mode')
    if hasattr(file, "seekable") and file.seekable():
        file.seek(0)
    copy = io.BytesIO(file.read())
    copy.name = getattr(file, "name", "")
    return copy


def _decode_file(
    file: IO[bytes], password: str | None, start: int, on_error: PageErrorHandler | None
) -> Iterator[PageImage]:
    file_name = getattr(file, "name", "")
    with ExitStack() as cleanup:
        with _translate_decode_errors(file_name):
            loaders, is_paged_format = _list_pages(file, password, start, cleanup)
        for page_index in range(min(start, len(loaders) - 1), len(loaders)):
            try:
                with _translate_decode_errors(file_name, page_index if is_paged_format else None):
                    page_image = loaders[page_index]()
            except OcrError as error:
                if on_error is None or len(loaders) == 1:
                    raise
                on_error(page_index, error)
            else:
                yield page_image


def _list_pages(
    file: IO[bytes], password: str | None, start: int, cleanup: ExitStack
) -> tuple[list[PageLoader], bool]:
    """Returns a loader for each page, and whether the file's format can have several pages."""
    header = file.read(MAX_PDF_SIGNATURE_OFFSET + len(PDF_SIGNATURE))
    if not header:
        raise OcrError("the file is empty")
    if header.startswith(_TIFF_SIGNATURES):
        return list_tiff_pages(file), True
    if not header.startswith(PDF_SIGNATURE):
        try:  # An image's metadata may contain the PDF signature, so Pillow has priority.
            reopen = functools.partial(open_image, file)
            return [functools.partial(decode_image, reopen(), reopen)], False
        except UnidentifiedImageError:
            if PDF_SIGNATURE not in header:
                raise
    return cleanup.enter_context(open_pdf_pages(file, password, check_total=start == 0)), True


@contextmanager
def _translate_decode_errors(file_name: object, page_index: int | None = None) -> Iterator[None]:
    """Converts a decoder's exception to an OcrError that names the file and the page."""
    prefix = f"{file_name}: " if file_name else ""
    if page_index is not None:
        prefix += f"page {page_index + 1}: "
    try:
        yield
    except OcrError as error:
        raise OcrError(f"{prefix}{error}") from error.__cause__
    except UnidentifiedImageError as error:
        raise OcrError(f"{prefix}not an image in a known format, or a damaged one") from error
    except Image.DecompressionBombError as error:
        size_error = make_size_error("it exceeds the decompression bomb limit of Pillow")
        raise OcrError(f"{prefix}{size_error}") from error
    except Image.DecompressionBombWarning as error:
        raise OcrError(
            f"{prefix}the image exceeds PIL.Image.MAX_IMAGE_PIXELS ({Image.MAX_IMAGE_PIXELS:,}), "
            "and this process turns Pillow's DecompressionBombWarning into an error"
        ) from error
    except MemoryError:
        raise
    except Exception as error:  # On damaged input, Pillow raises nearly every exception type.
        raise OcrError(f"{prefix}the image is truncated or damaged ({error})") from error
