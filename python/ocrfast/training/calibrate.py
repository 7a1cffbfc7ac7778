"""Fits the values that depend on a trained encoder to lines in the held-out fonts, in place.

These are the word confidence regressions, the blank logit above which the prototype search is
skipped, and the logits below which a glyph counts as unfamiliar.
"""

import argparse
import itertools
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from .. import _core
from ..decode_options import build_decode_options
from ..logistic import fit_logistic
from ..model import Model
from ..sequence_diff import iter_matching_blocks
from .alphabets import ASCII, PRINT_ALPHABET, UNKNOWN_MARKER, VERTICAL_MARKER, is_cjk
from .samples import LineGeometry, build_sample
from .synthesis.print_lines import CJK_MIXTURE, PRINT_MIXTURE, PrintLineRenderer
from .synthesis.rendered_line import RenderedLine
from .synthesis.resources import Resources

_LINE_COUNT = 8000
_MAX_LOGIT_LINE_COUNT = 400
_ASCII_BY_FULL_WIDTH = {ord(character) + 0xFEE0: character for character in ASCII}
_PANEL_CLASS_COUNT = 16  # These classes are scored in every frame; see `Lattice::search`.
# A class is a candidate within this many nats of the blank, and this fraction of the candidates
# may be lost to the skipped frames.
_CANDIDATE_MARGIN, _MAX_LOST_FRACTION = 5.5, 0.002
# Of the logits of the characters that are recognized with a probability near 1.
_KNOWN_LOGIT_QUANTILE, _UNKNOWN_LOGIT_GAP = 0.003, 3.0


def calibrate_model(
    model: Model, lines: Iterable[RenderedLine], line_count: int = _LINE_COUNT
) -> Model:
    """Returns the model with its `params` and `calibration` fitted to the first of `lines`."""
    lines = list(itertools.islice(lines, line_count))
    # Only the lines that this encoder reads itself.
    classes = {*model.own_alphabet, *model.base_header["alphabet"]} - {UNKNOWN_MARKER}
    lines = [line for line in lines if classes.issuperset(_normalize_width(line.text))]
    params = model.base_header.get("params", {}) | _fit_logit_params(model, lines)
    model = Model(model.base_header | {"params": params}, model.base_arrays)
    calibration = [_fit_confidence(model, lines, correct) for correct in (False, True)]
    return Model(model.base_header | {"calibration": calibration}, model.base_arrays)


def _fit_logit_params(model: Model, lines: Sequence[RenderedLine]) -> dict[str, float]:
    header, rng = model.base_header, random.Random(0)
    geometry = LineGeometry(**header.get("line_geometry", {}))
    rows = []
    for line in lines[:_MAX_LOGIT_LINE_COUNT]:
        if line.text and (sample := build_sample(line, PRINT_ALPHABET, geometry, rng)):
            logits = model.native.compute_logits(np.ascontiguousarray(sample.columns))
            rows.append((logits[:, 0].copy(), logits[:, _PANEL_CLASS_COUNT:].max(axis=1)))
    blank_logits, letter_logits = np.concatenate(rows, axis=1)
    has_candidate = letter_logits > blank_logits - _CANDIDATE_MARGIN
    min_blank_logit = np.quantile(blank_logits[has_candidate], 1 - _MAX_LOST_FRACTION)
    is_certain = letter_logits > blank_logits + _CANDIDATE_MARGIN
    known_logit = float(np.quantile(letter_logits[is_certain], _KNOWN_LOGIT_QUANTILE))
    return {
        "min_blank_logit": round(float(min_blank_logit), 2),
        "known_logit": round(known_logit, 2),
        "unknown_logit": round(known_logit - _UNKNOWN_LOGIT_GAP, 2),
    }


def _fit_confidence(model: Model, lines: Sequence[RenderedLine], correct: bool) -> list[float]:
    """Fits the logistic regression for decoding with or without the English lexicon."""
    options = build_decode_options(model.own_alphabet, correct=correct)
    features: list[list[float]] = []
    labels: list[bool] = []
    for line in lines:
        page = _core.read_page(model.native, line.pixels, options, single_line=True)
        expected = _normalize_width(line.text.replace(VERTICAL_MARKER, ""))
        features += _core.get_confidence_features(page)
        labels += _label_words(_normalize_width(page.join_text()).split(), expected.split())
    weights = fit_logistic(features, labels, np.zeros(len(features[0]) + 1), l2_strength=1)
    return [round(float(weight), 4) for weight in weights]


def _normalize_width(text: str) -> str:
    return text.translate(_ASCII_BY_FULL_WIDTH)


def _label_words(recognized: list[str], expected: list[str]) -> list[bool]:
    is_correct = [False] * len(recognized)
    for start, _, length in iter_matching_blocks(recognized, expected):
        is_correct[start : start + length] = [True] * length
    return is_correct


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a print or cjk model")
    parser.add_argument("prose", type=Path, help="the prose/ directory within the training data")
    parser.add_argument("--packages", type=Path, default=Path("/"), help="as in `ocrfast train`")
    parser.add_argument("--lines", type=int, default=_LINE_COUNT, help="how many to render")
    arguments = parser.parse_args()
    model = Model.load(arguments.model)
    resources = Resources(arguments.prose.resolve().parent, arguments.packages)
    mixture = CJK_MIXTURE if any(map(is_cjk, model.own_alphabet)) else PRINT_MIXTURE
    lines = PrintLineRenderer(resources, mixture, is_held_out=True)(random.Random("confidence"))
    calibrate_model(model, lines, arguments.lines).save(arguments.model)


if __name__ == "__main__":
    main()
