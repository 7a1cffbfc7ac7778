"""The font and effects that a block of text shares."""

from typing import NamedTuple

import cv2
import numpy as np

from ..synthesis.composition import CJK_SCRIPTS
from ..synthesis.rendered_line import Bytes, RenderedLine
from ..synthesis.typesetting import Spacing, Span, typeset_line
from .sampler import Color, Sampler

_OTHER_SCRIPTS = ["western", "central", "vietnamese", "cyrillic", "cyrillic", "greek"]
_OTHER_SCRIPTS += [*CJK_SCRIPTS, *CJK_SCRIPTS, "arabic", "hebrew", "thai", "devanagari"]
# Smaller text is rendered at this cap height, in pixels, and then downscaled.
_MIN_RENDERED_HEIGHT = 5


class TextMask(NamedTuple):
    coverage: Bytes  # Cropped to the first and last column of the text.
    center_row: float  # Halfway between the cap line and the baseline.
    height: float


def crop_mask(line: RenderedLine, height: float, max_width: float = 1e9) -> TextMask | None:
    """Returns the characters of `line` that fit `max_width`, if one is a letter or a digit."""
    count = int(np.searchsorted(line.extents[:, 1], line.extents[0, 0] + max_width))
    text = line.text[:count].rstrip()
    if not any(map(str.isalnum, text)):
        return None
    coverage = line.pixels[:, : int(line.extents[len(text) - 1, 1]) + 2]
    left, top, width, row_count = cv2.boundingRect(coverage)
    if not width:
        return None
    coverage = coverage[top : top + row_count, left : left + width]
    return TextMask(coverage, line.baseline - height / 2 - top, height)


class TextStyle:
    """
    Attributes:
        height: The cap height in pixels, which is near the requested one.
    """

    def __init__(
        self,
        sampler: Sampler,
        height: float,
        category: str = "outline",
        is_screen: bool = False,
        script: str | None = None,
    ) -> None:
        self._sampler, is_display = sampler, category == "display"
        self.script = script or (
            sampler.choice(_OTHER_SCRIPTS) if sampler.flip_coin(0.2) else "ascii"
        )
        if self.script in CJK_SCRIPTS:
            height = max(height, 7)
        elif is_screen and category == "outline" and sampler.flip_coin(0.5):
            category = "hinted"
        if self.script == "ascii" and height > 6 and sampler.flip_coin(0.06 + 0.06 * is_screen):
            category = "bitmap"
        self._face = sampler.sample_face(self.script, category, max(height, _MIN_RENDERED_HEIGHT))
        is_cjk = self.script in CJK_SCRIPTS
        capital = self._face.get_glyph({"korean": "한"}.get(self.script, "中" if is_cjk else "H"))
        self._face_height = max(capital.top if capital else 0.7 * self._face.size, 3)
        self._scale = min(height / _MIN_RENDERED_HEIGHT, 1)
        if category == "bitmap":
            self._scale = max(1, round(height / self._face_height))
        self.height = self._face_height * self._scale
        is_tracked = self.script != "arabic" and sampler.flip_coin(0.35 if is_display else 0.1)
        tracking = sampler.uniform(-0.05, 0.45 if is_display else 0.22) * is_tracked
        self._spacing = Spacing(tracking, max(tracking, 0) + sampler.uniform(-0.05, 0.15))
        self._is_bold = height > 9 and sampler.flip_coin(0.25 if is_display else 0.05)
        self._is_subpixel = is_screen and self.height < 14 and sampler.flip_coin(0.2)
        is_dotted = not is_screen and self.height > 11 and sampler.flip_coin(0.06)
        self._dot_pitch = max(2, round(self.height / sampler.uniform(6, 9))) * is_dotted
        self.is_upper_case = sampler.flip_coin(0.5 if is_display else 0.2)
        self.outline: Color | None = None
        self.shadow: Color | None = None

    def sample_text(self, word_count: int) -> str:
        separator = "" if self.script in CJK_SCRIPTS else " "
        text = separator.join(self._sampler.sample_words(self.script, word_count))
        return text.upper() if self.is_upper_case else text

    def render_mask(
        self, text: str, max_width: float, is_vertical: bool = False
    ) -> TextMask | None:
        """Renders the prefix of `text` that fits. Vertical text is rotated counterclockwise."""
        text = text[: int(max_width / (0.45 * self.height)) + 1].strip()
        spacing = Spacing(is_vertical=True) if is_vertical else self._spacing
        span = Span(text, self._face, is_synthetic_bold=self._is_bold)
        line = typeset_line([span], spacing, self._sampler)
        if not line or not line.text:
            return None
        mask = crop_mask(line, self._face_height, max_width / self._scale)
        if not mask:
            return None
        coverage = mask.coverage
        if self._scale != 1:
            size = [max(1, round(side * self._scale)) for side in coverage.shape[::-1]]
            interpolation = cv2.INTER_AREA if self._scale < 1 else cv2.INTER_NEAREST
            coverage = np.asarray(cv2.resize(coverage, size, interpolation=interpolation))
        if self._dot_pitch:
            coverage[:: self._dot_pitch] //= 5
            coverage[:, :: self._dot_pitch] //= 3
        if self._is_subpixel:
            subpixels = cv2.blur(coverage.repeat(3, axis=1), (3, 1))
            coverage = np.asarray(subpixels, np.uint8).reshape(len(coverage), -1, 3)
        center_row = mask.center_row * len(coverage) / len(mask.coverage)
        return TextMask(coverage, center_row, self.height)
