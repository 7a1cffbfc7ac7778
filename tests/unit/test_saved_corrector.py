"""A corrector file written by an earlier version gives the results that version recorded."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from ocrfast import Corrector, OcrError, model_file

CORRECTOR_PATH = Path(__file__).parents[1] / "data/corrector-version-1.safetensors"
CASES = json.loads(CORRECTOR_PATH.with_suffix(".json").read_text("utf-8"))


@pytest.fixture(scope="module")
def corrector():
    return Corrector.load(CORRECTOR_PATH)


def read_entries(path):
    with model_file.open_file(path, "Corrector") as entries:
        return entries


@pytest.mark.parametrize("case", CASES["correct"])
def test_correct_gives_the_recorded_text(isa, corrector, case):
    assert corrector.correct(case["text"]) == case["expected"]


@pytest.mark.parametrize("case", CASES["fill"])
def test_fill_gives_the_recorded_completions(isa, corrector, case):
    completions = corrector.fill(case["word"], case["left"], case["right"], count=3)

    assert [completion.word for completion in completions] == list(case["expected"])
    # The float32 results of exp and log differ in the last bit between math libraries.
    assert [completion.probability for completion in completions] == pytest.approx(
        list(case["expected"].values()), rel=1e-4
    )


@pytest.mark.parametrize("case", CASES["fill_text"])
def test_fill_text_gives_the_recorded_document(corrector, case):
    assert corrector.fill_text(case["document"], threshold=0.5) == case["expected"]


def test_saving_writes_the_same_entries(corrector, tmp_path):
    corrector.save(tmp_path / "copy")

    np.testing.assert_equal(read_entries(tmp_path / "copy"), read_entries(CORRECTOR_PATH))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("part0/0.starts", "0.starts has"),
        ("tokens1", "tokens1 has"),
        ("capitals", "capitals has"),
        ("spelling/1.costs", "1.costs has"),
    ],
)
def test_a_truncated_array_is_rejected_by_name(tmp_path, name, message):
    header, arrays = read_entries(CORRECTOR_PATH)
    size = len(arrays[name])
    model_file.save_file(tmp_path / "bad", "Corrector", header, arrays | {name: arrays[name][:-1]})

    with pytest.raises(
        OcrError, match=re.escape(f"{message} {size - 1} elements, expected {size}")
    ):
        Corrector.load(tmp_path / "bad")
