import json
import re

import numpy as np
import pytest
from PIL import Image

from ocrfast import select_for_review
from ocrfast.teaching.review import ReviewLine, render_review_page
from ocrfast.teaching.unread_spans import find_unread_spans
from support.glyph_pages import draw_glyph_page

PIXELS, BOXES, _ = draw_glyph_page("Quick brown fox.")


@pytest.mark.parametrize("is_light_on_dark", [False, True])
@pytest.mark.parametrize("index", [0, 7, 12])
def test_a_glyph_without_a_character_is_found(index, is_light_on_dark):
    pixels = 255 - PIXELS if is_light_on_dark else PIXELS

    (span,) = find_unread_spans(pixels, np.delete(BOXES, index, axis=0).tolist())

    assert span == pytest.approx(BOXES[index, ::2], abs=3)


def test_read_glyphs_underlines_and_blank_lines_have_no_span():
    underlined = PIXELS.copy()
    underlined[BOXES[:, 3].max() + 1] = 0

    assert find_unread_spans(underlined, BOXES.tolist()) == []
    assert find_unread_spans(np.full((30, 90), 255, np.uint8), []) == []


def test_the_review_page_receives_the_spans():
    line = ReviewLine("a.png", 0, 0, (0, 0, 1, 1), Image.fromarray(PIXELS), "", 0, [])

    content = re.search('id="content">(.*?)</script>', render_review_page([line], "", ""))[1]

    assert json.loads(content)["lines"][0]["unreadSpans"][0][0] == pytest.approx(BOXES[0, 0], abs=2)


def test_an_unknown_initial_is_either_read_or_marked(data_directory):
    (line,) = select_for_review([data_directory / "trouble/book-dropped-Q.png"])
    boxes = [char.box for char in line.chars]

    spans = find_unread_spans(np.asarray(line.image), boxes)

    assert any(left < 35 < right for left, right in [*spans, *(box[::2] for box in boxes)])
    assert all(right < 120 for _, right in spans)
