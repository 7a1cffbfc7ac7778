"""The pages of TIFF files and of opened Pillow images, and optional or oversized formats."""

import io
import struct
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageSequence

from ocrfast import OcrError, recognize, recognize_many
from ocrfast.images import iter_pages, page_image
from support.drawing import encode_image
from support.image_inputs import CLEAN, GRAY, decode_gray, decode_pixels

WIDTHS = [10, 20, 30]


def encode_pages(**options):
    first, *rest = (Image.new("L", (width, 10), width) for width in WIDTHS)
    return encode_image(first, "TIFF", save_all=True, append_images=rest, **options)


def list_widths(image, **options):
    return [page.size[0] for page in iter_pages(image, **options)]


def append_directory(content, pixels, next_offset=0, data=None, **tags):
    """Appends an image and its directory to the TIFF `content`, and makes that the first."""
    data = data or pixels.tobytes()
    height, width = pixels.shape[:2]
    entries = {256: width, 257: height, 258: 8 * pixels.itemsize, 262: 1, 273: len(content)}
    entries |= {279: len(data)} | {int(name[4:]): value for name, value in tags.items()}
    content += data + bytes(len(data) % 2)
    offset = len(content)
    content[4:8] = struct.pack("<I", offset)
    content += struct.pack("<H", len(entries))
    content += b"".join(struct.pack("<HHII", tag, 4, 1, entries[tag]) for tag in sorted(entries))
    content += struct.pack("<I", next_offset)
    return offset


def test_masks_and_thumbnails_between_pages_are_skipped():
    content = bytearray(b"II*\0\0\0\0\0")
    offset = append_directory(content, GRAY[:, :30])
    offset = append_directory(content, GRAY, offset, tag_254=4, tag_258=1, tag_262=4)
    offset = append_directory(content, GRAY[:5, :5], offset, tag_254=1)
    append_directory(content, GRAY[:, :10], offset)
    assert list_widths(content) == [10, 30]


def test_the_full_image_of_a_thumbnail_is_read_from_its_sub_ifd():
    content = bytearray(b"II*\0\0\0\0\0")
    offset = append_directory(content, GRAY, data=zlib.compress(GRAY.tobytes()), tag_259=8)
    append_directory(content, GRAY[:5, :5], tag_254=1, tag_330=offset)
    assert np.array_equal(decode_pixels(content), GRAY)
    assert np.array_equal(decode_pixels(Image.open(io.BytesIO(content))), GRAY)


@pytest.mark.parametrize("compression", [1, 8])
def test_a_16_bit_color_tiff_keeps_its_low_bytes(compression):
    content, pixels = bytearray(b"II*\0\0\0\0\0"), np.dstack([GRAY.astype("<u2") * 4] * 3)
    data = zlib.compress(pixels.tobytes()) if compression == 8 else None
    append_directory(
        content, pixels, data=data, tag_259=compression, tag_262=2, tag_274=3, tag_277=3
    )
    assert np.array_equal(decode_gray(content), GRAY[::-1, ::-1])


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_a_truncated_last_page_is_an_error_after_the_intact_pages(options):
    content, errors = encode_pages(**options), {}
    assert list_widths(content) == WIDTHS
    assert list_widths(content[:-60], on_error=errors.__setitem__) == WIDTHS[:2]
    assert list(errors) == [2]
    with pytest.raises(OcrError, match="page 3: the image is truncated"):
        list_widths(content[:-60])


def test_the_total_pixels_of_a_tiff_are_limited(monkeypatch):
    monkeypatch.setattr(page_image, "MAX_FILE_PIXELS", 599)
    with pytest.raises(OcrError, match="600 pixels in its first 3 pages"):
        next(iter_pages(encode_pages()))


def test_a_newly_opened_pillow_image_gives_every_page():
    with Image.open(io.BytesIO(encode_pages())) as image:
        result, (batch_result,) = recognize(image), recognize_many([image])
        assert image.tell() == 0
    assert [len(result.pages), len(batch_result.pages), result.draw(page=2).width] == [3, 3, 30]


@pytest.mark.filterwarnings("error")
def test_each_frame_of_an_image_sequence_is_one_page():
    with Image.open(io.BytesIO(encode_pages())) as image:
        assert [list_widths(frame) for frame in ImageSequence.Iterator(image)] == [[10], [20], [30]]


def test_an_ambiguous_first_frame_is_one_page_with_a_warning():
    widths = []
    with Image.open(io.BytesIO(encode_pages())) as image, pytest.warns(match="only the first page"):
        for index in range(image.n_frames):
            image.seek(index)
            widths += list_widths(image)
    assert widths == WIDTHS


@pytest.mark.filterwarnings("error")
def test_a_decompression_bomb_warning_as_an_error_is_not_reported_as_damage(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", GRAY.size - 1)
    with pytest.raises(OcrError, match=r"exceeds PIL\.Image\.MAX_IMAGE_PIXELS"):
        decode_pixels(encode_image(CLEAN))


def test_heic_is_read_through_the_extra(monkeypatch):
    pillow_heif, file = pytest.importorskip("pillow_heif"), io.BytesIO()
    pillow_heif.from_pillow(CLEAN.convert("RGB")).save(file, quality=90)
    assert np.abs(decode_gray(file) - GRAY).mean() < 2
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    # Importing OCRmyPDF, as other tests do, registers a HEIF plugin with Pillow.
    monkeypatch.setattr(Image, "ID", [name for name in Image.ID if name != "HEIF"])
    with pytest.raises(OcrError, match=r"ocrfast\[heif\]"):
        decode_pixels(file)


@pytest.mark.parametrize("kept_fraction", [0, 0.5])
@pytest.mark.parametrize(("compression", "mode"), [("group3", "1"), ("group4", "1"), ("jpeg", "L")])
def test_a_zeroed_strip_is_an_error(compression, mode, kept_fraction):
    image = Image.fromarray(np.vstack([GRAY] * 2)).convert(mode, dither=Image.Dither.NONE)
    content = bytearray(encode_image(image, "TIFF", compression=compression))
    assert list_widths(content) == [image.width]
    tags = Image.open(io.BytesIO(content)).tag_v2
    start, end = tags[273][0] + int(kept_fraction * tags[279][0]), tags[273][0] + tags[279][0]
    content[start:end] = bytes(end - start)
    with pytest.raises(OcrError, match="page 1: the image is damaged"):
        list_widths(content)


def test_zeros_after_the_end_of_a_fax_are_padding():
    bits = CLEAN.convert("1", dither=Image.Dither.NONE)
    original = encode_image(bits, "TIFF", compression="group4")
    tags = Image.open(io.BytesIO(original)).tag_v2
    content, data = bytearray(b"II*\0\0\0\0\0"), original[tags[273][0] :][: tags[279][0]]
    append_directory(content, GRAY, data=data + bytes(500), tag_258=1, tag_259=4)
    assert np.array_equal(decode_pixels(content) > 127, bits)


@pytest.mark.parametrize("file_format", ["PNG", "TIFF"])
def test_an_image_in_memory_may_have_a_format(file_format):
    image = CLEAN.copy()
    image.format = file_format
    assert np.array_equal(decode_pixels(image), GRAY)
