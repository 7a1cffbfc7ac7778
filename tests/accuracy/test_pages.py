"""`recognize` on rendered pages: detection, reading order, rotation and boxes.

The structure of lines and words must be exact. The character error rate has upper bounds.
"""

import string

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from ocrfast import recognize
from support.drawing import draw_page, draw_text, find_foreground_box, load_font
from support.error_rates import assert_error_rate, assert_lines_match
from support.results import recognize_lines

LEFT = """The harbour opens at six and the
first ferry leaves an hour later.
Tickets are sold on the quay."""
RIGHT = """In winter the boats run twice a
day, unless a storm keeps them
at anchor behind the sea wall."""
HEADING = "Crossing to the islands by ferry"
FIELDS = ["Balance due: $482.75", "Order 1096 shipped", "Quick brown foxes jump", "Tel. 555-0173"]
# None is Pillow's built-in font. Pillow finds the others among the system's fonts.
FONTS = [None, "DejaVuSans.ttf", "DejaVuSerif.ttf", "DejaVuSansMono.ttf", "DejaVuSans-Bold.ttf"]


def is_font_installed(font_path):
    try:
        load_font(12, font_path)
    except OSError:
        return False
    return True


@pytest.fixture(params=FONTS)
def font_path(request):
    if not is_font_installed(request.param):
        pytest.skip(f"the font {request.param} is not installed")
    return request.param


def assert_text_matches(result, expected):
    """Blank lines, which separate blocks, must match too."""
    assert_lines_match(result.text.split("\n"), expected.split("\n"))


@pytest.mark.parametrize("layout", ["auto", "line"])
def test_single_lines_of_any_size(font_path, layout):
    for size in (12, 16, 40, 150):
        images = [draw_text(text, size, font_path=font_path) for text in FIELDS]
        texts = [recognize(image, layout=layout).text for image in images]
        assert_error_rate(zip(texts, FIELDS, strict=True), 0.03)


def test_single_characters_that_touch_every_edge():
    pairs = []
    for font_path in filter(is_font_installed, FONTS):
        for text in string.digits[2:] + "ABDEFGHKMNRT":
            image = draw_text(text, 40, font_path=font_path)
            pairs.append((recognize(image.crop(find_foreground_box(image, 200))).text, text))
    assert_error_rate(pairs, 0.12)


def test_skewed_paragraphs(font_path):
    image = draw_text(LEFT, 24, font_path=font_path)
    for degrees in (-10, -4, 1, 7, 10):
        skewed = image.rotate(degrees, Image.BICUBIC, expand=True, fillcolor="white")
        assert_text_matches(recognize(skewed), LEFT)


def test_columns_are_read_in_order_between_their_heading_and_footer():
    footer = "Printed for the harbour office"
    items = (220, 10, HEADING), (20, 70, LEFT), (400, 70, RIGHT), (240, 220, footer)
    result = recognize(draw_page((760, 260), *items))
    assert_text_matches(result, "\n\n".join([HEADING, LEFT, RIGHT, footer]))


def test_a_number_in_the_margin_does_not_join_the_columns_to_their_heading():
    items = (10, 10, "27"), (320, 10, HEADING), (120, 50, LEFT), (500, 50, RIGHT)
    expected = [f"27 {HEADING}", *LEFT.split("\n"), *RIGHT.split("\n")]
    assert_lines_match(recognize_lines(draw_page((860, 170), *items)), expected)


def test_light_and_dark_text_in_one_image():
    image = draw_page((260, 120), (10, 8, "Open recent"), (10, 88, "Close window"))
    image.paste(draw_page((260, 36), (10, 6, "Save a copy", "white"), background="navy"), (0, 42))
    assert_lines_match(recognize_lines(image), ["Open recent", "Save a copy", "Close window"])


def test_text_that_differs_from_its_background_only_in_hue():
    image = np.asarray(draw_text("Share file", 24, "RGB", (200, 40, 60), (40, 200, 60)))
    assert_lines_match(recognize_lines(image), ["Share file"])
    assert recognize_lines(image[..., ::-1]) == recognize_lines(image)


def test_a_texture_yields_no_text_and_does_not_hide_the_text_next_to_it():
    image = draw_page((760, 330), (15, 110, LEFT))
    texture = np.random.default_rng(1).integers(0, 256, (50, 60, 3), np.uint8)
    image.paste(Image.fromarray(texture).resize((380, 310), Image.BICUBIC), (360, 10))
    assert_text_matches(recognize(image), LEFT)


@pytest.mark.parametrize("degrees", [-9, 9])
def test_a_short_skewed_line_is_not_removed_as_a_duplicate_of_a_long_one(degrees):
    text = "The harbour opens at six and the first ferry\nleaves an hour later.\n"
    text += "Tickets are sold on the quay from half past five"
    image = draw_text(text, 18).rotate(degrees, Image.BICUBIC, expand=True, fillcolor="white")
    assert_text_matches(recognize(image), text)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_the_boxes_of_a_rotated_page_are_in_input_coordinates(degrees):
    image = draw_text(LEFT, 24).rotate(degrees, expand=True)

    result = recognize(image)

    assert_text_matches(result, LEFT)
    assert result.pages[0].rotation == degrees
    assert result.blocks[0].box == pytest.approx(find_foreground_box(image), abs=1)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_rotated_and_skewed_page_in_color(degrees):
    image = draw_text(LEFT, 24, "RGB", "navy", "wheat")
    image = image.rotate(4, Image.BICUBIC, expand=True, fillcolor="wheat")
    assert_text_matches(recognize(image.rotate(degrees, expand=True)), LEFT)


