import pickle

import numpy as np
import pytest
from PIL import Image

from ocrfast import GlyphClassifier, Lexicon, OcrError, _core, model_file
from ocrfast.matching.features import compute_divergence, compute_principal_axes
from ocrfast.matching.otsu import compute_otsu_splits
from support.glyph_pages import TEXT, add_noise, crop_boxes, draw_glyph_page

PAGE, BOXES, LABELS = draw_glyph_page()
CROPS = crop_boxes(PAGE, BOXES)


@pytest.fixture(scope="module")
def classifier():
    return GlyphClassifier().fit(CROPS, LABELS)


@pytest.mark.parametrize("features", ["auto", "pixels", "fft", "pca", "lda", "gradient"])
@pytest.mark.parametrize("rule", ["vote", "nearest", "average"])
def test_each_method_labels_a_noisy_page(features, rule):
    fitted = GlyphClassifier(features, 12, rule=rule).fit(CROPS, LABELS)
    crops = crop_boxes(add_noise(PAGE, 8), BOXES)
    probabilities = fitted.predict_proba(crops)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert fitted.classes_[probabilities.argmax(axis=1)].tolist() == fitted.predict(crops).tolist()
    # A magnitude spectrum is invariant to rotation by 180 degrees: b and q, n and u.
    assert fitted.score(crops, LABELS) >= (0.9 if features == "fft" else 0.99)


@pytest.mark.parametrize("rule", ["nearest", "vote", "average", "matches"])
def test_rules_match_their_definitions(rule):
    rng = np.random.default_rng(0)
    cells = (rng.random((260, 20, 20)) < 0.3).astype(np.uint8) * 255
    stored, queries, labels = cells[:200], cells[200:], np.arange(200) % 2
    fitted = GlyphClassifier("pixels", rule=rule, k=5, framing="box", adapt=False)
    errors = (queries[:, None] != stored).sum(axis=(2, 3))
    neighbors = labels[np.argsort(errors, axis=1, kind="stable")]
    expected = {
        "vote": neighbors[:, :5].sum(axis=1) > 2,
        "average": errors[:, 1::2].mean(axis=1) < errors[:, ::2].mean(axis=1),
    }.get(rule, neighbors[:, 0])
    assert np.array_equal(fitted.fit(stored, labels).predict(queries), expected)


def test_divergence_sums_over_pairs_and_selects_the_discriminative_component():
    rng = np.random.default_rng(1)
    labels = np.arange(9000) % 3
    rows = (rng.normal(size=(9000, 3)) * (9, 5, 1) + np.outer(labels, (0, 0, 2))).astype("f")
    means, variances = np.array(
        [(rows[c::3].mean(0), rows[c::3].var(0)) for c in range(3)]
    ).swapaxes(0, 1)
    pairs = sum(
        (variances[a] + (means[a] - means[b]) ** 2) / variances[b] / 2 - 0.5
        for a in range(3)
        for b in range(3)
    )
    np.testing.assert_allclose(compute_divergence(rows, labels), pairs, 1e-2)
    assert np.abs(compute_principal_axes(rows, labels, 1, None)).argmax() == 0
    assert np.abs(compute_principal_axes(rows, labels, 1, 3)).argmax() == 2


def test_stroke_directions_match_numpy(isa):
    canvas = np.random.default_rng(2).random((28, 28), np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(canvas, 1), (3, 3))
    sobel = np.outer([1, 2, 1], [-1, 0, 1])
    gradient = (windows * (sobel + 1j * sobel.T)).sum(axis=(2, 3))
    angles = np.array([0, 4, 2, 6, 1, 5, 7, 3])[:, None, None] * np.pi / 4
    angle_differences = np.abs(np.angle(gradient * np.exp(-1j * angles)))
    edges = np.abs(gradient) * np.sin(np.maximum(np.pi / 4 - angle_differences, 0)) * 2**0.5
    zones = (np.arange(28) + 0.5) * 6 / 28 - 0.5 - np.arange(6)[:, None]
    weights = np.exp(-2 * zones**2) * 6 / 28 / 8
    expected = np.sqrt(weights @ edges @ weights.T).swapaxes(0, 1)
    np.testing.assert_allclose(
        _core.compute_stroke_directions(canvas[None])[0], expected.ravel(), 1e-4
    )


def test_one_classifier_adapts_to_noise(classifier):
    crops = crop_boxes(add_noise(PAGE, 200), BOXES)
    assert classifier.score(crops, LABELS) > 0.93
    assert classifier.score([255 - crop for crop in crops], LABELS) > 0.93
    assert classifier.score(CROPS, LABELS) == 1


