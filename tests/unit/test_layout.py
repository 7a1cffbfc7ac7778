"""`analyze_layout` on given boxes. tests/cpp/test_layout.cpp covers the individual rules."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrfast import _core


def make_grid(lefts, width, word_count):
    """Returns three rows of boxes, column by column."""
    return [
        _core.LayoutBox(left, top, left + width, top + 10, word_count=word_count)
        for left in lefts
        for top in (0, 15, 30)
    ]


def test_prose_is_ordered_by_column():
    lines = _core.analyze_layout(make_grid([0, 240], 200, 6))
    assert [line.segment_indices for line in lines] == [[0], [1], [2], [3], [4], [5]]
    assert [line.block_index for line in lines] == [0, 0, 0, 1, 1, 1]


def test_a_table_is_ordered_by_row():
    lines = _core.analyze_layout(make_grid([0, 240], 40, 1))
    assert [line.segment_indices for line in lines] == [[0, 3], [1, 4], [2, 5]]


POSITION, SIZE = st.integers(-500, 500), st.integers(0, 300)


@given(st.lists(st.tuples(POSITION, POSITION, SIZE, st.integers(0, 30)), max_size=40))
def test_every_box_is_in_exactly_one_line(rectangles):
    boxes = [_core.LayoutBox(x, y, x + w, y + h, word_count=4) for x, y, w, h in rectangles]
    lines = _core.analyze_layout(boxes)
    assert sorted(i for line in lines for i in line.segment_indices) == list(range(len(boxes)))
    block_indices = [line.block_index for line in lines]
    assert block_indices == sorted(block_indices)


@pytest.mark.parametrize("edges", [(9, 0, 1, 5), (0, 9, 5, 1), (0, 0, math.nan, 5)])
def test_invalid_boxes_are_rejected(edges):
    with pytest.raises(ValueError, match=f"left={edges[0]}"):
        _core.LayoutBox(*edges)
