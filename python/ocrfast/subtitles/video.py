"""Decodes a video file into grayscale frames, with PyAV."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
lazy import av

from ..errors import OcrError
from ..files import StrPath
from ..images import Pixels

# The first plane of these formats is 8-bit luma, which is used without a copy.
_LUMA_FORMAT_PREFIXES = ("yuv4", "yuvj4", "nv12", "nv21", "gray")
_MAX_SHORT_SIDE = 1200  # In pixels. Larger frames are downscaled.
_DEFAULT_FRAME_RATE = 25
_MAX_MISSING_SECONDS = 1.0  # A file that ends earlier than it declares by more is truncated.


class Frame(NamedTuple):
    """An upright frame. Its times are in seconds from the start of the file."""

    luma: Pixels
    start: float
    end: float


class Video:
    """The first video stream of an open file.

    Attributes:
        duration: The declared length in seconds, if the file has one.
    """

    def __init__(self, container: av.container.InputContainer, name: str, threads: int) -> None:
        streams = [
            stream
            for stream in container.streams.video
            if not stream.disposition & av.stream.Disposition.attached_pic
        ]
        if not streams:
            raise OcrError(f"{name}: the file has no video stream")
        self._container, self._name, self._stream = container, name, streams[0]
        if self._stream.cctx is None:
            raise OcrError(f"{name}: the video's codec is not supported")
        self._stream.cctx.thread_count = threads
        self._stream.cctx.thread_type = "AUTO"
        self._origin = (container.start_time or 0) / av.time_base
        self._frame_duration = 1 / float(self._stream.guessed_rate or _DEFAULT_FRAME_RATE)
        self.duration = container.duration / av.time_base if container.duration else None

    def iter_frames(self) -> Iterator[Frame]:
        """Yields every decodable frame, and then raises OcrError if the file is damaged."""
        damage: list[str] = []
        previous = Frame(np.empty((0, 0), np.uint8), -np.inf, 0)
        for decoded in self._iter_decoded_frames(damage):
            start = previous.end if decoded.time is None else max(decoded.time - self._origin, 0)
            if start <= previous.start:  # Timestamps restart where files were concatenated.
                start = previous.end
            if decoded.is_corrupt and not damage:
                damage.append(f"the frame at {start:.1f} s is corrupt")
            previous = Frame(_extract_luma(decoded), start, start + self._frame_duration)
            yield previous
        if damage:
            raise OcrError(f"{self._name}: the video is truncated or damaged ({damage[0]})")

    def _iter_decoded_frames(self, damage: list[str]) -> Iterator[av.VideoFrame]:
        """Skips what cannot be decoded, and appends a description of it to `damage`."""
        position = 0.0  # Of any stream: the sound may outlast the picture.
        try:
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base:
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    position = max(position, end - self._origin)
                if packet.stream_index != self._stream.index:
                    continue
                try:
                    yield from self._stream.decode(packet)
                except av.FFmpegError as error:
                    damage[1:] = [f"{error.strerror} at {position:.1f} s"]
        except av.FFmpegError as error:
            damage.append(f"{error.strerror} at {position:.1f} s")
        # Some formats count the duration from timestamp 0 instead of from the first timestamp.
        missing = (self.duration or 0) - position - max(self._origin, 0)
        if position and missing > _MAX_MISSING_SECONDS:
            damage.append(f"it ends at {position:.1f} s of {self.duration:.1f} s")
        elif not position and self.duration:
            damage.append("it has no frames")


def check_pyav_installed() -> None:
    if importlib.util.find_spec("av") is None:
        raise OcrError('reading a video needs the "video" extra: pip install "ocrfast[video]"')


@contextmanager
def open_video(path: StrPath, threads: int) -> Iterator[Video]:
    """Opens a local file. A URL is not fetched, and neither is an entry of a playlist."""
    with Path(path).open("rb") as file:
        try:
            container = av.open(file, "r", container_options={"protocol_whitelist": "none"})
        except (av.FFmpegError, OSError) as error:
            raise OcrError(f"{path}: not a video in a known format, or a damaged one") from error
        with container:
            yield Video(container, str(path), threads)


def _extract_luma(frame: av.VideoFrame) -> Pixels:
    quarter_turns = round(frame.rotation / 90) % 4
    divisor = -(-min(frame.width, frame.height) // _MAX_SHORT_SIDE)
    name = frame.format.name
    if divisor > 1 or not name.startswith(_LUMA_FORMAT_PREFIXES) or name.endswith(("le", "be")):
        frame = frame.reformat(frame.width // divisor, frame.height // divisor, "gray")
    plane = frame.planes[0]
    luma = np.ndarray((frame.height, frame.width), np.uint8, plane, 0, (plane.line_size, 1))
    return np.ascontiguousarray(np.rot90(luma, quarter_turns)) if quarter_turns else luma
