"""Draws the images of teaching.md: python docs/draw_teaching.py

Requires Debian's fonts-blankenburg, fonts-dejavu-core and chromium, and playwright.
"""

import shutil
import tempfile
from contextlib import chdir
from difflib import get_close_matches
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import sync_playwright

import ocrfast
from ocrfast.cli import main

IMAGE_DIRECTORY = Path(__file__).resolve().parent / "images"
LETTER = """Dear captain, the harbour is quiet
and the ships wait for a fair wind.
Bring us timber, wool and good salt,
for the market opens next week.
The keeper of the bridge asks a toll
of every wagon that passes by.
Their horses know the way home,
and my daughter will meet you there."""
REPLY = """The wagons leave the market at dawn
with wool and timber for your ships.
Do not wait for us by the bridge."""


def draw_blackletter(text: str) -> Image.Image:
    image = Image.new("L", (620, 54 * len(text.splitlines()) + 40), 244)
    font = ImageFont.truetype("Blankenburg_UNZ1A.ttf", 36, layout_engine=ImageFont.Layout.BASIC)
    for row, line in enumerate(text.splitlines()):
        ImageDraw.Draw(image).text((30, 22 + 54 * row), line, 30, font)
    return image


def draw_game_line(text: str) -> Image.Image:
    image = Image.new("RGB", (320, 44), "#20242c")
    ImageDraw.Draw(image).text((12, 6), text, "#ffd75e", ImageFont.truetype("DejaVuSans.ttf", 26))
    return image


def draw_comparison() -> Image.Image:
    base = ocrfast.Model.load()
    image = Image.new("RGB", (1240, 250), "white")
    image.paste(draw_blackletter(REPLY), (0, 24))
    draw, font = ImageDraw.Draw(image), ImageFont.truetype("DejaVuSans.ttf", 21)
    models = {"before": base, "after": base.teach(draw_blackletter(LETTER), LETTER)}
    for row, (title, model) in enumerate(models.items()):
        draw.text((650, 24 + 112 * row), title, "gray", font)
        text = ocrfast.recognize(draw_blackletter(REPLY), model=model).text
        draw.text((750, 24 + 112 * row), text, ("#b42318", "#1a7f37")[row], font, spacing=8)
    return image


def capture_review_page(output_directory: Path) -> None:
    main(["review", "letter.png", "-n", "4", "-o", str(output_directory / "review.html")])
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 960, "height": 600})
        page.goto((output_directory / "review.html").as_uri())
        recognized = page.locator("input").first.input_value()
        page.locator("input").first.fill(
            get_close_matches(recognized, LETTER.splitlines(), 1, 0)[0]
        )
        page.keyboard.press("Enter")
        page.screenshot(path=IMAGE_DIRECTORY / "review.png")


if __name__ == "__main__":
    draw_blackletter(LETTER).save(IMAGE_DIRECTORY / "letter.png", optimize=True)
    draw_blackletter(REPLY).save(IMAGE_DIRECTORY / "reply.png", optimize=True)
    draw_game_line("Potion ☯ 25").save(IMAGE_DIRECTORY / "price.png", optimize=True)
    draw_game_line("You found 340 ☯ here").save(IMAGE_DIRECTORY / "loot.png", optimize=True)
    draw_comparison().save(IMAGE_DIRECTORY / "taught.png", optimize=True)
    with tempfile.TemporaryDirectory() as temporary_directory, chdir(IMAGE_DIRECTORY):
        capture_review_page(Path(temporary_directory))
