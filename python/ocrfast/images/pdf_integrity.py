"""Detects the damaged streams of a PDF page, which PDFium omits or leaves blank without error."""

import functools
import io
import math
from pathlib import Path
from typing import Any

lazy import pikepdf
lazy import pypdfium2

from ..errors import OcrError
from .compressed_streams import is_fax_complete, is_flate_complete, is_jpeg_complete


def check_images(page: pypdfium2.PdfPage, *, decode_fully: bool) -> None:
    """Raises OcrError if an image on `page` cannot be decoded. The caller holds PDFium's lock.

    Damage to JPEG 2000 and JBIG2 is found only with `decode_fully`.
    """
    for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
        filters = image.get_filters()
        if 0 not in image.get_px_size() and not _is_image_intact(image, filters, decode_fully):
            encoding = ", ".join(filters) or "uncompressed"
            raise OcrError(f"an image on the page is truncated or damaged ({encoding})")


def _is_image_intact(image: pypdfium2.PdfImage, filters: list[str], decode_fully: bool) -> bool:
    if "JPXDecode" in filters or "JBIG2Decode" in filters:
        try:
            if decode_fully:
                image.get_bitmap().close()
        except pypdfium2.PdfiumError:
            return False
        return True
    bits_per_pixel = image.get_metadata().bits_per_pixel
    if not bits_per_pixel:  # PDFium could not create the decoder.
        return False
    match filters:
        case [*_, "DCTDecode"]:
            return is_jpeg_complete(bytes(image.get_data(decode_simple=True)))
        case [*_, "CCITTFaxDecode"]:
            return is_fax_complete(bytes(image.get_data(decode_simple=True)))
        case ["FlateDecode"]:
            width, height = image.get_px_size()
            expected_size = math.ceil(width * bits_per_pixel / 8) * height
            return is_flate_complete(bytes(image.get_data()), expected_size)
    return True


class ContentChecker:
    """Checks the pages' content streams with pikepdf, since PDFium gives no access to them."""

    def __init__(self, source: Path | bytes, password: str | None, page_count: int) -> None:
        self._source = source
        self._password = password
        self._page_count = page_count
        self._document: Any = None

    def check_page(self, page_index: int, is_blank: bool) -> None:
        """Raises OcrError if the content is damaged, or a blank page draws a missing object."""
        if not self._pages:
            return
        page = self._pages[page_index]
        contents = page.obj.get("/Contents")
        streams = list(contents) if isinstance(contents, pikepdf.Array) else [contents]
        if not all(map(_is_content_intact, streams)):
            raise OcrError("the content stream of the page is truncated or damaged")
        if is_blank and contents is not None:
            objects = page.obj.get("/Resources", {}).get("/XObject", {})
            for instruction in pikepdf.parse_content_stream(page, "Do"):
                names = [str(name) for name in instruction.operands]
                if not all(isinstance(objects.get(name), pikepdf.Stream) for name in names):
                    raise OcrError(f"the page's image or form {names[0]} is missing from the file")

    def close(self) -> None:
        if self._document is not None:
            self._document.close()

    @functools.cached_property
    def _pages(self) -> list[Any]:
        """Empty if the two parsers disagree about the file, so that nothing can be concluded."""
        source = io.BytesIO(self._source) if isinstance(self._source, bytes) else self._source
        try:
            self._document = pikepdf.open(source, password=self._password or "")
            pages = list(self._document.pages)
        except pikepdf.PdfError, pikepdf.PasswordError:
            return []
        return pages if len(pages) == self._page_count else []


def _is_content_intact(stream: Any) -> bool:
    if not isinstance(stream, pikepdf.Stream):
        return True
    filters = stream.get("/Filter")
    first_filter = filters[0] if isinstance(filters, pikepdf.Array) and len(filters) else filters
    if first_filter != pikepdf.Name.FlateDecode:
        return True
    content = stream.read_raw_bytes()
    return not content.strip() or is_flate_complete(content)
