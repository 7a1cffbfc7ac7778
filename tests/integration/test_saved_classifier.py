"""A classifier file in format version 1 still loads and gives the results recorded with it."""

from pathlib import Path

import numpy as np
import pytest

from ocrfast import GlyphClassifier
from support.glyph_pages import crop_boxes

DATA_DIRECTORY = Path(__file__).parents[1] / "data"

# Loading refits the classifier in float32, and the rounding depends on the BLAS kernel.
TOLERANCE = 1e-3


@pytest.fixture(scope="module")
def classifier():
    return GlyphClassifier.load(DATA_DIRECTORY / "classifier-version-1.safetensors")


@pytest.fixture(scope="module")
def expected():
    with np.load(DATA_DIRECTORY / "classifier-version-1-expected.npz") as arrays:
        return dict(arrays)


def test_parameters_and_classes(classifier, expected):
    assert classifier.get_params() == GlyphClassifier("lda", 12).get_params()
    assert classifier.classes_.tolist() == expected["classes"].tolist()


def test_probabilities(classifier, expected):
    probabilities = classifier.predict_proba(crop_boxes(expected["page"], expected["boxes"]))
    np.testing.assert_allclose(probabilities, expected["probabilities"], rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize(("correct", "prefix"), [(True, ""), (False, "uncorrected_")])
def test_read(classifier, expected, correct, prefix):
    result = classifier.read(expected["page"], expected["boxes"], correct=correct)
    assert expected["text"] != expected["uncorrected_text"]
    assert result.text == expected[f"{prefix}text"]
    assert [list(char.box) for char in result.chars] == expected["boxes"].tolist()


@pytest.mark.parametrize(("correct", "prefix"), [(True, ""), (False, "uncorrected_")])
def test_char_confidences(classifier, expected, correct, prefix):
    chars = classifier.read(expected["page"], expected["boxes"], correct=correct).chars
    confidences = [char.confidence for char in chars]
    assert confidences == pytest.approx(expected[f"{prefix}char_confidences"], abs=TOLERANCE)


def test_word_confidences(classifier, expected):
    words = classifier.read(expected["page"], expected["boxes"]).words
    confidences = [word.confidence for word in words]
    assert confidences == pytest.approx(expected["word_confidences"], abs=TOLERANCE)
