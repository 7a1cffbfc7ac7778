"""Glyph rasterization with FreeType."""

import ctypes
import functools
from typing import Literal, NamedTuple

import freetype
import numpy as np

from .fonts import Font
from .rendered_line import Bytes

type Hinting = Literal["none", "slight", "full", "mono"]

_LOAD_FLAGS = {
    "none": freetype.FT_LOAD_NO_HINTING,
    "slight": freetype.FT_LOAD_TARGET_LIGHT,
    "full": freetype.FT_LOAD_TARGET_NORMAL,
    "mono": freetype.FT_LOAD_TARGET_MONO,
}
_DIGIT_NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


class Glyph(NamedTuple):
    coverage: Bytes
    left: int
    top: int
    advance: float
    glyph_index: int
    is_blank: bool


class _SharedFace:
    """A FreeType face, which is slow to open, and the `Face` whose size is set on it."""

    def __init__(self, font: Font) -> None:
        self.face = freetype.Face(font.path, font.face_index)
        self.handle = self.face._FT_Face  # noqa: SLF001
        self.owner: Face | None = None


_open_face = functools.lru_cache(maxsize=400)(_SharedFace)


class Face:
    """A font at one size, rendered `oversampling` times too wide for subpixel positioning."""

    def __init__(
        self,
        font: Font,
        size: float,
        hinting: Hinting = "none",
        oversampling: int = 1,
        x_scale: float = 1,
        slant: float = 0,
        has_old_style_digits: bool = False,
    ) -> None:
        self.font, self.size, self.oversampling = font, font.pixel_size or size, oversampling
        self.hinting = hinting
        self.is_grid_fitted = bool(font.pixel_size) or hinting in ("full", "mono")
        self.x_scale = 1 if self.is_grid_fitted else x_scale
        self._is_binary = bool(font.pixel_size) or hinting == "mono"
        self._slant, self._has_old_style_digits = slant, has_old_style_digits
        self._flags = freetype.FT_LOAD_RENDER | _LOAD_FLAGS[hinting]
        if not font.pixel_size:
            self._flags |= freetype.FT_LOAD_NO_BITMAP
        self._glyphs: dict[str, Glyph | None] = {}
        self._shared = _open_face(font)
        self._has_kerning = self._shared.face.has_kerning

    def get_glyph(self, character: str) -> Glyph | None:
        if character not in self._glyphs:
            self._glyphs[character] = self._load_glyph(character)
        return self._glyphs[character]

    def has_lower_case(self) -> bool:
        lower, upper, descender = map(self.get_glyph, "nNp")
        if not (lower and upper and descender):
            return False
        return lower.top < upper.top and descender.top < len(descender.coverage)

    def get_kerning(self, first: Glyph, second: Glyph) -> float:
        if not self._has_kerning:
            return 0
        self._activate_face()
        offset = freetype.FT_Vector()
        freetype.FT_Get_Kerning(
            self._shared.handle,
            first.glyph_index,
            second.glyph_index,
            freetype.FT_KERNING_UNFITTED,
            ctypes.byref(offset),
        )
        return float(offset.x / 64 * self.x_scale * self.oversampling)

    def _activate_face(self) -> freetype.Face:
        face = self._shared.face
        if self._shared.owner is self:
            return face
        self._shared.owner = self
        if self.font.pixel_size:
            face.select_size(0)
            return face
        face.set_char_size(round(self.size * 64))
        one = 0x10000
        matrix = freetype.Matrix(one, 0, 0, one)
        if not self._is_binary:
            matrix.xx = round(self.x_scale * self.oversampling * one)
            matrix.xy = round(self._slant * self.oversampling * one)
        face.set_transform(matrix, freetype.Vector(0, 0))
        return face

    def _load_glyph(self, character: str) -> Glyph | None:
        if character in "()[]{}" and self.font.family == "GNUTypewriter":
            return None  # This font draws them as slashes.
        if self.font.is_cjk and (character in "\\~`" or "\x7f" < character < "\u2010"):
            return None  # Currency signs, an overline or full-width forms have these code points.
        face = self._activate_face()
        glyph_index = face.get_char_index(character)
        if self._has_old_style_digits and character in "0123456789":
            name = _DIGIT_NAMES[int(character)]
            glyph_index = face.get_char_index(0xF730 + int(character)) or glyph_index
            for suffix in (".oldstyle", "oldstyle", ".osf", ".onum", ".taboldstyle"):
                glyph_index = face.get_name_index((name + suffix).encode()) or glyph_index
        if not glyph_index or freetype.FT_Load_Glyph(self._shared.handle, glyph_index, self._flags):
            return None
        # The wrapper's properties build Python lists; the C structure is ten times faster.
        slot = self._shared.handle.contents.glyph.contents
        bitmap, left = slot.bitmap, slot.bitmap_left
        data = ctypes.string_at(bitmap.buffer, bitmap.rows * bitmap.pitch)
        is_blank = not data.strip(b"\0")
        if is_blank and not character.isspace():
            return None
        coverage = np.frombuffer(data, np.uint8).reshape(bitmap.rows, bitmap.pitch)
        if self._is_binary:
            bits = np.unpackbits(coverage, axis=1)[:, : bitmap.width] * np.uint8(255)
            coverage, left = bits.repeat(self.oversampling, axis=1), left * self.oversampling
            advance = slot.advance.x / 64 * self.oversampling
        else:
            coverage = coverage[:, : bitmap.width]
            advance = slot.linearHoriAdvance / 0x10000 * self.x_scale * self.oversampling
            if self.is_grid_fitted:
                advance = round(slot.advance.x / 64 / self.oversampling) * self.oversampling
        return Glyph(coverage, left, slot.bitmap_top, advance, glyph_index, is_blank)
