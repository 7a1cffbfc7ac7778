"""Conversion between a float network and the integer arrays of a model file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .. import _core
from ..model_file import Arrays
from .batches import PackedBatch
from .network import Network


@torch.no_grad()
def quantize_network(network: Network, batches: Sequence[PackedBatch[NDArray[Any]]]) -> Arrays:
    """`batches` determine the range of each channel's activations."""
    arrays: Arrays = {}
    input_step = np.array([1 / _core.MAX_ACTIVATION], np.float32)
    output_steps = _compute_activation_steps(network, batches)
    for index, (layer, convolution) in enumerate(
        zip(network.layers, network.convolutions, strict=True)
    ):
        output_step = output_steps[index].numpy()
        weights = convolution.weight.permute(0, 3, 2, 1).numpy() * input_step
        bias = convolution.bias.numpy()
        if index == len(output_steps) - 1:
            bias = bias + _core.EMBEDDING_ZERO * output_step
        weight_step = np.maximum(compute_weight_step(weights), np.abs(bias) / 2**29 + 1e-20)
        integer_weights = np.rint(weights / weight_step[:, None, None, None])
        arrays[f"{index}.weights"] = integer_weights.astype(np.int8)
        arrays[f"{index}.bias"] = np.rint(bias / weight_step).astype(np.int32)
        arrays[f"{index}.scale"] = weight_step / output_step
        arrays[f"{index}.level"] = output_step
        if layer.residual:
            arrays[f"{index}.shortcut_scale"] = input_step / output_step
        input_step = output_step
    prototypes = network.prototypes / network.prototypes.abs().amax(dim=1, keepdim=True)
    arrays["prototypes"] = np.rint(127 * prototypes.numpy()).astype(np.int8)
    return arrays


@torch.no_grad()
def load_quantized(network: Network, alphabet: str, arrays: Arrays, stored_alphabet: str) -> None:
    """Loads a model file's encoder, and the prototypes of the characters that it has too."""
    input_step = np.array([1 / _core.MAX_ACTIVATION], np.float32)
    for index, convolution in enumerate(network.convolutions):
        output_step = arrays[f"{index}.level"]
        weight_step = arrays[f"{index}.scale"] * output_step
        weights = arrays[f"{index}.weights"] * weight_step[:, None, None, None] / input_step
        bias = arrays[f"{index}.bias"] * weight_step
        if index == len(network.layers) - 1:
            bias -= _core.EMBEDDING_ZERO * output_step
        convolution.weight.copy_(torch.from_numpy(weights).permute(0, 3, 2, 1))
        convolution.bias.copy_(torch.from_numpy(bias))
        input_step = output_step
    stored_labels = {character: label for label, character in enumerate(stored_alphabet, start=1)}
    pairs = [(0, 0)] + [
        (label, stored_labels[character])
        for label, character in enumerate(alphabet, start=1)
        if character in stored_labels
    ]
    targets, sources = map(list, zip(*pairs, strict=True))
    prototypes = torch.from_numpy(arrays["prototypes"][sources].astype(np.float32))
    network.prototypes[targets] = torch.nn.functional.normalize(prototypes)


def compute_weight_step(weights: NDArray[Any]) -> Any:
    """Returns each output's smallest quantization step at which its weights fit eight bits and
    their sums fit 16 bits (see cpp/simd/kernels/gemm.h), which AVX2 computes faster."""
    step = np.abs(weights).max(axis=(1, 2, 3)) / 127
    if weights[0, 0].size % (4 * _core.RUN_QUADS):
        return step
    runs = weights.reshape(len(weights), -1, _core.RUN_QUADS, 2, 2)
    sums = np.maximum(runs.clip(min=0).sum(axis=(2, 4)), -runs.clip(max=0).sum(axis=(2, 4)))
    # Rounding adds up to half a step to each weight of a sum.
    return np.maximum(step, sums.max(axis=(1, 2)) / (_core.MAX_RUN_WEIGHT_SUM - _core.RUN_QUADS))


def _compute_activation_steps(
    network: Network, batches: Sequence[PackedBatch[NDArray[Any]]]
) -> list[torch.Tensor]:
    """Returns the quantization step of each channel of each layer."""
    peaks = [
        [
            values.abs().amax(dim=(0, 2, 3))
            for values in network.iter_activations(
                torch.from_numpy(batch.columns), torch.from_numpy(batch.frame_kinds)
            )
        ]
        for batch in batches
    ]
    # The mean of the batches' peaks clips the rarest values, for finer steps among the rest.
    ranges = [torch.stack(layer).mean(dim=0) for layer in zip(*peaks, strict=True)]
    steps = [span.clamp(min=span.max().item() / 20) / _core.MAX_ACTIVATION for span in ranges[:-1]]
    # An embedding is signed, and its channels share one step so that angles are preserved.
    return [*steps, torch.full_like(ranges[-1], ranges[-1].mean().item() / _core.EMBEDDING_ZERO)]
