"""Times each matching call on small, large and adverse inputs, and its fastest peer:

python -m bench.speed.matching [index] [templates] [glyphs]

OpenBLAS does not detect every AVX-512 CPU; there, set OPENBLAS_CORETYPE=SkylakeX.
"""

import math
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import faiss
import numpy as np
from PIL import Image
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

import ocrfast
from bench.common.glyph_sets import load_mnist, load_sheffield_crops, load_sheffield_page
from bench.common.loading import get_data_path
from bench.common.tables import print_table
from bench.common.timing import measure_seconds


def measure_milliseconds(call, repeat_count=5):
    return 1e3 * measure_seconds(call, repeat_count=repeat_count, max_total_seconds=1)


def compare_with_peers(name, call, peers):
    """Returns a table row with the time of `call` and that of the fastest of `peers`."""
    own_time = measure_milliseconds(call, 3)
    peer_time, peer = min((measure_milliseconds(run, 3), peer) for peer, run in peers.items())
    return [name, own_time, peer, peer_time, f"{peer_time / own_time:.1f}"]


def iter_index_cases():
    """Yields (name, vectors, queries, k)."""
    rng = np.random.default_rng(0)

    def split_case(name, rows, count, k):
        return f"{len(rows) - count:,} x {rows.shape[1]} {name}", rows[count:], rows[:count], k

    def sample_normal(*shape):
        return rng.standard_normal(shape, np.float32)

    yield split_case("bytes", rng.integers(0, 256, (51, 7), np.uint8), 1, 1)
    yield split_case("floats", sample_normal(10_020, 33), 10_000, 1)
    yield split_case("floats", sample_normal(5001, 101), 1, 7)
    yield split_case("floats", sample_normal(20_300, 37), 300, 49)
    yield split_case("floats", sample_normal(20_100, 37), 100, 2001)
    yield split_case("floats", sample_normal(3100, 1537), 100, 3)
    yield split_case("floats", sample_normal(300_300, 3), 300, 5)
    yield split_case("bits", rng.integers(0, 2, (20_300, 255), np.uint8), 300, 5)
    yield split_case(
        "floats of mixed scales",
        sample_normal(20_300, 37) * np.logspace(0, 3, 37, dtype="f"),
        300,
        5,
    )
    yield split_case("heavy-tailed floats", np.exp(2 * sample_normal(20_300, 37)), 300, 5)
    name, vectors, queries, k = split_case("floats, sorted", sample_normal(50_300, 5), 300, 5)
    yield name, vectors[vectors[:, 0].argsort()], queries, k
    name, vectors, queries, k = split_case(
        "floats, out-of-range queries", sample_normal(20_300, 37), 300, 5
    )
    yield name, vectors, queries + 10, k


def time_index():
    rows = []
    for name, vectors, queries, k in iter_index_cases():
        flat = faiss.IndexFlatL2(vectors.shape[1])
        flat.add(vectors.astype(np.float32))
        peers = {"FAISS flat": partial(flat.search, queries.astype(np.float32), k)}
        if vectors.shape[1] <= 10:
            peers["SciPy KDTree"] = partial(KDTree(vectors).query, queries, k)
        row = compare_with_peers(name, partial(ocrfast.Index(vectors).search, queries, k), peers)
        build = measure_milliseconds(partial(ocrfast.Index, vectors), 2)
        rows.append([row[0], f"{len(queries):,}", k, *row[1:], build])
    print_table(["Vectors", "Queries", "k", "ms", "Peer", "ms", "Ratio", "Building, ms"], rows)


def locate_with_opencv(image, template, mask=None):
    def load_gray(pixels):
        if isinstance(pixels, Path):
            return cv2.imread(str(pixels), cv2.IMREAD_GRAYSCALE)
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels

    return cv2.minMaxLoc(
        cv2.matchTemplate(load_gray(image), load_gray(template), cv2.TM_SQDIFF, mask=mask)
    )