@pytest.mark.parametrize(
    "transform",
    [
        lambda crop: 255 - crop,
        lambda crop: crop // 4 + 90,
        lambda crop: crop / 255,
        lambda crop: crop.astype(np.uint16) * 257,
        lambda crop: crop / 250,
        lambda crop: crop * 1e-6,
        lambda crop: crop + 30000.0,
        lambda crop: crop / 255 if len(crop) % 2 else crop,
        lambda crop: crop >= 128,
        lambda crop: (crop < 128).view(np.uint8),
        lambda crop: crop.tolist(),
        lambda crop: np.dstack([crop] * 3),
        Image.fromarray,
    ],
)
def test_polarity_contrast_and_type_do_not_matter(classifier, transform):
    assert classifier.score([transform(crop) for crop in CROPS], LABELS) == 1


@pytest.mark.parametrize("size", [16, 28, 60])
@pytest.mark.parametrize("threshold", [70, 128, 220])
def test_polarity_of_tight_crops_that_are_half_foreground(size, threshold):
    page, boxes, labels = draw_glyph_page(size=size)
    fitted = GlyphClassifier().fit(crop_boxes(page, boxes), labels)
    for binary in (page < threshold, page >= threshold):
        assert fitted.score(crop_boxes(binary, boxes), labels) > 0.98


def test_a_single_crop_is_labeled_as_in_a_batch(classifier):
    assert [classifier.predict([crop])[0] for crop in CROPS] == LABELS
    # A single solid bar has no background, so its polarity is undetermined.
    inverted_labels = [classifier.predict([255 - crop])[0] for crop in CROPS]
    assert np.mean(np.array(inverted_labels) == LABELS) > 0.9


@pytest.mark.parametrize("size", [20, 34, 60])
def test_a_page_in_another_size(classifier, size):
    page, boxes, labels = draw_glyph_page(size=size)
    assert classifier.score(crop_boxes(page, boxes), labels) > 0.96


def test_fitting_on_padded_cells_generalizes_to_tight_crops():
    page, boxes, labels = draw_glyph_page(" ".join("0123456789"))
    cells = [255 - page[b[1] - 4 :, b[0] - 5 :][:28, :26] for b in boxes]
    fitted = GlyphClassifier().fit(cells, [int(label) for label in labels])
    for size in (16, 45, 120):
        assert fitted.predict(
            crop_boxes(*draw_glyph_page("0123456789", size)[:2])
        ).tolist() == list(range(10))


@pytest.mark.parametrize("selection", ["random", "condense"])
def test_max_per_class_limits_the_stored_set(selection, tmp_path):
    crops = crop_boxes(add_noise(PAGE, 5), BOXES)
    fitted = GlyphClassifier(max_per_class=2, selection=selection).fit(crops, LABELS)
    fitted.save(tmp_path / "glyphs")
    with model_file.open_file(tmp_path / "glyphs", "GlyphClassifier") as (_, arrays):
        assert np.bincount(arrays["labels"]).max() == 2
    assert fitted.score(CROPS, LABELS) > 0.97


@pytest.mark.parametrize("size", [20, 28, 60])
def test_read_finds_lines_and_words_at_any_size(size):
    page, boxes, labels = draw_glyph_page(size=size)
    fitted = GlyphClassifier().fit(crop_boxes(page, boxes), labels)
    for correct in (True, False):
        result = fitted.read(page, boxes, correct=correct)
        assert result.text == TEXT
        assert [char.box for char in result.chars] == [tuple(box) for box in boxes]


@pytest.mark.parametrize("text", ["wizards", "a dog", "a\nb", "it's."])
def test_read_of_a_few_boxes(classifier, text):
    assert classifier.read(*draw_glyph_page(text)[:2]).text == text


def test_read_corrects_an_ambiguous_character_with_the_lexicon(classifier):
    page, boxes, _ = draw_glyph_page("they say the bed")
    other, other_boxes, _ = draw_glyph_page("o")
    (crop,), (wrong,) = crop_boxes(page, boxes[-2:-1]), crop_boxes(other, other_boxes)
    crop[:] = 0.45 * crop + 0.55 * np.array(Image.fromarray(wrong).resize(crop.shape[::-1]))
    for word in ("bed", "bod"):
        assert classifier.read(page, boxes, lexicon=Lexicon([word])).words[-1].text == word


def test_empty_and_outside_boxes_get_a_low_confidence(classifier):
    boxes = BOXES.copy()
    boxes[1, 2], boxes[4, 3], boxes[-1] = boxes[1, 0], boxes[4, 1] - 3, (-30, -30, -9, -9)
    for correct in (True, False):
        chars = classifier.read(PAGE, boxes, correct=correct).chars
        assert len(chars) == len(boxes)
        assert max(chars[i].confidence for i in (1, 4, -1)) <= 0.1 < chars[20].confidence
    assert classifier.read(PAGE, []).text == ""
    assert classifier.predict([]).shape == (0,)


