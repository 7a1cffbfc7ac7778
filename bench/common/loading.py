"""Access to the data sets, whose sources and layout are listed in bench/README.md."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]


def get_data_path(*parts: str) -> Path:
    """Returns a path under $OCRFAST_DATA. Exits with a message if the variable is not set."""
    data_directory = os.environ.get("OCRFAST_DATA")
    if not data_directory:
        raise SystemExit("set OCRFAST_DATA to the directory of the data sets; see bench/README.md")
    return Path(data_directory, *parts)


def load_pixels(path: Path, mode: str = "RGB") -> NDArray[np.uint8]:
    """Decodes an image file into an array in the Pillow mode `mode`."""
    with Image.open(path) as image:
        return np.asarray(image.convert(mode))


def load_tsv(path: Path) -> list[list[str]]:
    """Returns the fields of every non-empty line, including any header. Quotes are literal."""
    return [line.split("\t") for line in path.read_text("utf-8").split("\n") if line]
