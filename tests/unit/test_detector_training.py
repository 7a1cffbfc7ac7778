"""The detector's targets and quantization, and the renderer of segment displays."""

import random

import numpy as np
import pytest

from ocrfast import _core
from ocrfast.detector import LAYERS
from ocrfast.encoder import make_native_layers

pytestmark = pytest.mark.external
torch = pytest.importorskip("torch")
pytest.importorskip("freetype")
pytest.importorskip("cv2")
torch.set_num_threads(1)

from ocrfast.training.detector import network, quantization, targets  # noqa: E402
from ocrfast.training.detector.canvas import Canvas  # noqa: E402
from ocrfast.training.optimizer import Optimizer  # noqa: E402
from ocrfast.training.synthesis.segment_displays import SegmentDesign  # noqa: E402


def draw_striped_line():
    """Returns a canvas with a line from (16, 30) to (80, 30) that is 12 pixels high."""
    canvas = Canvas.create_filled(96, 64, (230, 230, 230))
    for x in range(16, 80, 6):
        canvas.draw_box((x, 24, x + 2, 35), (20, 40, 20))
    canvas.lines.append((16, 30, 80, 30, 0, 12, 0))
    return canvas


def test_targets_point_to_the_center_line():
    values = targets.compute_targets(draw_striped_line()).astype(float)
    rows, columns = np.nonzero(values[..., 0] > 0.5)
    heights = targets.BASE_HEIGHT * np.exp(values[rows, columns, 2])
    assert (columns.min(), columns.max()) == (4, 19)
    assert np.allclose(heights, 12, atol=0.1)
    assert np.allclose(4 * rows + 2 + values[rows, columns, 4] * heights, 30, atol=0.1)


def test_the_native_detector_finds_the_line_that_the_network_was_trained_on():
    torch.manual_seed(0)
    canvas, model = draw_striped_line(), network.DetectionNetwork()
    inputs = (
        torch.from_numpy(targets.compute_input(canvas.pixels))[None].permute(0, 3, 1, 2).float()
    )
    expected = torch.from_numpy(targets.compute_targets(canvas))[None].float()
    optimizer = Optimizer(model)
    for norm in model.norms:
        norm.momentum = 1
    for step in range(80):
        network.compute_loss(model(inputs), expected).backward()
        optimizer.apply_gradients(0.03 * (1 - step / 80))

    arrays = quantization.quantize_detector(model, inputs)
    line = _core.DetectionNetwork(make_native_layers(LAYERS, arrays)).detect_lines(canvas.pixels)[0]

    assert line.map_to_image(0, 0) == pytest.approx((48, 30), abs=3)
    assert (line.length, line.height) == pytest.approx((64, 12), rel=0.2)


@pytest.mark.parametrize("seed", range(8))
def test_each_character_of_a_segment_display_lies_within_its_extent(seed):
    rng = random.Random(seed)
    line = SegmentDesign(32, rng).draw_line(rng)
    assert len(line.extents) == len(line.text)
    for left, right in line.extents.astype(int):
        assert line.pixels[:, left - 3 : right + 4].max() > 200
