"""`extract_subtitles` and `ocrfast subtitles`, on generated videos."""

import functools
import itertools

import numpy as np
import pytest

import ocrfast
from ocrfast.cli import main
from ocrfast.subtitles import extraction
from ocrfast.subtitles.video import Frame

pytest.importorskip("av")
from support.videos import (
    FRAME_RATE,
    HEIGHT,
    WIDTH,
    draw_background,
    draw_outlined_text,
    write_video,
)

pytestmark = pytest.mark.external
CUES = [
    (5, 25, "Meet me at gate 4 today"),
    (25, 45, "Meet me at gate 8 today"),  # Only one digit changes, without a gap.
    (50, 70, "We left the keys\nunder the mat"),
    (70, 90, "We left the keys\nbehind the shed"),  # Only the second line changes.
    (100, 115, "Never again"),
    (117, 135, "Never again"),
]


def convert_to_frames(cues):
    return [(round(c.start * FRAME_RATE), round(c.end * FRAME_RATE), c.text) for c in cues]


@pytest.fixture(scope="module")
def video_path(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "film.mkv", 175, CUES)


@pytest.fixture
def truncated_path(video_path, tmp_path):
    content = video_path.read_bytes()
    (tmp_path / "cut.mkv").write_bytes(content[: len(content) * 6 // 10])
    return tmp_path / "cut.mkv"


def test_cues_have_exact_frames(video_path):
    assert convert_to_frames(ocrfast.extract_subtitles(video_path)) == CUES


def test_first_cue_is_yielded_before_the_video_ends(video_path, monkeypatch):
    frame_counter, iter_cues = itertools.count(), extraction.iter_cues

    def count_frames(frames, read_line):
        return iter_cues(
            (frame for frame, _ in zip(frames, frame_counter, strict=False)), read_line
        )

    monkeypatch.setattr(extraction, "iter_cues", count_frames)
    assert next(ocrfast.extract_subtitles(video_path)).text == CUES[0][2]
    assert next(frame_counter) < 100


def test_logo_clock_and_moving_sign_are_left_out(tmp_path):
    def decorate(image, index):
        image = draw_outlined_text(image, "CHANNEL 9", (WIDTH - 10, 50), "ra")
        image = draw_outlined_text(image, f"21:04:{index // 25:02}", (WIDTH // 2, 10), "ma")
        sign_position = WIDTH // 2 + 3 * (index // 12), HEIGHT // 2
        return draw_outlined_text(image, "FRESH FISH DAILY", sign_position, "mm")

    cues = [(20, 45, "Good evening")]
    path = write_video(tmp_path / "news.mp4", 70, cues, decorate)
    assert convert_to_frames(ocrfast.extract_subtitles(path)) == cues


def test_long_series_of_similar_cues_is_kept_apart():
    def iter_frames():
        for index in range(10 * len(expected)):
            image = draw_outlined_text(
                draw_background(0), expected[index // 10][2], (120, 250), "ld"
            )
            yield Frame(np.asarray(image), index / 10, (index + 1) / 10)

    expected = [(i, i + 1, f"Please wait for number {10 + i}") for i in range(24)]
    read_line = functools.partial(ocrfast.recognize, layout="line")
    assert list(extraction.iter_cues(iter_frames(), read_line)) == expected


def test_fade_lies_inside_a_cue_at_the_top(tmp_path):
    def decorate(image, index):
        opacity = min(max(min(index - 9.2, 39.8 - index) / 5, 0), 1)
        return draw_outlined_text(image, "Three weeks later", (WIDTH // 2, 12), "ma", opacity)

    path = write_video(tmp_path / "fade.mp4", 50, decorate=decorate)
    assert convert_to_frames(ocrfast.extract_subtitles(path)) == [(10, 40, "Three weeks later")]


@pytest.mark.parametrize(("name", "pixel_format"), [("a.ts", "yuv420p"), ("a.mp4", "yuv420p10le")])
def test_start_offset_and_bit_depth_do_not_matter(tmp_path, name, pixel_format):
    cues = [(4, 30, "Until the last frame")]
    path = write_video(tmp_path / name, 30, cues, pixel_format=pixel_format)
    assert convert_to_frames(ocrfast.extract_subtitles(path)) == cues


def test_truncated_video_yields_cues_and_then_raises(truncated_path):
    cues = []
    with pytest.raises(ocrfast.OcrError, match=r"cut\.mkv: the video is truncated or damaged"):
        cues.extend(ocrfast.extract_subtitles(truncated_path))
    assert convert_to_frames(cues)[:2] == CUES[:2]


@pytest.mark.parametrize("content", [b"", b"not a video\n" * 100])
def test_other_file_is_rejected(tmp_path, content):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(ocrfast.OcrError, match=r"a\.mp4: not a video"):
        list(ocrfast.extract_subtitles(tmp_path / "a.mp4"))


def test_playlist_entries_are_not_opened(video_path):
    playlist = video_path.with_name("list.ffconcat")
    playlist.write_text(f"ffconcat version 1.0\nfile {video_path.name}\n")
    with pytest.raises(ocrfast.OcrError, match="not a video"):
        list(ocrfast.extract_subtitles(playlist))


def test_invalid_arguments_raise_before_iteration(video_path, tmp_path):
    with pytest.raises(FileNotFoundError):
        ocrfast.extract_subtitles(tmp_path / "missing.mp4")
    with pytest.raises(TypeError, match="no option 'regions'"):
        ocrfast.extract_subtitles(video_path, regions=[])
    with pytest.raises(ValueError, match=r"threads .* not 0"):
        ocrfast.extract_subtitles(video_path, threads=0)


def test_command_writes_the_format_of_the_suffix(video_path, tmp_path, capsys):
    assert main(["subtitles", str(video_path), "-o", str(tmp_path / "a.VTT")]) == 0
    expected = "WEBVTT\n\n00:00:00.200 --> 00:00:01.000\nMeet me at gate 4 today\n\n"
    assert (tmp_path / "a.VTT").read_text().startswith(expected)
    assert "6 cues" in capsys.readouterr().err


def test_command_writes_the_cues_of_a_damaged_video(truncated_path, tmp_path, capsys):
    assert main(["subtitles", str(truncated_path), "-o", str(tmp_path / "a.srt")]) == 1
    assert (tmp_path / "a.srt").read_text().startswith("1\n00:00:00,200 --> 00:00:01,000\nMeet")
    assert "truncated or damaged" in capsys.readouterr().err


def test_command_keeps_existing_files_on_failure(video_path, tmp_path, capsys):
    (tmp_path / "a.mp4").write_bytes(b"text")
    (tmp_path / "a.srt").write_text("edited")
    assert main(["subtitles", str(tmp_path / "a.mp4"), "-o", str(tmp_path / "a.srt")]) == 1
    assert (tmp_path / "a.srt").read_text() == "edited"
    assert main(["subtitles", str(video_path), "-f", "srt", "-o", str(video_path)]) == 1
    assert "would overwrite an input" in capsys.readouterr().err


def test_progress_bar_reaches_the_end(video_path, capsys):
    list(ocrfast.extract_subtitles(video_path, progress=True))
    assert "7/7" in capsys.readouterr().err
