import inspect
import io
import shutil
import string
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from PIL import Image

from ocrfast import pytesseract, recognize
from ocrfast.pytesseract import Output, TesseractError, rows
from ocrfast.pytesseract.config import parse_config
from support.drawing import draw_text, encode_image
from support.error_rates import assert_lines_match
from support.results import build_result

TEXT = "Keep this side dry\nPallet 27 of 64"
IMAGE = draw_text(TEXT)


@pytest.fixture(scope="module")
def reference():
    if not shutil.which("tesseract"):
        pytest.skip("Tesseract is not installed")
    return pytest.importorskip("pytesseract")


@pytest.mark.external
def test_signatures_match_pytesseract(reference):
    for name in dir(reference):
        if name.startswith(("image_to_", "run_and_")):
            actual, expected = (
                inspect.signature(getattr(m, name)) for m in (pytesseract, reference)
            )
            assert [(p.name, p.default) for p in actual.parameters.values()] == [
                (p.name, p.default) for p in expected.parameters.values()
            ]
    assert {name for name in dir(reference) if name[0] != "_"} <= set(dir(pytesseract))


@pytest.mark.parametrize("image", [IMAGE, Image.new("L", (60, 40), 255)], ids=["text", "blank"])
@pytest.mark.external
def test_results_match_pytesseract(reference, image):
    actual, expected = (m.image_to_string(image).rstrip("\f") for m in (pytesseract, reference))
    if expected:
        assert_lines_match(actual.split("\n"), expected.split("\n"))
    else:
        assert actual == ""
    for name in ("image_to_data", "image_to_boxes"):
        actual, expected = (
            getattr(module, name)(image, output_type=Output.DICT)
            for module in (pytesseract, reference)
        )
        assert list(actual) == list(expected)
        for column in actual:
            assert list(map(type, actual[column])) == list(map(type, expected[column]))
            if column in ("left", "top", "right", "bottom", "width", "height"):
                assert np.median(np.abs(np.subtract(actual[column], expected[column]))) <= 2
            elif column in ("text", "char"):
                pairs = zip(actual[column], expected[column], strict=True)
                assert sum(first != second for first, second in pairs) <= 1
            elif column != "conf":
                assert actual[column] == expected[column]


@pytest.mark.external
def test_xml_and_data_frames_match_pytesseract(reference):
    def collect_names(content, get_name):
        return {get_name(element) for element in ElementTree.fromstring(content).iter()}

    actual, expected = (module.image_to_alto_xml(IMAGE) for module in (pytesseract, reference))
    assert {
        tag.split("}")[1]
        for tag in collect_names(actual, lambda e: e.tag) - collect_names(expected, lambda e: e.tag)
    } == {"softwareVersion"}
    actual, expected = (
        m.image_to_pdf_or_hocr(IMAGE, extension="hocr") for m in (pytesseract, reference)
    )
    assert collect_names(actual, lambda e: e.get("class")) == collect_names(
        expected, lambda e: e.get("class")
    )
    pytest.importorskip("pandas")
    actual, expected = (
        m.image_to_data(IMAGE, output_type="data.frame") for m in (pytesseract, reference)
    )
    assert actual.dtypes.equals(expected.dtypes)


def test_osd_reports_the_orientation():
    fields = pytesseract.image_to_osd(IMAGE.rotate(90, expand=True), output_type=Output.DICT)
    assert (fields["rotate"], fields["orientation"]) == (90, 270)
    assert "Rotate: 0\n" in pytesseract.image_to_osd(
        IMAGE, config="--psm 0 -c min_characters_to_try=5"
    )


def test_common_calls_return_the_recognized_text(tmp_path):
    text = recognize(IMAGE).text + "\n"
    assert_lines_match(text.splitlines(), TEXT.splitlines())
    pytesseract.pytesseract.tesseract_cmd = "elsewhere"
    assert pytesseract.image_to_string(IMAGE, "eng", "--oem 3 --psm 6", timeout=60) == text
    word_image = draw_text("Pallet")
    word = recognize(word_image, layout="line").text
    assert_lines_match([word], ["Pallet"])
    assert pytesseract.image_to_string(word_image, config="--psm 8") == word + "\n"
    assert pytesseract.image_to_string(IMAGE, output_type=Output.BYTES) == text.encode()
    IMAGE.save(tmp_path / "one.png")
    (tmp_path / "list.txt").write_text(f"{tmp_path / 'one.png'}\n" * 2)
    assert pytesseract.image_to_string(tmp_path / "list.txt") == f"{text}\f{text}"


@pytest.mark.parametrize(
    "config",
    [
        "-c tessedit_char_whitelist=0123456789",
        "outputbase digits",
        f"-c tessedit_char_blacklist={string.ascii_letters}",
    ],
)
def test_whitelist_and_blacklist_restrict_characters(config):
    text = pytesseract.image_to_string(draw_text("4827 km"), config=config)
    assert_lines_match([text[:4]], ["4827"])
    assert not set(text) & set(string.ascii_letters)


