"""`warm_up`."""

import subprocess
import sys

import pytest

# Prints the files that are opened, including modules, by the first call after `warm_up`.
SCRIPT = """
import sys, numpy, ocrfast
from PIL import Image, ImageDraw, ImageFont
image = Image.new("RGB", (200, 40), "white")
ImageDraw.Draw(image).text((8, 8), "Tota1 4815", "black", ImageFont.load_default(20))
ocrfast.warm_up(sys.argv[1])
sys.addaudithook(lambda event, arguments: event == "open" and print(arguments[0]))
assert ocrfast.recognize(numpy.asarray(image), model=sys.argv[1]).words
assert ocrfast.recognize(image, model=sys.argv[1], pattern=".+").lines
"""


@pytest.mark.external
@pytest.mark.parametrize("model", ["print", "handwritten-digits"])
def test_first_call_loads_nothing(model):
    assert subprocess.check_output([sys.executable, "-c", SCRIPT, model], text=True) == ""
