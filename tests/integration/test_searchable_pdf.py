"""`to_pdf`, checked by extracting and rendering with PDFium, and with Poppler."""

import io
import pickle
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageOps

from ocrfast import Page, Result, _core, recognize
from ocrfast.images import iter_pages
from support.drawing import draw_text, encode_image
from support.results import build_result

pikepdf = pytest.importorskip("pikepdf")
pypdfium2 = pytest.importorskip("pypdfium2")

IMAGE = draw_text("The harbour opens at six\nTickets cost 4.50 each", 24)
SCRIPTS = "Καλημέρα Москва Łódź 東京の天気 서울 𠮷野家 (a)\\"


def extract_text(pdf, page_index=0, password=None):
    return pypdfium2.PdfDocument(pdf, password)[page_index].get_textpage().get_text_range()


def render_page(pdf, size):
    page = pypdfium2.PdfDocument(pdf)[0]
    image = page.render(size[0] / page.get_width() - 1e-4).to_pil().convert("L")
    return np.asarray(image.resize(size), int)


def assert_text_is_on_words(pdf, result):
    """The characters of each word must cover its box, as the page is displayed."""
    page = pypdfium2.PdfDocument(pdf)[0]
    text = page.get_textpage()
    converter = pypdfium2.PdfPosConv(page, (*result.pages[0].box, 0))
    assert sorted(text.get_text_range().split()) == sorted(result.text.split())
    for word in result.words:
        start, count = text.search(word.text, match_case=True, match_whole_word=True).get_next()
        boxes = [text.get_charbox(index) for index in range(start, start + count)]
        corners = np.array([converter.to_bitmap(*box[i : i + 2]) for box in boxes for i in (0, 2)])
        assert [*corners.min(axis=0), *corners.max(axis=0)] == pytest.approx(word.box, abs=9)


@pytest.mark.parametrize("degrees", [0, 3, 90, 180, 270])
def test_text_lies_on_its_words(degrees):
    result = recognize(IMAGE.rotate(degrees, Image.BICUBIC, expand=True, fillcolor="white"))
    assert len(result.words) == 9
    assert_text_is_on_words(result.to_pdf(), result)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_is_embedded_unchanged_in_every_orientation(orientation):
    exif = Image.Exif()
    exif[274] = orientation
    data = encode_image(IMAGE, "JPEG", exif=exif, dpi=(200, 200))
    result = recognize(data)

    pdf = result.to_pdf()

    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    assert data in pdf
    assert np.abs(render_page(pdf, expected.size) - np.asarray(expected)).mean() < 1
    assert pypdfium2.PdfDocument(pdf)[0].get_width() == pytest.approx(expected.width * 72 / 200)


@pytest.mark.parametrize(
    ("mode", "file_format"),
    [
        *[(mode, "PNG") for mode in ("1", "L", "P", "RGB", "LA")],
        *[("1", "TIFF"), ("RGB", "BMP"), ("CMYK", "JPEG"), ("L", "JPEG2000")],
    ],
)
def test_the_page_looks_like_the_image(mode, file_format):
    data = encode_image(IMAGE.convert(mode), file_format)
    expected = np.asarray(Image.open(io.BytesIO(data)).convert("L"))
    assert np.abs(render_page(recognize(data).to_pdf(), IMAGE.size) - expected).mean() < 3


def test_each_page_of_a_tiff_gets_its_own_text():
    data = encode_image(IMAGE, "TIFF", save_all=True, append_images=[draw_text("Second page")])
    result = recognize(data)
    pdf = result.to_pdf()
    assert [extract_text(pdf, i).split() for i in (0, 1)] == [p.text.split() for p in result.pages]
    assert extract_text(Result(result.pages[1:]).to_pdf(data)).split() == ["Second", "page"]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_pdf_keeps_its_pages_and_metadata(rotation):
    padded = ImageOps.expand(IMAGE, 20, "white").rotate(rotation, expand=True)
    with pikepdf.open(io.BytesIO(encode_image(padded, "PDF", title="Ferries"))) as source:
        source.pages[0].Rotate = rotation
        source.pages[0].CropBox = [15, 5, padded.width - 10, padded.height]
        source.save(file := io.BytesIO())
    result = recognize(file.getvalue())

    pdf = result.to_pdf()

    assert_text_is_on_words(pdf, result)
    assert np.array_equal(render_page(pdf, (200, 100)), render_page(file.getvalue(), (200, 100)))
    with pikepdf.open(io.BytesIO(pdf)) as output:
        assert output.docinfo.Title == "Ferries"
        assert output.check_pdf_syntax() == []


def test_text_that_a_pdf_already_has_is_not_repeated():
    pdf = recognize(IMAGE).to_pdf()
    assert extract_text(recognize(pdf).to_pdf()) == extract_text(pdf)


def test_an_encrypted_pdf_stays_encrypted():
    with pikepdf.open(io.BytesIO(encode_image(IMAGE, "PDF"))) as source:
        source.save(file := io.BytesIO(), encryption=pikepdf.Encryption(user="ferry", owner="x"))
    result = recognize(file.getvalue(), password="ferry")
    pdf = result.to_pdf()
    assert extract_text(pdf, password="ferry").split() == result.text.split()
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(io.BytesIO(pdf))


def test_every_script_is_extracted_by_pdfium():
    pdf = build_result(SCRIPTS).to_pdf(Image.new("L", (400, 300), "white"))
    assert extract_text(pdf).split() == SCRIPTS.split()
    assert next(iter_pages(pdf)).pixels.min() == 255


@pytest.mark.external
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
def test_every_script_is_extracted_by_poppler():
    pdf = build_result(SCRIPTS).to_pdf(Image.new("L", (400, 300), "white"))
    output = subprocess.check_output(["pdftotext", "-enc", "UTF-8", "-", "-"], input=pdf)
    assert output.decode().split() == SCRIPTS.split()


@pytest.mark.external
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
def test_poppler_separates_words_that_almost_touch():
    boxes = (0, 0, 40, 20), (41, 0, 80, 20)
    words = [_core.Word("ab", box, 1, [_core.Character(box, 1)] * 2) for box in boxes]
    result = Result([Page(_core.Page([_core.Line(words)]), 0, (90, 30))], Image.new("L", (90, 30)))
    output = subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=result.to_pdf())
    assert output.split() == [b"ab", b"ab"]


def test_a_missing_or_different_image_is_an_error():
    result = pickle.loads(pickle.dumps(recognize(IMAGE)))
    with pytest.raises(ValueError, match=r"pass it as to_pdf\(image\)"):
        result.to_pdf()
    with pytest.raises(ValueError, match=r"image has the size \(20, 10\)"):
        result.to_pdf(Image.new("L", (20, 10)))
