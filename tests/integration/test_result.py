"""Geometry, drawing and pickling of recognized results."""

import io
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from ocrfast import recognize
from ocrfast.elements import fit_baseline
from support.drawing import draw_text, encode_image


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_an_alto_space_is_the_gap_between_its_words(rotation):
    result = recognize(draw_text("Keep this side dry").rotate(rotation, expand=True))
    first, space, second = list(ElementTree.fromstring(result.to_alto()).find(".//{*}TextLine"))[:3]
    start, length = ("VPOS", "HEIGHT") if rotation % 180 else ("HPOS", "WIDTH")
    before, after = sorted((first, second), key=lambda word: int(word.get(start)))
    assert int(before.get(start)) + int(before.get(length)) == int(space.get(start))
    assert int(space.get(start)) + int(space.get(length)) == int(after.get(start))


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_the_baseline_follows_a_skewed_line(rotation):
    image = draw_text("Keep the wooden handle dry in winter").rotate(
        2 + rotation, Image.Resampling.BICUBIC, expand=True, fillcolor=255
    )
    page = recognize(image).pages[0]
    baseline = fit_baseline(page.lines[0])
    # Box edges are whole pixels, and each pair of characters is about 250 pixels apart.
    assert baseline.slope == pytest.approx(-np.tan(np.radians(2)), abs=0.008)
    assert -6 <= baseline.offset <= 2


def test_draw_outlines_words_and_does_not_modify_the_image():
    original = draw_text("Morning ferry")
    gray = np.asarray(original)
    color, screenshot = np.dstack([gray] * 3), np.dstack([gray] * 3 + [0 * gray])
    for image in (
        gray.copy(),
        gray[..., None],
        color,
        screenshot,
        io.BytesIO(encode_image(original)),
    ):
        result = recognize(image)
        drawn = np.asarray(result.draw())
        left, top, right, bottom = result.words[0].box
        assert np.array_equal(drawn[top:bottom, left:right, 0], gray[top:bottom, left:right])
        assert np.ptp(drawn[top, left - 2]) > 100
        assert result._repr_png_().startswith(b"\x89PNG")
    assert np.array_equal(color[..., 0], original)


def test_draw_selects_a_page():
    first, second = draw_text("Keep this side dry\nPallet 27 of 64"), draw_text("Last page")
    result = recognize(encode_image(first, "TIFF", save_all=True, append_images=[second]))
    assert [word.page for word in result.words[-3:]] == [0, 1, 1]
    assert result.draw(page=1).size == result.pages[1].box[2:] == second.size


def test_a_pickle_omits_the_pixels_and_can_still_be_drawn():
    result = recognize(np.asarray(draw_text("Morning ferry")))
    content = pickle.dumps(result)
    assert len(content) < 2000
    assert pickle.loads(content).to_json(chars=True) == result.to_json(chars=True)
    assert (np.asarray(pickle.loads(content).draw()) == 0).all(axis=2).sum() > 100
