"""A sign, a point, a word or a line is never dropped at high confidence."""

import pickle

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from ocrfast import recognize
from support.drawing import draw_page, draw_text, load_font

LAYOUTS = ["auto", "line"]
DIGITS = "0123456789"


def draw_parts(parts, size=20, background="white", margin=6):
    """Draws (text, color) pairs on one baseline. A number instead of the text is a gap in ems."""
    font = load_font(size)
    widths = [font.getlength(text) if isinstance(text, str) else text * size for text, _ in parts]
    image = Image.new("RGB", (round(sum(widths)) + 2 * margin, size + 2 * margin), background)
    for index, (text, color) in enumerate(parts):
        if isinstance(text, str):
            position = (margin + sum(widths[:index]), margin + round(0.8 * size))
            ImageDraw.Draw(image).text(position, text, color, font, anchor="ls")
    return image


def draw_statement(size, gap):
    rows = [("Sales", "", "900.00"), ("Discount", "-", "120.00"), ("Refund", "+", "135.50")]
    items = [
        (x, 20 + 2 * size * row_index, cell, "black", size)
        for row_index, row in enumerate(rows)
        for x, cell in zip((20, 400 - gap * size, 400), row, strict=True)
    ]
    return draw_page((600, 220), *items)


def stack_lines(lines, margin):
    """Draws (text, size) pairs below each other, 4 pixels apart."""
    images = [draw_text(text, size) for text, size in lines]
    images = [image.crop(ImageOps.invert(image).getbbox()) for image in images]
    height = sum(image.height + 4 for image in images) - 4
    stacked, y = Image.new("L", (420, height + 2 * margin), "white"), margin
    for image in images:
        stacked.paste(image, (4, y))
        y += image.height + 4
    return stacked


@pytest.mark.parametrize("size", [14, 20])
@pytest.mark.parametrize("gap", [1, 2, 4])
def test_detached_signs_are_read_in_a_table(size, gap):
    lines = [line.text.replace(" ", "") for line in recognize(draw_statement(size, gap)).lines]
    assert lines == ["Sales900.00", "Discount-120.00", "Refund+135.50"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_detached_sign_is_read_inside_a_line(layout):
    parts = [("Refund", "black"), (5, None), ("-", "black"), (2, None), ("14.54", "black")]
    assert recognize(draw_parts(parts), layout=layout).text == "Refund - 14.54"


def test_a_dashed_leader_is_not_a_sign():
    image = draw_page((600, 120), (20, 40, "Total"), (400, 40, "120.00"))
    for x in range(90, 380, 12):
        ImageDraw.Draw(image).line((x, 53, x + 6, 53), "black")
    assert recognize(image, pattern=r"Total - 120\.00").text == ""


def test_constraints_see_a_detached_sign():
    image = draw_statement(20, 2)
    result = recognize(image, pattern=r"\w+ \d+\.\d\d")
    assert result.text == "Sales 900.00"
    assert [line.text for line in result.rejected] == ["Discount - 120.00", "Refund + 135.50"]
    assert recognize(image, pattern=r"\w+ - \d+\.\d\d").text == "Discount - 120.00"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("background", "color", "other_color"),
    [
        ("#0078d7", "white", "black"),
        ("#c0c0c0", "black", "white"),
        ("#606060", "white", "red"),
        ("white", "black", "#c8c8c8"),
    ],
)
@pytest.mark.parametrize(
    "texts",
    [
        ("The valve is ", "not", " closed"),
        ("Order 48", "7", "215"),
        ("Pump status: ", "failed", ""),
    ],
)
def test_text_of_a_second_color_is_read(layout, background, color, other_color, texts):
    parts = list(zip(texts, (color, other_color, color), strict=True))
    image = draw_parts(parts, background=background)
    assert recognize(image, layout=layout).text == "".join(texts)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("margin", [0, 4])
@pytest.mark.parametrize(
    "lines",
    [
        [("1,250.00", 40), ("overdrawn", 12)],
        [("Balance", 12), ("1,250.00", 32)],
        [("first line", 18), ("second line", 18), ("third line", 18)],
    ],
)
def test_every_line_of_a_low_crop_is_read(layout, margin, lines):
    result = recognize(stack_lines(lines, margin), layout=layout)
    assert [line.text for line in result.lines] == [text for text, _ in lines]


