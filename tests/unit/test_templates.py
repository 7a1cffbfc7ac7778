import math

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageDraw, ImageFilter

from ocrfast import locate, match_template
from support.drawing import encode_image, load_font
from support.glyph_pages import add_noise

# A quarter of the FFT error that `locate` tolerates, as a fraction of the squared value range.
MAX_FFT_ERROR = 1e-6


def compute_reference_errors(image, template, mask=None):
    is_included = np.ones(template.shape, bool) if mask is None else mask != 0
    windows = sliding_window_view(image.astype(float), template.shape)
    return np.array([((row - template)[:, is_included] ** 2).mean(axis=1) for row in windows])


def locate_greedily(errors, size, max_error):
    errors, (height, width), boxes = errors.astype(np.float32), size, []
    while errors.min() <= max_error:
        y, x = np.unravel_index(errors.argmin(), errors.shape)
        boxes.append((x, y, x + width, y + height))
        errors[max(y - height + 1, 0) : y + height, max(x - width + 1, 0) : x + width] = np.inf
    return boxes


def make_noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("size", [(1, 1), (2, 5), (3, 4), (5, 3), (9, 70), (23, 1), (23, 70)])
def test_small_templates_match_numpy(isa, size, masked):
    image, template = make_noise((23, 70)), make_noise(size, 1)
    image[:8, :8], template[:2, :2] = 255, 0  # These pairs overflow a 16-bit partial sum.
    mask = make_noise(size, 2) % 3 if masked and size != (1, 1) else None
    errors = match_template(image, template, mask)
    assert errors.dtype == np.float32
    np.testing.assert_allclose(errors, compute_reference_errors(image, template, mask), 3e-7, 0.065)


def test_the_smallest_templates_are_exact(isa):
    image = make_noise((40, 150))
    errors = match_template(image, image[7:11, 90:94])
    assert np.array_equal(errors, compute_reference_errors(image, image[7:11, 90:94]))


@pytest.mark.parametrize("kind", ["bytes", "masked", "floats", "extremes"])
@pytest.mark.parametrize(
    ("shape", "size"), [((150, 333), (40, 50)), ((560, 530), (500, 480)), ((201, 203), (200, 200))]
)
def test_large_templates_match_numpy(isa, kind, shape, size):
    image, template = make_noise(shape), make_noise(size, 1)
    mask = make_noise(size, 2) > 99 if kind == "masked" else None
    if kind == "floats":
        image, template = image + 1000.5, template + 1000.25
    if kind == "extremes":
        image, template = image // 250 * 255, template // 250 * 255
    errors = match_template(image, template, mask)
    assert errors.shape == (shape[0] - size[0] + 1, shape[1] - size[1] + 1)
    rng = np.random.default_rng(3)
    offsets = [(0, 0), np.subtract(errors.shape, 1), *rng.integers(0, errors.shape, (12, 2))]
    for y, x in offsets:
        expected = compute_reference_errors(
            image[y : y + size[0], x : x + size[1]], template, mask
        ).item()
        assert errors[y, x] == pytest.approx(expected, abs=MAX_FFT_ERROR * 255**2)


