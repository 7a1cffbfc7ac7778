"""Renders clean text images."""

import functools
import io

from PIL import Image, ImageDraw, ImageFont


@functools.cache
def load_font(size, path=None):
    """Returns the font file at `path`, or Pillow's built-in font."""
    return ImageFont.load_default(size) if path is None else ImageFont.truetype(path, size)


def draw_text(text, size=32, mode="L", foreground="black", background="white", font_path=None):
    """Returns an image of `text` with a margin of `size` pixels."""
    font, spacing = load_font(size, font_path), size // 2
    box = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, font, spacing=spacing)
    image = Image.new(mode, (round(box[2]) + 2 * size, round(box[3]) + 2 * size), background)
    ImageDraw.Draw(image).text((size, size), text, foreground, font, spacing=spacing)
    return image


def draw_page(size, *items, background="white"):
    """Returns an RGB image. Each item is (x, y, text), optionally followed by color and size."""
    image = Image.new("RGB", size, background)
    for x, y, text, *style in items:
        color, font_size = [*style, *("black", 20)[len(style) :]]
        ImageDraw.Draw(image).text((x, y), text, color, load_font(font_size), spacing=8)
    return image


def find_foreground_box(image, threshold=128):
    """Returns the bounding box of the pixels that are darker than `threshold`."""
    return image.convert("L").point(lambda gray_value: gray_value < threshold).getbbox()


def encode_image(image, file_format="PNG", **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()
