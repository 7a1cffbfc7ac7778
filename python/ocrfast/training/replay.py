"""Renders each round's lines, and keeps the recent rounds on the training device."""

import collections
import functools
import itertools
import multiprocessing
import os
import random
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol, Self

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .batches import PackedBatch, can_pack, pack_samples
from .samples import LineGeometry, Sample, build_sample
from .synthesis.rendered_line import LineRenderer

FRAMES_PER_ROW = 256

type Shard = PackedBatch[NDArray[Any]]


@dataclass(frozen=True)
class SampleSource:
    """Everything that a worker process needs in order to render, so it must be picklable."""

    create_renderer: Callable[[], LineRenderer]
    alphabet: str
    geometry: LineGeometry
    gap_frame_count: int

    @functools.cached_property
    def renderer(self) -> LineRenderer:
        return self.create_renderer()

    def iter_samples(self, rng: random.Random) -> Iterator[Sample]:
        lines = self.renderer(rng)
        samples = (build_sample(line, self.alphabet, self.geometry, rng) for line in lines)
        return (sample for sample in samples if sample and can_pack(sample, FRAMES_PER_ROW))

    def render_shard(self, seed: str, line_count: int) -> Shard:
        samples = itertools.islice(self.iter_samples(random.Random(seed)), line_count)
        return pack_samples(samples, FRAMES_PER_ROW, self.gap_frame_count)


class ShardSource[ShardType](Protocol):
    def render_shard(self, seed: str, sample_count: int, /) -> ShardType: ...


_worker_sources: list[ShardSource[Any]] = []


def _initialize_worker(source: ShardSource[Any]) -> None:
    cv2.setNumThreads(0)
    os.nice(5)  # The training process must not wait for a core.
    _worker_sources.append(source)


def _render_in_worker(seed: str, line_count: int) -> Any:
    return _worker_sources[0].render_shard(seed, line_count)


class ShardQueue[ShardType]:
    """Yields the shard of each seed in order, whatever the number of workers."""

    def __init__(
        self,
        source: ShardSource[ShardType],
        seeds: Iterable[str],
        line_count: int,
        worker_count: int,
    ) -> None:
        self._source, self._seeds, self._line_count = source, iter(seeds), line_count
        self._executor = None
        self._pending: collections.deque[Future[ShardType]] = collections.deque()
        if worker_count:
            context = multiprocessing.get_context("spawn")
            self._executor = ProcessPoolExecutor(
                worker_count, context, _initialize_worker, (source,)
            )
            for _ in range(3 * worker_count):
                self._submit_next()

    def is_ready(self) -> bool:
        """Returns whether `take_shard` would return without waiting for a worker."""
        return bool(self._pending) and self._pending[0].done()

    def take_shard(self) -> ShardType:
        if not self._executor:
            return self._source.render_shard(next(self._seeds), self._line_count)
        self._submit_next()
        return self._pending.popleft().result()

    def _submit_next(self) -> None:
        if self._executor and (seed := next(self._seeds, None)) is not None:
            self._pending.append(self._executor.submit(_render_in_worker, seed, self._line_count))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)


class ReplayBuffer:
    """A ring buffer of the last `shard_capacity` shards."""

    def __init__(self, shard_capacity: int, device: torch.device) -> None:
        self._shard_capacity, self._device = shard_capacity, device
        self._shard_sizes: collections.deque[int] = collections.deque(maxlen=shard_capacity)
        self._rows: PackedBatch[Tensor] | None = None
        self._label_counts = np.zeros(0, np.int64)
        self._end = 0  # The number of rows added so far.

    def add_shard(self, shard: Shard) -> None:
        row_count = len(shard.columns)
        if self._rows is None:
            # Shards hold equally many lines, so their row counts are within a few percent.
            self._label_counts = np.zeros(self._shard_capacity * (row_count * 5 // 4 + 8), np.int64)
            self._rows = PackedBatch(*map(self._allocate_rows, shard))
        indices = np.arange(self._end, self._end + row_count) % len(self._label_counts)
        self._label_counts[indices] = np.count_nonzero(shard.labels, axis=1)
        for stored, added in zip(self._rows, shard, strict=True):
            stored[torch.from_numpy(indices)] = torch.from_numpy(added).to(self._device)
        self._shard_sizes.append(row_count)
        self._end += row_count

    def sample_batch(
        self, row_count: int, rng: np.random.Generator
    ) -> tuple[PackedBatch[Tensor], list[int]]:
        """Returns rows and their label counts. Recent rows are sampled more often, so that the
        first shards are not replayed more than the others while the buffer fills."""
        assert self._rows is not None
        available_count = min(sum(self._shard_sizes), len(self._label_counts))
        ages = (available_count * rng.random(row_count) ** 1.5).astype(np.int64)
        indices = (self._end - 1 - ages) % len(self._label_counts)
        device_indices = torch.from_numpy(indices).to(self._device)
        batch = PackedBatch(*(stored[device_indices] for stored in self._rows))
        return batch, self._label_counts[indices].tolist()

    def _allocate_rows(self, example: NDArray[Any]) -> Tensor:
        shape = len(self._label_counts), *example.shape[1:]
        return torch.empty(shape, dtype=torch.from_numpy(example).dtype, device=self._device)
