"""Handwritten digits, recognized by the shipped model and by glyph classification.

python -m bench.accuracy.digits [MODEL]
"""

import re
import sys

import numpy as np

import ocrfast
from bench.common.glyph_sets import load_mnist, load_usps
from bench.common.loading import get_data_path, load_pixels
from bench.common.tables import print_table
from bench.common.timing import time_call

MAX_CLASSIFIER_IMAGES = 2007  # The size of the USPS test set.


def load_digit_strings(prefix):
    paths = sorted(get_data_path("digit-strings").glob(f"{prefix}_*.jpg"))
    truths = [path.with_suffix(".gt.txt").read_text().strip() for path in paths]
    return [load_pixels(path, "L") for path in paths], truths


def compose_amounts(row_count):
    """Returns sheets of amounts such as -12.50, composed of MNIST test digits, and their texts."""
    images, labels = load_mnist("t10k")
    point, minus = np.zeros((28, 3), np.uint8), np.zeros((28, 10), np.uint8)
    point[21:24], minus[13:15] = 255, 255
    rng, sheets, truths = np.random.default_rng(0), [], []
    for _ in range(600 // row_count):
        sheet, lines = np.zeros((48 * row_count + 16, 240), np.uint8), []
        for top in range(16, 48 * row_count, 48):
            indices = rng.choice(len(labels), rng.integers(3, 7))
            glyphs = [(str(labels[i]), images[i][:, images[i].any(axis=0)]) for i in indices]
            glyphs.insert(-2, (".", point))
            if rng.random() < 0.3:
                glyphs.insert(0, ("-", minus))
            left = 16
            for _, pixels in glyphs:
                sheet[top : top + 28, left : left + pixels.shape[1]] = pixels
                left += pixels.shape[1] + rng.integers(1, 7)
            lines.append("".join(character for character, _ in glyphs))
        sheets.append(255 - sheet)
        truths.append("\n".join(lines))
    return sheets, truths


def measure_recognizer(recognize_text, images, truths, scores_punctuation):
    """Returns the percentage of exactly correct lines, and the calls per second."""
    texts, seconds = time_call(lambda: [recognize_text(image) for image in images])
    is_correct = []
    for text, truth in zip(texts, map(str, truths), strict=True):
        lines = text.split("\n") if scores_punctuation else [re.sub(r"\D", "", text)]
        lines, expected = [line for line in lines if line], truth.split("\n")
        is_correct += [
            len(lines) == len(expected) and lines[i] == line for i, line in enumerate(expected)
        ]
    return [100 * float(np.mean(is_correct)), f"{len(images) / seconds:,.0f}"]


def main():
    model = ocrfast.Model.load(sys.argv[1] if sys.argv[1:] else "handwritten-digits")
    classifier = ocrfast.GlyphClassifier("gradient", max_per_class=2000).fit(*load_mnist("train"))

    def recognize_with_model(image):
        return ocrfast.recognize(image, model=model).text

    def recognize_with_classifier(image):
        return classifier.read(image, ocrfast.find_glyphs(image), correct=False).text

    data_sets = {
        "MNIST test": (*load_mnist("t10k"), True),
        "USPS test": (*load_usps(), True),
        "bank checks": (*load_digit_strings("car"), False),
        "parish registers": (*load_digit_strings("parish"), False),
        "amounts": (*compose_amounts(1), True),
        "amounts, six per sheet": (*compose_amounts(6), True),
    }
    rows = []
    for name, (images, truths, scores_punctuation) in data_sets.items():
        row = [name, len(images)]
        row += measure_recognizer(recognize_with_model, images, truths, scores_punctuation)
        if "amounts" not in name:
            subset = images[:MAX_CLASSIFIER_IMAGES], truths[:MAX_CLASSIFIER_IMAGES]
            row += measure_recognizer(recognize_with_classifier, *subset, scores_punctuation)
        rows.append(row)
    print_table(["Set", "Images", "% correct", "Calls/s", "Classifier: % correct", "Calls/s"], rows)


if __name__ == "__main__":
    main()
