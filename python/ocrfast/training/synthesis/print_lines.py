"""Renders the training lines of the `print` and `cjk` encoders."""

import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from ..alphabets import UNKNOWN_MARKER
from . import clutter, unknown_text
from .camera import Camera
from .composition import CJK_SCRIPTS, LINES_PER_FACE, Genre, LineComposer, crop_line
from .effects import sample_noise, to_bytes
from .fonts import FontLibrary
from .glyphs import Face, Hinting
from .photographed_objects import ObjectPhotographer
from .rendered_line import RenderedLine, create_blank_line
from .resources import Resources
from .scan import simulate_scan
from .screen import sample_texture, simulate_lettering, simulate_screen, simulate_subtitle
from .typesetting import Spacing, Span, typeset_line

# CJK glyphs have finer strokes, so they are degraded like Latin type of this relative size.
_CJK_DETAIL_SCALE = 0.68
_SEVEN_SEGMENT_TEMPLATES = ["-99.9", "99:99", "9.999", "9999", "999.99", "-9", "99", "9-99", "9"]
_SEVEN_SEGMENT_TEMPLATES += ["099999", "09999.9", "99999.99"]


@dataclass(frozen=True)
class Mixture:
    """Relative sampling weights."""

    scripts: Mapping[str, float]  # Keys of `fonts.SCRIPT_PROBES`, or "unknown".
    styles: Mapping[str, float]  # For ASCII text.
    world_styles: Mapping[str, float]  # For the other scripts.
    upside_down_cjk_fraction: float = 0  # Of the CJK lines; these are labeled as non-text.
    photographed_receipt_fraction: float = 0  # Of the dot-matrix lines.


PRINT_MIXTURE = Mixture(
    scripts={"ascii": 64, "western": 6, "central": 7, "vietnamese": 3, "cyrillic": 10, "greek": 3.5}
    | dict.fromkeys(CJK_SCRIPTS, 0.7)
    | {"unknown": 2.2},
    styles={"screen": 28, "scan": 41, "dot_matrix": 13, "lettering": 6, "subtitle": 2.5}
    | {
        "photograph": 3,
        "sign_word": 1,
        "plate": 0.6,
        "display": 0.8,
        "seven_segment": 0.3,
        "non_text": 5,
    },
    world_styles={"screen": 50, "scan": 41, "dot_matrix": 2, "lettering": 3, "subtitle": 2}
    | {"photograph": 2},
)
CJK_MIXTURE = Mixture(
    scripts={"simplified": 22, "traditional": 15, "japanese": 24, "korean": 14, "ascii": 42}
    | {"western": 0.7, "central": 0.8, "vietnamese": 0.4, "cyrillic": 1.4, "greek": 0.6}
    | {"unknown": 1.5},
    styles={"screen": 4, "scan": 6, "dot_matrix": 10, "lettering": 7, "subtitle": 2}
    | {"photograph": 16, "real_word": 7, "sign_word": 15, "display": 13, "plate": 11}
    | {"counter": 1.5, "seven_segment": 1, "non_text": 7},
    world_styles={"screen": 62, "scan": 26, "dot_matrix": 1, "lettering": 4, "subtitle": 3}
    | {"photograph": 4},
    upside_down_cjk_fraction=0.015,
    photographed_receipt_fraction=0.4,
)


def _sample_key(weights: Mapping[str, float], rng: random.Random) -> str:
    return rng.choices(list(weights), list(weights.values()))[0]


def _get_detail_size(script: str, size: float) -> float:
    """Returns the font size, in pixels, to which the degradation is scaled."""
    return size * _CJK_DETAIL_SCALE if script in CJK_SCRIPTS else size


