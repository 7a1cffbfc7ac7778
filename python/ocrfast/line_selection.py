"""Selects the lines whose transcripts would improve a model most."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from . import _core
from .active_learning import Scores, select_indices
from .elements import Box
from .errors import OcrError
from .files import StrPath
from .images import ImageLike, PageImage, Pixels, iter_pages
from .model import Model, resolve_model
from .reading import recognize
from .teaching.line_crops import LineCrop, crop_lines, is_single_line
from .teaching.review import ReviewLine
from .teaching.sample import compute_sample_name
from .validation import validate_integer

# A glyph can be misrecognized with high confidence, so it gets this much extra uncertainty until it
# is taught. The amount falls to 0 as its cosine with an exemplar rises to _TAUGHT_COSINE.
_UNTAUGHT_UNCERTAINTY = 0.3
_TAUGHT_COSINE = 0.85
_TAUGHT_COSINE_RAMP = 0.3
# The fraction of a cluster's score that remains after a line that contains it is selected.
_COVERED_SCORE_FACTOR = 0.1


@dataclass(frozen=True, eq=False)
class CandidateLine:
    """A line that may be selected. The first four fields are those of `ReviewLine`."""

    source: Any
    index: int
    page: int
    box: Box
    pixels: Pixels | None  # None if they can be cropped from the file again.
    cluster_indices: NDArray[np.int32]  # Per glyph.
    uncertainties: Scores  # Per glyph.


def select_for_review(
    images: Iterable[ImageLike],
    *,
    model: Model | StrPath = "print",
    count: int = 10,
    layout: Literal["auto", "line"] = "auto",
) -> list[ReviewLine]:
    """Selects up to `count` lines for a person to transcribe, the most useful first.

    A line is useful if its glyphs have low confidence, occur often in the images, and are not in
    the lines selected before it. Taught lines and duplicates are skipped.

    Args:
        images: Lines or pages, in any form that `recognize` accepts.
        model: As for `recognize`.
        count: The maximum number of lines.
        layout: "line" declares that each image is one upright line.
    """
    if isinstance(images, str | bytes | os.PathLike | Image.Image) or (
        isinstance(images, np.ndarray) and images.ndim == 2
    ):
        images = [images]
    count = validate_integer("count", count, 0)
    if layout not in ("auto", "line"):
        raise ValueError(f'layout must be "auto" or "line", not {layout!r}')
    model = resolve_model(model)
    return select_lines(list(iter_candidates(images, model, layout == "line")), model, count)


def iter_candidates(
    images: Iterable[ImageLike],
    model: Model,
    single_line: bool,
    on_error: Callable[[Exception], None] | None = None,
) -> Iterator[CandidateLine]:
    """Yields each distinct untaught line. With `on_error`, an unreadable image does not raise."""
    clusterer = _core.GlyphClusterer(model.teaching_state.teachable_model)
    known_names = {sample.name for sample in model.samples}

    def iter_image_candidates(index: int, source: ImageLike) -> Iterator[CandidateLine]:
        for page_index, page in enumerate(iter_pages(source)):
            crops = _crop_text_lines(page, model, single_line)
            # Limits memory use: the pixels are dropped if the page can be read again.
            keep_pixels = len(crops) == 1 or not isinstance(source, str | os.PathLike)
            for pixels, box in crops:
                if (name := compute_sample_name([pixels])) in known_names:
                    continue
                known_names.add(name)
                glyphs = clusterer.add_line(pixels)
                if len(cluster_indices := glyphs.cluster_indices):
                    yield CandidateLine(
                        source=source,
                        index=index,
                        page=page_index,
                        box=box,
                        pixels=pixels if keep_pixels else None,
                        cluster_indices=cluster_indices,
                        uncertainties=_compute_uncertainties(glyphs),
                    )

    for index, source in enumerate(images):
        try:
            yield from iter_image_candidates(index, source)
        except (OSError, OcrError) as error:
            if not on_error:
                raise
            on_error(error)


def select_lines(candidates: list[CandidateLine], model: Model, count: int) -> list[ReviewLine]:
    """Greedily maximizes the coverage of glyph clusters, weighted by their total uncertainty."""
    if not candidates:
        return []
    total_uncertainties = np.bincount(
        np.concatenate([line.cluster_indices for line in candidates]),
        np.concatenate([line.uncertainties for line in candidates]),
    )
    # The square root favors rare glyphs, which randomly selected lines would miss.
    cluster_scores = np.sqrt(total_uncertainties)
    line_clusters = [np.unique(line.cluster_indices) for line in candidates]
    line_indices = np.repeat(np.arange(len(candidates)), [len(c) for c in line_clusters])
    cluster_indices = np.concatenate(line_clusters)

    def score_lines() -> Scores:
        return np.bincount(line_indices, cluster_scores[cluster_indices]).astype(np.float64)

    def rescore_lines(selected_index: int) -> Scores:
        cluster_scores[line_clusters[selected_index]] *= _COVERED_SCORE_FACTOR
        return score_lines()

    selected = [candidates[i] for i in select_indices(score_lines(), count, rescore_lines)]
    pixels_by_line = dict(_load_line_pixels(selected, model))
    return [_build_review_line(line, pixels_by_line[line], model) for line in selected]


def _compute_uncertainties(glyphs: _core.ClusteredGlyphs) -> Scores:
    novelty = np.clip((_TAUGHT_COSINE - glyphs.exemplar_cosines) / _TAUGHT_COSINE_RAMP, 0, 1)
    return 1 - glyphs.confidences + _UNTAUGHT_UNCERTAINTY * novelty


def _crop_text_lines(page: PageImage, model: Model, single_line: bool) -> list[LineCrop]:
    """Returns the lines of a page, with boxes in the coordinates of its results."""
    (height, width), (stored_width, stored_height) = page.pixels.shape[:2], page.size

    def scale_box(left: int, top: int, right: int, bottom: int) -> Box:
        return (
            left * stored_width // width,
            top * stored_height // height,
            right * stored_width // width,
            bottom * stored_height // height,
        )

    single_line = single_line or is_single_line(page.pixels)
    return [
        LineCrop(crop.pixels, scale_box(*crop.box))
        for crop in crop_lines(model.native, page.pixels, single_line)
        if single_line or not _is_rule_or_shading(crop.pixels)
    ]


def _is_rule_or_shading(pixels: Pixels) -> bool:
    """These have a low confidence, like an unknown typeface, but a much smaller text height."""
    metrics = _core.LineImage(pixels).measure_line()
    return metrics is None or 5 * (metrics.baseline - metrics.top) < len(pixels)


def _load_line_pixels(
    lines: list[CandidateLine], model: Model
) -> Iterator[tuple[CandidateLine, Pixels]]:
    """Yields each line with its pixels. To restore dropped pixels, it decodes each page once."""
    lines_by_page: dict[tuple[int, int], list[CandidateLine]] = {}
    for line in lines:
        if line.pixels is None:
            lines_by_page.setdefault((line.index, line.page), []).append(line)
        else:
            yield line, line.pixels
    for (_, page_index), page_lines in lines_by_page.items():
        page = next(iter_pages(page_lines[0].source, page_index))
        pixels_by_box = {crop.box: crop.pixels for crop in _crop_text_lines(page, model, False)}
        yield from ((line, pixels_by_box[line.box]) for line in page_lines)


def _build_review_line(line: CandidateLine, pixels: Pixels, model: Model) -> ReviewLine:
    result = recognize(pixels, model=model, layout="line")
    # A crop may include adjacent lines, but a transcript is aligned only with the measured one.
    metrics = _core.LineImage(pixels).measure_line()
    center_sum = metrics.top + metrics.baseline if metrics else len(pixels)
    lines = sorted(result.lines, key=lambda other: abs(other.box[1] + other.box[3] - center_sum))
    reading = lines[0] if lines else result
    return ReviewLine(
        source=line.source,
        index=line.index,
        page=line.page,
        box=line.box,
        image=Image.fromarray(pixels),
        text=reading.text,
        confidence=reading.confidence,
        chars=[char for word in reading.words for char in word.chars],
    )
