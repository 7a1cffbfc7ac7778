"""Creates the pages of a PDF from images, without loss.

JPEG, JPEG 2000 and opaque PNG data is copied unchanged. Other images are stored as Flate streams.
"""

import io
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pikepdf
from pikepdf import Array, Dictionary, Name
from PIL import Image

from ...elements import Page
from ...images import ImageLike, PageImage, encode_png, iter_pages
from ...images.pillow import get_orientation, has_square_pixels, open_image

_POINTS_PER_INCH = 72
_DEFAULT_DPI = 150  # For an image that specifies none: between a screen's and a scanner's.
_MIN_SIDE_POINTS, _MAX_SIDE_POINTS = 3, 14400  # The limits of PDF readers.
_COLOR_SPACES = frozendict({1: Name.DeviceGray, 3: Name.DeviceRGB, 4: Name.DeviceCMYK})
_ICC_SPACES = frozendict({1: b"GRAY", 3: b"RGB ", 4: b"CMYK"})
# Maps the unit square of the stored image to that of the page, for each Exif orientation.
_MATRIX_BY_ORIENTATION = frozendict(
    {
        2: "-1 0 0 1 1 0",
        3: "-1 0 0 -1 1 1",
        4: "1 0 0 -1 0 1",
        5: "0 -1 -1 0 1 1",
        6: "0 -1 1 0 0 1",
        7: "0 1 1 0 0 0",
        8: "0 1 -1 0 1 0",
    }
)


class _EmbeddedImage(NamedTuple):
    stream: pikepdf.Stream
    size: tuple[int, int]  # Of the result's boxes.
    aspect_ratio: float  # Height to width on the page.
    orientation: int = 1


def add_image_pages(
    pdf: pikepdf.Pdf, pages: Sequence[Page], image: ImageLike, data: bytes | None
) -> None:
    """Appends one page for each of `pages`. `data` is the file of `image`, if it has one."""
    copied = _copy_encoded_image(pdf, data) if data and len(pages) == 1 else None
    images = (
        [copied] if copied else (_encode_pixels(pdf, each) for each in _load_pages(image, pages))
    )
    for page, embedded in zip(pages, images, strict=True):
        if embedded.size != page.box[2:]:
            raise ValueError(
                f"image has the size {embedded.size}, but page {page.image_page} of the result has "
                f"{page.box[2:]}"
            )
        width = embedded.size[0] * _POINTS_PER_INCH / (page.dpi or _DEFAULT_DPI)
        height = width * embedded.aspect_ratio
        scale = max(1, _MIN_SIDE_POINTS / min(width, height))
        scale = min(scale, _MAX_SIDE_POINTS / max(width, height))
        width, height = round(width * scale, 4), round(height * scale, 4)
        matrix = _MATRIX_BY_ORIENTATION.get(embedded.orientation, "1 0 0 1 0 0")
        content = f"q {width:f} 0 0 {height:f} 0 0 cm {matrix} cm /Image Do Q"
        dictionary = Dictionary(
            Type=Name.Page,
            MediaBox=[0, 0, width, height],
            Resources=Dictionary(XObject=Dictionary(Image=embedded.stream)),
            Contents=pdf.make_stream(content.encode()),
        )
        pdf.pages.append(pikepdf.Page(dictionary))


def _load_pages(image: ImageLike, pages: Sequence[Page]) -> Iterator[PageImage]:
    """Opens the file again only where the page indices are not consecutive."""
    page_images, next_index = iter_pages(image), 0
    for page in pages:
        if page.image_page != next_index:
            page_images = iter_pages(image, page.image_page)
        if (page_image := next(page_images, None)) is None:
            raise ValueError(f"image has {page.image_page} pages, but the result has {len(pages)}")
        yield page_image
        next_index = page.image_page + 1


