"""Recognizes many images on threads, processes or a cluster."""

import concurrent.futures
import io
import itertools
import os
import pickle
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Unpack, overload

import numpy as np
from PIL import Image

from .images import ImageLike, attach_password, iter_pages, validate_password
from .images.snapshots import FileSnapshot, Snapshot, count_snapshot_bytes, take_snapshot
from .options import (
    CompiledOptions,
    RecognizeKeywords,
    RecognizeOptions,
    compile_options,
    validate_options,
)
from .reading import PageQueue
from .result import Result
from .validation import validate_integer

type Outcome = Result | Exception
type _Chunk = list[Snapshot | Exception]

_MAX_CHUNK_BYTES = 4 << 20
_MAX_CACHED_BATCHES = 8
_PATH_TYPES = (str, os.PathLike)
_IMAGE_ERRORS = (OSError, TypeError, ValueError)


class _ChunkLimits(NamedTuple):
    """Small images share a task, since submitting each one would cost more than recognizing it."""

    target_seconds: float
    max_image_count: int


_THREAD_CHUNK_LIMITS = _ChunkLimits(0.005, 16)
_REMOTE_CHUNK_LIMITS = _ChunkLimits(0.1, 64)


@overload
def recognize_many(
    images: Iterable[ImageLike],
    executor: Executor | None = None,
    on_error: Literal["raise"] = "raise",
    *,
    jobs: int | None = None,
    password: str | None = None,
    **options: Unpack[RecognizeKeywords],
) -> Generator[Result]: ...
@overload
def recognize_many(
    images: Iterable[ImageLike],
    executor: Executor | None = None,
    on_error: str = "raise",
    *,
    jobs: int | None = None,
    password: str | None = None,
    **options: Unpack[RecognizeKeywords],
) -> Generator[Outcome]: ...
def recognize_many(
    images: Iterable[ImageLike],
    executor: Executor | None = None,
    on_error: str = "raise",
    *,
    jobs: int | None = None,
    password: str | None = None,
    **options: Unpack[RecognizeKeywords],
) -> Generator[Outcome]:
    """Yields the result of each image in order, with bounded prefetching.

    Args:
        images: Any iterable. One that is not a list, tuple or array may reuse its buffer or
            rewrite its file.
        executor: Runs the tasks, and is not shut down. By default, a new thread pool.
        on_error: With "return", an invalid image yields its exception and the batch continues.
        jobs: The number of workers to keep busy. By default the executor's, or one per core.
        password: Opens the encrypted PDFs.
        options: The options of `recognize`. A model or lexicon is sent to each worker once, not
            with each image.
    """
    if on_error not in ("raise", "return"):
        raise ValueError(f'on_error must be "raise" or "return", not {on_error!r}')
    if jobs is not None:
        jobs = validate_integer("jobs", jobs, 1)
    if _is_single_image(images):
        raise TypeError(
            f"images must be an iterable of images, not one image ({type(images).__name__}); "
            "use recognize"
        )
    if executor is not None and isinstance(
        executor, getattr(concurrent.futures, "InterpreterPoolExecutor", ())
    ):
        raise TypeError(
            "executor cannot be an InterpreterPoolExecutor, since NumPy does not load in "
            "subinterpreters; use the default threads, which run in parallel, or processes"
        )
    validate_password(password)
    worker_count = jobs or _get_worker_count(executor)
    return _iter_outcomes(
        images, executor, worker_count, validate_options(options), password, on_error
    )


def _get_worker_count(executor: Any) -> int:
    """Neither concurrent.futures nor Dask has a public accessor for an executor's size."""
    cpu_count = os.process_cpu_count() or 1
    if dask_client := getattr(executor, "_client", None):
        return int(max(sum(dask_client.nthreads().values()), cpu_count))
    return getattr(executor, "_max_workers", None) or cpu_count


def _is_single_image(images: object) -> bool:
    if isinstance(images, np.ndarray) and images.dtype.kind in "buif":
        return images.ndim < 3 or (images.ndim == 3 and images.shape[2] <= 4)
    encoded = bytes | bytearray | memoryview | io.BufferedIOBase | io.RawIOBase
    return isinstance(images, str | os.PathLike | encoded | Image.Image)


def _iter_outcomes(
    images: Iterable[ImageLike],
    executor: Executor | None,
    worker_count: int,
    options: RecognizeOptions,
    password: str | None,
    on_error: str,
) -> Generator[Outcome]:
    with ExitStack() as cleanup:
        if executor is None:
            executor = ThreadPoolExecutor(worker_count, "ocrfast")
            cleanup.callback(executor.shutdown, wait=False)
        scheduler = _Scheduler(images, executor, worker_count, options, password)
        cleanup.callback(scheduler.cancel)
        for outcome in scheduler:
            if isinstance(outcome, Exception) and on_error == "raise":
                raise outcome
            yield outcome


@dataclass(frozen=True)
class _Task:
    """A chunk of images. It is not a tuple, because Dask searches tuples for nested tasks."""

    images: _Chunk
    batch_id: bytes
    options: CompiledOptions | bytes | None  # Compiled, pickled, or None if sent before.
    password: str | None = field(repr=False)
    cancel_event: threading.Event | None = None
    # Dask runs equal tasks only once, so their callers would share one mutable Result.
    task_id: bytes = field(default_factory=lambda: os.urandom(8))


class _TaskResult(NamedTuple):
    outcomes: list[Outcome]
    seconds: float


