"""Streams, regions, deadlines, warm-up and subtitles.

    python -m bench.speed.streams [SECTION...]

Prints the tables of docs/benchmarks/streams.md. The sections are memory, recordings, frames,
regions, deadlines, warm-up and subtitles. Needs the `video` extra, and the `recordings` and
`subtitled` data.
"""

import ctypes
import functools
import itertools
import re
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np

import ocrfast
from bench.accuracy.metrics import count_token_errors, normalize_text
from bench.common.loading import REPOSITORY_ROOT, get_data_path, load_pixels, load_tsv
from bench.common.tables import format_duration, print_table
from bench.common.timing import measure_seconds, time_call
from ocrfast.images import Pixels

type Rows = Iterator[tuple[object, ...]]

CHANGE_KINDS = ("same", "small", "scroll", "large")
MAX_CUE_TIME_ERROR = 0.1  # In seconds.
FIELD_BOX = (142, 74, 398, 106)  # The date in docs/images/screen.png.
SCREEN_PATH = REPOSITORY_ROOT / "docs/images/screen.png"
FIRST_CALL_SCRIPT = """
import sys, time, numpy, PIL.Image, ocrfast
field = numpy.asarray(PIL.Image.open(sys.argv[1]).convert("RGB").crop({box}))
if sys.argv[2] == "True": ocrfast.warm_up()
for _ in range(100):
    start = time.process_time(); ocrfast.recognize(field).text; print(time.process_time() - start)
"""


def iter_frames(name: str) -> Iterator[Pixels]:
    with av.open(get_data_path("recordings", f"{name}.mkv")) as video:
        for frame in video.decode(video=0):
            yield np.ascontiguousarray(frame.to_ndarray(format="rgb24"))


def measure_recordings() -> Rows:
    yield "Recording", "`recognize`", "`Stream`", "Speedup", "Tokens that differ", *CHANGE_KINDS
    for name in ("dashboard", "document"):
        kinds = np.array(
            [row[1] for row in load_tsv(get_data_path("recordings", f"{name}.changes.tsv"))]
        )
        stream, buffer, rows = ocrfast.Stream(), next(iter_frames(name)), []
        for frame in iter_frames(name):
            buffer[:] = frame
            streamed, stream_seconds = time_call(lambda s=stream, b=buffer: s.read(b).text)
            fresh, fresh_seconds = time_call(lambda b=buffer: ocrfast.recognize(b).text)
            rows.append((stream_seconds, fresh_seconds, *count_token_errors(streamed, fresh)))
        ours, theirs, errors, totals = np.array(rows).T
        yield (
            name,
            format_duration(theirs.mean()),
            format_duration(ours.mean()),
            f"{theirs.sum() / ours.sum():.1f}",
            f"{errors.sum() / totals.sum():.2%}",
            *(format_duration(ours[kinds == k].mean()) if k in kinds else "" for k in CHANGE_KINDS),
        )


def compare_calls(
    name: str, call: object, baseline_name: str, baseline: object
) -> tuple[object, ...]:
    """Alternates between the two calls, so that both see the same load."""
    pairs = [(measure_seconds(call), measure_seconds(baseline)) for _ in range(10)]
    seconds, baseline_seconds = np.min(pairs, axis=0)
    durations = format_duration(seconds), baseline_name, format_duration(baseline_seconds)
    return name, *durations, float(seconds / baseline_seconds)


def measure_frames() -> Rows:
    yield "1920 x 1080 RGB", "`Stream.read`", "Baseline", "Its time", "Ratio"
    frame, stream = next(iter_frames("dashboard")), ocrfast.Stream()
    copy, memcmp = frame.copy(), ctypes.CDLL(None).memcmp
    memcmp.argtypes = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t
    compare = functools.partial(memcmp, frame.ctypes.data, copy.ctypes.data, frame.nbytes)
    yield compare_calls("Unchanged", lambda: stream.read(frame), "`memcmp`", compare)
    inverse = 255 - frame
    yield compare_calls(
        "Two frames that differ in every pixel",
        lambda: (stream.read(inverse), stream.read(frame)),
        "`recognize`",
        lambda: (ocrfast.recognize(inverse), ocrfast.recognize(frame)),
    )
    random = np.random.default_rng(0)
    noisy_frames = itertools.cycle(
        [
            np.clip(0.8 * frame + random.normal(20, 4, frame.shape), 0, 255).astype(np.uint8)
            for _ in range(3)
        ]
    )
    yield compare_calls(
        "Unchanged, with new noise (σ = 4)",
        lambda: stream.read(next(noisy_frames)),
        "`recognize`",
        lambda: ocrfast.recognize(next(noisy_frames)),
    )