def test_half_of_an_adjacent_line_is_ignored():
    image = stack_lines([("the previous line", 24), ("Total 42", 24)], 4)
    assert recognize(image.crop((0, 16, *image.size)), layout="line").text == "Total 42"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_small_text_beside_a_large_number_is_read(layout):
    image = Image.new("L", (260, 58), "white")
    ImageDraw.Draw(image).text((5, 48), "15.52", "black", load_font(48), anchor="ls")
    ImageDraw.Draw(image).text((145, 48), "per month", "black", load_font(13), anchor="ls")
    assert recognize(image, layout=layout).text.split() == ["15.52", "per", "month"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("text", "allow", "expected"),
    [
        ("-12.50", DIGITS + ".", "12.50"),
        ("12.50", DIGITS, "1250"),
        ("minus 12", DIGITS, "12"),
        ("12 thousand", DIGITS, "12"),
    ],
)
def test_allow_lowers_the_confidence_of_what_it_changes(layout, text, allow, expected):
    result = recognize(draw_text(text, 24), layout=layout, allow=allow)
    assert result.text == expected
    assert result.confidence < 0.5


def test_constraints_keep_the_confidence_of_what_they_accept():
    image = draw_text("-12.50", 24)
    for options in {"allow": DIGITS + "-."}, {"pattern": r"-?\d+\.\d\d"}, {"choices": ["-12.50"]}:
        result = recognize(image, **options)
        assert (result.text, result.rejected) == ("-12.50", [])
        assert result.confidence > 0.9


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("options", [{"pattern": r"\d+"}, {"choices": ["Yes"]}, {"allow": DIGITS}])
def test_a_rejected_field_differs_from_an_empty_one(layout, options):
    image = draw_text("unknown", 24)
    result = recognize(image, layout=layout, **options)
    [line] = result.rejected
    assert (result.text, line.text) == ("", "unknown")
    assert line.box == recognize(image, layout=layout).lines[0].box
    assert pickle.loads(pickle.dumps(result)).rejected[0].text == "unknown"
    assert recognize(Image.new("L", (90, 30), "white"), layout=layout, **options).rejected == []


def test_rejected_lines_of_a_rotated_page_have_input_coordinates():
    image = draw_text("The quick brown fox\njumps over the lazy dog").rotate(90, expand=True)
    expected = [(line.text, line.box, line.rotation) for line in recognize(image).lines]
    rejected = recognize(image, pattern=r"\d+").rejected
    assert [(line.text, line.box, line.rotation) for line in rejected] == expected


@pytest.mark.parametrize("printed", ["Don’t save", "Don't save"])
@pytest.mark.parametrize("typed", ["Don’t save", "Don't save"])
def test_constraints_match_either_form_of_an_apostrophe(printed, typed):
    for options in {"choices": [typed, "Cancel"]}, {"pattern": typed}, {"allow": typed}:
        result = recognize(draw_text(printed, 20), **options)
        assert result.text == typed
        assert result.confidence > 0.8


def test_a_choice_that_the_model_cannot_read_is_refused():
    with pytest.raises(ValueError, match="choices contains 'Aᚠ', but the model cannot read 'ᚠ'"):
        recognize(draw_text("A"), choices=["A", "Aᚠ"])


def test_a_pattern_filters_choices_without_backtracking():
    choices = ["Yes", "Yes!", "Internationale Handelsgesellschaft mit Sitz in Hamburg & Co."]
    assert recognize(draw_text("Yes"), pattern=r"(\w+ ?)+", choices=choices).text == "Yes"
    assert recognize(draw_text("Yes!"), pattern=r"(\w+ ?)+", choices=choices).text == ""


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_very_long_line_keeps_every_word(layout):
    words = ["alpha", "bravo", "charlie", "delta"] * 90
    image = np.asarray(draw_text(" ".join(words), 16))
    assert image.shape[1] > 3 * 4096
    assert recognize(image, layout=layout).text.split() == words


@pytest.mark.parametrize("options", [{}, {"allow": DIGITS}])
def test_the_separators_of_an_empty_comb_field_are_not_digits(options):
    image = Image.new("L", (404, 90), "white")
    ImageDraw.Draw(image).line((10, 80, 394, 80), "black")
    for x in range(10, 395, 64):
        ImageDraw.Draw(image).line((x, 55, x, 80), "black")
    result = recognize(image, model="handwritten-digits", **options)
    assert (result.text, result.rejected) == ("", [])
