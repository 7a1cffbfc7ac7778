"""The tables of a result, and their cells."""

import csv
import io

from . import _core
from .elements import Page, Span, compute_mean_confidence, merge_boxes
from .formats.escaping import escape_formula


class Cell(Span):
    """A cell that has text. Its `box` is that of its `words`.

    Attributes:
        row: The index of its first row.
        column: The index of its first column.
        row_span: The number of rows that it covers.
        column_span: The number of columns that it covers.
    """

    __slots__ = ("column", "column_span", "row", "row_span", "words")

    def __init__(self, native: _core.TableCell, page: Page) -> None:
        words = [page.words[index] for index in native.word_indices]
        super().__init__(native.text, merge_boxes(words), compute_mean_confidence(words), page.page)
        self.words = words
        self.row, self.column = native.row, native.column
        self.row_span, self.column_span = native.row_span, native.column_span


class Table(Span):
    """A table. Its `text` has a line for each row, with tabs between the cells.

    Attributes:
        rows: Lists of equal length. A spanning cell's text is in its top left slot, and an empty
            slot is "".
        cells: The cells that have text, by row and then by column.
    """

    __slots__ = ("cells", "rows")

    def __init__(self, native: _core.Table, page: Page) -> None:
        self.cells = [Cell(cell, page) for cell in native.cells]
        self.rows = native.list_rows()
        text = "\n".join(map("\t".join, self.rows))
        confidence = compute_mean_confidence(self.cells)
        super().__init__(text, merge_boxes(self.cells), confidence, page.page)

    def to_csv(self) -> str:
        """Returns the rows as CSV. A cell that a spreadsheet would evaluate gets an apostrophe."""
        file = io.StringIO()
        rows = (map(escape_formula, row) for row in self.rows)
        csv.writer(file, lineterminator="\n").writerows(rows)
        return file.getvalue()


def find_tables(page: Page) -> list[Table]:
    return [Table(native, page) for native in _core.find_tables(page.native)]
