"""Renders the pages of a PDF with PDFium."""

import atexit
import functools
import io
import itertools
import math
import os
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from ..errors import OcrError
from .page_image import (
    MAX_FILE_PIXELS,
    MAX_PIXELS,
    PageImage,
    PageLoader,
    check_page_count,
    check_size,
    check_total_pixels,
)
from .pdf_integrity import ContentChecker, check_images

try:
    import pypdfium2
except ImportError:
    raise OcrError('reading a PDF needs the "pdf" extra: pip install "ocrfast[pdf]"') from None

_POINTS_PER_INCH = 72
_DPI = 300
_MAX_SIDE_PIXELS = 7000  # Pages larger than A2 get less than _DPI, but at least 72 dpi.
# An image below both bounds may be only the color of a mask that has the detail.
_MAX_MASKED_DPI, _MAX_MASKED_PIXELS = 200, 2_500_000
_MASK_PROBE_SIDE_PIXELS = 600

# PDFium must be used by one thread at a time, even on different documents.
_pdfium_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_pdfium_lock.acquire,
        after_in_parent=_pdfium_lock.release,
        after_in_child=_pdfium_lock._at_fork_reinit,  # type: ignore[attr-defined]  # noqa: SLF001
    )
# At exit, weakref.finalize closes the documents and pypdfium2 destroys PDFium, while another thread
# may be rendering. Handlers run in reverse order, so the lock is acquired before both of those. The
# first call of weakref.finalize registers its handler.
weakref.finalize(_pdfium_lock, int).detach()
atexit.register(_pdfium_lock.acquire)


class _Document(pypdfium2.PdfDocument):  # type: ignore[misc]
    def get_formtype(self) -> int:
        """A page that was copied from a form keeps its fields, but not the catalog's /AcroForm."""
        return int(super().get_formtype() or pypdfium2.raw.FORMTYPE_ACRO_FORM)


@contextmanager
def open_pdf_pages(
    file: IO[bytes], password: str | None, *, check_total: bool
) -> Iterator[list[PageLoader]]:
    """Yields a loader for each page. `check_total` enforces the limit on the file's pixels."""
    source = _get_source(file)
    document, password = _open_document(source, password)
    try:
        with _pdfium_lock:
            document.init_forms()  # Required to render the values of form fields.
            page_count = len(document)
        check_page_count(page_count)
        if check_total and page_count * MAX_PIXELS > MAX_FILE_PIXELS:
            check_total_pixels(_count_pixels(document, index) for index in range(page_count))
        with closing(ContentChecker(source, password, page_count)) as checker:
            yield [
                functools.partial(_load_page, document, checker, index)
                for index in range(page_count)
            ]
    finally:
        with _pdfium_lock:
            document.close()


def list_text_boxes(
    data: bytes, password: str | None, page_indices: Iterable[int]
) -> list[list[tuple[float, float, float, float]]]:
    """Returns the left, bottom, right and top of each page's runs of text, in its user space."""
    document, _ = _open_document(data, password)
    boxes = []
    with _pdfium_lock, closing(document):
        for index in page_indices:
            if index >= len(document):
                raise ValueError(
                    f"the PDF has {len(document)} pages, so it has no page {index + 1}"
                )
            with closing(document[index]) as page, closing(page.get_textpage()) as text:
                boxes.append([text.get_rect(i) for i in range(text.count_rects())])
    return boxes


def _get_source(file: IO[bytes]) -> Path | bytes:
    """PDFium would read a file object through a ctypes callback, which discards Ctrl-C."""
    if not isinstance(file, io.BytesIO) and (path := Path(file.name).resolve()).is_file():
        return path
    file.seek(0)
    return file.read()


def _open_document(source: Path | bytes, password: str | None) -> tuple[_Document, str | None]:
    """Also returns the password that was used: None for a file of a batch that needs none."""
    for candidate in (None, password):
        with _pdfium_lock:
            try:
                return _Document(source, candidate), candidate
            except pypdfium2.PdfiumError as error:
                if error.err_code != pypdfium2.raw.FPDF_ERR_PASSWORD:
                    raise OcrError(f"the PDF cannot be opened ({error})") from error
    if password:
        raise OcrError("the PDF is encrypted, and the password is incorrect")
    raise OcrError("the PDF is encrypted: specify its password (password= or --password)")


def _count_pixels(document: _Document, page_index: int) -> int:
    try:
        with _pdfium_lock, closing(document[page_index]) as page:
            scale = _select_scale(page, _find_scanned_image(page))
            return int(math.prod(page.get_size()) * scale**2)
    except pypdfium2.PdfiumError:  # Reported when the page is loaded.
        return 0


