"""Plots error rate against time for each set, from the scorer's output for all four engines.

python -m bench.peers.plot_scores OUTPUT_IMAGE < scores.txt
"""

import sys
from collections import defaultdict
from collections.abc import Iterable

import matplotlib.pyplot as plt

ENGINE_LABELS = {
    "ocrfast": "ocrfast",
    "tesseract": "Tesseract",
    "paddle-tiny": "PP-OCRv6 tiny",
    "paddle-small": "PP-OCRv6 small",
}


def parse_scores(lines: Iterable[str]) -> dict[str, dict[str, tuple[float, float]]]:
    """Returns (milliseconds, error in percent) by set and engine."""
    scores: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
    for fields in map(str.split, lines):
        milliseconds = float(fields[fields.index("ms") - 1])
        scores[fields[0]][fields[1]] = milliseconds, float(fields[2].rstrip("%"))
    return scores


def main() -> None:
    figure, grid = plt.subplots(3, 4, figsize=(11, 7), layout="constrained")
    for axes, (name, points) in zip(grid.flat, parse_scores(sys.stdin).items(), strict=False):
        for (engine, label), marker in zip(ENGINE_LABELS.items(), "*osD", strict=True):
            axes.plot(*points[engine], marker, markersize=14 if marker == "*" else 7, label=label)
        max_error = max(error for _, error in points.values())
        axes.set(title=name, xscale="log", ylim=(0, 1.15 * max_error))
        axes.grid(alpha=0.3)
    grid.flat[-1].axis("off")
    grid.flat[-1].legend(*grid.flat[0].get_legend_handles_labels(), loc="center", frameon=False)
    figure.supxlabel("CPU time per image, ms (logarithmic)")
    figure.supylabel("Error, %")
    figure.savefig(sys.argv[1], dpi=90)


if __name__ == "__main__":
    main()
