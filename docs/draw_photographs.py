"""Draws the images of photographs.md: python docs/draw_photographs.py.

It needs the DejaVu fonts and the `train` extra.
"""

import random
from pathlib import Path

import cv2
import numpy as np
from draw_samples import NOTICE, draw_notice, load_font
from PIL import Image, ImageDraw

import ocrfast
from ocrfast.training.synthesis.effects import sample_noise
from ocrfast.training.synthesis.segment_displays import SegmentDesign

OUTPUT_DIRECTORY = Path(__file__).parent / "images"
WIDTH, HEIGHT = 640, 440
RECEIPT = """HARBOR CAFE
2 Espresso     5.80
1 Croissant    2.90
1 Orange juice 3.40
TOTAL         12.10"""


def draw_panel(text: str, size: int, face: str, ink: str, background: str) -> Image.Image:
    font = load_font(size, face)
    box = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((size, size), text, font, spacing=14)
    image = Image.new("RGB", (int(box[2]) + size, int(box[3]) + size), background)
    ImageDraw.Draw(image).text((size, size), text, ink, font, spacing=14)
    return image


def draw_meter() -> Image.Image:
    rng = random.Random(5)
    line = SegmentDesign(70, rng).draw_line(rng)
    left, _, width, _ = cv2.boundingRect(line.pixels)
    coverage = Image.fromarray(line.pixels[30:152, left - 25 : left + width + 25])
    image = Image.new("RGB", (coverage.width + 60, 230), "#d8d8d0")
    image.paste("#8fa383", (30, 30, 30 + coverage.width, 152))
    image.paste("#1c241a", (30, 30), coverage)
    ImageDraw.Draw(image).text((36, 170), "Electricity kWh", "black", load_font(26, "Sans-Bold"))
    return image


def simulate_photograph(image: Image.Image, corners: list[tuple[int, int]]) -> Image.Image:
    rng, shape = random.Random(image.width), (HEIGHT, WIDTH, 3)
    source = np.array([(0, 0), (image.width, 0), image.size, (0, image.height)], np.float32)
    matrix = cv2.getPerspectiveTransform(source, np.array(corners, np.float32))
    table = 110 + 18 * sample_noise((HEIGHT, WIDTH, 1), rng, 40)[..., None] * [1, 0.8, 0.6]
    pixels = np.asarray(image.convert("RGB"), np.float64)
    scene = cv2.warpPerspective(pixels, matrix, (WIDTH, HEIGHT), table, 1, cv2.BORDER_TRANSPARENT)
    lit = cv2.GaussianBlur(scene, (0, 0), 0.7) * np.linspace(1, 0.6, WIDTH)[:, None]
    return Image.fromarray((lit + 3 * sample_noise(shape, rng)).clip(0, 255).astype(np.uint8))


def main() -> None:
    page = draw_notice("Ferry timetable", NOTICE)
    receipt = draw_panel(RECEIPT, 26, "SansMono", "#555", "#f2efe6")
    sign = draw_panel("Harbor Street\nPlatform 4", 44, "Sans-Bold", "white", "#17568f")
    photographs = [
        simulate_photograph(page, [(15, 190), (560, 30), (630, 240), (70, 420)]),
        simulate_photograph(receipt, [(230, 15), (590, 150), (480, 430), (80, 280)]),
        simulate_photograph(draw_meter(), [(60, 90), (590, 60), (580, 390), (70, 350)]),
        simulate_photograph(sign, [(60, 50), (580, 150), (580, 330), (60, 330)]),
    ]
    photographs[3].save(OUTPUT_DIRECTORY / "sign.jpg", quality=80)
    sheet = Image.new("RGB", (2 * WIDTH, 2 * HEIGHT))
    for index, photograph in enumerate(photographs):
        result = ocrfast.recognize(photograph)
        drawing = result.draw()
        text = "\n".join(line.text for line in result.lines)
        canvas = ImageDraw.Draw(drawing)
        canvas.text(
            (8, HEIGHT - 8),
            text,
            "yellow",
            load_font(14),
            "ld",
            stroke_width=2,
            stroke_fill="black",
        )
        sheet.paste(drawing, (index % 2 * WIDTH, index // 2 * HEIGHT))
    sheet.save(OUTPUT_DIRECTORY / "photographs.jpg", quality=80)


if __name__ == "__main__":
    main()
