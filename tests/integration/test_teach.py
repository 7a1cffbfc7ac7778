"""The contracts of the teaching API. Its accuracy is tested in tests/accuracy."""

import pickle
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from ocrfast import Lexicon, Model, OcrError
from support.error_rates import assert_error_rate
from support.symbols import (
    COIN,
    FLAG,
    STEPS,
    draw_symbol_line,
    draw_symbol_page,
    recognize_chars,
    recognize_line,
    remove_spaces,
)
from support.teaching import PLAIN_TEXTS, teach_texts


@pytest.fixture(scope="module")
def base():
    return Model.load("print")


@pytest.fixture(scope="module")
def coin_model(base):
    return teach_texts(base, f"You have 30 {COIN} left", f"Sword: {COIN}125")


def test_teaching_extends_the_alphabet_of_a_new_model(base, coin_model):
    assert coin_model.alphabet == base.alphabet + COIN
    assert base.samples == ()
    assert COIN not in recognize_line(draw_symbol_line(f"{COIN} 44"), base).text


def test_a_character_names_its_sample(coin_model):
    result = recognize_line(draw_symbol_line(f"Pay 8 {COIN} to enter"), coin_model)

    (name,) = [char.sample for char in result.chars if char.text == COIN]
    assert name in [sample.name for sample in coin_model.samples]
    unpickled = pickle.loads(pickle.dumps(result))
    assert [char.sample for char in unpickled.chars] == [char.sample for char in result.chars]
    assert {char.sample for char in recognize_line(draw_symbol_line("Pay 8")).chars} == {None}


def test_a_pattern_can_contain_taught_characters(coin_model):
    result = recognize_line(draw_symbol_line(f"{COIN}44"), coin_model, pattern=f"{COIN}[0-9]+")

    assert result.text == f"{COIN}44"


def test_forgetting_restores_the_results_exactly(base):
    first, wrong, last = f"a {FLAG} flies", f"the {COIN} is gold", f"two {STEPS} down"
    model, expected = teach_texts(base, first, wrong, last), teach_texts(base, first, last)
    probe = draw_symbol_line(f"one {COIN} and {FLAG} and {STEPS}")

    for sample in (model.samples[1], model.samples[1].name):
        reverted = model.forget(sample)
        assert recognize_chars(probe, reverted) == recognize_chars(probe, expected)
        assert (reverted.samples, reverted.alphabet) == (expected.samples, expected.alphabet)
    assert recognize_chars(probe, model.forget(model.samples)) == recognize_chars(probe, base)
    with pytest.raises(ValueError, match="no sample"):
        expected.forget(model.samples[1])


def test_teaching_the_same_pixels_replaces_their_transcript(base):
    text = f"a {FLAG} flies"
    pixels = draw_symbol_line(text)

    model = base.teach(pixels, "a X flies").teach(pixels, text)

    expected = base.teach(pixels, text)
    assert model.samples == expected.samples
    assert recognize_chars(pixels, model) == recognize_chars(pixels, expected)
    assert len(model.teach(pixels, text).samples) == 1


def test_samples_can_be_taught_to_another_model(base, coin_model):
    from_samples = from_pixels = base
    for sample in pickle.loads(pickle.dumps(coin_model.samples)):
        from_samples = from_samples.teach(sample)
        from_pixels = from_pixels.teach(sample.image, sample.text)

    probe = draw_symbol_line(f"Shield {COIN}70")
    assert recognize_chars(probe, from_samples) == recognize_chars(probe, coin_model)
    assert recognize_chars(probe, from_pixels) == recognize_chars(probe, coin_model)


