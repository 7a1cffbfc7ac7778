"""License plate numbers, in a font or in the single-width strokes of embossing dies."""

import random

import cv2
import numpy as np

from .fonts import FontLibrary
from .glyphs import Face
from .rendered_line import Bytes, RenderedLine
from .templates import fill_template
from .typesetting import Spacing, Span, typeset_line

_TEMPLATES = "AAA 999|999 AAA|9AAA999|AAA9999|AAA 9999|AA 9999|AA-999-AA|999-AAA|AAA-999|AA99 AAA"
_TEMPLATES += (
    "|A AA 9999|AA 999AA|9A9 9999|XXXXXXX|XXX XXX|XXXXXX|999 9999|AA 99999|AAAAAAA|9XX X99"
)
# Alternative designs of each character, separated by "|". A design is a list of polylines. A point
# is an x from 0 to 4 and a y from 0 to 8; a following "r" rounds its corner.
_STROKES = {
    "A": "08 20 48,16 36|08 00r 40r 48,05 45",
    "B": "08 00 40r 44r 04,04 44r 48r 08",
    "C": "42 40r 00r 08r 48r 46",
    "D": "08 00 40r 48r 08|18 10,00 40r 48r 08",
    "E": "40 00 08 48,04 34",
    "F": "40 00 08,04 34",
    "G": "42 40r 00r 08r 48r 44 24",
    "H": "00 08,40 48,04 44",
    "I": "20 28|20 28,10 30,18 38|20 28,10 30,18 38",
    "J": "40 48r 08r 06|20 40 48r 08r 06",
    "K": "00 08,40 05,13 48|00 08,40 14 48,04 14",
    "L": "00 08 48",
    "M": "08 00 25 40 48",
    "N": "08 00 48 40",
    "O": "04 00r 40r 48r 08r 04",
    "P": "08 00 40r 44r 04",
    "Q": "04 00r 40r 48r 08r 04,26 48",
    "R": "08 00 40r 44r 04,24 48",
    "S": "41 40r 00r 04r 44r 48r 08r 07|41 40r 00r 03r 45r 48r 08r 07",
    "T": "00 40,20 28",
    "U": "00 08r 48r 40",
    "V": "00 28 40",
    "W": "00 18 22 38 40|00 08 24 48 40",
    "X": "00 48,40 08",
    "Y": "00 24 40,24 28",
    "Z": "00 40 08 48",
    "0": "04 00r 40r 48r 08r 04",
    "1": "11 20 28|11 20 28,18 38|12 30 38",
    "2": "02 00r 40r 43r 08 48|02 00r 40r 44r 05r 08 48",
    "3": "01 00r 40r 44r 24,24 44r 48r 08r 07|00 40 23 43r 48r 08r 07",
    "4": "38 30 06 46|20 06 46,33 38",
    "5": "40 00 03 43r 48r 08r 07|40 00 04 13r 43r 48r 08r 06",
    "6": "41 40r 00r 08r 48r 44r 04|30 04r 08r 48r 43r 13",
    "7": "00 40 18|01 00 40 24r 28",
    "8": "24 04r 00r 40r 44r 24 04r 08r 48r 44r 24",
    "9": "07 08r 48r 40r 00r 04r 44|18 44r 40r 00r 05r 35",
    "-": "14 34",
}
_SUBPIXEL_BITS = 4


def draw_plate_number(fonts: FontLibrary, height: float, rng: random.Random) -> RenderedLine | None:
    """Returns the coverage of a random number whose capitals are about `height` pixels tall."""
    text = fill_template(rng.choice(_TEMPLATES.split("|")), lambda _: "", rng)
    if rng.random() < 0.55:
        return _draw_stroked_text(text, height, rng)
    script_fonts = fonts.get_script_fonts("ascii")
    font = rng.choice([script_fonts.outline, script_fonts.monospace]).sample_font(rng)
    face = Face(font, height / 0.71, x_scale=rng.uniform(0.5, 1))
    span = Span(text, face, is_synthetic_bold=rng.random() < 0.6)
    return typeset_line([span], Spacing(rng.uniform(0.02, 0.1), rng.uniform(0, 0.4)), rng)


def _draw_stroked_text(text: str, height: float, rng: random.Random) -> RenderedLine:
    thickness = max(1, round(height * rng.uniform(0.07, 0.15)))
    width = height * rng.choice([rng.uniform(0.24, 0.36), rng.uniform(0.3, 0.52)])
    pitch = width + thickness + height * rng.uniform(0.06, 0.17)
    radius = width * rng.uniform(0.25, 0.6)
    pixels = np.zeros((round(2.6 * height), round(pitch * (len(text) + 1) + 3 * height)), np.uint8)
    x, top, extents = 1.4 * height, 0.8 * height, []
    for character in text:
        advance = pitch * (rng.uniform(0.4, 1.5) if character == " " else 1)
        extents.append((x, x + advance - pitch + width))
        if character != " ":
            for polyline in rng.choice(_STROKES[character].split("|")).split(","):
                size = np.array([width / 4, (height - thickness) / 8])
                points = _round_corners(polyline.split(), size, radius)
                _draw_polyline(pixels, np.add(points, (x, top + thickness / 2 - 0.5)), thickness)
        x += advance
    return RenderedLine(pixels, text, np.array(extents, np.float32), top, top + height)


def _round_corners(vertices: list[str], size: np.ndarray, radius: float) -> np.ndarray:
    """Replaces each rounded vertex by a quadratic Bezier curve."""
    corners = np.array([(int(vertex[0]), int(vertex[1])) for vertex in vertices]) * size
    t = np.linspace(0, 1, 5)[:, None]
    pieces = []
    for index, corner in enumerate(corners):
        if not vertices[index].endswith("r"):
            pieces.append(corner[None])
            continue
        edges = corners[[index - 1, index + 1]] - corner
        incoming, outgoing = edges * np.minimum(radius / np.hypot(*edges.T), 0.5)[:, None]
        pieces.append(corner + (1 - t) ** 2 * incoming + t**2 * outgoing)
    return np.concatenate(pieces)


def _draw_polyline(pixels: Bytes, points: np.ndarray, thickness: int) -> None:
    fixed_point = (points * (1 << _SUBPIXEL_BITS)).astype(np.int32)
    cv2.polylines(pixels, [fixed_point], False, (255,), thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
