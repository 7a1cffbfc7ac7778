"""`Stream`: it must equal `recognize`, reread little, and never flicker."""

import io
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import ocrfast
from support.drawing import draw_page, draw_text, encode_image

SIZE = (640, 360)
WORDS = "river garden window market silver morning letter winter orange station".split()
LOG_LINES = [
    f"Entry {100 + i} {a} and {b}" for i, (a, b) in enumerate(itertools.permutations(WORDS, 2))
]


def draw_dashboard(value="1354", *extra_items, color="black"):
    items = [(20, 20, "Service monitor"), (20, 80, "Open connections"), (20, 140, "Queue depth")]
    items += [(400, 80, value, color), (400, 140, "275"), (20, 300, "All systems running")]
    return np.asarray(draw_page(SIZE, *items, *extra_items))


@pytest.fixture(scope="module")
def log_pixels():
    items = [(30, 2 + 30 * i, line) for i, line in enumerate(LOG_LINES[:30])]
    return np.asarray(draw_page((SIZE[0], 920), *items))


def add_noise(pixels, seed, sigma=6):
    noise = np.random.default_rng(seed).normal(0, sigma, pixels.shape)
    return np.clip(0.8 * pixels + 20 + noise, 0, 255).astype(np.uint8)


def compress_as_jpeg(pixels, seed):
    content = encode_image(Image.fromarray(pixels), "JPEG", quality=50 + 7 * (seed % 6))
    return np.asarray(Image.open(io.BytesIO(content)))


def list_changes(stream):
    changes = stream.changes
    return [
        [line.text for line in lines] for lines in (changes.added, changes.changed, changes.removed)
    ]


def assert_equals_recognize(result, frame, **options):
    expected = ocrfast.recognize(frame, **options)
    assert result.text == expected.text
    for word, expected_word in zip(result.words, expected.words, strict=True):
        # Whether a box includes a descender can depend on the rest of the frame.
        assert word.box[:3] == pytest.approx(expected_word.box[:3], abs=1)


@pytest.mark.parametrize("options", [{}, {"pattern": r".*\d+"}, {"threads": 2}])
def test_reused_buffer_equals_recognize(options):
    frames = [
        draw_dashboard(),
        draw_dashboard("1854"),
        draw_dashboard("1854 of 2000"),
        draw_dashboard("1854      2000"),
        draw_dashboard("7"),
        draw_dashboard(""),
        draw_dashboard("7", (200, 210, "Alert 5", "red", 48)),
        np.full_like(draw_dashboard(), 255),
        255 - draw_dashboard(),
    ]
    stream, buffer = ocrfast.Stream(**options), np.empty_like(frames[0])
    for frame in frames:
        buffer[:] = frame
        assert_equals_recognize(stream.read(buffer), frame, **options)


def test_changes_list_lines():
    stream = ocrfast.Stream()
    assert not stream.changes
    stream.read(draw_dashboard())
    assert len(stream.changes.added) == 4
    stream.read(draw_dashboard("1854", (20, 220, "Disk is full")))
    assert list_changes(stream) == [["Disk is full"], ["Open connections 1854"], []]
    stream.read(draw_dashboard("1854"))
    assert list_changes(stream) == [[], [], ["Disk is full"]]
    stream.read(draw_dashboard("1854"))
    assert not stream.changes


def test_unchanged_frame_is_not_read():
    stream = ocrfast.Stream()
    assert stream.read(draw_dashboard()).pages[0] is stream.read(draw_dashboard()).pages[0]


def test_faint_digit_changes_at_once():
    stream = ocrfast.Stream()
    for value in ("1353", "1358", "1359"):
        assert value in stream.read(draw_dashboard(value, color="#d8d8d8")).text


def test_gradual_change_is_detected():
    stream, before, after = ocrfast.Stream(), draw_dashboard("1353"), draw_dashboard("1748")
    for weight in np.linspace(0, 1, 50):
        result = stream.read(
            np.rint(before + weight * (after - before.astype(float))).astype(np.uint8)
        )
    assert "1748" in result.text


@pytest.mark.parametrize("options", [{}, {"pattern": r"Entry \d+ [a-z ]+"}])
def test_scrolled_lines_are_moved(log_pixels, options):
    stream = ocrfast.Stream(**options)
    for top in (0, 30, 90, 60, 61, 58, 300, 0):
        frame = log_pixels[top : top + SIZE[1]]
        assert_equals_recognize(stream.read(frame), frame, **options)
    stream.read(log_pixels[30 : 30 + SIZE[1]])
    assert list_changes(stream) == [[LOG_LINES[12]], [], [LOG_LINES[0]]]


def test_scrolling_does_not_reread(log_pixels):
    stream, frame = ocrfast.Stream(), log_pixels[: SIZE[1]]
    confidences = [
        char.confidence
        for line in stream.read(frame).lines[2:8]
        for word in line.words
        for char in word.chars
    ]
    # A new reading of the noisy pixels would have other confidences.
    noise = np.random.default_rng(0).integers(0, 3, frame.shape, np.uint8)
    moved = stream.read(np.maximum(log_pixels[30 : 30 + SIZE[1]], noise) - noise)
    assert [
        char.confidence for line in moved.lines[1:7] for word in line.words for char in word.chars
    ] == confidences


