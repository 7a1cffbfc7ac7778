"""Renders lines from a font file, to be taught as one sample."""

import io
import random
import string
import unicodedata
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .. import _core
from ..errors import OcrError
from ..files import StrPath
from .sample import Sample, SampleLine
from .transcripts import clean_transcript

_RANDOM_LINE_COUNT = 2400
_MIN_OCCURRENCES = 12  # Of each character.
_RARE_CHARS_PER_LINE = 6
_FONT_SIZES = (12, 14, 16, 16, 18, 20, 22, 24, 24, 28, 32, 32, 40, 48)
_ALIGNMENT_TOLERANCE = 1.0  # The frames between a character's center and its emission.


def render_font_sample(path: StrPath, characters: str) -> Sample:
    """Renders random words, codes and numbers from those of `characters` that the font has."""
    content = Path(path).read_bytes()
    try:
        fonts = {
            size: ImageFont.truetype(
                io.BytesIO(content), size, layout_engine=ImageFont.Layout.BASIC
            )
            for size in _FONT_SIZES
        }
        largest_font = fonts[max(_FONT_SIZES)]
        alphabet = _select_distinct_glyphs(
            largest_font, clean_transcript(characters.replace("\ufffd", ""))
        )
    except OSError as error:
        raise OcrError(f"{path}: cannot be read as a TTF or OTF font: {error}") from error
    if not alphabet:
        raise OcrError(f"{path}: the font has none of the characters {characters[:40]!r}")
    rng = random.Random(0)
    texts = [_generate_text(alphabet, rng) for _ in range(_RANDOM_LINE_COUNT)]
    texts += _generate_rare_char_texts(alphabet, rng)
    rng.shuffle(texts)
    lines = [
        line for text in texts if (line := _render_line(fonts[rng.choice(_FONT_SIZES)], text, rng))
    ]
    if not lines:
        raise OcrError(f"{path}: the font's glyphs are too faint to be recognized")
    return Sample(lines, " ".join(filter(None, largest_font.getname())) or Path(path).name)


def _select_distinct_glyphs(font: ImageFont.FreeTypeFont, characters: str) -> list[str]:
    """Keeps one character per glyph, as for an all-capitals font: the digit, or the capital."""

    def render_glyph(character: str) -> tuple[object, bytes]:
        return font.getbbox(character), bytes(font.getmask(character))

    known_glyphs = {render_glyph("\U0010ffff")}  # The font's glyph for a missing character.
    selected = []
    for character in sorted(set(characters), key=lambda c: (not c.isascii(), not c.isalnum(), c)):
        if unicodedata.combining(character):
            continue
        _, mask = glyph = render_glyph(character)
        if any(mask) and glyph not in known_glyphs:
            known_glyphs.add(glyph)
            selected.append(character)
    return selected


def _generate_text(alphabet: list[str], rng: random.Random) -> str:
    """A line is scaled by its tallest characters, so each mix of heights needs its own lines."""
    upper, lower, digits = string.ascii_uppercase, string.ascii_lowercase, string.digits
    character_set = rng.choice(
        [upper + digits] * 3 + [upper + lower + digits] * 3 + [upper, lower, lower, digits]
    )
    pool = [c for c in alphabet if c in character_set] or alphabet
    punctuation = [c for c in alphabet if c in "-.,:/"]
    words = []
    for _ in range(rng.choice([1, 1, 2, 3])):
        word = rng.choices(pool, k=rng.randint(2, 9))
        if punctuation and rng.random() < 0.25:
            word.insert(rng.randint(1, len(word)), rng.choice(punctuation))
        words.append("".join(word))
    return " ".join(words)


def _generate_rare_char_texts(alphabet: list[str], rng: random.Random) -> list[str]:
    """Returns lines that mix all other characters with ASCII letters and digits."""
    rare = [c for c in alphabet if not c.isascii() or not c.isalnum()] * _MIN_OCCURRENCES
    rng.shuffle(rare)
    common = [c for c in alphabet if c.isascii() and c.isalnum()] or alphabet
    texts = []
    for start in range(0, len(rare), _RARE_CHARS_PER_LINE):
        parts = (
            "".join(rng.choices(common, k=rng.randint(1, 2))) + character
            for character in rare[start : start + _RARE_CHARS_PER_LINE]
        )
        texts.append("".join(part + rng.choice(["", "", " "]) for part in parts).strip())
    return texts


def _render_line(font: ImageFont.FreeTypeFont, text: str, rng: random.Random) -> SampleLine | None:
    left, top, right, bottom = map(int, font.getbbox(text))
    margin = rng.randint(2, int(font.size) // 2)
    image = Image.new("L", (right - left + 2 * margin, bottom - top + 2 * margin), 255)
    draw = ImageDraw.Draw(image)
    draw.fontmode = "1" if font.size >= 16 and rng.random() < 0.15 else "L"
    draw.text((margin - left, margin - top), text, font=font, fill=0)
    pixels = np.asarray(image)
    metrics = _core.LineImage(pixels).measure_line()
    if metrics is None or metrics.baseline - metrics.top < 4:
        return None
    metrics.is_light_on_dark = False
    ends = [font.getlength(text[: i + 1], draw.fontmode) for i in range(len(text))]
    char_centers = [
        margin - left + end - font.getlength(character, draw.fontmode) / 2
        for character, end in zip(text, ends, strict=True)
    ]
    alignment = _core.SampleAlignment(metrics, char_centers, _ALIGNMENT_TOLERANCE)
    return SampleLine(pixels, text, alignment)
