"""Composes clean, cropped lines in a given face: text, markup, and adjacent non-text."""

import dataclasses
import functools
import random
import re
from collections.abc import Iterator
from typing import Literal

import cv2
import numpy as np

from ..alphabets import UNKNOWN_MARKER, is_cjk
from . import clutter
from .cjk_text import CjkText
from .english_text import EnglishText, to_upper_case
from .fonts import FontLibrary
from .glyphs import Face
from .markup import Markup, split_into_spans
from .rendered_line import Bytes, RenderedLine
from .resources import Resources
from .typesetting import Spacing, Span, typeset_line
from .unknown_text import sample_unknown_word
from .world_text import LANGUAGES, WorldText

type Genre = Literal["screen", "scan", "receipt", "title", "dialogue"]

CJK_SCRIPTS = ("simplified", "traditional", "japanese", "korean")
# Lines that share a face, since rasterizing its glyphs is the slow part.
LINES_PER_FACE = 8
_CJK_PIECE = re.compile("[!-~]+|[^!-~]{1,4}")


class LineComposer:
    def __init__(self, resources: Resources, fonts: FontLibrary) -> None:
        self._fonts, self.markup = fonts, Markup(fonts)
        self.english = EnglishText(resources)
        self._world = WorldText(resources, self.english)
        self._cjk = CjkText(resources, self.english)

    def iter_lines(
        self, script: str, genre: Genre, face: Face, spacing: Spacing, rng: random.Random
    ) -> Iterator[RenderedLine]:
        """Yields up to `LINES_PER_FACE` lines of white glyph coverage on black."""
        emphasis = self._sample_emphasis_face(script, face, rng)
        latin = self._sample_latin_face(script, face, rng)
        fallback_font = self._fonts.fallback.sample_font(rng)
        get_fallback_face = functools.cache(
            lambda: Face(fallback_font, face.size, face.hinting, face.oversampling)
        )
        previous = None
        for _ in range(LINES_PER_FACE):
            spans = self._sample_spans(script, genre, face, latin, rng)
            line_spacing = _sample_line_spacing(spans, script, genre, face, spacing, rng)
            if not spacing.is_vertical:
                spans = self.markup.decorate_spans(spans, face, emphasis, genre == "scan", rng)
            line = typeset_line(spans, line_spacing, rng, get_fallback_face)
            if not line or not line.text:
                continue
            crop_mask = line.pixels.copy()
            _add_clutter(line, crop_mask, previous, genre, face, rng)
            crop_line(line, face, rng, crop_mask)
            previous = crop_mask
            yield line

    def _sample_spans(
        self, script: str, genre: Genre, face: Face, latin: Face, rng: random.Random
    ) -> list[Span]:
        if script in CJK_SCRIPTS:
            text = self._cjk.sample_line(script, rng, 12 if genre == "title" else 26)
            pieces = _CJK_PIECE.findall(text)
            return [Span(piece, latin if piece.isascii() else face) for piece in pieces]
        if script != "ascii" and script not in LANGUAGES:
            return self._sample_unknown_spans(script, face, latin, rng)
        if script in LANGUAGES:
            text = self._world.sample_line(script, rng, 20 if genre in ("title", "receipt") else 56)
        elif genre == "receipt":
            text = self.english.sample_receipt_line(rng)
        elif genre == "title":
            text = self.english.sample_title(rng)
        elif genre == "dialogue":
            text = self.english.sample_dialogue(rng)
        else:
            text = self.english.sample_line(rng, genre == "scan", face.font.is_monospace)
        if not face.has_lower_case():
            text = to_upper_case(text.replace("µ", "u"))
        if not face.font.is_monospace:
            text = text.replace("…", "...")
        return split_into_spans(text, face, rng)

    def _sample_unknown_spans(
        self, script: str, face: Face, latin: Face, rng: random.Random
    ) -> list[Span]:
        spans = []
        for _ in range(rng.randint(1, 2 if script in ("thai", "khmer") else 7)):
            word = sample_unknown_word(script, rng)
            spans.append(Span(word, face, UNKNOWN_MARKER * len(word)))
            if rng.random() < 0.15:
                spans.append(Span(rng.choice(".,:!?"), latin))
            elif rng.random() < 0.06:
                spans.append(Span(" " + self.english.sample_technical_term(rng), latin))
            spans.append(Span(" ", latin))
        return spans

    def _sample_emphasis_face(self, script: str, face: Face, rng: random.Random) -> Face:
        """Returns a face for words in italic, bold or code style."""
        if face.font.pixel_size or face.font.is_monospace:
            return face
        fonts = self._fonts.get_script_fonts(script)
        font = rng.choice(fonts.display.families[face.font.family])
        if rng.random() < 0.35:
            font = fonts.monospace.sample_font(rng)
        size = face.size * (rng.uniform(0.85, 1) if font.is_monospace and not font.is_cjk else 1)
        emphasis = Face(font, size, face.hinting, face.oversampling)
        is_usable = font.is_cjk or (face.has_lower_case() and emphasis.has_lower_case())
        return emphasis if is_usable and font != face.font else face

    def _sample_latin_face(self, script: str, face: Face, rng: random.Random) -> Face:
        """Returns the face of the ASCII characters within text of a non-European script."""
        if script == "ascii" or script in LANGUAGES:
            return face
        if "ascii" in face.font.scripts and (face.font.pixel_size or rng.random() < 0.45):
            return face
        fonts = self._fonts.get_script_fonts("ascii")
        font = rng.choice([fonts.outline] * 4 + [fonts.monospace]).sample_font(rng)
        latin = Face(font, face.size * rng.uniform(0.92, 1.08), face.hinting, face.oversampling)
        return latin if latin.has_lower_case() else face


