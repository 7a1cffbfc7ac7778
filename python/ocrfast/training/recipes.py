"""The definition of each shipped model, and the steps from a recipe to a model file."""

import dataclasses
import functools
from collections.abc import Callable
from dataclasses import dataclass, field

import torch

from ..encoder import Layer
from ..model_file import Arrays, Header
from .alphabets import CJK_ALPHABET, HOMOGLYPHS, PRINT_ALPHABET
from .network import Network, build_layers, compute_gap_frame_count
from .quantization import load_quantized, quantize_network
from .replay import SampleSource
from .samples import LineGeometry
from .synthesis.digit_lines import DIGITS_ALPHABET, DigitLineRenderer
from .synthesis.print_lines import CJK_MIXTURE, PRINT_MIXTURE, Mixture, PrintLineRenderer
from .synthesis.rendered_line import LineRenderer
from .synthesis.resources import Resources
from .trainer import RunOptions, Schedule, Trainer

_RANGE_BATCH_COUNT, _LINES_PER_RANGE_BATCH = 16, 64


@dataclass(frozen=True)
class Recipe:
    alphabet: str
    layers: list[Layer]
    create_renderer: Callable[[], LineRenderer]
    schedule: Schedule
    geometry: LineGeometry = field(default_factory=LineGeometry)
    header_entries: Header = field(default_factory=dict)
    # Renders the held-out fonts, on which the confidences are calibrated.
    create_held_out_renderer: Callable[[], LineRenderer] | None = None

    def create_sample_source(self) -> SampleSource:
        gap_frame_count = compute_gap_frame_count(self.layers)
        return SampleSource(self.create_renderer, self.alphabet, self.geometry, gap_frame_count)


def _build_font_recipe(
    resources: Resources,
    mixture: Mixture,
    alphabet: str,
    layers: list[Layer],
    geometry: LineGeometry,
) -> Recipe:
    create_renderer = functools.partial(PrintLineRenderer, resources, mixture)
    return Recipe(
        alphabet,
        layers,
        create_renderer,
        Schedule(round_count=1000),
        geometry,
        {"homoglyphs": HOMOGLYPHS, "line_geometry": dataclasses.asdict(geometry)},
        functools.partial(create_renderer, is_held_out=True),
    )


def build_print_recipe(resources: Resources) -> Recipe:
    layers = build_layers((16, 32, 64), 128, dilations=(1, 2, 4, 8, 1), embedding_size=64)
    return _build_font_recipe(resources, PRINT_MIXTURE, PRINT_ALPHABET, layers, LineGeometry())


def build_cjk_recipe(resources: Resources) -> Recipe:
    layers = build_layers((32, 64, 96, 96), 256, dilations=(1, 2, 4, 6, 1), embedding_size=96)
    geometry = LineGeometry(top_row=3, baseline_row=25.5, x_scale=0.85)
    return _build_font_recipe(resources, CJK_MIXTURE, CJK_ALPHABET, layers, geometry)


def _create_digit_renderer(resources: Resources) -> LineRenderer:
    english = dataclasses.replace(PRINT_MIXTURE, scripts={"ascii": 1})
    return DigitLineRenderer(
        resources.data_directory / "mnist", PrintLineRenderer(resources, english)
    )


def build_digits_recipe(resources: Resources) -> Recipe:
    return Recipe(
        DIGITS_ALPHABET,
        build_layers((16, 32, 64), 128, dilations=(1, 2), embedding_size=32),
        functools.partial(_create_digit_renderer, resources),
        Schedule(round_count=54, lines_per_round=16000),
        header_entries={"handwritten": True},
    )


RECIPE_BUILDERS = {
    "print": build_print_recipe,
    "cjk": build_cjk_recipe,
    "handwritten-digits": build_digits_recipe,
}


def train_encoder(
    recipe: Recipe, options: RunOptions, initial: tuple[Header, Arrays] | None = None
) -> tuple[Header, Arrays]:
    """Returns the content of an uncalibrated model file.

    Args:
        initial: A model file to start from. It needs the recipe's layers, but not its alphabet.
    """
    torch.manual_seed(options.seed)
    network = Network(recipe.layers, len(recipe.alphabet) + 1)
    if initial:
        load_quantized(network, recipe.alphabet, initial[1], initial[0]["alphabet"])
    source = recipe.create_sample_source()
    network = Trainer(network, source, recipe.schedule, options).run()
    batches = [
        source.render_shard(f"{options.seed} range {index}", _LINES_PER_RANGE_BATCH)
        for index in range(_RANGE_BATCH_COUNT)
    ]
    header = {"alphabet": recipe.alphabet, "layers": [layer._asdict() for layer in recipe.layers]}
    return header | recipe.header_entries, quantize_network(network, batches)
