"""The fonts, texts and photographs of the synthetic images, and a random sampler over them."""

import collections
import math
import random

import cv2
import numpy as np

from ..synthesis.cjk_text import CjkText
from ..synthesis.composition import CJK_SCRIPTS
from ..synthesis.effects import sample_log_uniform
from ..synthesis.english_text import EnglishText
from ..synthesis.fonts import FontLibrary
from ..synthesis.glyphs import Face, Hinting
from ..synthesis.markup import Markup
from ..synthesis.rendered_line import Bytes, Floats
from ..synthesis.resources import Resources
from ..synthesis.unknown_text import sample_unknown_word
from ..synthesis.world_text import LANGUAGES, WorldText

type Color = tuple[float, ...]
# A word's four corners, clockwise from its top left, and whether it is legible.
type WordQuad = tuple[Floats, bool]

_FACES_PER_OCTAVE = 8
_CAP_HEIGHT_PER_EM = 0.71


class Assets:
    def __init__(self, resources: Resources) -> None:
        self.fonts, self.english = FontLibrary(resources), EnglishText(resources)
        self.world, self.cjk = WorldText(resources, self.english), CjkText(resources, self.english)
        self.markup = Markup(self.fonts)
        self.photographs = [
            image
            for name in ("flower-backgrounds", "grocery-backgrounds")
            for image in resources.read_images(name, cv2.IMREAD_COLOR).values()
        ]
        quads: dict[str, list[WordQuad]] = collections.defaultdict(list)
        table = (resources.data_directory / "train-real/street-scenes.tsv").read_text("utf-8")
        for name, *corners, text in (row.split("\t") for row in table.splitlines()):
            quads[name].append((np.array(corners, np.float32).reshape(4, 2), text != "###"))
        scenes = resources.read_images("street-scenes", cv2.IMREAD_COLOR)
        self.streets = [(image, quads[name]) for name, image in scenes.items()]
        self.street_backgrounds = [_blur_words(*street) for street in self.streets]


def _blur_words(image: Bytes, quads: list[WordQuad]) -> Bytes:
    mask = np.zeros(image.shape[:2], np.uint8)
    for corners, _ in quads:
        cv2.fillPoly(mask, [corners.astype(np.int32)], (255,))
    dilated = cv2.dilate(mask, np.ones((7, 7), np.uint8))
    return np.asarray(cv2.copyTo(cv2.blur(image, (41, 41)), dilated, image.copy()))


class Sampler(random.Random):
    def __init__(self, assets: Assets, seed: str) -> None:
        super().__init__(seed)
        self.assets = assets
        self.arrays = np.random.default_rng(self.getrandbits(64))
        self._faces: dict[tuple[str, str, int], Face] = {}

    def flip_coin(self, probability: float) -> bool:
        return self.random() < probability

    def sample_log_uniform(self, low: float, high: float) -> float:
        return sample_log_uniform(low, high, self)

    def sample_color(self) -> Color:
        if self.flip_coin(0.5):
            gray = self.choice(
                [self.uniform(0, 60), self.uniform(200, 255), 255, 255 * self.random()]
            )
            return tuple(min(max(gray + self.uniform(-8, 8), 0), 255) for _ in range(3))
        return tuple(self.choice([255 * self.random()] * 2 + [0, 255]) for _ in range(3))

    def sample_ink(self, background: Color) -> Color:
        """Returns a color that differs from `background` in gray value, or only in hue."""
        min_contrast, allows_hue = self.choice([35, 70, 100, 110]), self.flip_coin(0.12)
        while True:
            color = self.sample_color()
            differences = [a - b for a, b in zip(color, background, strict=True)]
            if abs(sum(differences)) > 3 * min_contrast or (
                allows_hue and max(map(abs, differences)) > 110
            ):
                return color

    def sample_face(self, script: str, category: str, cap_height: float) -> Face:
        """Often returns an earlier face of about that size, since rasterization is slow.

        Args:
            category: A font pool of `ScriptFonts`, or "hinted" or "bitmap".
        """
        key = script, category, round(_FACES_PER_OCTAVE * math.log2(cap_height))
        if key not in self._faces or self.flip_coin(0.4):
            fonts = self.assets.fonts.get_script_fonts(script)
            hinting: Hinting = "none"
            x_scale = self.sample_log_uniform(0.55, 1.35) if self.flip_coin(0.35) else 1
            if category == "bitmap":
                font = self.choice(fonts.bitmap)
            elif category == "hinted":
                font = fonts.outline.sample_font(self)
                hinting, x_scale = "mono" if self.flip_coin(0.15) else "slight", 1
            else:
                font = getattr(fonts, category).sample_font(self)
            if category == "display":
                font = self.choice(fonts.display.families[font.family])
            self._faces[key] = Face(font, cap_height / _CAP_HEIGHT_PER_EM, hinting, 1, x_scale)
        return self._faces[key]

    def sample_number(self) -> str:
        return self.assets.english.sample_field(self, ["money", "number", "number", "time", "code"])

    def sample_character(self) -> str:
        return self.choice(self.choice(["1", "0123456789", "0123456789", "ABCDEFGHKMNPRSTWXYZx"]))

    def sample_words(self, script: str, word_count: int) -> list[str]:
        words: list[str] = []
        while len(words) < word_count:
            if script in CJK_SCRIPTS:
                text = self.assets.cjk.sample_line(script, self)
                words += [text[start : start + 3] for start in range(0, len(text), 3)]
            elif script in LANGUAGES:
                words += self.assets.world.sample_line(script, self).split()
            elif script == "ascii":
                words += self.assets.english.sample_line(self, False, False).split()
            else:
                words.append(sample_unknown_word(script, self))
        return words[:word_count]
