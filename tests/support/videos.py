"""Encodes short videos with burned-in text over a moving background."""

import av
import numpy as np
from PIL import Image, ImageDraw

from .drawing import load_font

FRAME_RATE, WIDTH, HEIGHT = 25, 480, 272


def draw_outlined_text(image, text, position=(WIDTH // 2, HEIGHT - 16), anchor="md", opacity=1.0):
    """Returns a copy of `image` with white text in a black outline."""
    result = image.copy()
    ImageDraw.Draw(result).multiline_text(
        position, text, "white", load_font(20), anchor, 6, "center", stroke_width=1, stroke_fill=0
    )
    return Image.blend(image, result, opacity)


def draw_background(frame_index):
    cells = np.random.default_rng(1).integers(40, 170, (12, 40), np.uint8)
    panorama = Image.fromarray(cells).resize((2 * WIDTH, HEIGHT), Image.Resampling.BICUBIC)
    left = frame_index % WIDTH
    return panorama.crop((left, 0, left + WIDTH, HEIGHT))


def write_video(path, frame_count, cues=(), decorate=None, pixel_format="yuv420p", **options):
    """`cues` are (first frame, end frame, text). `decorate(image, index)` returns a new image."""
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream("libx264", FRAME_RATE, {"preset": "veryfast", "crf": "20"})
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = WIDTH, HEIGHT, pixel_format
        for index in range(frame_count):
            image = draw_background(index)
            if decorate:
                image = decorate(image, index)
            for start, end, text in cues:
                if start <= index < end:
                    image = draw_outlined_text(image, text)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(image), "gray")))
        container.mux(stream.encode())
    return path
