"""Renders lines with symbols that no shipped model can read, for the teaching tests."""

import numpy as np
from PIL import Image, ImageDraw

import ocrfast
from support.drawing import load_font

COIN, FLAG, STEPS = "\U0001fa99", "\ue000", "ᚱ"

_STROKES = {
    COIN: [[(4, 0), (8, 5), (4, 10), (0, 5), (4, 0)], [(0, 5), (8, 5)], [(4, 0), (4, 10)]],
    FLAG: [[(8, 10), (8, 0), (0, 0), (8, 6), (0, 6), (4, 10)]],
    STEPS: [[(0, 0), (0, 10), (9, 10), (9, 4), (4, 4), (4, 7)], [(0, 0), (9, 0)]],
}


def draw_symbol_line(text, size=28):
    font = load_font(size)
    image = Image.new("L", (size * (len(text) + 2), 2 * size), 255)
    draw, x, baseline = ImageDraw.Draw(image), size // 2, size * 4 // 3
    for character in text:
        if character in _STROKES:
            unit = size * 0.07
            for stroke in _STROKES[character]:
                points = [(x + (a + 1) * unit, baseline - (10 - b) * unit) for a, b in stroke]
                draw.line(points, 0, max(1, round(size / 14)))
            x += round(11 * unit)
        else:
            draw.text((x, baseline), character, 0, font, anchor="ls")
            x += round(font.getlength(character) * (1.8 if character == " " else 1))
    return np.asarray(image)[:, : x + size // 2]


def draw_symbol_page(texts, size=28):
    lines = [draw_symbol_line(text, size) for text in texts]
    width = max(pixels.shape[1] for pixels in lines)
    return np.vstack([np.pad(line, ((0, 0), (0, width - line.shape[1])), "edge") for line in lines])


def recognize_line(pixels, model="print", **options):
    return ocrfast.recognize(pixels, model=model, **{"layout": "line", **options})


def recognize_chars(pixels, model):
    """Returns every attribute of every character, to compare two models exactly."""
    chars = recognize_line(pixels, model).chars
    return [(char.text, char.box, char.confidence, char.sample) for char in chars]


def remove_spaces(text):
    """Spaces next to an unknown symbol depend on the weights of the base model."""
    return text.replace(" ", "")
