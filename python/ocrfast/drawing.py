"""Draws a page's word outlines on its image."""

from PIL import Image, ImageDraw, ImageFont

from .elements import Page, Point, Polygon
from .images import ImageLike, encode_png, iter_pages

_GREEN, _AMBER, _RED = (0, 158, 115), (230, 159, 0), (213, 40, 40)
_MIN_GREEN_CONFIDENCE, _MIN_AMBER_CONFIDENCE = 0.9, 0.5
_MAX_PREVIEW_SIDE = 1400


def draw_page(page: Page, image: ImageLike | None) -> Image.Image:
    """Outlines the words on a copy of `image`, or on a rendering of the words if it is None."""
    canvas = _render_words(page) if image is None else _load_canvas(page, image)
    draw = ImageDraw.Draw(canvas)
    width = 1 + max(canvas.size) // 1000
    for word in page.words:
        # The outline lies outside the word, so that it hides no text.
        color = _select_color(word.confidence)
        if word.is_oblique:
            outline = _expand_polygon(word.polygon, 1 + width / 2)
            draw.line([*outline, *outline[:2]], color, width, joint="curve")
        else:
            left, top, right, bottom = word.box
            corners = left - width - 1, top - width - 1, right + width, bottom + width
            draw.rectangle(corners, outline=color, width=width)
    return canvas


def encode_preview(image: Image.Image) -> bytes:
    """Shrinks `image` in place to the size of a notebook preview, and returns it as PNG."""
    image.thumbnail((_MAX_PREVIEW_SIDE, _MAX_PREVIEW_SIDE))
    return encode_png(image, compress_level=1)


def _expand_polygon(polygon: Polygon, distance: float) -> list[Point]:
    """Moves each corner outward along both of its edges, in Pillow's pixel-center coordinates."""
    corners = [complex(*corner) for corner in polygon]
    points = []
    for index, corner in enumerate(corners):
        edges = corner - corners[index - 1], corner - corners[index - 3]
        moved = corner + distance * sum(edge / abs(edge) for edge in edges if edge)
        points.append((moved.real - 0.5, moved.imag - 0.5))
    return points


def _select_color(confidence: float) -> tuple[int, int, int]:
    if confidence >= _MIN_GREEN_CONFIDENCE:
        return _GREEN
    return _AMBER if confidence >= _MIN_AMBER_CONFIDENCE else _RED


def _load_canvas(page: Page, image: ImageLike) -> Image.Image:
    pixels = next(iter_pages(image, page.image_page)).pixels
    is_gray = pixels.shape[2:] in ((), (1,))
    canvas = Image.fromarray(pixels.reshape(pixels.shape[:2]) if is_gray else pixels).convert("RGB")
    return canvas if canvas.size == page.box[2:] else canvas.resize(page.box[2:])


def _render_words(page: Page) -> Image.Image:
    canvas = Image.new("RGB", page.box[2:], "white")
    font = ImageFont.load_default(32)
    for word in page.words:
        mask = Image.new("L", (32 * len(word.text) + 32, 64))
        ImageDraw.Draw(mask).text((8, 8), word.text, 255, font)
        left, top, right, bottom = word.box
        if mask.getbbox() and right > left and bottom > top:
            mask = mask.crop(mask.getbbox()).rotate(word.rotation, expand=True)
            canvas.paste("black", (left, top), mask.resize((right - left, bottom - top)))
    return canvas
