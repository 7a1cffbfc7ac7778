"""The estimators of the corrector, without the shipped English model."""

import numpy as np
import pytest

from ocrfast.correction import ngrams
from ocrfast.correction.classifier import FEATURE_NAMES, CompletionClassifier
from ocrfast.correction.error_model import build_default_error_model, fit_error_model
from ocrfast.logistic import sigmoid


def test_sigmoid_matches_its_definition_for_scalars_and_arrays():
    logits = np.array([-3, 0, 0.5])

    assert sigmoid(logits) == pytest.approx(1 / (1 + np.exp(-logits)))
    assert [sigmoid(logit) for logit in logits.tolist()] == pytest.approx(sigmoid(logits))
    assert (sigmoid(-1e6), sigmoid(1e6)) == (0, 1)


def test_classifier_recovers_the_weights_that_generated_its_labels():
    rng = np.random.default_rng(0)
    expected = CompletionClassifier(tuple(rng.normal(size=len(FEATURE_NAMES) + 1)))
    features = rng.normal(size=(20_000, len(FEATURE_NAMES)))
    labels = rng.random(20_000) < expected.predict_probabilities(features)

    fitted = CompletionClassifier().refit_weights(features, labels)

    assert fitted.weights == pytest.approx(expected.weights, abs=0.15)  # Five standard errors.


@pytest.mark.parametrize(("order", "min_count"), [(2, 1), (2, 2), (3, 1), (5, 2)])
def test_ngram_probabilities_sum_to_one_in_every_context(order, min_count):
    rng = np.random.default_rng(order)
    stream = rng.choice(6, 400, p=[0.4, 0.3, 0.15, 0.1, 0.05, 0])
    tables = ngrams.estimate_tables(stream, np.full(6, 0.1), order, min_count=min_count)
    model = ngrams.build_native_model(tables)

    for context in rng.integers(0, 6, (40, 4)).tolist():
        total = sum(np.exp(-model.compute_costs([*context, token])[-1]) for token in range(6))
        assert total == pytest.approx(1, abs=0.05 * order)  # Each cost is rounded to 0.1.


def test_error_model_learns_character_and_word_confusions():
    def get_costs(confusions):
        return {(observed, intended): cost for observed, intended, cost in confusions}

    fitted = fit_error_model([("a rnodern bqnk", "a modern bank")] * 50)

    costs = get_costs(fitted.char_confusions)
    default_costs = get_costs(build_default_error_model().char_confusions)
    assert costs["rn", "m"] < default_costs["rn", "m"]
    assert costs["q", "a"] < 3
    assert costs["c", "e"] > default_costs["c", "e"]  # Never observed in 50 occurrences of e.
    assert get_costs(fitted.word_confusions).keys() == {("rnodern", "modern"), ("bqnk", "bank")}


def test_tables_do_not_depend_on_the_sort_block_size(monkeypatch):
    stream, prior = np.random.default_rng(0).integers(0, 9, 500), np.full(9, 0.1)
    expected = ngrams.estimate_tables(stream, prior, 3)

    monkeypatch.setattr(ngrams, "_SORT_BLOCK_SIZE", 64)

    np.testing.assert_equal(ngrams.estimate_tables(stream, prior, 3), expected)
