"""Rendered lines in many fonts.

Teaching must not change how they are recognized, and their features define the key projection.
"""

import functools
import zlib
from collections.abc import Sequence

import numpy as np

from .. import _core, model_file
from ..encoder import Layer
from ..files import StrPath
from ..images import Pixels
from ..model_file import Arrays

_FILE_KIND = "set of reference lines"
_KEY_SIZE = 192
_KEY_STANDARD_DEVIATION = 13  # Of a whitened key element, in quantization steps.
_QUANTIZATION_STEP = 18  # Eight gray values are enough, and compress well.


def save_reference_lines(path: StrPath, lines: Sequence[Pixels]) -> None:
    quantized = (np.concatenate(lines) + _QUANTIZATION_STEP // 2) // _QUANTIZATION_STEP
    compressed = np.frombuffer(zlib.compress(quantized.tobytes(), 9), np.uint8)
    header = {"widths": [len(line) for line in lines]}
    model_file.save_file(path, _FILE_KIND, header, {"columns": compressed})


@functools.cache
def load_reference_lines() -> list[Pixels]:
    """Returns the shipped lines, each as the columns of a normalized line."""
    return read_reference_lines(model_file.SHIPPED_DIRECTORY / "reference-lines.safetensors")


def read_reference_lines(path: StrPath) -> list[Pixels]:
    """Reads a file that `save_reference_lines` wrote."""
    with model_file.open_file(path, _FILE_KIND) as (header, arrays):
        quantized = np.frombuffer(zlib.decompress(arrays["columns"].data), np.uint8)
        columns = quantized.reshape(-1, _core.LINE_HEIGHT) * np.uint8(_QUANTIZATION_STEP)
        return np.split(columns, np.cumsum(header["widths"])[:-1])


def fit_key_projection(native: _core.Model, layers: Sequence[Layer]) -> Arrays:
    """Returns the arrays of a projection that whitens the reference lines' hidden features."""
    map_indices = _select_feature_maps(layers)
    depth = sum(layers[index - 1].outputs for index in map_indices)
    # Adjacent frames are strongly correlated, so every second one is enough.
    features = np.concatenate(
        [
            native.compute_hidden_features(line, map_indices).reshape(-1, depth)[::2]
            for line in load_reference_lines()
        ],
        dtype=np.float32,
    )
    mean = features.mean(axis=0)
    features -= mean
    variances, axes = np.linalg.eigh(features.T @ features / len(features))
    principal = slice(-min(_KEY_SIZE, depth), None)
    whitening = (axes / np.sqrt(variances + variances.mean() * 0.1 + 1e-3))[:, principal].T
    weight_scale = np.abs(whitening).max(axis=1) / 127
    weights = np.rint(whitening / weight_scale[:, None])
    scale = weight_scale * _KEY_STANDARD_DEVIATION
    # The file format stores the key projection under the prefix "space_".
    return {
        "space_maps": np.array(map_indices, np.int32),
        "space_weights": np.ascontiguousarray(weights, np.int8),
        "space_bias": np.rint(_core.EMBEDDING_ZERO / scale - weights @ mean).astype(np.int32),
        "space_scale": scale.astype(np.float32),
    }


def _select_feature_maps(layers: Sequence[Layer]) -> list[int]:
    """Returns the first, middle and last hidden feature map of height 1. Map 0 is the input."""
    height, indices = _core.LINE_HEIGHT, []
    for index, layer in enumerate(layers[:-1], start=1):
        height = (height + 2 * layer.padding[0] - layer.kernel[0]) // layer.stride[0] + 1
        if height == 1:
            indices.append(index)
    return sorted({indices[0], indices[(len(indices) - 1) // 2], indices[-1]})
