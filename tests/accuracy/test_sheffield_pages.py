import importlib

import numpy as np
import pytest

from ocrfast import GlyphClassifier


@pytest.mark.usefixtures("data_directory")
@pytest.mark.parametrize(
    ("n_features", "min_accuracies"),
    [(10, [98, 99, 98, 92, 86, 77]), (40, [98.3, 99.4, 99, 96, 92, 86])],
)
def test_accuracy_on_increasingly_noisy_pages(
    repository_root, monkeypatch, n_features, min_accuracies
):
    monkeypatch.syspath_prepend(repository_root)
    glyph_sets = importlib.import_module("bench.common.glyph_sets")
    training_set = glyph_sets.load_sheffield_crops("train", range(1, 10))
    classifier = GlyphClassifier("lda", n_features).fit(*training_set)
    for page_number, min_percent in enumerate(min_accuracies, 1):
        page, boxes, labels = glyph_sets.load_sheffield_page("dev", page_number)
        predicted = np.array([char.text for char in classifier.read(page, boxes).chars])
        assert 100 * np.mean(predicted == labels) >= min_percent
