"""Inline styles and unlabeled decorations: emphasis, underlines, icons, bullets, leaders."""

import random
import re

import freetype

from ..alphabets import SUBSCRIPTS, SUPERSCRIPTS
from .fonts import Font, FontLibrary
from .glyphs import Face
from .typesetting import Span

# Icon fonts also contain letters, digits and logos, which must not be negative samples.
_PICTOGRAM_NAMES = re.compile(
    rb"(account|user|alarm|arrow|attach|battery|bell|book|calendar|camera|cart|chart|check|circle|"
    rb"clip|clock|cloud|cog|comment|content|database|delete|download|edit|email|envelope|eye|file$|"
    rb"filter|flag|folder|heart|home|image|inbox|key$|link$|list|lock|magnify|map|menu|mic|"
    rb"pencil|phone|play$|power|print|radiobox|refresh|reply|save|search|settings|share|star|tag|"
    rb"toggle|trash|undo|upload|view|volume|wifi|wrench|zoom|chevron|close|apps|dots)"
)
_TO_SUPERSCRIPT = str.maketrans("0123456789", SUPERSCRIPTS)
_TO_DIGITS = str.maketrans(SUPERSCRIPTS + SUBSCRIPTS, "0123456789" * 2)
_TOKEN = re.compile(f"[{SUPERSCRIPTS}]+|[{SUBSCRIPTS}]+|[^\\W{SUPERSCRIPTS}{SUBSCRIPTS}]+|.")
_TREE_BRANCHES = ["├──", "└──", "│   ├──", "──", "├─", "│", "│"]


def split_into_spans(text: str, face: Face, rng: random.Random) -> list[Span]:
    """Returns a span for each word and each other character."""
    spans = []
    for token in _TOKEN.findall(text):
        is_raised, is_lowered = token[0] in SUPERSCRIPTS, token[0] in SUBSCRIPTS
        if (is_raised or is_lowered) and not face.font.pixel_size and rng.random() < 0.6:
            spans.append(_build_script_span(token, face, is_raised, rng))
        else:
            spans.append(Span(token, face))
    return spans


class Markup:
    def __init__(self, fonts: FontLibrary) -> None:
        self._icons = {font: _list_pictograms(font) for font in fonts.icons}

    def sample_icons(self, rng: random.Random, count: int = 1) -> tuple[Font, str]:
        font = rng.choice(list(self._icons))
        return font, "".join(rng.choices(self._icons[font], k=count))

    def decorate_spans(
        self, spans: list[Span], face: Face, emphasis: Face, is_scanned: bool, rng: random.Random
    ) -> list[Span]:
        """Applies at most one randomly selected style or decoration."""
        text = "".join(span.text for span in spans)
        index, variate = rng.randrange(len(spans)), rng.random()
        run = [span for span in spans[index : index + rng.choice([1, 1, 3, 5])] if not span.label]
        is_scalable, is_monospace = not face.font.pixel_size, face.font.is_monospace
        if variate < 0.1:
            for span in run:
                if span.face is face:
                    span.face, span.is_synthetic_bold = (
                        emphasis,
                        emphasis is face and face.size > 14,
                    )
        elif variate < 0.16:
            is_struck = len(text) > 3 and "-" not in text
            is_struck = is_struck and rng.random() < (0.1 if is_scanned else 0.4)
            offset = rng.uniform(-0.36, -0.24) if is_struck else rng.uniform(0.03, 0.2)
            for span in rng.choice([run, spans]):
                span.rule_offset = offset
        elif variate < 0.275 and not is_scanned and is_scalable:
            for span in spans:
                span.opacity = rng.choice([1, 1, rng.uniform(0.45, 1)])
        elif 0.275 < variate < 0.3 and is_scalable and face.size > 12:
            if spans[index].text != " " and len(text) > 8:
                spans.insert(index + 1, _build_footnote_span(face, rng))
        elif 0.3 < variate < 0.32 and is_scanned and is_scalable and text.isascii():
            return _set_small_capitals(text, face, rng) if len(text) > 5 else spans
        elif 0.32 < variate < (0.33 if is_scanned else 0.38) and is_scalable and len(text) > 2:
            return self._add_icons(spans, face, rng)
        elif 0.38 < variate < 0.395 and len(text) > 4:
            gap = Span(" " * rng.randint(1, 3), face)
            return [Span(rng.choice("•••◦▪●"), face, ""), gap, *spans]
        elif 0.395 < variate < 0.42 and 3 < len(text) < 30 and text[-1] not in "._":
            return _add_leader(spans, face, rng)
        elif 0.42 < variate < 0.5 and is_monospace and not is_scanned and len(text) > 2:
            return [Span(rng.choice(_TREE_BRANCHES), face, ""), Span(" ", face), *spans]
        elif variate > 0.65 and is_scanned and is_scalable and not is_monospace:
            _add_thin_spaces(spans, face)
        return spans

    def _add_icons(self, spans: list[Span], face: Face, rng: random.Random) -> list[Span]:
        font, character = self.sample_icons(rng)
        icon = Span(character, _resize_face(face, rng.uniform(0.8, 1.7), font), "")
        icon.rise = 0.35 * (face.size - icon.face.size) - face.size * rng.uniform(0, 0.1)
        icon.opacity = rng.choice([1, rng.uniform(0.5, 1)])
        gap = Span(" " * rng.randint(1, 3), face)
        spans = [icon, gap, *spans] if rng.random() < 0.75 else [*spans, gap, icon]
        if spaces := [index for index, span in enumerate(spans[2:-2], 2) if span.text == " "]:
            index = rng.choice(spaces)
            spans[index:index] = [gap, gap, icon] * rng.randint(0, 1)
        return spans


