"""Lists the rendered failure cases that ocrfast does not get exactly right, ignoring blank lines.

    python -m bench.accuracy.user_cases

Needs OCRFAST_DATA. The exit status is 1 if any case fails.
"""

import json
from collections.abc import Iterator
from typing import NamedTuple

import ocrfast
from bench.common.loading import get_data_path


class CaseResult(NamedTuple):
    name: str
    actual: object
    expected: object


def run_cases() -> Iterator[CaseResult]:
    for index_path in sorted(get_data_path().glob("user-cases*/*.json")):
        for case in json.loads(index_path.read_text("utf-8")):
            path = index_path.with_name(case["file"])
            if "template" in case:
                boxes = ocrfast.locate(path, index_path.with_name(case["template"]))
                yield CaseResult(path.stem, [list(box) for box in boxes], case["boxes"])
            else:
                lines = ocrfast.recognize(path, **case["options"]).text.splitlines()
                yield CaseResult(path.stem, list(filter(None, lines)), case["text"].splitlines())


def main() -> int:
    results = list(run_cases())
    failures = [result for result in results if result.actual != result.expected]
    for name, actual, expected in failures:
        print(f"{name}\n  actual   {actual}\n  expected {expected}")
    print(f"{len(results) - len(failures)} passed, {len(failures)} failed")
    return int(bool(failures))


if __name__ == "__main__":
    raise SystemExit(main())