def test_horizontal_scrolling_and_repeated_lines():
    items = [(200, 10 + 30 * i, "Retry failed" if i % 4 else LOG_LINES[i]) for i in range(14)]
    pixels, stream = np.asarray(draw_page((800, 450), *items)), ocrfast.Stream()
    for left, top in ((0, 0), (25, 0), (100, 0), (100, 30), (100, 60), (40, 60)):
        frame = pixels[top : top + SIZE[1], left : left + SIZE[0]]
        assert_equals_recognize(stream.read(frame), frame)


@pytest.mark.parametrize("distort", [add_noise, compress_as_jpeg])
def test_noise_never_flickers_and_hides_no_digit(distort):
    small_print = (20, 220, "minimum clearance illustrated in millimeters", "black", 8)
    stream = ocrfast.Stream()
    text = stream.read(distort(draw_dashboard("1354", small_print), 0)).text
    for seed in range(1, 12):
        value = "1354" if seed < 6 else "1854"
        result = stream.read(distort(draw_dashboard(value, small_print), seed))
        assert result.text == text.replace("1354", value)
        assert bool(stream.changes) == (seed == 6)
    assert "1854" in result.text


def test_text_beside_a_playing_video_never_flickers():
    frame, stream = (
        np.array(draw_page((640, 480), (10, 4, "Now playing: minimum clearance", "black", 9))),
        ocrfast.Stream(),
    )
    texts = set()
    for seed in range(4):
        cells = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), np.uint8)
        frame[40:] = Image.fromarray(cells).resize((640, 440), Image.Resampling.BICUBIC)
        texts.add(stream.read(frame).lines[0].text)
    assert len(texts) == 1


def test_single_line_is_stable_and_current():
    stream = ocrfast.Stream(layout="line")
    for seed, value in enumerate(["00:58", "00:58", "00:59", "00:59", "01:00"]):
        frame = add_noise(np.asarray(draw_page((120, 36), (8, 6, value))), seed)
        assert stream.read(frame).text == value


def test_size_format_and_rotation_may_change():
    stream, frame = ocrfast.Stream(), draw_dashboard()
    opaque = np.dstack([frame, np.zeros(frame.shape[:2], np.uint8)])
    for image in (
        frame,
        frame[:200],
        frame[..., 0],
        opaque,
        frame[..., ::-1],
        draw_text("Total 42"),
    ):
        assert_equals_recognize(stream.read(image), image)
    for turns, value in (
        (1, "1354"),
        (1, "1854"),
        (3, "1854"),
        (0, "1354"),
        (2, "1354"),
        (2, "99"),
    ):
        image = np.rot90(draw_dashboard(value), turns)
        assert_equals_recognize(stream.read(image), image)


def test_vertical_line_appears_and_changes():
    stream = ocrfast.Stream()
    for label in ("", "Requests served", "Errors reported", ""):
        frame = draw_dashboard().copy()
        frame[40:260, 580:620] = np.rot90(draw_page((220, 40), (10, 8, label)))
        assert_equals_recognize(stream.read(frame), frame)


def test_regions_are_tracked_separately():
    options = {
        "regions": [(390, 70, 520, 115), ocrfast.Region((390, 130, 520, 175), allow="0123456789")]
    }
    stream = ocrfast.Stream(**options)
    first = stream.read(draw_dashboard())
    second = stream.read(frame := draw_dashboard("1854"))
    assert_equals_recognize(second, frame, **options)
    assert second.pages[1] is first.pages[1]
    assert list_changes(stream) == [[], ["1854"], []]


def test_timeout_leaves_no_stale_text():
    stream = ocrfast.Stream(timeout=1e-9)
    for _ in range(2):  # The second call has the same pixels, which are still unread.
        with pytest.raises(TimeoutError) as raised:
            stream.read(draw_dashboard())
        assert raised.value.partial.text == ""
        assert not stream.changes
    stream._options = stream._options._replace(timeout=None)
    assert_equals_recognize(stream.read(draw_dashboard()), draw_dashboard())
    stream._options = stream._options._replace(timeout=1e-9)
    with pytest.raises(TimeoutError) as raised:
        stream.read(draw_dashboard("1854"))
    assert "Queue depth" in raised.value.partial.text
    assert "1354" not in raised.value.partial.text
    stream._options = stream._options._replace(timeout=None)
    assert_equals_recognize(stream.read(draw_dashboard("1854")), draw_dashboard("1854"))
    assert list_changes(stream) == [[], ["Open connections 1854"], []]


def test_invalid_input_leaves_the_stream_usable():
    with pytest.raises(TypeError, match="no option 'colour'"):
        ocrfast.Stream(colour=True)
    stream = ocrfast.Stream()
    text = stream.read(draw_dashboard()).text
    with pytest.raises(ocrfast.OcrError):
        stream.read(b"not an image")
    assert stream.read(draw_dashboard()).text == text


def test_tiny_and_random_frames_are_safe():
    random, stream = np.random.default_rng(0), ocrfast.Stream()
    for shape in ((1, 1), (1, 17, 3), (9, 1, 4), (23, 91, 3)):
        for _ in range(3):
            frame = random.integers(0, 256, shape, np.uint8)
            assert stream.read(frame).pages[0].box == (0, 0, shape[1], shape[0])


def test_threads_may_share_a_stream():
    stream, values = ocrfast.Stream(), [str(1000 + 111 * i) for i in range(8)]
    with ThreadPoolExecutor(4) as executor:
        results = executor.map(stream.read, map(draw_dashboard, values))
    assert all(value in result.text for value, result in zip(values, results, strict=True))
