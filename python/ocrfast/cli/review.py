"""Writes a page for correcting the lines that would improve the model most.

Open it in a browser, correct the lines, export the answers, and pass them to `ocrfast teach`.

examples:
  ocrfast review scans/
  ocrfast review scans/ -m book.safetensors -n 10 -o round2.html
"""

import argparse
import shlex
from collections import Counter
from pathlib import Path

from ..files import write_atomically
from ..line_selection import iter_candidates, select_lines
from ..model import SHIPPED_MODELS, Model
from ..teaching.review import render_review_page
from ..validation import validate_integer
from .labeled import ErrorReporter, add_common_arguments, show_progress
from .outputs import list_image_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="IMAGES", help="lines, pages or directories")
    add("-o", "--output", type=Path, default=Path("review.html"), help="default: review.html")
    add("-n", "--count", type=int, default=20, help="the number of lines to select (default: 20)")
    add("--layout", choices=["auto", "line"], default="auto", help="line: each image is one line")
    add_common_arguments(parser)


def run(options: argparse.Namespace) -> int:
    validate_integer("--count", options.count, 1)
    if options.output.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--output must end in .html, but is {options.output}")
    model, reporter = Model.load(options.model), ErrorReporter()
    images = show_progress(list_image_files(options.inputs, None, reporter), options, "files")
    candidates = list(iter_candidates(images, model, options.layout == "line", reporter))
    if not candidates:
        raise ValueError("there is no line to review: the images contain no untaught line")
    lines = select_lines(candidates, model, options.count)
    html = render_review_page(
        lines, _list_special_characters(model), _format_teach_command(options.model)
    )
    write_atomically(options.output, html.encode())
    print(f"{options.output}: {len(lines)} of {len(candidates)} lines to review")
    return int(reporter.count > 0)


def _format_teach_command(model: str) -> str:
    """Returns the command that adds the exported answers to `model`."""
    model = f"./{model}" if model.startswith("-") else model
    arguments = [] if model == "print" else ["-m", model]
    output = "taught.safetensors" if model in SHIPPED_MODELS else model
    return shlex.join(["ocrfast", "teach", "answers.json", *arguments, "-o", output])


def _list_special_characters(model: Model) -> str:
    """Returns the non-ASCII characters of the taught lines, the most frequent first."""
    text = "".join(sample.text for sample in model.samples if not sample.font)
    counts = Counter(character for character in text if not character.isascii())
    return "".join(sorted(counts, key=lambda character: (-counts[character], character)))