def test_boxes_are_tight_and_exclude_an_underline():
    items = [(20, 20, "Quickly"), (110, 20, "mows"), (180, 20, "grass,")]
    image = draw_page((260, 80), *items)
    ImageDraw.Draw(image).line((108, 42, 165, 42), "black")

    result = recognize(image)

    assert_text_matches(result, "Quickly mows grass,")
    for word, item in zip(result.words, items, strict=True):
        expected_box = find_foreground_box(draw_page(image.size, item), 170)
        assert word.box == pytest.approx(expected_box, abs=1)
        assert [char.box[0] for char in word.chars] == sorted(char.box[0] for char in word.chars)


def test_a_box_excludes_the_descenders_of_the_line_above():
    items = (20, 20, "gypsy piggy jaggy", "black", 40), (20, 54, "the cream was hot", "black", 40)

    lower_line = recognize(draw_page((420, 130), *items)).lines[-1]

    assert_lines_match([lower_line.text.lower()], ["the cream was hot"])
    assert all(word.box[1] >= 66 for word in lower_line.words)


@pytest.mark.parametrize("size", [14, 40])
@pytest.mark.parametrize(
    "texts",
    [("gypsy piggy jaggy", "the cream was hot"), ("Sam concluded that it was", "they were")],
)
def test_both_of_two_touching_lines_are_found(size, texts):
    items = [(size, size * (1 + 0.95 * i), text, "black", size) for i, text in enumerate(texts)]
    lines = recognize_lines(draw_page((14 * size, 4 * size), *items))
    assert len(lines) == 2
    assert_lines_match([lines[1].lower()], [texts[1]])


@pytest.mark.parametrize(
    "rows",
    [
        [("Revenue this month", 14), ("$690", 130), ("up from May", 14)],
        [("Welcome back", 90), ("963", 13)],
        [("47", 13), ("-59.5", 110), ("$53", 24)],
    ],
)
def test_small_and_very_large_text_together(rows):
    tops = np.cumsum([10] + [size * 1.3 for _, size in rows])
    items = [(20, top, text, "black", size) for (text, size), top in zip(rows, tops, strict=False)]
    assert_lines_match(recognize_lines(draw_page((800, 320), *items)), [text for text, _ in rows])


@pytest.mark.parametrize("radius", [4, 14])
def test_short_text_on_a_row_of_buttons(radius):
    image = Image.new("RGB", (560, 200), "white")
    draw = ImageDraw.Draw(image)
    buttons = [("90%", "gold", "black"), ("OK", "royalblue", "white"), ("Go on", "black", "white")]
    for index, (text, background, foreground) in enumerate(buttons):
        left = 20 + 68 * index
        draw.rounded_rectangle((left, 86, left + 58, 114), radius, background)
        draw.text((left + 29, 100), text, foreground, load_font(16), anchor="mm")
    assert_lines_match(recognize_lines(image), ["90% OK Go on"])


def test_a_word_is_not_removed_with_the_quotation_marks_before_it():
    items = (20, 20, "def load(path):"), (50, 60, '"""Read the newest report."""')
    last_line = recognize_lines(draw_page((520, 130), *items))[-1]
    assert_lines_match([last_line.strip("\"'“” ")], ["Read the newest report."])


def test_distant_numbers_on_a_line_stay_separate():
    image = draw_page((1400, 30), (5, 2, "2201"), (1330, 2, "36:58"))
    assert_lines_match(recognize_lines(image, layout="line"), ["2201 36:58"])


def test_small_text_next_to_large_text_in_a_short_image():
    small = "Tickets are sold on the quay from six"
    items = (10, 6, "Harbour Ferries", "black", 44), (340, 32, small, "black", 12)
    text = " ".join(recognize(draw_page((600, 64), *items)).text.split())
    assert_lines_match([text], [f"Harbour Ferries {small}"])


def test_a_large_isolated_number_keeps_its_sign():
    lines = recognize_lines(draw_page((420, 200), (60, 50, "-48.6", "black", 70)))
    assert_lines_match(lines, ["-48.6"])
    assert lines[0][0] in "-–−"


def test_a_subtitle_and_scores_over_a_texture():
    texture = Image.fromarray(np.random.default_rng(0).integers(40, 200, (90, 160, 3), np.uint8))
    image = texture.resize((1280, 720), Image.BICUBIC)
    assert recognize(image).text == ""

    items = [(40, 30, "Score 75"), (1150, 330, "42"), (420, 640, "Nobody has seen the ferry")]
    draw = ImageDraw.Draw(image)
    for x, y, text in items:
        draw.text((x, y), text, "white", load_font(36), stroke_width=2, stroke_fill="black")
    assert_lines_match(recognize_lines(image), [text for _, _, text in items])


def test_small_capitals_in_running_text_become_lowercase():
    image = Image.new("L", (620, 80), "white")
    draw, x = ImageDraw.Draw(image), 15
    for text, size in [("painted by ", 40), ("R", 40), ("EMBRANDT", 29), (" in oils", 40)]:
        draw.text((x, 55), text, "black", load_font(size), anchor="ls")
        x += load_font(size).getlength(text)
    assert_lines_match(recognize_lines(image), ["painted by Rembrandt in oils"])


@pytest.mark.parametrize("blur_radius", [0, 1, 3])
@pytest.mark.parametrize("shape", [(40, 200), (500, 700)])
def test_noise_yields_no_text(shape, blur_radius):
    noise = Image.fromarray(np.random.default_rng(blur_radius).integers(0, 256, shape, np.uint8))
    assert recognize(noise.filter(ImageFilter.GaussianBlur(blur_radius))).text == ""


@pytest.mark.parametrize("size", [60, 110, 300])
def test_large_characters_with_vertical_strokes_are_not_table_rules(size):
    lines = recognize_lines(draw_text("THIS EXIT\nIN HALL", size))
    assert_lines_match(lines, ["THIS EXIT", "IN HALL"])
