"""Detects truncated or zeroed compressed data, which lenient decoders turn into blank pixels."""

import io
import math
import zlib

from PIL import Image

_INFLATE_CHUNK_SIZE = 1 << 14  # Bounds the output of one step to about 16 MB.
_ZLIB_HEADER_SIZE = 2
_DEFLATE_SYNC_MARKER = b"\0\0\xff\xff"
_JPEG_START_OF_SCAN, _JPEG_END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"
_MAX_FAX_FILL_SIZE = 128  # Bytes. A slow modem's fill between two rows is far shorter.


def is_jpeg_complete(content: bytes) -> bool:
    if has_jpeg_end_marker(content):
        return True
    try:  # Some encoders omit only the end marker. The padding is less than one row of blocks.
        with Image.open(io.BytesIO(content.rstrip(b"\0") + bytes(16)), formats=["JPEG"]) as image:
            image.draft(None, (1, 1))
            image.load()
    except OSError:
        return False
    return True


def is_flate_complete(content: bytes, expected_size: float = math.inf) -> bool:
    """Ignores the checksum, which some PDF writers omit and no viewer verifies."""
    decompressor, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
    for start in range(_ZLIB_HEADER_SIZE, len(content), _INFLATE_CHUNK_SIZE):
        try:
            size += len(decompressor.decompress(content[start : start + _INFLATE_CHUNK_SIZE]))
        except zlib.error:
            return False
        if decompressor.eof or size >= expected_size:
            return True
    return content.rstrip(b"\r\n").endswith(_DEFLATE_SYNC_MARKER)


def has_jpeg_end_marker(content: bytes) -> bool:
    return content.rfind(_JPEG_END_OF_IMAGE) > content.rfind(_JPEG_START_OF_SCAN) >= 0


def is_fax_complete(content: bytes) -> bool:
    """CCITT data has no long run of zeros, except as padding after an end-of-line code."""
    codes = content.rstrip(b"\0")
    if not codes or bytes(_MAX_FAX_FILL_SIZE) in codes:
        return False
    if len(content) - len(codes) < _MAX_FAX_FILL_SIZE:
        return True
    last_bits = f"{int.from_bytes(codes[-3:]):024b}".rstrip("0")
    return last_bits.endswith(("0" * 11 + "1", "0" * 11 + "11"))  # In 2D coding, a tag bit follows.
