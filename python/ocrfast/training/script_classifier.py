"""Trains the classifier that tells which frames of a line an encoder cannot read, in place.

Its input is the encoder's hidden features, and the encoder's weights stay as they are. See
cpp/model/script_classifier.h.
"""

import argparse
import dataclasses
import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from .. import _core
from ..encoder import Layer
from ..model import SCRIPT_ARRAY_PREFIX, Model
from ..model_file import Arrays
from .alphabets import (
    CJK_MARKER,
    HOMOGLYPHS,
    PRINT_ALPHABET,
    RARE_SYMBOLS,
    UNKNOWN_MARKER,
    VERTICAL_MARKER,
)
from .samples import LineGeometry, build_sample
from .synthesis.rendered_line import Bytes, RenderedLine
from .synthesis.resources import Resources
lazy from .synthesis.print_lines import PRINT_MIXTURE, PrintLineRenderer
lazy from .synthesis.typesetting import ROTATED_IN_VERTICAL_TEXT

# The classes of `ScriptClassifier::FrameClass`.
_NATIVE, _FOREIGN_LETTER, _CJK, _ROTATED_CJK, _UNKNOWN = range(5)
_CLASS_COUNT, _IGNORED = 5, -100
_CURRENCY_SIGNS = RARE_SYMBOLS[: RARE_SYMBOLS.index("≤")]

_SCRIPT_WEIGHTS = frozendict(
    {"ascii": 42, "western": 7, "central": 16, "vietnamese": 3, "cyrillic": 8, "greek": 3}
    | {"simplified": 2, "traditional": 2, "japanese": 9, "korean": 3, "unknown": 9}
)
_MAP_INDICES = (4, 9)
_HIDDEN_SIZES = (48, 32)
_OUTPUT_SIZE = 16  # One GEMM panel.
_OUTPUT_ZERO, _UNITS_PER_NAT = 64, 4
_ROW_LENGTH, _ROWS_PER_STEP = 64, 48

type Example = tuple[Bytes, NDArray[np.int8]]


def iter_examples(model: Model, lines: Iterable[RenderedLine]) -> Iterator[Example]:
    """Yields the hidden features and the class of each frame of each line."""
    rng, own_characters = random.Random(0), set(model.own_alphabet)
    for line in lines:
        if VERTICAL_MARKER in line.text:  # These have the same shape as in a row.
            line.text = line.text.translate(dict.fromkeys(map(ord, ROTATED_IN_VERTICAL_TEXT), "-"))
        if not (sample := build_sample(line, PRINT_ALPHABET, LineGeometry(), rng)):
            continue
        marker_classes = {
            CJK_MARKER: _ROTATED_CJK if VERTICAL_MARKER in line.text else _CJK,
            UNKNOWN_MARKER: _UNKNOWN,
        } | dict.fromkeys(_CURRENCY_SIGNS, _UNKNOWN)
        classes = np.full(sample.frame_count, _NATIVE, np.int8)
        spans = []
        for label, (first, last) in zip(
            sample.labels, sample.windows.clip(0).tolist(), strict=True
        ):
            character = PRINT_ALPHABET[label - 1]
            if character not in own_characters:
                classes[max(first - 1, 0) : last + 2] = _IGNORED
                letter_class = _FOREIGN_LETTER if character.isalpha() else _IGNORED
                spans.append((first, last, marker_classes.get(character, letter_class)))
        for first, last, frame_class in spans:
            classes[first : last + 1] = frame_class
        columns = np.ascontiguousarray(sample.columns)
        features = model.native.compute_hidden_features(columns, _MAP_INDICES)
        yield features.reshape(sample.frame_count, -1), classes


