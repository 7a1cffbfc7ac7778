"""Converts samples to and from the header entries and arrays of a model file.

The arrays concatenate the lines of all samples:

    pictures        the PNG files
    picture_sizes   the size of each PNG file in bytes
    shapes          per line: left, right, top, baseline, is_light_on_dark, tolerance
    places          the x of each character's center
"""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from ..model_file import Arrays, Header
from .sample import Sample, restore_line


def pack_samples(samples: Sequence[Sample]) -> tuple[list[Header], Arrays]:
    entries = [
        {"name": sample.name, "font": sample.font, "lines": [line.text for line in sample.lines]}
        for sample in samples
    ]
    lines = [line for sample in samples for line in sample.lines]
    return entries, {
        "pictures": np.frombuffer(b"".join(line.png for line in lines), np.uint8),
        "picture_sizes": np.array([len(line.png) for line in lines], np.int64),
        "shapes": np.array([line.get_geometry() for line in lines], np.float32),
        "places": np.array([x for line in lines for x in line.alignment.char_centers], np.float32),
    }


def unpack_samples(entries: list[Header], arrays: Arrays) -> list[Sample]:
    """Raises ValueError if the entries and the arrays are inconsistent."""
    for entry in entries:
        _validate_entry(entry)
    texts = [text for entry in entries for text in entry["lines"]]
    png_sizes, geometries = arrays["picture_sizes"], arrays["shapes"]
    check_size("taught.picture_sizes", len(png_sizes), len(texts))
    check_size("taught.shapes", len(geometries), len(texts))
    check_size("taught.pictures", len(arrays["pictures"]), png_sizes.sum())
    check_size("taught.places", len(arrays["places"]), sum(map(len, texts)))
    if not (is_finite := np.isfinite(geometries)).all():
        raise ValueError(f"taught.shapes has {geometries[~is_finite][0]}, which is not finite")
    lines, png_offset, char_offset = [], 0, 0
    for text, png_size, geometry in zip(
        texts, png_sizes.tolist(), geometries.tolist(), strict=True
    ):
        png = arrays["pictures"][png_offset:][:png_size].tobytes()
        char_centers = arrays["places"][char_offset : char_offset + len(text)].tolist()
        lines.append(restore_line(png, text, geometry, char_centers))
        png_offset += png_size
        char_offset += len(text)
    remaining = iter(lines)
    return [
        Sample(list(itertools.islice(remaining, len(entry["lines"]))), entry["font"], entry["name"])
        for entry in entries
    ]


def check_size(name: str, size: int, expected: int) -> None:
    if size != expected:
        raise ValueError(f"{name} has {size} elements, expected {expected}")


def _validate_entry(entry: Header) -> None:
    name, texts = entry["name"], entry["lines"]
    if not re.fullmatch("[0-9a-f]{12}", name):
        raise ValueError(f"a sample has the name {name!r}, expected 12 hexadecimal digits")
    if not texts or not all(isinstance(text, str) and text for text in texts):
        raise ValueError(f"the sample {name} must have one or more non-empty lines of text")
