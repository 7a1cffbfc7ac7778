"""Error-rate bounds for models that are taught from the shipped print model."""

import random
import string

import pytest
from PIL import Image, ImageDraw, ImageFont

from ocrfast import Model, _core
from support.error_rates import assert_error_rate
from support.symbols import (
    COIN,
    FLAG,
    STEPS,
    draw_symbol_line,
    recognize_chars,
    recognize_line,
    remove_spaces,
)
from support.teaching import PLAIN_TEXTS, teach_texts

CONTEXTS = ["Pay 8 {} to enter", "Shield {}70", "{} 44", "Find a {} now", "see {} there"]


@pytest.fixture(scope="module")
def base():
    return Model.load("print")


@pytest.fixture(scope="module")
def coin_model(base):
    return teach_texts(base, f"You have 30 {COIN} left", f"Sword: {COIN}125")


def assert_glyph_is_recognized(model, glyph, transcription, min_count, contexts=CONTEXTS):
    """Requires `transcription` in `min_count` of the contexts, and few other errors."""
    recognized = [
        remove_spaces(recognize_line(draw_symbol_line(context.format(glyph)), model).text)
        for context in contexts
    ]
    expected = [remove_spaces(context.format(transcription)) for context in contexts]
    assert sum(transcription in text for text in recognized) >= min_count, recognized
    assert_error_rate(zip(recognized, expected, strict=True), 0.05)


def test_two_samples_teach_a_symbol_for_any_context(coin_model):
    assert_glyph_is_recognized(coin_model, COIN, COIN, min_count=5)


@pytest.mark.parametrize("symbol", [COIN, FLAG, STEPS])
def test_one_sample_teaches_a_symbol(base, symbol):
    model = teach_texts(base, f"Take the {symbol} home")

    assert_glyph_is_recognized(model, symbol, symbol, min_count=4)


def test_a_known_glyph_can_be_relabeled(base):
    model = base.teach(draw_symbol_line("salt & pepper"), "salt + pepper")

    contexts = ["fish {} chips", "bread {} butter", "black {} white", "rock {} roll", "up {} down"]
    assert_glyph_is_recognized(model, "&", "+", min_count=4, contexts=contexts)


def test_a_combining_mark_follows_its_letter(base):
    model = base
    for text in (f"the {STEPS} is here", f"one {STEPS} more"):
        model = model.teach(draw_symbol_line(text), text.replace(STEPS, "q\u0303"))

    assert_glyph_is_recognized(model, STEPS, "q\u0303", min_count=4)


def test_other_characters_are_unaffected(base, coin_model):
    for text in PLAIN_TEXTS:
        pixels = draw_symbol_line(text)
        assert recognize_line(pixels, coin_model).text == recognize_line(pixels, base).text


def test_a_cipher_can_be_taught_without_the_check(base):
    pixels = draw_symbol_line("URYYB JBEYQ")

    model = base.teach(pixels, "HELLO WORLD", check=False)

    assert_error_rate([(remove_spaces(recognize_line(pixels, model).text), "HELLOWORLD")], 0.1)


@pytest.mark.parametrize("symbol", [COIN, FLAG, STEPS])
def test_an_unknown_symbol_has_low_confidence_until_it_is_taught(base, symbol):
    def compute_min_glyph_confidence(pixels):
        # Unlike a result, the clusterer also reports a glyph that the model skips as an icon.
        clusterer = _core.GlyphClusterer(base.teaching_state.teachable_model)
        return clusterer.add_line(pixels).confidences.min()

    pixels = draw_symbol_line(f"mm {symbol} mm")
    model = teach_texts(base, f"You have 30 {symbol} left", f"Sword: {symbol}125")

    known_confidence = compute_min_glyph_confidence(draw_symbol_line("mm A mm"))
    assert compute_min_glyph_confidence(pixels) < min(known_confidence, 0.9)
    assert all(char.confidence < 0.9 for char in recognize_line(pixels, base).chars[2:-2])
    (taught_char,) = [char for char in recognize_line(pixels, model).chars if char.text == symbol]
    assert taught_char.confidence > 0.6


@pytest.mark.external
def test_a_font_is_taught_as_one_sample(base, tmp_path):
    """The font's capitals are permuted, so the untaught model misrecognizes all of them."""
    font_tools = pytest.importorskip("fontTools.ttLib")
    font = font_tools.TTFont(ImageFont.load_default(20).path)
    capitals = "ABCDEFGHJK"
    glyph_names = capitals[3:] + capitals[:3]
    for table in font["cmap"].tables:
        table.cmap.update(zip(map(ord, capitals), glyph_names, strict=True))
    font.save(path := tmp_path / "cipher.ttf")

    model = base.teach_font(path, capitals + string.digits)

    rng, pairs = random.Random(1), []
    for _ in range(30):
        code = "".join(rng.choices(capitals + string.digits, k=8))
        image = Image.new("L", (220, 44), 30)
        ImageDraw.Draw(image).text((8, 4), code, 230, ImageFont.truetype(path, 27))
        pairs.append((recognize_line(image, model).text, code))
    assert_error_rate(pairs, 0.01)
    (sample,) = model.samples
    assert "Aileron" in sample.font
    assert recognize_chars(image, model.forget(sample)) == recognize_chars(image, base)


def test_fifty_lines_teach_a_historical_typeface(base, data_directory):
    paths = sorted((data_directory / "historical-lines/ocr17-gournay1622").glob("*.png"))[:150]
    lines = [(path, path.with_suffix(".gt.txt").read_text("utf-8").strip()) for path in paths]
    model = base
    for path, text in lines[::3]:
        model = model.teach(path, text)

    test_lines = [line for index, line in enumerate(lines) if index % 3]
    assert_error_rate([(recognize_line(path, model).text, text) for path, text in test_lines], 0.07)
