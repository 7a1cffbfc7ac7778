"""GlyphClassifier as a scikit-learn estimator."""

import pickle
import sys

import numpy as np
import pytest

from ocrfast import GlyphClassifier
from support.glyph_pages import add_noise, crop_boxes, draw_glyph_page

PAGE, BOXES, _ = draw_glyph_page(" ".join("0123456789"))
CELLS = np.array([255 - PAGE[top - 4 :, left - 5 :][:28, :28] for left, top, _, _ in BOXES])
DIGITS = np.arange(10)


@pytest.mark.external
@pytest.mark.filterwarnings("ignore")
def test_the_estimator_checks_run_and_pass():
    estimator_checks = pytest.importorskip("sklearn.utils.estimator_checks")

    results = estimator_checks.check_estimator(GlyphClassifier())

    passed = {result["check_name"] for result in results if result["status"] == "passed"}
    assert {"check_classifiers_train", "check_sample_weight_equivalence_on_dense_data"} < passed


def test_errors_and_warnings_do_not_need_scikit_learn(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.exceptions", None)

    with pytest.raises(ValueError, match="not fitted"):
        GlyphClassifier().predict(CELLS)
    with pytest.warns(UserWarning, match="column-vector"):
        GlyphClassifier().fit(CELLS, DIGITS[:, None])


def test_flat_rows_equal_square_images():
    queries = add_noise(CELLS, 10)
    expected = GlyphClassifier().fit(crops=CELLS, labels=DIGITS).predict_proba(queries)
    for stored in (CELLS, CELLS.reshape(10, 784), CELLS.reshape(10, 784).tolist()):
        fitted = GlyphClassifier().fit(X=stored, y=DIGITS)
        assert np.array_equal(fitted.predict_proba(queries.reshape(10, 784)), expected)
        assert np.array_equal(fitted.predict_proba(crops=list(queries)), expected)


def test_one_image_is_not_taken_for_flat_rows():
    image = np.zeros((64, 64), np.uint8)
    for stored in (CELLS, crop_boxes(PAGE, BOXES)):
        with pytest.raises(ValueError, match=r"one image, pass \[image\]"):
            GlyphClassifier().fit(stored, DIGITS).predict(image)


@pytest.mark.parametrize("features", ["auto", "pca", "lda"])
def test_feature_vectors_are_classified_and_saved(features, tmp_path):
    rng, labels = np.random.default_rng(0), np.arange(90) % 3
    rows = 1e6 + rng.normal(size=(90, 5)) + 9 * np.eye(5)[labels]
    fitted = GlyphClassifier(features, 3, max_per_class=15, selection="condense")
    fitted.fit(rows[:60], labels[:60], sample_weight=rng.uniform(1, 2, 60))
    fitted.save(tmp_path / "vectors")

    assert fitted.score(rows[60:], labels[60:]) == 1
    for restored in (
        GlyphClassifier.load(tmp_path / "vectors"),
        pickle.loads(pickle.dumps(fitted)),
    ):
        assert restored.n_features_in_ == 5
        assert np.array_equal(restored.predict_proba(rows), fitted.predict_proba(rows))


@pytest.mark.parametrize("k", [None, 2])
def test_sample_weights_decide_between_conflicting_labels(k, tmp_path):
    crops, labels = CELLS[[3, 3, 5, 7]], ["a", "b", "c", "d"]
    for weights, expected in (([1, 3, 1, 0], "b"), ([3, 1, 1, 0], "a")):
        GlyphClassifier(k=k).fit(crops, labels, weights).save(tmp_path / "glyphs")
        fitted = GlyphClassifier.load(tmp_path / "glyphs")
        assert fitted.predict(crops[:1]) == [expected]
        assert fitted.classes_.tolist() == ["a", "b", "c"]
    assert fitted.score(crops[:2], labels[:2], sample_weight=[3, 1]) == 0.75


def test_variable_width_string_labels_are_accepted():
    labels = np.array(list("0123456789"), np.dtypes.StringDType())

    assert GlyphClassifier().fit(CELLS, labels).score(CELLS, labels) == 1


@pytest.mark.parametrize("gray_value", [0, 128, 255])
@pytest.mark.parametrize("sigma", [0, 6])
def test_a_blank_crop_has_no_likely_label(gray_value, sigma):
    fitted = GlyphClassifier().fit(CELLS, DIGITS)
    blank = add_noise(np.full((28, 28), gray_value), sigma)

    assert fitted.predict_proba([blank]).max() < 0.15
    probabilities = fitted.predict_proba([*CELLS, blank])
    assert probabilities[-1].max() < 0.15 < probabilities.diagonal().min()


def test_blank_can_be_a_class():
    blank = np.zeros((28, 28), np.uint8)

    fitted = GlyphClassifier().fit([*CELLS, blank], [*DIGITS, -1])

    assert fitted.predict_proba([blank])[0, 0] > 0.9


def test_too_many_samples_are_rejected():
    with pytest.raises(ValueError, match="X must have at most 1,000,000 samples"):
        GlyphClassifier().fit(np.broadcast_to(CELLS[0], (10**6 + 1, 28, 28)), [])
