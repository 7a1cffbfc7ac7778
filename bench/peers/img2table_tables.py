"""Error rate and CPU time of img2table with Tesseract on the set `tables`.

    python3.14 -m bench.peers.img2table_tables $OCRFAST_DATA/tables --step 5

Needs Tesseract and `pip install "img2table>=2" rapidfuzz`. It does not import ocrfast, so it runs
on Python 3.14, for which img2table has a current release.
"""

import argparse
import functools
import json
import os
from pathlib import Path
from typing import Any

from img2table.document import Image
from img2table.ocr import TesseractOCR

from bench.accuracy.metrics import count_table_errors
from bench.common.timing import get_process_tree_time, time_call


def list_rows(table: Any) -> list[list[str]]:
    """A spanning cell repeats in each of its slots, but the metric expects it once."""
    seen_boxes = set()
    rows: list[list[str]] = []
    for cells in table.content.values():
        rows.append([])
        for cell in cells:
            box = cell.bbox.x1, cell.bbox.y1, cell.bbox.x2, cell.bbox.y2
            rows[-1].append("" if box in seen_boxes else cell.value or "")
            seen_boxes.add(box)
    return rows


def extract_tables(path: Path, ocr: TesseractOCR) -> str:
    tables = Image(str(path)).extract_tables(ocr=ocr, borderless_tables=True)
    return json.dumps([list_rows(table) for table in tables])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--step", type=int, default=1, help="score every STEP-th image")
    arguments = parser.parse_args()
    os.environ["OMP_THREAD_LIMIT"] = "1"
    ocr = TesseractOCR(n_threads=1, lang="eng")
    paths = sorted(arguments.directory.glob("*.png"))[:: arguments.step]
    error_count, total, seconds = 0, 0, 0.0
    for path in paths:
        call = functools.partial(extract_tables, path, ocr)
        tables, duration = time_call(call, clock=get_process_tree_time)
        count = count_table_errors(tables, path.with_suffix(".tables.json").read_text("utf-8"))
        error_count, total = error_count + count.errors, total + count.total
        seconds += duration
    print(f"img2table {error_count / total:.2%}, {1000 * seconds / len(paths):.0f} ms per image")


if __name__ == "__main__":
    main()
