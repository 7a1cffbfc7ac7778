"""The taught samples that a model stores."""

import hashlib
import io
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from .. import _core
from ..errors import OcrError
from ..images import Pixels, encode_png


class SampleLine:
    """The grayscale image of one line, its transcript, and their alignment.

    The image is given as pixels or as a PNG file, and the other form is computed on demand.
    """

    def __init__(self, image: Pixels | bytes, text: str, alignment: _core.SampleAlignment) -> None:
        self._image = image
        self.text = text
        self.alignment = alignment

    @property
    def pixels(self) -> Pixels:
        if not isinstance(self._image, bytes):
            return self._image
        try:
            with Image.open(io.BytesIO(self._image), formats=["PNG"]) as image:
                return np.asarray(image.convert("L"))
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            raise OcrError(f"the image of the sample {self.text!r} is corrupt") from error

    @cached_property
    def png(self) -> bytes:
        return self._image if isinstance(self._image, bytes) else encode_png(self._image)

    @cached_property
    def native(self) -> _core.AlignedSample:
        return _core.AlignedSample(self.pixels, self.text, self.alignment)

    def with_alignment(self, alignment: _core.SampleAlignment) -> SampleLine:
        return SampleLine(self._image, self.text, alignment)

    def get_geometry(self) -> tuple[float, ...]:
        """Returns the alignment without its character centers, as a row of "taught.shapes"."""
        metrics = self.alignment.metrics
        return (
            metrics.left,
            metrics.right,
            metrics.top,
            metrics.baseline,
            metrics.is_light_on_dark,
            self.alignment.tolerance,
        )

    def __reduce__(self) -> tuple[object, ...]:
        return restore_line, (self.png, self.text, self.get_geometry(), self.alignment.char_centers)


def restore_line(
    png: bytes, text: str, geometry: Sequence[float], char_centers: Sequence[float]
) -> SampleLine:
    """Builds a line from its stored form. `geometry` is as from `SampleLine.get_geometry`."""
    left, right, top, baseline, is_light_on_dark, tolerance = geometry
    metrics = _core.LineMetrics(int(left), int(right), top, baseline, bool(is_light_on_dark))
    return SampleLine(png, text, _core.SampleAlignment(metrics, char_centers, tolerance))


class Sample:
    """One taught line, or all the lines rendered from one font.

    Attributes:
        name: Twelve hexadecimal digits that depend only on the pixels. `Char.sample` returns it,
            and `Model.forget` accepts it.
        font: The name of the font given to `teach_font`; None for a line.
        lines: The lines with their alignments. Not public API.
    """

    def __init__(
        self, lines: Sequence[SampleLine], font: str | None = None, name: str | None = None
    ) -> None:
        self.lines = tuple(lines)
        self.font = font
        self.name = name or compute_sample_name([line.pixels for line in lines])

    @property
    def text(self) -> str:
        """The transcript; a font's lines are joined by line breaks."""
        return "\n".join(line.text for line in self.lines)

    @property
    def image(self) -> Image.Image:
        """The grayscale pixels; a font's lines are stacked vertically."""
        parts = [line.pixels for line in self.lines]
        width = max(part.shape[1] for part in parts)
        padded = [np.pad(p, ((0, 0), (0, width - p.shape[1])), constant_values=255) for p in parts]
        return Image.fromarray(np.concatenate(padded))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sample) and (self.name, self.text) == (other.name, other.text)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        content = f"font={self.font!r}" if self.font else f"text={self.text!r}"
        return f"Sample(name={self.name!r}, {content})"

    def __reduce__(self) -> tuple[object, ...]:
        return Sample, (self.lines, self.font, self.name)


def compute_sample_name(images: Sequence[Pixels]) -> str:
    """Returns a hash of the shapes and pixels of `images`."""
    digest = hashlib.blake2b(digest_size=6)
    for pixels in images:
        digest.update(f"{pixels.shape}".encode())
        digest.update(np.ascontiguousarray(pixels).data)
    return digest.hexdigest()
