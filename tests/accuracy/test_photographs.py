"""Photographs, and text at any angle."""

import json
import math
import pickle
import re
from xml.etree import ElementTree as ET

import numpy as np
import pytest
from PIL import Image, ImageFilter

from ocrfast import recognize
from support.drawing import draw_page, draw_text, find_foreground_box
from support.error_rates import assert_lines_match
from support.results import recognize_lines

LINES = ["The morning ferry leaves the north pier", "and reaches the island in forty minutes"]
BICUBIC = Image.Resampling.BICUBIC


def rotate_image(image, degrees):
    return image.rotate(degrees, BICUBIC, expand=True, fillcolor="white")


def render_texture(size, seed=0):
    """Returns smooth color noise, from 0 to 1."""
    noise = np.random.default_rng(seed).integers(0, 256, (size[1] // 60 + 2, size[0] // 60 + 2, 3))
    return np.asarray(Image.fromarray(noise.astype(np.uint8)).resize(size, BICUBIC)) / 255


def simulate_photograph(image):
    """Adds uneven light, blur and sensor noise."""
    pixels = np.asarray(image.convert("RGB").filter(ImageFilter.GaussianBlur(0.7)))
    light = np.linspace(0.45, 0.8, image.width)[:, None] + 0.2 * render_texture(image.size)
    noise = np.random.default_rng(1).normal(0, 3, pixels.shape)
    return (pixels * light + noise).clip(0, 255).astype(np.uint8)


def measure_angle(polygon):
    """Returns the counterclockwise angle of the top edge, in degrees."""
    (left, top), (right, right_top) = polygon[:2]
    return math.degrees(math.atan2(top - right_top, right - left))


@pytest.mark.parametrize("degrees", [14, 30, 45, 70, 120, 160, 205, 250, 330])
@pytest.mark.parametrize("degrade", [np.asarray, simulate_photograph])
def test_a_page_is_read_in_order_at_any_angle(degrees, degrade):
    result = recognize(degrade(rotate_image(draw_text("\n".join(LINES), 24), degrees)))

    assert_lines_match([line.text for line in result.lines], LINES)
    for line in result.lines:
        assert (measure_angle(line.polygon) - degrees + 180) % 360 == pytest.approx(180, abs=2)
    assert abs((result.pages[0].rotation - degrees + 180) % 360 - 180) <= 45


def test_one_image_may_have_text_at_several_angles():
    image = draw_page((760, 420), (20, 20, "\n".join(LINES)))
    labels = {"Handle with care": 30, "This side down": 180, "Keep frozen": 305}
    for index, (text, degrees) in enumerate(labels.items()):
        image.paste(rotate_image(draw_text(text, 22), degrees), (10 + 250 * index, 150))

    result = recognize(image)

    assert_lines_match([line.text for line in result.lines], [*LINES, *labels])
    assert [line.rotation for line in result.lines] == [0, 0, 0, 180, 270]


def test_a_curved_line_is_read():
    pixels = np.asarray(draw_text(LINES[0], 30))
    padded = np.pad(pixels, ((20, 20), (0, 0)), constant_values=255)
    offsets = 18 * np.sin(np.linspace(0, 4, pixels.shape[1]))
    rows = np.arange(len(padded))
    columns = [np.interp(rows + offset, rows, padded[:, x]) for x, offset in enumerate(offsets)]
    curved = Image.fromarray(np.column_stack(columns).astype(np.uint8))
    assert_lines_match(recognize_lines(simulate_photograph(curved)), LINES[:1])


def test_a_photograph_does_not_depend_on_isa_threads_or_channel_order(isa):
    pixels = simulate_photograph(rotate_image(draw_text("\n".join(LINES), 20), 20))
    expected = recognize(pixels).to_json(chars=True)
    assert recognize(pixels, threads=3).to_json(chars=True) == expected
    assert recognize(pixels[..., ::-1].copy()).to_json(chars=True) == expected


@pytest.mark.parametrize("seed", range(4))
def test_a_picture_without_text_gives_nothing(seed):
    grain = np.random.default_rng(seed).normal(0, 4 * seed, (480, 640, 3))
    pixels = (255 * render_texture((640, 480), seed) + grain).clip(0, 255).astype(np.uint8)
    assert recognize(pixels).text == ""


def test_a_word_polygon_encloses_the_rotated_word():
    upright = draw_text("Waterproof", 40)
    left, top, right, bottom = find_foreground_box(upright)
    image = rotate_image(upright, 35)

    [word] = recognize(image).words

    rotation = np.exp(-1j * math.radians(35))
    corners = np.array([left + 1j * top, right + 1j * top, right + 1j * bottom, left + 1j * bottom])
    expected = (corners - complex(*upright.size) / 2) * rotation + complex(*image.size) / 2
    assert np.abs([complex(*corner) for corner in word.polygon] - expected).max() < 4
    assert word.box == pytest.approx(find_foreground_box(image), abs=12)


@pytest.mark.parametrize(("degrees", "first_corner"), [(0, (0, 1)), (90, (0, 3)), (180, (2, 3))])
def test_an_axis_aligned_polygon_starts_at_the_top_left_of_the_text(degrees, first_corner):
    line = recognize(draw_text("\n".join(LINES)).rotate(degrees, expand=True)).lines[0]
    assert line.polygon[0] == tuple(line.box[index] for index in first_corner)
    assert measure_angle(line.polygon) % 360 == degrees


def test_polygons_are_exported_and_drawn():
    image = rotate_image(draw_text("Fragile goods", 30), 30)
    result = pickle.loads(pickle.dumps(recognize(image)))
    polygon = np.array(result.words[0].polygon)

    line = json.loads(result.to_json())["pages"][0]["blocks"][0]["lines"][0]
    hocr = re.findall(r"poly ([\d ]+)", result.to_hocr())[1]
    alto = ET.fromstring(result.to_alto()).find(".//{*}String/{*}Shape/{*}Polygon").get("POINTS")

    assert measure_angle(polygon) == pytest.approx(30, abs=3)
    assert np.allclose(line["words"][0]["polygon"], polygon, atol=0.1)
    for points in (hocr, alto):
        assert np.allclose(np.array(re.split("[ ,]", points), float), polygon.ravel(), atol=0.6)
    drawing = np.asarray(recognize(image).draw()).astype(int)
    rows, columns = np.nonzero(np.ptp(drawing, axis=2) > 50)
    assert np.hypot(columns - polygon[0, 0], rows - polygon[0, 1]).min() < 4


def test_a_pattern_applies_to_oblique_lines():
    image = rotate_image(draw_text("Serial number\n82750314", 28), 40)
    result = recognize(image, pattern=r"\d{8}")
    assert [line.text for line in result.lines] == ["82750314"]
    assert measure_angle(result.lines[0].polygon) == pytest.approx(40, abs=3)
    assert_lines_match([line.text for line in result.rejected], ["Serial number"])