class PrintLineRenderer:
    def __init__(
        self, resources: Resources, mixture: Mixture = PRINT_MIXTURE, is_held_out: bool = False
    ) -> None:
        self._fonts, self._mixture = FontLibrary(resources, is_held_out), mixture
        self._composer, self._camera = LineComposer(resources, self._fonts), Camera(resources)
        objects = ObjectPhotographer(self._fonts, self._composer.english, self._camera)
        self._renderers = {
            "screen": self._render_screen,
            "scan": self._render_scan,
            "dot_matrix": self._render_dot_matrix,
            "lettering": self._render_lettering,
            "subtitle": self._render_subtitle,
            "photograph": self._render_photograph,
            "real_word": lambda _, rng: self._camera.iter_real_words(rng, LINES_PER_FACE),
            "seven_segment": self._render_seven_segment,
            "display": lambda _, rng: objects.iter_displays(rng),
            "plate": lambda _, rng: objects.iter_plates(rng),
            "counter": lambda _, rng: objects.iter_counters(rng),
            "sign_word": lambda _, rng: objects.iter_sign_words(rng),
            "non_text": self._render_non_text,
        }

    def __call__(self, rng: random.Random) -> Iterator[RenderedLine]:
        mixture = self._mixture
        while True:
            script = _sample_key(mixture.scripts, rng)
            if script == "unknown":
                script = _sample_key(unknown_text.SCRIPT_WEIGHTS, rng)
            style = _sample_key(mixture.styles if script == "ascii" else mixture.world_styles, rng)
            yield from self._renderers[style](script, rng)

    def _compose_lines(
        self, script: str, genre: Genre, face: Face, spacing: Spacing, rng: random.Random
    ) -> Iterator[RenderedLine]:
        """Yields clean lines, some of them upside down or mirrored and labeled as non-text.

        Orientation detection relies on the encoder returning no text for such lines.
        """
        if script in CJK_SCRIPTS:
            min_length, probability = 6, self._mixture.upside_down_cjk_fraction
        else:
            min_length, probability = 15, 0.014 * ("ascii" in face.font.scripts)
        for line in self._composer.iter_lines(script, genre, face, spacing, rng):
            is_eligible = len(line.text) >= min_length and UNKNOWN_MARKER not in line.text
            if is_eligible and genre in ("screen", "scan") and rng.random() < probability:
                is_mirrored = rng.random() < 0.2 and script not in CJK_SCRIPTS
                line.pixels = line.pixels[:: 1 if is_mirrored else -1, ::-1].copy()
                line.clear_labels()
            yield line

    def _render_screen(self, script: str, rng: random.Random) -> Iterator[RenderedLine]:
        fonts, variate = self._fonts.get_script_fonts(script), rng.random()
        is_cjk_script = script in CJK_SCRIPTS
        is_monospace = variate < 0.14 and not is_cjk_script
        font = (fonts.monospace if is_monospace else fonts.outline).sample_font(rng)
        if variate > (0.94 if script == "ascii" else 0.97) and fonts.bitmap:
            font = rng.choice(fonts.bitmap)
        size_ranges = [(8.5, 14), (11, 17), (11, 17), (17, 34)]
        if is_cjk_script:
            size_ranges = [(11, 16), (12, 18), (14, 24), (20, 40)]
        elif script != "ascii":
            size_ranges = [(10, 14), (11, 17), (12, 20), (17, 34)]
        size = round(2 * rng.uniform(*rng.choice(size_ranges))) / 2
        hintings: list[Hinting] = ["none", "slight", "full", "mono"]
        weights = [6, 4, 1.5, 0.2 * (size > 17)] if is_cjk_script else [3, 5, 3, 0.4 * (size > 11)]
        hinting = rng.choices(hintings, weights)[0]
        is_vertical = _sample_is_vertical(script, rng)
        x_scale = 1 if is_vertical else 2 ** rng.gauss(0, 0.06)
        face = Face(font, size, hinting, 1 if is_vertical else 3, x_scale)
        spacing = Spacing(has_ligatures=not font.is_monospace and rng.random() < 0.5)
        spacing.is_vertical = is_vertical
        if is_cjk_script:
            spacing.tracking = rng.choice([0, 0, 0, rng.uniform(-0.06, 0.06), rng.uniform(0, 0.25)])
        elif not face.is_grid_fitted:
            spacing.tracking = rng.choice([0, 0, 0, rng.uniform(-0.03, 0.08)])
        for line in self._compose_lines(script, "screen", face, spacing, rng):
            if is_vertical:
                _oversample_line(line)
            simulate_screen(line, _get_detail_size(script, face.size), rng)
            if font.pixel_size and rng.random() < 0.4:
                scale = rng.randint(2, 3)
                line.resize(scale, scale, cv2.INTER_NEAREST)
            yield line

    def _render_scan(self, script: str, rng: random.Random) -> Iterator[RenderedLine]:
        fonts = self._fonts.get_script_fonts(script)
        font = rng.choices([fonts.outline, fonts.book, fonts.monospace], [6, 3, 1])[0].sample_font(
            rng
        )
        size = rng.uniform(20, 46) if rng.random() < 0.96 else rng.uniform(46, 90)
        x_scale = 2 ** rng.gauss(0, 0.08) if rng.random() < 0.86 else rng.uniform(0.6, 1.25)
        slant = rng.choice([0, 0, 0, rng.gauss(0, 0.03), rng.uniform(-0.17, 0.2)])
        is_typed = font.is_monospace and script not in CJK_SCRIPTS and rng.random() < 0.6
        spacing = Spacing(
            tracking=rng.choice([0, 0, rng.uniform(-0.04, 0.03), rng.uniform(-0.02, 0.09)]),
            jitter=rng.uniform(0, 0.028) if is_typed else rng.choice([0, 0.006, 0.012]),
            opacity_variation=rng.uniform(0, 0.5) if is_typed else rng.choice([0, 0, 0.2]),
            wave_amplitude=rng.choice([0, 0, 0.03, 0.08]),
            has_ligatures=not font.is_monospace and rng.random() < 0.6,
            is_vertical=_sample_is_vertical(script, rng),
        )
        if script in CJK_SCRIPTS:
            size, slant = rng.uniform(24, 46), slant * (rng.random() < 0.3)
            x_scale = 1 if spacing.is_vertical else x_scale
        face = Face(font, size, "none", 1, x_scale, slant, rng.random() < 0.35)
        for line in self._compose_lines(script, "scan", face, spacing, rng):
            simulate_scan(line, _get_detail_size(script, size), rng)
            yield line

    def _render_dot_matrix(self, script: str, rng: random.Random) -> Iterator[RenderedLine]:
        """Receipt, dot-matrix and LED type: a binary font with a dot for each pixel."""
        fonts = self._fonts.get_script_fonts(script)
        monospace = [font for font in fonts.bitmap if font.is_monospace and not font.is_italic]
        if monospace and rng.random() < 0.5:
            face = Face(rng.choice(monospace if rng.random() < 0.85 else fonts.bitmap), 0, "mono")
        else:  # Printers have far more faces than there are bitmap fonts.
            pool = rng.choices([fonts.monospace, fonts.outline], [2, 1])[0]
            min_size = 20 if script in CJK_SCRIPTS else 13
            face = Face(pool.sample_font(rng), rng.randint(min_size, 28), "mono")
        dot_height = max(2, round(rng.uniform(28, 56) / face.size))
        is_condensable = face.font.is_monospace and script not in CJK_SCRIPTS
        x_scale = rng.uniform(0.45, 1.15) if is_condensable else rng.uniform(0.75, 1.1)
        dot_width = max(1, round(dot_height * x_scale * (2 if rng.random() < 0.1 else 1)))
        dot = np.ones((dot_height, dot_width), np.float32)
        if dot_height >= 3 and rng.random() < 0.6:
            y, x = np.ogrid[:dot_height, :dot_width]
            distance = np.hypot(y - (dot_height - 1) / 2, x - (dot_width - 1) / 2)
            dot = np.clip(dot_height * rng.uniform(0.33, 0.55) + 0.5 - distance, 0, 1)
        spacing = Spacing(tracking=rng.choice([0, 0, 0.1]))
        genres: list[Genre] = ["receipt", "receipt", "screen"]
        for line in self._compose_lines(script, rng.choice(genres), face, spacing, rng):
            if rng.random() < 0.3:
                line.pixels = line.pixels * (sample_noise(line.pixels.shape, rng) < 1.8)
            if rng.random() < 0.08:  # A dead pin, or a dead element of a thermal head.
                line.pixels[max(0, int(rng.uniform(line.top, line.baseline))) :][:1] = 0
            line.resize(dot_width, dot_height, cv2.INTER_NEAREST_EXACT)
            repeats = line.pixels.shape[0] // dot_height, line.pixels.shape[1] // dot_width
            line.pixels = (line.pixels * np.tile(dot.astype(np.float32), repeats)).astype(np.uint8)
            if rng.random() < 0.15:  # Bold is printed twice.
                line.pixels = np.maximum(line.pixels, np.roll(line.pixels, dot_width, axis=1))
            line.resize(rng.uniform(1, 1.6) if dot_width == 1 else rng.uniform(0.82, 1.1), 1)
            size = _get_detail_size(script, face.size * (dot_height + dot_width) * 0.35)
            if rng.random() < self._mixture.photographed_receipt_fraction:
                self._camera.simulate_photograph(line, size, rng)
            else:
                simulate_scan(line, size, rng, fading_probability=0.35)
            yield line

    def _compose_titles(
        self, script: str, genre: Genre, rng: random.Random
    ) -> Iterator[RenderedLine]:
        """Yields lines in any weight, often condensed, expanded or slanted."""
        pool = self._fonts.get_script_fonts(script).display
        font = rng.choice(pool.families[pool.sample_font(rng).family])
        x_scale = rng.choice([1, 2 ** rng.uniform(-0.7, 0.6)])
        slant = rng.choice([0, 0, 0, rng.uniform(0, 0.25)])
        face = Face(font, rng.uniform(24, 42), "none", 1, x_scale, slant)
        tracking = rng.choice([0, rng.uniform(-0.05, 0), rng.uniform(0, 0.15)])
        spacing = Spacing(tracking, wave_amplitude=rng.choice([0, 0, 0, 0.1]))
        return self._compose_lines(script, genre, face, spacing, rng)

    def _render_lettering(self, script: str, rng: random.Random) -> Iterator[RenderedLine]:
        for line in self._compose_titles(script, "title", rng):
            simulate_lettering(line, _estimate_detail_size(script, line), rng)
            yield line

    def _render_photograph(self, script: str, rng: random.Random) -> Iterator[RenderedLine]:
        genres: list[Genre] = ["title", "title", "receipt"]
        for line in self._compose_titles(script, rng.choice(genres), rng):
            self._camera.simulate_photograph(line, _estimate_detail_size(script, line), rng)
            yield line

    def _render_subtitle(self, script: str, rng: random.Random) -> Iterator[RenderedLine]:
        font = self._fonts.get_script_fonts(script).outline.sample_font(rng)
        face = Face(font, rng.uniform(20, 36))
        for line in self._compose_lines(script, "dialogue", face, Spacing(), rng):
            simulate_subtitle(line, face.size, rng)
            yield line

    def _render_seven_segment(self, _: str, rng: random.Random) -> Iterator[RenderedLine]:
        font = self._fonts.seven_segment.sample_font(rng)
        face = Face(font, rng.uniform(18, 40), x_scale=rng.uniform(0.7, 1.2))
        for template in rng.choices(_SEVEN_SEGMENT_TEMPLATES, k=LINES_PER_FACE):
            text = re.sub("9", lambda _: rng.choice("0123456789"), template)
            line = typeset_line([Span(text, face)], Spacing(), rng)
            unlit = typeset_line([Span(re.sub(r"[\d-]", "8", text), face)], Spacing(), rng)
            if not (line and unlit and unlit.pixels.shape == line.pixels.shape):
                continue
            unlit_pixels = unlit.pixels * rng.choice([0, rng.uniform(0.03, 0.2)])
            line.pixels = np.maximum(line.pixels, unlit_pixels.astype(np.uint8))
            crop_line(line, face, rng)
            if rng.random() < 0.5:
                self._camera.simulate_photograph(line, face.size, rng)
            else:
                _oversample_line(line)
                simulate_screen(line, 12, rng)
            yield line

    def _render_non_text(self, _: str, rng: random.Random) -> Iterator[RenderedLine]:
        for _index in range(2 * LINES_PER_FACE):
            shape = rng.randint(10, 48), rng.randint(10, rng.choice([60, 160]))
            line, variate = create_blank_line(*shape), rng.random()
            if variate < 0.3:
                font, icons = self._composer.markup.sample_icons(rng, rng.choice([1, 1, 1, 2, 4]))
                span = Span(icons, Face(font, rng.uniform(12, 32), "none", 3), "")
                line = typeset_line([span], Spacing(rng.uniform(0.1, 1)), rng) or line
                line.pixels = line.pixels[:, : line.pixels.shape[1] // 3 * 3]
                simulate_screen(line, 12, rng)
            elif variate < 0.36:
                line.pixels = clutter.draw_widget(rng.randint(14, 44), rng)
                simulate_screen(line, 12, rng)
            elif variate < 0.5:
                line.pixels = to_bytes(sample_texture(shape, rng.uniform(2, 30), rng))
            elif variate < 0.68:
                line.pixels = to_bytes(128 + 45 * self._camera.sample_texture(shape, rng))
            elif variate < 0.78:
                grain = sample_noise(shape, rng, rng.uniform(0.5, 7)) - rng.uniform(0, 2.5)
                line.pixels = to_bytes(128 + grain * rng.choice([40, 999]))
            else:
                draw = [clutter.draw_dots, clutter.draw_shapes, clutter.draw_cursive_strokes]
                rng.choices(draw, [6, 12, 4])[0](line.pixels, rng)
                simulate_scan(line, 30, rng)
            yield line


def _sample_is_vertical(script: str, rng: random.Random) -> bool:
    return rng.random() < {"japanese": 0.3, "traditional": 0.12}.get(script, 0)


def _estimate_detail_size(script: str, line: RenderedLine) -> float:
    return max(12, (line.baseline - line.top) * (0.8 if script in CJK_SCRIPTS else 1.35))


def _oversample_line(line: RenderedLine) -> None:
    line.pixels = line.pixels.repeat(3, axis=1)
    line.scale_labels(3, 1)
