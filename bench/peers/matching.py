"""Index, match_template and locate compared with other libraries, on one thread:

python -m bench.peers.matching [index] [templates]

OpenBLAS does not detect every AVX-512 CPU; there, set OPENBLAS_CORETYPE=SkylakeX.
"""

import sys
from functools import partial

import cv2
import faiss
import numkong
import numpy as np
import simsimd
from PIL import Image
from threadpoolctl import threadpool_info, threadpool_limits

import ocrfast
from bench.common.glyph_sets import load_mnist, load_sheffield_crops
from bench.common.loading import get_data_path
from bench.common.tables import print_table
from bench.common.timing import measure_seconds
from ocrfast.matching.crops import Crops
from ocrfast.matching.store import GlyphStore

K = 5


def measure_milliseconds(call, repeat_count=5):
    return 1e3 * measure_seconds(call, repeat_count=repeat_count, max_total_seconds=1)


def find_top_k(distances):
    return np.argpartition(np.asarray(distances), K, axis=1)[:, :K]


def build_searches(vectors):
    """Returns each engine's batch search function. All preparation happens here, untimed."""
    floats = vectors.astype(np.float32)
    flat = faiss.IndexFlatL2(vectors.shape[1])
    flat.add(floats)
    packed, half_squared_norms = numkong.dots_pack(vectors), (floats**2).sum(axis=1) / 2
    index = ocrfast.Index(vectors)

    def search_by_product(queries):
        scores = queries.astype(np.float32) @ floats.T
        return find_top_k(np.subtract(half_squared_norms, scores, out=scores))

    def split_into_blocks(search):
        # Blocks keep a peer's distances in the cache until its top k are taken.
        return lambda queries: [search(queries[i : i + 128]) for i in range(0, len(queries), 128)]

    return {
        "ocrfast": lambda queries: index.search(queries, K),
        "FAISS flat": lambda queries: flat.search(queries.astype(np.float32), K),
        "NumKong": split_into_blocks(
            lambda queries: find_top_k(numkong.euclideans_packed(queries, packed))
        ),
        "SimSIMD": split_into_blocks(
            lambda queries: find_top_k(simsimd.cdist(queries, vectors, "sqeuclidean"))
        ),
        "NumPy": split_into_blocks(search_by_product),
    }


def iter_index_cases():
    rng = np.random.default_rng(0)
    digits, queries = (
        load_mnist("train")[0].reshape(-1, 784),
        load_mnist("t10k")[0].reshape(-1, 784)[:1000],
    )
    yield "MNIST, 1,000 queries", digits, [queries]
    yield "MNIST, one query", digits, queries[:20, None]
    yield (
        "60,000 x 784 random bytes, 1,000 queries",
        rng.integers(0, 256, digits.shape, np.uint8),
        [queries],
    )
    crops, labels = load_sheffield_crops("train", range(1, 10))
    parameters = ocrfast.GlyphClassifier("pca", 10).get_params()
    class_indices = np.unique(labels, return_inverse=True)[1]
    store = GlyphStore(parameters, Crops.from_images(crops), class_indices)
    features = store.compute_features(np.arange(len(labels)))
    noisy_features = features[:2300] + rng.normal(0, 0.2, (2300, 10)).astype(np.float32)
    yield "14,395 x 10 glyph features, 2,300 queries", features, [noisy_features]
    normal = rng.standard_normal((16695, 10), np.float32)
    yield "14,395 x 10 normal floats, 2,300 queries", normal[2300:], [normal[:2300]]


def compare_index():
    rows = []
    for name, vectors, batches in iter_index_cases():
        engines = build_searches(vectors)
        times = [
            measure_milliseconds(lambda run=run, batches=batches: list(map(run, batches)), 3)
            / len(batches)
            for run in engines.values()
        ]
        build = measure_milliseconds(partial(ocrfast.Index, vectors), 2)
        rows.append([name, *times, f"{min(times[1:]) / times[0]:.1f}", build])
    print("BLAS:", [(pool["version"], pool.get("architecture")) for pool in threadpool_info()])
    print_table(
        ["Milliseconds", *engines, "Speedup over the fastest peer", "Building the Index"], rows
    )


def compare_templates():
    screens = [Image.open(path) for path in sorted(get_data_path("ui-screens").glob("*.png"))]
    screens = [np.array(screen.convert("L")) for screen in screens if screen.size == (1920, 1080)]
    rng, rows = np.random.default_rng(0), []
    for width, height in ((12, 16), (96, 24), (128, 128)):
        times = []
        for screen in screens:
            # Around an edge, as a user would crop a template.
            edges = np.argwhere(np.diff(screen[64:-64, 64:-64].astype(int)) > 40)
            y, x = rng.choice(edges) + 64 - (height // 2, width // 2)
            template = screen[y : y + height, x : x + width].copy()
            peer = partial(cv2.matchTemplate, screen, template, cv2.TM_SQDIFF)
            runs = (
                partial(ocrfast.match_template, screen, template),
                peer,
                partial(ocrfast.locate, screen, template),
                lambda peer=peer: cv2.minMaxLoc(peer()),
            )
            times.append([measure_milliseconds(run) for run in runs])
        ratios = np.array(times)[:, 1::2] / np.array(times)[:, ::2]
        ratio_cells = [f"{np.median(ratio):.1f} ({ratio.min():.1f})" for ratio in ratios.T]
        medians = np.median(times, axis=0).tolist()
        rows.append(
            [f"{width}x{height}", *medians[:2], ratio_cells[0], *medians[2:], ratio_cells[1]]
        )
    print(f"Medians over {len(screens)} screenshots; the worst ratio is in brackets.")
    print_table(
        [
            "Milliseconds",
            "match_template",
            "OpenCV",
            "Ratio",
            "locate",
            "OpenCV with minMaxLoc",
            "Ratio",
        ],
        rows,
    )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for part in sys.argv[1:] or ["index", "templates"]:
            {"index": compare_index, "templates": compare_templates}[part]()
