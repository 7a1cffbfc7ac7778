"""Fine-tunes a model's whole encoder on its taught samples."""

import itertools
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from .. import _core
from ..images import Pixels
from ..model import Model
from ..teaching.reference_lines import load_reference_lines
from ..teaching.sample import SampleLine
from ..teaching.state import TeachingState
from .alphabets import get_label_table
from .batches import pack_rows
from .network import Network, compute_gap_frame_count
from .optimizer import Optimizer
from .quantization import load_quantized, quantize_network
from .samples import Sample
from .script_classifier import rescale_classifier
from .synthesis.effects import sample_noise

_FRAMES_PER_STEP = 1024


class _TuningParams(NamedTuple):
    augmentation_strength: float  # Of size, position and stroke weight.
    warp_strength: float
    shuffle_probability: float  # That a line's characters are reordered.
    window_padding: int  # Extra frames by which a character may deviate from its alignment.
    reference_fraction: float  # Of reference lines, which preserve the accuracy on other fonts.
    max_step_count: int
    learning_rate: float


_PRINT_PARAMS = _TuningParams(
    augmentation_strength=1.2,
    warp_strength=1,
    shuffle_probability=0.1,
    window_padding=0,
    reference_fraction=0.15,
    max_step_count=1250,
    learning_rate=1.5e-3,
)
# Handwriting varies more, and the untuned model often misaligns its digits.
_HANDWRITING_PARAMS = _TuningParams(
    augmentation_strength=2.2,
    warp_strength=2.2,
    shuffle_probability=0.4,
    window_padding=2,
    reference_fraction=0,
    max_step_count=1500,
    learning_rate=3e-3,
)


def tune_model(model: Model, step_count: int | None, show_progress: bool) -> Model:
    lines = [line for sample in model.samples for line in sample.lines]
    params = _HANDWRITING_PARAMS if model.is_handwritten else _PRINT_PARAMS
    if step_count is None:
        step_count = min(100 + sum(len(line.text) for line in lines), params.max_step_count)
    alphabet, base_alphabet = model.native.alphabet, model.base_header["alphabet"]
    gap_frame_count = compute_gap_frame_count(model.layers)
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(0)
        network = Network(model.layers, len(alphabet) + 1)
        load_quantized(network, alphabet, model.base_arrays, base_alphabet)
        _initialize_new_prototypes(network, lines, alphabet, len(base_alphabet))
        untaught = model.teaching_state.base.native
        references = [_label_with_model(untaught, columns) for columns in load_reference_lines()]
        rows = _iter_rows(_iter_samples(lines, alphabet, references, params), gap_frame_count)
        optimizer = Optimizer(network)
        for step in tqdm(range(step_count), "tuning", unit="step", disable=not show_progress):
            _backpropagate_row(network, next(rows), gap_frame_count)
            factor = min((step + 1) / 20, 1.02 - step / step_count)
            optimizer.apply_gradients(params.learning_rate * factor)
        groups = [list(itertools.islice(rows, 3)) for _ in range(8)]
        batches = [pack_rows(group, _get_row_width(group), gap_frame_count) for group in groups]
        arrays = quantize_network(network, batches)
    arrays |= rescale_classifier(model, arrays)
    tuned = Model(model.base_header | {"alphabet": alphabet}, model.base_arrays | arrays)
    state = TeachingState(tuned.teaching_state.base, tuned.native, tuned_samples=model.samples)
    return tuned.with_teaching_state(state)


def _get_row_width(rows: Sequence[Sequence[Sample]]) -> int:
    return max(_FRAMES_PER_STEP, *(row[0].frame_count for row in rows))


def _backpropagate_row(network: Network, row: Sequence[Sample], gap_frame_count: int) -> None:
    """Uses the native CTC, which is faster than torch's on one long row."""
    batch = pack_rows([row], _get_row_width([row]), gap_frame_count)
    embeddings = network(torch.from_numpy(batch.columns), torch.from_numpy(batch.frame_kinds))
    logits = embeddings[0] @ network.compute_scaled_prototypes().T
    gradient = logits.detach().softmax(dim=1)
    values, first_frame = gradient.numpy(), 0
    values[batch.frame_kinds[0] == 0] = 0
    for sample in row:
        frames = values[first_frame : first_frame + sample.frame_count]
        _core.compute_ctc_gradient(frames, sample.labels, sample.windows)
        first_frame += sample.frame_count + gap_frame_count
    logits.backward(gradient.div_(len(values) / 4))


