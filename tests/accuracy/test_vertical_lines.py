"""Lines at a right angle to the rest of a page."""

import json
import pickle

import pytest
from PIL import Image, ImageDraw, ImageOps

from ocrfast import Model, recognize, select_for_review
from support.drawing import draw_text, load_font
from support.error_rates import assert_error_rate, assert_lines_match
from support.results import recognize_lines

BODY = "Passengers carried by each ferry\nin the first half of the year"


def draw_chart(*items):
    """Each item is (x, y, text, degrees). Returns the image and the bounding box of each item."""
    image = Image.new("L", (640, 330), "white")
    ImageDraw.Draw(image).text((150, 20), BODY, "black", load_font(20), spacing=8)
    boxes = []
    for x, y, text, degrees in items:
        line = draw_text(text, 18).rotate(degrees, expand=True)
        line = line.crop(ImageOps.invert(line).getbbox())
        image.paste(line, (x, y))
        boxes.append((x, y, x + line.width, y + line.height))
    return image, boxes


@pytest.mark.parametrize("rotation", [0, 90, 180])
def test_vertical_lines_follow_the_other_blocks_from_left_to_right(rotation):
    image, _ = draw_chart((590, 90, "Tickets sold", 270), (20, 60, "Revenue in millions", 90))

    result = recognize(image.rotate(rotation, expand=True))

    expected = f"{BODY}\n\nRevenue in millions\n\nTickets sold"
    assert_lines_match(result.text.split("\n"), expected.split("\n"))
    assert result.pages[0].rotation == rotation
    expected_rotations = [(rotation + degrees) % 360 for degrees in (0, 0, 90, 270)]
    assert [line.rotation for line in result.lines] == expected_rotations


def test_an_axis_title_is_complete_and_does_not_affect_the_tick_values():
    image, [title_box] = draw_chart((20, 100, "Validation accuracy", 90))
    ticks = ["400", "300", "200", "100"]
    for row, text in enumerate(ticks):
        ImageDraw.Draw(image).text((46, 90 + 55 * row), text, "black", load_font(18))

    result = recognize(image)

    assert_lines_match([line.text for line in result.lines[2:]], [*ticks, "Validation accuracy"])
    assert result.lines[-1].box == pytest.approx(title_box, abs=2)


def test_a_column_of_single_digits_is_not_a_vertical_line():
    image, _ = draw_chart()
    ImageDraw.Draw(image).text((20, 100), "8\n0\n6\n9\n3\n5", "black", load_font(20))
    assert_error_rate(zip(recognize_lines(image)[2:], "806935", strict=True), 1 / 6)


def test_a_vertical_line_keeps_its_rotation_in_each_format():
    image, _ = draw_chart((20, 60, "Depth in metres", 90))

    result = pickle.loads(pickle.dumps(recognize(image)))

    assert result.words[-1].rotation == 90
    assert json.loads(result.to_json())["pages"][0]["blocks"][-1]["lines"][0]["rotation"] == 90
    assert result.to_hocr().count("textangle 90") == 1
    assert result.to_alto().count('ROTATION="90"') == 1


def test_a_pattern_applies_to_vertical_lines():
    image, _ = draw_chart((20, 60, "Depth in metres", 90), (590, 90, "82750314", 270))
    assert_lines_match(recognize_lines(image, pattern=r"\d{8}"), ["82750314"])


def test_only_horizontal_lines_are_selected_for_review():
    image, _ = draw_chart((20, 60, "Depth in metres", 90))
    selected = select_for_review([image], model=Model.load("print"), count=5)
    texts = sorted((line.text for line in selected), key=len, reverse=True)
    assert_lines_match(texts, BODY.splitlines())


@pytest.mark.parametrize("offset", range(6))
def test_a_vertical_number_keeps_its_last_digit_at_any_offset(offset):
    page, label = Image.new("L", (760, 1000), "white"), Image.new("L", (200, 40), "white")
    for row in range(25):
        text = "The quick brown fox jumps over the lazy dog and runs far away"
        ImageDraw.Draw(page).text((60, 60 + 24 * row), text, "black", load_font(12))
    for index, digit in enumerate("82092117"):
        ImageDraw.Draw(label).text((3 + 19.24 * index, 2), digit, "black", load_font(28))
    page.paste(label.rotate(-90, expand=True), (680, 780))

    result = recognize(ImageOps.expand(page, (offset, offset, 0, 0), "white"))

    assert result.lines[-1].text == "82092117"
