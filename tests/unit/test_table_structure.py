"""Tables without rules, on results that are built without recognition."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrfast import Result, _core
from ocrfast.elements import Page
from support.results import build_aligned_result, build_result


def find_rows(text):
    return [table.rows for table in build_aligned_result(text).tables]


def test_empty_cells_and_placeholders_keep_their_columns():
    assert find_rows("""
        The stock of each depot was counted at the end of the month.

        Depot        In    Out   Note
        North        12      -   late
        South               7
        East          1    -40   closed
    """) == [
        [
            ["Depot", "In", "Out", "Note"],
            ["North", "12", "-", "late"],
            ["South", "", "7", ""],
            ["East", "1", "-40", "closed"],
        ]
    ]


def test_wrapped_cells_are_joined_and_section_rows_are_not():
    assert find_rows("""
        Region             Sales   Note
        Middle East and        7   Sale of land in
        northern Africa            the old port
        Europe                12   None
        Overseas
        Asia                 980   New plant
    """) == [
        [
            ["Region", "Sales", "Note"],
            ["Middle East and northern Africa", "7", "Sale of land in the old port"],
            ["Europe", "12", "None"],
            ["Overseas", "", ""],
            ["Asia", "980", "New plant"],
        ]
    ]


def test_a_mostly_wrapped_column_belongs_to_its_table():
    (rows,) = find_rows("""
        Item    Qty   Remarks
        Wire     57
        Bolts   100   Delivered in two
                      parts by the usual
                      carrier
        Glue     61   Delivered in two
                      parts by the usual
                      carrier
        Oak      48
    """)
    assert [row[2][-7:] for row in rows] == ["Remarks", "", "carrier", "carrier", ""]


def test_a_header_spans_the_columns_that_it_is_centered_over():
    (table,) = build_aligned_result("""
                 Spring term     Autumn term
        Class    Boys  Girls     Boys  Girls
        First      12     14       11     15
        Second      9     16       10     17
        Third      13     13       14     12
    """).tables

    assert table.rows[:2] == [
        ["Class", "Spring term", "", "Autumn term", ""],
        ["", "Boys", "Girls", "Boys", "Girls"],
    ]
    cell = table.cells[1]
    assert (cell.row, cell.column, cell.row_span, cell.column_span) == (0, 1, 1, 2)
    assert (cell.box, cell.confidence, cell.page) == ((90, 20, 200, 31), 0.75, 0)
    assert table.box == (0, 20, 360, 111)


def test_rows_of_words_are_not_taken_for_wrapped_lines():
    rows = [["name", "city"], ["alice", "paris"], ["bob", "rome"], ["carol", "oslo"]]
    assert find_rows("\n".join(f"{name:10}{city}" for name, city in rows)) == [rows]


@pytest.mark.parametrize(
    "text",
    [
        """
        1.   Check the oil
        2.   Start the engine
        3.   Release the brake
        """,
        """
        •   Bread
        •   Apples
        •   Butter
        """,
        """
        The orchard lies on a slope     Most of the crop is pressed
        above the village, where the    on the farm. The rest goes
        frost seldom settles, and it    by van to a market in town,
        is picked in late September.    which opens every Saturday.
        """,
        """
        Soak the barley over one night in cold
        water and rinse it well. Bring two big
        pans of stock to a boil, then turn the
        heat down and let it all stand an hour.
        """,
    ],
    ids=["numbered list", "bullets", "columns", "river"],
)
def test_prose_and_lists_are_not_tables(text):
    assert find_rows(text) == []


def test_csv_quotes_its_cells_and_escapes_formulas():
    (table,) = build_aligned_result("""
        Item      Value
        "a",b     =1+A2
        Loss      -12.5
    """).tables
    assert list(csv.reader(io.StringIO(table.to_csv()))) == [
        ["Item", "Value"],
        ['"a",b', "'=1+A2"],
        ["Loss", "-12.5"],
    ]
    assert table.rows[1][1] == "=1+A2"


def test_an_empty_page_has_no_structure():
    result = build_result()
    assert (result.tables, result.to_text(layout=True), result.to_markdown()) == ([], "", "")


WORDS = st.tuples(
    st.sampled_from(["a", "Total", "12", "-", "1.", "•", "x=f(y);", "漢字", "co-", "$", "(4)"]),
    st.integers(0, 30).map(lambda column: 20 * column),
    st.integers(0, 12),
    st.integers(0, 60),
    st.integers(0, 30),
)


@given(st.lists(st.lists(WORDS, min_size=1, max_size=6), max_size=12))
def test_any_boxes_give_a_consistent_structure(word_lists):
    lines = []
    for index, fields in enumerate(word_lists):
        words = []
        for text, left, offset, width, height in fields:
            box = left, 20 * index + offset, left + width, 20 * index + offset + height
            words.append(_core.Word(text, box, 1, [_core.Character(box, 1)] * len(text)))
        lines.append(_core.Line(words, index // 5))
    result = Result([Page(_core.Page(lines), 0, (700, 300))])

    for table in result.tables:
        slots = [
            (cell.row + row, cell.column + column)
            for cell in table.cells
            for row in range(cell.row_span)
            for column in range(cell.column_span)
        ]
        assert len(slots) == len(set(slots))
        assert max(slots) < (len(table.rows), len(table.rows[0]))
    assert sorted("".join(result.to_text(layout=True).split())) == sorted(
        "".join(result.text.split())
    )
    assert result.to_markdown().count("Total") == result.text.count("Total")