def _sample_line_spacing(
    spans: list[Span], script: str, genre: Genre, face: Face, spacing: Spacing, rng: random.Random
) -> Spacing:
    """May convert `spans` to upper case, for a letter-spaced heading."""
    if face.font.is_monospace and script not in CJK_SCRIPTS:
        return dataclasses.replace(spacing, word_spacing=max(0, 1.6 * spacing.tracking))
    text = "".join(span.text for span in spans)
    if len(text) < 26 and " " in text and not any(map(is_cjk, text)) and rng.random() < 0.04:
        if rng.random() < 0.8:
            for span in spans:
                span.text = to_upper_case(span.text) if span.label is None else span.text
        tracking = rng.uniform(0.1, 0.35)
        return dataclasses.replace(
            spacing, tracking=tracking, word_spacing=tracking, has_ligatures=False
        )
    word_spacing = max(0, 1.6 * spacing.tracking)
    if genre == "scan" or rng.random() < 0.12:  # Justified text.
        word_spacing += rng.choice([0, rng.uniform(-0.05, 0.15), rng.uniform(0, 0.6)])
    return dataclasses.replace(spacing, word_spacing=word_spacing)


def _add_clutter(
    line: RenderedLine,
    crop_mask: Bytes,
    previous: Bytes | None,
    genre: Genre,
    face: Face,
    rng: random.Random,
) -> None:
    if previous is not None and len(previous) == len(crop_mask) and rng.random() < 0.3:
        clutter.add_adjacent_lines(
            line.pixels, previous, face.size * (1 + 0.15 * face.font.is_cjk), rng
        )
    if len(line.text) < 7 and line.text[-1].isdigit() and rng.random() < 0.1:
        clutter.add_axis_tick(line, crop_mask, face, rng)
    elif rng.random() < 0.12:
        clutter.add_rule(line, crop_mask, face, rng)
    elif genre == "scan" and rng.random() < 0.05:
        clutter.add_form_rule(line, face.size, rng)
    elif genre != "screen" and rng.random() < 0.03:
        clutter.add_pen_stroke(line, face.size, rng)
    elif previous is not None and rng.random() < (0.04 if genre == "scan" else 0.015):
        clutter.add_overlay(line, previous, face, rng)


def crop_line(
    line: RenderedLine, face: Face, rng: random.Random, crop_mask: Bytes | None = None
) -> None:
    """Crops to the nonzero pixels of `crop_mask`, or of the line, with random margins."""
    left, top, width, height = cv2.boundingRect(line.pixels if crop_mask is None else crop_mask)
    max_margin, step = face.size * rng.choice([0, 0.2, 0.4, 0.5, 0.8]), face.oversampling

    def sample_margin() -> int:
        return round(max_margin * rng.uniform(0.3, 1))

    rows = slice(max(0, top - sample_margin()), top + max(height, 2) + sample_margin())
    first_column = max(0, left // step - sample_margin()) * step
    end_column = (-(-(left + max(width, 1)) // step) + sample_margin()) * step
    line.pixels = np.ascontiguousarray(line.pixels[rows, first_column:end_column])
    line.translate_labels(-first_column, -rows.start)
