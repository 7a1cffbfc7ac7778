"""Mutual exclusion between processes that update one file."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import filelock

from .files import StrPath, is_stream


@contextmanager
def lock_file(path: StrPath, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
    """Holds an advisory lock on `path`, which need not exist. Calls `on_wait` before it blocks.

    The lock is on a hidden, empty file beside `path`, because an atomic write replaces `path`
    itself. The operating system releases it if the process dies.
    """
    if is_stream(path):
        yield
        return
    target = Path(os.path.realpath(path))
    target.parent.stat()  # filelock would create a missing directory.
    lock = filelock.FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        if on_wait:
            on_wait()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
