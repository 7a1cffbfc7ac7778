"""Markdown tables, in the format of docs/benchmarks."""

from collections.abc import Iterable, Sequence


def format_duration(seconds: float) -> str:
    """Formats a duration in µs, ms or s."""
    if seconds < 0.001:
        return f"{1e6 * seconds:.0f} µs"
    if seconds < 1:
        return f"{1000 * seconds:.{int(seconds < 0.1)}f} ms"
    return f"{seconds:.2f} s"


def format_cell(value: object) -> str:
    """Formats a float with two decimals, or with two significant digits if it is below 0.1."""
    if not isinstance(value, float):
        return str(value)
    return f"{value:.2g}" if 0 < abs(value) < 0.1 else f"{value:.2f}"


def format_row(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(format_cell, cells))} |"


def format_header(header: Sequence[object]) -> str:
    return f"{format_row(header)}\n{format_row(['---'] * len(header))}"


def format_table(header: Sequence[object], rows: Iterable[Iterable[object]]) -> str:
    return "\n".join([format_header(header), *map(format_row, rows)]) + "\n"


def print_header(header: Sequence[object]) -> None:
    print(format_header(header), flush=True)


def print_row(cells: Iterable[object]) -> None:
    print(format_row(cells), flush=True)


def print_table(header: Sequence[object], rows: Iterable[Iterable[object]]) -> None:
    """Prints each row as soon as `rows` yields it, and then an empty line."""
    print_header(header)
    for row in rows:
        print_row(row)
    print(flush=True)
