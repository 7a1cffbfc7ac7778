"""`recognize` on rendered tables, lists and receipts."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from ocrfast import recognize
from support.drawing import draw_page, load_font
from support.error_rates import assert_lines_match
from support.results import recognize_lines

ROWS = [("Brown bread", "2.40"), ("Apples", "13.05"), ("Butter", "6.75"), ("Total", "22.20")]


def position_cells(rows, width=150, height=36):
    return [
        (20 + width * column_index, 20 + height * row_index, text)
        for row_index, row in enumerate(rows)
        for column_index, text in enumerate(row)
    ]


def assert_rows_match(image, rows):
    expected = [" ".join(str(cell) for cell in row if cell != "") for row in rows]
    assert_lines_match(recognize_lines(image), expected)


@pytest.mark.parametrize("has_rules", [False, True])
def test_a_table_row_is_one_line(has_rules):
    cells = [
        (x, 14 + 32 * index, text)
        for index, row in enumerate(ROWS)
        for x, text in zip((15, 404), row, strict=True)
    ]
    image = draw_page((480, 150), *cells)
    if has_rules:
        for top in range(10, 10 + 32 * len(ROWS), 32):
            for left, right in ((10, 400), (400, 470)):
                ImageDraw.Draw(image).rectangle((left, top, right, top + 32), outline="black")
    assert_rows_match(image, ROWS)
    assert all(word.box[3] - word.box[1] <= 20 for word in recognize(image).words)


@pytest.mark.parametrize(("size", "digit_count", "padding"), [(16, 2, 6), (24, 1, 12), (36, 4, 14)])
def test_a_grid_of_narrow_cells(size, digit_count, padding):
    rng = np.random.default_rng(size)
    cells = rng.integers(2 * 10 ** (digit_count - 1), 10**digit_count, (5, 8))
    width, height = round(0.6 * size * digit_count) + 2 * padding, 2 * size
    image = Image.new("L", (8 * width + 40, 5 * height + 40), "white")
    draw, font = ImageDraw.Draw(image), load_font(size)
    for (row, column), number in np.ndenumerate(cells):
        left, top = 20 + column * width, 20 + row * height
        draw.rectangle((left, top, left + width, top + height), outline="black")
        draw.text((left + width / 2, top + height / 2), str(number), "black", font, anchor="mm")
    assert_rows_match(image, cells.tolist())


def test_noise_on_a_page_does_not_remove_an_isolated_digit_1():
    names = ["Wholemeal bread with seeds", "Apples from the orchard", "Salted farm butter"]
    rows = [(name, "1") for name in names * 4]
    image = draw_page((900, 760), *position_cells(rows, 460, 34))
    for x, y in np.random.default_rng(0).integers((10, 450), (880, 740), (90, 2)):
        ImageDraw.Draw(image).ellipse((x, y, x + 9, y + 11), "gray")
    assert_rows_match(image, rows)


def test_an_isolated_dash_keeps_its_cell_and_a_dashed_rule_is_ignored():
    rows = [("Bread", "2.40", "-"), ("Apples", "-", "13.05"), ("Butter", "6.75", "8.10")]
    image = draw_page((460, 180), *position_cells(rows), (20, 130, "Total"))
    for left in range(160, 440, 14):
        ImageDraw.Draw(image).line((left, 143, left + 7, 143), "black", 2)
    assert_rows_match(image, [*rows, ["Total"]])
    assert [word.text for word in recognize(image).words].count("-") == 2


def test_columns_that_are_never_filled_together_keep_their_rows():
    amounts = ["12.50", "340.00", "7.25", "86.40", "59.90", "23.75", "410.20", "6.80"]
    rows = [
        ("", amount, "Deposit") if index % 2 else (amount, "", "Payment")
        for index, amount in enumerate(amounts)
    ]
    assert_rows_match(draw_page((480, 330), *position_cells(rows)), rows)


@pytest.mark.parametrize(("dash_length", "period", "thickness"), [(3, 6, 1), (0, 3, 3)])
def test_dashed_and_dotted_borders_are_ignored(dash_length, period, thickness):
    image = draw_page((340, 180), *position_cells(ROWS))
    draw = ImageDraw.Draw(image)
    for left in range(10, 310, period):
        for top in range(14, 160, 36):
            draw.rectangle((left, top, left + dash_length, top + thickness - 1), "black")
    for top in range(12, 156, period):
        for x in (10, 160, 310):
            draw.line((x, top, x, top + dash_length), "black")
    assert_rows_match(image, ROWS)


@pytest.mark.parametrize("size", [14, 30])
def test_short_titles_with_long_leaders(size):
    rows = [("Index", "214"), ("The long way home", "96"), ("Notes", "187"), ("Preface", "35")]
    font = load_font(size)
    image = Image.new("L", (34 * size, 8 * size), "white")
    for index, (title, number) in enumerate(rows):
        dot_count = int((32 * size - font.getlength(f"{title}  {number}")) / font.getlength("."))
        position = size, size * (1 + 1.6 * index)
        ImageDraw.Draw(image).text(position, f"{title} {'.' * dot_count} {number}", "black", font)
    assert_rows_match(image, rows)
