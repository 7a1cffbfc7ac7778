"""The classic studies of glyph matching, as tables and plots:

python -m bench.accuracy.classic_studies [OUTPUT_DIRECTORY]

The plots go to docs/images by default.
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from bench.common.glyph_sets import load_mnist, load_sheffield_crops, load_sheffield_page, load_usps
from bench.common.loading import REPOSITORY_ROOT
from bench.common.tables import print_table
from ocrfast import GlyphClassifier

PAGES = range(1, 7)
NEIGHBOR_COUNTS = (1, 5, 15, 50, 150)
PER_CLASS_COUNTS = (1, 3, 10, 30, 100, 300, 1000)

CLASSIC = {"k": 5, "adapt": False}
FEATURES = {
    "PCA, leading 10, 5-NN": {"features": "pca", "n_features": 10, **CLASSIC},
    "PCA, 10 of 20 by divergence, 5-NN": {
        "features": "pca",
        "n_features": 10,
        "pool": 20,
        **CLASSIC,
    },
    "pixels, 5-NN": {"features": "pixels", **CLASSIC},
    "PCA 10, adapted": {"features": "pca", "n_features": 10},
    "pixels, adapted": {"features": "pixels"},
    "FFT, adapted": {"features": "fft"},
    "gradient, adapted": {"features": "gradient"},
    "LDA 10, adapted": {"features": "lda", "n_features": 10},
    "LDA 40, adapted": {"features": "lda", "n_features": 40},
}
RULES = {
    "minimum MSE": {"features": "pixels", "rule": "nearest"},
    "minimum MSE, condensed": {"features": "pixels", "rule": "nearest", "selection": "condense"},
    "average MSE": {"features": "pixels", "rule": "average"},
    "minimum MSE, FFT": {"features": "fft", "rule": "nearest"},
    "average MSE, FFT": {"features": "fft", "rule": "average"},
    "matching pixels": {"features": "pixels", "rule": "matches"},
}


def report_scores(title, columns, scores, axes=None):
    rows = [[name, *(f"{100 * score:.1f}" for score in row)] for name, row in scores.items()]
    print_table([title, *columns], rows)
    if axes:
        for name, row in scores.items():
            axes.plot(list(map(str, columns)), 100 * np.array(row), marker=".", label=name)
        axes.set(title=title, ylabel="accuracy, %")
        axes.grid(alpha=0.3)
        axes.legend(fontsize=7)


def run_sheffield_study(left_axes, right_axes):
    training = load_sheffield_crops("train", range(1, 10))
    pages = [load_sheffield_crops("dev", [number]) for number in PAGES]

    def compute_scores(**parameters):
        classifier = GlyphClassifier(**parameters).fit(*training)
        return [classifier.score(*page) for page in pages]

    columns = [f"page {number}" for number in PAGES]
    by_k = {
        f"k = {k}": compute_scores(features="pca", n_features=10, k=k, adapt=False)
        for k in NEIGHBOR_COUNTS
    }
    report_scores("PCA 10 against k", columns, by_k, left_axes)
    report_scores(
        "Features", columns, {name: compute_scores(**p) for name, p in FEATURES.items()}, right_axes
    )

    def score_read(classifier, number):
        page, boxes, labels = load_sheffield_page("dev", number)
        return np.mean(
            np.array([char.text for char in classifier.read(page, boxes).chars]) == labels
        )

    fitted = {f"LDA {n}": GlyphClassifier("lda", n).fit(*training) for n in (10, 40)}
    report_scores(
        "read, with correction",
        columns,
        {name: [score_read(g, n) for n in PAGES] for name, g in fitted.items()},
    )


def run_digit_study(left_axes, right_axes):
    images, labels = load_mnist("train")
    tests = {"MNIST": load_mnist("t10k"), "USPS": load_usps()}

    def compute_scores(count, **parameters):
        classifier = GlyphClassifier(adapt=False, **parameters).fit(images[:count], labels[:count])
        return [classifier.score(*test) for test in tests.values()]

    # The studies compare cells without normalization, so the framing is "box".
    by_rule = {
        name: np.array(
            [compute_scores(15000, max_per_class=k, framing="box", **p) for k in PER_CLASS_COUNTS]
        )
        for name, p in RULES.items()
    }
    for column, (name, axes) in enumerate(zip(tests, (left_axes, right_axes), strict=True)):
        rows = {rule: table[:, column] for rule, table in by_rule.items()}
        report_scores(f"{name} against K", PER_CLASS_COUNTS, rows, axes)
        axes.set_xlabel("K, the stored MNIST digits of each class")
    full_set_scores = {
        name: compute_scores(None, features=name)
        for name in ("pixels", "fft", "pca", "lda", "gradient")
    }
    report_scores("All of MNIST, ink framing", list(tests), full_set_scores)


if __name__ == "__main__":
    directory = Path(sys.argv[1]) if sys.argv[1:] else REPOSITORY_ROOT / "docs/images"
    for name, study in {"sheffield": run_sheffield_study, "digits": run_digit_study}.items():
        figure = Figure(figsize=(11, 4.2), layout="constrained")
        study(*figure.subplots(1, 2))
        figure.savefig(directory / f"study-{name}.png", dpi=90)
