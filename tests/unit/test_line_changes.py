"""The comparison behind `Stream.changes`, on constructed lines."""

from types import SimpleNamespace

import pytest

from ocrfast.elements import Span
from ocrfast.line_changes import compare_pages


def build_page(text):
    """Each word of `text` is a line in the next row, and "_" is an empty row."""
    lines = [
        Span(word, (10, 30 * row, 90, 30 * row + 20), 1, 0)
        for row, word in enumerate(text.split())
        if word != "_"
    ]
    return SimpleNamespace(lines=lines)


@pytest.mark.parametrize(
    ("old", "new", "added", "changed", "removed"),
    [
        ("a b c", "a b c", "", "", ""),
        ("a b c", "a x c d", "d", "x", ""),
        ("a b c", "a _ c", "", "", "b"),
        ("a b c d", "b c d e", "e", "", "a"),  # Scrolled.
        ("a b c d", "b x d e", "e", "x", "a"),  # Scrolled, and one line changed.
        ("5 7", "7 5", "", "7 5", ""),  # Two fields exchanged their values.
        ("a _ _", "_ _ a", "", "", ""),  # Moved.
        ("ok ok", "ok ok ok", "ok", "", ""),
    ],
)
def test_lines_are_classified(old, new, added, changed, removed):
    changes = compare_pages([build_page(old)], [build_page(new)])
    actual = changes.added, changes.changed, changes.removed
    assert [" ".join(line.text for line in lines) for lines in actual] == [added, changed, removed]
    assert bool(changes) == bool(added or changed or removed)


def test_missing_page_counts_as_empty():
    assert [line.text for line in compare_pages([], [build_page("a b")]).added] == ["a", "b"]
