"""The detection network in torch. cpp/nn/detection_network.cpp runs it in integer arithmetic."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...detector import LAYERS

# Score logit, log height, x and y offset, cosine and sine of twice the angle, and of the angle.
OUTPUT_CHANNELS = 8
INPUT_SCALE = 1 / 64
# A pixel shuffle doubles the resolution after the last layer and after `UPSAMPLING_INDEX`, whose
# result is added to the output of `SKIP_INDEX`.
SKIP_INDEX, UPSAMPLING_INDEX = 2, 6


class DetectionNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions: Any = nn.ModuleList()
        self.norms: Any = nn.ModuleList()
        channels = 2
        for index, layer in enumerate(LAYERS):
            shape = layer.outputs, layer.kernel, layer.stride, layer.padding, layer.dilation
            convolution = nn.Conv2d(channels, *shape, bias=layer is LAYERS[-1])
            channels = layer.outputs // (4 if index == UPSAMPLING_INDEX else 1)
            if layer is LAYERS[-1]:
                self.head: Any = convolution
                break
            self.convolutions.append(convolution)
            norm = nn.BatchNorm2d(layer.outputs, momentum=0.03)
            self.norms.append(norm)
            nn.init.constant_(norm.weight, 0.5 if layer.residual else 1)
        self.head.weight.data *= 0.1
        self.head.bias.data.zero_()[::OUTPUT_CHANNELS] = -2
        self.to(memory_format=torch.channels_last)

    def iter_activations(self, inputs: Tensor, tiles: Tensor | None = None) -> Iterator[Tensor]:
        """Yields each layer's output.

        Args:
            inputs: (images, 2, rows, columns), from 0 to 127. The size is a multiple of 16.
            tiles: 1 for each 16 x 16 tile that is computed, and 0 for one whose activations are 0.
        """
        values = skipped = inputs * INPUT_SCALE
        for index, (convolution, norm) in enumerate(
            zip(self.convolutions, self.norms, strict=True)
        ):
            result = norm(convolution(values)).relu_()
            if tiles is not None:
                result = result * functional.interpolate(tiles, result.shape[2:]).to(result.dtype)
            if index == UPSAMPLING_INDEX:
                values = skipped + _shuffle_pixels(result)
            else:
                values = values + result if LAYERS[index].residual else result
            skipped = values if index == SKIP_INDEX else skipped
            yield values
        yield _shuffle_pixels(self.head(values))

    def forward(self, inputs: Tensor, tiles: Tensor | None = None) -> Tensor:
        """Returns (images, rows / 4, columns / 4, OUTPUT_CHANNELS)."""
        with torch.autocast("cuda", torch.bfloat16, enabled=inputs.is_cuda):
            *_, outputs = self.iter_activations(inputs, tiles)
        return outputs.float().permute(0, 2, 3, 1)


def _shuffle_pixels(values: Tensor) -> Tensor:
    """Doubles the resolution. The channels are ordered (row, column, channel)."""
    count, channels, rows, columns = values.shape
    cells = values.permute(0, 2, 3, 1).reshape(count, rows, columns, 2, 2, channels // 4)
    return cells.transpose(2, 3).reshape(count, 2 * rows, 2 * columns, -1).permute(0, 3, 1, 2)


def compute_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """`targets` are those of `compute_targets`."""
    score, weight, geometry, direction = torch.split(targets, [1, 1, 3, 2], dim=-1)
    logit = outputs[..., :1]
    probability = logit.sigmoid()
    cross_entropy = functional.binary_cross_entropy_with_logits(logit, score, weight)
    # Each image has its own Dice term, so that one sign counts as much as a dense page.
    errors = (weight * (probability - score) ** 2).sum(dim=(1, 2, 3))
    dice = errors / ((weight * (probability**2 + score**2)).sum(dim=(1, 2, 3)) + 150)
    cosine, sine = torch.split(direction, 1, dim=-1)
    expected = torch.cat([geometry, cosine**2 - sine**2, 2 * cosine * sine], dim=-1)
    distances = functional.smooth_l1_loss(outputs[..., 1:6], expected, reduction="none", beta=0.05)
    regression = 1.5 * distances[..., :3].sum(dim=-1) + 0.7 * distances[..., 3:].sum(dim=-1)
    regression = regression + 0.2 * (outputs[..., 6:] - direction).square().sum(dim=-1)
    positive = (score * weight)[..., 0]
    mean_regression: Tensor = (regression * positive).sum() / (positive.sum() + 1)
    return mean_regression + 4 * cross_entropy + 2 * dice.mean()
