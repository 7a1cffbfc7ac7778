"""`detect_regions` alone, which needs no model."""

import math

import numpy as np
import pytest
from PIL import Image, ImageOps

from ocrfast import _core
from support.drawing import draw_page, draw_text, find_foreground_box

PRINT = _core.DetectorParams.for_print()
SENTENCE = "Keep the wooden handle dry in winter"


def run_detector(image, params=PRINT):
    return _core.detect_regions(np.asarray(image), params)


@pytest.mark.parametrize(("text", "size"), [(SENTENCE, 12), (SENTENCE, 32), ("handle", 120)])
def test_the_first_region_contains_the_line(text, size):
    image = draw_text(text, size)
    detection = run_detector(image)
    region = detection.regions[0]  # Fragments of large characters may follow.
    left, top, right, bottom = find_foreground_box(image)
    margins = np.subtract((left, top, *region.box[2:]), (*region.box[:2], right, bottom))
    assert margins.min() >= 0
    assert margins.max() < size
    assert 0.4 * size < detection.text_height < size


def test_regions_do_not_depend_on_polarity_or_channels(isa):
    image = draw_text(f"{SENTENCE}\nPallet 27 of 64")
    regions = run_detector(image).regions
    assert len(regions) == 2
    assert run_detector(ImageOps.invert(image)).regions == regions
    assert run_detector(image.convert("RGB")).regions == regions


@pytest.mark.parametrize("degrees", [-8, -2, 2, 8])
def test_the_skew_is_measured(degrees):
    image = draw_text("\n".join([SENTENCE] * 4))
    detection = run_detector(image.rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255))
    assert len(detection.regions) == 4
    assert detection.skew_slope == pytest.approx(-math.tan(math.radians(degrees)), abs=0.01)


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (300, 2), (200, 200, 3)])
def test_a_blank_image_has_no_regions(shape):
    for params in (PRINT, _core.DetectorParams.for_handwriting()):
        detection = run_detector(np.full(shape, 255, np.uint8), params)
        assert (detection.regions, detection.text_height) == ([], None)


def test_the_handwriting_preset_adds_end_margins():
    image = draw_page((500, 120), (150, 30, "4827", "black", 48))
    (printed,) = run_detector(image).regions
    (handwritten,) = run_detector(image, _core.DetectorParams.for_handwriting()).regions
    assert handwritten.box[0] < printed.box[0] - printed.text_height
    assert handwritten.box[2] > printed.box[2] + printed.text_height
