import io
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from ocrfast import OcrError, _core
from ocrfast.images import encode_png, iter_pages, pillow
from ocrfast.images.page_image import MAX_PIXELS
from support.drawing import encode_image
from support.image_inputs import CLEAN, GRAY, add_alpha, decode_gray, decode_pixels


@pytest.mark.parametrize(
    ("file_format", "options"),
    [("PNG", {}), ("TIFF", {}), ("TIFF", {"compression": "tiff_lzw"}), ("WEBP", {"lossless": 1})],
)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_tags_are_applied(file_format, options, orientation, tmp_path):
    tags = Image.Exif()
    tags[274] = {6: 8, 8: 6}.get(orientation, orientation)
    inverse = CLEAN.copy()
    inverse.info["exif"] = tags.tobytes()
    tags[274] = orientation
    path = tmp_path / "rotated"
    ImageOps.exif_transpose(inverse).save(path, file_format, exif=tags, **options)

    assert np.array_equal(decode_gray(path), GRAY)
    with path.open("rb") as file, Image.open(file) as opened:
        assert np.array_equal(decode_gray(opened), GRAY)
        assert np.array_equal(decode_gray(opened), GRAY)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16", "F"])
def test_chunked_conversion_gives_the_same_pixels(mode, monkeypatch):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (97, 301, 4), np.uint8))
    image = image.convert("L" if mode in ("I;16", "F") else "RGBA").convert(mode)
    expected = decode_pixels(image)
    monkeypatch.setattr(pillow, "_MAX_UNCHUNKED_PIXELS", 0)
    monkeypatch.setattr(pillow, "_CHUNK_PIXELS", 3000)
    assert np.array_equal(decode_pixels(image), expected)


def test_a_pillow_image_closed_before_loading_is_rejected(tmp_path):
    CLEAN.save(tmp_path / "clean.png")
    with Image.open(tmp_path / "clean.png") as image:
        pass
    with pytest.raises(OcrError, match="closed before"):
        decode_pixels(image)


@pytest.mark.parametrize(
    "array",
    [
        GRAY / 255,
        GRAY.astype(np.float32) / 127.5 - 1,
        GRAY.astype(np.float16),
        GRAY.astype(np.int64),
        GRAY.astype(np.uint16) * 257,
        (GRAY.astype(np.uint16) * 257).astype(">u2"),
        GRAY.astype(np.uint16) * 16,
        GRAY.astype(np.uint16) + 30000,
        GRAY * 1e-40,
        GRAY + 1e12,
        np.dstack([GRAY / 255] * 3 + [np.ones(GRAY.shape)]),
        np.dstack([np.zeros_like(GRAY), 255 - GRAY]),
        GRAY[..., None],
    ],
)
def test_every_depth_gives_the_same_bytes(array):
    assert np.array_equal(decode_gray(array), GRAY)


@pytest.mark.parametrize(("white", "dtype"), [(1, "f4"), (255, "f8"), (65535, "u2"), (255, "i4")])
@pytest.mark.parametrize("min_alpha", [0, 200, 254])
def test_high_bit_depth_alpha_matches_uint8(white, dtype, min_alpha):
    array = np.random.default_rng(min_alpha).integers(
        [0, 0, 0, min_alpha], 256, (300, 80, 4), np.uint8
    )
    assert np.array_equal(
        decode_pixels((array * (white / 255)).astype(dtype)), decode_pixels(array)
    )


@pytest.mark.parametrize("gray_value", [0, 1, 0.5, -3, 70000, 1e300])
def test_a_constant_array_stays_constant(gray_value):
    assert np.ptp(decode_pixels(np.full((9, 9), gray_value))) == 0


def test_booleans_and_sixteen_bit_files():
    bits = np.asarray(CLEAN.convert("1", dither=Image.Dither.NONE))
    assert np.array_equal(decode_pixels(bits), np.where(GRAY > 127, 255, 0))
    image_16_bit = Image.fromarray(GRAY.astype(np.uint16) * 257)
    for file_format in ("PNG", "TIFF", "PPM"):
        assert np.array_equal(decode_pixels(encode_image(image_16_bit, file_format)), GRAY)


def test_black_and_white_text_on_a_transparent_background_keep_contrast():
    alpha = 255 - GRAY
    composited = decode_gray(np.vstack([add_alpha(0, alpha)] * 9 + [add_alpha(255, alpha)]))
    for part in np.split(composited, 10):
        assert np.ptp(part) >= 63


@pytest.mark.parametrize("width", [1, 15, 16, 17, 100])
def test_alpha_compositing_matches_the_formula(isa, width):
    pixels = np.random.default_rng(width).integers(0, 256, (70, width, 4), np.uint8)
    pixels[0, 0, 3] = 0
    composited = _core.flatten_alpha(pixels)
    alpha, background = pixels[..., 3:] / 255, composited[0, 0, 0]
    assert np.array_equal(
        composited[..., :3], np.rint(pixels[..., :3] * alpha + background * (1 - alpha))
    )
    assert np.array_equal(
        _core.flatten_alpha(pixels[..., [2, 1, 0, 3]].copy())[..., 2::-1], composited[..., :3]
    )


