"""Reads the MNIST files."""

import gzip
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray


def read_mnist(
    directory: Path, part: Literal["train", "t10k"]
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Returns the light-on-dark images, as (count, 28, 28), and their labels."""

    def read_array(name: str, header_size: int) -> NDArray[np.uint8]:
        content = gzip.decompress((directory / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header_size)

    return read_array("images-idx3", 16).reshape(-1, 28, 28), read_array("labels-idx1", 8)