def test_save_load_pickle_and_parameters(tmp_path):
    fitted = GlyphClassifier("pca", np.int64(6), pool=12, k=1).fit(CROPS, LABELS)
    crops = crop_boxes(add_noise(PAGE, 90), BOXES)
    fitted.save(tmp_path / "glyphs")
    refitted = GlyphClassifier().set_params(**fitted.get_params()).fit(CROPS, LABELS)
    for restored in (
        GlyphClassifier.load(tmp_path / "glyphs"),
        pickle.loads(pickle.dumps(fitted)),
        refitted,
    ):
        assert restored.get_params() == fitted.get_params()
        assert np.array_equal(restored.predict_proba(crops), fitted.predict_proba(crops))
        assert np.array_equal(restored.classes_, fitted.classes_)


@pytest.mark.parametrize("name", ["pixels", "sizes", "labels"])
def test_a_file_with_inconsistent_arrays_is_rejected(classifier, tmp_path, name):
    classifier.save(tmp_path / "glyphs")
    with model_file.open_file(tmp_path / "glyphs", "GlyphClassifier") as (header, arrays):
        arrays[name] = arrays[name][:-1]
    model_file.save_file(tmp_path / "glyphs", "GlyphClassifier", header, arrays)
    with pytest.raises(OcrError):
        GlyphClassifier.load(tmp_path / "glyphs")


@pytest.mark.parametrize("features", ["pixels", "fft", "pca", "lda", "gradient"])
def test_a_stored_set_of_one_crop(features):
    for crop in (CROPS[0], np.zeros((1, 1), np.uint8), np.zeros((0, 3), np.uint8)):
        assert GlyphClassifier(features).fit([crop], ["t"]).predict(CROPS[:2]).tolist() == ["t"] * 2


@pytest.mark.parametrize(
    ("parameters", "crops", "labels", "message"),
    [
        ({}, [], [], "empty"),
        ({}, PAGE, LABELS, "shape"),
        ({}, PAGE[0], "a", "shape"),
        ({}, CROPS, LABELS[1:], "labels have the shape"),
        ({}, [np.full((3, 3), np.nan)], "a", "NaN"),
        ({}, np.full((1, 3, 3), "a"), "a", "dtype"),
        ({}, CROPS[:1], [None], "dtype"),
        ({"k": 3}, CROPS[:2], "ab", "size of the stored set"),
        ({"features": "hog"}, CROPS, LABELS, "features must be one of"),
        ({"n_features": 0}, CROPS, LABELS, "n_features"),
        ({"features": "pca", "n_features": 9, "pool": 8}, CROPS, LABELS, "pool"),
        ({"features": "fft", "rule": "matches"}, CROPS, LABELS, "pixels"),
    ],
)
def test_invalid_input_raises_a_specific_error(parameters, crops, labels, message):
    with pytest.raises(ValueError, match=message):
        GlyphClassifier(**parameters).fit(crops, labels)


def test_invalid_calls_raise_specific_errors(classifier):
    with pytest.raises(ValueError, match="not fitted"):
        GlyphClassifier().predict(CROPS)
    with pytest.raises(ValueError, match="four numbers"):
        classifier.read(PAGE, BOXES[:, :3])
    with pytest.raises(ValueError, match="NaN"):
        classifier.read(PAGE, BOXES * np.nan)
    with pytest.raises(ValueError, match="one character"):
        GlyphClassifier().fit(CROPS[:2], ["t", "ha"]).read(PAGE, BOXES)


def test_read_keeps_a_box_whose_label_is_a_space():
    page, boxes, _ = draw_glyph_page("dog")
    fitted = GlyphClassifier().fit(crop_boxes(page, boxes), ["d", " ", "g"])
    for correct in (True, False):
        assert [char.text for char in fitted.read(page, boxes, correct).chars] == ["d", " ", "g"]


def test_otsu_splits_match_the_variance_decomposition():
    values, counts = np.array([0.0, 1, 2, 7, 9]), np.array([3, 0, 5, 2, 4])
    sample = np.repeat(values, counts)
    splits = compute_otsu_splits(values, counts.astype(float))
    for i, threshold in enumerate(values[:-1]):
        lower, upper = sample[sample <= threshold], sample[sample > threshold]
        within_variance = (len(lower) * lower.var() + len(upper) * upper.var()) / len(sample)
        expected = lower.mean(), upper.mean(), sample.var() - within_variance
        assert [column[i] for column in splits] == pytest.approx(expected)
    assert splits.between_variances[-1] == 0
