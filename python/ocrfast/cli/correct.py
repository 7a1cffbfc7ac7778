"""Corrects misrecognized, split and merged words in text from any OCR engine.

Case, punctuation, line breaks, markup, quantities, codes and the encoding are preserved.
"""

import argparse

from . import escape_control_chars
from .text_files import (
    add_text_arguments,
    load_or_fit_corrector,
    read_input,
    validate_output_paths,
    write_output,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_text_arguments(parser)
    parser.add_argument(
        "--pair",
        nargs=2,
        action="append",
        default=[],
        metavar=("OCR", "TRUE"),
        help="learn the engine's confusions from its output and the true text; may be repeated",
    )
    parser.add_argument(
        "--diff",
        action="store_true",
        help="write the changed lines as a unified diff, not the text",
    )


def run(options: argparse.Namespace) -> int:
    if options.pair and options.corrector:
        raise ValueError("--pair fits a new corrector, so it cannot be used with --corrector")
    validate_output_paths(options, inputs=[path for pair in options.pair for path in pair])
    text = read_input(options.file, options.encoding)
    pairs = [
        (read_input(ocr_path, options.encoding), read_input(truth_path, options.encoding))
        for ocr_path, truth_path in options.pair
    ]
    corrector = load_or_fit_corrector(options, pairs)
    corrected = corrector.correct(text)
    write_output(
        _format_diff(text, corrected, options.file) if options.diff else corrected, options
    )
    if options.save:
        corrector.save(options.save)
    return 0


def _format_diff(text: str, corrected: str, file_name: str) -> str:
    """Correction keeps every line break, so the lines correspond and need no alignment."""
    old_lines, new_lines = text.split("\n"), corrected.split("\n")
    hunks = []
    for number, (old, new) in enumerate(zip(old_lines, new_lines, strict=True), 1):
        if old != new:
            ending = "\n\\ No newline at end of file\n" if number == len(old_lines) else "\n"
            hunks.append(f"@@ -{number} +{number} @@\n-{old}{ending}+{new}{ending}")
    name = escape_control_chars(file_name)
    return "".join([f"--- {name}\n+++ {name}\n", *hunks]) if hunks else ""
