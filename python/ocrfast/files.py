"""Text file reading and atomic file writing."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
lazy import fcntl

from .errors import OcrError

type StrPath = str | os.PathLike[str]

_MAX_SYMBOLIC_LINKS = 40
_REPLACE_RETRY_DELAYS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1) if sys.platform == "win32" else ()


def read_text(path: StrPath, encoding: str = "utf-8") -> str:
    """Returns the file's text without a byte order mark, with universal newlines."""
    try:
        return Path(path).read_text(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise OcrError(
            f"{path}: not {encoding} text; specify its encoding with --encoding ({error})"
        ) from error


def write_atomically(path: StrPath, content: bytes, *, durable: bool = True) -> None:
    """Replaces the file at `path` with `content`. See `open_atomically`."""
    with open_atomically(path, durable=durable) as file:
        file.write(content)


@contextmanager
def open_atomically(path: StrPath, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """Yields a temporary binary file that replaces `path` if the block raises no exception.

    A reader sees either the complete old file or the complete new one. If `durable`, that also
    holds after a power failure, at the cost of an fsync of a few milliseconds. A pipe, device or
    descriptor is written directly.
    """
    if is_stream(path):
        # Reopening a descriptor would truncate its file, even after `>> log`.
        descriptor = find_descriptor(path)
        with open(
            path if descriptor is None else descriptor, "wb", closefd=descriptor is None
        ) as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    temporary_path = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with temporary_path.open("xb") as file:
            if target.exists():
                temporary_path.chmod(target.stat().st_mode)
            yield file
            if durable:
                _sync_file(file)
        _replace_file(temporary_path, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        temporary_path.unlink(missing_ok=True)


def is_stream(path: StrPath) -> bool:
    """Returns whether `path` is a pipe, device or descriptor, which must not be replaced."""
    path = Path(path)
    is_special_file = path.exists() and not (path.is_file() or path.is_dir())
    return is_special_file or find_descriptor(path) is not None


def find_descriptor(path: StrPath) -> int | None:
    """Returns the file descriptor of this process that `path` names, as /dev/stdout does."""
    path = Path(path)
    for _ in range(_MAX_SYMBOLIC_LINKS):
        if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _sync_file(file: IO[bytes]) -> None:
    file.flush()
    if sys.platform == "darwin":  # There, fsync leaves the data in the drive's cache.
        with suppress(OSError):  # Network file systems lack F_FULLFSYNC.
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
            return
    os.fsync(file.fileno())


def _replace_file(source: Path, target: Path) -> None:
    """Retries on Windows, which cannot replace a file that a reader or virus scanner has open."""
    for delay in _REPLACE_RETRY_DELAYS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(delay)
    source.replace(target)
