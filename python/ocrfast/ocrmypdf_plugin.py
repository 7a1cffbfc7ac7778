"""Makes ocrfast the engine of OCRmyPDF: `ocrmypdf --plugin ocrfast.ocrmypdf_plugin IN OUT`.

It is not registered as an entry point, which would replace the engine in every run of OCRmyPDF.
"""

import argparse
import functools
import math
from collections.abc import Generator
from pathlib import Path
from statistics import median
from typing import Any

from ocrmypdf import hookimpl
from ocrmypdf.exceptions import BadArgsError, MissingDependencyError
from ocrmypdf.pluginspec import OcrEngine, OrientationConfidence

from .elements import fit_baseline
from .model import Model
from .pytesseract.config import LANGUAGE_CODES, convert_languages
from .pytesseract.pytesseract import compute_orientation_confidence
from .reading import recognize
from .result import Result
from .version import __version__

_TESSERACT_PLUGIN = "ocrmypdf.builtin_plugins.tesseract_ocr"
_UNSUPPORTED_OPTIONS = frozendict(
    {
        "config": "--tesseract-config",
        "pagesegmode": "--tesseract-pagesegmode",
        "user_words": "--user-words",
        "user_patterns": "--user-patterns",
    }
)
# Lines with fewer characters give no reliable slope.
_MIN_DESKEW_LINE_LENGTH = 15


class Engine(OcrEngine):
    @staticmethod
    def version() -> str:
        return __version__

    @staticmethod
    def creator_tag(options: Any) -> str:
        return f"ocrfast {__version__}"

    def __str__(self) -> str:
        return f"ocrfast {__version__}"

    @staticmethod
    def languages(options: Any) -> set[str]:
        return set(LANGUAGE_CODES)

    @staticmethod
    def get_orientation(input_file: Path, options: Any) -> OrientationConfidence:
        page = _recognize_image(input_file, options).pages[0]
        # OCRmyPDF expects Tesseract's angle: the page's current rotation, not the correction.
        return OrientationConfidence(-page.rotation % 360, compute_orientation_confidence(page))

    @staticmethod
    def get_deskew(input_file: Path, options: Any) -> float:
        page = _recognize_image(input_file, options).pages[0]
        lines = [line for line in page.lines if len(line.text) >= _MIN_DESKEW_LINE_LENGTH]
        slopes = [fit_baseline(line).slope for line in lines]
        return math.degrees(math.atan(median(slopes))) if slopes else 0

    @staticmethod
    def generate_hocr(input_file: Path, output_hocr: Path, output_text: Path, options: Any) -> None:
        result = _recognize_image(input_file, options)
        output_hocr.write_text(result.to_hocr(), "utf-8")
        output_text.write_text(result.text and result.text + "\n", "utf-8")

    @staticmethod
    def generate_pdf(input_file: Path, output_pdf: Path, output_text: Path, options: Any) -> None:
        raise NotImplementedError("generate_pdf is used only by the unsupported sandwich renderer")


def _recognize_image(image: Path, options: Any) -> Result:
    return recognize(image, model=_get_model(options), **convert_languages(options.languages))


def _get_model(options: Any) -> Model:
    name = getattr(options, "ocrfast_model", None) or "print"
    return _load_model(name, Path(name).stat().st_mtime_ns if Path(name).exists() else 0)


@functools.lru_cache(1)
def _load_model(name: str, modified_time: int) -> Model:
    """`modified_time` only invalidates the cache."""
    return Model.load(name)


def _is_selected(options: Any) -> bool:
    return options is None or options.ocr_engine == "auto"


class _OptionValidator:
    def __init__(self, plugin_manager: Any) -> None:
        self._plugins = plugin_manager

    @hookimpl(wrapper=True)
    def check_options(self, options: Any) -> Generator[None, list[None], list[None]]:
        if not _is_selected(options):
            return (yield)
        _reject_unsupported_options(options)
        try:
            return (yield)
        except MissingDependencyError:
            # OCRmyPDF requires Tesseract with any engine, so repeat the checks without that one.
            skipped = [self, self._plugins.get_plugin(_TESSERACT_PLUGIN)]
            return list(self._plugins.subset_hook_caller("check_options", skipped)(options=options))


def _reject_unsupported_options(options: Any) -> None:
    if options.pdf_renderer == "sandwich":
        raise BadArgsError("ocrfast does not support --pdf-renderer sandwich")
    if options.tesseract.timeout == 0:
        raise BadArgsError("ocrfast does not support --tesseract-timeout 0; use --ocr-engine none")
    if unknown_codes := sorted(set(options.languages or ()) - set(LANGUAGE_CODES)):
        raise BadArgsError(f"ocrfast does not support --language {'+'.join(unknown_codes)}")
    for name, flag in _UNSUPPORTED_OPTIONS.items():
        if getattr(options.tesseract, name, None) or getattr(options, name, None):
            raise BadArgsError(f"ocrfast does not support {flag}")
    try:
        _get_model(options)
    except (OSError, ValueError) as error:
        raise BadArgsError(f"--ocrfast-model: {error}") from error


@hookimpl
def initialize(plugin_manager: Any) -> None:
    if not plugin_manager.has_plugin("ocrfast-checks"):
        plugin_manager.register(_OptionValidator(plugin_manager), "ocrfast-checks")


@hookimpl
def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("ocrfast")
    group.add_argument(
        "--ocrfast-model", metavar="FILE", help="a taught model to use for recognition"
    )


@hookimpl
def get_ocr_engine(options: Any) -> OcrEngine | None:
    return Engine() if _is_selected(options) else None
