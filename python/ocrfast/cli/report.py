"""The messages, closing summary and manifest of `ocrfast read`."""

import io
import json
import sys
from collections import Counter
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
lazy import csv

from ..files import write_atomically
from . import escape_control_chars, format_error
from .jobs import JobOutcome
lazy from ..formats.escaping import escape_formula

_STATUSES = ("read", "skipped", "blank", "doubtful", "failed", "pending")
_MIN_PAGE_CONFIDENCE = 0.8  # A page with a lower mean word confidence is doubtful.


@dataclass
class _Entry:
    """One row of the manifest. Pages are numbered from 1, as in messages and file names."""

    source: str
    status: str = "pending"
    pages: int | None = None
    words: int | None = None
    confidence: float | None = None
    blank_pages: list[int] = field(default_factory=list)
    doubtful_pages: list[int] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


class Report:
    """The status of each input of a run."""

    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}

    @property
    def has_failures(self) -> bool:
        return any(entry.errors for entry in self._entries.values())

    def add_listing_error(self, error: OSError) -> None:
        message = format_error(error)
        source = str(error.filename or message)
        self._entries[source] = _Entry(source, "failed", errors=[message])
        print_message(message)

    def add_pending(self, path: Path) -> None:
        self._entries[str(path)] = _Entry(str(path))

    def add_skipped(self, path: Path, outputs: list[Path]) -> None:
        self._entries[str(path)] = _Entry(str(path), "skipped", outputs=list(map(str, outputs)))

    def add_outcome(self, path: Path, outcome: JobOutcome, outputs: list[Path]) -> None:
        entry = _Entry(str(path), outputs=list(map(str, outputs)), errors=outcome.error_messages)
        if outcome.pages:
            entry.pages = outcome.page_count
            entry.words = sum(page.word_count for page in outcome.pages)
        if entry.words:
            confidence_sum = sum(page.word_count * page.confidence for page in outcome.pages)
            entry.confidence = round(confidence_sum / entry.words, 4)
        for page in outcome.pages:
            if not page.word_count:
                entry.blank_pages.append(page.page_index + 1)
            elif page.confidence < _MIN_PAGE_CONFIDENCE:
                entry.doubtful_pages.append(page.page_index + 1)
        if entry.errors:
            entry.status = "failed"
        elif entry.words == 0:
            entry.status = "blank"
        else:
            entry.status = "doubtful" if entry.doubtful_pages else "read"
        self._entries[entry.source] = entry

    def format_summary(self) -> str:
        counts = Counter(entry.status for entry in self._entries.values())
        parts = [f"{counts[status]:,} {status}" for status in _STATUSES if counts[status]]
        return f"{counts.total():,} input{'s' * (counts.total() != 1)}: {', '.join(parts)}"

    def write_manifest(self, path: Path) -> None:
        """Writes CSV or JSON Lines according to the suffix, and otherwise a JSON array."""
        rows = [asdict(entry) for entry in self._entries.values()]
        if path.suffix.lower() == ".csv":
            text = _format_csv(rows)
        else:
            lines = [json.dumps(row, ensure_ascii=False) for row in rows]
            is_json_lines = path.suffix.lower() in (".jsonl", ".ndjson")
            text = "\n".join([*lines, ""]) if is_json_lines else f"[\n{',\n'.join(lines)}\n]\n"
        write_atomically(path, text.encode(errors="backslashreplace"), durable=False)


def _format_csv(rows: list[dict[str, object]]) -> str:
    def format_cell(value: object) -> str:
        items = value if isinstance(value, list) else [] if value is None else [value]
        return "; ".join(escape_formula(str(item)) for item in items)

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(column.name for column in fields(_Entry))
    writer.writerows([format_cell(value) for value in row.values()] for row in rows)
    return text.getvalue()


def print_message(message: str) -> None:
    if sys.stderr:  # Otherwise, print would fall back to standard output.
        print(f"ocrfast: {escape_control_chars(message)}", file=sys.stderr)
