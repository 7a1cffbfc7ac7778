"""Finds the pages of a TIFF file among its image file directories (IFDs)."""

import functools
import io
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from PIL import TiffImagePlugin

from ..errors import OcrError
from .compressed_streams import has_jpeg_end_marker, is_fax_complete
from .page_image import PageImage, PageLoader, check_page_count, check_total_pixels
from .pillow import decode_image

_SUBFILE_TYPE_TAG, _WIDTH_TAG, _HEIGHT_TAG, _SUB_IFDS_TAG = 254, 256, 257, 330
_REDUCED_RESOLUTION, _TRANSPARENCY_MASK = 0b001, 0b100
_COMPRESSION_TAG, _FILL_ORDER_TAG = 259, 266
_FAX_COMPRESSIONS, _JPEG_COMPRESSION = (2, 3, 4), 7
_STRIP_TAGS, _TILE_TAGS = (273, 279), (324, 325)  # Offsets and byte counts.
_REVERSED_BITS = bytes(int(f"{value:08b}"[::-1], 2) for value in range(256))
_BIG_TIFF_VERSION = 43
_MAX_SUB_IFDS = 16


class _Directory(NamedTuple):
    offset: int
    next_offset: int | None  # None if the directory is truncated.
    subfile_type: int
    pixel_count: int
    sub_offsets: tuple[int, ...]


def list_tiff_pages(file: IO[bytes]) -> list[PageLoader]:
    """Returns a loader for each page, after checking the file's limits without decoding any."""
    file.seek(0)
    header = file.read(16)
    header = header if _BIG_TIFF_VERSION in header[2:4] else header[:8]
    directories = list(_iter_directories(file, header))
    candidates = (_select_full_image(file, header, directory) for directory in directories)
    pages = [page for page in candidates if page] or directories[:1]
    if not pages:
        raise OcrError("the TIFF has no image")
    check_total_pixels(page.pixel_count for page in pages)
    return [functools.partial(_load_page, file, header, page) for page in pages]


def _iter_directories(file: IO[bytes], header: bytes) -> Iterator[_Directory]:
    offset: int | None = TiffImagePlugin.ImageFileDirectory_v2(header).next
    visited_offsets = set()
    while offset and offset not in visited_offsets:
        visited_offsets.add(offset)
        check_page_count(len(visited_offsets))
        yield (directory := _read_directory(file, header, offset))
        offset = directory.next_offset


def _read_directory(file: IO[bytes], header: bytes, offset: int) -> _Directory:
    truncated = _Directory(offset, None, 0, 0, ())
    count_size, entry_size, offset_size = (8, 20, 8) if len(header) == 16 else (2, 12, 4)
    file_size = file.seek(0, io.SEEK_END)
    file.seek(min(offset, file_size))
    entry_count = int.from_bytes(file.read(count_size), "big" if header[:2] == b"MM" else "little")
    if not entry_count or offset + count_size + entry_count * entry_size + offset_size > file_size:
        return truncated
    tags = TiffImagePlugin.ImageFileDirectory_v2(header)
    file.seek(offset)
    tags.load(file)

    def get_integers(tag: int) -> tuple[int, ...]:
        value = tags.get(tag, ())
        values = value if isinstance(value, tuple) else (value,)
        return tuple(item for item in values if isinstance(item, int))

    subfile_type, width, height = (
        (*get_integers(tag), 0)[0] for tag in (_SUBFILE_TYPE_TAG, _WIDTH_TAG, _HEIGHT_TAG)
    )
    sub_offsets = get_integers(_SUB_IFDS_TAG)[:_MAX_SUB_IFDS]
    return _Directory(offset, tags.next, subfile_type, width * height, sub_offsets)


def _select_full_image(file: IO[bytes], header: bytes, directory: _Directory) -> _Directory | None:
    """Returns None for a mask or a thumbnail, unless the thumbnail has its image in a SubIFD."""
    children = (_read_directory(file, header, offset) for offset in directory.sub_offsets)
    for candidate in (directory, *children):
        if not candidate.subfile_type & (_REDUCED_RESOLUTION | _TRANSPARENCY_MASK):
            return candidate
    return None


def _load_page(file: IO[bytes], header: bytes, directory: _Directory) -> PageImage:
    if directory.next_offset is None:
        raise OcrError("the image is truncated or damaged, and any later pages are missing")
    offset_size = len(header) // 2
    offset = directory.offset.to_bytes(offset_size, "big" if header[:2] == b"MM" else "little")

    def open_page() -> TiffImagePlugin.TiffImageFile:
        file.seek(0)
        view: Any = _FileWithHeader(file, header[:offset_size] + offset)
        return TiffImagePlugin.TiffImageFile(view)

    image = open_page()
    _check_strips(file, image.tag_v2)
    return decode_image(image, open_page)


def _check_strips(file: IO[bytes], tags: TiffImagePlugin.ImageFileDirectory_v2) -> None:
    """libtiff reports no error for zeroed fax or JPEG data, as after an interrupted copy."""
    compression = tags.get(_COMPRESSION_TAG)
    if compression not in (*_FAX_COMPRESSIONS, _JPEG_COMPRESSION):
        return
    offsets_tag, sizes_tag = _STRIP_TAGS if _STRIP_TAGS[0] in tags else _TILE_TAGS
    unread_size = file.seek(0, io.SEEK_END)  # Bounds the work if the strips overlap.
    for offset, size in zip(tags.get(offsets_tag, ()), tags.get(sizes_tag, ()), strict=False):
        file.seek(offset)
        content = file.read(min(size, unread_size))
        unread_size -= len(content)
        if not content:
            continue
        if compression == _JPEG_COMPRESSION:
            is_intact = has_jpeg_end_marker(content) or not content.endswith(bytes(16))
        else:
            is_reversed = tags.get(_FILL_ORDER_TAG) == 2
            is_intact = is_fax_complete(content.translate(_REVERSED_BITS if is_reversed else None))
        if not is_intact:
            raise OcrError(f"the image is damaged: its data at offset {offset} is partly zeroed")


class _FileWithHeader:
    """A view of a file with another header, which makes Pillow open any directory as the first.

    Pillow's own `seek` cannot reach a SubIFD, and fails on the masks that lie between pages.
    """

    def __init__(self, file: IO[bytes], header: bytes) -> None:
        self._file = file
        self._header = header

    def read(self, size: int = -1) -> bytes:
        position = self._file.tell()
        content = self._file.read(size)
        replacement = self._header[position : position + len(content)]
        return replacement + content[len(replacement) :] if replacement else content

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)
