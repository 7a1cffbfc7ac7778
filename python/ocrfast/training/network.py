"""The line encoder in torch. cpp/nn runs the same layers in integer arithmetic."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .. import _core
from ..encoder import LOGIT_SCALE, Layer


def build_layers(
    stem_channels: Sequence[int], channel_count: int, dilations: Sequence[int], embedding_size: int
) -> list[Layer]:
    """The stem shrinks the line, one layer flattens it, and residual layers add context along it.

    Three stem layers reduce the line to four rows, and any further ones keep that size. Only the
    first is padded along the line, by enough for all, so that a line gives the same output alone as
    in a packed row. Channel counts must be multiples of 16.
    """
    first, second, third, *extra = stem_channels
    return [
        Layer(first, (4, 4), stride=(2, 2), padding=(1, 9 + _core.FRAME_WIDTH * len(extra))),
        Layer(second, (3, 3), stride=(2, 1), padding=(1, 0)),
        Layer(third, (3, 3), stride=(2, 2), padding=(1, 0)),
        *(Layer(channels, (3, 3), padding=(1, 0)) for channels in extra),
        Layer(channel_count, (4, 3)),
        *(
            Layer(channel_count, (1, 3), padding=(0, dilation), dilation=dilation, residual=True)
            for dilation in dilations
        ),
        Layer(embedding_size, (1, 1)),
    ]


def compute_gap_frame_count(layers: Sequence[Layer]) -> int:
    """Returns the number of empty frames that keeps the lines of a packed row independent."""
    return max(layers[0].padding[1] // _core.FRAME_WIDTH + 1, *(layer.dilation for layer in layers))


def has_fast_bfloat16(tensor: Tensor) -> bool:
    """Returns whether the device of `tensor` has bfloat16 instructions."""
    return tensor.is_cuda or torch.cpu._is_avx512_bf16_supported()  # noqa: SLF001


class Network(nn.Module):
    def __init__(self, layers: Sequence[Layer], class_count: int) -> None:
        super().__init__()
        self.layers = list(layers)
        self.convolutions: Any = nn.ModuleList()
        channels = 1
        for layer in layers:
            convolution: Any = nn.Conv2d(
                channels,
                layer.outputs,
                layer.kernel,
                layer.stride,
                layer.padding,
                (1, layer.dilation),
            )
            nn.init.kaiming_normal_(convolution.weight)
            nn.init.zeros_(convolution.bias)
            convolution.weight.data *= 0.4 if layer.residual else 1
            self.convolutions.append(convolution.to(memory_format=torch.channels_last))
            channels = layer.outputs
        self.prototypes = nn.Parameter(torch.randn(class_count, channels) / channels**0.5)

    def iter_activations(self, columns: Tensor, frame_kinds: Tensor) -> Iterator[Tensor]:
        """Yields each layer's output for a `PackedBatch`, as (rows, channels, height, width)."""
        values = _convolve_pixels(self.convolutions[0], columns)
        yield values
        mask = (frame_kinds > 0)[:, None, None].to(values.dtype)
        for layer, convolution in zip(self.layers[1:-1], self.convolutions[1:-1], strict=True):
            result = convolution(values).relu_()
            if layer.residual:
                values = torch.addcmul(values, result, mask)
            else:
                values = result * mask if result.shape[2] == 1 else result
            yield values
        yield self.convolutions[-1](values)

    def forward(self, columns: Tensor, frame_kinds: Tensor) -> Tensor:
        """Returns unit embeddings, as (rows, frames, size)."""
        with torch.autocast(
            columns.device.type, torch.bfloat16, enabled=has_fast_bfloat16(columns)
        ):
            *_, embeddings = self.iter_activations(columns, frame_kinds)
        return functional.normalize(embeddings.permute(0, 2, 3, 1)[:, 0].float(), dim=2, eps=1e-4)

    def compute_scaled_prototypes(self) -> Tensor:
        """Returns the vectors whose dot products with a unit embedding are its logits."""
        return LOGIT_SCALE * functional.normalize(self.prototypes)


def _convolve_pixels(convolution: Any, columns: Tensor) -> Tensor:
    """The first layer as a matrix product, since torch's gradient for one channel is slow."""
    (height, width), (y_stride, x_stride) = convolution.kernel_size, convolution.stride
    y_padding, x_padding = convolution.padding
    dtype = torch.bfloat16 if torch.is_autocast_enabled(columns.device.type) else torch.float32
    padded = functional.pad(columns.to(dtype), (y_padding, y_padding, x_padding, x_padding))
    patches = padded.unfold(1, width, x_stride).unfold(2, height, y_stride).transpose(1, 2)
    weights = convolution.weight.transpose(2, 3).flatten(1) / _core.MAX_ACTIVATION
    result = functional.linear(patches.reshape(-1, width * height), weights, convolution.bias)
    return result.relu_().view(*patches.shape[:3], -1).permute(0, 3, 1, 2)
