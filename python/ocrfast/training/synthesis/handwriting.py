"""Handwritten characters as pen paths, traced from MNIST images or generated from splines.

A path is a dense array of points (x, y). A digit spans y from 0 to about 1.
"""

import functools
import math
import random

import cv2
import numpy as np
from numpy.typing import NDArray

from .rendered_line import Bytes

type Points = NDArray[np.float64]

# Forms that are common outside North America and rare in MNIST, and punctuation. "|" separates
# strokes. A stroke is a spline through its points, whose x and y are in tenths of a digit's height.
_FORMS = {
    "0": ["4 0, 1 2, 0 7, 3 10, 6 7, 6 2, 3 0, 1 2", "3 1, 0 5, 2 10, 6 8, 6 2, 3 1, 4 3, 8 1"],
    "1": [
        "0 4, 2.3 2.3, 4 0 | 4 0, 4 10",
        "0 8, 3 4, 5 0 | 5 0, 5 5, 5.4 10",
        "0 2.5, 2.5 0 | 2.5 0, 2.5 10 | 0 10, 5.5 10",
        "0 5, 2.5 3, 4 0 | 4 0, 3.4 7, 4 10, 5.5 9",
    ],
    "2": [
        "1 3, 3 0, 6 1.5, 4.5 6.5, 1.5 10, 0 9, 2 8, 5 10, 8 9",
        "3 4, 1 3, 3 0, 6 2, 4 7, 0 10 | 0 10, 3 8.8, 7 10",
        "0 0.5, 6 0 | 6 0, 0 10 | 0 10, 7 9.6",
    ],
    "3": [
        "0 0, 6 0 | 6 0, 2 4 | 2 4, 6 5.5, 5 9, 0 9.6",
        "1 1, 4 0, 5 2, 2 4.5 | 2 4.5, 5 6, 4 9, 0 10",
    ],
    "4": [
        "3 0, 0 6.5 | 0 6.5, 7 6.5 | 4.7 4, 4.5 10",
        "4 0, 2 4, 0 7 | 0 7, 3 6.8, 5.5 5 | 5.5 5, 4.8 10",
        "5 10, 5 0 | 5 0, 0 6.5 | 0 6.5, 7 6.5",
    ],
    "5": [
        "6.5 0, 2 0.5, 1 3, 5 5, 5.5 8.5, 0 10",
        "2 0, 1 4.5 | 1 4.5, 5 5, 5 9, 0 9.5 | 2.8 0.4, 8 -0.5",
    ],
    "6": ["6 0, 2 2, 0 7, 2.5 10, 6 8, 5 5.5, 2 6.5, 1 9", "3 0, 0.5 5, 1 9.5, 5 9, 5 6, 0 7.5"],
    "7": [
        "0 0.3, 6 0 | 6 0, 3 10 | 1.3 5.2, 7.5 4.8",
        "0 2.5, 0.5 0 | 0.5 0, 3 0.8, 6 0 | 6 0, 4 10 | 2 5.5, 8 5",
        "0 1, 3 0, 5 0.8, 4.6 5, 4 10 | 0.5 5.6, 8 4.6",
        "0 2, 4.5 0 | 4.5 0, 4.5 10 | 1 6, 8 5",
    ],
    "8": [
        "5 1, 3 0, 1 2, 5 7, 3 10, 0.5 8, 4 3.5, 7 0.5",
        "3 4.5, 1 2, 3 0, 5 2, 3 4.5 | 3 4.5, 0.3 7, 3 10, 5.7 7, 3 4.5",
    ],
    "9": [
        "6 1.5, 3 0, 0.5 2.5, 2.5 5, 6 2 | 6 2, 5.7 7, 3.5 10, 0 9",
        "5 4, 1.5 4.3, 0.7 1.5, 4 0, 6 2.5, 5 7, 2 10",
        "3 10, 2.3 5, 0.3 2.5, 2.5 0, 5.5 1.5, 4.5 4, 1 4.5",
    ],
    ",": ["1.2 8.7, 1 10.4, 0 12", "1.4 9, 0 12.3", "0.5 9.3, 1.3 9.3, 1 11, 0 12"],
    "-": ["0 5, 2.5 5, 5 5"],
}

# Guo-Hall thinning (1989) uses lookup tables, indexed by the bits of a pixel's eight neighbors.
_NEIGHBOR_BITS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)


@functools.cache
def _build_thinning_table(is_odd_step: bool) -> Bytes:
    n, ne, e, se, s, sw, w, nw = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(bool)
    crossings = np.sum([~n & (ne | e), ~e & (se | s), ~s & (sw | w), ~w & (nw | n)], axis=0)
    first = np.sum([nw | n, ne | e, se | s, sw | w], axis=0)
    second = np.sum([n | ne, e | se, s | sw, w | nw], axis=0)
    is_protected = (n | ne | ~se) & e if is_odd_step else (s | sw | ~nw) & w
    removed = (crossings == 1) & np.isin(np.minimum(first, second), (2, 3)) & ~is_protected
    return np.asarray(~removed, np.uint8)


def trace_skeleton(image: Bytes) -> Points | None:
    """Returns an MNIST digit's skeleton, or None if thick strokes have closed its loops."""
    enlarged = cv2.resize(image, (56, 56), interpolation=cv2.INTER_CUBIC)
    foreground = (enlarged > 0.45 * enlarged.max()).astype(np.uint8)
    if cv2.distanceTransform(foreground, cv2.DIST_L2, 3).max() > 5.2:
        return None
    for step in range(10):
        neighborhoods = np.asarray(cv2.filter2D(foreground, -1, _NEIGHBOR_BITS), np.uint8)
        foreground &= _build_thinning_table(step % 2 == 1)[neighborhoods]
    points = np.argwhere(foreground)[:, ::-1] / 34
    return points - points.min(axis=0) if len(points) > 20 else None


def sample_spline_form(character: str, rng: random.Random) -> Points:
    """Returns a perturbed form of a character. Strokes that share a point stay connected."""
    moved: dict[str, tuple[float, ...]] = {}
    sigma = 0.2 if character in ",-" else 0.45
    strokes = []
    for stroke in rng.choice(_FORMS[character]).split(" | "):
        for knot in stroke.split(", "):
            moved.setdefault(knot, tuple(rng.gauss(float(x), sigma) / 10 for x in knot.split()))
        strokes.append(interpolate_spline(np.array([moved[knot] for knot in stroke.split(", ")])))
    return np.vstack(strokes)


def interpolate_spline(knots: Points) -> Points:
    return np.asarray(_compute_spline_weights(len(knots)) @ knots)


@functools.cache
def _compute_spline_weights(knot_count: int) -> Points:
    """Returns the weight of each knot in each point of a Catmull-Rom spline."""
    t = np.linspace(0, 1, 48)[:, None]
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    ends = np.eye(knot_count)[[0, *range(knot_count), knot_count - 1]]
    return np.vstack([t ** np.arange(4) @ basis @ ends[i : i + 4] for i in range(knot_count - 1)])


def warp_path(points: Points, rng: random.Random, amplitude: float) -> Points:
    """Displaces a path by a smooth wave."""
    waves = np.array([rng.gauss(0, 3.5) for _ in range(4)]).reshape(2, 2)
    phases = rng.uniform(0, math.tau), rng.uniform(0, math.tau)
    return np.asarray(points + amplitude * np.sin(points @ waves + phases))
