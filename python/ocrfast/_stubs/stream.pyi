from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .core import Page
from .decode import DecodeOptions
from .model import Model

def read_regions(
    pixels: NDArray[np.uint8],
    boxes: Sequence[tuple[int, int, int, int]],
    option_indices: Sequence[int],
    options: Sequence[tuple[Model, DecodeOptions, bool]],
    thread_count: int,
    timeout: float | None,
) -> list[Page]: ...

class FrameReader:
    def __init__(self) -> None: ...
    def read(
        self,
        pixels: NDArray[np.uint8],
        left: int,
        top: int,
        options: tuple[Model, DecodeOptions, bool],
        thread_count: int,
        timeout: float | None,
    ) -> Page | None: ...
