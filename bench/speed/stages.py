"""The time of each stage of `recognize`, for the first page of each image.

    python -m bench.speed.stages IMAGE...

The pipeline's stages are timed by its trace. The indented steps of recognition are each run alone,
once per detected region, so they exclude retries, decoding and character boxes.
"""

import functools
import sys

import ocrfast
from bench.common.timing import measure_seconds
from ocrfast import _core
from ocrfast.debug_output import sum_stage_times
from ocrfast.images import Pixels, iter_pages

REPEAT_COUNT = 7
MIN_TEXT_HEIGHT = 4  # In pixels. The recognizer rejects shorter lines.

measure_call = functools.partial(measure_seconds, repeat_count=REPEAT_COUNT)


def measure_pipeline_stages(model: ocrfast.Model, pixels: Pixels) -> dict[str, float]:
    """Returns the milliseconds per stage of the fastest run."""
    runs = [
        sum_stage_times(_core.trace_page(model.native, pixels, model.default_decode_options))
        for _ in range(REPEAT_COUNT)
    ]
    return min(runs, key=lambda times: times["total"])


def measure_steps(model: ocrfast.Model, pixels: Pixels) -> dict[str, float]:
    boxes = [region.box for region in _core.detect_regions(pixels).regions]
    crops = [pixels[max(top, 0) : bottom, left:right] for left, top, right, bottom in boxes]
    crops = [crop for crop in crops if crop.size]
    lines = [
        (line, metrics)
        for line in map(_core.LineImage, crops)
        if (metrics := line.measure_line()) and metrics.baseline - metrics.top > MIN_TEXT_HEIGHT
    ]
    inputs = [line.normalize_line(metrics).columns for line, metrics in lines]
    results = iter([ocrfast.recognize(pixels) for _ in range(REPEAT_COUNT)])
    seconds = {
        "  crop, measure": measure_call(lambda: [_core.LineImage(c).measure_line() for c in crops]),
        "  normalize": measure_call(lambda: [line.normalize_line(m) for line, m in lines]),
        "  compute logits": measure_call(
            lambda: [model.native.compute_logits(columns).shape for columns in inputs]
        ),
        "  correct": measure_call(lambda: ocrfast.recognize(pixels))
        - measure_call(lambda: ocrfast.recognize(pixels, correct=False)),
        "result.words": measure_call(lambda: next(results).words),
    }
    return {step: 1000 * value for step, value in seconds.items()}


def main() -> None:
    model = ocrfast.Model.load()
    for path in sys.argv[1:]:
        pixels = next(iter_pages(path)).pixels
        print(path)
        times = measure_pipeline_stages(model, pixels) | measure_steps(model, pixels)
        for stage, milliseconds in times.items():
            print(f"  {stage:24}{milliseconds:7.2f} ms")


if __name__ == "__main__":
    main()