def measure_memory() -> Rows:
    """One frame in 200 changes a field, and scrolls the page by a pixel."""
    yield "Frames", "Peak resident memory"
    screen, stream = load_pixels(SCREEN_PATH, "L").copy(), ocrfast.Stream()
    left, top, right, bottom = FIELD_BOX
    for index in range(1, 1_000_001):
        if index % 200 == 0:
            screen[top + 4 : bottom - 4, left + 4 : right - 4] = np.roll(
                screen[top + 4 : bottom - 4, left + 4 : right - 4], 7, 1
            )
        stream.read(screen[index // 200 % 30 :][: len(screen) - 30])
        if index in (10_000, 100_000, 1_000_000):
            yield (
                f"{index:,}",
                f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.1f} MB",
            )


def measure_regions() -> Rows:
    yield "100 words of a screen", "`regions`", "Baseline", "Its time", "Ratio"
    frame = next(iter_frames("dashboard"))
    words = ocrfast.recognize(frame).words[:100]
    boxes = [(a - 4, b - 4, c + 4, d + 4) for a, b, c, d in (word.box for word in words)]
    for name, options in {
        "Default options": {},
        '`layout="line"`': {"layout": "line"},
        "`pattern`": {"pattern": r"[\w,.:-]+"},
    }.items():
        yield compare_calls(
            name,
            lambda o=options: [p.text for p in ocrfast.recognize(frame, regions=boxes, **o).pages],
            "A loop over the crops",
            lambda o=options: [
                ocrfast.recognize(frame[b:d, a:c], **o).text for a, b, c, d in boxes
            ],
        )


def measure_deadlines() -> Rows:
    """The deadline is in wall time, which includes other processes, so CPU time is given too."""
    yield "1920 x 1080, `timeout=0.005`", "Median", "99th percentile", "The same in CPU time"
    random, (y, x) = np.random.default_rng(0), np.indices((1080, 1920))
    frames = {
        "A screen": next(iter_frames("dashboard")),
        "Noise": random.integers(0, 256, (1080, 1920, 3), np.uint8),
        "Dots 10 pixels apart": ((x % 10 > 2) | (y % 10 > 2)).astype(np.uint8) * 255,
    }
    ocrfast.warm_up()
    for name, frame in frames.items():

        def read_frame(frame: Pixels = frame) -> None:
            with suppress(TimeoutError):
                ocrfast.recognize(frame, timeout=0.005)

        timed = (
            time_call(lambda: time_call(read_frame)[1], clock=time.perf_counter) for _ in range(300)
        )
        cpu_times, wall_times = zip(*timed, strict=True)
        seconds = *np.percentile(wall_times, [50, 99]), np.percentile(cpu_times, 99)
        yield name, *map(format_duration, seconds)


def measure_warm_up() -> Rows:
    yield "A field in a new process", "First call", "Warm call", "Ratio"
    script = FIRST_CALL_SCRIPT.format(box=FIELD_BOX)
    for name, is_warmed in (("Without `warm_up()`", False), ("After `warm_up()`", True)):
        command = [sys.executable, "-c", script, SCREEN_PATH, str(is_warmed)]
        runs = [list(map(float, subprocess.check_output(command).split())) for _ in range(5)]
        first = statistics.median(run[0] for run in runs)
        warm = statistics.median(statistics.median(run) for run in runs)
        yield name, format_duration(first), format_duration(warm), f"{first / warm:.1f}"


def load_cues(path: Path) -> list[tuple[float, float, str]]:
    cues = []
    for block in path.read_text("utf-8").strip().split("\n\n"):
        _, times, *lines = block.splitlines()
        start, end = (
            np.dot(list(map(int, re.split("[:,]", stamp))), (3600, 60, 1, 0.001))
            for stamp in times.split(" --> ")
        )
        cues.append((start, end, re.sub("</?i>", "", " ".join(lines))))
    return cues


def decode_video(path: Path) -> int:
    with av.open(path) as video:
        video.streams.video[0].cctx.thread_count = 1
        return sum(1 for _ in video.decode(video=0))


def measure_subtitles() -> Rows:
    yield "Clip", "Cues", "Correct", "Wrong or extra", "Time", "Decoding alone", "Ratio"
    for path in sorted(get_data_path("subtitled").glob("*.mp4")):
        cues, seconds = time_call(lambda p=path: list(ocrfast.extract_subtitles(p)))
        decode_seconds = time_call(functools.partial(decode_video, path))[1]
        expected = load_cues(path.with_suffix(".srt"))
        correct_count = sum(
            any(
                normalize_text(cue.text) == normalize_text(text)
                and max(abs(cue.start - start), abs(cue.end - end)) <= MAX_CUE_TIME_ERROR
                for cue in cues
            )
            for start, end, text in expected
        )
        durations = map(format_duration, (seconds, decode_seconds))
        counts = len(expected), correct_count, len(cues) - correct_count
        yield path.stem, *counts, *durations, seconds / decode_seconds


SECTIONS = frozendict(
    {
        "memory": measure_memory,  # First, because it reports the peak of the process.
        "recordings": measure_recordings,
        "frames": measure_frames,
        "regions": measure_regions,
        "deadlines": measure_deadlines,
        "warm-up": measure_warm_up,
        "subtitles": measure_subtitles,
    }
)

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        rows = SECTIONS[section]()
        print_table(next(rows), rows)
