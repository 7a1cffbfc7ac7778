"""Properties of `recognize` that hold for any weights: determinism, options and the page loop."""

import csv
import inspect

import numpy as np
import pytest
from PIL import Image, ImageOps, ImageSequence

from ocrfast import _core, recognize
from ocrfast.images import PageImage
from ocrfast.options import RecognizeKeywords, RecognizeOptions, compile_options
from ocrfast.reading import PageQueue
from support.drawing import draw_page, draw_text

TEXT = "The harbor opens at six and the\nfirst ferry leaves an hour later."
SIMD_ISAS = [name for name in _core.get_supported_isas() if name != "portable"]


def list_chars(result):
    return [(char.text, char.box, char.confidence) for char in result.chars]


@pytest.mark.parametrize("isa", SIMD_ISAS, indirect=True)
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_each_simd_isa_matches_the_portable_one(isa, rotation):
    image = draw_text(TEXT, 20, "RGB", "navy", "wheat").rotate(2, Image.BICUBIC, fillcolor="wheat")
    image = image.rotate(rotation, expand=True)
    assert _core.isa() == isa != "portable"
    chars = list_chars(recognize(image))

    _core.set_active_isa("portable")

    assert len(chars) > len(TEXT) / 2
    assert chars == list_chars(recognize(image))


def test_the_thread_count_does_not_change_the_result():
    image = draw_page((760, 110), (20, 10, TEXT), (400, 10, TEXT))
    serial, *parallel = (list_chars(recognize(image, threads=count)) for count in (1, 3, 1000))
    assert len(serial) > len(TEXT)
    assert parallel == [serial, serial]


def test_recognize_options_has_the_keywords_and_defaults_of_recognize():
    _, *keywords, password = inspect.signature(recognize).parameters.values()
    assert password.name == "password"  # It belongs to the image.
    expected = [(keyword.name, keyword.default) for keyword in keywords]
    assert list(RecognizeOptions()._asdict().items()) == expected
    assert tuple(RecognizeKeywords.__annotations__) == RecognizeOptions._fields


@pytest.mark.parametrize(("name", "value"), [("layout", "page"), ("threads", 0), ("threads", 1.5)])
def test_an_invalid_option_is_reported_with_its_value(name, value):
    with pytest.raises(ValueError, match=f"{name} must .*{value}"):
        recognize(draw_text("text"), **{name: value})


def test_the_page_queue_keeps_documents_apart_across_flushes():
    first, second = (np.asarray(draw_text(text)) for text in ("first page", "second page"))
    large = np.full((2100, 2100), 255, np.uint8)  # Fills the queue.
    documents = [[first], [second, large, first], [], [second]]
    queue = PageQueue(compile_options(RecognizeOptions()))

    results = [queue.add(map(PageImage, document)) for document in documents]
    assert [len(pages) for pages in results] == [1, 2, 0, 0]
    queue.flush()

    assert [[(page.page, page.text) for page in pages] for pages in results] == [
        [(index, recognize(pixels).text) for index, pixels in enumerate(document)]
        for document in documents
    ]


def convert_with_pillow(page, background):
    """Returns upright, opaque, square 8-bit pixels, without using ocrfast's image code."""
    x_dpi, y_dpi = page.info.get("dpi", (1, 1))
    page = ImageOps.exif_transpose(page)
    if page.mode == "I;16":
        page = Image.fromarray((np.asarray(page) >> 8).astype(np.uint8))
    opaque = Image.alpha_composite(Image.new("RGBA", page.size, background), page.convert("RGBA"))
    size = page.width, round(page.height * x_dpi / y_dpi)
    return np.asarray(opaque.convert("RGB").resize(size))


def test_files_in_unusual_formats_read_like_their_converted_pixels(data_directory):
    directory = data_directory / "odd-files"
    with (directory / "INDEX.tsv").open() as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    actual, expected = {}, {}
    for row in rows:
        name = row["file"]
        background = "black" if "white on transparent" in row["what"] else "white"
        actual[name] = recognize(directory / name).text
        with Image.open(directory / name) as image:
            pages = [convert_with_pillow(p, background) for p in ImageSequence.Iterator(image)]
        expected[name] = "\f".join(recognize(page).text for page in pages)
    assert len(rows) > 30
    assert actual == expected
