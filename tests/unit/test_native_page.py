"""The binding of `Page`, with given words."""

import pickle

import pytest

from ocrfast import _core


def build_page():
    characters = [_core.Character((0, 0, 4, 9), 0.5), _core.Character((4, 0, 8, 9), 0.25, 2**62)]
    corrected = _core.Word("on", (0, 0, 8, 9), 0.5, characters, "0n", ("or", "an"))
    symbol = _core.Word("\U0001fa99", (0, 20, 4, 29), 1, [_core.Character((0, 20, 4, 29), 1)])
    return _core.Page([_core.Line([corrected], 0, 90), _core.Line([symbol], 1, 180)], 90)


def test_records_have_named_fields():
    first, second = build_page().list_words()

    assert first == ("on", (0, 0, 8, 9), 0.5, "0n", ("or", "an"), 0, 0, 90, None)
    assert second.raw_text == second.text
    assert (second.line_index, second.block_index, second.rotation) == (1, 1, 180)
    assert build_page().list_characters()[0][1].sample_id == 2**62


def test_pickling_keeps_every_field():
    page = build_page()

    copy = pickle.loads(pickle.dumps(page))

    assert (copy.join_text(), copy.rotation) == ("on\n\n\U0001fa99", 90)
    assert copy.list_words() == page.list_words()
    assert copy.list_characters() == page.list_characters()


def test_a_word_needs_one_character_per_code_point():
    with pytest.raises(ValueError, match="characters has 0 elements, expected 2"):
        _core.Word("on", (0, 0, 8, 9), 1, [])


def test_a_line_needs_a_word():
    with pytest.raises(ValueError, match="words is empty"):
        _core.Line([])
