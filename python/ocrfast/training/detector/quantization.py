"""Conversion between the float detection network and the integer arrays of its file."""

import numpy as np
import torch
from torch import Tensor

from ... import _core
from ...detector import LAYERS
from ...model_file import Arrays
from ..quantization import compute_weight_step
from .network import INPUT_SCALE, SKIP_INDEX, UPSAMPLING_INDEX, DetectionNetwork

_CLIPPED_FRACTION = 2e-5  # Of each channel's activations.


@torch.no_grad()
def quantize_detector(network: DetectionNetwork, inputs: Tensor) -> Arrays:
    """`inputs` determine the range of each channel's activations."""
    steps = []
    for values in list(network.eval().iter_activations(inputs))[:-1]:
        channels = values.transpose(0, 1).flatten(1)
        peaks = channels.topk(int(_CLIPPED_FRACTION * channels.shape[1]) + 1).values[:, -1]
        steps.append(peaks.clamp(min=peaks.max().item() / 20).numpy() / _core.MAX_ACTIVATION)
    arrays: Arrays = {}
    input_step = np.full(2, INPUT_SCALE, np.float32)
    for index, layer in enumerate(LAYERS):
        weights, bias = (values.numpy() for values in _fold_norm(network, index))
        weights = weights.transpose(0, 2, 3, 1) * input_step
        weight_step = np.maximum(compute_weight_step(weights), np.abs(bias) / 2**29 + 1e-20)
        output_step = steps[index] if index < len(steps) else np.ones(1, np.float32)
        integer_weights = np.rint(weights / weight_step[:, None, None, None])
        arrays[f"{index}.weights"] = integer_weights.astype(np.int8)
        arrays[f"{index}.bias"] = np.rint(bias / weight_step).astype(np.int32)
        arrays[f"{index}.scale"] = weight_step / np.resize(output_step, layer.outputs)
        if layer.residual:
            shortcut_step = steps[SKIP_INDEX] if index == UPSAMPLING_INDEX else input_step
            arrays[f"{index}.shortcut_scale"] = np.resize(
                shortcut_step / output_step, layer.outputs
            )
        input_step = output_step
    return arrays


def _fold_norm(network: DetectionNetwork, index: int) -> tuple[Tensor, Tensor]:
    """Returns the weights and bias of a layer, including its batch normalization."""
    if index == len(network.convolutions):
        return network.head.weight.detach(), network.head.bias.detach()
    norm = network.norms[index]
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    weights = network.convolutions[index].weight * gain[:, None, None, None]
    return weights, norm.bias - norm.running_mean * gain
