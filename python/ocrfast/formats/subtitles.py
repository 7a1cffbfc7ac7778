"""SubRip (SRT) and WebVTT."""

import html
import re
from collections.abc import Iterable, Iterator

type TimedText = tuple[float, float, str]

# SRT has no escapes, so an invisible word joiner keeps text from being parsed as markup or times.
_SRT_MARKUP_PATTERN = re.compile(r"<(?=[/A-Za-z])|\{(?=\\|\w:)|\\(?=[Nnh])|--(?=>)")


def iter_srt(cues: Iterable[TimedText]) -> Iterator[str]:
    """Yields the text of each cue, with its number and times."""
    for number, (start, end, text) in enumerate(cues, 1):
        escaped = _SRT_MARKUP_PATTERN.sub("\\g<0>\u2060", text)
        yield f"{number}\n{_format_time(start, ',')} --> {_format_time(end, ',')}\n{escaped}\n\n"


def iter_webvtt(cues: Iterable[TimedText]) -> Iterator[str]:
    """Yields the header, and then the text of each cue with its times."""
    yield "WEBVTT\n\n"
    for start, end, text in cues:
        escaped = html.escape(text, quote=False)
        yield f"{_format_time(start, '.')} --> {_format_time(end, '.')}\n{escaped}\n\n"


def _format_time(time: float, decimal_separator: str) -> str:
    seconds, milliseconds = divmod(round(1000 * time), 1000)
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours:02}:{minutes:02}:{seconds % 60:02}{decimal_separator}{milliseconds:03}"