def _copy_encoded_image(pdf: pikepdf.Pdf, data: bytes) -> _EmbeddedImage | None:
    """Returns None unless a PDF can contain the file's data as it is."""
    if not data.startswith((b"\xff\xd8", b"\x89PNG", b"\0\0\0\x0cjP  ")):
        return None
    with open_image(io.BytesIO(data)) as image:
        if image.has_transparency_data or not has_square_pixels(image):
            return None
        if image.format == "PNG":
            # Exif data after the pixels is found only by decoding them.
            stream = None if b"eXIf" in data or "xmp" in image.info else _copy_png(pdf, data)
            orientation = 1
        else:
            stream, orientation = _copy_jpeg(pdf, data, image), get_orientation(image)
        if stream is None:
            return None
        _attach_color_profile(pdf, stream, image)
        width, height = image.size[::-1] if orientation in (5, 6, 7, 8) else image.size
    return _EmbeddedImage(stream, (width, height), height / width, orientation)


def _make_image_stream(
    pdf: pikepdf.Pdf, data: bytes, size: tuple[int, int], **entries: object
) -> pikepdf.Stream:
    return pdf.make_stream(
        data, Type=Name.XObject, Subtype=Name.Image, Width=size[0], Height=size[1], **entries
    )


def _copy_jpeg(pdf: pikepdf.Pdf, data: bytes, image: Image.Image) -> pikepdf.Stream | None:
    if image.mode not in ("L", "RGB", "CMYK"):
        return None
    stream = _make_image_stream(
        pdf,
        data,
        image.size,
        Filter=Name.JPXDecode if image.format == "JPEG2000" else Name.DCTDecode,
        ColorSpace=_COLOR_SPACES[len(image.mode)],
        BitsPerComponent=8,
    )
    if image.mode == "CMYK" and "adobe" in image.info:  # Adobe's files are inverted.
        stream.Decode = Array([1, 0] * 4)
    return stream


def _copy_png(pdf: pikepdf.Pdf, data: bytes) -> pikepdf.Stream | None:
    """PDF's Flate filter supports the predictors of PNG, but neither alpha nor interlacing."""
    width, height, depth, color_type, _, _, is_interlaced = struct.unpack_from(">2I5B", data, 16)
    if is_interlaced or depth > 8 or color_type not in (0, 2, 3):
        return None
    chunks: dict[bytes, list[bytes]] = {b"IDAT": [], b"PLTE": []}
    offset = 8
    while offset + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, offset)
        if kind in chunks:
            chunks[kind].append(data[offset + 8 : offset + 8 + length])
        offset = len(data) if kind == b"IEND" else offset + length + 12
    channel_count = 3 if color_type == 2 else 1
    color_space: pikepdf.Object = _COLOR_SPACES[channel_count]
    if color_type == 3:
        palette = b"".join(chunks[b"PLTE"])
        color_space = Array([Name.Indexed, Name.DeviceRGB, len(palette) // 3 - 1, palette])
    return _make_image_stream(
        pdf,
        b"".join(chunks[b"IDAT"]),
        (width, height),
        Filter=Name.FlateDecode,
        DecodeParms=Dictionary(
            Predictor=15, Colors=channel_count, BitsPerComponent=depth, Columns=width
        ),
        ColorSpace=color_space,
        BitsPerComponent=depth,
    )


def _attach_color_profile(pdf: pikepdf.Pdf, stream: pikepdf.Stream, image: Image.Image) -> None:
    profile, channel_count = image.info.get("icc_profile"), len(image.getbands())
    if profile and image.mode != "P" and profile[16:20] == _ICC_SPACES[channel_count]:
        stream.ColorSpace = Array([Name.ICCBased, pdf.make_stream(profile, N=channel_count)])


def _encode_pixels(pdf: pikepdf.Pdf, page_image: PageImage) -> _EmbeddedImage:
    pixels = np.atleast_3d(page_image.pixels)[..., :3]
    if pixels.shape[2] == 3:
        data = encode_png(np.ascontiguousarray(pixels))
    elif ((gray := pixels[..., 0]) + 1 <= 1).all():  # 255 wraps around to 0.
        data = encode_png(Image.fromarray(gray != 0), compress_level=6)
    else:
        data = encode_png(gray)
    stream = _copy_png(pdf, data)
    assert stream is not None
    width, height = page_image.size
    return _EmbeddedImage(stream, (width, height), pixels.shape[0] / pixels.shape[1])