def test_teaching_is_identical_on_every_isa(isa, base, coin_model):
    model = teach_texts(base, *(sample.text for sample in coin_model.samples))

    arrays = model.native.get_memory_arrays()
    assert arrays["votes"].any()
    np.testing.assert_equal(arrays, coin_model.native.get_memory_arrays())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("The quick fox jumps", r"after 'The quick'.* where the image shows 'brown'"),
        ("The quick brown little fox jumps", "does not match the image at character"),
        ("The quick green cat jumps", r"at character 1\d"),
        ("Nothing like it at all", "does not match the image"),
        ("The quick brown fox jumps" + " over the dog" * 9, "too long.* character 26"),
        ("x" * 1001, "at most 1000 characters, not 1001"),
        (" \n", "empty"),
        ("The quick\0", r"U\+0000"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_mismatched_transcript_is_rejected(base, text, message):
    with pytest.raises(OcrError, match=message):
        base.teach(draw_symbol_line("The quick brown fox jumps"), text)


@pytest.mark.parametrize("typo", ["Total 4327 units", "Total 427 units", "Total 4827 unkts"])
def test_a_single_typo_in_clear_text_is_rejected(base, typo):
    pixels = draw_symbol_line("Total 4827 units")

    with pytest.raises(OcrError, match=r"where the image shows '[8i]'.*check=False"):
        base.teach(pixels, typo)
    assert base.teach(pixels, typo, check=False).samples[0].text == typo


def test_characters_that_share_a_glyph_are_no_typo(base):
    assert base.teach(draw_symbol_line("we loue 10 cats"), "we love 1O cats").samples


def test_another_kind_of_file_does_not_replace_a_taught_model(coin_model, tmp_path):
    coin_model.save(path := tmp_path / "coins.safetensors")

    with pytest.raises(OcrError, match="holds a taught model"):
        Lexicon(["word"]).save(path)
    assert Model.load(path).samples == coin_model.samples


def test_invalid_arguments_are_reported(base, coin_model):
    with pytest.raises(OcrError, match="blank"):
        base.teach(np.full((30, 200), 255, np.uint8), "word")
    with pytest.raises(TypeError, match="transcript"):
        base.teach(draw_symbol_line("word"))
    with pytest.raises(TypeError, match="must be a str"):
        base.teach(draw_symbol_line("word"), b"word")
    with pytest.raises(ValueError, match="teach the model first"):
        base.tune()
    with pytest.raises(ValueError, match="steps must be an integer of at least 1, not 0"):
        coin_model.tune(steps=0)


def test_a_transcript_is_normalized(base):
    text = unicodedata.normalize("NFD", "\ufeffun\u00a0café  noir \r\n")

    assert base.teach(draw_symbol_line("un cafe noir"), text).samples[0].text == "un café noir"


def test_a_page_is_taught_line_by_line(base):
    texts = [*PLAIN_TEXTS[:2], f"Bring the {COIN} to the gate", PLAIN_TEXTS[2]]
    page = draw_symbol_page(texts)
    for transcript in (texts, "\n".join(texts)):
        model = base.teach(page, transcript)
        assert [sample.text for sample in model.samples] == texts
    recognized = recognize_line(page, model, layout="auto").text
    assert COIN in recognized
    assert_error_rate([(" ".join(recognized.split()), " ".join(texts))], 0.02)

    (sample,) = base.teach(page, texts[2]).samples
    assert_error_rate([(recognize_line(sample.image).text[:9], "Bring the")], 0.12)
    with pytest.raises(OcrError, match="line 2"):
        base.teach(page, [texts[0], "Something else entirely", *texts[2:]])


def test_a_line_cropped_from_tight_text_keeps_its_pixels(base):
    texts = [f"{text} 1234 {text.upper()}" for text in PLAIN_TEXTS]
    image = Image.new("L", (760, 130), 255)
    ImageDraw.Draw(image).text((9, 9), "\n".join(texts), 0, ImageFont.load_default(24), spacing=6)
    line_with_fragments, two_lines = np.asarray(image)[20:80], np.asarray(image)[6:66]

    (sample,) = base.teach(line_with_fragments, texts[1]).samples
    (first_of_two,) = base.teach(two_lines, texts[0]).samples

    assert sample.image.size == line_with_fragments.shape[::-1]
    assert first_of_two.image.height < 50


def test_a_saved_model_behaves_like_the_original(coin_model, tmp_path):
    original, path = coin_model.with_lexicon(["Shield"]), tmp_path / "coins.safetensors"
    original.save(path)
    probe, new_text = draw_symbol_line(f"Shield {COIN}70 {FLAG}"), f"a {FLAG} flies"
    after_forgetting = recognize_chars(probe, original.forget(original.samples[0]))
    after_teaching = recognize_chars(
        probe, teach_texts(coin_model, new_text).with_lexicon(["Shield"])
    )

    for copy in (Model.load(path), pickle.loads(pickle.dumps(original))):
        assert copy.samples == coin_model.samples
        assert copy.samples[0].image.tobytes() == coin_model.samples[0].image.tobytes()
        assert recognize_chars(probe, copy) == recognize_chars(probe, original)
        assert recognize_chars(probe, copy.forget(copy.samples[0])) == after_forgetting
        assert recognize_chars(probe, teach_texts(copy, new_text)) == after_teaching


def test_an_invalid_font_file_is_rejected(base, tmp_path):
    with pytest.raises(FileNotFoundError):
        base.teach_font(tmp_path / "missing.ttf")
    (tmp_path / "text.ttf").write_text("no font")
    with pytest.raises(OcrError, match=r"text\.ttf: cannot be read as a TTF"):
        base.teach_font(tmp_path / "text.ttf")
    (tmp_path / "latin.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
    with pytest.raises(OcrError, match="none of the characters"):
        base.teach_font(tmp_path / "latin.ttf", "語")


@pytest.mark.external
def test_only_tuning_requires_the_training_packages():
    code = (
        "import sys; sys.modules.update(torch=None, cv2=None, freetype=None)\n"
        "import ocrfast, support.teaching\n"
        "support.teaching.teach_texts(ocrfast.Model.load(), 'a word').tune()"
    )

    process = subprocess.run(
        [sys.executable, "-c", code], cwd=Path(__file__).parents[1], capture_output=True
    )

    assert b"pip install 'ocrfast[train]'" in process.stderr.splitlines()[-1]


@pytest.mark.external
def test_tuning_moves_the_samples_into_the_encoder(coin_model, tmp_path, capsys):
    for package in ("torch", "cv2", "freetype"):
        pytest.importorskip(package)

    coin_model.tune(steps=40).save(tmp_path / "tuned.safetensors")

    assert "40/40" in capsys.readouterr().err
    tuned, text = Model.load(tmp_path / "tuned.safetensors"), f"Sword: {COIN}125"
    assert tuned.samples == coin_model.samples
    assert remove_spaces(recognize_line(draw_symbol_line(text), tuned).text) == remove_spaces(text)
    with pytest.raises(ValueError, match="tune has trained the encoder's weights"):
        tuned.forget(tuned.samples[0])
    extended, probe = teach_texts(tuned, f"a {FLAG} flies"), draw_symbol_line(f"{FLAG} and {COIN}")
    reverted = extended.forget(extended.samples[-1])
    assert recognize_chars(probe, reverted) == recognize_chars(probe, tuned)
