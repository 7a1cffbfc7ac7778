"""Finds the foreground of a line for which no character was recognized."""

from collections.abc import Sequence

import numpy as np

from .. import _core
from ..elements import Box
from ..images import Pixels

# In text heights, from the top of the tall letters to the baseline.
_BOX_MARGIN = 0.08  # Columns this close to a character's box belong to it.
_MIN_AREA = 0.03  # Squared. A period has about 0.02, and an i 0.08.
_MIN_COLUMN_HEIGHT = 0.04


def find_unread_spans(pixels: Pixels, char_boxes: Sequence[Box]) -> list[tuple[int, int]]:
    """Returns the (left, right) of each run of foreground columns outside `char_boxes`.

    `pixels` is a grayscale image of one line. Only the rows of its text count, so fragments of
    adjacent lines and underlines do not.
    """
    metrics = _core.LineImage(pixels).measure_line()
    if metrics is None:
        return []
    height = metrics.baseline - metrics.top
    rows = pixels[max(round(metrics.top), 0) : max(round(metrics.baseline), 0)]
    if not rows.size:
        return []
    intensities = rows if metrics.is_light_on_dark else 255 - rows
    background, foreground = np.quantile(intensities, [0.3, 0.99])
    counts = (intensities > (background + foreground) / 2).sum(axis=0)
    is_unread, margin = counts > _MIN_COLUMN_HEIGHT * height, round(_BOX_MARGIN * height)
    for left, _, right, _ in char_boxes:
        is_unread[max(left - margin, 0) : right + margin] = False
    edges = np.flatnonzero(np.diff(is_unread, prepend=False, append=False)).reshape(-1, 2)
    return [
        (left, right)
        for left, right in edges.tolist()
        if counts[left:right].sum() >= _MIN_AREA * height**2
    ]
