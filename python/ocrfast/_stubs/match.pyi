from typing import Any

import numpy as np
from numpy.typing import NDArray

from .core import Word
from .lexicon import Lexicon

STROKE_CANVAS_SIDE: int

class ByteIndex:
    def __init__(self, vectors: NDArray[np.uint8]) -> None: ...
    def copy_vectors(self) -> NDArray[np.uint8]: ...
    def search(
        self, queries: NDArray[np.uint8], k: int
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...

class FloatIndex:
    def __init__(self, vectors: NDArray[np.float32]) -> None: ...
    def copy_vectors(self) -> NDArray[np.float32]: ...
    def search(
        self, queries: NDArray[np.float32], k: int
    ) -> tuple[NDArray[np.float32], NDArray[np.int64]]: ...

def match_template(
    image: NDArray[Any], pattern: NDArray[Any], mask: NDArray[np.uint8] | None
) -> NDArray[np.float32]: ...
def locate(
    image: NDArray[Any],
    pattern: NDArray[Any],
    mask: NDArray[np.uint8] | None,
    max_error: float | None,
    count: int,
) -> list[tuple[int, int, int, int]]: ...
def measure_crops(
    pixels: NDArray[np.uint8], sizes: NDArray[np.int32], step: int
) -> dict[str, NDArray[np.float64]]: ...
def draw_crops(
    pixels: NDArray[np.uint8],
    sizes: NDArray[np.int32],
    *,
    side: int,
    pitch: float | None,
    should_deslant: bool,
    is_light_on_dark: bool,
    background: float,
    foreground: float | None,
    contrast: float,
) -> NDArray[np.float32]: ...
def compute_stroke_directions(canvases: NDArray[np.float32]) -> NDArray[np.float32]: ...
def decode_glyph_words(
    characters: NDArray[np.uint32], costs: NDArray[np.float32], lexicon: Lexicon, margin: float
) -> list[tuple[str, float, list[float], list[str]]]: ...
def build_glyph_word(
    decoded: tuple[str, float, list[float], list[str]],
    raw_text: str,
    box: tuple[int, int, int, int],
    char_boxes: list[tuple[int, int, int, int]],
) -> Word: ...
