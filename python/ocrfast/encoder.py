"""The int8 line encoder as it is stored in a model file."""

from collections.abc import Sequence
from typing import NamedTuple

from . import _core
from .model_file import Arrays

# A frame's logit for a class is this times the cosine of its embedding and the class's prototype,
# unless the model file specifies another `logit_scale`.
LOGIT_SCALE = 20.0


class Layer(NamedTuple):
    """A convolution followed by a ReLU, except in the last layer. Pairs are (y, x)."""

    outputs: int
    kernel: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    padding: tuple[int, int] = (0, 0)
    dilation: int = 1  # Horizontal only.
    residual: bool = False  # The input is added after the ReLU.


def make_native_layers(layers: Sequence[Layer], arrays: Arrays) -> list[_core.LayerData]:
    """Pairs each layer with its arrays.

    Layer i is stored as "i.weights", "i.bias", "i.scale" and, if it is residual,
    "i.shortcut_scale". "i.level" is the quantization step of each output channel, which only
    training needs.
    """
    return [
        _core.LayerData(
            outputs=layer.outputs,
            kernel=layer.kernel,
            stride=layer.stride,
            padding=layer.padding,
            dilation=layer.dilation,
            weights=arrays[f"{index}.weights"],
            bias=arrays[f"{index}.bias"],
            scale=arrays[f"{index}.scale"],
            shortcut_scale=arrays[f"{index}.shortcut_scale"] if layer.residual else None,
        )
        for index, layer in enumerate(layers)
    ]
