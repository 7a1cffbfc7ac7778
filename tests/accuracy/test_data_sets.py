"""Error-rate bounds on the benchmark sets, through the scorer in bench/."""

import json
import subprocess
import sys

import pytest

from support.results import recognize_lines

# In percent. Each leaves a margin over the figure in docs/benchmarks.
MAX_ERROR_PERCENT = {
    "lines": 0.5,
    "fields": 1.5,
    "books": 1.0,
    "columns": 1.5,
    "documents": 2.0,
    "typed": 3.5,
    "screens": 1.8,
    "shots": 1.5,
    "banners": 13.0,
    "receipts": 7.5,
    "forms": 10.0,
    "order": 1.0,
    "code": 8.0,
    "tables": 14.0,
}
MAX_FAILED_USER_CASES = 2


@pytest.mark.external
@pytest.mark.usefixtures("data_directory")
def test_error_rates_on_scans_and_screens(repository_root):
    command = [sys.executable, "-m", "bench.accuracy.score", *MAX_ERROR_PERCENT]
    output = subprocess.check_output(command, cwd=repository_root, text=True)

    rates = {row[0]: float(row[2].rstrip("%")) for row in map(str.split, output.splitlines())}

    assert rates.keys() == MAX_ERROR_PERCENT.keys()
    assert {name: rate for name, rate in rates.items() if rate > MAX_ERROR_PERCENT[name]} == {}


def test_user_cases(data_directory):
    directory = data_directory / "user-cases"
    cases = json.loads((directory / "cases.json").read_text("utf-8"))
    failures = {}
    for case in cases:
        lines = recognize_lines(directory / case["file"], **case["options"])
        if lines != case["text"].splitlines():
            failures[case["file"]] = lines
    assert len(cases) > 30
    assert len(failures) <= MAX_FAILED_USER_CASES, failures
