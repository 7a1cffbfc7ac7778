"""Extracts the subtitles that are burned into a video, as SRT or WebVTT.

Logos, clocks and text in the scene are left out. If the video is damaged, the cues that could be
read are written, and the exit status is 1.

examples:
  ocrfast subtitles film.mp4 -o film.srt
  ocrfast subtitles film.mkv -f vtt
"""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import OcrError
from ..files import open_atomically
from ..formats.subtitles import iter_srt, iter_webvtt
from ..subtitles.cues import Cue
from ..subtitles.extraction import extract_subtitles
from .outputs import check_no_overwrite, write_stdout
from .report import print_message

_WRITER_BY_FORMAT = frozendict(srt=iter_srt, vtt=iter_webvtt)
_MAX_DEFAULT_THREAD_COUNT = 4  # With more, the search for text is the bottleneck.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("video", type=Path, metavar="VIDEO", help="a local file in any format that FFmpeg decodes")
    add("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    add("-f", "--format", choices=_WRITER_BY_FORMAT, help="default: by the suffix of -o, or srt")
    add("-q", "--quiet", action="store_true", help="show no progress bar and no summary")
    add("-m", "--model", default="print", help="print (the default) or a model file")
    add("--languages", metavar="TAGS", help="a hint in BCP 47, such as ja,en")
    add("--no-correct", dest="correct", action="store_false", help="use no lexicon")
    add(
        "--threads",
        type=int,
        metavar="N",
        default=min(os.process_cpu_count() or 1, _MAX_DEFAULT_THREAD_COUNT),
        help="threads that decode the video (default: %(default)s)",
    )


def run(options: argparse.Namespace) -> int:
    output: Path | None = None if options.output == Path("-") else options.output
    write_cues = _WRITER_BY_FORMAT[options.format or _infer_format(output)]
    check_no_overwrite([options.video, Path(options.model)], [output] if output else [])
    is_interactive = not options.quiet and sys.stderr is not None and sys.stderr.isatty()
    cues = _CueSource(
        extract_subtitles(
            options.video,
            model=options.model,
            threads=options.threads,
            # Cues that are printed to the terminal would be mixed with the bar.
            progress=is_interactive and (output is not None or not sys.stdout.isatty()),
            correct=options.correct,
            languages=options.languages and options.languages.split(","),
        )
    )
    if output is None:
        for text in write_cues(cues):
            write_stdout(text.encode())
    else:
        with open_atomically(output) as file:
            file.writelines(text.encode() for text in write_cues(cues))
    if output and not options.quiet:
        print_message(f"{cues.count} {'cue' if cues.count == 1 else 'cues'} written to {output}")
    if cues.failure:
        raise cues.failure
    return 0


class _CueSource:
    """Defers damage or Ctrl-C after the first cue, so that the cues so far are still written."""

    def __init__(self, cues: Iterable[Cue]) -> None:
        self._cues = cues
        self.count = 0
        self.failure: BaseException | None = None

    def __iter__(self) -> Iterator[Cue]:
        try:
            for cue in self._cues:
                self.count += 1
                yield cue
        except (OcrError, KeyboardInterrupt) as error:
            if self.count == 0:  # An existing output file is not replaced by an empty one.
                raise
            self.failure = error


def _infer_format(output: Path | None) -> str:
    suffix = output.suffix.lower().removeprefix(".") if output else ""
    if suffix and suffix not in _WRITER_BY_FORMAT:
        raise ValueError(f"-o must end in .srt or .vtt unless -f is given, not {output}")
    return suffix or "srt"
