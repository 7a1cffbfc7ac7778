from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

LINE_HEIGHT: int
FRAME_WIDTH: int
MAX_ACTIVATION: int
RUN_QUADS: int
MAX_RUN_WEIGHT_SUM: int

class LayerData:
    def __init__(
        self,
        *,
        outputs: int,
        kernel: Sequence[int],
        stride: Sequence[int],
        padding: Sequence[int],
        dilation: int,
        weights: NDArray[np.int8],
        bias: NDArray[np.int32],
        scale: NDArray[np.float32],
        shortcut_scale: NDArray[np.float32] | None = None,
    ) -> None: ...
