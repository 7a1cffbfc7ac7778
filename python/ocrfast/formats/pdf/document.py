"""Assembles a searchable PDF from a result's pages and their source."""

import io
from collections.abc import Sequence

from ...elements import Page
from ...errors import OcrError
from ...images import ImageLike, ProtectedFile, buffer_file
from ...images.sources import is_pdf, read_encoded_image
from ...version import __version__
lazy from ...images.pdf import list_text_boxes

try:
    import pikepdf
except ImportError:
    raise OcrError('writing a PDF needs the "pdf" extra: pip install "ocrfast[pdf]"') from None

from .image_pages import add_image_pages
from .text_layer import TextLayer


def format_pdf(pages: Sequence[Page], image: ImageLike) -> bytes:
    if not pages:
        raise ValueError("a PDF needs at least one page, but the result has 0")
    image = buffer_file(image)
    data = read_encoded_image(image)
    if data and is_pdf(data):
        return _add_text(data, image.password if isinstance(image, ProtectedFile) else None, pages)
    with pikepdf.new() as pdf:
        add_image_pages(pdf, pages, image, data)
        layer = TextLayer(pdf, pages)
        for pdf_page, page in zip(pdf.pages, pages, strict=True):
            layer.add_page(pdf_page, page)
        pdf.docinfo["/Producer"] = f"ocrfast {__version__}"
        return _save_pdf(pdf)


def _add_text(data: bytes, password: str | None, pages: Sequence[Page]) -> bytes:
    """Everything else in the file is kept: bookmarks, annotations, metadata and encryption."""
    text_boxes = list_text_boxes(data, password, [page.image_page for page in pages])
    try:
        with _open_pdf(data, password) as pdf:
            layer = TextLayer(pdf, pages)
            for page, boxes in zip(pages, text_boxes, strict=True):
                layer.add_page(pdf.pages[page.image_page], page, boxes)
            return _save_pdf(pdf)
    except (pikepdf.PdfError, IndexError) as error:
        raise OcrError(f"the PDF is damaged, so no text can be added to it ({error})") from error


def _open_pdf(data: bytes, password: str | None) -> pikepdf.Pdf:
    try:
        return pikepdf.open(io.BytesIO(data))
    except pikepdf.PasswordError:
        return pikepdf.open(io.BytesIO(data), password=password or "")


def _save_pdf(pdf: pikepdf.Pdf) -> bytes:
    file = io.BytesIO()
    pdf.save(
        file,
        min_version="1.5",
        encryption=pdf.is_encrypted,
        deterministic_id=not pdf.is_encrypted,
        fix_metadata_version=False,
    )
    return file.getvalue()
