"""Rendered pages with a box for each character."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

TEXT = (
    "the quick brown fox jumps over the lazy dog, and\n"
    "five boxing wizards jump quickly. pack my box\n"
    "with five dozen jugs; it's a very good idea, they say."
)


def draw_glyph_page(text=TEXT, size=28):
    """Returns the pixels of black text on white, the character boxes and their labels."""
    font, lines = ImageFont.load_default(size), text.split("\n")
    page = Image.new("L", (size * max(map(len, lines)), 2 * size * len(lines) + size), 255)
    boxes = []
    for row, line in enumerate(lines):
        x, y = size // 2, size + 2 * size * row
        for character in line:
            if character != " ":
                mask = Image.new("L", (3 * size, 3 * size))
                ImageDraw.Draw(mask).text((size, size), character, 255, font)
                page.paste(0, (x - size, y - size), mask)
                boxes.append(np.add(mask.getbbox(), (x - size, y - size) * 2))
            x += round(font.getlength(character) * (1.5 if character == " " else 1)) + 1
    return np.array(page), np.array(boxes), list("".join(text.split()))


def crop_boxes(page, boxes):
    return [page[top:bottom, left:right] for left, top, right, bottom in boxes]


def add_noise(page, sigma):
    noise = np.random.default_rng(0).normal(0, sigma, page.shape)
    return np.clip(page + noise, 0, 255).astype(np.uint8)
