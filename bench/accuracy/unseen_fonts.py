"""Character error rate on rendered lines, in the training fonts and in the held-out fonts.

    python -m bench.accuracy.unseen_fonts

Needs the `train` extra, the training fonts and OCRFAST_DATA.
"""

import itertools
import random

from rapidfuzz.distance import Levenshtein

import ocrfast
from bench.common.loading import get_data_path
from ocrfast.training.synthesis.print_lines import Mixture, PrintLineRenderer
from ocrfast.training.synthesis.resources import Resources

LINE_COUNT = 3000


def measure_error_rate(render_lines: PrintLineRenderer) -> float:
    rng, error_count, char_count = random.Random("unseen fonts"), 0, 0
    for line in itertools.islice(render_lines(rng), LINE_COUNT):
        text = ocrfast.recognize(line.pixels, layout="line").text
        error_count += Levenshtein.distance(text, line.text)
        char_count += len(line.text)
    return error_count / char_count


def main() -> None:
    resources = Resources(get_data_path())
    for name, is_held_out in ("training fonts", False), ("held-out fonts", True):
        for style in "screen", "scan":
            mixture = Mixture(
                scripts={"ascii": 1, "western": 0.1}, styles={style: 1}, world_styles={style: 1}
            )
            error_rate = measure_error_rate(PrintLineRenderer(resources, mixture, is_held_out))
            print(f"{name}, {style}: {error_rate:.2%}")


if __name__ == "__main__":
    main()
