"""`Stream` and `extract_subtitles` on parts of the video data sets."""

import itertools
import re

import pytest

import ocrfast

av = pytest.importorskip("av")
pytestmark = pytest.mark.external


def test_stream_equals_recognize_while_scrolling(data_directory):
    stream, differing_count, word_count = ocrfast.Stream(), 0, 0
    with av.open(data_directory / "recordings/document.mkv") as video:
        for index, frame in enumerate(itertools.islice(video.decode(video=0), 15, 100)):
            pixels = frame.to_ndarray(format="rgb24")
            words = stream.read(pixels).text.split()
            if index % 4 == 0:
                expected = ocrfast.recognize(pixels).text.split()
                differing_count += len({*words} ^ {*expected})
                word_count += len(words) + len(expected)
    assert differing_count <= 0.003 * word_count


def test_subtitles_beside_a_logo_and_a_clock(data_directory):
    path = data_directory / "subtitled/box-logo.mp4"
    expected = re.findall(r"--> .*\n((?:.+\n)+)", path.with_suffix(".srt").read_text("utf-8"))[:6]
    cues = itertools.islice(ocrfast.extract_subtitles(path), len(expected))
    assert [f"{cue.text}\n" for cue in cues] == expected
