"""Copies an image input, so that it can be recognized after its source has changed."""

import io
import os
import stat
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from ..errors import OcrError
from ..files import StrPath
from .inputs import ImageLike, buffer_file, iter_pages
from .page_image import PageImage

type Snapshot = ImageLike | FileSnapshot

_MAX_COPIED_FILE_BYTES = 64 << 20  # An uncompressed 4K frame has 33 MB.


@dataclass(frozen=True)
class FileSnapshot:
    """A file's content, or for a large file only the means to detect that it has changed."""

    path: StrPath
    content: bytes | None
    version: tuple[int, int]

    def open_content(self) -> ImageLike:
        if self.content is not None:
            file = io.BytesIO(self.content)
            file.name = os.fspath(self.path)
            return file
        if _get_version(Path(self.path).stat()) != self.version:
            raise OcrError(f"{self.path}: the file changed before it was read; yield its bytes")
        return self.path


def take_snapshot(image: ImageLike, may_be_reused: bool) -> Snapshot:
    """Returns `image` in a form that stays valid after its source closes it.

    If `may_be_reused`, it also stays valid after the source overwrites its buffer or its file.
    """
    if isinstance(image, np.ndarray | bytearray):
        return image.copy() if may_be_reused else image
    if isinstance(image, str | os.PathLike):
        return _take_file_snapshot(image) if may_be_reused else image
    if isinstance(image, memoryview):
        return bytes(image)
    image = buffer_file(image)
    if isinstance(image, bytes | io.BytesIO | PageImage):
        return image
    page_image = next(iter_pages(image))
    return page_image if isinstance(image, Image.Image) else PageImage(page_image.pixels.copy())


def count_snapshot_bytes(snapshot: Snapshot) -> int:
    content = snapshot.content if isinstance(snapshot, FileSnapshot) else snapshot
    if isinstance(content, bytes | bytearray):
        return len(content)
    return getattr(getattr(content, "pixels", content), "nbytes", 0)


def _take_file_snapshot(path: StrPath) -> Snapshot:
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):
            return path
        content = Path(path).read_bytes() if status.st_size <= _MAX_COPIED_FILE_BYTES else None
    except OSError:  # The path may be valid only on a remote worker.
        return path
    return FileSnapshot(path, content, _get_version(status))


def _get_version(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns
