"""Worker processes for a long-running command."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

_MAX_WORKER_COUNT = 61 if sys.platform == "win32" else sys.maxsize  # ProcessPoolExecutor's limit.
_MAX_CHUNK_SIZE = 8
_MIN_CHUNKS_PER_WORKER = 50
_PENDING_CHUNKS_PER_WORKER, _PENDING_LARGE_OUTPUTS_PER_WORKER = 16, 4

_worker_function: Callable[[Any], Any]  # Set once in each worker, not pickled with each task.


def map_on_processes[Item, Output](
    function: Callable[[Item], Output],
    items: Sequence[Item],
    worker_count: int,
    *,
    has_large_outputs: bool = False,
) -> Generator[Output]:
    """Like `map`. Unlike threads, processes also parallelize PDF rendering and formatting.

    Workers inherit no file descriptors, and may be terminated at any time.
    """
    worker_count = min(worker_count, len(items), _MAX_WORKER_COUNT)
    chunk_size = min(len(items) // (_MIN_CHUNKS_PER_WORKER * worker_count), _MAX_CHUNK_SIZE)
    pending_count = _PENDING_CHUNKS_PER_WORKER
    if has_large_outputs:
        chunk_size, pending_count = 1, _PENDING_LARGE_OUTPUTS_PER_WORKER
    with (
        _enable_safe_path(),
        ProcessPoolExecutor(worker_count, initializer=_init_worker, initargs=(function,)) as pool,
    ):
        try:
            yield from pool.map(
                _process_item,
                items,
                chunksize=max(1, chunk_size),
                buffersize=pending_count * worker_count,
            )
        except BrokenExecutor:
            raise OSError(
                "a worker process was killed, possibly for lack of memory; "
                f"continue with --resume and fewer than {worker_count} --jobs"
            ) from None
        except BaseException:
            pool.terminate_workers()
            raise


@contextmanager
def _enable_safe_path() -> Iterator[None]:
    """multiprocessing runs `python -c`, which would import modules from the current directory."""
    previous_value = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if previous_value is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = previous_value


def _init_worker(function: Callable[[Any], Any]) -> None:
    global _worker_function
    _worker_function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _process_item(item: Any) -> Any:
    return _worker_function(item)
