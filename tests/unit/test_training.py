"""The trainer, on a tiny network and three glyphs."""

import dataclasses
import itertools
import random

import numpy as np
import pytest

from ocrfast import Model, _core, recognize
from support.drawing import draw_text

pytestmark = pytest.mark.external
torch = pytest.importorskip("torch")
pytest.importorskip("freetype")
pytest.importorskip("cv2")
torch.set_num_threads(1)  # On a busy machine, threads with so little work only wait for each other.

from ocrfast.training import alphabets, batches, loss, network, recipes, samples  # noqa: E402
from ocrfast.training.synthesis import digit_lines  # noqa: E402
from ocrfast.training.synthesis.rendered_line import RenderedLine  # noqa: E402
from ocrfast.training.trainer import RunOptions, Schedule  # noqa: E402


def render_lines(rng):
    glyphs = {c: np.asarray(draw_text(c, 20))[20:46, 19:34] for c in "dhk"}
    while True:
        text = "".join(rng.choices("dhk", k=rng.randint(1, 6)))
        extents = np.float32([(15 * i + 1, 15 * i + 13) for i in range(len(text))])
        yield RenderedLine(np.hstack([glyphs[c] for c in text]), text, extents, 6, 20, False)


@pytest.fixture
def recipe():
    layers = network.build_layers((16, 16, 16), 32, (2,), 16)
    schedule = Schedule(3, 100, steps_per_round=60, rows_per_step=2, learning_rate=0.01)
    return recipes.Recipe("dhk", layers, lambda: render_lines, schedule)


def take_samples(recipe, count):
    return list(
        itertools.islice(recipe.create_sample_source().iter_samples(random.Random(0)), count)
    )


def assert_recognizes_lines(model):
    for line in itertools.islice(render_lines(random.Random(5)), 10):
        assert recognize(line.pixels, model=model, layout="line").text == line.text


def test_trained_model_recognizes_its_glyphs_and_can_initialize_another_run(recipe, tmp_path):
    content = recipes.train_encoder(recipe, RunOptions(tmp_path / "first", seed=1))
    Model(*content).save(tmp_path / "model")
    assert_recognizes_lines(Model.load(tmp_path / "model"))

    reordered = dataclasses.replace(recipe, alphabet="kdh", schedule=Schedule(round_count=0))
    content = recipes.train_encoder(reordered, RunOptions(tmp_path / "second"), content)
    assert_recognizes_lines(Model(*content))


def test_interrupted_run_resumes_to_the_same_weights(recipe, tmp_path, monkeypatch):
    monkeypatch.setattr("ocrfast.training.trainer._CHECKPOINT_INTERVAL_SECONDS", 0)
    schedule = dataclasses.replace(recipe.schedule, round_count=2, steps_per_round=10)
    recipe = dataclasses.replace(recipe, schedule=schedule)
    call_indices = itertools.count()

    def render_until_interrupted(rng):
        if next(call_indices) == 1:
            raise KeyboardInterrupt
        return render_lines(rng)

    interrupted = dataclasses.replace(recipe, create_renderer=lambda: render_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        recipes.train_encoder(interrupted, RunOptions(tmp_path / "resumed"))
    assert (tmp_path / "resumed/checkpoint.pt").exists()
    _, resumed = recipes.train_encoder(recipe, RunOptions(tmp_path / "resumed"))
    _, uninterrupted = recipes.train_encoder(recipe, RunOptions(tmp_path / "uninterrupted"))

    np.testing.assert_equal(resumed, uninterrupted)


@pytest.mark.parametrize("stem_channels", [(16, 16, 16), (16, 16, 16, 16)])
def test_line_has_the_same_embeddings_alone_and_in_a_packed_row(recipe, stem_channels):
    layers = network.build_layers(stem_channels, 32, (2,), 16)
    untrained, gap = network.Network(layers, 4), network.compute_gap_frame_count(layers)
    first, second = take_samples(recipe, 2)

    def compute_embeddings(row, frame_count):
        batch = batches.pack_rows([row], frame_count, gap)
        *_, embeddings = untrained.iter_activations(*map(torch.from_numpy, batch[:2]))
        return embeddings

    alone = compute_embeddings([second], second.frame_count)
    packed = compute_embeddings([first, second], 256)
    start = first.frame_count + gap
    torch.testing.assert_close(alone, packed[..., start : start + second.frame_count])


def test_batched_posteriors_match_the_native_ctc(recipe):
    torch.manual_seed(0)
    for sample in take_samples(recipe, 20):
        if (np.diff(sample.labels) == 0).any():
            continue  # Repeated labels share the union of their windows.
        frame_count = sample.frame_count
        batch = batches.PackedBatch(
            *map(torch.from_numpy, batches.pack_rows([[sample]], frame_count, 0))
        )
        embeddings, prototypes = torch.randn(1, frame_count, 8), torch.randn(4, 8) / 2
        classes, posteriors = loss.compute_posteriors(
            embeddings, prototypes, batch, [len(sample.labels)]
        )
        probabilities = (embeddings[0] @ prototypes.T).softmax(dim=1)
        expected = probabilities.numpy().copy()
        _core.compute_ctc_gradient(expected, sample.labels, sample.windows)

        actual = probabilities.index_add(1, classes[0], posteriors[0], alpha=-1)
        np.testing.assert_allclose(actual, expected, atol=1e-3)


def test_labels_fold_homoglyphs_and_merge_runs_of_unsupported_characters():
    line = next(render_lines(random.Random(0)))
    line.pixels, line.text = np.tile(line.pixels[:, :15], 8), "Тж 漢字 שש"
    line.extents = np.float32([(15 * i + 1, 15 * i + 13) for i in range(8)])
    alphabet = alphabets.PRINT_ALPHABET

    sample = samples.build_sample(line, alphabet, samples.LineGeometry(), random.Random(0))

    text = "".join(alphabet[label - 1] for label in sample.labels)
    assert text == f"Tж {alphabets.CJK_MARKER} {alphabets.UNKNOWN_MARKER}"
    assert [end - first > 4 for first, end in sample.dense_spans] == [True, True]


def test_digit_lines_are_seeded_and_every_character_has_an_extent(data_directory):
    renderer = digit_lines.DigitLineRenderer(data_directory / "mnist", render_lines)
    first, second = (list(itertools.islice(renderer(random.Random(0)), 200)) for _ in range(2))

    for line, repeated in zip(first, second, strict=True):
        assert np.array_equal(line.pixels, repeated.pixels)
        assert set(line.text) <= set(digit_lines.DIGITS_ALPHABET)
        assert line.extents.shape == (len(line.text), 2)
