"""Signs, plates, displays and captions over photographs, and crops of labeled photographs."""

import cv2
import numpy as np

from ..synthesis.plates import draw_plate_number
from ..synthesis.rendered_line import Bytes, Floats
from ..synthesis.segment_displays import SegmentDesign
from .backgrounds import render_background, sample_angle, sample_homography
from .canvas import Canvas, LineLabel, mix_colors, transform_lines
from .layouts import Panel
from .sampler import Sampler
from .text_style import TextStyle, crop_mask

_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)


def render_scene(sampler: Sampler, size: int, is_overlay: bool) -> Canvas:
    """Returns objects in perspective or, if `is_overlay`, upright text as in videos and games."""
    canvas = Canvas(render_background(sampler, size, size))
    occupied = np.zeros((size, size), np.uint8)
    for _ in range(sampler.randint(3, 22)):
        text_height = sampler.sample_log_uniform(
            *((6, 40) if sampler.flip_coin(0.93) else (40, 120))
        )
        if is_overlay and sampler.flip_coin(0.75):
            _draw_caption(sampler, canvas, occupied, text_height)
            continue
        is_sign = sampler.flip_coin(0.7)
        sign = (_render_sign if is_sign else _render_number)(sampler, text_height)
        alpha = _soften_border(sign, text_height) if is_sign and sampler.flip_coin(0.35) else None
        center = sampler.uniform(30, size - 30), sampler.uniform(20, size - 20)
        pose = (
            (0, 0)
            if is_overlay
            else (sample_angle(sampler, 0.1, 130), sampler.choice([0.1, 0.4, 0.8]))
        )
        homography = sample_homography(sampler, sign, center, *pose)
        corners = cv2.perspectiveTransform(sign.get_corners()[None], homography)[0]
        footprint = np.zeros_like(occupied)
        cv2.fillConvexPoly(footprint, corners.astype(np.int32), (1,))
        if not cv2.countNonZero(footprint & occupied):
            occupied |= footprint
            canvas.paste_canvas(sign, homography, alpha)
    return canvas


def _draw_caption(sampler: Sampler, canvas: Canvas, occupied: Bytes, text_height: float) -> None:
    style = TextStyle(sampler, text_height, sampler.choice(["outline", "display"]), True)
    ink = sampler.choice([_WHITE, (0, 255, 255), sampler.sample_color()])
    border = _BLACK if sum(ink) > 330 else _WHITE
    style.outline, style.shadow = (border, None) if sampler.flip_coin(0.67) else (None, border)
    left, top = sampler.randint(0, len(occupied) - 80), sampler.randint(0, len(occupied) - 30)
    right = left + int(style.height * sampler.uniform(4, 35))
    bottom = top + int(style.height * sampler.uniform(2, 7))
    if not occupied[top:bottom, left:right].any():
        occupied[top:bottom, left:right] = 1
        panel = Panel(sampler, canvas, (left, top, right, bottom), style, ink, border)
        sampler.choice([panel.draw_paragraph, panel.draw_headings])()


def _render_sign(sampler: Sampler, text_height: float) -> Canvas:
    background, style = sampler.sample_color(), TextStyle(sampler, text_height, "display")
    ink = sampler.sample_ink(background)
    width = min(style.height * sampler.uniform(3, 16), 600)
    height = min(style.height * sampler.uniform(*sampler.choice([(1.7, 2.5), (2, 8)])), 480)
    canvas = Canvas.create_filled(width, height, background)
    if sampler.flip_coin(0.3):
        _add_reflections(sampler, canvas, 0.25)
    style.shadow = sampler.sample_color() if sampler.flip_coin(0.15) else None
    style.outline = sampler.sample_ink(ink) if sampler.flip_coin(0.1) else None
    if style.outline and text_height > 14 and sampler.flip_coin(0.3):
        ink, style.outline = background, ink
    margin = text_height * sampler.uniform(0.15, 0.7)
    box = margin, margin / 2, width - margin, height
    Panel(sampler, canvas, box, style, ink, background).draw_headings()
    if sampler.flip_coin(0.3):
        thickness = max(round(text_height * sampler.uniform(0, 0.12)), 1)
        canvas.draw_box((1, 1, width - 2, height - 2), sampler.sample_color(), thickness)
    return canvas


