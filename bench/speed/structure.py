"""The cost of each structured output, and the fidelity of the searchable PDF.

    python -m bench.speed.structure --step 4 --ocrmypdf

Needs OCRFAST_DATA and the `pdf` extra. Poppler's `pdftotext` is used if it is installed, and
`--ocrmypdf` needs OCRmyPDF and Tesseract.
"""

import argparse
import functools
import operator
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pypdfium2

import ocrfast
from bench.accuracy.data_sets import list_samples, load_image
from bench.common.timing import get_process_tree_time, time_call

SET_NAMES = ("order", "tables", "code", "books", "screens")
OUTPUTS = frozendict(
    tables=operator.attrgetter("tables"),
    markdown=operator.methodcaller("to_markdown"),
    layout=operator.methodcaller("to_text", layout=True),
)


def measure_outputs(paths: list[Path]) -> str:
    seconds: Counter[str] = Counter()
    for path in [paths[0], *paths]:
        is_warm = bool(seconds)
        call = functools.partial(ocrfast.recognize, np.asarray(load_image(path)))
        result, duration = time_call(call)
        seconds["recognize"] += is_warm * duration
        for name, output in OUTPUTS.items():
            seconds[name] += is_warm * time_call(functools.partial(output, result))[1]
    shares = (f"{name} +{seconds[name] / seconds['recognize']:.1%}" for name in OUTPUTS)
    return f"recognize {1000 * seconds['recognize'] / len(paths):.1f} ms, {', '.join(shares)}"


def extract_texts(pdf: bytes) -> dict[str, str]:
    """PDFium replaces a line-end hyphen by U+FFFE. Poppler keeps it only in raw mode."""
    text = pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range()
    texts = {"PDFium": text.replace("\ufffe", "-\n")}
    if shutil.which("pdftotext"):
        command = ["pdftotext", "-raw", "-enc", "UTF-8", "-", "-"]
        texts["Poppler"] = subprocess.check_output(command, input=pdf).decode()
    return texts


def measure_pdf(paths: list[Path]) -> str:
    differences: Counter[str] = Counter()
    word_count, seconds = 0, 0.0
    ocrfast.recognize(paths[0]).to_pdf()
    for path in paths:
        result, recognize_seconds = time_call(functools.partial(ocrfast.recognize, path))
        pdf, pdf_seconds = time_call(result.to_pdf)
        seconds += recognize_seconds + pdf_seconds
        expected = Counter(result.text.split())
        word_count += expected.total()
        for name, text in extract_texts(pdf).items():
            actual = Counter(text.split())
            differences[name] += max((expected - actual).total(), (actual - expected).total())
    shares = (f"{name} {count / word_count:.2%}" for name, count in differences.items())
    return f"file to PDF {1000 * seconds / len(paths):.1f} ms; words changed: {', '.join(shares)}"


def measure_commands(path: Path) -> str:
    """Both include the start of their process."""
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory, "output.pdf")
        script = f"import ocrfast; ocrfast.recognize({str(path)!r}).to_pdf()"
        options = ["-q", "-j1", "-O0", "--output-type", "pdf", "--image-dpi", "300"]
        commands = {
            "ocrfast": ["-c", script],
            "OCRmyPDF": ["-m", "ocrmypdf", *options, path, output],
        }
        durations = {
            name: time_call(
                functools.partial(subprocess.run, [sys.executable, *arguments], check=True),
                clock=get_process_tree_time,
            )[1]
            for name, arguments in commands.items()
        }
    return ", ".join(f"{name} {seconds:.2f} s" for name, seconds in durations.items())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--step", type=int, default=1, help="use every STEP-th image")
    parser.add_argument("--ocrmypdf", action="store_true", help="also time OCRmyPDF on a book page")
    arguments = parser.parse_args()
    for name in SET_NAMES:
        paths = [sample.path for sample in list_samples(name)[:: arguments.step]]
        print(f"{name:8} {measure_outputs(paths)}\n{'':8} {measure_pdf(paths)}", flush=True)
    if arguments.ocrmypdf:
        print("process ", measure_commands(list_samples("books")[0].path))


if __name__ == "__main__":
    main()
