import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from ocrfast import recognize
from support.drawing import draw_text
from support.error_rates import assert_lines_match

pytestmark = pytest.mark.external
pytest.importorskip("ocrmypdf")
pypdfium2 = pytest.importorskip("pypdfium2")

TEXT = "The ferry departs from the north harbor\nand reaches the other shore at noon"
PAGE = draw_text(TEXT)


def run_ocrmypdf(directory, pages, *options):
    """Runs with no program on PATH, so Tesseract is unavailable."""
    pages[0].save(directory / "in.pdf", save_all=True, append_images=pages[1:], resolution=200)
    command = [sys.executable, "-m", "ocrmypdf", "--plugin", "ocrfast.ocrmypdf_plugin"]
    command += [
        "--output-type",
        "pdf",
        "-O0",
        *options,
        directory / "in.pdf",
        directory / "out.pdf",
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(directory))
        return subprocess.run(command, capture_output=True, text=True)


def test_text_layer_matches_the_printed_text_and_position(tmp_path):
    process = run_ocrmypdf(
        tmp_path, [PAGE, PAGE.rotate(90, expand=True), Image.new("L", (99, 99), 255)]
    )
    assert process.returncode == 0, process.stderr
    with pypdfium2.PdfDocument(tmp_path / "out.pdf") as document:
        texts = [page.get_textpage() for page in document]
        contents = [" ".join(text.get_text_range().split()) for text in texts]
        assert_lines_match(contents, [" ".join(TEXT.split())] * 2 + [""])
        left, bottom, _, _ = np.multiply(texts[0].get_charbox(0, loose=True), 200 / 72)
        assert (left, PAGE.height - bottom) == pytest.approx((32, 68), abs=10)


def test_pages_are_rotated_and_deskewed(tmp_path):
    skewed = PAGE.rotate(93, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    process = run_ocrmypdf(tmp_path, [skewed], "--rotate-pages", "--deskew")
    assert process.returncode == 0, process.stderr
    with pypdfium2.PdfDocument(tmp_path / "out.pdf") as document:
        page = recognize(document[0].render(200 / 72).to_pil()).pages[0]
    assert page.rotation == 0
    assert max(line.box[3] - line.box[1] for line in page.lines) < 38


@pytest.mark.parametrize("option", ["--language=ara", "--tesseract-pagesegmode=6"])
def test_unsupported_options_are_rejected(tmp_path, option):
    process = run_ocrmypdf(tmp_path, [PAGE], option)
    assert process.returncode != 0
    assert "does not support" in process.stderr
