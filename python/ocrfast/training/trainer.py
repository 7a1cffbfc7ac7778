"""The training loop of every model: seeded, resumable, on the CPU or on CUDA."""

import copy
import io
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from ..files import write_atomically
from .augmentation import augment_columns
from .loss import backpropagate
from .network import Network
from .optimizer import Optimizer
from .replay import ReplayBuffer, SampleSource, Shard, ShardQueue

_WARMUP_STEP_COUNT = 100
_DECAY_FRACTION = 0.7  # The final part of a run, in which the learning rate falls linearly.
_CHECKPOINT_INTERVAL_SECONDS = 60


@dataclass(frozen=True)
class Schedule:
    """A round renders new lines, and trains on those of the last `replay_round_count` rounds."""

    round_count: int
    lines_per_round: int = 4000
    steps_per_round: int = 300
    rows_per_step: int = 16
    replay_round_count: int = 16
    learning_rate: float = 2.5e-3
    # Fits the learning rate schedule into this time. A round then also ends as soon as the next
    # one is rendered, so the run is not reproducible.
    max_seconds: float | None = None


@dataclass(frozen=True)
class RunOptions:
    checkpoint_directory: Path
    seed: int = 0
    device: str = "cpu"
    worker_count: int = 0  # Rendering processes. With 0 the training process renders.


class Trainer:
    """Trains `network` in place, or resumes from the checkpoint in the checkpoint directory."""

    def __init__(
        self, network: Network, source: SampleSource, schedule: Schedule, options: RunOptions
    ) -> None:
        self._source, self._schedule, self._options = source, schedule, options
        self._device = torch.device(options.device)
        self._network = network.to(self._device)
        self._average = copy.deepcopy(network).requires_grad_(False)
        self._optimizer = Optimizer(network)
        self._buffer = ReplayBuffer(schedule.replay_round_count, self._device)
        self._round_index = self._step_index = 0
        self._elapsed_seconds = 0.0
        self._checkpoint_path = options.checkpoint_directory / "checkpoint.pt"
        if self._checkpoint_path.exists():
            self._load_checkpoint()

    def run(self) -> Network:
        """Returns the moving average of the network, on the CPU."""
        schedule = self._schedule
        torch.set_flush_denormal(True)
        torch.backends.cudnn.benchmark = True
        self._options.checkpoint_directory.mkdir(parents=True, exist_ok=True)
        # Rendering the replayed rounds again makes a resumed run equal to an uninterrupted one.
        refill_count = 0 if schedule.max_seconds else schedule.replay_round_count - 1
        first_round = max(0, self._round_index - refill_count)
        seeds = (f"{self._options.seed} {i}" for i in range(first_round, schedule.round_count))
        start_time = saved_time = time.monotonic()
        start_time -= self._elapsed_seconds
        with (
            ShardQueue(
                self._source, seeds, schedule.lines_per_round, self._options.worker_count
            ) as shards,
            tqdm(total=100, unit="%", mininterval=10) as progress_bar,
        ):
            for _ in range(first_round, self._round_index if self._get_progress() < 1 else 0):
                self._buffer.add_shard(shards.take_shard())
            while self._get_progress() < 1:
                self._buffer.add_shard(shards.take_shard())
                error_rate = self._train_round(shards)
                self._elapsed_seconds = time.monotonic() - start_time
                progress_bar.set_postfix_str(
                    f"round {self._round_index}, step {self._step_index}, error {error_rate:.4f}",
                    refresh=False,
                )
                progress_bar.update(round(100 * self._get_progress()) - progress_bar.n)
                if time.monotonic() - saved_time >= _CHECKPOINT_INTERVAL_SECONDS:
                    self._save_checkpoint()
                    saved_time = time.monotonic()
        self._save_checkpoint()
        return self._average.cpu()

    def _get_progress(self, round_fraction: float = 0) -> float:
        schedule = self._schedule
        if self._round_index >= schedule.round_count:
            return 1
        progress = (self._round_index + round_fraction) / schedule.round_count
        if schedule.max_seconds:
            progress = max(progress, self._elapsed_seconds / schedule.max_seconds)
        return min(progress, 1)

    def _train_round(self, shards: ShardQueue[Shard]) -> float:
        """Returns the expected number of misclassified frames per label."""
        schedule = self._schedule
        rng = np.random.default_rng([self._options.seed, self._round_index])
        generator = torch.Generator(self._device).manual_seed(int(rng.integers(1 << 62)))
        error_sum, label_count = torch.zeros((), device=self._device), 0
        for step in range(schedule.steps_per_round):
            batch, label_counts = self._buffer.sample_batch(schedule.rows_per_step, rng)
            columns = augment_columns(batch.columns, batch.frame_kinds, generator)
            error_sum += backpropagate(self._network, batch._replace(columns=columns), label_counts)
            label_count += sum(label_counts)
            self._step_index += 1
            decay = (
                0.01 + (1 - self._get_progress(step / schedule.steps_per_round)) / _DECAY_FRACTION
            )
            factor = min(1, self._step_index / _WARMUP_STEP_COUNT, decay)
            self._optimizer.apply_gradients(schedule.learning_rate * factor)
            if self._step_index % 4 == 1:
                with torch.no_grad():
                    averages, values = self._average.parameters(), self._network.parameters()
                    weight = max(0.01, 20 / (self._step_index + 19))
                    torch._foreach_lerp_(list(averages), list(values), weight)
            if schedule.max_seconds and shards.is_ready():
                break
        self._round_index += 1
        return error_sum.item() / max(label_count, 1)

    def _save_checkpoint(self) -> None:
        state = {
            "seed": self._options.seed,
            "alphabet": self._source.alphabet,
            "counters": [self._round_index, self._step_index, self._elapsed_seconds],
            "network": self._network.state_dict(),
            "average": self._average.state_dict(),
            "optimizer": self._optimizer.get_state(),
        }
        torch.save(state, content := io.BytesIO())
        write_atomically(self._checkpoint_path, content.getvalue())

    def _load_checkpoint(self) -> None:
        state = torch.load(self._checkpoint_path, map_location=self._device)
        if state["seed"] != self._options.seed:
            raise ValueError(
                f"{self._checkpoint_path} has seed {state['seed']}, not {self._options.seed}"
            )
        if state["alphabet"] != self._source.alphabet:
            raise ValueError(f"{self._checkpoint_path} belongs to a run with another alphabet")
        self._round_index, self._step_index, self._elapsed_seconds = state["counters"]
        self._network.load_state_dict(state["network"])
        self._average.load_state_dict(state["average"])
        self._optimizer.load_state(state["optimizer"])
