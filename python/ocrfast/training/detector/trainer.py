"""The detector's training loop, on the CPU or on CUDA."""

import io
import itertools
import time
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from ...files import write_atomically
from ...model_file import Arrays, Header
from ..optimizer import Optimizer
from ..replay import ShardQueue
from ..synthesis.resources import Resources
from ..trainer import RunOptions
from .images import IMAGE_SIZE
from .network import DetectionNetwork, compute_loss
from .quantization import quantize_detector
from .targets import CELL_SIZE, TARGET_CHANNELS, TILE_SIZE, ImageShard, ImageSource

_WARMUP_STEP_COUNT = 100
_DECAY_FRACTION = 0.7
_SPARSE_IMAGE_FRACTION = 0.25  # Images in which some tiles are skipped, as they are in detection.


@dataclass(frozen=True)
class DetectorSchedule:
    max_seconds: float = 840
    images_per_shard: int = 48
    replay_shard_count: int = 400
    max_steps_per_shard: int = 200
    images_per_step: int = 32
    crop_size: int = 384  # In pixels; a multiple of 64.
    learning_rate: float = 4e-3


class _ImageBuffer:
    """A ring buffer of the most recent images and their targets."""

    def __init__(self, capacity: int, device: torch.device) -> None:
        cell_count = IMAGE_SIZE // CELL_SIZE
        shape = capacity, cell_count, cell_count, TARGET_CHANNELS
        self._targets = torch.empty(shape, dtype=torch.float16, device=device)
        shape = capacity, IMAGE_SIZE, IMAGE_SIZE, 2
        self._inputs = torch.empty(shape, dtype=torch.uint8, device=device)
        self.added_count = 0

    def add_shard(self, shard: ImageShard) -> None:
        start = self.added_count % len(self._inputs)
        for stored, added in zip((self._inputs, self._targets), shard, strict=True):
            stored[start : start + len(added)] = torch.from_numpy(added)
        self.added_count += len(shard.inputs)

    def sample_batch(self, count: int, size: int) -> tuple[Tensor, Tensor, Tensor]:
        """Returns crops with random polarity and contrast, their tile mask and their targets."""
        device, cell_count = self._inputs.device, size // CELL_SIZE
        indices = torch.randint(min(self.added_count, len(self._inputs)), (count,), device=device)
        y, x = torch.randint((IMAGE_SIZE - size) // CELL_SIZE + 1, (2,)).tolist()
        crops = self._inputs[:, CELL_SIZE * y :, CELL_SIZE * x :][:, :size, :size][indices].float()
        inversion, gain, brightness, sparsity = torch.rand(4, count, 1, 1, device=device)
        gain = (0.35 + gain).clamp(max=1)
        gray = torch.where(inversion < 0.25, 127 - crops[..., 0], crops[..., 0])
        channels = [gray * gain + 127 * (1 - gain) * brightness, crops[..., 1] * gain]
        inputs = torch.stack(channels, dim=-1).round().permute(0, 3, 1, 2)
        blocks = torch.rand(count, size // 32, size // 32, device=device)
        is_active = (blocks > 0.3) | (sparsity > _SPARSE_IMAGE_FRACTION)
        tiles = functional.interpolate(is_active[:, None].float(), size // TILE_SIZE)
        targets = self._targets[:, y : y + cell_count, x : x + cell_count][indices].float()
        targets[..., 1] *= functional.interpolate(tiles, cell_count)[:, 0]
        return inputs, tiles, targets


def train_detector(
    resources: Resources, options: RunOptions, schedule: DetectorSchedule
) -> tuple[Header, Arrays]:
    """Returns the content of a detector file. Starts from the weights in `detector.pt` of the
    checkpoint directory if that exists, and saves the final weights there."""
    deadline = time.monotonic() + schedule.max_seconds
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    network, checkpoint_path = DetectionNetwork(), options.checkpoint_directory / "detector.pt"
    if checkpoint_path.exists():
        network.load_state_dict(torch.load(checkpoint_path))
    optimizer = Optimizer(network.to(options.device))
    capacity = schedule.replay_shard_count * schedule.images_per_shard
    buffer = _ImageBuffer(capacity, torch.device(options.device))
    seeds = (f"{options.seed} {index}" for index in itertools.count())
    source, step_count = ImageSource(resources), 0
    with (
        ShardQueue(source, seeds, schedule.images_per_shard, options.worker_count) as shards,
        tqdm(unit=" steps", mininterval=30) as progress_bar,
    ):
        while not step_count or time.monotonic() < deadline:
            buffer.add_shard(shards.take_shard())
            for _ in range(schedule.max_steps_per_shard):
                batch = buffer.sample_batch(schedule.images_per_step, schedule.crop_size)
                loss = compute_loss(network(*batch[:2]), batch[2])
                loss.backward()  # type: ignore[no-untyped-call]
                step_count += 1
                decay = (deadline - time.monotonic()) / (_DECAY_FRACTION * schedule.max_seconds)
                factor = min(1, step_count / _WARMUP_STEP_COUNT, max(decay, 0.005))
                optimizer.apply_gradients(schedule.learning_rate * factor)
                progress_bar.update()
                if decay <= 0 or shards.is_ready():
                    break
            status = f"{buffer.added_count} images, loss {loss.item():.3f}"
            progress_bar.set_postfix_str(status, refresh=False)
    torch.save(network.cpu().state_dict(), content := io.BytesIO())
    options.checkpoint_directory.mkdir(parents=True, exist_ok=True)
    write_atomically(checkpoint_path, content.getvalue())
    inputs = buffer.sample_batch(2 * schedule.images_per_step, schedule.crop_size)[0]
    return {}, quantize_detector(network, inputs.cpu())
