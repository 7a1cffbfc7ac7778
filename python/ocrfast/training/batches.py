"""Lines of any width, packed side by side into rows of a fixed width."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .samples import Sample

# The values of `PackedBatch.frame_kinds`. Nonzero values lie within a line. A dense frame lies
# in a run of unsupported characters, where the CTC blank is not allowed.
GAP_FRAME, LINE_FRAME, DENSE_FRAME = 0, 1, 2


class PackedBatch[Array](NamedTuple):
    """NumPy arrays or tensors, whose first axis is the row."""

    columns: Array  # uint8 (rows, frames * FRAME_WIDTH, LINE_HEIGHT)
    frame_kinds: Array  # uint8 (rows, frames)
    labels: Array  # int16 (rows, frames // 2), padded with 0
    windows: Array  # int16 (rows, frames // 2, 2), in frames of the row; padded with -1


def can_pack(sample: Sample, frames_per_row: int) -> bool:
    return sample.frame_count <= frames_per_row and len(sample.labels) <= frames_per_row // 2


def pack_samples(
    samples: Iterable[Sample], frames_per_row: int, gap_frame_count: int
) -> PackedBatch[NDArray[Any]]:
    """Packs by first fit decreasing. Every sample must satisfy `can_pack`."""
    ordered = sorted(samples, key=lambda sample: -sample.frame_count)
    rows: list[list[Sample]] = []
    free_frames = np.full(len(ordered), frames_per_row)
    free_labels = np.full(len(ordered), frames_per_row // 2)
    for sample in ordered:
        fits = (free_frames >= sample.frame_count) & (free_labels >= len(sample.labels))
        index = int(fits.argmax())
        if index == len(rows):
            rows.append([])
        rows[index].append(sample)
        free_frames[index] -= sample.frame_count + gap_frame_count
        free_labels[index] -= len(sample.labels)
    return pack_rows(rows, frames_per_row, gap_frame_count)


def pack_rows(
    rows: Sequence[Sequence[Sample]], frames_per_row: int, gap_frame_count: int
) -> PackedBatch[NDArray[Any]]:
    label_capacity = max([frames_per_row // 2, *(sum(len(s.labels) for s in row) for row in rows)])
    batch = PackedBatch[NDArray[Any]](
        np.zeros((len(rows), frames_per_row * _core.FRAME_WIDTH, _core.LINE_HEIGHT), np.uint8),
        np.full((len(rows), frames_per_row), GAP_FRAME, np.uint8),
        np.zeros((len(rows), label_capacity), np.int16),
        np.full((len(rows), label_capacity, 2), -1, np.int16),
    )
    for row, columns, frame_kinds, labels, windows in zip(rows, *batch, strict=True):
        frame = label_index = 0
        for sample in row:
            columns[frame * _core.FRAME_WIDTH :][: len(sample.columns)] = sample.columns
            line_kinds = frame_kinds[frame : frame + sample.frame_count]
            line_kinds[:] = LINE_FRAME
            for first, end in sample.dense_spans:
                line_kinds[max(first, 0) : max(end, 0)] = DENSE_FRAME
            selection = slice(label_index, label_index + len(sample.labels))
            labels[selection] = sample.labels
            windows[selection] = sample.windows.clip(0, sample.frame_count - 1) + frame
            frame, label_index = frame + sample.frame_count + gap_frame_count, selection.stop
    return batch
