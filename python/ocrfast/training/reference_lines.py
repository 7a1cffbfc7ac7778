"""Renders models/reference-lines.safetensors: lines in many fonts that teaching must not affect."""

import argparse
import itertools
import random
from pathlib import Path

from ..teaching.reference_lines import save_reference_lines
from .recipes import build_print_recipe
from .synthesis.resources import Resources

_LINE_COUNT = 300
_MAX_COLUMN_COUNT = 256
_MIN_LABEL_COUNT = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="as in `ocrfast train`")
    parser.add_argument("output", type=Path)
    parser.add_argument("--packages", type=Path, default=Path("/"), help="as in `ocrfast train`")
    arguments = parser.parse_args()
    recipe = build_print_recipe(Resources(arguments.data, arguments.packages))
    samples = recipe.create_sample_source().iter_samples(random.Random("reference"))
    lines = (s.columns[:_MAX_COLUMN_COUNT] for s in samples if len(s.labels) >= _MIN_LABEL_COUNT)
    save_reference_lines(arguments.output, list(itertools.islice(lines, _LINE_COUNT)))


if __name__ == "__main__":
    main()
