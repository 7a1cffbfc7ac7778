"""The functions and exceptions, in the submodule where pytesseract defines them."""

import csv
import io
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image
lazy import pandas
lazy from packaging.version import Version

from .. import _core
from ..elements import Page
from ..files import read_text
from ..images import ImageLike, buffer_file, iter_pages
from ..images.pillow import convert_pillow_image
from ..reading import recognize
from ..result import Result, merge_results
from .config import LANGUAGE_CODES, SCRIPT_NAMES, Config, parse_config
from .outputs import FORMATTERS, format_pdf
from .rows import regroup_in_rows

tesseract_cmd = "tesseract"


class Output:
    BYTES = "bytes"
    DATAFRAME = "data.frame"
    DICT = "dict"
    STRING = "string"


class TesseractError(RuntimeError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message


class TesseractNotFoundError(OSError):
    """Never raised. This and the next two exist for code that catches them."""


class TSVNotSupported(OSError):
    pass


class ALTONotSupported(OSError):
    pass


class _Recognition(NamedTuple):
    result: Result
    config: Config
    sources: list[tuple[ImageLike, int]]  # Each input, and its number of pages.


def image_to_string(
    image: ImageLike,
    lang: str | None = None,
    config: str | None = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
) -> Any:
    text = run_and_get_output(image, "txt", lang, config, nice, timeout)
    return _convert_output(text, output_type, lambda: {"text": text})


def image_to_data(
    image: ImageLike,
    lang: str | None = None,
    config: str | None = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
    pandas_config: dict[str, Any] | None = None,
) -> Any:
    table = run_and_get_output(image, "tsv", lang, config, nice, timeout)
    if output_type == Output.DATAFRAME:
        settings = {"quoting": csv.QUOTE_NONE, "sep": "\t", **(pandas_config or {})}
        return pandas.read_csv(io.StringIO(table), **settings)
    return _convert_output(table, output_type, lambda: _parse_columns(table, "\t", "text"))


def image_to_boxes(
    image: ImageLike,
    lang: str | None = None,
    config: str | None = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
) -> Any:
    """Returns a row for each character. The origin is at the bottom left."""
    table = run_and_get_output(image, "box", lang, config, nice, timeout)
    header = "char left bottom right top page\n"
    return _convert_output(table, output_type, lambda: _parse_columns(header + table, " ", "char"))


def image_to_osd(
    image: ImageLike,
    lang: str | None = "osd",
    config: str | None = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
) -> Any:
    """Returns the first page's orientation and main script. An unknown script has confidence 0."""
    config = re.sub(r"--psm\s+0\b", "", config or "")
    page = _run_ocr(image, lang, config, timeout).result.pages[0]
    if not page.words:
        raise TesseractError(1, "Too few characters to detect the orientation")
    confidence = round(compute_orientation_confidence(page), 2)
    script = _core.detect_script(page.text)
    fields = [
        ("Page number", "page_num", 0),
        ("Orientation in degrees", "orientation", -page.rotation % 360),
        ("Rotate", "rotate", page.rotation),
        ("Orientation confidence", "orientation_conf", confidence),
        ("Script", "script", SCRIPT_NAMES.get(script, "Common")),
        ("Script confidence", "script_conf", _compute_script_confidence(page, script)),
    ]
    text = "".join(f"{label}: {value}\n" for label, _, value in fields)
    return _convert_output(text, output_type, lambda: {key: value for _, key, value in fields})


def _compute_script_confidence(page: Page, script: str) -> float:
    """Scales the orientation confidence by the share of the text in lines of `script`."""
    if script not in SCRIPT_NAMES:
        return 0.0
    scripts = (script, "Hani") if script == "Jpan" else (script,)
    lines = [(len(line.text), _core.detect_script(line.text)) for line in page.lines]
    total = sum(length for length, line_script in lines if line_script != "Zyyy")
    share = sum(length for length, line_script in lines if line_script in scripts) / max(total, 1)
    return round(share * compute_orientation_confidence(page), 2)


def compute_orientation_confidence(page: Page) -> float:
    """Returns about 1 per confident character. On Tesseract's scale, 15 is very confident."""
    return min(30, sum(len(word.text) * word.confidence**4 for word in page.words))


def image_to_pdf_or_hocr(
    image: ImageLike,
    lang: str | None = None,
    config: str | None = "",
    nice: int = 0,
    extension: str = "pdf",
    timeout: float = 0,
) -> Any:
    """Returns a searchable PDF, which needs the "pdf" extra, or hOCR."""
    if extension not in ("pdf", "hocr"):
        raise ValueError(f"Unsupported extension: {extension}")
    return run_and_get_output(image, extension, lang, config, nice, timeout, return_bytes=True)


def image_to_alto_xml(
    image: ImageLike, lang: str | None = None, config: str = "", nice: int = 0, timeout: float = 0
) -> Any:
    return run_and_get_output(image, "xml", lang, config, nice, timeout, return_bytes=True)


def run_and_get_output(
    image: ImageLike,
    extension: str = "",
    lang: str | None = None,
    config: str | None = "",
    nice: int = 0,
    timeout: float = 0,
    return_bytes: bool = False,
) -> Any:
    _validate_extensions([extension])
    return _format_output(_run_ocr(image, lang, config, timeout), extension, return_bytes)


def run_and_get_multiple_output(
    image: ImageLike,
    extensions: list[str],
    lang: str | None = None,
    nice: int = 0,
    timeout: float = 0,
    return_bytes: bool = False,
) -> list[Any]:
    _validate_extensions(extensions)
    recognition = _run_ocr(image, lang, "", timeout)
    return [
        _format_output(recognition, name, return_bytes or name == "hocr") for name in extensions
    ]


def get_languages(config: str = "", cached: bool = False) -> list[str]:
    return sorted(LANGUAGE_CODES | {"osd"})


def get_tesseract_version(cached: bool = False) -> Any:
    """Returns the version whose output is imitated. Needs `packaging`, as pytesseract does."""
    return Version("5.3.0")


def _run_ocr(
    image: ImageLike, lang: str | None, config_text: str | None, timeout: float
) -> _Recognition:
    if timeout:
        pool = ThreadPoolExecutor(1)
        try:
            return pool.submit(_run_ocr, image, lang, config_text, 0).result(timeout)
        except TimeoutError:
            raise RuntimeError("Tesseract process timeout") from None
        finally:
            pool.shutdown(wait=False)
    try:
        config = parse_config(lang, config_text or "")
        results, sources = [], []
        for source in map(buffer_file, _list_images(image)):
            page_results = [recognize(page, **config.options) for page in iter_pages(source)]
            results += page_results
            sources.append((source, len(page_results)))
    except (OSError, ValueError) as error:
        raise TesseractError(1, str(error)) from error
    result = merge_results(results, sources[0][0] if len(sources) == 1 else None)
    for page in result.pages:
        page.dpi = config.dpi or page.dpi
        if config.join_rows:
            regroup_in_rows(page)
    return _Recognition(result, config, sources)


def _list_images(image: ImageLike) -> list[ImageLike]:
    """A text file lists one image path per line. pytesseract reads one frame of a Pillow image."""
    if isinstance(image, Image.Image) and getattr(image, "is_animated", False):
        return [convert_pillow_image(image)]
    if isinstance(image, str | os.PathLike) and Path(image).suffix == ".txt":
        return [line for line in read_text(image).splitlines() if line]
    return [image]


def _validate_extensions(extensions: list[str]) -> None:
    for extension in extensions:
        if extension not in (*FORMATTERS, "pdf"):
            raise TesseractError(1, f"ocrfast does not support extension {extension!r}")


def _format_output(recognition: _Recognition, extension: str, return_bytes: bool) -> str | bytes:
    if extension == "pdf":
        try:
            return format_pdf(recognition.result, recognition.sources)
        except (OSError, ValueError) as error:
            raise TesseractError(1, str(error)) from error
    text = FORMATTERS[extension](recognition.result, recognition.config)
    return text.encode() if return_bytes else text


def _convert_output(text: str, output_type: str, as_dict: Callable[[], object]) -> Any:
    converters: dict[str, Callable[[], object]]
    converters = {Output.STRING: lambda: text, Output.BYTES: text.encode, Output.DICT: as_dict}
    return converters[output_type]()


def _parse_columns(table: str, separator: str, text_column: str) -> dict[str, list[Any]]:
    header, *rows = (row.split(separator) for row in table.split("\n")[:-1])
    return {
        name: [cell if name == text_column else int(float(cell)) for cell in cells]
        for name, cells in zip(header, zip(*rows, strict=True), strict=False)
    }
