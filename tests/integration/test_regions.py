"""The `regions` option."""

import pickle
import re

import numpy as np
import pytest
from PIL import Image

import ocrfast
from ocrfast import Region
from support.drawing import draw_page, encode_image

FORM = draw_page((520, 200), (20, 20, "Status Shipped"), (300, 20, "2031-04-17"), (20, 120, "4815"))
PIXELS = np.asarray(FORM)
STATUS_BOX, DATE_BOX, NUMBER_BOX = (10, 12, 250, 52), (290, 12, 450, 52), (10, 112, 120, 152)
BLANK_BOX = (300, 100, 500, 180)
BOXES = [DATE_BOX, BLANK_BOX, STATUS_BOX, NUMBER_BOX]
TEXTS = ["2031-04-17", "", "Status Shipped", "4815"]


def get_texts(result):
    return [page.text for page in result.pages]


@pytest.mark.parametrize("threads", [1, 3])
def test_each_page_equals_its_crop_in_frame_coordinates(threads):
    result = ocrfast.recognize(PIXELS, regions=BOXES, threads=threads)
    assert get_texts(result) == TEXTS
    for index, (page, box) in enumerate(zip(result.pages, BOXES, strict=True)):
        left, top, right, bottom = box
        crop = ocrfast.recognize(PIXELS[top:bottom, left:right])
        expected = [tuple(np.add(char.box, (left, top, left, top))) for char in crop.chars]
        assert [char.box for char in page.chars] == expected
        assert (page.page, page.region, page.box) == (index, box, (0, 0, 520, 200))


def test_region_options_replace_those_of_the_call():
    regions = [
        Region(DATE_BOX, pattern=r"\d{4}-\d\d-\d\d", layout="line"),
        Region(STATUS_BOX, pattern=".*", choices=iter(["Status Shipped", "Status Held"])),
        Region(NUMBER_BOX, model="handwritten-digits"),
        STATUS_BOX,
    ]
    for _ in range(2):
        result = ocrfast.recognize(PIXELS, regions=regions, pattern=r"\d+")
        assert get_texts(result)[:2] == ["2031-04-17", "Status Shipped"]
    crop = ocrfast.recognize(FORM.crop(NUMBER_BOX), model="handwritten-digits", pattern=r"\d+")
    assert (result.pages[2].text, result.pages[2].confidence) == (crop.text, crop.confidence)
    assert result.pages[3].text == ""
    assert result.rejected[0].box[0] > STATUS_BOX[0]


@pytest.mark.parametrize(
    "regions", [np.array([DATE_BOX]), [[289.5, 11.2, 450.1, 52]], iter([(290, -40, 9000, 52)])]
)
def test_boxes_may_be_arrays_fractions_or_overhanging(regions):
    assert ocrfast.recognize(FORM, regions=regions).text == "2031-04-17"


def test_every_page_of_a_file_is_read():
    blank = Image.new("RGB", FORM.size, "white")
    tiff = encode_image(blank, "TIFF", save_all=True, append_images=[FORM])
    result = ocrfast.recognize(tiff, regions=[DATE_BOX, NUMBER_BOX])
    assert get_texts(result) == ["", "", "2031-04-17", "4815"]
    assert np.array_equal(np.asarray(result.draw(page=1)), np.asarray(blank))
    assert pickle.loads(pickle.dumps(result)).pages[3].region == NUMBER_BOX


def test_recognize_many_accepts_regions():
    results = ocrfast.recognize_many([PIXELS, FORM], regions=iter(BOXES))
    assert list(map(get_texts, results)) == [TEXTS, TEXTS]


def test_no_regions_give_no_pages():
    result = ocrfast.recognize(PIXELS, regions=[])
    assert (result.pages, result.text) == ([], "")


def test_timeout_keeps_one_page_per_region():
    with pytest.raises(TimeoutError) as raised:
        ocrfast.recognize(PIXELS, regions=BOXES * 100, timeout=1e-9)
    assert len(raised.value.partial.pages) == 400


@pytest.mark.parametrize(
    ("regions", "error_type", "message"),
    [
        ([DATE_BOX, (5, 5, 5, 9)], ValueError, "regions[1] must be four numbers"),
        ([(600, 0, 700, 50)], ValueError, "regions[0] is (600, 0, 700, 50), which is outside"),
        ([(0, 0, float("nan"), 9)], TypeError, "not (0, 0, nan, 9)"),
        (DATE_BOX, TypeError, "regions[0] must be four numbers"),
        (Region(DATE_BOX), TypeError, "regions must be a collection"),
        ([Region(DATE_BOX, layout="word")], ValueError, "regions[0]"),
    ],
)
def test_invalid_regions_are_named(regions, error_type, message):
    with pytest.raises(error_type, match=re.escape(message)):
        ocrfast.recognize(PIXELS, regions=regions)