class _Scheduler:
    """Submits chunks of adaptive size, and yields their outcomes in order."""

    def __init__(
        self,
        images: Iterable[ImageLike],
        executor: Executor,
        worker_count: int,
        options: RecognizeOptions,
        password: str | None,
    ) -> None:
        uses_threads = isinstance(executor, ThreadPoolExecutor)
        self._images = iter(images)
        self._may_reuse_buffers = not isinstance(images, list | tuple | np.ndarray)
        self._is_exhausted = False
        self._source_error: Exception | None = None
        self._executor = executor
        self._batch_id = os.urandom(16)
        self._options = compile_options(options) if uses_threads else pickle.dumps(options)
        self._password = password
        self._cancel_event = threading.Event() if uses_threads else None
        self._chunk_limits = _THREAD_CHUNK_LIMITS if uses_threads else _REMOTE_CHUNK_LIMITS
        self._chunk_size = 1
        self._worker_count = worker_count
        self._remaining_option_sends = 2 * worker_count
        self._pending: deque[tuple[_Task, Future[_TaskResult | None]]] = deque()

    def __iter__(self) -> Iterator[Outcome]:
        while self._pending or not self._is_exhausted:
            is_oldest_done = self._pending and self._pending[0][1].done()
            if self._is_exhausted or not self._has_capacity() or is_oldest_done:
                yield from self._collect_oldest()
            elif chunk := self._take_chunk():
                self._pending.append(self._submit_chunk(chunk))
        if self._source_error:
            raise self._source_error

    def cancel(self) -> None:
        if self._cancel_event:
            self._cancel_event.set()
        for _, future in self._pending:
            future.cancel()

    def _has_capacity(self) -> bool:
        # Single images get a longer queue, so that one slow page does not leave workers idle.
        return len(self._pending) < self._worker_count * (4 if self._chunk_size == 1 else 2)

    def _take_chunk(self) -> _Chunk:
        chunk: _Chunk = []
        byte_count, deadline = 0, time.monotonic() + self._chunk_limits.target_seconds
        try:
            for image in self._images:
                try:
                    chunk.append(snapshot := take_snapshot(image, self._may_reuse_buffers))
                    byte_count += count_snapshot_bytes(snapshot)
                except _IMAGE_ERRORS as error:
                    chunk.append(error)
                is_full = len(chunk) >= self._chunk_size or byte_count > _MAX_CHUNK_BYTES
                if is_full or time.monotonic() > deadline:
                    return chunk
        except Exception as error:
            self._source_error = error  # Raised after the outcomes of the preceding images.
        self._is_exhausted = True
        return chunk

    def _submit_chunk(self, chunk: _Chunk) -> tuple[_Task, Future[_TaskResult | None]]:
        self._remaining_option_sends -= 1
        omit_options = self._remaining_option_sends < 0 and isinstance(self._options, bytes)
        options = None if omit_options else self._options
        task = _Task(chunk, self._batch_id, options, self._password, self._cancel_event)
        return task, self._executor.submit(_run_task, task)

    def _collect_oldest(self) -> list[Outcome]:
        task, future = self._pending[0]
        if (task_result := future.result()) is None:  # The worker does not have the options.
            self._remaining_option_sends = self._worker_count + 1
            self._pending[0] = self._submit_chunk(task.images)
            return []
        self._pending.popleft()
        outcomes, limits = task_result.outcomes, self._chunk_limits
        target_size = int(limits.target_seconds * len(outcomes) / max(task_result.seconds, 1e-6))
        self._chunk_size = max(1, min(target_size, 2 * len(outcomes), limits.max_image_count))
        return outcomes


# In a worker process: the options of the most recent batches, by batch id.
_options_cache: OrderedDict[bytes, CompiledOptions] = OrderedDict()


def _run_task(task: _Task) -> _TaskResult | None:
    """Runs on a worker. Returns None if the options are neither in `task` nor in the cache."""
    if isinstance(task.options, CompiledOptions):
        options = task.options
    elif (cached_options := _options_cache.get(task.batch_id)) is not None:
        options = cached_options
    elif task.options is None:
        return None
    else:
        options = _options_cache[task.batch_id] = compile_options(pickle.loads(task.options))
        if len(_options_cache) > _MAX_CACHED_BATCHES:
            _options_cache.popitem(last=False)
    start = time.perf_counter()
    outcomes = _recognize_chunk(task, options)
    return _TaskResult(outcomes, time.perf_counter() - start)


def _recognize_chunk(task: _Task, options: CompiledOptions) -> list[Outcome]:
    def is_active(_: object = None) -> bool:
        return not (task.cancel_event and task.cancel_event.is_set())

    queue = PageQueue(options)
    outcomes: list[Outcome] = []
    for image in task.images:
        if isinstance(image, Exception):
            outcomes.append(image)
            continue
        try:
            source = image.open_content() if isinstance(image, FileSnapshot) else image
            page_images = iter_pages(attach_password(source, task.password))
            pages = queue.add(itertools.takewhile(is_active, page_images))
        except _IMAGE_ERRORS as error:
            outcomes.append(error)
        else:
            # The results of a batch must not keep every image in memory.
            path = image.path if isinstance(image, FileSnapshot) else image
            is_path = isinstance(path, _PATH_TYPES)
            outcomes.append(
                Result(pages, attach_password(path, task.password) if is_path else None)
            )
        if not is_active():
            return []
    queue.flush()
    return outcomes
