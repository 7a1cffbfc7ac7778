import tracemalloc

import numpy as np
import pytest

from ocrfast import GlyphClassifier, find_glyphs
from support.glyph_pages import add_noise, crop_boxes, draw_glyph_page

DIGITS = "01234 56789\n4471 902\n8"


def assert_boxes_match(found, expected, tolerance):
    assert np.shape(found) == np.shape(expected)
    assert np.abs(np.subtract(found, expected)).max() <= tolerance


@pytest.mark.parametrize("size", [24, 48, 160])
@pytest.mark.parametrize("is_light_on_dark", [False, True])
def test_boxes_come_in_reading_order(size, is_light_on_dark):
    page, boxes, _ = draw_glyph_page(DIGITS, size)
    assert_boxes_match(find_glyphs(255 - page if is_light_on_dark else page), boxes, 1)


def test_shading_noise_small_components_and_rules_are_ignored():
    page, boxes, labels = draw_glyph_page(DIGITS, 48)
    degraded = page.copy()
    degraded[boxes[0, 3] + 1 :][:2] = degraded[:, 5:7] = 0
    degraded[20::50, 11::37] = degraded[21::50, 11::37] = 0
    illumination = np.linspace(0.35, 0.9, page.shape[1])
    degraded = add_noise((60 + 0.75 * degraded) * illumination, 5)
    found = find_glyphs(degraded)
    assert_boxes_match(found, boxes, 3)
    classifier = GlyphClassifier(framing="ink").fit(crop_boxes(page, boxes), labels)
    assert classifier.read(degraded, found, correct=False).text == DIGITS


def test_broken_digits_are_merged_and_touching_ones_split():
    page, boxes, _ = draw_glyph_page("5000", 60)
    page[boxes[0, 1] + 8 :][:4, : boxes[0, 2] + 1] = 255
    page[boxes[1, 1] + 20 :][:3, boxes[1, 2] - 3 : boxes[2, 0] + 3] = 0
    assert_boxes_match(find_glyphs(page), boxes, 4)


@pytest.mark.parametrize("shape", [(1, 1), (1, 64), (64, 1), (200, 300)])
def test_a_blank_page_has_no_glyphs(shape):
    for sigma in (0, 3, 12):
        assert find_glyphs(add_noise(np.full(shape, 200), sigma)) == []


def test_a_glyph_may_touch_the_edges():
    page, boxes, _ = draw_glyph_page("7", 40)
    (crop,) = crop_boxes(page, boxes)
    assert_boxes_match(find_glyphs(crop), [(0, 0, *crop.shape[::-1])], 1)


@pytest.mark.parametrize("column_pitch", [None, 999, 67])
def test_crossing_rules_are_removed(column_pitch):
    page, boxes, _ = draw_glyph_page("\n".join(["6523000", "810805", "936968"] * 2), 48)
    page = np.pad(page, 150, constant_values=255)
    boxes += 150
    for baseline in boxes[[0, 7, 13, 19, 26, 32], 3]:
        page[baseline - 1 : baseline + 1] = 130
    if column_pitch:
        page[:, 40:140:column_pitch] = page[:, 41:140:column_pitch] = 130
    assert_boxes_match(find_glyphs(page), boxes, 4)


def test_specks_and_a_highlight_need_little_memory():
    page = np.full((540, 960), 200, np.uint8)
    page[::150, ::150], page[160:162, 160:162] = 170, 255
    tracemalloc.start()
    try:
        assert find_glyphs(page) == []
        assert tracemalloc.get_traced_memory()[1] < 20 * page.size
    finally:
        tracemalloc.stop()
