"""`warm_up`."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .files import StrPath
from .images import Pixels, encode_png
from .model import Model, resolve_model
from .reading import recognize

# Small, faint text has ambiguous characters, which makes the decoder search the lexicon.
_LINES = ("Total 1,234.56", "2031-04-17 08:59", "The quick brown fox jumps over the lazy dog")
_FONT_SIZES = (22, 14, 9)
_FIELD_REPEAT_COUNT = 20  # Python specializes a function's bytecode only after several calls.


def warm_up(model: Model | StrPath = "print") -> None:
    """Loads a model and runs every stage once, so that the first real call is as fast as the rest.

    Call it on the thread that will read, since each thread has its own buffers. A model file is
    loaded again by each call that names it, so warm up and pass a `Model` instead.
    """
    model = resolve_model(model)
    model.load_lazy_parts()
    page = _draw_lines(_LINES, _FONT_SIZES)
    noise = np.random.default_rng(0).integers(0, 256, (160, 160), np.uint8)
    for image in (page, np.rot90(page), noise, encode_png(Image.fromarray(page))):
        _ = recognize(image, model=model).lines
    fields = [_draw_lines([line], [size]) for line in _LINES for size in _FONT_SIZES]
    for field in fields:
        recognize(field, model=model, layout="line", pattern=r"[\d,. :-]+")
        recognize(Image.fromarray(field), model=model)
    for index in range(_FIELD_REPEAT_COUNT):
        field = fields[index % len(fields)]
        _ = recognize(field if index % 2 else field[..., 0].copy(), model=model).text


def _draw_lines(lines: Sequence[str], sizes: Sequence[int]) -> Pixels:
    rows = [(line, size) for size in sizes for line in lines]
    width = max(len(line) * size * 2 // 3 for line, size in rows)
    image = Image.new("RGB", (width, sum(size * 3 // 2 for _, size in rows) + 4), "white")
    top = 4
    for line, size in rows:
        ImageDraw.Draw(image).text((4, top), line, "dimgray", ImageFont.load_default(size))
        top += size * 3 // 2
    return np.asarray(image)
