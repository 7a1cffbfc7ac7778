from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .core import RecognizedSegment, TextRegion
from .decode import DecodeOptions
from .model import Model

class LineMetrics:
    left: int
    right: int
    top: float
    baseline: float
    is_light_on_dark: bool
    def __init__(
        self, left: int, right: int, top: float, baseline: float, is_light_on_dark: bool
    ) -> None: ...
    @property
    def edge_energy_fraction(self) -> float: ...

class NormalizedLine:
    @property
    def origin(self) -> float: ...
    @property
    def pixels_per_column(self) -> float: ...
    @property
    def columns(self) -> NDArray[np.uint8]: ...

class LineImage:
    def __init__(self, pixels: NDArray[np.uint8]) -> None: ...
    def measure_line(self) -> LineMetrics | None:
        """Deskews the image in place. Returns None if it is blank."""
    def to_image_y(self, x: float, y: float) -> float: ...
    def normalize_line(self, metrics: LineMetrics, x_scale: float = 1.0) -> NormalizedLine: ...

def recognize_regions(
    model: Model,
    pixels: NDArray[np.uint8],
    regions: Sequence[TextRegion],
    decode_options: DecodeOptions | None = None,
) -> list[RecognizedSegment]: ...
