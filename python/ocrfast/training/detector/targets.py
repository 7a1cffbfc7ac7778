"""The network's input channels and training targets, and the shards that hold them."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ..synthesis.rendered_line import Bytes, Floats
from ..synthesis.resources import Resources
from .canvas import LABEL_SIZE, Canvas
from .images import ImageRenderer
from .sampler import Assets, Sampler

# These equal the constants of cpp/nn/detection_network.h.
CELL_SIZE, TILE_SIZE, BASE_HEIGHT = 4, 16, 16
# Cap heights in pixels that count as text. Text that is too small to read still indicates where
# the next finer level of the pyramid is needed.
_TEXT_HEIGHTS = 2.3, 40
_IGNORED_HEIGHTS = 1.6, 64  # Other text in this range has no loss; beyond it, text is background.
_MIN_LEGIBLE_HEIGHT = 4.5
# Score, loss weight, log height, x and y offset in heights, and cosine and sine of the angle.
TARGET_CHANNELS = 7


def compute_input(pixels: Bytes) -> Bytes:
    """Returns two 7-bit channels: the mean of the colors, and their largest gradient."""
    padded = cv2.copyMakeBorder(pixels, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    differences = cv2.absdiff(padded[:-1, 1:], pixels), cv2.absdiff(padded[1:, :-1], pixels)
    gradients = cv2.split(cv2.addWeighted(differences[0], 0.5, differences[1], 0.5, 0.25))
    gradient = np.minimum(np.maximum(np.maximum(*gradients[:2]), gradients[2]), 127)
    mean = cv2.transform(pixels, np.array([[1 / 6, 1 / 6, 1 / 6, -0.42]]))
    return np.asarray(cv2.merge([mean, gradient]))


def compute_targets(canvas: Canvas) -> Floats:
    """Returns (rows, columns, TARGET_CHANNELS). The score is a band around each center line."""
    shape = canvas.pixels.shape[0] // CELL_SIZE, canvas.pixels.shape[1] // CELL_SIZE
    targets = np.zeros((*shape, TARGET_CHANNELS), np.float16)
    targets[..., 1] = 1
    lines = np.array(canvas.lines).reshape(-1, LABEL_SIZE)
    start, end = lines[:, :2], lines[:, 2:4]
    length = np.maximum(np.hypot(*(end - start).T), 1e-3)
    direction, center = (end - start) / length[:, None], (start + end) / 2
    normal = direction[:, ::-1] * [-1, 1]
    height = np.maximum(np.abs((lines[:, 4:6] * normal).sum(axis=1)), 0.1)
    is_excluded = lines[:, 6] > 0
    is_text = ~is_excluded & (height == height.clip(*_TEXT_HEIGHTS))
    is_ignored = ~is_text & (is_excluded | (height == height.clip(*_IGNORED_HEIGHTS)))
    half_length, half_band = np.maximum(length / 2 + 0.5, 3), np.maximum(0.25 * height, 2.6)
    along = direction * (half_length + 1)[:, None]
    across = normal * np.where(is_text, half_band + 1, 0.6 * height)[:, None]
    offsets = np.stack([-along - across, along - across, along + across, across - along], axis=1)
    corners = (((center[:, None] + offsets) / CELL_SIZE - 0.5) * 16).astype(np.int32)
    owners = np.full(shape, -1, np.int32)
    for index in [*np.flatnonzero(is_ignored), *np.flatnonzero(is_text)]:
        cv2.fillConvexPoly(owners, corners[index], (int(index),), shift=4)
    rows, columns = np.nonzero(owners >= 0)
    owner = owners[rows, columns]
    relative = (np.column_stack([columns, rows]) + 0.5) * CELL_SIZE - center[owner]
    distance = (relative * normal[owner]).sum(axis=1)
    score = np.clip((half_band[owner] - np.abs(distance)) / 2 + 0.5, 0, 1)
    score *= np.abs((relative * direction[owner]).sum(axis=1)) < half_length[owner] + 0.5
    offset = -distance[:, None] * normal[owner] / height[owner, None]
    # A lone character has few cells.
    weight = np.where(height < _MIN_LEGIBLE_HEIGHT, 0.3, np.clip(3 * height / length, 1, 3))
    log_height = np.log(height / BASE_HEIGHT)
    values = np.column_stack([score, weight[owner], log_height[owner], offset, direction[owner]])
    targets[rows, columns] = values * is_text[owner, None]
    return targets


class ImageShard(NamedTuple):
    inputs: Bytes  # (images, IMAGE_SIZE, IMAGE_SIZE, 2)
    targets: Floats


@dataclass(frozen=True)
class ImageSource:
    resources: Resources

    @functools.cached_property
    def assets(self) -> Assets:
        return Assets(self.resources)

    def render_shard(self, seed: str, image_count: int) -> ImageShard:
        renderer = ImageRenderer(Sampler(self.assets, seed))
        canvases = [renderer.render_image() for _ in range(image_count)]
        inputs = np.stack([compute_input(canvas.pixels) for canvas in canvases])
        return ImageShard(inputs, np.stack([compute_targets(canvas) for canvas in canvases]))
