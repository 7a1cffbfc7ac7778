"""Counts the codes, names and foreign words that the default correction of `recognize` fixes and
breaks, compared with `correct=False`. Each is rendered alone, in a random font and size.

    python -m bench.accuracy.codes_and_names

Needs the `train` extra, the training fonts and OCRFAST_DATA.
"""

import argparse
import random
import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

import ocrfast
from bench.common.loading import get_data_path
from bench.common.tables import print_table
from ocrfast.training.synthesis.fonts import FontLibrary
from ocrfast.training.synthesis.resources import Resources

FONT_SIZES = (12, 14, 16, 20, 24, 28, 40)
MARGIN = 8
LANGUAGES = ("da", "de", "es", "fi", "fr", "it", "nl", "pt", "sv")

# In a template, A is a random capital, 9 a digit, X either, and x a hexadecimal digit.
PLACEHOLDERS = {
    "A": string.ascii_uppercase,
    "9": string.digits,
    "X": string.ascii_uppercase + string.digits,
    "x": "0123456789abcdef",
}
CODE_TEMPLATES = {
    "postcodes": ("AA9 9AA", "AA99 9AA", "A9 9AA", "AA9A 9AA", "A9A 9A9", "9999 AA"),
    "serial numbers": ("XXXXXXXXXX", "XXXX-XXXX-XXXX", "AA-99999A", "AAA9999999", "XXXXXX"),
    "hashes": ("x" * 7, "x" * 12, "x" * 32, "xxxxxxxx-xxxx-xxxx"),
}
IBAN_TEMPLATES = {
    "DE": "9" * 18,
    "GB": "AAAA" + "9" * 14,
    "NL": "AAAA" + "9" * 10,
    "FR": "9" * 18 + "X9999",
    "IT": "A" + "9" * 22,
}


class Sample(NamedTuple):
    category: str
    text: str
    font_path: str
    pixels: NDArray[np.uint8]


def fill_template(template: str, rng: random.Random) -> str:
    return "".join(rng.choice(PLACEHOLDERS.get(symbol, symbol)) for symbol in template)


def generate_code(templates: tuple[str, ...], rng: random.Random) -> str:
    return fill_template(rng.choice(templates), rng)


def generate_iban(rng: random.Random) -> str:
    country, template = rng.choice(list(IBAN_TEMPLATES.items()))
    return " ".join(re.findall(".{1,4}", country + fill_template("99" + template, rng)))


def sample_words(vocabularies: list[list[str]], rng: random.Random) -> str:
    """Returns one or two distinct words of one vocabulary. Rare words are as likely as others."""
    return " ".join(rng.sample(rng.choice(vocabularies), rng.randint(1, 2)))


def build_generators(resources: Resources) -> dict[str, Callable[[random.Random], str]]:
    names: set[str] = set()
    words = []
    for language in LANGUAGES:
        [text] = resources.read_prose(f"prose-world/{language}.txt.gz").values()
        words.append(sorted(set(re.findall(r"\b[a-zà-öø-ÿ]{3,14}\b", text))))
        if language != "de":  # German capitalizes every noun.
            names.update(re.findall(r"(?<=[a-z] )[A-Z][a-zà-öø-ÿ]{2,13}\b", text))
    return {name: partial(generate_code, forms) for name, forms in CODE_TEMPLATES.items()} | {
        "IBANs": generate_iban,
        "names": partial(sample_words, [sorted(names)]),
        "foreign words": partial(sample_words, words),
    }


def draw_text(text: str, font: ImageFont.FreeTypeFont) -> NDArray[np.uint8]:
    left, top, right, bottom = map(int, font.getbbox(text))
    image = Image.new("L", (right - left + 2 * MARGIN, bottom - top + 2 * MARGIN), 255)
    ImageDraw.Draw(image).text((MARGIN - left, MARGIN - top), text, font=font, fill=0)
    return np.asarray(image)


def iter_samples(resources: Resources, count: int, seed: int) -> Iterator[Sample]:
    rng = random.Random(seed)
    families = [
        fonts
        for is_held_out in (False, True)
        for fonts in FontLibrary(resources, is_held_out)
        .get_script_fonts("western")
        .outline.families.values()
    ]
    generators = list(build_generators(resources).items())
    for index in range(count):
        category, generate_text = generators[index % len(generators)]
        fonts = rng.choice(families)
        [font] = rng.choices(fonts, [font.sampling_weight for font in fonts])
        face = ImageFont.truetype(font.path, rng.choice(FONT_SIZES), font.face_index)
        text = generate_text(rng)
        yield Sample(category, text, font.path, draw_text(text, face))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--package-root", type=Path, default=Path("/"), help="contains usr/share")
    parser.add_argument("--verbose", action="store_true", help="list the broken samples")
    options = parser.parse_args()

    resources = Resources(get_data_path(), options.package_root)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    font_paths = set()
    for category, text, font_path, pixels in iter_samples(resources, options.count, options.seed):
        uncorrected = ocrfast.recognize(pixels, correct=False).text
        corrected = ocrfast.recognize(pixels).text
        is_broken = uncorrected == text != corrected
        counts[category].update(
            samples=1,
            fixed=uncorrected != text == corrected,
            broken=is_broken,
            wrong=corrected != text,
        )
        font_paths.add(font_path)
        if is_broken and options.verbose:
            print(f"{text} -> {corrected} ({Path(font_path).name})")
    counts["all"] = sum(counts.values(), Counter())
    columns = ("samples", "fixed", "broken", "wrong")
    print(f"{len(font_paths)} fonts")
    print_table(
        ["category", *columns],
        ([category, *(int(row[column]) for column in columns)] for category, row in counts.items()),
    )


if __name__ == "__main__":
    main()
