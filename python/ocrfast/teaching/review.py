"""The review page, and the file of answers that it exports."""

import base64
import html
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ..elements import Box, Char
from ..errors import OcrError
from ..files import StrPath
from ..images import encode_png
from .sample import compute_sample_name
from .unread_spans import find_unread_spans

_HIGHLIGHT_CONFIDENCE = 0.9  # A character with a lower confidence is highlighted.


@dataclass(frozen=True, eq=False)
class ReviewLine:
    """A line to be transcribed. Teach the answer with `model.teach(line.image, answer)`."""

    source: Any  # The item of `images` that contains it.
    index: int  # The index of that item.
    page: int
    box: Box
    image: Image.Image = field(repr=False)  # Grayscale and upright.
    text: str  # What the model recognizes now; it may be empty.
    confidence: float
    chars: list[Char] = field(repr=False)  # With boxes in `image`.


class Answer(NamedTuple):
    """A transcribed line from a review page."""

    description: str  # Its origin, for error messages.
    png: bytes
    text: str


def render_review_page(
    lines: Sequence[ReviewLine], shortcut_characters: str, teach_command: str
) -> str:
    """Returns a self-contained HTML file. Each of `shortcut_characters` gets a button."""
    content = json.dumps(
        {"characters": shortcut_characters, "lines": [_serialize_line(line) for line in lines]}
    )
    template = (Path(__file__).parent / "review.html").read_text("utf-8")
    # Inside a script element, only "<" can terminate the data early.
    values = {"CONTENT": content.replace("<", "\\u003c"), "COMMAND": html.escape(teach_command)}
    return re.sub(r"\{(CONTENT|COMMAND)\}", lambda match: values[match[1]], template)


def _serialize_line(line: ReviewLine) -> dict[str, object]:
    pixels = np.asarray(line.image)
    text_indices = [index for index, character in enumerate(line.text) if character != " "]
    is_path = isinstance(line.source, str | os.PathLike)
    source = os.fspath(line.source) if is_path else f"image {line.index + 1}"
    return {
        "name": compute_sample_name([pixels]),
        "source": f"{source}, page {line.page + 1}" if line.page else source,
        "png": base64.b64encode(encode_png(pixels)).decode(),
        "size": line.image.size,
        "recognizedText": line.text,
        "uncertainChars": [
            {"index": index, "box": char.box}
            for index, char in zip(text_indices, line.chars, strict=True)
            if char.confidence < _HIGHLIGHT_CONFIDENCE
        ],
        "unreadSpans": find_unread_spans(pixels, [char.box for char in line.chars]),
    }


def read_answers(path: StrPath) -> list[Answer]:
    """Reads the file that a review page exported."""
    try:
        content = json.loads(Path(path).read_bytes())
        if (version := content["ocrfast_answers"]) != 1:
            raise ValueError(f"its version is {version!r}, expected 1; upgrade ocrfast")
        return [
            Answer(
                description=f"{path}, answer {number} ({entry['source']})",
                png=base64.b64decode(entry["png"]),
                text=entry["text"].strip(),
            )
            for number, entry in enumerate(content["lines"], start=1)
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise OcrError(f"{path}: not the answers exported by a review page ({error})") from error