def _render_number(sampler: Sampler, text_height: float) -> Canvas:
    """Returns a license plate or a segment display, in a frame that may have small labels."""
    is_plate, background = sampler.flip_coin(0.45), sampler.sample_color()
    ink, rendered_height = sampler.sample_ink(background), max(text_height, 26)
    if is_plate:
        line = draw_plate_number(sampler.assets.fonts, rendered_height, sampler)
    else:
        line = SegmentDesign(rendered_height, sampler).draw_line(sampler)
        ink = mix_colors(background, ink, sampler.choice([1, sampler.uniform(0.25, 1)]))
    if not line or not line.text:
        return _render_sign(sampler, text_height)
    line.resize(text_height / rendered_height, text_height / rendered_height)
    if not (mask := crop_mask(line, line.baseline - line.top)):
        return _render_sign(sampler, text_height)
    left, right = (text_height * sampler.uniform(0.2, 1.3) for _ in range(2))
    width, height = left + mask.coverage.shape[1] + right, text_height * sampler.uniform(1.3, 2.4)
    face = Canvas.create_filled(width, height, background)
    face.draw_mask(mask, left, height / 2, ink)
    if is_plate and left > 0.7 * text_height:
        face.draw_icon(sampler, 1, height / 2, 0.7 * left, sampler.sample_color())
    label_height = 0.55 * (height - text_height) / 2
    for y in (0.8 * label_height, height - 0.8 * label_height):
        if label_height > 2.5 and sampler.flip_coin(0.8 if is_plate else 0.2):
            style = TextStyle(sampler, label_height, "display", script="ascii")
            face.draw_text(style, style.sample_text(2), (left, width - right), y, ink, 0.5)
    if sampler.flip_coin(0.5):
        _add_reflections(sampler, face, sampler.uniform(0.03, 0.2))
    border = text_height * sampler.choice([0.06, 0.15, sampler.uniform(0.2, 1.2)])
    frame = Canvas.create_filled(width + 2 * border, height + 2 * border, sampler.sample_color())
    offset = round(border)
    frame.paste_canvas(face, np.array([[1.0, 0, offset], [0, 1, offset], [0, 0, 1]]))
    return frame


def _add_reflections(sampler: Sampler, canvas: Canvas, opacity: float) -> None:
    picture = render_background(sampler, *canvas.pixels.shape[1::-1])
    cv2.addWeighted(canvas.pixels, 1 - opacity, picture, opacity, 0, canvas.pixels)


def _soften_border(sign: Canvas, text_height: float) -> Bytes:
    """Pads `sign`, and returns an alpha that fades out, so that no border indicates the text."""
    border = max(int(text_height) // 2, 1)
    color = np.median(sign.pixels[::3, ::3], axis=(0, 1)).tolist()
    margins = (2 * border,) * 4
    padded = cv2.copyMakeBorder(sign.pixels, *margins, cv2.BORDER_CONSTANT, value=color)
    sign.pixels = np.asarray(padded)
    sign.lines = transform_lines(sign.lines, lambda points: points + 2 * border, 100)
    alpha = np.zeros(sign.pixels.shape[:2], np.uint8)
    alpha[border:-border, border:-border] = 235
    return np.asarray(cv2.blur(alpha, (2 * border, 2 * border)))


def render_street(sampler: Sampler, size: int) -> Canvas:
    """Returns a crop of a real photograph. Illegible words and word gaps have no loss."""
    image, quads = sampler.choice(sampler.assets.streets)
    lines: list[LineLabel] = []
    for (top_left, top_right, bottom_right, bottom_left), is_legible in quads:
        start, end = (top_left + bottom_left) / 2, (top_right + bottom_right) / 2
        normal = (bottom_left + bottom_right - top_left - top_right) / 2
        height, length = np.hypot(*normal), np.hypot(*(end - start))
        if min(height, length) < 2:
            continue
        extension = (end - start) * (0.4 * height / length)
        lines.append((*(start - extension), *(end + extension), *normal, 1))
        if is_legible and height < 1.2 * length:
            lines.append((*start, *end, *(0.72 * normal), 0))
    center = np.array([sampler.uniform(0.2, 0.8) * side for side in image.shape[1::-1]])
    if lines and sampler.flip_coin(0.7):
        center = sampler.arrays.uniform(-120, 120, 2) + sampler.choice(lines)[:2]
    scale = sampler.sample_log_uniform(0.5, 1.6)
    matrix: Floats = np.asarray(cv2.getRotationMatrix2D((0, 0), sampler.gauss(0, 8), scale))
    matrix[0] *= sampler.uniform(0.8, 1.25)
    matrix[:, 2] = size / 2 - matrix[:, :2] @ center
    pixels = np.asarray(cv2.warpAffine(image, matrix, (size, size)), np.uint8)
    return Canvas(pixels, transform_lines(lines, lambda p: p @ matrix[:, :2].T + matrix[:, 2]))
