"""Draws the sample images: python docs/draw_samples.py (needs the DejaVu fonts)."""

import random
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

lazy from ocrfast.training.synthesis.handwriting import sample_spline_form

OUTPUT_DIRECTORY = Path(__file__).parent / "images"
NOTICE = """The morning ferry leaves the north pier at 7:45
and reaches the island in about forty minutes.
Tickets cost $12.50 and are sold on board."""
RETURN = """The last boat returns at 18:30.
Bicycles travel free."""


def load_font(size: int, face: str = "Sans") -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(f"DejaVu{face}.ttf", size)


def draw_notice(title: str, body: str) -> Image.Image:
    image = Image.new("L", (720, 250), "white")
    canvas = ImageDraw.Draw(image)
    canvas.text((40, 30), title, "black", load_font(34, "Serif-Bold"))
    canvas.text((40, 104), body, "black", load_font(25, "Serif"), spacing=12)
    return image


def draw_screen() -> Image.Image:
    image = Image.new("RGB", (640, 300), "#f3f4f6")
    canvas = ImageDraw.Draw(image)
    canvas.rectangle((0, 0, 640, 48), "#1f2937")
    canvas.text((20, 12), "Order details", "white", load_font(20, "Sans-Bold"))
    for row, entry in enumerate(
        [("Date", "2031-08-17"), ("Total", "48.87"), ("Status", "Shipped")]
    ):
        top = 72 + 50 * row
        canvas.text((20, top + 7), entry[0], "#374151", load_font(18))
        canvas.rounded_rectangle((140, top, 400, top + 36), 5, "white", "#c7ccd4")
        canvas.text((152, top + 7), entry[1], "black", load_font(18))
    for left, label, fill, foreground in [
        (370, "Cancel", "white", "black"),
        (500, "Save as", "#1d4ed8", "white"),
    ]:
        canvas.rounded_rectangle((left, 240, left + 116, 280), 6, fill)
        canvas.text((left + 58, 260), label, foreground, load_font(18), "mm")
    return image


def draw_report() -> Image.Image:
    image = draw_notice("Ferry fares", "Children under five travel free.").crop((0, 0, 720, 360))
    canvas = ImageDraw.Draw(image)
    canvas.rectangle((0, 160, 720, 360), "white")
    rows = [("Route", "Single", "Return"), ("Island", "12.50", "22.00"), ("North pier", "4.75", "")]
    for index, row in enumerate(rows):
        top = 180 + 48 * index
        for left, text in zip((40, 250, 460), row, strict=True):
            canvas.rectangle((left, top, left + 210, top + 48), outline="black")
            canvas.text((left + 14, top + 10), text, "black", load_font(22))
    return image


def draw_digits() -> Image.Image:
    """Draws strokes along jittered curves. Needs the `train` extra."""
    image, rng = Image.new("L", (1800, 720), "white"), random.Random(3)
    canvas = ImageDraw.Draw(image)
    for row, line in enumerate(["0123456789", "4806", "2539"]):
        for column, digit in enumerate(line):
            for x, y in sample_spline_form(digit, rng) * 130 + (100 + 160 * column, 60 + 230 * row):
                canvas.ellipse((x - 6, y - 6, x + 6, y + 6), 40)
    return image.reduce(3)


if __name__ == "__main__":
    first = draw_notice("Harbour notice", NOTICE)
    first.save(OUTPUT_DIRECTORY / "sample.png", optimize=True)
    first.save(
        OUTPUT_DIRECTORY / "pages.tif",
        append_images=[draw_notice("Return trips", RETURN)],
        save_all=True,
        compression="tiff_adobe_deflate",
        dpi=(150, 150),
    )
    draw_screen().save(OUTPUT_DIRECTORY / "screen.png", optimize=True)
    draw_report().save(OUTPUT_DIRECTORY / "report.png", optimize=True)
    draw_digits().save(OUTPUT_DIRECTORY / "digits.png", optimize=True)
