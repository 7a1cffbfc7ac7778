import concurrent.futures
import io
import itertools
import multiprocessing
import threading
import weakref
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageSequence

from ocrfast import Model, OcrError, batch, recognize, recognize_many
from ocrfast.images import PageImage, snapshots
from support.drawing import draw_text, encode_image

IMAGES = [np.asarray(draw_text(f"Order {n}").crop((0, 0, 190, 100))) for n in range(200, 240)]
TEXTS = [recognize(image).text for image in IMAGES]


def get_texts(results):
    return [result.text for result in results]


@pytest.fixture(scope="module")
def taught_model():
    return Model.load().teach(draw_text("Invoice 1357"), "Invoice 1357")


@pytest.fixture(scope="module")
def taught_texts(taught_model):
    return [recognize(image, model=taught_model).text for image in IMAGES]


class CountingExecutor(Executor):
    """Counts the tasks that carry the model."""

    def __init__(self, executor):
        self.executor, self.task_count, self.model_send_count = executor, 0, 0

    def submit(self, function, task):
        self.task_count += 1
        self.model_send_count += task.options is not None
        return self.executor.submit(function, task)


def test_results_are_in_input_order():
    assert len(set(TEXTS)) >= len(IMAGES) - 2
    assert get_texts(recognize_many(IMAGES * 5)) == TEXTS * 5
    assert get_texts(recognize_many(np.stack(IMAGES), jobs=5)) == TEXTS
    assert get_texts(recognize_many([])) == []


def test_prefetching_from_an_infinite_source_is_bounded():
    counter = itertools.count()
    results = recognize_many((IMAGES[next(counter) % 40] for _ in itertools.count()), jobs=2)
    assert next(counter) == 0
    assert len(list(itertools.islice(results, 300))) == 300
    assert next(counter) <= 300 + 5 * 16


def test_an_interrupt_stops_threads_in_the_middle_of_a_long_file(monkeypatch):
    started = threading.Event()

    def iter_infinite_pages(image):
        while True:
            started.set()
            yield PageImage(IMAGES[0])

    def iter_images():
        yield "long.pdf"
        started.wait()
        raise KeyboardInterrupt

    monkeypatch.setattr(batch, "iter_pages", iter_infinite_pages)
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            list(recognize_many(iter_images(), pool))
        assert pool.submit(int).result(timeout=60) == 0


def test_results_do_not_keep_their_pixels():
    image = IMAGES[0].copy()
    reference = weakref.ref(image)
    pool = ThreadPoolExecutor(1)
    results = list(recognize_many([image], pool))
    pool.shutdown()
    del image
    assert (reference(), get_texts(results)) == (None, TEXTS[:1])


def test_a_source_may_reuse_its_buffer_or_close_its_files(tmp_path):
    def iter_reused_buffer():
        buffer = np.empty_like(IMAGES[0])
        for image in IMAGES:
            buffer[:] = image
            yield buffer

    def iter_open_files():
        for image in IMAGES:
            (tmp_path / "one.png").write_bytes(encode_image(Image.fromarray(image)))
            with (tmp_path / "one.png").open("rb") as file:
                yield file

    first, *rest = map(Image.fromarray, IMAGES)
    first.save(tmp_path / "all.tif", save_all=True, append_images=rest)
    with Image.open(tmp_path / "all.tif") as pages:
        for source in (iter_reused_buffer(), iter_open_files(), ImageSequence.Iterator(pages)):
            assert get_texts(recognize_many(source)) == TEXTS


def test_an_invalid_image_raises_in_order_or_is_returned():
    images = [IMAGES[0], b"junk", "missing.png", None, IMAGES[1]]
    results = recognize_many(images)
    assert next(results).text == TEXTS[0]
    with pytest.raises(OcrError):
        next(results)
    type_names = [type(outcome).__name__ for outcome in recognize_many(images, on_error="return")]
    assert type_names == ["Result", "OcrError", "FileNotFoundError", "TypeError", "Result"]


