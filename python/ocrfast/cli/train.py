"""Renders text, trains an encoder or the detector, quantizes it and writes a model file.

Requires the `train` extra. Run it again with the same options to resume an interrupted run.

example:
  ocrfast train print --data DATA --checkpoints run -o print.safetensors
"""

import argparse
import dataclasses
import random
from pathlib import Path

from ..model import Model
from ..model_file import save_file
lazy from ..training.calibrate import calibrate_model
lazy from ..training.detector.trainer import DetectorSchedule, train_detector
lazy from ..training.recipes import RECIPE_BUILDERS, train_encoder
lazy from ..training.synthesis.resources import Resources
lazy from ..training.trainer import RunOptions

# Options that override the fields of the recipe's `Schedule`.
_SCHEDULE_OPTIONS = (
    ("--rounds", "round_count", int, "the number of rounds"),
    ("--steps-per-round", "steps_per_round", int, "optimizer steps for each set of new lines"),
    ("--batch-rows", "rows_per_step", int, "rows of 256 frames in a batch"),
    ("--replay-rounds", "replay_round_count", int, "the number of recent rounds to train on"),
    ("--learning-rate", "learning_rate", float, "the peak learning rate"),
    ("--seconds", "max_seconds", float, "fit the schedule into this time"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", choices=["print", "cjk", "handwritten-digits", "detector"])
    parser.add_argument(
        "--data",
        type=Path,
        required=True,
        help="the directory with prose/, prose-world/, train-real/ and mnist/",
    )
    parser.add_argument(
        "--packages",
        type=Path,
        default=Path("/"),
        help="the root under which the Debian packages are installed or unpacked (default: /)",
    )
    parser.add_argument("--checkpoints", type=Path, required=True, help="the working directory")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the model file to write")
    parser.add_argument("--initial", help="a shipped model or a model file to start from")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cpu", help="cpu (default) or cuda")
    parser.add_argument("--workers", type=int, default=0, help="rendering processes (default: 0)")
    for flag, name, value_type, description in _SCHEDULE_OPTIONS:
        parser.add_argument(flag, dest=name, type=value_type, metavar="N", help=description)


def run(options: argparse.Namespace) -> int:
    resources = Resources(options.data, options.packages)
    run_options = RunOptions(options.checkpoints, options.seed, options.device, options.workers)
    values = {name: getattr(options, name) for _, name, _, _ in _SCHEDULE_OPTIONS}
    overrides = {name: value for name, value in values.items() if value is not None}
    if options.recipe == "detector":
        if options.initial or overrides.keys() - {"learning_rate", "max_seconds"}:
            raise ValueError("the detector recipe takes only --learning-rate and --seconds")
        content = train_detector(resources, run_options, DetectorSchedule(**overrides))
        save_file(options.output, "Detector", *content)
        return 0
    recipe = RECIPE_BUILDERS[options.recipe](resources)
    recipe = dataclasses.replace(recipe, schedule=dataclasses.replace(recipe.schedule, **overrides))
    initial = Model.load(options.initial).serialize() if options.initial else None
    model = Model(*train_encoder(recipe, run_options, initial))
    if recipe.create_held_out_renderer:
        rng = random.Random(f"{options.seed} confidence")
        model = calibrate_model(model, recipe.create_held_out_renderer()(rng))
    model.save(options.output)
    return 0
