"""Error-rate bounds for the handwritten digit model."""

import itertools
import re

import numpy as np
from PIL import Image, ImageDraw

from ocrfast import GlyphClassifier, recognize
from ocrfast.training.synthesis.mnist import read_mnist
from support.drawing import load_font
from support.error_rates import assert_error_rate, assert_lines_match
from support.glyph_pages import add_noise
from support.pen_strokes import draw_handwriting


def recognize_digits(image):
    return recognize(image, model="handwritten-digits").text


def compute_accuracy(images, labels):
    return np.mean(np.array(list(map(recognize_digits, images))) == labels.astype(str))


def test_digits_and_punctuation_in_either_polarity():
    texts = ["7", "1", "12.50", "-3,75", "0.5", "4711", "2024-03-15"]
    pairs = []
    for text, height in itertools.product(texts, [20, 40, 150]):
        image = draw_handwriting(text, height)
        pairs += [(recognize_digits(image), text), (recognize_digits(255 - image), text)]

    assert all(recognized for recognized, _ in pairs)
    assert_error_rate(pairs, 0.012)  # One character, in both polarities.


def test_touching_digits_on_every_isa(isa):
    texts = ["30245", "52730", "40352"]
    pairs = [(recognize_digits(draw_handwriting(text, gap=0.5)), text) for text in texts]

    assert_error_rate(pairs, 0.07)


def test_rows_on_a_shaded_sheet_beside_a_dark_surface():
    text, lines = "12.50\n-304\n7,25\n1001", []
    for height in (24, 90):
        padding = (0, 0), (2 * height, 0)
        sheet = np.pad(draw_handwriting(text, height), padding, constant_values=255)
        sheet[:, :height] = 20
        photo = add_noise((40 + 0.7 * sheet) * np.linspace(0.6, 1, len(sheet))[:, None], 4)
        lines += recognize_digits(photo).split()

    assert_lines_match(lines, 2 * text.split())


def test_punctuation_of_large_widely_spaced_handwriting():
    texts = ["-14.25", "-7.70", "0.5"]

    lines = [recognize_digits(draw_handwriting(text, 200, gap=4.5)) for text in texts]

    assert_lines_match(lines, texts)


def test_numbers_in_adjacent_cells_stay_separate():
    left, right = draw_handwriting("25", 60), draw_handwriting("30", 60)
    width = np.flatnonzero((left < 128).any(axis=0))[-1] + 35
    table = np.pad(np.hstack([left[:, :width], right]), ((40, 40), (0, 0)), constant_values=255)
    table[:, width + 4 : width + 6] = 0

    numbers = recognize_digits(table).split()

    assert list(map(len, numbers)) == [2, 2]
    assert_lines_match(numbers, ["25", "30"])


def test_blank_paper_and_printed_words_give_no_text():
    form = Image.new("L", (400, 120), 235)
    assert recognize_digits(add_noise(np.array(form), 6)) == ""
    ImageDraw.Draw(form).text((20, 40), "Amount payable", 0, load_font(24))
    assert recognize_digits(form) == ""


def test_mnist_and_usps_accuracy(data_directory):
    images, labels = read_mnist(data_directory / "mnist", "t10k")
    assert compute_accuracy(images, labels) >= 0.994
    classifier = GlyphClassifier("gradient").fit(*read_mnist(data_directory / "mnist", "train"))
    assert classifier.score(images, labels) >= 0.99
    with np.load(data_directory / "usps/usps_test.npz") as usps:
        assert compute_accuracy(usps["images"], usps["labels"]) >= 0.96


def test_bank_check_accuracy(data_directory):
    is_correct = [
        re.sub(r"\D", "", recognize_digits(path)) == path.with_suffix(".gt.txt").read_text().strip()
        for path in data_directory.glob("digit-strings/car_*.jpg")
    ]
    assert is_correct
    assert np.mean(is_correct) >= 0.7