def _augment_line(
    line: SampleLine, alphabet: str, seed: int, strength: float, params: _TuningParams
) -> Sample:
    augmented = line.native.augment(seed, strength, params.shuffle_probability)
    labels = np.array([_find_label(alphabet, character) for character in augmented.text], np.int32)
    padding = np.array([-1, 1], np.int32) * params.window_padding
    return Sample(augmented.columns, labels, augmented.windows.reshape(-1, 2) + padding)


def _find_label(alphabet: str, character: str) -> int:
    """A letter without a class of its own was taught as its homoglyph."""
    return alphabet.find(character) + 1 or get_label_table(alphabet)[character][0]


def _label_with_model(native: _core.Model, columns: Pixels) -> Sample:
    path = native.compute_logits(columns).argmax(axis=1)
    frames = np.flatnonzero((path > 0) & (np.diff(path, prepend=0) != 0))
    windows = np.add.outer(frames, [-1, 1])
    return Sample(columns, path[frames].astype(np.int32), windows.astype(np.int32))


@torch.no_grad()
def _initialize_new_prototypes(
    network: Network, lines: Sequence[SampleLine], alphabet: str, base_size: int
) -> None:
    """A new character's prototype starts at the embedding of one of its samples."""
    for label, character in enumerate(alphabet[base_size:], start=base_size + 1):
        line = next(line for line in lines if character in line.text)
        sample = _augment_line(line, alphabet, 0, 0, _PRINT_PARAMS._replace(shuffle_probability=0))
        columns = torch.from_numpy(sample.columns)[None]
        embeddings = network(columns, torch.ones(1, sample.frame_count))[0]
        frame = sample.windows[line.text.index(character)].sum() // 2
        network.prototypes[label] = embeddings[np.clip(frame, 0, sample.frame_count - 1)]


def _iter_samples(
    lines: Sequence[SampleLine], alphabet: str, references: Sequence[Sample], params: _TuningParams
) -> Iterator[Sample]:
    rng = random.Random(0)
    while True:
        for line in rng.sample(lines, len(lines)):
            seed = rng.getrandbits(63)
            strength = params.augmentation_strength * rng.uniform(0.4, 1.2)
            sample = _augment_line(line, alphabet, seed, strength, params)
            yield sample._replace(columns=_distort_line(sample.columns, params.warp_strength, rng))
            if rng.random() < params.reference_fraction * len(sample.columns) / 200:
                yield rng.choice(references)


def _iter_rows(samples: Iterator[Sample], gap_frame_count: int) -> Iterator[list[Sample]]:
    """Groups samples into rows of `_FRAMES_PER_STEP` frames. A longer one is alone in its row."""
    row: list[Sample] = []
    used_frame_count = 0
    for sample in samples:
        if row and used_frame_count + sample.frame_count > _FRAMES_PER_STEP:
            yield row
            row, used_frame_count = [], 0
        row.append(sample)
        used_frame_count += sample.frame_count + gap_frame_count


def _distort_line(columns: Pixels, warp_strength: float, rng: random.Random) -> Pixels:
    """Shears and warps a line, and varies its intensity."""
    shape, strength = columns.shape, warp_strength * rng.random()
    grid: NDArray[np.float32] = np.indices(shape, np.float32)
    x, y = grid[0], grid[1]
    x += (y - _core.LINE_HEIGHT / 2) * np.float32(rng.gauss(0, 0.1 * strength))
    for axis in (x, y):
        axis += sample_noise(shape, rng, rng.uniform(6, 16)) * np.float32(0.5 * strength)
    values = np.asarray(cv2.remap(columns, y, x, cv2.INTER_LINEAR), np.float32)
    values *= 1 + sample_noise(shape, rng, rng.uniform(1.5, 6)) * np.float32(0.3 * rng.random())
    return np.asarray(values.clip(0, _core.MAX_ACTIVATION), np.uint8)