def iter_template_cases(directory):
    """Yields (name, positional arguments, keyword arguments)."""
    paths = sorted(get_data_path("ui-screens").glob("*.png"))
    path = next(path for path in paths if Image.open(path).size == (1920, 1080))
    color = np.array(Image.open(path).convert("RGB"))
    gray = cv2.cvtColor(color, cv2.COLOR_RGB2GRAY)
    edges = np.argwhere(np.diff(gray[100:500, 100:1000].astype(int)) > 40)
    top, left = edges[len(edges) // 2] + 97

    def crop_template(image, width, height):
        return image, image[top : top + height, left : left + width]

    yield "64x48, 9x7", (crop_template(gray, 64, 48)[1].copy(), crop_template(gray, 9, 7)[1]), {}
    yield (
        "301x203, 33x31",
        (crop_template(gray, 301, 203)[1].copy(), crop_template(gray, 33, 31)[1]),
        {},
    )
    yield (
        "301x203, 299x200",
        (crop_template(gray, 301, 203)[1].copy(), crop_template(gray, 299, 200)[1]),
        {},
    )
    yield "Screen, 45x23", crop_template(gray, 45, 23), {}
    yield "Screen, 601x403", crop_template(gray, 601, 403), {}
    yield "Screen, 301x3", crop_template(gray, 301, 3), {}
    yield "4K screen, 45x23", crop_template(np.tile(gray, (2, 2)), 45, 23), {}
    yield "RGB screen, 45x23", crop_template(color, 45, 23), {}
    yield "RGBA screen, 45x23", crop_template(cv2.cvtColor(color, cv2.COLOR_RGB2RGBA), 45, 23), {}
    yield "One channel of a screen, 45x23", crop_template(color[:, :, 1], 45, 23), {}
    yield "Float screen, 7x5", crop_template(gray / np.float32(255), 7, 5), {"count": 1}
    yield "Float screen, 45x23", crop_template(gray / np.float32(255), 45, 23), {}
    yield "Float RGB screen, 45x23", crop_template(color / np.float32(255), 45, 23), {}
    yield "Screen, 45x23 masked", (*crop_template(gray, 45, 23), np.tri(23, 45, 9, np.uint8)), {}
    Image.fromarray(crop_template(color, 45, 23)[1]).save(directory / "template.png")
    yield "PNG files, 45x23", (path, directory / "template.png"), {}
    absent = np.random.default_rng(0).integers(200, 256, (60, 90), np.uint8)
    blank = np.full_like(gray, 230)
    yield "Blank screen, best match of 90x60", (blank, absent), {"max_error": math.inf, "count": 1}


def time_templates():
    with tempfile.TemporaryDirectory() as directory:
        rows = [
            compare_with_peers(
                name,
                partial(ocrfast.locate, *arguments, **keywords),
                {"OpenCV": partial(locate_with_opencv, *arguments)},
            )
            for name, arguments, keywords in iter_template_cases(Path(directory))
        ]
    print_table(["locate", "ms", "Peer", "ms", "Ratio"], rows)


def time_glyphs():
    digits, labels = load_mnist("t10k")
    crops, char_labels = load_sheffield_crops("train", range(1, 10))
    page, boxes, _ = load_sheffield_page("dev", 2)
    page_crops, _ = load_sheffield_crops("dev", [2])
    sheet = digits[:4800].reshape(80, 60, 28, 28).swapaxes(1, 2).reshape(2240, 1680)
    digit_classifier = ocrfast.GlyphClassifier().fit(digits[:8000], labels[:8000])
    print_classifier = ocrfast.GlyphClassifier().fit(crops, char_labels)
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory) / "print.glyphs"
        calls = {
            "find_glyphs, one digit": lambda: ocrfast.find_glyphs(digits[0]),
            "find_glyphs, 4,800 digits at 1680x2240": lambda: ocrfast.find_glyphs(sheet),
            "find_glyphs, a page of print": lambda: ocrfast.find_glyphs(page),
            "fit, 30 digits": lambda: ocrfast.GlyphClassifier().fit(digits[:30], labels[:30]),
            "fit, 8,000 digits": lambda: ocrfast.GlyphClassifier().fit(
                digits[:8000], labels[:8000]
            ),
            "fit, 100 characters": lambda: ocrfast.GlyphClassifier().fit(
                crops[:100], char_labels[:100]
            ),
            "fit, 14,395 characters": lambda: ocrfast.GlyphClassifier().fit(crops, char_labels),
            "predict, one digit": lambda: digit_classifier.predict(digits[-1:]),
            "predict, 2,000 digits": lambda: digit_classifier.predict(digits[8000:]),
            "predict, one character": lambda: print_classifier.predict(page_crops[:1]),
            f"predict, {len(page_crops):,} characters": lambda: print_classifier.predict(
                page_crops
            ),
            "read, 5 boxes": lambda: print_classifier.read(page, boxes[:5]).text,
            f"read, {len(boxes):,} boxes": lambda: print_classifier.read(page, boxes).text,
            "save, 14,395 characters": lambda: print_classifier.save(file),
            "load, 14,395 characters": lambda: ocrfast.GlyphClassifier.load(file),
        }
        print_table(
            ["Call", "ms"], [[name, measure_milliseconds(run, 3)] for name, run in calls.items()]
        )


if __name__ == "__main__":
    parts = {"index": time_index, "templates": time_templates, "glyphs": time_glyphs}
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for part in sys.argv[1:] or parts:
            parts[part]()
