import numpy as np
from PIL import Image

from ocrfast import Model, select_for_review
from support.drawing import draw_text
from support.error_rates import assert_lines_match
from support.symbols import FLAG, STEPS, draw_symbol_line, draw_symbol_page, recognize_line
from support.teaching import PLAIN_TEXTS


def list_texts_in_page_order(lines):
    return [line.text for line in sorted(lines, key=lambda line: (line.page, line.box[1]))]


def test_each_unknown_glyph_is_selected_once():
    flag_texts = [" ".join(FLAG * count) for count in range(4, 8)]
    texts = [f"see {text}" for text in (*flag_texts, f"{STEPS} {STEPS} {STEPS}", "see")]
    images = [draw_symbol_line(text) for text in texts]

    selected = select_for_review(images, count=2)

    assert [texts[line.index][4] for line in selected] == [FLAG, STEPS]
    assert all(line.source is images[line.index] for line in selected)
    assert selected[0].text == recognize_line(selected[0].source).text


def test_duplicate_blank_and_taught_lines_are_skipped(tmp_path):
    page, path = Image.fromarray(draw_symbol_page(PLAIN_TEXTS)), tmp_path / "page.png"
    page.save(path)

    selected = select_for_review(iter([path, path, np.zeros((40, 90), np.uint8)]), count=99)

    assert_lines_match(list_texts_in_page_order(selected), PLAIN_TEXTS)
    for line in selected:
        assert recognize_line(np.asarray(page.crop(line.box))).text == line.text
    model = Model.load().teach(selected[0].image, selected[0].text)
    assert len(select_for_review(path, model=model, count=99)) == 3
    assert select_for_review([], count=3) == []


def test_a_page_with_a_large_figure_is_not_a_single_line():
    text = draw_symbol_page(PLAIN_TEXTS[:2])
    figure = np.full((600, text.shape[1]), 255, np.uint8)
    interior = figure[20:-20, 20:-20]
    interior[:] = np.random.default_rng(0).integers(0, 256, interior.shape)

    selected = select_for_review(np.vstack([text, figure]), count=99)

    text_lines = [line for line in selected if line.box[1] < len(text)]
    assert_lines_match(list_texts_in_page_order(text_lines), PLAIN_TEXTS[:2])


def test_rules_and_shading_are_not_selected(data_directory):
    selected = select_for_review(data_directory / "scan-pages/doc-chart_01.png", count=8)

    assert len(selected) == 8
    assert all(line.text for line in selected)


def test_lines_are_cropped_again_from_any_page_of_a_file(tmp_path):
    first, second = (
        Image.fromarray(draw_symbol_page(texts)) for texts in (PLAIN_TEXTS[:2], PLAIN_TEXTS[2:])
    )
    first.save(path := tmp_path / "pages.tif", save_all=True, append_images=[second])

    selected = select_for_review(path, count=9)

    assert sorted(line.page for line in selected) == [0, 0, 1, 1]
    assert_lines_match(list_texts_in_page_order(selected), PLAIN_TEXTS)


def test_a_crop_of_two_lines_gives_the_text_of_one():
    (line,) = select_for_review([draw_text("first line\nsecond line")], layout="line")

    assert line.text in ("first line", "second line")
    assert len(line.chars) == len(line.text.replace(" ", ""))
