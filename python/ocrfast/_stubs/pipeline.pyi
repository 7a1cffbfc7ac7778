from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .core import Page, RecognizedSegment, TextRegion
from .decode import DecodeOptions
from .model import Model
from .recognize import NormalizedLine

class StageTime:
    @property
    def stage(self) -> str: ...
    @property
    def seconds(self) -> float: ...

class Trace:
    @property
    def stage_times(self) -> list[StageTime]: ...
    @property
    def quarter_turns(self) -> int: ...
    @property
    def detected_regions(self) -> list[TextRegion]: ...
    @property
    def segments(self) -> list[RecognizedSegment]: ...

class TracedPage:
    @property
    def page(self) -> Page: ...
    @property
    def trace(self) -> Trace: ...
    @property
    def seconds(self) -> float: ...
    @property
    def normalized_lines(self) -> list[NormalizedLine | None]: ...

def read_page(
    model: Model,
    pixels: NDArray[np.uint8],
    decode_options: DecodeOptions,
    single_line: bool = False,
    thread_count: int = 1,
    timeout: float | None = None,
) -> Page: ...
def read_pages(
    model: Model,
    images: Sequence[NDArray[np.uint8]],
    decode_options: DecodeOptions,
    single_line: bool = False,
    thread_count: int = 1,
) -> list[Page]: ...
def trace_page(
    model: Model,
    pixels: NDArray[np.uint8],
    decode_options: DecodeOptions,
    single_line: bool = False,
    thread_count: int = 1,
) -> TracedPage: ...
def filter_segments(
    segments: Sequence[RecognizedSegment], skew_slope: float = 0
) -> list[RecognizedSegment]: ...