def train_network(examples: Sequence[Example], epoch_count: int) -> torch.nn.Sequential:
    """The network's input is in activation units."""
    torch.manual_seed(0)
    features, classes = (
        torch.from_numpy(np.concatenate(part)) for part in zip(*examples, strict=True)
    )
    deviation, mean = torch.std_mean(features[:: len(features) // 20000 + 1].float(), dim=0)
    deviation += 1
    first_size, second_size = _HIDDEN_SIZES
    first = torch.nn.Conv1d(features.shape[1], first_size, 1)
    network = torch.nn.Sequential(
        *(first, torch.nn.ReLU()),
        *(torch.nn.Conv1d(first_size, second_size, 3, padding=1), torch.nn.ReLU()),
        torch.nn.Conv1d(second_size, _CLASS_COUNT, 1),
    )
    step_count = epoch_count * len(features) // (_ROW_LENGTH * _ROWS_PER_STEP) + 2
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, step_count, pct_start=0.1)
    for _ in range(step_count):
        starts = torch.randint(len(features) - _ROW_LENGTH, (_ROWS_PER_STEP, 1))
        indices = starts + torch.arange(_ROW_LENGTH)
        logits = network(features[indices].float().sub_(mean).div_(deviation).mT)
        optimizer.zero_grad()
        torch.autograd.backward(functional.cross_entropy(logits, classes[indices].long()))
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        first.weight /= deviation[:, None]
        assert first.bias is not None
        first.bias.sub_(first.weight[..., 0] @ mean)
    return network


@torch.no_grad()
def quantize_network(network: torch.nn.Sequential, features: Bytes) -> tuple[list[Layer], Arrays]:
    """`features` is a sample of the input, which determines the range of each activation."""
    activations = torch.from_numpy(features).float().T[None]
    levels, layers = np.ones(features.shape[1]), []
    arrays: Arrays = {}
    convolutions = [module for module in network if isinstance(module, torch.nn.Conv1d)]
    for index, convolution in enumerate(convolutions):
        weights = convolution.weight.numpy().transpose(0, 2, 1) * levels
        assert convolution.bias is not None
        bias, width = convolution.bias.numpy(), convolution.kernel_size[0]
        if convolution is convolutions[-1]:
            # The outputs are relative to the native class, which keeps them within the range.
            padding = _OUTPUT_SIZE - _CLASS_COUNT
            weights = np.pad(weights - weights[_NATIVE], ((0, padding), (0, 0), (0, 0)))
            bias = np.pad(bias - bias[_NATIVE], (0, padding)) + _OUTPUT_ZERO / _UNITS_PER_NAT
            levels = np.full(_OUTPUT_SIZE, 1 / _UNITS_PER_NAT)
        else:
            activations = convolution(activations).relu()
            levels = activations.amax(dim=(0, 2)).numpy().clip(1e-3) / _core.MAX_ACTIVATION
        layers.append(Layer(len(weights), (1, width), padding=(0, width // 2)))
        arrays |= _quantize_layer(index, weights, bias, levels)
    return layers, arrays


def _quantize_layer(
    index: int, weights: np.ndarray, bias: np.ndarray, levels: np.ndarray
) -> Arrays:
    steps = np.abs(weights).max(axis=(1, 2)).clip(1e-4) / 127
    prefix = f"{SCRIPT_ARRAY_PREFIX}{index}."
    return {
        prefix + "weights": np.rint(weights / steps[:, None, None]).astype(np.int8),
        prefix + "bias": np.rint(bias / steps).astype(np.int32),
        prefix + "scale": (steps / levels).astype(np.float32),
    }


def rescale_classifier(model: Model, new_arrays: Arrays) -> Arrays:
    """Returns the classifier's first layer for an encoder that has been quantized again."""
    if "script_classifier" not in model.base_header:
        return {}
    names = [f"{index - 1}.level" for index in model.base_header["script_classifier"]["maps"]]
    ratios = np.concatenate([new_arrays[name] / model.base_arrays[name] for name in names])
    weights, bias, scale = (
        model.base_arrays[f"{SCRIPT_ARRAY_PREFIX}0.{name}"] for name in ("weights", "bias", "scale")
    )
    return _quantize_layer(0, weights * ratios, bias, 1 / scale)


def add_classifier(model: Model, examples: Sequence[Example], epoch_count: int = 6) -> Model:
    network = train_network(examples, epoch_count)
    layers, arrays = quantize_network(network, np.concatenate([pair[0] for pair in examples[::20]]))
    entry = {"maps": _MAP_INDICES, "layers": [layer._asdict() for layer in layers]}
    alphabet, prototypes = model.base_header["alphabet"], model.base_arrays["prototypes"]
    if UNKNOWN_MARKER not in alphabet:  # Only the classifier makes this class win.
        alphabet, prototypes = alphabet + UNKNOWN_MARKER, np.vstack([prototypes, -prototypes[:1]])
    homoglyphs = {key: variants for key, variants in HOMOGLYPHS.items() if key in alphabet}
    header = {"alphabet": alphabet, "homoglyphs": homoglyphs, "script_classifier": entry}
    return Model(
        model.base_header | header, model.base_arrays | arrays | {"prototypes": prototypes}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path, help="the directory of the training data")
    parser.add_argument("--packages", type=Path, default=Path("/"), help="as in `ocrfast train`")
    parser.add_argument("--lines", type=int, default=24000, help="how many to render")
    arguments = parser.parse_args()
    model = Model.load(arguments.model)
    styles = {**PRINT_MIXTURE.styles, "photograph": 8, "non_text": 8}
    mixture = dataclasses.replace(PRINT_MIXTURE, scripts=_SCRIPT_WEIGHTS, styles=styles)
    renderer = PrintLineRenderer(Resources(arguments.data, arguments.packages), mixture)
    examples = iter_examples(model, renderer(random.Random("scripts")))
    add_classifier(model, list(itertools.islice(examples, arguments.lines))).save(arguments.model)


if __name__ == "__main__":
    main()
