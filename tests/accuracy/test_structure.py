"""Reading order, tables and indentation of rendered pages."""

import ast
import pickle

import pytest
from PIL import Image, ImageDraw

from ocrfast import recognize
from support.drawing import draw_page, draw_text, load_font
from support.error_rates import assert_lines_match
from support.results import recognize_lines

PROSE = """\
The harbour opens at six and the first ferry leaves an hour later. Tickets are sold on the
quay from half past five. In winter the boats run twice a day, unless a storm keeps them at anchor
behind the sea wall. Most of the crop is pressed on the farm, and the rest goes by van to a market
in town, which opens every Saturday from eight until noon. The orchard lies on a slope above the
village, where the frost seldom settles and the picking lasts about three weeks."""
ROWS = [
    ["Region", "Sales", "", "Notes"],
    ["", "May", "June", ""],
    ["Europe", "204.5", "7", "New plant"],
    ["Middle East and Africa", "", "85.7", "Sale of land in Cairo"],
    ["Asia", "980.0", "12.0", ""],
]


def load_system_font(size, name):
    try:
        return load_font(size, name)
    except OSError:
        pytest.skip(f"the font {name} is not installed")


def wrap_words(text, font, width):
    lines = [[]]
    for word in text.split():
        if font.getlength(" ".join([*lines[-1], word])) > width:
            lines.append([])
        lines[-1].append(word)
    return lines


def draw_justified_columns(width, gutter, row_count):
    """Returns the image and its lines."""
    font = load_font(20)
    lines = wrap_words(PROSE, font, width)[: 2 * row_count]
    image = Image.new("L", (2 * width + gutter + 60, 28 * row_count + 60), "white")
    for index, words in enumerate(lines):
        column, row = divmod(index, row_count)
        gap = (width - sum(map(font.getlength, words))) / max(len(words) - 1, 1)
        x = 30 + column * (width + gutter)
        for word in words:
            ImageDraw.Draw(image).text((x, 30 + 28 * row), word, "black", font)
            x += font.getlength(word) + gap
    return image, [" ".join(words) for words in lines]


@pytest.mark.parametrize(("width", "gutter", "row_count"), [(330, 16, 6), (190, 24, 11)])
def test_justified_columns_with_a_narrow_gutter(width, gutter, row_count):
    image, expected = draw_justified_columns(width, gutter, row_count)
    assert_lines_match(recognize_lines(image), expected)


def test_a_drop_capital_begins_its_word():
    beside = "arket day began before dawn, when\nthe first carts came down the hill\nand the bakers"
    below = "opened their shutters on the square."
    items = (14, 2, "M", "black", 96), (100, 20, beside), (20, 104, below)
    lines = recognize_lines(draw_page((460, 150), *items))
    assert_lines_match(lines, f"M{beside}\n{below}".split("\n"))


def test_bullets_are_found_and_become_a_markdown_list():
    items = ["Bring a warm coat", "Buy a ticket on the quay", "Board the ferry at seven"]
    lines = [(70, 60 + 30 * index, item) for index, item in enumerate(items)]
    image = draw_page((420, 170), (20, 20, "Before you leave the house today:"), *lines)
    for _, y, _ in lines:
        ImageDraw.Draw(image).ellipse((42, y + 10, 48, y + 16), "black")
    markdown = recognize(image).to_markdown()
    assert_lines_match(markdown.splitlines()[2:], [f"- {item}" for item in items])


def test_the_pages_of_a_spread_slope_differently():
    page, lines = draw_justified_columns(220, 17, 10)
    image = Image.new("L", (2 * page.width + 20, page.height), "white")
    for left, degrees in (0, 0.9), (page.width + 20, -0.9):
        image.paste(page.rotate(degrees, Image.BICUBIC, fillcolor="white"), (left, 0))
    assert_lines_match(recognize_lines(image), lines + lines)


