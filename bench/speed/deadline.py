"""Measures how soon `recognize` returns after its `timeout`, and after Ctrl-C.

python -m bench.speed.deadline [--timeout SECONDS] [--calls COUNT] [--cpu-time]
"""

import argparse
import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

import ocrfast
from bench.common.tables import print_table
from bench.common.timing import time_call

type Frame = NDArray[np.uint8]

WIDTH, HEIGHT = 1920, 1080


def iter_frames() -> Iterator[tuple[str, Frame]]:
    """Yields the 1080p color frames that take longest to recognize."""
    page = Image.new("L", (WIDTH, HEIGHT), "white")
    for y in range(0, HEIGHT, 12):
        line = "The quick brown fox jumps over the lazy dog. " * 10
        ImageDraw.Draw(page).text((4, y), line, "black", ImageFont.load_default(9))
    rows, columns = np.ogrid[:HEIGHT, :WIDTH]
    noise = np.random.default_rng(0).random((HEIGHT, WIDTH))
    gray_frames = {
        "Small print": np.asarray(page),
        "Discs": 255 * (np.hypot(rows % 12 - 6, columns % 12 - 6) > 3.6),
        "Noise": 255 * noise,
        "Halftone": 255 * (noise > columns / WIDTH),
        "Checkerboard": 255 * ((rows // 6 + columns // 6) % 2),
        "Dashes": 255 * ((rows % 8 > 4) | (columns % 5 > 2)),
    }
    for name, gray in gray_frames.items():
        yield name, np.dstack([gray.astype(np.uint8)] * 3)


def recognize_until_timeout(frame: Frame, timeout: float) -> None:
    with contextlib.suppress(TimeoutError):
        ocrfast.recognize(frame, timeout=timeout)


def measure_interrupt_delay(frame: Frame, delay: float) -> float:
    """Returns the seconds from a SIGINT, sent after `delay`, to the KeyboardInterrupt."""
    image = np.tile(frame[..., 0], (6, 5))
    timer = threading.Timer(delay, os.kill, [os.getpid(), signal.SIGINT])
    start = time.perf_counter()
    with contextlib.suppress(KeyboardInterrupt):
        timer.start()
        while True:
            ocrfast.recognize(image)
    return time.perf_counter() - start - delay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=float, default=0.005)
    parser.add_argument("--calls", type=int, default=200)
    parser.add_argument(
        "--cpu-time", action="store_true", help="exclude the time that other processes take"
    )
    options = parser.parse_args()
    clock = time.thread_time if options.cpu_time else time.perf_counter

    def measure_frame(name: str, frame: Frame) -> list[object]:
        ocrfast.recognize(frame[:64])
        seconds = [
            time_call(lambda: recognize_until_timeout(frame, options.timeout), clock=clock)[1]
            for _ in range(options.calls)
        ]
        interrupt = max(measure_interrupt_delay(frame, delay) for delay in (0.05, 0.3, 0.7))
        return [name, *(1000 * np.percentile(seconds, [50, 99])), 1000 * interrupt]

    print_table(
        ["Frame", "Median, ms", "99th percentile, ms", "Ctrl-C at 62 million pixels, ms"],
        (measure_frame(name, frame) for name, frame in iter_frames()),
    )


if __name__ == "__main__":
    main()
