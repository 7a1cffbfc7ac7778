"""Error rate and CPU time of OCR engines on the labeled image sets, side by side.

    python -m bench.accuracy.score flat camera --engines ocrfast,tesseract
    python -m bench.accuracy.score lines books --worst 10 --options '{"correct": false}'

Needs OCRFAST_DATA. bench/README.md lists the sets and the packages that other engines need.
"""

import argparse
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.accuracy.data_sets import DATA_SETS, GROUPS, list_samples, load_image
from bench.common.timing import time_call
from bench.peers.engines import ENGINE_FACTORIES, TESSERACT_LANGUAGES, Engine, Task


class ImageScore(NamedTuple):
    errors: int
    total: int
    seconds: float
    file_name: str


def get_tesseract_language(set_name: str, path: Path) -> str:
    if set_name not in GROUPS["scripts"]:
        return "eng"
    if set_name.startswith("vertical"):
        return "jpn_vert"
    return TESSERACT_LANGUAGES[path.name.split("-")[1]]


def score_set(
    name: str, engines: Mapping[str, Engine], step: int = 1
) -> dict[str, list[ImageScore]]:
    """Runs the engines in turn on each image, so that drift in CPU speed affects all equally."""
    data_set = DATA_SETS[name]
    if data_set.output == "tables":  # The other engines have no table output.
        engines = {key: engine for key, engine in engines.items() if key == "ocrfast"}
    scores: dict[str, list[ImageScore]] = {engine_name: [] for engine_name in engines}
    for index, sample in enumerate(list_samples(name)[::step]):
        image = load_image(sample.path)
        task = Task(
            data_set.single_line, get_tesseract_language(name, sample.path), data_set.output
        )
        for engine_name, prepare_call in engines.items():
            if index == 0:  # Warm up, which loads the engine's models.
                prepare_call(image if task.single_line else image.resize((96, 32)), task)()
            text, seconds = time_call(prepare_call(image, task))
            errors, total = sample.metric(text, sample.truth)
            scores[engine_name].append(ImageScore(errors, total, seconds, sample.path.name))
    return scores


def compute_error_percent(scores: list[ImageScore]) -> float:
    return 100 * sum(score.errors for score in scores) / sum(score.total for score in scores)


def format_scores(set_name: str, engine_name: str, scores: list[ImageScore]) -> str:
    """Returns one line of the report, which `bench.peers.plot_scores` parses."""
    metric_name = DATA_SETS[set_name].metric.__name__.removeprefix("count_").replace("_", " ")
    milliseconds = [1000 * score.seconds for score in scores]
    tail_ratio = np.percentile(milliseconds, 99) / np.median(milliseconds)
    return (
        f"{set_name:15} {engine_name:13} {compute_error_percent(scores):6.2f}% {metric_name:17} "
        f"{np.mean(milliseconds):9.3f} ms   p99/median {tail_ratio:.1f}"
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "sets", nargs="*", choices=[*GROUPS, *DATA_SETS], metavar="SET", help="one of %(choices)s"
    )
    parser.add_argument("--engines", default="ocrfast", help=",".join(ENGINE_FACTORIES))
    parser.add_argument("--step", type=int, default=1, help="score every STEP-th image")
    parser.add_argument("--worst", type=int, default=0, help="list the images with most errors")
    parser.add_argument(
        "--options", type=json.loads, default={}, help="JSON keywords for ocrfast.recognize"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.engines.split(",")) - ENGINE_FACTORIES.keys():
        parser.error(f"--engines has {min(unknown)!r}, expected {', '.join(ENGINE_FACTORIES)}")
    if arguments.step < 1:
        parser.error(f"--step must be at least 1, not {arguments.step}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    engines = {
        name: ENGINE_FACTORIES[name](**(arguments.options if name == "ocrfast" else {}))
        for name in arguments.engines.split(",")
    }
    for requested in arguments.sets or ["flat"]:
        for set_name in GROUPS.get(requested, [requested]):
            for engine_name, scores in score_set(set_name, engines, arguments.step).items():
                print(format_scores(set_name, engine_name, scores), flush=True)
                for score in sorted(scores, reverse=True)[: arguments.worst]:
                    print(f"{score.errors:16} {score.file_name}")


if __name__ == "__main__":
    main()
