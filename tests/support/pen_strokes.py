"""Renders digits from pen strokes, to simulate handwriting."""

import numpy as np
from PIL import Image, ImageDraw

# Polylines of x and y, in tenths of the digit height.
STROKES = frozendict(
    {
        "0": [3, 0, 1, 1, 0, 5, 1, 9, 3, 10, 5, 9, 6, 5, 5, 1, 3, 0],
        "1": [1, 0, 0, 10],
        "2": [0, 2, 2, 0, 5, 0, 6, 3, 0, 10, 7, 10],
        "3": [0, 1, 3, 0, 5, 2, 2, 5, 5, 6, 5, 9, 3, 10, 0, 9],
        "4": [5, 10, 5, 0, 0, 7, 7, 7],
        "5": [6, 0, 1, 0, 1, 4, 4, 4, 6, 7, 4, 10, 0, 9],
        "7": [0, 0, 6, 0, 2, 10],
        ".": [0, 9.6, 0.4, 9.6, 0.4, 10, 0, 10, 0, 9.6],
        ",": [1, 9, 1, 10, 0, 12],
        "-": [0, 5, 5, 5],
    }
)
OVERSAMPLING = 4


def draw_handwriting(text, height=40, gap=2.5):
    """Returns slightly slanted dark strokes on white. `gap` is in tenths of `height`."""
    lines, unit = text.split("\n"), OVERSAMPLING / 10 * height
    size = int(unit * (10 * max(map(len, lines)) + 10)), int(unit * 20 * len(lines))
    sheet = Image.new("L", size, 255)
    for row, line in enumerate(lines):
        left = 5
        for character in line:
            x, y = np.reshape(STROKES[character], (-1, 2)).T
            points = np.stack([left + x - 0.15 * y, 20 * row + 5 + y], axis=1) * unit
            ImageDraw.Draw(sheet).line(points.ravel().tolist(), 0, int(0.8 * unit), "curve")
            left += x.max() + gap
    return np.array(sheet.reduce(OVERSAMPLING))
