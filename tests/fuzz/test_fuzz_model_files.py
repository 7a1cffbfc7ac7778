"""A file with corrupt contents and a valid checksum must be rejected or be safe to use."""

import contextlib
import functools
import json
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrfast import Corrector, GlyphClassifier, Lexicon, Model, OcrError, model_file, recognize
from support.drawing import draw_text

TEXT = "Bay 27"
FIELD = np.asarray(draw_text(TEXT, 24))[20:56, 16:104]
GLYPHS = [FIELD[:, left : left + 14] for left in range(6, 76, 7)]
INTEGERS = [0, 1, -1, 2, 3, 4, 8, 16, 64, 255, 256, 1024, 65535, 2**31 - 1, -(2**31), 2**32, 2**63]
OTHER_VALUES = [None, "", "a", "\0", "\ud800", [], {}, [1], 0.5, 1e30, float("nan"), float("inf")]


def choose_item(draw, items):
    return draw(st.sampled_from(list(items)))


def corrupt_json(draw, value):
    """Returns `value` with one nested item deleted, edited or replaced."""
    if value and isinstance(value, dict | list) and draw(st.integers(0, 15)) < 15:
        key = choose_item(draw, value if isinstance(value, dict) else range(len(value)))
        copied = value.copy()
        if draw(st.integers(0, 15)) < 15:
            copied[key] = corrupt_json(draw, value[key])
        else:
            del copied[key]
        return copied
    if value and isinstance(value, str) and draw(st.booleans()):
        index = draw(st.integers(0, len(value) - 1))
        replacement = choose_item(draw, ["", "a", " ", "\n", "\0", "ſſ"])
        return value[:index] + replacement + value[index + 1 :]
    return choose_item(draw, [*INTEGERS, *OTHER_VALUES])


def corrupt_array(draw, original):
    """Returns a copy of `original` with a different size, shape, dtype or contents."""
    array = np.array(original, ndmin=1)
    match choose_item(draw, [*["set_one"] * 4, "set_all", "truncate", "reshape", "cast"]):
        case "truncate":
            return array[: draw(st.integers(0, len(array)))]
        case "reshape":
            variants = [array.T, array.ravel(), array[None], array[::-1], array[..., :1]]
            return variants[draw(st.integers(0, len(variants) - 1))]
        case "cast":
            dtype = choose_item(draw, ["u1", "i1", "u4", "i8", "f4", "f8"])
            return np.nan_to_num(array).astype(dtype)
        case mutation if array.size:
            extreme_values = st.sampled_from([*INTEGERS, np.nan, np.inf, 1e30, 1e-40])
            value = np.array(draw(extreme_values | st.integers(0, 255))).astype(array.dtype)
            index = slice(None) if mutation == "set_all" else draw(st.integers(0, array.size - 1))
            array.flat[index] = value
    return array


def build_instance(file_class):
    lexicon = Lexicon(["Bay", "bay", "ferry", "noon", "é"])
    if file_class is Model:
        return Model.load().teach(FIELD, "Baſ 27", check=False).with_lexicon(lexicon)
    if file_class is Corrector:
        texts = ["the ferry leaves at noon and the ferry returns at dusk"] * 3
        return Corrector.fit(texts, [("the ferrv", "the ferry")])
    if file_class is GlyphClassifier:
        return GlyphClassifier().fit(GLYPHS, list("ababababab"))
    return lexicon


def use_instance(instance):
    match instance:
        case Model():
            assert recognize(FIELD, model=instance).to_json(chars=True)
            assert instance.teach(FIELD, TEXT).samples
        case Lexicon():
            instance.lookup("fery")
            recognize(FIELD, lexicon=instance)
        case Corrector():
            assert instance.correct("the ferrv lea ves at no0n")
            assert instance.fill_text("the f•rry leaves")
        case GlyphClassifier():
            instance.predict(GLYPHS)


@functools.cache
def build_valid_contents(file_class):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "valid")
        build_instance(file_class).save(path)
        with model_file.open_file(path, file_class.__name__) as (header, arrays):
            return json.loads(json.dumps(header)), arrays


@pytest.mark.parametrize("file_class", [Model, Lexicon, Corrector, GlyphClassifier])
@settings(max_examples=settings.default.max_examples // 3)
@given(data=st.data())
def test_corrupt_file_is_rejected_or_usable(file_class, data):
    header, arrays = build_valid_contents(file_class)
    with (
        tempfile.TemporaryDirectory() as directory,
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        for _ in range(data.draw(st.integers(1, 3))):
            if data.draw(st.integers(0, 2)) == 2:
                header = corrupt_json(data.draw, header)
            else:
                name = choose_item(data.draw, sorted(arrays))
                arrays = {**arrays, name: corrupt_array(data.draw, arrays[name])}
        if not isinstance(header, dict):
            return  # `save_file` cannot write it.
        path = Path(directory, "corrupt")
        with mock.patch("os.fsync"):
            model_file.save_file(path, file_class.__name__, header, arrays)
        try:
            instance = file_class.load(path)
        except OcrError as error:
            assert str(path) in str(error)
            return
        with contextlib.suppress(ValueError):
            use_instance(instance)
