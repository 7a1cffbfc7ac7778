"""Decodes and encodes images with Pillow."""

import io
import sys
from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError
lazy from PIL import ImageFile

from ..errors import OcrError
from .arrays import convert_array
from .page_image import PageImage, Pixels, check_size

_ORIENTATION_TAG = 274
_TRANSPOSE_BY_ORIENTATION = frozendict(
    {
        2: Image.Transpose.FLIP_LEFT_RIGHT,
        3: Image.Transpose.ROTATE_180,
        4: Image.Transpose.FLIP_TOP_BOTTOM,
        5: Image.Transpose.TRANSPOSE,
        6: Image.Transpose.ROTATE_270,
        7: Image.Transpose.TRANSVERSE,
        8: Image.Transpose.ROTATE_90,
    }
)
# Faxes have a pixel aspect ratio of about 2. A much larger ratio indicates incorrect tags.
_MIN_PIXEL_ASPECT_RATIO, _MAX_PIXEL_ASPECT_RATIO = 1.1, 3.1
_MAX_UNCHUNKED_PIXELS, _CHUNK_PIXELS = 1 << 22, 1 << 17
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
# Pillow keeps the high byte of a 16-bit color sample. The opposite byte order gives the low byte.
_SWAPPED_BYTE_ORDERS = frozendict(B="L", L="B", N="B" if sys.byteorder == "little" else "L")
_MIN_HIGH_BYTE_RANGE = 64


def encode_png(image: Image.Image | Pixels, compress_level: int = 2) -> bytes:
    """Returns `image` as a PNG file. Level 2 is twice as fast as Pillow's default."""
    file = io.BytesIO()
    pillow_image = image if isinstance(image, Image.Image) else Image.fromarray(image)
    pillow_image.save(file, "PNG", compress_level=compress_level)
    return file.getvalue()


def open_image(file: IO[bytes]) -> ImageFile.ImageFile:
    """Parses the header of the first image in `file`."""
    try:
        image = Image.open(file)
    except UnidentifiedImageError:
        file.seek(4)
        if file.read(4) != b"ftyp" or file.read(4) not in _HEIF_BRANDS:
            raise
        return _open_heif_image(file)
    if image.format == "EPS":  # Pillow would execute it in Ghostscript.
        raise OcrError("PostScript is not supported; convert it to PDF")
    if image.format == "PPM" and image.mode == "RGB" and image.tile[0].codec_name == "ppm":
        _, max_value = _get_decoder_arguments(image.tile[0])
        if max_value > 255:  # This decoder would round the samples to 8 bits.
            image.tile = [image.tile[0]._replace(codec_name="raw", args="RGB;16B")]
    return image


def _open_heif_image(file: IO[bytes]) -> ImageFile.ImageFile:
    """Does not register the plugin, which would change Pillow for the whole process."""
    try:
        from pillow_heif import HeifImageFile
    except ImportError:
        raise OcrError('reading HEIC needs the "heif" extra: pip install "ocrfast[heif]"') from None
    file.seek(0)
    image: ImageFile.ImageFile = HeifImageFile(file)  # type: ignore[no-untyped-call]
    return image


def decode_image(image: Image.Image, reopen: Callable[[], ImageFile.ImageFile]) -> PageImage:
    """Decodes and closes an unloaded `image`. `reopen` returns another unloaded instance of it."""
    with image:
        return convert_pillow_image(image, reopen if has_16_bit_color(image) else None)


def has_16_bit_color(image: Image.Image) -> bool:
    """Returns whether loading `image` will discard the low byte of each sample."""
    tiles = getattr(image, "tile", None)
    if not tiles or image.mode not in ("RGB", "RGBA"):
        return False
    raw_mode = _get_decoder_arguments(tiles[0])[0]
    return str(raw_mode).endswith((";16B", ";16L", ";16N")) and not raw_mode.startswith("RGBa")


def _get_decoder_arguments(tile: Any) -> tuple[Any, ...]:
    return tile.args if isinstance(tile.args, tuple) and tile.args else (tile.args,)


def _add_low_bytes(
    high_bytes: Pixels, reopen: Callable[[], ImageFile.ImageFile], orientation: int
) -> NDArray[Any]:
    """Returns 16-bit samples, unless `high_bytes` alone have enough contrast."""
    dark, light = np.percentile(high_bytes[::4, ::4, :3], (0.2, 99.8))
    if light - dark >= _MIN_HIGH_BYTE_RANGE:
        return high_bytes
    with reopen() as image:
        is_gray_with_alpha = _get_decoder_arguments(image.tile[0])[0] == "LA;16B"
        for index, tile in enumerate(image.tile):
            raw_mode, *arguments = _get_decoder_arguments(tile)
            # LA has no little-endian mode, but as RGBA its low bytes are green and alpha.
            swapped = raw_mode[:-1] + _SWAPPED_BYTE_ORDERS[raw_mode[-1]]
            raw_mode = "RGBA" if is_gray_with_alpha else swapped
            image.tile[index] = tile._replace(args=(raw_mode, *arguments))
        image.load()
        low_bytes = _copy_to_array(_apply_orientation(image, orientation))
    if is_gray_with_alpha:
        low_bytes = low_bytes[..., [1, 1, 1, 3]]
    return high_bytes.astype(np.uint16) << 8 | low_bytes


