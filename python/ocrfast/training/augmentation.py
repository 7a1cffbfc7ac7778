"""Random augmentation of a packed batch, so that a replayed line differs on each use."""

import torch
from torch import Tensor
from torch.nn import functional

from .. import _core


@torch.no_grad()
def augment_columns(columns: Tensor, frame_kinds: Tensor, generator: torch.Generator) -> Tensor:
    """Warps half of the rows slightly, and changes their stroke weight, contrast and noise.

    Characters move by less than a column, so their windows stay valid.
    """
    row_count = len(columns) // 2
    _, width, height = columns.shape
    device = columns.device

    def sample_normal(*shape: int) -> Tensor:
        return torch.randn(row_count, *shape, generator=generator, device=device)

    def sample_field(channel_count: int, x_step: int, y_count: int) -> Tensor:
        coarse = sample_normal(channel_count, width // x_step + 1, y_count)
        return functional.interpolate(coarse, (width, height), mode="bilinear", align_corners=True)

    x = torch.linspace(-1, 1, width, device=device)[:, None]
    y = torch.linspace(-1, 1, height, device=device)
    y_scale, y_shift, shear, gamma, gain = sample_field(5, 256, 1).unbind(1)
    elastic = sample_field(2, 8, 4) * (0.2 * sample_normal(1, 1, 1))
    source_y = y * (1 + 0.03 * y_scale) + (0.5 * y_shift + elastic[:, 0]) * (2 / height)
    source_x = x + (0.5 * shear * y + elastic[:, 1]) * (2 / width)
    grid = torch.stack([source_y, source_x], dim=3)
    values = columns[:row_count, None].float() / _core.MAX_ACTIVATION
    values = functional.grid_sample(values, grid, "bicubic", "border", align_corners=True)[:, 0]
    values = values.clamp_(min=0) ** (0.22 * gamma).exp() * (1 + 0.08 * gain)
    values += sample_normal(width, height) * (0.02 * sample_normal(1, 1))
    mask = (frame_kinds[:row_count] > 0).repeat_interleave(_core.FRAME_WIDTH, dim=1)[..., None]
    augmented = (values.clamp_(0, 1) * (mask * _core.MAX_ACTIVATION)).round_().to(columns.dtype)
    return torch.cat([augmented, columns[row_count:]])