def test_rows_are_joined_and_gaps_are_padded():
    page = build_result("left\nbelow", "right").pages[0]
    page.lines[2].box = page.words[2].box = (100, 2, 150, 22)
    rows.regroup_in_rows(page)
    assert [rows.pad_word_gaps(line) for line in page.lines] == ["left      right", "below"]


@pytest.mark.parametrize(
    ("lang", "config", "message"),
    [
        ("eng+ara", "", "ara"),
        (None, "-l hin", "hin"),
        (None, "--psm 2", "--psm 2"),
        (None, "--psm", "requires a value"),
        (None, "--oem 0", "legacy"),
        (None, "--user-patterns file", "pattern="),
        (None, "-c textord_heavy_nr=1", "textord_heavy_nr"),
    ],
)
def test_unsupported_settings_raise(lang, config, message):
    with pytest.raises(TesseractError, match=message):
        pytesseract.image_to_string(IMAGE, lang, config)


@pytest.mark.parametrize(
    ("lang", "config"),
    [
        (None, None),
        ("eng+osd", "--loglevel ERROR"),
        ("eng", "-c tessedit_do_invert=0 -c debug_file=tesseract.log -c tessedit_write_images=1"),
        ("eng", "-c tessedit_create_tsv=1 -c classify_bln_numeric_mode=1 -c thresholding_method=2"),
        ("eng", "-c tessedit_pageseg_mode=3 get.images"),
    ],
)
def test_harmless_settings_change_nothing(lang, config):
    assert pytesseract.image_to_string(IMAGE, lang, config) == pytesseract.image_to_string(IMAGE)


def test_the_segmentation_mode_may_be_a_variable():
    assert parse_config(None, "-c tessedit_pageseg_mode=7") == parse_config(None, "--psm 7")


def test_the_submodule_and_the_version_exist():
    from ocrfast.pytesseract.pytesseract import TesseractError as SubmoduleError

    assert (SubmoduleError, pytesseract.__version__) == (TesseractError, "0.3.13")


def test_only_the_current_frame_of_a_pillow_image_is_read():
    content = encode_image(IMAGE, "TIFF", save_all=True, append_images=[IMAGE])
    with Image.open(io.BytesIO(content)) as image:
        assert pytesseract.image_to_string(image) == pytesseract.image_to_string(IMAGE)


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("eng", {"languages": None}),
        ("jpn+eng", {"languages": ["ja", "en"]}),
        ("rus+osd", {"languages": ["ru"], "correct": False}),
        ("script/Cyrillic+eng", {"languages": None}),
    ],
)
def test_lang_becomes_the_languages_option(lang, expected):
    assert parse_config(lang, "").options == {"layout": "auto", **expected}


def test_every_listed_language_is_accepted():
    for lang in pytesseract.get_languages():
        assert pytesseract.image_to_string(Image.new("L", (8, 8)), lang) == ""


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("Morning ferry", "Latin"),
        ("Вечером поезд", "Cyrillic"),
        ("Καλημέρα", "Greek"),
        ("安装系统", "Han"),
        ("東京都\nここです", "Japanese"),
        ("서울에서", "Hangul"),
        ("\ufffd\ufffd\ufffd", "Common"),
    ],
)
def test_osd_reports_the_script(text, script, monkeypatch):
    monkeypatch.setattr(pytesseract.pytesseract, "recognize", lambda *_, **__: build_result(text))
    fields = pytesseract.image_to_osd(IMAGE, output_type=Output.DICT)
    assert (fields["script"], fields["script_conf"] > 0) == (script, script != "Common")


def list_pdf_words(content):
    with pypdfium2.PdfDocument(content) as document:
        return [page.get_textpage().get_text_range().split() for page in document]


def test_pdf_output_has_the_text_of_each_listed_image(tmp_path):
    images = [IMAGE, draw_text("Second page")]
    expected = [recognize(image).text.split() for image in images]
    assert list_pdf_words(pytesseract.image_to_pdf_or_hocr(IMAGE)) == expected[:1]
    for index, image in enumerate(images):
        image.save(tmp_path / f"{index}.png")
    (tmp_path / "list.txt").write_text(f"{tmp_path / '0.png'}\n{tmp_path / '1.png'}\n")
    content, text = pytesseract.run_and_get_multiple_output(tmp_path / "list.txt", ["pdf", "txt"])
    assert list_pdf_words(content) == expected == [page.split() for page in text.split("\f")]


def test_dpi_sets_the_page_size_of_a_pdf():
    content = pytesseract.image_to_pdf_or_hocr(IMAGE, config="--dpi 144")
    with pypdfium2.PdfDocument(content) as document:
        assert document.get_page_size(0) == (IMAGE.width / 2, IMAGE.height / 2)
