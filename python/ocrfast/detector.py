"""The text detection network, which all models share."""

import functools

from . import _core, model_file
from .encoder import Layer, make_native_layers

DETECTOR_PATH = model_file.SHIPPED_DIRECTORY / "detector.safetensors"
# The dilation applies to both axes. cpp/nn/detection_network.cpp has the same shapes.
LAYERS = (
    Layer(16, (6, 6), (4, 4), (1, 1)),
    Layer(32, (3, 3), (2, 2), (1, 1)),
    Layer(32, (3, 3), padding=(1, 1), residual=True),
    Layer(48, (3, 3), (2, 2), (1, 1)),
    Layer(48, (3, 3), padding=(1, 1), residual=True),
    Layer(48, (3, 3), padding=(2, 2), dilation=2, residual=True),
    Layer(128, (1, 1), residual=True),
    Layer(32, (3, 3), padding=(1, 1), residual=True),
    Layer(32, (1, 1)),
)


@functools.cache
def load_detector() -> _core.DetectionNetwork:
    with model_file.open_file(DETECTOR_PATH, "Detector") as (_, arrays):
        return _core.DetectionNetwork(make_native_layers(LAYERS, arrays))
