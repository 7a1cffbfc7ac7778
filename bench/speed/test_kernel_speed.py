"""Microbenchmarks of the recognition kernels and of `recognize`, on every ISA of this CPU.

python -m pytest bench/speed/test_kernel_speed.py --benchmark-columns=min,median
"""

import time

import numpy as np
import pytest
from PIL import Image

import ocrfast
from bench.common.loading import REPOSITORY_ROOT, load_pixels
from bench.common.timing import measure_seconds
from ocrfast import _core

SAMPLE = Image.open(REPOSITORY_ROOT / "docs/images/sample.png").convert("RGB")
SCREEN = load_pixels(REPOSITORY_ROOT / "docs/images/screen.png")
LINE = np.asarray(SAMPLE.crop(ocrfast.recognize(SAMPLE).lines[1].box))
FIELD = np.asarray(SAMPLE.crop(ocrfast.recognize(SAMPLE).words[0].box))
PAGE = np.tile(np.asarray(SAMPLE), (2200 // SAMPLE.height, 1700 // SAMPLE.width, 1))

pytestmark = pytest.mark.benchmark(timer=time.process_time, max_time=0.3)


@pytest.fixture(params=_core.get_supported_isas(), autouse=True)
def isa(request):
    _core.set_active_isa(request.param)


def measure_rate(call, amount):
    return amount / measure_seconds(call, repeat_count=20)


def print_rate(benchmark, capsys, amount, peak_rate, unit):
    rate = amount / benchmark.stats["min"]
    benchmark.extra_info["fraction_of_peak"] = rate / peak_rate
    with capsys.disabled():
        print(
            f"\n{benchmark.name}: {rate / 1e9:.1f} G{unit}/s, "
            f"{rate / peak_rate:.0%} of {peak_rate / 1e9:.0f}"
        )


def count_macs_per_frame(model):
    rows, columns = _core.LINE_HEIGHT, _core.FRAME_WIDTH
    total = model.base_arrays["prototypes"].size
    for index, layer in enumerate(model.layers):
        rows = (rows + 2 * layer.padding[0] - layer.kernel[0]) // layer.stride[0] + 1
        columns //= layer.stride[1]
        total += rows * columns * model.base_arrays[f"{index}.weights"].size
    return total


@pytest.mark.parametrize("frame_count", [24, 240])
def test_encoder(benchmark, capsys, frame_count):
    """The peak is the rate of int8 dot products whose operands stay in registers."""
    model = ocrfast.Model.load()
    shape = (_core.FRAME_WIDTH * frame_count, _core.LINE_HEIGHT)
    columns = np.random.default_rng(0).integers(0, 128, shape, np.uint8)
    assert len(benchmark(model.native.compute_logits, columns)) == frame_count
    peak_rate = measure_rate(lambda: _core.run_peak_loop(20_000), _core.run_peak_loop(20_000))
    print_rate(benchmark, capsys, frame_count * count_macs_per_frame(model), peak_rate, "MAC")


@pytest.mark.parametrize("step", ["detect_regions", "crop_line", "measure_line", "normalize_line"])
def test_pixel_kernels(benchmark, capsys, step):
    """The peak is the rate of copying the same bytes."""
    line = _core.LineImage(LINE)
    metrics, grayscale = line.measure_line(), LINE[..., 0].copy()
    call, pixels = {
        "detect_regions": (lambda: _core.detect_regions(PAGE), PAGE),
        "crop_line": (lambda: _core.LineImage(LINE), LINE),
        "measure_line": (line.measure_line, grayscale),
        "normalize_line": (lambda: line.normalize_line(metrics), grayscale),
    }[step]
    assert benchmark(call)
    print_rate(benchmark, capsys, pixels.size, measure_rate(pixels.copy, pixels.size), "B")


@pytest.mark.parametrize("name", ["field", "line", "screen", "page"])
def test_recognize(benchmark, name):
    pixels = {"field": FIELD, "line": LINE, "screen": SCREEN, "page": PAGE}[name]
    assert benchmark(lambda: ocrfast.recognize(pixels).text)
