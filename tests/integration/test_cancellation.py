"""Tests `timeout` and Ctrl-C. bench/speed/deadline.py measures how quickly they take effect."""

import pickle
import signal
import threading

import numpy as np
import pytest
from PIL import Image

from ocrfast import _core, recognize, recognize_many
from ocrfast.options import RecognizeOptions, compile_options
from support.drawing import draw_text, encode_image

LINE = "The quick brown fox jumps over the lazy dog"


@pytest.fixture(scope="module")
def long_page():
    """Has 4,000 lines, which take most of a second on any CPU."""
    return np.tile(np.asarray(draw_text(f"{LINE} {LINE}", 12))[8:-4], (4000, 1))


@pytest.mark.parametrize("layout", ["auto", "line"])
def test_an_expired_timeout_raises_with_an_empty_partial_result(layout):
    with pytest.raises(TimeoutError, match="timeout=0 s expired on page 1") as error:
        recognize(draw_text(LINE), layout=layout, timeout=0)
    assert (error.value.partial.text, len(error.value.partial.pages)) == ("", 1)


@pytest.mark.parametrize("timeout", [60, float("inf"), np.float32(60)])
def test_a_sufficient_timeout_does_not_change_the_result(timeout):
    image = draw_text(f"{LINE}\n{LINE}")
    assert recognize(image, timeout=timeout).to_json() == recognize(image).to_json()


@pytest.mark.parametrize("threads", [1, 2])
def test_the_partial_result_has_the_lines_that_were_finished(long_page, threads):
    # The timeout grows until it expires after detection, whatever the speed of the CPU.
    for step in range(30):
        with pytest.raises(TimeoutError) as error:
            recognize(long_page[:12000], threads=threads, timeout=0.002 * 1.4**step)
        if lines := error.value.partial.lines:
            break
    assert {line.text for line in lines} == {f"{LINE} {LINE}"}
    assert pickle.loads(pickle.dumps(error.value)).partial.text == error.value.partial.text


def test_no_page_is_started_after_the_deadline():
    page = draw_text(LINE)
    with pytest.raises(TimeoutError) as error:
        recognize(encode_image(page, "TIFF", save_all=True, append_images=[page]), timeout=0)
    assert len(error.value.partial.pages) == 1


def test_recognize_many_applies_the_timeout_to_each_image():
    images = [draw_text(LINE), Image.new("L", (50, 20))]
    assert [result.text for result in recognize_many(images, jobs=1, timeout=60)] == [LINE, ""]
    with pytest.raises(TimeoutError):
        list(recognize_many(images, jobs=1, timeout=0))


@pytest.mark.parametrize("timeout", [-1, float("nan"), "1", True])
def test_an_invalid_timeout_is_reported_with_its_value(timeout):
    with pytest.raises(ValueError, match=f"timeout must be .*, not {timeout!r}"):
        recognize(draw_text(LINE), timeout=timeout)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_interrupts_a_page(long_page, threads):
    options = compile_options(RecognizeOptions())
    arguments = [options.model, long_page, options.decode_options, False, threads]
    timer = threading.Timer(0.02, signal.raise_signal, [signal.SIGINT])
    results = []
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        # Python runs no signal handler between the return of the call and `extend`.
        results.extend(map(_core.read_page, *([argument] for argument in arguments), strict=True))
    timer.join()
    assert results == []
    assert recognize(draw_text(LINE)).text == LINE
