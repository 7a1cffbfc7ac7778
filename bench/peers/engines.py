"""Adapters that give ocrfast and other OCR engines one interface.

Each engine uses one thread and its default settings, and receives decoded pixels. Tightly cropped
lines get a border for the engines that need one.
"""

import functools
import io
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps
lazy import faster_paddle
lazy import tesserocr

import ocrfast

# Keyed by the language code in the file names of the `scripts` group.
TESSERACT_LANGUAGES = frozendict(
    de="deu",
    fr="fra",
    es="spa",
    pt="por",
    pl="pol",
    cs="ces",
    tr="tur",
    ro="ron",
    hu="hun",
    vi="vie",
    et="est",
    lt="lit",
    ru="rus+eng",
    uk="ukr+eng",
    bg="bul+eng",
    sr="srp+eng",
    el="ell+eng",
    zh_cn="chi_sim",
    zh_tw="chi_tra",
    ja="jpn",
    ko="kor+eng",
)


class Task(NamedTuple):
    single_line: bool = False
    tesseract_language: str = "eng"
    output: str = "text"  # Or "layout", or "tables" for a JSON list of tables.


# An engine converts its input and returns a call that recognizes it. Only that call is timed.
type Engine = Callable[[Image.Image, Task], Callable[[], str]]


def add_border(image: Image.Image, width: int) -> Image.Image:
    pixels = np.asarray(image)
    background = np.median(np.concatenate([pixels[0], pixels[-1]]), axis=0)
    return ImageOps.expand(image, width, tuple(int(value) for value in np.atleast_1d(background)))


def format_result(result: ocrfast.Result, output: str) -> str:
    if output == "tables":
        return json.dumps([table.rows for table in result.tables])
    return result.to_text(layout=True) if output == "layout" else result.text


def create_ocrfast_engine(**options: Any) -> Engine:
    def prepare_call(image: Image.Image, task: Task) -> Callable[[], str]:
        pixels = np.asarray(image)
        keywords = {"layout": "line" if task.single_line else "auto", **options}
        return lambda: format_result(ocrfast.recognize(pixels, **keywords), task.output)

    return prepare_call


def create_tesseract_engine() -> Engine:
    os.environ["OMP_THREAD_LIMIT"] = "1"  # Read when the lazy import loads the library.
    data_directory = next(Path("/usr/share/tesseract-ocr").glob("*/tessdata"))

    @functools.cache
    def get_api(language: str) -> Any:
        return tesserocr.PyTessBaseAPI(path=str(data_directory), lang=language)

    def prepare_call(image: Image.Image, task: Task) -> Callable[[], str]:
        pixels = np.asarray(add_border(image, 8) if task.single_line else image)
        data, channel_count = pixels.tobytes(), 1 if pixels.ndim == 2 else 3
        height, width = pixels.shape[:2]
        api = get_api(task.tesseract_language)
        mode = tesserocr.PSM.SINGLE_LINE if task.single_line else tesserocr.PSM.AUTO
        if task.tesseract_language == "jpn_vert":
            mode = tesserocr.PSM.SINGLE_BLOCK_VERT_TEXT

        def recognize_text() -> str:
            api.SetPageSegMode(mode)
            api.SetImageBytes(data, width, height, channel_count, width * channel_count)
            return api.GetUTF8Text()

        return recognize_text

    return prepare_call


def join_paddle_rows(segments: list[dict[str, Any]]) -> str:
    """Joins faster-paddle's segments row by row, because its own text reorders a page's lines."""

    def get_center_y(segment: dict[str, Any]) -> float:
        return (segment["topLeftCoord"][1] + segment["bottomRightCoord"][1]) / 2

    rows: list[list[dict[str, Any]]] = []
    for segment in sorted(segments, key=get_center_y):
        if rows and get_center_y(segment) < rows[-1][0]["bottomRightCoord"][1]:
            rows[-1].append(segment)
        else:
            rows.append([segment])
    for row in rows:
        row.sort(key=lambda segment: segment["topLeftCoord"][0])
    return "\n".join(" ".join(segment["text"] for segment in row) for row in rows)


def create_paddle_engine(model_size: str) -> Engine:
    """PP-OCRv6. It always runs its detector, and upscales small images for it."""
    os.environ["OMP_THREAD_LIMIT"] = "1"
    engine = faster_paddle.OcrEngine(model_size=model_size, threads=1)

    def prepare_call(image: Image.Image, task: Task) -> Callable[[], str]:
        encoded = io.BytesIO()
        (add_border(image, 16) if task.single_line else image).save(encoded, "BMP")
        return lambda: join_paddle_rows(list(engine.ocr(encoded.getvalue())["bounds"].values()))

    return prepare_call


ENGINE_FACTORIES = frozendict(
    {
        "ocrfast": create_ocrfast_engine,
        "tesseract": create_tesseract_engine,
        "paddle-tiny": functools.partial(create_paddle_engine, "tiny"),
        "paddle-small": functools.partial(create_paddle_engine, "small"),
    }
)
