"""Sets a line glyph by glyph, so that the position of every character is known."""

import functools
import math
import random
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..alphabets import VERTICAL_MARKER, is_cjk
from .glyphs import Face, Glyph
from .rendered_line import Bytes, RenderedLine

_LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "...": "…"}
_LIGATURE_OR_CHARACTER = re.compile("|".join(map(re.escape, _LIGATURES)) + "|.")
# In vertical text these rotate with the line, as Latin letters do.
ROTATED_IN_VERTICAL_TEXT = "ー～〜（）〈〉《》「」『』【】〔〕："
_SMALL_KANA = "ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮヵヶ"


@dataclass
class Span:
    """A run of text in one face."""

    text: str
    face: Face
    label: str | None = None  # One character for each of `text`, or "" for unlabeled glyphs.
    rise: float = 0  # Pixels above the baseline.
    opacity: float = 1
    rule_offset: float | None = None  # Ems below the baseline of an underline or strikethrough.
    is_synthetic_bold: bool = False


@dataclass
class Spacing:
    """Lengths are in ems."""

    tracking: float = 0
    word_spacing: float = 0  # Added to the font's space.
    jitter: float = 0
    opacity_variation: float = 0
    wave_amplitude: float = 0
    has_ligatures: bool = False
    is_vertical: bool = False  # The result is a column, rotated counterclockwise.


def typeset_line(
    spans: list[Span],
    spacing: Spacing,
    rng: random.Random,
    get_fallback_face: Callable[[], Face] | None = None,
) -> RenderedLine | None:
    """Renders white on black. Omits the characters that no face has; returns None if all are."""
    size, oversampling = max(span.face.size for span in spans), spans[0].face.oversampling
    em = size * oversampling
    baseline, x = round(1.75 * size), float(round(size) * oversampling)
    phase, wavelength = rng.uniform(0, 7), em * rng.uniform(2, 8)
    bitmaps: list[tuple[Bytes, int, int]] = []
    labels: list[tuple[str, float, float]] = []
    top, is_in_vertical_run = baseline, False
    rule_thickness = max(1, round(size * rng.uniform(0.03, 0.08)))
    for span in spans:
        face, start, previous = span.face, x, None
        for label, glyph, is_fallback in _iter_glyphs(span, spacing, get_fallback_face):
            if previous and not is_fallback:
                x += face.get_kerning(previous, glyph)
            previous = None if is_fallback else glyph
            if face.is_grid_fitted:
                x = round(x / oversampling) * oversampling
            if spacing.is_vertical:
                if is_cjk(label) and not is_in_vertical_run:
                    labels.append((VERTICAL_MARKER, x, x))
                is_in_vertical_run = is_cjk(label)
                if is_in_vertical_run and label not in ROTATED_IN_VERTICAL_TEXT:
                    glyph = _rotate_glyph(glyph, label, face.size)
            advance = glyph.advance + spacing.tracking * em
            if glyph.is_blank:
                advance = max(advance + spacing.word_spacing * em, 0.17 * em)
                if labels and labels[-1][0] == " ":
                    labels[-1] = (" ", labels[-1][1], x + advance)
                elif labels and label:
                    labels.append((" ", x, x + advance))
                x += advance
                continue
            left, y = x + glyph.left, baseline - glyph.top - span.rise
            if spacing.wave_amplitude:
                y += spacing.wave_amplitude * size * math.sin(phase + x / wavelength)
            if spacing.jitter:
                left += rng.gauss(0, spacing.jitter * em)
                y += rng.gauss(0, spacing.jitter * size)
            coverage = glyph.coverage
            opacity = span.opacity * (1 - spacing.opacity_variation * rng.random())
            if opacity < 1:
                coverage = (coverage * np.float32(opacity)).astype(np.uint8)
            bitmaps.append((coverage, round(left), round(y)))
            if span.is_synthetic_bold:
                bitmaps.append((coverage, round(left + max(1, 0.045 * em)), round(y)))
            if label and _defines_line_top(label):
                top = min(top, baseline - glyph.top)
            width = coverage.shape[1] / max(len(label), 1)
            labels += [(c, left + i * width, left + (i + 1) * width) for i, c in enumerate(label)]
            x += advance
        if span.rule_offset is not None and x > start:
            rule = np.full((rule_thickness, round(x - start)), 255, np.uint8)
            bitmaps.append((rule, round(start), baseline + round(size * span.rule_offset)))
    if not bitmaps:
        return None
    if labels and labels[-1][0] == " ":
        labels.pop()
    canvas = np.zeros((round(2.8 * size), round((x + em) / oversampling) * oversampling), np.uint8)
    for coverage, column, row in bitmaps:
        row, column = max(row, 0), max(column, 0)
        target = canvas[row : row + len(coverage), column : column + coverage.shape[1]]
        np.maximum(target, coverage[: target.shape[0], : target.shape[1]], out=target)
    extents = np.array([label[1:] for label in labels], np.float32).reshape(-1, 2)
    text = "".join(label[0] for label in labels)
    return RenderedLine(canvas, text, extents, min(top, baseline - 0.45 * size), baseline)


@functools.cache
def _defines_line_top(label: str) -> bool:
    """Diacritics and symbols may rise above the top of the line."""
    is_plain_letter = label.isalpha() and unicodedata.is_normalized("NFD", label)
    return label.isascii() or is_plain_letter or is_cjk(label) or label == "\ufffd"


def _iter_glyphs(
    span: Span, spacing: Spacing, get_fallback_face: Callable[[], Face] | None
) -> Iterator[tuple[str, Glyph, bool]]:
    """Yields each glyph with its label, and whether the fallback face supplied it."""
    face = span.face
    if span.label is not None:
        pairs = list(zip(span.label or [""] * len(span.text), span.text, strict=True))
    else:
        pairs = []
        for unit in (
            _LIGATURE_OR_CHARACTER.findall(span.text) if spacing.has_ligatures else span.text
        ):
            if len(unit) > 1 and face.get_glyph(_LIGATURES[unit]):
                pairs.append((unit, _LIGATURES[unit]))
            else:
                pairs += zip(unit, unit, strict=True)
    for label, character in pairs:
        if glyph := face.get_glyph(character):
            yield label, glyph, False
        elif get_fallback_face and (glyph := get_fallback_face().get_glyph(character)):
            yield label, glyph, True


def _rotate_glyph(glyph: Glyph, character: str, size: float) -> Glyph:
    """Returns the vertical form of a glyph, rotated counterclockwise within its em square."""
    ascent = 0.88 * size
    x, y = glyph.left + (size - glyph.advance) / 2, ascent - glyph.top
    if character in "、。，．" and x < 0.3 * size:
        x, y = x + 0.58 * size, y - 0.58 * size
    elif character in _SMALL_KANA:
        x, y = x + 0.1 * size, y - 0.1 * size
    top = ascent - (size - x - glyph.coverage.shape[1])
    return glyph._replace(
        coverage=np.rot90(glyph.coverage), left=round(y), top=round(top), advance=size
    )
