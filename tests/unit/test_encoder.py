"""Compares the int8 encoder, with random weights, against the same arithmetic in NumPy."""

import copy

import numpy as np
import pytest

from ocrfast import _core
from ocrfast.encoder import LOGIT_SCALE, Layer, make_native_layers

# Output counts of 16, 32, 48 and 80 cover every tile width of the GEMM kernels.
LAYERS = [
    Layer(16, (4, 4), (2, 2), (1, 9)),
    Layer(32, (3, 3), (2, 1), (1, 0)),
    Layer(48, (3, 3), (2, 2), (1, 0)),
    Layer(80, (4, 3)),
    Layer(80, (1, 3), padding=(0, 3), dilation=3, residual=True),
    Layer(16, (1, 1)),
]
ALPHABET = "abcdefghijklmnopqrstu"

# A few float32 roundings of a value up to 20. One wrong activation would change it by about 0.05.
LOGIT_TOLERANCE = 2e-5


def build_model(arrays, layers=LAYERS):
    native_layers = make_native_layers(layers, arrays)
    return _core.Model(
        native_layers, arrays["prototypes"], ALPHABET, is_handwritten=False, params={}
    )


def generate_arrays(rng):
    arrays = {"prototypes": rng.integers(-128, 128, (len(ALPHABET) + 1, 16), np.int8)}
    input_channels = 1
    for i, layer in enumerate(LAYERS):
        shape = layer.outputs, layer.kernel[1], layer.kernel[0], input_channels
        weights = arrays[f"{i}.weights"] = rng.integers(-128, 128, shape, np.int8)
        weights[0] = -128  # With inputs of 127, a pair of these nearly overflows 16 bits.
        arrays[f"{i}.bias"] = rng.integers(-3000, 3000, layer.outputs, np.int32)
        weight_norm = 74 * np.sqrt(np.prod(shape[1:]))
        arrays[f"{i}.scale"] = np.float32(rng.uniform(0.5, 2, layer.outputs) / weight_norm)
        arrays[f"{i}.shortcut_scale"] = np.float32(rng.uniform(0.3, 1, layer.outputs))
        input_channels = layer.outputs
    return arrays


def compute_reference_logits(arrays, columns):
    activations = columns[:, :, None].astype(np.int64)
    for i, layer in enumerate(LAYERS):
        kernel_y, kernel_x = layer.kernel
        (stride_y, stride_x), (pad_y, pad_x) = layer.stride, layer.padding
        padded = np.pad(activations, ((pad_x, pad_x), (pad_y, pad_y), (0, 0)))
        window = (kernel_x - 1) * layer.dilation + 1, kernel_y
        patches = np.lib.stride_tricks.sliding_window_view(padded, window, (0, 1))
        patches = patches[::stride_x, ::stride_y, :, :: layer.dilation]
        sums = np.einsum("xycij,oijc->xyo", patches, arrays[f"{i}.weights"].astype(np.int64))
        values = np.maximum(np.float32(sums + arrays[f"{i}.bias"]) * arrays[f"{i}.scale"], 0)
        if layer.residual:
            values += np.float32(activations) * arrays[f"{i}.shortcut_scale"]
        activations = np.rint(np.minimum(values, 127)).astype(np.int64)
    embeddings = activations[:, 0] - _core.EMBEDDING_ZERO
    prototypes = np.float64(arrays["prototypes"])
    norms = np.outer(np.linalg.norm(embeddings, axis=1), np.linalg.norm(prototypes, axis=1))
    return LOGIT_SCALE * (embeddings @ prototypes.T) / norms


def assert_logits_match_reference(arrays, columns):
    logits = build_model(arrays).compute_logits(columns)
    expected = compute_reference_logits(arrays, columns)
    np.testing.assert_allclose(logits, expected, rtol=0, atol=LOGIT_TOLERANCE)


@pytest.mark.parametrize("frame_count", [1, 2, 5, 6, 7, 25, 49])
def test_logits_match_numpy(isa, frame_count):
    rng = np.random.default_rng(frame_count)
    arrays = generate_arrays(rng)
    columns = rng.integers(0, 128, (frame_count * _core.FRAME_WIDTH, _core.LINE_HEIGHT), np.uint8)
    columns[:3] = 127

    assert_logits_match_reference(arrays, columns)


@pytest.mark.parametrize("excess", [0, 1])
@pytest.mark.parametrize("sign", [1, -1])
def test_weight_runs_at_the_int16_limit(isa, sign, excess):
    rng = np.random.default_rng(0)
    arrays = generate_arrays(rng)
    arrays["0.bias"][:] = 10**6  # Every input of the next layer is 127.
    for i in range(1, len(LAYERS)):
        arrays[f"{i}.weights"] //= 4
        arrays[f"{i}.scale"] *= 4
    quads = arrays["1.weights"][1].reshape(-1, _core.RUN_QUADS, 4)
    quads[0, :, 2:] = sign * np.array([[127, 0], [0, 127], [1, 0], [0, 3 + excess]])
    quads[1:] = 0
    arrays["1.bias"][1] = 2000 - sign * 2**15
    columns = rng.integers(0, 128, (7 * _core.FRAME_WIDTH, _core.LINE_HEIGHT), np.uint8)

    assert abs(quads[0, :, 2:].sum()) == _core.MAX_RUN_WEIGHT_SUM + excess
    assert_logits_match_reference(arrays, columns)


@pytest.mark.parametrize(
    ("index", "changes", "message"),
    [
        (1, {"outputs": 24}, "layer 1: output_channels is 24, expected a multiple of 16"),
        (1, {"stride": (0, 1)}, "layer 1: stride_y is 0, expected 1 to 4"),
        (2, {"kernel": (3, 2)}, "layer 2: weights has 13824 elements, expected 9216"),
        (0, {"padding": (1, 1)}, "layer 1: .* 0 columns"),
        (4, {"padding": (0, 2)}, "layer 4: a residual layer must preserve"),
        (5, {"padding": (0, 1)}, "layer 5: .* expected one embedding per frame"),
    ],
)
def test_inconsistent_layers_are_rejected(index, changes, message):
    layers = list(LAYERS)
    layers[index] = copy.replace(layers[index], **changes)
    with pytest.raises(ValueError, match=message):
        build_model(generate_arrays(np.random.default_rng(0)), layers)


def test_recognition_stage_returns_one_segment_per_region():
    rng = np.random.default_rng(0)
    model = build_model(generate_arrays(rng))
    pixels = np.full((80, 200), 255, np.uint8)
    pixels[12:28, 20:180:5] = 0
    regions = [_core.TextRegion((0, 0, 200, 40)), _core.TextRegion((0, 40, 200, 80))]

    text_segment, blank_segment = _core.recognize_regions(model, pixels, regions)

    assert [text_segment.region, blank_segment.region] == regions
    assert text_segment.char_capacity > 10
    assert (blank_segment.words, blank_segment.char_capacity) == ([], 0)
    with pytest.raises(ValueError, match=r"regions\[0\].box is \(0, 0, 201, 40\)"):
        _core.recognize_regions(model, pixels, [_core.TextRegion((0, 0, 201, 40))])