def _load_page(document: _Document, checker: ContentChecker, page_index: int) -> PageImage:
    with _pdfium_lock, closing(document[page_index]) as page:
        scan = _find_scanned_image(page)
        if scan and _has_mask(page, scan):
            scan = None
        page_image = _render_page(page, scan)
        rows = page_image.pixels
        is_blank = all(np.array_equal(row, rows[0]) for row in rows[::2])
        # A scan that was drawn has been decoded, so it need not be decoded again.
        check_images(page, decode_fully=is_blank or not scan)
    if is_blank or not scan:
        checker.check_page(page_index, is_blank)
    return page_image


def _select_scale(page: pypdfium2.PdfPage, scan: pypdfium2.PdfImage | None) -> float:
    """Returns pixels per point."""
    if scan:
        return math.sqrt(math.prod(scan.get_px_size()) / _compute_area(scan))
    return float(max(1, min(_DPI / _POINTS_PER_INCH, _MAX_SIDE_PIXELS / max(page.get_size()))))


def _render_page(page: pypdfium2.PdfPage, scan: pypdfium2.PdfImage | None) -> PageImage:
    width, height = page.get_size()
    scale = _select_scale(page, scan)
    # PDFium rounds the size up, and one extra pixel would resample and blur a scan.
    render_scale = scale - 0.25 / max(width, height)
    check_size(math.ceil(width * render_scale), math.ceil(height * render_scale))
    is_grayscale = scan is not None and _is_grayscale(scan)
    bitmap_format = pypdfium2.raw.FPDFBitmap_Gray if is_grayscale else pypdfium2.raw.FPDFBitmap_BGRx
    with closing(
        page.render(render_scale, rev_byteorder=not is_grayscale, force_bitmap_format=bitmap_format)
    ) as bitmap:
        # Python owns the bitmap's memory, and the array keeps it alive.
        pixels = np.asarray(bitmap.to_numpy())
    return PageImage(
        pixels if is_grayscale else pixels[..., :3], round(scale * _POINTS_PER_INCH, 2)
    )


def _find_scanned_image(page: pypdfium2.PdfPage) -> pypdfium2.PdfImage | None:
    """Returns the page's only object, if that is an image covering at least half of the page."""
    objects = list(itertools.islice(page.get_objects(max_depth=1), 2))
    if len(objects) != 1 or pypdfium2.raw.FPDFPage_GetAnnotCount(page):
        return None
    (image,) = objects
    if not isinstance(image, pypdfium2.PdfImage) or 0 in image.get_px_size():
        return None
    return image if _compute_area(image) >= math.prod(page.get_size()) / 2 else None


def _has_mask(page: pypdfium2.PdfPage, scan: pypdfium2.PdfImage) -> bool:
    """PDFium does not expose an image's mask, so this looks for transparency in a small render."""
    dpi = _select_scale(page, scan) * _POINTS_PER_INCH
    if dpi >= _MAX_MASKED_DPI or math.prod(scan.get_px_size()) > _MAX_MASKED_PIXELS:
        return False
    metadata = scan.get_metadata()
    if metadata.bits_per_pixel == 1 and not metadata.colorspace:  # The image is itself a stencil.
        return False
    scale = _MASK_PROBE_SIDE_PIXELS / max(page.get_size())
    with closing(page.render(scale, fill_color=(0, 0, 0, 0))) as bitmap:
        alpha = bitmap.to_numpy()[..., 3]
        rows, columns = np.flatnonzero(alpha.any(axis=1)), np.flatnonzero(alpha.any(axis=0))
        if not rows.size:
            return True
        # The image may not fill the page, and its border pixels are partly covered.
        interior = alpha[rows[0] + 1 : rows[-1], columns[0] + 1 : columns[-1]]
        return bool(interior.min(initial=255) < 255)


def _compute_area(image: pypdfium2.PdfImage) -> float:
    left, bottom, right, top = image.get_bounds()
    return float((right - left) * (top - bottom))


def _is_grayscale(image: pypdfium2.PdfImage) -> bool:
    if "JPXDecode" in image.get_filters():  # get_metadata would decode the whole image.
        return False
    metadata = image.get_metadata()
    has_palette = metadata.colorspace == pypdfium2.raw.FPDF_COLORSPACE_INDEXED
    return bool(0 < metadata.bits_per_pixel <= 8 and not has_palette)
