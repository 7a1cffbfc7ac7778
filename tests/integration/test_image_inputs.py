"""Recognition of every input type, file format and pixel layout."""

import io
import os
import struct
import subprocess
import sys
import threading
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from ocrfast import recognize
from ocrfast.images import iter_pages
from ocrfast.images.page_image import MAX_PAGES
from support.drawing import draw_text, encode_image
from support.error_rates import assert_lines_match
from support.image_inputs import CLEAN, GRAY, TEXT, add_alpha, decode_pixels


def assert_text_matches(result):
    assert_lines_match([result.text], [TEXT])


@pytest.mark.parametrize(
    ("file_format", "mode"),
    [
        *[("PNG", mode) for mode in ("1", "L", "P", "RGB", "RGBA", "LA")],
        *[("TIFF", mode) for mode in ("1", "L", "CMYK", "YCbCr", "LAB", "F", "I", "PA")],
        *[("JPEG", "RGB"), ("JPEG", "CMYK"), ("JPEG2000", "RGB"), ("WEBP", "RGB")],
        *[("GIF", "P"), ("BMP", "RGB"), ("PPM", "1"), ("PDF", "L"), ("PDF", "RGB")],
    ],
)
def test_formats_and_modes_read_as_the_clean_image(file_format, mode):
    image = CLEAN.convert("RGB").convert(mode, dither=Image.Dither.NONE, palette=1)
    result = recognize(encode_image(image, file_format))
    assert_text_matches(result)
    assert result.pages[0].box == (0, 0, *CLEAN.size)


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("block", [b"no TIFF header", b"II*\0"])
def test_a_damaged_exif_block_is_ignored(file_format, block):
    assert_text_matches(
        recognize(encode_image(CLEAN, file_format, exif=b"Exif\0\0" + block, dpi=(72, 72)))
    )


@pytest.mark.parametrize("alpha", [0, 255])
def test_a_view_of_a_screen_capture_is_not_copied(alpha):
    screen = np.full((400, 600, 4), alpha, np.uint8)
    view = screen[50 : 50 + CLEAN.height, 70 : 70 + CLEAN.width]
    view[..., :3] = GRAY[..., None]
    view.flags.writeable = False
    for crop in (view, view[..., :3], view[..., 2::-1]):
        assert decode_pixels(crop) is crop
        assert_text_matches(recognize(crop))


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_strides_do_not_change_the_result(channels):
    array = np.dstack([GRAY] * min(channels, 3) + [np.full_like(GRAY, 255)] * (channels == 4))
    expected = recognize(array).to_json()
    backwards = array[::-1, ::-1].copy()[::-1, ::-1]
    planes = array.transpose(2, 0, 1).copy().transpose(1, 2, 0)
    for view in (backwards, planes, np.asfortranarray(array), array.repeat(2, 1)[:, ::2]):
        assert recognize(view).to_json() == expected


@pytest.mark.parametrize("color", [0, 255, 128, (250, 220, 0), (0, 0, 200)])
def test_text_that_is_only_in_alpha(color):
    assert_text_matches(recognize(add_alpha(color, 255 - GRAY)))


def test_a_palette_with_a_transparent_entry():
    image = Image.fromarray(np.uint8(GRAY > 127)).convert("P")
    image.putpalette([255] * 6)
    assert_text_matches(recognize(encode_image(image, transparency=1)))


def test_a_fax_is_resampled_and_its_boxes_use_stored_coordinates():
    clean = draw_text(TEXT, 64).resize((600, 204))
    fax = clean.resize((600, 98)).convert("1", dither=Image.Dither.NONE)
    content = encode_image(fax, "TIFF", dpi=(204, 98), compression="group3")
    result = recognize(content)
    assert_text_matches(result)
    assert result.pages[0].box == (0, 0, 600, 98)
    foreground_box = ImageOps.invert(fax.convert("L")).getbbox()
    assert np.abs(np.subtract(result.lines[0].box, foreground_box)).max() <= 2
    assert next(iter_pages(content)).crop((0, 0, 600, 49)).shape == (102, 600)
    assert decode_pixels(Image.open(io.BytesIO(content)).resize((600, 204))).shape == (204, 600)