def draw_ruled_table():
    image = Image.new("L", (620, 260), "white")
    draw = ImageDraw.Draw(image)
    cells = [
        *[(20, 20, 180, 92, "Region"), (180, 20, 400, 56, "Sales"), (400, 20, 600, 92, "Notes")],
        *[(180, 56, 290, 92, "May"), (290, 56, 400, 92, "June")],
    ]
    for top, bottom, row in zip((92, 128, 196), (128, 196, 232), ROWS[2:], strict=True):
        for left, right, text in zip((20, 180, 290, 400), (180, 290, 400, 600), row, strict=True):
            wrapped = text.replace(" and ", "\nand ").replace(" in ", "\nin ")
            cells.append((left, top, right, bottom, wrapped))
    for left, top, right, bottom, text in cells:
        draw.rectangle((left, top, right, bottom), outline="black")
        center = (left + right) / 2, (top + bottom) / 2
        draw.text(center, text, "black", load_font(20), anchor="mm", align="center")
    return image


@pytest.mark.parametrize("degrees", [0, 2, 90, 180])
def test_a_ruled_table_with_spanning_wrapped_and_empty_cells(degrees):
    image = draw_ruled_table().rotate(degrees, Image.BICUBIC, expand=True, fillcolor="white")
    result = pickle.loads(pickle.dumps(recognize(image)))

    (table,) = result.tables

    assert_lines_match(["|".join(row) for row in table.rows], ["|".join(row) for row in ROWS])
    spans = [(cell.row_span, cell.column_span) for cell in table.cells[:4]]
    assert spans == [(2, 1), (1, 2), (2, 1), (1, 1)]


def test_a_menu_is_read_apart_from_the_sheet_behind_it():
    names = ["Bolts", "Nuts", "Washers", "Springs", "Valves", "Pumps", "Belts", "Gears"]
    items = ["Sort rows", "Filter", "Pivot table", "Validity", "Subtotals"]
    cells = [
        (x, 16 + 30 * row, text)
        for row, name in enumerate(names)
        for x, text in ((16, name), (136, f"{25 * row + 24}"), (496, "Shipped"))
    ]
    image = draw_page((620, 280), *cells)
    draw = ImageDraw.Draw(image)
    for row in range(len(names)):
        for left in range(10, 600, 120):
            draw.rectangle((left, 12 + 30 * row, left + 120, 42 + 30 * row), outline="gray")
    draw.rectangle((210, 4, 420, 206), "whitesmoke", "gray")
    for index, item in enumerate(items):
        draw.text((230, 46 + 30 * index), item, "black", load_font(20))

    result = recognize(image)

    rows = [f"{name} {25 * row + 24} Shipped" for row, name in enumerate(names)]
    assert_lines_match([line.text for line in result.lines], rows + items)
    assert [len(table.rows[0]) for table in result.tables] == [3]


@pytest.mark.parametrize("size", [13, 18])
def test_a_screenshot_of_python_keeps_its_indentation(size):
    load_system_font(size, "DejaVuSansMono.ttf")
    code = """def count(lines, limit):
    total = 0
    for line in lines:
        if len(line) > limit:
            total += 2

    return total"""
    text = recognize(draw_text(code, size, font_path="DejaVuSansMono.ttf")).to_text(layout=True)

    def list_indents(source):
        return [len(line) - len(line.lstrip()) for line in source.split("\n")]

    assert list_indents(text) == list_indents(code)
    assert isinstance(ast.parse(text).body[0], ast.FunctionDef)


def test_layout_aligns_the_columns_of_proportional_text():
    rows = [
        ("Illicit lilies", "2.40", "Paid"),
        ("Warm wool", "213.05", "Due"),
        ("Tea", "6.75", "Paid"),
    ]
    image = Image.new("L", (460, 130), "white")
    for index, row in enumerate(rows):
        for x, anchor, text in zip((20, 280, 330), ("la", "ra", "la"), row, strict=True):
            position = x, 20 + 30 * index
            ImageDraw.Draw(image).text(position, text, "black", load_font(20), anchor=anchor)

    lines = recognize(image).to_text(layout=True).split("\n")

    assert len(lines) == 3
    assert len({line.index(".") for line in lines}) == 1
    assert len({line.rindex(" ") for line in lines}) == 1