def convert_pillow_image(
    image: Image.Image, reopen_16_bit: Callable[[], ImageFile.ImageFile] | None = None
) -> PageImage:
    """Returns the current page of `image`, transposed according to its orientation tag."""
    check_size(*image.size)
    if getattr(image, "tile", None) and not getattr(image, "fp", None):
        raise OcrError("the Pillow image was closed before its pixels were loaded")
    # Loading transposes a TIFF and removes its tag, but does not swap its resolutions.
    tiff_orientation = getattr(image, "tag_v2", {}).get(_ORIENTATION_TAG)
    image.load()
    orientation = get_orientation(image)
    x_dpi, y_dpi = _get_resolution(image)
    if (tiff_orientation or orientation) in (5, 6, 7, 8):
        x_dpi, y_dpi = y_dpi, x_dpi
    # A resized copy keeps the resolution of its source, so only an opened file's is reliable.
    needs_resampling = bool(image.format) and not has_square_pixels(image)
    has_declared_alpha = bool(image.format) or image.mode != "RGBA"
    image = _apply_orientation(image, orientation)
    array = _copy_to_array(image)
    if reopen_16_bit:
        array = _add_low_bytes(array, reopen_16_bit, orientation)
    pixels = convert_array(array, has_declared_alpha=has_declared_alpha)
    dpi = x_dpi if x_dpi > 1 else None
    if not needs_resampling:
        return PageImage(pixels, dpi)
    max_dpi = max(x_dpi, y_dpi)
    size = round(image.width * max_dpi / x_dpi), round(image.height * max_dpi / y_dpi)
    check_size(*size)
    resampled = Image.fromarray(pixels if pixels.ndim == 2 else pixels[..., :3]).resize(size)
    return PageImage(np.asarray(resampled), dpi, image.size)


def _apply_orientation(image: Image.Image, orientation: int) -> Image.Image:
    method = _TRANSPOSE_BY_ORIENTATION.get(orientation)
    return image if method is None else image.transpose(method)


def get_orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(_ORIENTATION_TAG, 1))
    except Exception:  # Like image viewers, ignore a damaged EXIF block.
        return 1


def has_square_pixels(image: Image.Image) -> bool:
    """Returns whether decoding `image` leaves its aspect ratio unchanged."""
    low_dpi, high_dpi = sorted(_get_resolution(image))
    return not _MIN_PIXEL_ASPECT_RATIO < high_dpi / low_dpi < _MAX_PIXEL_ASPECT_RATIO


def _get_resolution(image: Image.Image) -> tuple[float, float]:
    """Returns the horizontal and vertical dpi, or (1, 1) if they are missing or invalid."""
    try:
        x_dpi, y_dpi = map(float, image.info["dpi"])
    except KeyError, TypeError, ValueError, ZeroDivisionError:
        return 1, 1
    return (x_dpi, y_dpi) if 1 < x_dpi < 1e6 and 1 < y_dpi < 1e6 else (1, 1)


def _copy_to_array(image: Image.Image) -> NDArray[Any]:
    """Copies a large image in chunks of rows, so that Pillow's temporary copies stay in cache."""
    mode = _select_array_mode(image)

    def copy_pixels(part: Image.Image) -> NDArray[Any]:
        return np.asarray(part if part.mode == mode else part.convert(mode))

    width, height = image.size
    # Each conversion from LAB has a high setup cost, so that mode is never chunked.
    if width * height <= _MAX_UNCHUNKED_PIXELS or image.mode == "LAB":
        return copy_pixels(image)
    row_count = max(1, _CHUNK_PIXELS // width)
    for top in range(0, height, row_count):
        chunk = copy_pixels(image.crop((0, top, width, min(top + row_count, height))))
        if top == 0:
            array = np.empty((height, *chunk.shape[1:]), chunk.dtype)
        array[top : top + row_count] = chunk
    return array


def _select_array_mode(image: Image.Image) -> str:
    """Returns a mode with grayscale or RGB channels, optionally followed by alpha."""
    if image.mode.startswith(("I", "F", "La")):
        return image.mode
    if image.has_transparency_data:
        return "RGBA"
    if image.mode == "P":
        palette = image.getpalette() or []
        return "L" if palette[::3] == palette[1::3] == palette[2::3] else "RGB"
    return "L" if image.mode in ("1", "L") else "RGB"
