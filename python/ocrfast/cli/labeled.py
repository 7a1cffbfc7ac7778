"""The inputs and the error reporting that `review`, `teach` and `evaluate` share."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from ..files import read_text
from . import format_error
from .outputs import list_image_files
lazy from ..teaching.review import read_answers


class LabeledImage(NamedTuple):
    name: str
    image: Path | bytes
    text: str


class ErrorReporter:
    """Prints and counts the inputs that fail, so that a command can continue with the others."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: Exception, input_name: str = "") -> None:
        self.count += 1
        message = format_error(error)
        prefix = f"{input_name}: " if input_name and not message.startswith(input_name) else ""
        tqdm.write(f"ocrfast: {prefix}{message}", file=sys.stderr)


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-m", "--model", default="print", help="print (the default), handwritten-digits, or a file")
    add("-q", "--quiet", action="store_true", help="show no progress bar")


def show_progress[Item](
    items: list[Item], options: argparse.Namespace, unit: str
) -> Iterable[Item]:
    bar: Iterable[Item] = tqdm(items, unit=f" {unit}", delay=1, disable=options.quiet or None)
    return bar


def find_labeled_images(source: Path, encoding: str, reporter: ErrorReporter) -> list[LabeledImage]:
    """Returns the lines of an answers file, or the images that have a NAME.gt.txt beside them."""
    source.stat()
    if source.suffix.lower() == ".json" and not source.is_dir():
        return [LabeledImage(*answer) for answer in read_answers(source)]
    images = list_image_files([source], None, reporter)
    pairs = [(image, transcript) for image in images if (transcript := _find_transcript(image))]
    if images and not pairs:
        reporter(ValueError(f"{source}: no image NAME.png has a transcript NAME.gt.txt beside it"))
    elif skipped := len(images) - len(pairs):
        print(f"ocrfast: {source}: skipping {skipped} images with no .gt.txt", file=sys.stderr)
    labeled_images = []
    for image, transcript in pairs:
        try:
            labeled_images.append(LabeledImage(str(image), image, read_text(transcript, encoding)))
        except (OSError, ValueError) as error:
            reporter(error)
    return labeled_images


def _find_transcript(image: Path) -> Path | None:
    """OCRopus and its successors name the image NAME.bin.png or NAME.nrm.png."""
    stems = (image.stem, image.stem.removesuffix(".bin").removesuffix(".nrm"), image.name)
    paths = (image.with_name(f"{stem}.gt.txt") for stem in stems)
    return next((path for path in paths if path.is_file()), None)
