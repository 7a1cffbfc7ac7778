"""Color pixels together with the center line and height of each text line in them."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from ..synthesis.glyphs import Face
from ..synthesis.rendered_line import Bytes, Floats
from .sampler import Color, Sampler
from .text_style import TextMask, TextStyle

# Start x and y, end x and y, normal x and y, and 1 if the line is excluded from the loss. The
# normal points from the cap line to the baseline, and its length is the cap height.
type LineLabel = Sequence[float]
type Rectangle = tuple[float, float, float, float]  # Left, top, right, bottom.

LABEL_SIZE = 7


def mix_colors(first: Color, second: Color, fraction: float) -> Color:
    return tuple(a + (b - a) * fraction for a, b in zip(first, second, strict=True))


class Canvas:
    def __init__(self, pixels: Bytes, lines: Sequence[LineLabel] = ()) -> None:
        self.pixels, self.lines = pixels, list(lines)

    @classmethod
    def create_filled(cls, width: float, height: float, color: Color) -> Canvas:
        canvas = cls(np.empty((max(int(height), 2), max(int(width), 2), 3), np.uint8))
        canvas.draw_box((0, 0, width + 2, height + 2), color)
        return canvas

    def get_corners(self) -> Floats:
        height, width = self.pixels.shape[:2]
        return np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)

    def blend_mask(self, mask: Bytes, x: float, y: float, fill: Color | Bytes) -> None:
        left, top = round(x), round(y)
        rows = slice(max(top, 0), max(top + mask.shape[0], 0))
        window = self.pixels[rows, max(left, 0) : max(left + mask.shape[1], 0)]
        if not window.size:
            return
        row, column = max(-top, 0), max(-left, 0)
        crop = np.s_[row : row + window.shape[0], column : column + window.shape[1]]
        alpha = mask[crop] if mask.ndim == 3 else cv2.cvtColor(mask[crop], cv2.COLOR_GRAY2BGR)
        source = fill[crop] if isinstance(fill, np.ndarray) else np.array([*fill, 0], np.float64)
        ink = cv2.multiply(alpha, source, scale=1 / 255)
        window[:] = cv2.add(cv2.multiply(window, cv2.bitwise_not(alpha), scale=1 / 255), ink)

    def draw_box(self, box: Rectangle, color: Color, thickness: int = -1) -> None:
        left, top, right, bottom = map(round, box)
        cv2.rectangle(self.pixels, (left, top), (right, bottom), color, thickness)

    def draw_mask(self, mask: TextMask, x: float, center_y: float, color: Color) -> None:
        left, top = round(x), round(center_y - mask.center_row)
        self.blend_mask(mask.coverage, left, top, color)
        y = top + mask.center_row
        self.lines.append((left, y, left + mask.coverage.shape[1], y, 0, mask.height, 0))

    def draw_text(
        self,
        style: TextStyle,
        text: str,
        span: tuple[float, float],
        center_y: float,
        color: Color,
        alignment: float = 0,
    ) -> tuple[float, float]:
        """Draws one line within the x range `span`, and returns the x range that it occupies."""
        left, right = span
        if right - left < 2 or not (mask := style.render_mask(text, right - left)):
            return left, left
        width, top = mask.coverage.shape[1], round(center_y - mask.center_row)
        x = round(left + alignment * (right - left - width))
        radius = max(round(0.07 * style.height), 1)
        if style.shadow:
            self.blend_mask(mask.coverage, x + radius, top + radius, style.shadow)
        if style.outline:
            padded = np.pad(
                mask.coverage, [(radius, radius)] * 2 + [(0, 0)] * (mask.coverage.ndim - 2)
            )
            outline = np.asarray(
                cv2.dilate(padded, np.ones((2 * radius + 1,) * 2, np.uint8)), np.uint8
            )
            self.blend_mask(outline, x - radius, top - radius, style.outline)
        self.draw_mask(mask, x, center_y, color)
        return x, x + width

    def draw_icon(
        self, sampler: Sampler, x: float, center_y: float, size: float, color: Color
    ) -> None:
        top, variate = center_y - size / 2, sampler.random()
        if variate < 0.1:
            box = x + 0.2 * size, top + 0.2 * size, x + 0.8 * size, top + 0.8 * size
            self.draw_box(box, color, sampler.choice([1, 1, -1]))
        elif variate < 0.2:
            center = round(x + size / 2), round(center_y)
            radius = round(size * sampler.uniform(0.1, 0.4))
            cv2.circle(self.pixels, center, radius, color, sampler.choice([1, -1]), cv2.LINE_AA)
        else:
            is_colored = variate > 0.7
            for _ in range(1 + is_colored):
                font, icon = sampler.assets.markup.sample_icons(sampler)
                if glyph := Face(font, max(size, 4)).get_glyph(icon):
                    fill = sampler.sample_color() if is_colored else color
                    y = center_y - len(glyph.coverage) / 2
                    self.blend_mask(glyph.coverage[:, : int(size) + 1], x, y, fill)

    def draw_rule(
        self, sampler: Sampler, span: tuple[float, float], y: float, size: float, color: Color
    ) -> None:
        """Draws a solid or dashed horizontal line that suits text of `size` pixels."""
        left, right = span
        if sampler.flip_coin(0.5):
            self.draw_box((left, y, right, y + sampler.choice([0, 0, 1, 2])), color)
            return
        period = max(round(size * sampler.uniform(0.3, 0.9)), 2)
        mask = np.zeros((sampler.randint(1, 2), max(int(right - left), 1)), np.uint8)
        mask[:, np.arange(mask.shape[1]) % period < period * sampler.uniform(0.3, 0.8)] = 255
        for offset in [0, 0.3 * size][: sampler.choice([1, 1, 2])]:
            self.blend_mask(mask, left, y + offset, color)

    def paste_canvas(self, other: Canvas, homography: Floats, alpha: Bytes | None = None) -> None:
        def map_points(points: Floats) -> Floats:
            return np.asarray(cv2.perspectiveTransform(points[None], homography)[0])

        corners = map_points(other.get_corners())
        left, top = np.maximum(corners.min(axis=0), 0).astype(int)
        right, bottom = np.minimum(corners.max(axis=0) + 1, self.pixels.shape[1::-1]).astype(int)
        if right <= left or bottom <= top:
            return
        # OpenCV's coordinates are those of pixel centers.
        to_window = np.array([[1, 0, -left - 0.5], [0, 1, -top - 0.5], [0, 0, 1]])
        matrix = to_window @ homography @ np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
        size = int(right - left), int(bottom - top)
        if alpha is None:
            alpha = np.full(other.pixels.shape[:2], 255, np.uint8)
        pixels = cv2.warpPerspective(other.pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE)
        warped_alpha = np.asarray(cv2.warpPerspective(alpha, matrix, size), np.uint8)
        self.blend_mask(warped_alpha, left, top, np.asarray(pixels))
        self.lines += transform_lines(other.lines, map_points)


def transform_lines(
    labels: Sequence[LineLabel], map_points: Callable[[Floats], Floats], piece_length: float = 10
) -> list[LineLabel]:
    """Maps lines in pieces of at most `piece_length` heights, so that they can follow a curve."""
    if not labels:
        return []
    lines = np.array(labels, np.float64)
    vectors = lines[:, 2:4] - lines[:, :2]
    lengths = np.hypot(*vectors.T) / np.hypot(*lines[:, 4:6].T)
    counts = (lengths / piece_length).astype(int) + 1
    indices = np.concatenate([np.arange(count) for count in counts])[:, None]
    steps = np.repeat(vectors / counts[:, None], counts, axis=0)
    lines = np.repeat(lines, counts, axis=0)
    starts, half_normals = lines[:, :2] + indices * steps, lines[:, 4:6] / 2
    centers = starts + steps / 2
    points = [starts, starts + steps, centers - half_normals, centers + half_normals]
    starts, ends, tops, bottoms = np.split(map_points(np.concatenate(points)), 4)
    return list(np.column_stack([starts, ends, bottoms - tops, lines[:, 6]]).tolist())