@pytest.mark.parametrize("file_format", ["TIFF", "PDF"])
def test_every_page_is_read(file_format):
    rest = [Image.new("L", (50, 50), 255), draw_text("Last page", 40)]
    result = recognize(encode_image(CLEAN, file_format, save_all=True, append_images=rest))
    assert_lines_match(result.text.split("\f"), [TEXT, "", "Last page"])
    assert [word.page for word in result.words] == [0, 0, 2, 2]


def test_only_the_first_image_of_an_animation_is_read():
    content = encode_image(CLEAN, "GIF", save_all=True, append_images=[ImageOps.mirror(CLEAN)])
    assert_text_matches(recognize(content))


def build_pdf(drawing):
    """Returns a PDF with one page of 144 x 72 points."""
    return (
        b"\r\n%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 144 72]/Contents 4 0 R"
        b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        b"4 0 obj<</Length %d>>stream\n%b\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ) % (len(drawing), drawing)


def test_a_vector_pdf_is_rendered_at_300_dpi():
    result = recognize(build_pdf(b"BT /F 12 Tf 20 30 Td (Morning ferry) Tj ET"))
    assert_text_matches(result)
    assert (result.pages[0].dpi, result.pages[0].box) == (300, (0, 0, 600, 300))


@pytest.mark.parametrize(
    "image_parameters",
    [b"/IM true", b"/CS/G/BPC 1", b"/CS/G/BPC 1/D[1 0]", b"/CS[/I/RGB 1<FF0000 008200>]/BPC 1"],
)
def test_each_kind_of_one_bit_scan_in_a_pdf(image_parameters):
    bits = CLEAN.convert("1", dither=Image.Dither.NONE)
    scan = b"BI/W %d/H %d%b/F/AHx ID %b> EI" % (
        *bits.size,
        image_parameters,
        bits.tobytes().hex().encode(),
    )
    assert_text_matches(recognize(build_pdf(b"144 0 0 57 0 7 cm " + scan)))


def test_every_source_type_is_accepted(tmp_path):
    path = tmp_path / "渡し舟 – паром.jpg"
    path.write_bytes(encode_image(CLEAN))
    just_written = io.BytesIO()
    CLEAN.save(just_written, "PNG")

    class ArrayLike:
        __array_interface__ = GRAY.__array_interface__

    with path.open("rb") as file:
        for source in (
            path,
            str(path),
            file,
            just_written,
            bytearray(encode_image(CLEAN)),
            ArrayLike(),
        ):
            assert_text_matches(recognize(source))
        assert not file.closed


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_accepted(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[encode_image(CLEAN)]).start()
    assert_text_matches(recognize(tmp_path / "pipe"))


def build_png_with_header_size(width, height):
    content = bytearray(encode_image(Image.new("RGB", (1, 1))))
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return content


def build_tiff(page_count):
    tags = [(256, 1), (257, 1), (258, 8), (262, 1), (273, 0), (279, 1)]
    entries = struct.pack("<H", 6) + b"".join(struct.pack("<HHII", t, 4, 1, v) for t, v in tags)
    starts = [8 + (len(entries) + 4) * index for index in range(page_count)]
    return b"II*\0" + entries.join(struct.pack("<I", start) for start in [*starts, 0])


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.external
def test_oversized_input_is_rejected_under_a_memory_limit(tmp_path):
    contents = [build_png_with_header_size(13000, 13000), build_png_with_header_size(90000, 90000)]
    contents += [build_tiff(MAX_PAGES + 1)]
    for index, content in enumerate(contents):
        (tmp_path / str(index)).write_bytes(content)
    script = """
import resource, ocrfast
ocrfast.Model.load()
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (100 << 20), -1))
for name in "012":
    try:
        ocrfast.recognize(name)
    except ocrfast.OcrError as error:
        print(error)
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert ["the limit is" in line for line in output.splitlines()] == [True] * 3
