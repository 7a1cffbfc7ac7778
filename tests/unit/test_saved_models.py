"""Model files, tested with a tiny encoder and without any shipped file."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from ocrfast import Model, OcrError, _core, model_file
from ocrfast.teaching import reference_lines
from support.symbols import COIN, FLAG, STEPS, draw_symbol_line, recognize_line, remove_spaces
from support.teaching import teach_texts

DATA_DIRECTORY = Path(__file__).parents[1] / "data"
VERSION_1 = DATA_DIRECTORY / "version-1.safetensors"
SKEWED = DATA_DIRECTORY / "skewed-version-1.safetensors"


def normalize_text_line(text, size=28):
    line_image = _core.LineImage(draw_symbol_line(text, size))
    return line_image.normalize_line(line_image.measure_line()).columns


def recognize_digits(pixels, model):
    return recognize_line(pixels, model, correct=False)


def override_params(model, **params):
    header, arrays = model.serialize()
    return Model(header | {"params": params}, arrays)


@pytest.fixture(autouse=True)
def use_rendered_reference_lines(monkeypatch):
    texts = ["0123456789", "975 310 86 42", "40 18 27 3 659"]
    lines = [normalize_text_line(text, size) for text in texts for size in (18, 28, 40)]
    monkeypatch.setattr(reference_lines, "load_reference_lines", lambda: lines)


@pytest.fixture(scope="module")
def expected():
    with np.load(DATA_DIRECTORY / "skewed-version-1-expected.npz") as arrays:
        return dict(arrays)


def test_a_version_1_file_recognizes_teaches_and_forgets():
    model = Model.load(VERSION_1)
    assert [sample.text for sample in model.samples] == [f"10 {COIN} 23", f"45{COIN}6"]
    for sample in model.samples:
        assert recognize_digits(sample.image, model).text == sample.text

    text = f"7 {FLAG} 8"
    result = recognize_digits(draw_symbol_line(text), teach_texts(model, text))

    assert remove_spaces(result.text) == remove_spaces(text)
    assert COIN not in model.forget(model.samples).alphabet


@pytest.mark.parametrize("probe", ["probe0", "probe1"])
def test_a_version_1_file_gives_the_recorded_results(isa, expected, probe):
    result = recognize_digits(expected[f"{probe}.pixels"], Model.load(SKEWED))

    assert result.text == expected[f"{probe}.text"]
    assert [list(char.box) for char in result.chars] == expected[f"{probe}.boxes"].tolist()
    assert [char.sample or "" for char in result.chars] == expected[f"{probe}.samples"].tolist()
    confidences = [char.confidence for char in result.chars]
    # exp and log may differ in their last bits between C libraries.
    np.testing.assert_allclose(confidences, expected[f"{probe}.confidences"], rtol=1e-4)


@pytest.mark.parametrize(("index", "slope"), [(0, -0.07), (1, 0.05), (2, 0)])
def test_stored_coordinates_still_match_the_deskewed_sample(isa, expected, index, slope):
    (line,) = Model.load(SKEWED).samples[index].lines
    line_image = _core.LineImage(line.pixels)
    line_image.measure_line()

    columns = line_image.normalize_line(line.alignment.metrics).columns

    assert line_image.to_image_y(1, 0) - line_image.to_image_y(0, 0) == pytest.approx(
        slope, abs=0.01
    )
    np.testing.assert_array_equal(columns, expected[f"sample{index}.columns"])


def test_skewed_samples_are_replayed_when_teaching_continues():
    texts = [f"31 {STEPS} 75", f"20{STEPS}48 96"]

    model = teach_texts(Model.load(SKEWED), *texts)

    assert len(model.samples) == 5
    for sample in model.samples:
        result = recognize_digits(sample.image, model)
        assert remove_spaces(result.text) == remove_spaces(sample.text)


def test_saving_a_version_1_file_preserves_its_content():
    header, arrays = Model.load(SKEWED).serialize()

    with model_file.open_file(SKEWED, "Model") as (expected_header, expected_arrays):
        assert header == expected_header
        np.testing.assert_equal(arrays, expected_arrays)


def test_taught_logits_match_a_reference_implementation(isa):
    model = Model.load(SKEWED)
    base = model.teaching_state.base.native
    arrays = {name.removeprefix("taught."): a for name, a in model.serialize()[1].items()}
    columns = normalize_text_line(f"55 {FLAG} 203 149 8677")
    base_logits = base.compute_logits(columns)
    base_logits = np.c_[base_logits, base_logits.max(axis=1) - 10]
    frame_count, class_count = base_logits.shape

    def normalize_rows(vectors):
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    features = base.compute_hidden_features(columns, arrays["space_maps"].tolist())
    sums = features.reshape(frame_count, -1).astype(int) @ arrays["space_weights"].T
    activations = (sums + arrays["space_bias"]).astype(np.float32) * arrays["space_scale"]
    keys = normalize_rows(np.rint(activations.clip(0, 127)) - 64)
    cosines = keys @ normalize_rows(arrays["keys"].reshape(-1, keys.shape[1]).astype(float)).T
    max_cosines = cosines.max(axis=1, keepdims=True)
    thresholds = np.maximum(0.45, max_cosines - 0.3)
    weights = (cosines - thresholds).clip(0) / np.abs(max_cosines - thresholds)
    weights *= (max_cosines - 0.45) / 0.55
    votes = np.zeros((cosines.shape[1], class_count))
    exemplar_indices = np.repeat(np.arange(len(votes)), len(arrays["votes"]) // len(votes))
    np.add.at(votes, (exemplar_indices, arrays["vote_labels"]), arrays["votes"])
    head, head_weight = arrays["head"].reshape(class_count, -1), arrays["gate"][0]
    head_logits = keys @ head[:, :-1].T + head[:, -1]
    expected = (1 - head_weight / 2) * base_logits + head_weight * head_logits + weights @ votes

    assert head_weight > 0
    # The head's weights are quantized to 8 bits.
    np.testing.assert_allclose(model.native.compute_logits(columns), expected, atol=0.01)


def test_params_override_the_defaults_and_are_saved(tmp_path):
    taught = Model.load(VERSION_1)
    base = taught.forget(taught.samples)
    columns = normalize_text_line("2048")
    override_params(base, logit_scale=10).save(tmp_path / "model")

    logits = Model.load(tmp_path / "model").native.compute_logits(columns)
    unvoted = override_params(taught, min_vote_cosine=0.98, new_class_logit_gap=7)
    unvoted_logits = unvoted.native.compute_logits(columns)

    np.testing.assert_allclose(logits, base.native.compute_logits(columns) / 2, rtol=1e-6)
    assert np.median(unvoted_logits.max(axis=1) - unvoted_logits[:, -1]) == pytest.approx(7)


def test_the_logit_range_caps_the_confidence():
    taught = Model.load(VERSION_1)
    base, pixels = taught.forget(taught.samples), draw_symbol_line("2048")

    uncapped = override_params(base, unknown_logit=-20, known_logit=-10)
    capped = override_params(base, unknown_logit=30, known_logit=40)

    assert recognize_digits(pixels, uncapped).confidence > 0.5
    assert recognize_digits(pixels, capped).confidence < 0.21


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"logit_scale": 0}, "logit_scale has the value 0"),
        ({"min_vote_cosine": 1}, "min_vote_cosine has the value 1"),
        ({"clear_logit": float("nan")}, "clear_logit has the value nan"),
        ({"known_logit": 3}, "known_logit"),
        ({"clear_logit": "high"}, "must be a number, not 'high'"),
        ({"typo": 1}, "unknown entry 'typo'"),
    ],
)
def test_invalid_params_are_rejected(params, message):
    with pytest.raises(ValueError, match=message):
        override_params(Model.load(VERSION_1), **params)


def test_truncated_corrupt_and_newer_files_are_rejected(tmp_path):
    content, path = VERSION_1.read_bytes(), tmp_path / "bad.safetensors"
    for damaged, message in [
        (content[: len(content) // 2], "truncated"),
        (content[:-9] + bytes([content[-9] ^ 1]) + content[-8:], "corrupt"),
        (content.replace(b'version\\": 1', b'version\\": 2'), "upgrade"),
        (pickle.dumps(print), "not a Model file"),
    ]:
        path.write_bytes(damaged)
        with pytest.raises(OcrError, match=message):
            Model.load(path)


def test_a_size_error_names_the_array_and_the_sizes():
    header, arrays = Model.load(VERSION_1).serialize()

    with pytest.raises(ValueError, match=r"taught\.votes has 431 elements, expected 432"):
        Model(header, arrays | {"taught.votes": arrays["taught.votes"][:-1]})


def test_inconsistent_arrays_are_rejected_or_harmless(tmp_path):
    header, arrays = Model.load(VERSION_1).serialize()
    path, rejected_count = tmp_path / "bad.safetensors", 0
    for name, array in arrays.items():
        extreme = np.nan if array.dtype.kind == "f" else np.iinfo(array.dtype).max
        for invalid in (array[:-1], np.full_like(array, extreme)) if "taught." in name else ():
            model_file.save_file(path, "Model", header, arrays | {name: invalid})
            try:
                recognize_digits(draw_symbol_line("12 3"), teach_texts(Model.load(path), "12 3"))
            except ValueError:
                rejected_count += 1
    assert rejected_count >= 28
