"""Fills the gaps of a transcription: • in plain text, or <gap> in TEI XML.

Supplied characters are written in [brackets] or inside <supplied>, and nothing else changes.
Unfilled gaps are listed on standard error.
"""

import argparse
import itertools
import sys
from pathlib import Path

from ..correction.documents import PlainDocument
from ..correction.filling import DEFAULT_THRESHOLD
from ..correction.review import GapReview
from ..validation import validate_integer
from .text_files import (
    add_text_arguments,
    load_or_fit_corrector,
    read_document,
    validate_output_paths,
    write_output,
)


class _ReviewStoppedError(Exception):
    """The user entered q, or standard input ended."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_text_arguments(parser)
    parser.add_argument(
        "--threshold",
        type=float,
        default=DEFAULT_THRESHOLD,
        help="minimum probability for filling a gap automatically (default: %(default)s)",
    )
    parser.add_argument("--ask", action="store_true", help="prompt for the most uncertain gaps")
    parser.add_argument("--limit", type=int, metavar="N", help="prompt for at most N gaps")
    parser.add_argument(
        "--answers",
        metavar="FILE",
        help="file that stores the answers between runs (default: INPUT.answers.jsonl)",
    )


def run(options: argparse.Namespace) -> int:
    if options.ask and options.file == "-":
        raise ValueError("--ask reads answers from standard input, so the document must be a file")
    if options.limit is not None:
        validate_integer("--limit", options.limit, 0)
    log_path = options.answers or (None if options.file == "-" else f"{options.file}.answers.jsonl")
    validate_output_paths(options, outputs=[log_path])
    document = read_document(options.file, options.encoding)
    corrector = load_or_fit_corrector(options)
    review = GapReview(corrector, document, options.threshold, Path(log_path) if log_path else None)
    for warning in review.warnings:
        _print_message(f"ocrfast: {warning}")
    questions = review.iter_questions(lambda index: _prompt_for_answer(review, index))
    try:
        for _ in itertools.islice(questions, options.limit if options.ask else 0):
            pass
    except _ReviewStoppedError, KeyboardInterrupt:
        _print_message("")

    supplied = review.collect_supplied_text()
    errors = "strict" if isinstance(document, PlainDocument) else "xmlcharrefreplace"
    write_output(document.apply_completions(supplied), options, errors)
    if options.save:
        review.build_corrector().save(options.save)
    unfilled = review.list_unfilled_gaps()
    for gap in unfilled:
        suggestions = ", ".join(f"{c.word} {c.probability:.2f}" for c in gap.completions[:3])
        _print_message(f"{options.file}:{gap.line_number}: {gap.text}\t{suggestions}".rstrip())
    _print_message(f"{len(supplied)} filled, {len(unfilled)} left for review")
    return 0


def _prompt_for_answer(review: GapReview, index: int) -> None:
    context, completions = review.get_context(index), review.get_completions(index)
    _print_message(f"\n{context.left} >>{context.word}<< {context.right}")
    for number, completion in enumerate(completions, 1):
        _print_message(f"  {number}  {completion.word}")
    while True:
        _print_message("A number or the whole word; Enter skips, q stops: ", end="")
        line = sys.stdin.readline()
        answer = line.strip()
        if not line or answer == "q":
            raise _ReviewStoppedError
        answer = {str(n): c.word for n, c in enumerate(completions, 1)}.get(answer, answer)
        if not answer or review.record_answer(index, answer):
            return
        _print_message(f"{answer!r} does not match the visible characters of {context.word}.")


def _print_message(text: str, end: str = "\n") -> None:
    # Control characters in the document must not reach the terminal.
    sanitized = "".join(c if c.isprintable() or c in "\n\t" else "\ufffd" for c in text)
    print(sanitized, end=end, file=sys.stderr, flush=True)
