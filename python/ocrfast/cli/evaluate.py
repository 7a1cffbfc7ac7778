"""Prints a model's error rates and most frequent confusions on transcribed images.

Each image NAME.png needs its transcript in NAME.gt.txt. Line breaks and runs of spaces count as one
space. Images that the model was taught are excluded, since they would bias the error rates.

examples:
  ocrfast evaluate lines/
  ocrfast evaluate lines/ -m book.safetensors --worst 5
"""

import argparse
from pathlib import Path

from ..correction.limits import validate_text
from ..images import iter_pages
from ..model import Model
from ..options import Layout
from ..reading import recognize
from ..teaching.error_counts import ErrorCounts
from ..teaching.line_crops import crop_lines, is_single_line
from ..teaching.sample import compute_sample_name
from ..teaching.transcripts import clean_transcript
from .labeled import (
    ErrorReporter,
    LabeledImage,
    add_common_arguments,
    find_labeled_images,
    show_progress,
)
from .outputs import write_stdout

MAX_TRANSCRIPT_LENGTH = 5_000_000  # Characters, for all the pages of one image file.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", type=Path, metavar="DIRECTORY", help="or an image, or answers.json")
    add_common_arguments(parser)
    add("--layout", choices=["auto", "line"], help="default: line for a single-line image")
    add("--confusions", type=int, default=10, metavar="N", help="list N confusions (default: 10)")
    add("--worst", type=int, default=0, metavar="N", help="list the N images with the most errors")
    add("--encoding", default="utf-8", help="encoding of the transcripts (default: utf-8)")


def run(options: argparse.Namespace) -> int:
    model, report_error, counts = Model.load(options.model), ErrorReporter(), ErrorCounts()
    images = [
        image
        for source in options.sources
        for image in find_labeled_images(source, options.encoding, report_error)
    ]
    taught_names = {sample.name for sample in model.samples}
    failures, excluded_count = [], 0
    for image in show_progress(images, options, "images"):
        try:
            validate_text("a transcript", image.text, MAX_TRANSCRIPT_LENGTH)
            truth = clean_transcript(image.text)
            recognized = _recognize_untaught(image, model, taught_names, options.layout)
        except (OSError, ValueError) as error:
            report_error(error, image.name)
            continue
        if recognized is None:
            excluded_count += 1
        elif error_count := counts.add_pair(truth, recognized):
            failures.append((error_count, image.name, truth, recognized))
    if not counts.image_count:
        cause = "every image was taught to this model" if excluded_count else "nothing to evaluate"
        raise ValueError(f"{', '.join(map(str, options.sources))}: {cause}")
    lines = _format_report(counts, excluded_count, max(options.confusions, 0))
    failures.sort(key=lambda failure: (-failure[0], failure[1:]))
    for error_count, name, truth, recognized in failures[: max(options.worst, 0)]:
        lines += ["", f"{name}: {error_count} wrong", f"  truth  {truth}", f"  read   {recognized}"]
    write_stdout("\n".join([*lines, ""]).encode(errors="backslashreplace"))
    return int(report_error.count > 0)


def _recognize_untaught(
    image: LabeledImage, model: Model, taught_names: set[str], layout: Layout | None
) -> str | None:
    """Return the recognized text, or None if the image or one of its lines was taught."""
    texts = []
    for page in iter_pages(image.image):
        single_line = len(image.text.strip().splitlines()) == 1 and is_single_line(page.pixels)
        crops = crop_lines(model.native, page.pixels, single_line) if taught_names else []
        if any(compute_sample_name([crop.pixels]) in taught_names for crop in crops):
            return None
        page_layout = layout or ("line" if single_line else "auto")
        texts.append(recognize(page, model=model, layout=page_layout).text)
    return clean_transcript(" ".join(texts))


def _format_report(counts: ErrorCounts, excluded_count: int, max_confusions: int) -> list[str]:
    rates = [
        ("character error", counts.char_errors, counts.char_count),
        ("word error", counts.word_errors, counts.word_count),
        ("images with errors", counts.image_errors, counts.image_count),
    ]
    lines = [
        f"{name:18} {errors / max(total, 1):7.2%}  ({errors} of {total})"
        for name, errors, total in rates
    ]
    if excluded_count:
        lines.append(f"excluded as taught {excluded_count:7}")
    if confusions := counts.confusions.most_common(max_confusions):
        lines += ["", "count  truth → read"]
        lines += [f"{count:5}  {truth!r} → {read!r}" for (truth, read), count in confusions]
    return lines