def test_fft_tiles_cover_every_offset(isa):
    image = make_noise((130, 210)).astype(np.float32)
    template = image[50:57, 60:69]
    np.testing.assert_allclose(
        match_template(image, template), compute_reference_errors(image, template), 0, 0.065
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("size", [(3, 4), (30, 36)])
def test_locate_is_the_greedy_choice_even_among_near_ties(isa, size, dtype):
    image = np.full((70, 320), 250, dtype)
    image[20], image[::17, ::29] = 0, 249
    template = image[19:, 28:][: size[0], : size[1]]
    expected = locate_greedily(compute_reference_errors(image, template), size, 9000)
    assert locate(image, template, max_error=9000) == expected
    assert locate(image, template, max_error=9000, count=3) == expected[:3]


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_locate_resolves_ties_on_a_uniform_background(dtype):
    image, template = np.full((90, 400), 230, dtype), make_noise((30, 36)).astype(dtype) // 16 + 220
    image[:, 310:], image[40, 100], image[70:] = 229, 231, 228
    errors = compute_reference_errors(image, template)
    for max_error in (errors.min() + 0.01, 9000):
        assert locate(image, template, max_error=max_error) == locate_greedily(
            errors, (30, 36), max_error
        )


def test_default_max_error_is_a_quarter_of_the_masked_variance():
    template, mask = np.array([[100, 140, 0]], np.uint8), np.array([[1, 1, 0]])
    assert locate(template + 10, template, mask) == [(0, 0, 3, 1)]
    assert locate(template + 11, template, mask) == []


@pytest.mark.parametrize("invalid_value", [np.nan, np.inf, -np.inf, 1e30])
def test_an_invalid_float_is_detected_at_any_index(isa, invalid_value):
    for index in range(37):
        image = np.ones((1, 37), np.float32)
        image[0, index] = invalid_value
        with pytest.raises(ValueError, match="NaN, infinite or too large"):
            match_template(image, np.ones((1, 2), np.float32))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_color_is_the_mean_of_its_channels(isa, dtype):
    image = make_noise((40, 70, 3)).astype(dtype)
    for view in (image, image[::-2, ::3], image.swapaxes(0, 1), image[:, :, 1:2]):
        gray = view.mean(axis=2).astype(np.uint8 if dtype == np.uint8 else float)
        errors = match_template(view, np.zeros((1, 1), dtype))
        np.testing.assert_allclose(errors, np.square(gray, dtype=float), 0, 0.065)


def test_locate_finds_every_copy_and_nothing_else():
    image, template = make_noise((200, 300)), make_noise((16, 12), 1)
    assert locate(image, template) == []
    assert len(locate(image, template, max_error=math.inf, count=2)) == 2
    image[184:, 288:] = image[:16, :12] = template
    image[50:66, 70:82] = template // 8 * 8
    assert locate(image, template) == [(0, 0, 12, 16), (288, 184, 300, 200), (70, 50, 82, 66)]


def test_locate_ignores_masked_pixels():
    image, template = make_noise((90, 90)), make_noise((40, 40), 1)
    mask = np.tri(40, dtype=bool)
    image[30:70, 10:50][mask] = template[mask]
    assert locate(image, template) == []
    assert locate(image, template, mask, max_error=0) == [(10, 30, 50, 70)]


def test_files_and_any_channel_order(tmp_path):
    image = make_noise((40, 60, 3))
    Image.fromarray(image[5:15, 20:32]).save(tmp_path / "icon.png")
    for variant in (image, image[:, :, ::-1], np.dstack([image, np.full((40, 60), 255, np.uint8)])):
        assert locate(variant, tmp_path / "icon.png", max_error=0) == [(20, 5, 32, 15)]


ONES = np.ones((4, 4), np.uint8)


@pytest.mark.parametrize("search", [match_template, locate])
@pytest.mark.parametrize(
    ("image", "template", "mask", "message"),
    [
        (ONES[:2], ONES, None, "larger than the image"),
        (ONES, ONES[:0], None, "empty"),
        (ONES[0], ONES, None, "shape"),
        (ONES, ONES / 2, None, "dtype"),
        (ONES * 1j, ONES * 1j, None, "dtype"),
        (ONES * np.nan, ONES / 2, None, "NaN"),
        (ONES / 2, ONES * np.nan, None, "NaN"),
        (ONES, ONES, ONES[:2], "mask has the shape"),
        (ONES, ONES, ONES * 0, "every pixel"),
        (ONES, ONES, np.eye(4) + 0.5, "weights"),
    ],
)
def test_invalid_input_raises_a_specific_error(search, image, template, mask, message):
    with pytest.raises(ValueError, match=message):
        search(image, template, mask)


def draw_button(label, color=(0, 120, 215), label_offset=0):
    image = Image.new("RGB", (140, 60), "white")
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((13, 13, 126, 46), 5, fill=color)
    draw.text((70 + label_offset, 30), label, "white", load_font(15), anchor="mm")
    return image


BUTTON_BOX = (10, 10, 130, 50)


@pytest.mark.parametrize(
    "screen",
    [
        draw_button("Delete all"),
        draw_button("Save 3"),
        draw_button("Sale 8"),
        draw_button("Save 8", (0, 215, 120)),
        draw_button("Save 8", (215, 120, 0)),
    ],
)
def test_another_label_or_color_is_no_match_by_default(screen):
    template = draw_button("Save 8").crop(BUTTON_BOX)
    assert locate(screen, template) == []
    assert locate(screen, template, max_error=2000, count=1) == [BUTTON_BOX]


@pytest.mark.parametrize(
    "transform",
    [
        lambda image: encode_image(image, "JPEG", quality=60),
        lambda image: add_noise(np.asarray(image), 10),
        lambda image: np.asarray(image)[:, :, ::-1],
        lambda image: image.convert("L"),
        lambda image: image.point(lambda value: 0.95 * value),
        lambda image: image.filter(ImageFilter.GaussianBlur(0.6)),
        lambda _: draw_button("Save 8", label_offset=1),
    ],
)
def test_a_degraded_copy_is_a_match_by_default(transform):
    screen = draw_button("Save 8")
    (box,) = locate(transform(screen), screen.crop(BUTTON_BOX))
    assert box == pytest.approx(BUTTON_BOX, abs=1)


def test_count_applies_to_verified_matches():
    template = np.asarray(draw_button("Save 8").crop(BUTTON_BOX))
    # The noisy copy has a higher mean error than each button with another label.
    screen = np.vstack(
        [*[draw_button("Save 3")] * 20, add_noise(np.asarray(draw_button("Save 8")), 15)]
    )
    assert locate(screen, template, count=1) == [(10, 1210, 130, 1250)]


def test_a_template_of_one_color_tolerates_noise():
    image = np.full((60, 90), 200, np.uint8)
    image[20:44, 30:54] = 80
    assert locate(add_noise(image, 2), image[20:44, 30:54]) == [(30, 20, 54, 44)]


@pytest.mark.parametrize("search", [match_template, locate])
def test_oversized_arguments_are_rejected(search):
    with pytest.raises(ValueError, match="image must have at most 150,000,000 pixels"):
        search(np.broadcast_to(1.0, (20_000, 20_000)), ONES)
    with pytest.raises(ValueError, match="template must have at most 16,777,216 pixels"):
        search(*[np.broadcast_to(1.0, (5000, 5000))] * 2)
