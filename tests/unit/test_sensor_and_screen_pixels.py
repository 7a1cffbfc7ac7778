"""Padding bytes, defective pixels and unused high bits must not change the decoded image."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from ocrfast import recognize
from ocrfast.images import encode_png
from support.image_inputs import GRAY, add_alpha, decode_gray, decode_pixels

ROWS, COLUMNS = np.indices(GRAY.shape)
PADDING_BYTES = {
    "window": np.where(GRAY.shape[1] // 3 > COLUMNS, 0, 255),
    "one pixel": np.where((ROWS == 4) & (COLUMNS == 4), 255, 0),
    "glyph coverage": 255 - GRAY,
    "one glyph": np.where(GRAY.shape[1] // 4 > COLUMNS, 255 - GRAY, 0),
    "noise": np.random.default_rng(0).integers(0, 256, GRAY.shape),
}


@pytest.mark.parametrize(
    "colors", [GRAY, 255 - GRAY, GRAY // 2 + 100], ids=["light", "dark", "gray"]
)
@pytest.mark.parametrize("padding", PADDING_BYTES)
def test_the_fourth_byte_of_a_screen_capture_is_ignored(colors, padding):
    capture = np.dstack([colors] * 3 + [np.uint8(PADDING_BYTES[padding])])
    assert decode_pixels(capture) is capture
    assert np.array_equal(decode_gray(Image.fromarray(capture)), colors)


def test_the_alpha_of_a_file_hides_pixels():
    assert np.ptp(decode_gray(encode_png(np.dstack([GRAY] * 3 + [np.uint8(ROWS == 0)])))[1:]) == 0


@pytest.mark.parametrize("backdrop", [(0, 0, 0, 0), (255, 255, 255, 0)])
@pytest.mark.parametrize("fill", ["black", "white", "navy"])
def test_drawn_text_beside_an_opaque_picture_stays_visible(backdrop, fill):
    image = Image.new("RGBA", (500, 200), backdrop)
    image.paste(Image.fromarray(GRAY), (0, 70))
    ImageDraw.Draw(image).text((10, 10), "Caption", fill, ImageFont.load_default(24))
    assert np.ptp(decode_gray(np.asarray(image))[:60]) >= 63


def test_a_large_letter_that_is_only_in_alpha_stays_visible():
    alpha = np.zeros((300, 100), np.uint8)
    alpha[:, 40:60] = 255
    assert np.ptp(decode_gray(add_alpha(0, alpha))) == 255


@pytest.mark.parametrize("name", ["mss-xterm-vanishes", "mss-bgrx"])
def test_real_screen_captures_are_not_composited(name, data_directory):
    capture = np.load(data_directory / "trouble" / f"{name}.npz")["grab"]
    assert decode_pixels(capture) is capture
    assert recognize(capture).text == recognize(capture[..., :3]).text


@pytest.mark.parametrize("channel_count", [1, 3, 4])
@pytest.mark.parametrize(
    ("dtype", "gain", "offset", "defect"),
    [("u2", 4, 0, 65535), ("u2", 1, 0, 4095), ("u2", 4, 30000, 0), ("f4", 1 / 255, 0, 1e30)],
)
def test_defective_pixels_do_not_change_the_others(channel_count, dtype, gain, offset, defect):
    frame = np.dstack([(GRAY * float(gain) + offset).astype(dtype)] * channel_count)
    if channel_count == 4:
        frame[..., 3] = 1
    is_intact = (ROWS % 50 != 0) | (COLUMNS % 100 != 0)
    frame[~is_intact, :3] = defect
    assert np.array_equal(decode_gray(frame)[is_intact], GRAY[is_intact])


def test_a_thin_horizontal_line_is_not_a_defect():
    frame = np.random.default_rng(0).integers(0, 10, (100, 100), np.uint16)
    frame[50] = 1000
    assert np.delete(decode_pixels(frame), 50, axis=0).max() < 5


def encode_16_bit_png(pixels):
    def build_chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    height, width, channel_count = pixels.shape
    color_type = {2: 4, 3: 2, 4: 6}[channel_count]
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 16, color_type, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(build_chunk, [header, b"IDAT" + rows, b"IEND"]))


@pytest.mark.parametrize("gain", [1, 4, 16, 257])
@pytest.mark.parametrize(("color_count", "alpha_count"), [(3, 0), (3, 1), (1, 1)])
def test_a_16_bit_color_png_keeps_its_low_bytes(gain, color_count, alpha_count):
    planes = [GRAY.astype(np.uint16) * gain] * color_count
    content = encode_16_bit_png(np.dstack(planes + [np.full(GRAY.shape, 65535)] * alpha_count))
    assert np.array_equal(decode_gray(content), GRAY)
    assert np.array_equal(decode_gray(Image.open(io.BytesIO(content))), GRAY)


@pytest.mark.parametrize("max_value", [1023, 65535])
def test_a_16_bit_ppm_keeps_its_low_bytes(max_value):
    header = b"P6 %d %d %d\n" % (*GRAY.shape[::-1], max_value)
    samples = np.dstack([GRAY.astype(np.uint16) * 4] * 3).astype(">u2")
    assert np.array_equal(decode_gray(header + samples.tobytes()), GRAY)


def test_rounded_corners_in_the_fourth_byte_of_a_window_are_ignored():
    alpha = Image.new("L", GRAY.shape[::-1])
    ImageDraw.Draw(alpha).rounded_rectangle((2, 2, alpha.width - 3, alpha.height - 3), 8, 255)
    capture = np.dstack([np.minimum(GRAY, 244)] * 3 + [alpha])
    assert decode_pixels(capture) is capture
