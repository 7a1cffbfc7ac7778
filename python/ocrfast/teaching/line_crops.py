"""Crops the lines of an image, and pairs them with the lines of a transcript."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .. import _core
from ..elements import Box
from ..errors import OcrError
from ..images import Pixels
from ..sequence_diff import compute_similarity

_MIN_SIMILARITY = 0.4  # Between a transcript and the recognized text of its line.
_SHORTLIST_SIZE = 5  # The lines with the most shared trigrams, which are compared first.
_MAX_TEXT_HEIGHT = 150  # In pixels, for a single line that is not long.


class LineCrop(NamedTuple):
    pixels: Pixels  # Grayscale and upright.
    box: Box


def crop_lines(native: _core.Model, pixels: Pixels, single_line: bool) -> list[LineCrop]:
    """Returns the lines in reading order or, with `single_line`, the whole image."""
    crops = [_core.crop_single_line(pixels)] if single_line else _core.crop_lines(native, pixels)
    return [LineCrop(crop.copy_pixels(), crop.box) for crop in crops]


def is_single_line(pixels: Pixels) -> bool:
    """Decides from the edge profile alone, since the model may not read the typeface yet."""
    metrics = _core.LineImage(pixels).measure_line()
    if metrics is None:
        return True
    (height, width), text_height = pixels.shape[:2], metrics.baseline - metrics.top
    is_long = width > 3 * height
    # A figure or a table also forms one band of rows with dense edges, but much taller than text.
    if height >= 4 * text_height or (text_height > _MAX_TEXT_HEIGHT and not is_long):
        return False
    # A line cropped from tightly spaced text is centered between fragments of two others.
    is_centered = abs((metrics.top + metrics.baseline) / height - 1) < 0.25
    return metrics.edge_energy_fraction > (0.42 if is_long and is_centered else 0.55)


def pair_lines(
    native: _core.Model, pages: Sequence[Pixels], texts: Sequence[str]
) -> list[tuple[Pixels, str]]:
    """Pairs each of `texts` with the pixels of its line. Lines may be left untranscribed."""

    def crop_pages(single_line: bool) -> list[Pixels]:
        return [crop.pixels for page in pages for crop in crop_lines(native, page, single_line)]

    if len(pages) == len(texts) == 1:
        crops = crop_pages(is_single_line(pages[0])) or crop_pages(single_line=True)
    else:
        crops = crop_pages(single_line=False)
    if len(crops) != len(texts):
        recognized = [_core.recognize_greedily(native, crop) for crop in crops]
        crops = [crops[index] for index in match_transcripts(texts, recognized)]
    return list(zip(crops, texts, strict=True))


def match_transcripts(texts: Sequence[str], recognized: Sequence[str]) -> list[int]:
    """Returns, for each text, the index of the first most similar unused recognized line."""
    indices_by_trigram: dict[str, set[int]] = defaultdict(set)
    for index, line in enumerate(recognized):
        for trigram in _list_trigrams(line):
            indices_by_trigram[trigram].add(index)
    unused = set(range(len(recognized)))

    def build_shortlist(text: str) -> list[int]:
        shared_counts: Counter[int] = Counter()
        for trigram in _list_trigrams(text):
            shared_counts.update(indices_by_trigram[trigram] & unused)
        return heapq.nlargest(
            _SHORTLIST_SIZE,
            sorted(shared_counts),
            lambda index: shared_counts[index] / (len(text) + len(recognized[index])),
        )

    def find_most_similar(text: str, indices: Iterable[int]) -> int | None:
        similarities = {i: compute_similarity(recognized[i], text) for i in sorted(indices)}
        similar = (i for i, similarity in similarities.items() if similarity >= _MIN_SIMILARITY)
        return max(similar, key=similarities.__getitem__, default=None)

    matches = []
    for line_number, text in enumerate(texts, start=1):
        match = find_most_similar(text, build_shortlist(text))
        if match is None and (match := find_most_similar(text, unused)) is None:
            raise OcrError(
                f"line {line_number} of the transcript, {text!r}, matches none of the "
                f"{len(recognized)} lines found in the image"
            )
        matches.append(match)
        unused.remove(match)
    return matches


def _list_trigrams(text: str) -> set[str]:
    return {f" {text} "[start : start + 3] for start in range(len(text))}