def test_results_before_a_source_error_are_yielded():
    def iter_images():
        yield from IMAGES
        raise ConnectionError

    texts = []
    with pytest.raises(ConnectionError):
        for result in recognize_many(iter_images(), on_error="return"):
            texts.append(result.text)
    assert texts == TEXTS


@pytest.mark.parametrize(
    ("images", "options", "error"),
    [
        ("scan.png", {}, TypeError),
        (np.zeros((50, 50, 3)), {}, TypeError),
        (io.BytesIO(b"one\nimage"), {}, TypeError),
        ([], {"alow": "1"}, TypeError),
        ([], {"on_error": "skip"}, ValueError),
        ([], {"jobs": 0}, ValueError),
        ([], {"layout": "table"}, ValueError),
        ([], {"model": "missing.safetensors"}, FileNotFoundError),
    ],
)
def test_invalid_arguments_raise_before_iteration(images, options, error):
    with pytest.raises(error):
        recognize_many(images, **options)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_a_process_pool_gives_the_serial_results(method, taught_model, taught_texts):
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert (
            get_texts(recognize_many(IMAGES, pool, model=taught_model, threads=2)) == taught_texts
        )


def test_the_model_is_resent_after_a_cache_miss(taught_model, taught_texts):
    class CacheClearingExecutor(CountingExecutor):
        def submit(self, function, task):
            self.executor.submit(batch._options_cache.clear)
            return super().submit(function, task)

    with ThreadPoolExecutor(1) as pool:
        assert (
            get_texts(
                recognize_many(IMAGES, CacheClearingExecutor(pool), model=taught_model, jobs=1)
            )
            == taught_texts
        )


@pytest.mark.external
def test_dask_gets_the_model_once_and_not_with_each_image(taught_model, taught_texts, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(batch, "_REMOTE_CHUNK_LIMITS", batch._ChunkLimits(0.1, 1))
    cluster_options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **cluster_options) as cluster,
        distributed.Client(cluster) as client,
    ):
        executor = CountingExecutor(client.get_executor())
        assert (
            get_texts(recognize_many(IMAGES * 2, executor, model=taught_model, jobs=2))
            == taught_texts * 2
        )
        outcomes = list(recognize_many([b"junk", IMAGES[0]], client.get_executor(), "return"))
        duplicates = list(recognize_many([IMAGES[0]] * 3, client.get_executor()))
    assert len({id(result) for result in duplicates}) == 3
    assert executor.task_count >= 80
    assert executor.model_send_count <= 20
    assert [type(outcome).__name__ for outcome in outcomes] == ["OcrError", "Result"]


def iter_rewritten_path(path):
    for image in IMAGES:
        path.write_bytes(encode_image(Image.fromarray(image)))
        yield path


def test_a_generator_may_rewrite_one_path(tmp_path):
    assert get_texts(recognize_many(iter_rewritten_path(tmp_path / "frame.png"))) == TEXTS


def test_a_file_too_large_to_copy_is_an_error_if_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "_MAX_COPIED_FILE_BYTES", 0)
    path = next(iter_rewritten_path(tmp_path / "frame.png"))
    snapshot = snapshots.take_snapshot(path, may_be_reused=True)
    assert snapshot.open_content() == path
    path.write_bytes(b"other")
    with pytest.raises(OcrError, match=r"frame\.png: the file changed"):
        snapshot.open_content()


def test_an_interpreter_pool_is_rejected():
    with (
        concurrent.futures.InterpreterPoolExecutor(1) as pool,
        pytest.raises(TypeError, match="InterpreterPoolExecutor"),
    ):
        recognize_many(IMAGES, pool)


def test_a_model_has_a_repr_and_an_unknown_name_lists_the_shipped_ones(taught_model):
    assert repr(taught_model).endswith(
        f"{len(taught_model.alphabet)} characters, 1 taught samples>"
    )
    with pytest.raises(FileNotFoundError, match=r"print, handwritten-digits.*'digits'"):
        recognize_many(IMAGES, model="digits")