def _resize_face(face: Face, scale: float, font: Font | None = None) -> Face:
    return Face(font or face.font, face.size * scale, "none", face.oversampling)


def _build_script_span(label: str, face: Face, is_raised: bool, rng: random.Random) -> Span:
    """Superscript or subscript digits as word processors make them, from smaller plain digits."""
    rise = face.size * (rng.uniform(0.3, 0.42) if is_raised else -rng.uniform(0.1, 0.22))
    return Span(
        label.translate(_TO_DIGITS), _resize_face(face, rng.uniform(0.58, 0.78)), label, rise
    )


def _build_footnote_span(face: Face, rng: random.Random) -> Span:
    numbers = rng.sample(range(1, rng.choice([10, 100])), 2)
    if rng.random() < 0.6:
        return _build_script_span(str(numbers[0]).translate(_TO_SUPERSCRIPT), face, True, rng)
    citation = rng.choice(["[{}]", "[{}][{}]"]).format(*numbers)
    return Span(citation, _resize_face(face, rng.uniform(0.6, 0.8)), rise=face.size * 0.35)


def _set_small_capitals(text: str, face: Face, rng: random.Random) -> list[Span]:
    small_face = _resize_face(face, rng.uniform(0.68, 0.8))
    return [
        Span(part.upper(), small_face) if part.islower() else Span(part, face)
        for part in re.findall("[a-z]+|[^a-z]+", text)
    ]


def _add_leader(spans: list[Span], face: Face, rng: random.Random) -> list[Span]:
    """Makes a line of a table of contents or a menu, or either end of one."""
    unit = rng.choice([".", ".", ".", ". ", ". ", ".  ", "·", "_"])
    gap = Span(" ", face)
    dots = Span(unit * rng.randint(6, rng.choice([12, 36 // len(unit)])), face, "")
    leader = [gap] * rng.randint(0, 1) + [dots]
    number = Span(rng.choice(["{}", "{}", "{}.50"]).format(rng.randint(1, 400)), face)
    return rng.choice([spans + leader, [*spans, *leader, gap, number], [*leader, gap, number]])


def _add_thin_spaces(spans: list[Span], face: Face) -> None:
    """Old books set a thin space before some punctuation, which transcripts omit."""
    gap = Span(".", face, "", opacity=0)
    for index in reversed(range(1, len(spans))):
        before, after = spans[index - 1].text, spans[index].text
        ends_word = index + 1 == len(spans) or spans[index + 1].text == " "
        if (after in ";:!?" and before.isalnum() and ends_word) or before == "“":
            spans.insert(index, gap)


def _list_pictograms(font: Font) -> list[str]:
    face = freetype.Face(font.path)
    return [
        chr(code)
        for code, glyph_index in face.get_chars()
        if code > 0xE000 and _PICTOGRAM_NAMES.match(face.get_glyph_name(glyph_index))
    ]
