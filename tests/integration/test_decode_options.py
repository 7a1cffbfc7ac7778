"""Tests `recognize` with constraints and lexicons, on rendered images."""

import pickle
import string

import pytest
from PIL import Image, ImageDraw

import ocrfast
from ocrfast import _core
from support.drawing import draw_page, draw_text, load_font
from support.logits import build_logits


@pytest.fixture(scope="module")
def receipt():
    items = [
        (20, 25, "Green tea"),
        (430, 25, "2.30"),
        (20, 65, "Thank you"),
        (20, 105, "Bread"),
        (430, 105, "8.24"),
    ]
    return draw_page((520, 170), *((*item, "black", 24) for item in items))


def test_pattern_applies_to_a_whole_row(receipt):
    result = ocrfast.recognize(receipt, pattern=r"[A-Za-z ]+ \d\.\d\d")

    assert [line.text for line in result.lines] == ["Green tea 2.30", "Bread 8.24"]
    assert result.words[-1].box == ocrfast.recognize(receipt).words[-1].box
    assert ocrfast.recognize(receipt, pattern=r"\d\.\d\d").text == ""


def test_choices_reject_other_lines(receipt):
    assert ocrfast.recognize(receipt, choices=["Thank you", "Bread"], threads=2).text == "Thank you"


def test_allow_deletes_clearly_different_characters():
    assert ocrfast.recognize(draw_text("Km 482 907"), allow="0123456789").text == "482 907"


@pytest.mark.parametrize(
    "options",
    [
        {"choices": ["painted by Rembrandt in oils"]},
        {"pattern": "painted by [A-Z][a-z]+ in oils"},
        {"allow": string.ascii_letters},
    ],
    ids=["choices", "pattern", "allow"],
)
def test_constraints_see_small_capitals_as_lowercase(options):
    image, x = Image.new("L", (620, 80), "white"), 15
    for text, size in [("painted by ", 40), ("R", 40), ("EMBRANDT", 29), (" in oils", 40)]:
        ImageDraw.Draw(image).text((x, 55), text, "black", load_font(size), anchor="ls")
        x += load_font(size).getlength(text)

    assert ocrfast.recognize(image, **options).text == "painted by Rembrandt in oils"


def decode_ambiguous_line(model):
    """Decodes "Zyqlec tbe" with the model's options. A lexicon can change either word."""
    logits = build_logits(
        [*"Zyq", {"l": 0, "t": 2}, *"ec t", {"b": 0, "h": 1}, "e"], model.alphabet
    )
    return _core.decode_logits(logits, model.alphabet, model.default_decode_options).join_text()


def test_saved_and_pickled_models_decode_with_their_lexicon(tmp_path):
    base_model = ocrfast.Model.load()
    model = base_model.with_lexicon(["Zyqtec", "New York"])
    model.save(tmp_path / "model")

    for restored in (ocrfast.Model.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert sorted(restored.lexicon) == ["New", "York", "Zyqtec"]
        assert decode_ambiguous_line(restored) == "Zyqtec tbe"
    assert base_model.lexicon is None
    assert decode_ambiguous_line(base_model) == "Zyqlec the"


def test_recognize_decodes_with_the_model_lexicon():
    # The confidences differ because English contains these words and the model's lexicon does not.
    image, base_model = draw_text("the house"), ocrfast.Model.load()
    model = base_model.with_lexicon(["Zyqtec"])

    def get_confidences(**options):
        return [word.confidence for word in ocrfast.recognize(image, **options).words]

    assert get_confidences(model=model) == get_confidences(model=base_model, lexicon=["Zyqtec"])
    assert get_confidences(model=model) != get_confidences(model=base_model)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"allow": ""}, ValueError, "allow has no character"),
        ({"choices": []}, ValueError, "choices must have 1 to .* not 0"),
        ({"choices": "yes"}, TypeError, "choices .* not one string: 'yes'"),
        ({"lexicon": "word"}, TypeError, "lexicon .* not one string: 'word'"),
        ({"pattern": b"a"}, TypeError, "pattern must be a str, not bytes"),
    ],
)
def test_invalid_options_are_rejected(options, error, message):
    with pytest.raises(error, match=message):
        ocrfast.recognize(draw_text("a"), **options)
