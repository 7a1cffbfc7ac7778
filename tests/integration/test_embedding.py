"""ocrfast inside a host program: threads, interpreter exit, memory and unusual images."""

import gc
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrfast import Model, recognize
from support.drawing import draw_text, encode_image

PAGE = draw_text("Keep this side dry\nPallet 27 of 64\n" * 4)


def recognize_json(image, **options):
    return recognize(image, **options).to_json(chars=True)


def test_threads_that_share_a_model_give_the_serial_results():
    model = Model.load()
    images = [np.asarray(PAGE.resize((PAGE.width * n // 8, PAGE.height * n // 8))) for n in (3, 20)]
    images += [
        np.rot90(PAGE),
        encode_image(PAGE, "PDF"),
        np.asarray(draw_text("4")),
        encode_image(PAGE),
    ]
    expected = [recognize_json(image) for image in images]
    with ThreadPoolExecutor(4) as pool:
        for threads in (1, 3):
            results = pool.map(
                lambda image, n=threads: recognize_json(image, model=model, threads=n), images * 4
            )
            assert list(results) == expected * 4


def test_recognize_releases_the_gil():
    image, iterations, done = np.tile(PAGE, (6, 6)), [], threading.Event()

    def count_iterations():
        while not done.wait(0.0001):
            iterations.append(1)

    recognize(image)
    switch_interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Only a released GIL can now let the other thread run.
    try:
        threading.Thread(target=count_iterations).start()
        for _ in range(20):
            if not iterations:
                recognize(image)
        assert iterations
    finally:
        done.set()
        sys.setswitchinterval(switch_interval)


@pytest.mark.external
def test_a_program_may_exit_while_its_daemon_threads_are_in_recognize():
    script = """
import threading, time, numpy, ocrfast
def recognize_forever():
    while True:
        ocrfast.recognize(numpy.zeros((300, 300), "u1"))
for _ in range(3):
    threading.Thread(target=recognize_forever, daemon=True).start()
class SlowFinalizer:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)
at_exit = SlowFinalizer()
time.sleep(0.2)
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (process.returncode, process.stderr) == (0, b"")


def test_results_are_freed_without_the_cycle_collector():
    def measure_memory():
        for _ in range(20):
            assert recognize(np.asarray(PAGE)).chars
        return tracemalloc.get_traced_memory()[0]

    gc.disable()
    tracemalloc.start()
    try:
        measure_memory()
        first = measure_memory()
        assert measure_memory() - first < 20_000
    finally:
        tracemalloc.stop()
        gc.enable()


@st.composite
def generate_unusual_images(draw):
    sides = st.sampled_from([1, 2, 3, 7, 31, 63, 64, 65, 130, 700])
    height, width = draw(sides), draw(sides)
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    y, x = np.ogrid[:height, :width]
    period = draw(st.integers(1, 20))
    top, left = rng.integers(100, size=2)
    gray = draw(
        st.sampled_from(
            [
                rng.integers(0, 256, (height, width)),
                (rng.random((height, width)) < 0.05) * 255,
                (x // period + y // period) % 2 * 255,
                ((x + y) % (period + 1) == 0) * 255,
                (x // period % 2 + 0 * y) * 255,
                np.tile(PAGE, (4, 4))[top : top + height, left : left + width],
            ]
        ).map(np.uint8)
    )
    channels = draw(st.sampled_from([1, 3, 4]))
    image = np.dstack([np.roll(gray, shift, 1) for shift in range(channels)])
    return image[:: draw(st.sampled_from([1, -1])), :: draw(st.sampled_from([1, 1, -1]))]


@given(generate_unusual_images(), st.sampled_from(["auto", "line"]), st.sampled_from([1, 2]))
def test_any_image_gives_a_consistent_result(image, layout, threads):
    result = recognize(image, layout=layout, threads=threads)
    assert result.text.split() == [word.text for word in result.words]
    for span in result.words + result.chars:
        left, top, right, bottom = span.box
        assert 0 <= left < right <= image.shape[1]
        assert 0 <= top < bottom <= image.shape[0]
        assert 0 <= span.confidence <= 1
