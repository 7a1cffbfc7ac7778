"""pytesseract's functions, run by ocrfast: `from ocrfast import pytesseract`.

An unsupported language or option raises TesseractError. `nice` and `tesseract_cmd` are accepted and
ignored, since no process is started.
"""

from . import pytesseract
from .pytesseract import (
    ALTONotSupported,
    Output,
    TesseractError,
    TesseractNotFoundError,
    TSVNotSupported,
    get_languages,
    get_tesseract_version,
    image_to_alto_xml,
    image_to_boxes,
    image_to_data,
    image_to_osd,
    image_to_pdf_or_hocr,
    image_to_string,
    run_and_get_multiple_output,
    run_and_get_output,
    tesseract_cmd,
)

__version__ = "0.3.13"  # The release of pytesseract whose API this is.
__all__ = [
    "ALTONotSupported",
    "Output",
    "TSVNotSupported",
    "TesseractError",
    "TesseractNotFoundError",
    "get_languages",
    "get_tesseract_version",
    "image_to_alto_xml",
    "image_to_boxes",
    "image_to_data",
    "image_to_osd",
    "image_to_pdf_or_hocr",
    "image_to_string",
    "pytesseract",
    "run_and_get_multiple_output",
    "run_and_get_output",
    "tesseract_cmd",
]
