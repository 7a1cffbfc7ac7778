"""Whole video frames: time without text, and time and error count with a subtitle.

    python -m bench.speed.video_frames DIRECTORY...

The directories contain JPEG photographs without text.
"""

import functools
import io
import itertools
import random
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from rapidfuzz.distance import Levenshtein

import ocrfast
from bench.common.timing import time_call

WIDTH, HEIGHT = 1920, 1080
SUBTITLES = (
    "Nobody has seen the ferry since Tuesday.",
    "I told you to wait by the gate!\nWhy didn't you?",
    "It costs 240 a night, with breakfast.",
    "We should go back\nbefore the tide turns.",
    "- Are you ready?\n- Not quite.",
)


def draw_subtitle(photo: Image.Image, text: str, rng: random.Random) -> Image.Image:
    video_frame, font = photo.copy(), ImageFont.load_default(rng.randint(38, 60))
    position, color = (WIDTH / 2, HEIGHT * 0.93), rng.choice(["white", "white", "yellow"])
    outline = {"stroke_width": rng.randint(2, 3), "stroke_fill": "black"}
    ImageDraw.Draw(video_frame).text(position, text, color, font, "md", 10, "center", **outline)
    encoded = io.BytesIO()
    video_frame.save(encoded, "JPEG", quality=85)
    return Image.open(encoded)


def print_report(name: str, samples: Iterable[tuple[Image.Image, str]]) -> None:
    milliseconds, error_count, char_count = [], 0, 0
    for video_frame, truth in samples:
        result, seconds = time_call(functools.partial(ocrfast.recognize, np.asarray(video_frame)))
        milliseconds.append(1000 * seconds)
        error_count += Levenshtein.distance(" ".join(result.text.split()), " ".join(truth.split()))
        char_count += len(truth)
    print(
        f"{name}: {len(milliseconds)} frames, median {np.median(milliseconds):.1f} ms, "
        f"maximum {max(milliseconds):.0f} ms; {error_count} errors in {char_count} characters"
    )


def main() -> None:
    paths = sorted(path for directory in sys.argv[1:] for path in Path(directory).rglob("*.jpg"))
    if not paths:
        raise SystemExit(__doc__)
    photos = [ImageOps.fit(Image.open(path).convert("RGB"), (WIDTH, HEIGHT)) for path in paths]
    rng, pairs = random.Random(0), list(zip(photos, itertools.cycle(SUBTITLES)))
    ocrfast.recognize(photos[0])  # Loads the model and the lexicon.
    print_report("no text", ((photo, "") for photo in photos))
    print_report("subtitle", ((draw_subtitle(photo, text, rng), text) for photo, text in pairs))
    bottom_box = (0, HEIGHT * 4 // 5, WIDTH, HEIGHT)
    print_report(
        "bottom fifth",
        ((draw_subtitle(photo, text, rng).crop(bottom_box), text) for photo, text in pairs),
    )


if __name__ == "__main__":
    main()
