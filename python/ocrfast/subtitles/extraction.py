"""`extract_subtitles`."""

import itertools
import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

lazy from tqdm import tqdm

from .. import _core
from ..elements import build_page
from ..errors import OcrError
from ..files import StrPath
from ..images import PageImage, Pixels
from ..model import Model
from ..options import compile_options, validate_options
from ..result import Result
from ..validation import validate_integer
from .cues import Cue, CueBuilder
from .line_finder import LineFinder
from .video import Frame, check_pyav_installed, open_video
from .voting import LineReader

_MAX_THREAD_COUNT = 64
_MIN_FRAME_SIDE = 16  # In pixels. A smaller frame cannot hold a subtitle.


def extract_subtitles(
    path: StrPath,
    *,
    model: Model | StrPath = "print",
    threads: int = 1,
    progress: bool = False,
    **options: Any,
) -> Iterator[Cue]:
    """Yields the subtitles that are burned into a video, lazily and in order of their start.

    Logos, clocks and text in the scene are left out. Needs the `video` extra.

    Args:
        path: A local file in any format that FFmpeg decodes.
        model: As for `recognize`.
        threads: The number of threads that decode the video.
        progress: Whether to show a progress bar on standard error.
        options: Those of `recognize` that control decoding, such as `correct` and `lexicon`.

    Raises:
        FileNotFoundError: The video or model file is missing.
        OcrError: The file is not a video. If it is damaged, this is raised after the last cue that
            could be read.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a str or os.PathLike, not {type(path).__name__}")
    if unsupported := options.keys() & {"layout", "regions", "timeout"}:
        raise TypeError(f"extract_subtitles has no option {min(unsupported)!r}")
    threads = validate_integer("threads", threads, 1, _MAX_THREAD_COUNT)
    check_pyav_installed()
    Path(path).stat()  # A missing file is reported now, not at the first iteration.
    compiled = compile_options(validate_options({**options, "model": model, "layout": "line"}))

    def read_line(pixels: Pixels) -> Result:
        native = _core.read_page(compiled.model, pixels, compiled.decode_options, single_line=True)
        return Result([build_page(PageImage(pixels), native, 0)])

    return _iter_file_cues(path, read_line, threads, progress)


def _iter_file_cues(
    path: StrPath, read_line: LineReader, threads: int, progress: bool
) -> Iterator[Cue]:
    with open_video(path, threads) as video:
        frames = video.iter_frames()
        yield from iter_cues(
            _show_progress(frames, video.duration) if progress else frames, read_line
        )


def _show_progress(frames: Iterable[Frame], duration: float | None) -> Iterator[Frame]:
    with tqdm(total=math.ceil(duration) if duration else None, unit="s") as bar:
        for frame in frames:
            if (second := min(math.ceil(frame.end), bar.total or math.inf)) > bar.n:
                bar.update(second - bar.n)
            yield frame


def iter_cues(frames: Iterable[Frame], read_line: LineReader) -> Iterator[Cue]:
    """Yields the cues of `frames`. If `frames` raises OcrError, the cues so far come first."""
    for shape, run in itertools.groupby(frames, lambda frame: frame.luma.shape):
        if min(shape) < _MIN_FRAME_SIDE:
            continue
        finder, builder, failure = LineFinder(read_line), CueBuilder(shape), None
        try:
            for frame in run:
                builder.add_lines(finder.add_frame(frame))
                yield from builder.iter_cues(finder.get_settled_time())
        except OcrError as error:
            failure = error
        builder.add_lines(finder.finish())
        yield from builder.iter_cues(math.inf)
        if failure:
            raise failure
