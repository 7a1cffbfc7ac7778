"""Tests line measurement and normalization, and the pixel kernels that they and detection use."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from ocrfast import _core
from support.drawing import draw_text, load_font


def draw_line(text, size, foreground, background, has_underline):
    """Returns the pixels, the y of the top of the capitals, and the y of the baseline."""
    font, baseline = load_font(size), round(1.4 * size)
    image = Image.new("L", (round(font.getlength(text)) + size, 2 * size), background)
    draw = ImageDraw.Draw(image)
    draw.text((size // 2, baseline), text, foreground, font, anchor="ls")
    if has_underline:
        draw.rectangle((0, baseline + 2, image.width, baseline + 3), foreground)
    return np.asarray(image), baseline + font.getbbox("H", anchor="ls")[1], baseline


@pytest.mark.parametrize("size", [12, 30, 90])
@pytest.mark.parametrize("text", ["Handle gently, please", "TOTAL 1234"])
@pytest.mark.parametrize(
    ("foreground", "background", "has_underline"), [(0, 255, False), (200, 120, True)]
)
def test_measure_line_finds_top_baseline_and_polarity(
    size, text, foreground, background, has_underline
):
    pixels, top, baseline = draw_line(text, size, foreground, background, has_underline)

    metrics = _core.LineImage(pixels).measure_line()

    assert metrics.top == pytest.approx(top, abs=1 + size / 12)
    assert metrics.baseline == pytest.approx(baseline, abs=1 + size / 30)
    assert metrics.is_light_on_dark == (foreground > background)


def test_blank_image_has_no_metrics():
    assert _core.LineImage(np.full((20, 90), 77, np.uint8)).measure_line() is None


def build_box_filter(origin, inputs_per_output, output_count, input_count):
    support = max(inputs_per_output, 1)
    starts = origin + (np.arange(output_count)[:, None] + 0.5) * inputs_per_output - support / 2
    edges = np.arange(input_count)
    overlaps = np.minimum(starts + support, edges + 1) - np.maximum(starts, edges)
    return np.clip(overlaps, 0, None) / support


@pytest.mark.parametrize("height", [7, 18, 47])
@pytest.mark.parametrize("channel_count", [1, 3, 4])
def test_normalize_line_matches_a_reference_box_filter(isa, height, channel_count):
    rng = np.random.default_rng(height)
    gray = rng.integers(0, 2, (4 * height, 197)).repeat(3, 1).astype(np.uint8) * 200
    gray[::height] = 0  # Prevents a column from being erased as a vertical rule.
    pixels = np.dstack([gray + offset for offset in (0, 20, 40, 55)[:channel_count]])
    metrics = _core.LineMetrics(60, 460, height + 0.25, 2 * height + 0.25, is_light_on_dark=True)

    line = _core.LineImage(pixels).normalize_line(metrics)

    step = line.pixels_per_column
    vertical = build_box_filter(metrics.top - 5 * step, step, _core.LINE_HEIGHT, gray.shape[0])
    horizontal = build_box_filter(line.origin, step, len(line.columns), gray.shape[1])
    expected = horizontal @ gray.T @ vertical.T
    unclipped = (line.columns > 0) & (line.columns < 127)
    gain, offset = np.polyfit(expected[unclipped], line.columns[unclipped], 1)
    # The tolerance covers 8-bit weights and three roundings to a byte.
    assert np.abs(np.clip(gain * expected + offset, 0, 127) - line.columns).max() < 3
    assert gain > 0.5


@pytest.mark.parametrize(
    ("right", "baseline", "x_scale", "message"),
    [
        (91, 15, 1, "metrics.right is 91"),
        (90, 5, 1, "metrics.baseline is 5"),
        (90, 15, 5, "x_scale is 5"),
    ],
)
def test_normalize_line_rejects_invalid_arguments(right, baseline, x_scale, message):
    line_image = _core.LineImage(np.zeros((20, 90), np.uint8))
    with pytest.raises(ValueError, match=message):
        line_image.normalize_line(_core.LineMetrics(0, right, 5, baseline, True), x_scale)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_regions_of_a_large_page_match_the_portable_kernels(isa, mode):
    page = Image.new(mode, (2101, 1203), "white")  # Large enough to be downscaled first.
    for row in range(3):
        page.paste(draw_text(f"Row {row} of the page", 40, mode, "darkred"), (500 * row, 300 * row))
    pixels = np.asarray(page)

    regions = _core.detect_regions(pixels).regions
    _core.set_active_isa("portable")

    assert regions == _core.detect_regions(pixels).regions
    assert len(regions) == 3
    for row, (left, top, _, bottom) in enumerate(sorted(region.box for region in regions)):
        assert left < 500 * row + 45
        assert top < 300 * row + 50 < 300 * row + 80 < bottom