@pytest.mark.parametrize("file_format", ["TIFF", "PDF"])
@pytest.mark.parametrize(("start", "widths"), [(1, [20, 30]), (7, [30])])
def test_earlier_pages_can_be_skipped(file_format, start, widths):
    first, *rest = (Image.new("L", (width, 10)) for width in (10, 20, 30))
    content = encode_image(first, file_format, save_all=True, append_images=rest)
    assert [page_image.size[0] for page_image in iter_pages(content, start)] == widths


def test_a_scanned_pdf_is_rendered_pixel_for_pixel():
    bits = CLEAN.convert("1", dither=Image.Dither.NONE)
    (page_image,) = iter_pages(encode_image(bits, "PDF", resolution=200))
    assert page_image.dpi == 200
    assert np.array_equal(page_image.pixels > 127, bits)


@pytest.mark.parametrize("mode", ["RGB", "P", "CMYK"])
def test_a_scanned_pdf_keeps_its_colors(mode):
    pixels = decode_pixels(encode_image(Image.new("RGB", (40, 40), "red").convert(mode), "PDF"))
    assert pixels[20, 20, 0] > 200 > 60 > pixels[20, 20, 2]


@pytest.mark.external
def test_without_pdfium_the_extra_is_named():
    # A new process, because the lazy import of the PDF module is resolved only once.
    script = """
import sys
sys.modules["pypdfium2"] = None
from ocrfast import OcrError
from ocrfast.images import iter_pages
try:
    next(iter_pages(b"%PDF-1.7"))
except OcrError as error:
    print(error)
"""
    assert "ocrfast[pdf]" in subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.parametrize(
    ("image", "error", "message"),
    [
        ("no such file.png", FileNotFoundError, "no such file.png"),
        (b"", OcrError, "empty"),
        (b"<html></html>", OcrError, "not an image"),
        (b"%PDF-1.7 and no more", OcrError, "PDF cannot be opened"),
        (encode_image(CLEAN, "EPS"), OcrError, "PostScript"),
        (None, TypeError, "not NoneType"),
        (io.StringIO("text"), TypeError, "binary"),
        (np.zeros((3, 20, 20), np.uint8), OcrError, r"\(3, 20, 20\)"),
        (np.zeros((0, 20), np.uint8), OcrError, "empty"),
        (np.zeros(20, np.uint8), OcrError, "shape"),
        (np.zeros((9, 9), complex), OcrError, "complex"),
        (np.full((9, 9), np.nan), OcrError, "NaN"),
        (np.broadcast_to(0.0, (20000, MAX_PIXELS // 20000 + 1)), OcrError, "too large"),
        (np.broadcast_to(np.uint8(0), (1, 100_001)), OcrError, "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_input_raises_an_error_that_names_the_cause(image, error, message):
    with pytest.raises(error, match=message):
        decode_pixels(image)


FILES = {
    **{
        file_format: encode_image(CLEAN, file_format)
        for file_format in ("PNG", "JPEG", "GIF", "WEBP", "BMP", "JPEG2000")
    },
    "PDF": encode_image(CLEAN, "PDF"),
    "TIFF": encode_image(CLEAN, "TIFF", save_all=True, append_images=[CLEAN]),
    "G4": encode_image(
        CLEAN.convert("1"),
        "TIFF",
        save_all=True,
        append_images=[CLEAN.convert("1")] * 2,
        compression="group4",
    ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("file_format", FILES)
def test_a_truncated_file_is_rejected_unless_its_pixels_are_complete(file_format, tmp_path):
    content, path = FILES[file_format], tmp_path / "truncated"
    expected = [page_image.pixels for page_image in iter_pages(content)]
    for size in range(1, len(content), len(content) // 97):
        path.write_bytes(content[:size])
        try:
            decoded = [page_image.pixels for page_image in iter_pages(path)]
        except OcrError as error:
            assert str(path) in str(error)
        else:
            assert np.array_equal(decoded, expected), size


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(sorted(FILES)), st.randoms(use_true_random=True))
def test_a_damaged_file_is_decoded_or_rejected(file_format, random):
    content = bytearray(FILES[file_format])
    for _ in range(3):
        content[int(len(content) * random.random() ** 3)] = random.randrange(256)
    try:
        assert all(page_image.pixels.dtype == np.uint8 for page_image in iter_pages(content))
    except OcrError as error:
        assert str(error)


def test_encode_png_is_lossless_for_arrays_and_pillow_images():
    for image in (GRAY, CLEAN):
        assert np.array_equal(decode_pixels(encode_png(image)), GRAY)
