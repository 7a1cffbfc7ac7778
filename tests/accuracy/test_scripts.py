"""Scripts other than English, through the shipped encoders."""

import pickle
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

import ocrfast
from support.drawing import draw_text, load_font

ALPHABETIC_FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
CJK_FONT = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")
COLUMNS = ("今日は天気がよいので", "友だちと公園へ行きます", "明日は学校があります")

pytestmark = pytest.mark.skipif(
    not (ALPHABETIC_FONT.exists() and CJK_FONT.exists()),
    reason="needs fonts-dejavu-core and fonts-wqy-microhei",
)


def draw_script(text, size=28):
    is_cjk = any(unicodedata.east_asian_width(character) == "W" for character in text)
    return draw_text(text, size, font_path=CJK_FONT if is_cjk else ALPHABETIC_FONT)


def draw_columns(columns, size=28):
    """Draws the columns from the right, with their characters on a grid."""
    pitch = size * 3 // 2
    image = Image.new("L", (pitch * len(columns), size * (max(map(len, columns)) + 1)), "white")
    for column_index, column in enumerate(reversed(columns)):
        for row_index, character in enumerate(column):
            center = (pitch * column_index + pitch // 2, size * (row_index + 1))
            ImageDraw.Draw(image).text(center, character, "black", load_font(size, CJK_FONT), "mm")
    return image


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("Dziękuję bardzo za pomoc, będę jutro", "Latn"),
        ("Příliš mnoho nových věcí", "Latn"),
        ("Chúng tôi được học tiếng Việt", "Latn"),
        ("Установка Debian с диска, а не из сети", "Cyrl"),
        ("Він і вона живуть у Києві", "Cyrl"),
        ("Ο κόσμος είναι μικρός", "Grek"),
        ("今天下雨，我们明天去北京（中国）", "Hani"),
        ("我們明天去台灣開會", "Hani"),
        ("東京の天気は晴れです", "Jpan"),
        ("오늘 날씨가 좋습니다", "Hang"),
        ("12:45", "Zyyy"),
    ],
)
def test_lines_need_no_option(text, script):
    (line,) = ocrfast.recognize(draw_script(text)).lines
    assert (line.text, line.script) == (text, script)


def test_unsupported_script_is_replacement_characters():
    result = ocrfast.recognize(draw_script("שלום עולם ברוכים הבאים"))
    assert set(result.text) == {"\ufffd", " "}
    assert (result.confidence, result.lines[0].script) == (0, "Zzzz")


@pytest.mark.parametrize(
    "options",
    [
        {"languages": ["ru"]},
        {"allow": "АВЕКМНОРСТУХ"},
        {"pattern": "[А-Я]+"},
        {"choices": ["САХАР", "СОЛЬ"]},
        {"lexicon": ["сахар"]},
    ],
    ids=lambda options: next(iter(options)),
)
def test_options_select_the_script_of_homoglyphs(options):
    image = draw_script("САХАР")
    assert ocrfast.recognize(image).text == "CAXAP"
    assert ocrfast.recognize(image, **options).text == "САХАР"


def test_constraints_apply_to_cjk():
    image = draw_script("东京 2024\n北京市\n上海市")
    assert ocrfast.recognize(image, pattern=r"\w+市").text.split() == ["北京市", "上海市"]
    assert ocrfast.recognize(image, choices=["上海市", "广州市"]).text == "上海市"
    assert ocrfast.recognize(image, allow="0123456789").text == "2024"


def test_alphabet_has_homoglyphs_and_cjk_but_no_markers():
    alphabet = ocrfast.Model.load().alphabet
    assert set("aаοж中あ한") <= set(alphabet)
    assert not set("\ufffd\u3013\ue000") & set(alphabet)
    assert len(set(alphabet)) == len(alphabet)


def test_find_locates_characters_within_an_unspaced_line():
    (span,) = ocrfast.recognize(draw_script("我们明天去北京开会")).find("北京")
    assert span.box[0] == pytest.approx(28 + 5 * 28, abs=4)
    assert span.box[2] == pytest.approx(28 + 7 * 28, abs=4)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_columns_are_read_from_the_right(rotation):
    result = ocrfast.recognize(draw_columns(COLUMNS).rotate(rotation, expand=True))
    assert tuple(line.text for line in result.lines) == COLUMNS
    assert result.pages[0].rotation == rotation


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_rotated_rows_are_not_columns(rotation):
    result = ocrfast.recognize(draw_script("\n".join(COLUMNS)).rotate(rotation, expand=True))
    assert tuple(line.text for line in result.lines) == COLUMNS
    assert result.pages[0].rotation == rotation


@pytest.mark.parametrize("layout", ["line", "auto"])
def test_single_column(layout):
    result = ocrfast.recognize(draw_columns(COLUMNS[:1]), layout=layout)
    assert (result.text, result.lines[0].rotation) == (COLUMNS[0], 0)
    for row_index, char in enumerate(result.chars):
        assert char.box[1] < 28 * (row_index + 1) < char.box[3]


def test_threads_give_the_same_cjk_result():
    image = draw_script("\n".join(COLUMNS * 3))
    expected = ocrfast.recognize(image).to_json(chars=True)
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda count: ocrfast.recognize(image, threads=count), [1, 2, 4])
    assert {result.to_json(chars=True) for result in results} == {expected}


def test_latin_text_does_not_load_the_second_stage(tmp_path):
    draw_script("Invoice 4711, 12.50").save(tmp_path / "field.png")
    program = (
        "import ocrfast; ocrfast.recognize('field.png', pattern='.+');"
        "print(ocrfast.model.load_second_stage.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).strip() == b"0"


def test_teaching_cyrillic_sets_the_default_script_and_keeps_latin():
    model = ocrfast.Model.load().teach(draw_script("Сахар и соль"), "Сахар и соль")
    model = pickle.loads(pickle.dumps(model))
    for text in ("Сахар и соль", "САХАР", "copy a page"):
        assert ocrfast.recognize(draw_script(text), model=model).text == text


def test_teaching_a_rare_han_character_keeps_the_others():
    assert "犇" not in ocrfast.Model.load().alphabet
    model = ocrfast.Model.load().teach(draw_script("王犇先生"), "王犇先生")
    model = pickle.loads(pickle.dumps(model))
    for text in ("王犇先生", "李犇不在家", "我们明天去北京开会"):
        assert ocrfast.recognize(draw_script(text), model=model).text == text


@pytest.mark.parametrize("size", [14, 20, 32])
@pytest.mark.parametrize("text", ["Michał", "Michal"])
def test_choices_that_differ_in_a_diacritic_are_distinguished(text, size):
    assert ocrfast.recognize(draw_script(text, size), choices=["Michał", "Michal"]).text == text


@pytest.mark.parametrize("size", [20, 32])
def test_a_language_hint_recovers_small_diacritics_in_a_crop(size):
    image = draw_script("și București Mulțumim", size)
    result = ocrfast.recognize(image, layout="line", languages=["ro"])
    assert sum(map(result.text.count, "șț")) >= 2  # Of three. Without the hint, none is read.
