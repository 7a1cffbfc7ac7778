"""Teaches a model from transcribed lines or a font, and saves it.

A SOURCE is the answers.json of a review page; an image NAME.png with its transcript in NAME.gt.txt,
or a directory of these; a TTF or OTF font; or another model file, whose samples are taught again.

examples:
  ocrfast teach answers.json -o book.safetensors
  ocrfast teach lines/ -m book.safetensors -o book.safetensors --tune
  ocrfast teach Pixel.ttf -o game.safetensors
  ocrfast teach -m book.safetensors --list
  ocrfast teach -m book.safetensors --forget 3fa94c01b7e2 -o book.safetensors

The exit status is 1 if any line was rejected; the others are still taught.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from ..file_locks import lock_file
from ..images import iter_pages
from ..model import SHIPPED_MODELS, Model
from ..teaching.line_crops import pair_lines
from ..teaching.sample import Sample
from ..teaching.transcripts import split_transcript
from .labeled import (
    ErrorReporter,
    LabeledImage,
    add_common_arguments,
    find_labeled_images,
    show_progress,
)
from .outputs import write_stdout

_FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".woff", ".woff2")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="*", type=Path, metavar="SOURCE")
    add("-o", "--output", type=Path, help="the model file to write")
    add_common_arguments(parser)
    add("--tune", action="store_true", help="then train the whole encoder (needs the train extra)")
    add("--forget", action="append", default=[], metavar="NAME", help="first forget this sample")
    add("--list", action="store_true", help="print the name and text of each sample")
    add("--no-check", dest="check", action="store_false", help="teach mismatched transcripts too")
    add("--encoding", default="utf-8", help="of the transcripts (default: utf-8)")


def run(options: argparse.Namespace) -> int:
    has_changes = bool(options.sources or options.forget or options.tune)
    if not has_changes and not options.list:
        raise ValueError("specify a SOURCE to teach, or --forget, --tune or --list")
    if not has_changes:
        return _update_model(options, has_changes)
    if options.output is None:
        raise ValueError("specify the model file to write with -o")
    # The lock precedes loading, so that a concurrent run's samples are part of the initial model.
    message = f"ocrfast: waiting for another run that writes {options.output}"
    with lock_file(options.output, on_wait=lambda: print(message, file=sys.stderr, flush=True)):
        return _update_model(options, has_changes)


def _update_model(options: argparse.Namespace, has_changes: bool) -> int:
    initial_model, reporter = Model.load(options.model), ErrorReporter()
    if has_changes:
        _check_output_path(options, initial_model)
    model = initial_model.forget(options.forget)
    for source in options.sources:
        model = _teach_source(model, source, options, reporter)
    if reporter.count and set(model.samples) == set(initial_model.samples):
        raise ValueError("nothing was taught, so no model was written")
    if has_changes:
        if options.tune:
            model = _tune_model(model, options)
        model.save(options.output)
        summary = f"{len(set(model.samples) - set(initial_model.samples))} new"
        if reporter.count:
            summary += f", {reporter.count} rejected"
        print(f"{options.output}: {len(model.samples)} samples ({summary})", flush=True)
    for sample in model.samples if options.list else ():
        content = f"font: {sample.font}" if sample.font else sample.text
        write_stdout(f"{sample.name}  {content}\n".encode())
    return int(reporter.count > 0)


def _check_output_path(options: argparse.Namespace, initial_model: Model) -> None:
    """An existing file may be replaced only by a model that starts from all of its samples."""
    output: Path = options.output
    if not output.exists():
        return
    try:
        existing_model = Model.load(output)
    except ValueError as error:
        raise ValueError(f"{output} exists and is not a model; choose another -o") from error
    inputs = [*options.sources, *([] if options.model in SHIPPED_MODELS else [Path(options.model)])]
    if any(path.exists() and output.samefile(path) for path in inputs):
        return
    if not existing_model.samples and not _have_same_base(existing_model, initial_model):
        raise ValueError(
            f"{output} has its own weights or lexicon: add -m {output} to teach it, or choose "
            "another -o"
        )
    if set(existing_model.samples) - set(initial_model.samples):
        raise ValueError(
            f"{output} already has {len(existing_model.samples)} samples: add -m {output} to "
            "continue teaching it, or choose another -o"
        )


def _have_same_base(first: Model, second: Model) -> bool:
    return first.base_arrays.keys() == second.base_arrays.keys() and all(
        np.array_equal(array, second.base_arrays[name]) for name, array in first.base_arrays.items()
    )


def _teach_source(
    model: Model, source: Path, options: argparse.Namespace, reporter: ErrorReporter
) -> Model:
    if source.suffix.lower() in _FONT_SUFFIXES:
        return model.teach_font(source)
    if source.suffix.lower() == ".safetensors":
        for sample in show_progress(list(Model.load(source).samples), options, "samples"):
            model = model.teach(sample)
        return model
    lines = find_labeled_images(source, options.encoding, reporter)
    outdated = {line.name: _find_outdated_samples(line, model) for line in lines}
    model = model.forget(sample for samples in outdated.values() for sample in samples)
    for line in show_progress(lines, options, "lines"):
        try:
            model = model.teach(line.image, line.text, check=options.check)
        except (OSError, ValueError) as error:
            reporter(error, line.name)
            # If a correction is rejected, the earlier transcript is restored.
            names = {sample.name for sample in model.samples}
            for sample in outdated[line.name]:
                model = model if sample.name in names else model.teach(sample)
    return model


def _find_outdated_samples(line: LabeledImage, model: Model) -> list[Sample]:
    state = model.teaching_state
    if not state.memory_samples:
        return []
    try:
        pages = [page.pixels for page in iter_pages(line.image)]
        pairs = pair_lines(state.native, pages, split_transcript(line.text))
    except OSError, ValueError:  # Teaching the line will report the error.
        return []
    return state.find_outdated_samples(pairs)


def _tune_model(model: Model, options: argparse.Namespace) -> Model:
    try:
        return model.tune(progress=not options.quiet)
    except ModuleNotFoundError as error:
        raise ValueError(str(error)) from error
