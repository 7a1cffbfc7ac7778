"""Loaders of the glyph data sets: MNIST, USPS and the Sheffield pages."""

from pathlib import Path

import numpy as np
from PIL import Image

from bench.common.loading import get_data_path
from ocrfast.training.synthesis.mnist import read_mnist


def load_mnist(part):
    return read_mnist(get_data_path("mnist"), part)


def load_usps():
    with np.load(get_data_path("usps", "usps_test.npz")) as arrays:
        return arrays["images"], arrays["labels"]


def load_sheffield_page(part, number):
    """Returns the pixels, the boxes and their labels. In the files, y increases upward."""
    stem = get_data_path("sheffield", part, f"page.{number}")
    page = np.array(Image.open(f"{stem}.png"))
    left, y_min, right, y_max = np.loadtxt(f"{stem}.bb.csv", int, delimiter=",", usecols=range(4)).T
    boxes = np.stack([left, len(page) - y_max, right, len(page) - y_min], axis=1)
    return page, boxes, Path(f"{stem}.label.txt").read_text("utf-8").split()


def load_sheffield_crops(part, numbers):
    crops, labels = [], []
    for number in numbers:
        page, boxes, names = load_sheffield_page(part, number)
        crops += [page[top:bottom, left:right] for left, top, right, bottom in boxes]
        labels += names
    return crops, labels
