"""Measures the figures of docs/benchmarks/teaching.md. Times are CPU time; set OMP_NUM_THREADS=1.

usage: OCRFAST_DATA=DATA python -m bench.accuracy.teaching {books,tune,review,fonts,digits}...
"""

import argparse
import random
import string
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from rapidfuzz.distance import Levenshtein

import ocrfast
from bench.common.loading import get_data_path, load_pixels, load_tsv
from bench.common.tables import print_header, print_row, print_table
from bench.common.timing import time_call

# Debian's fonts-unifont, fonts-aenigma, fonts-dancingscript, fonts-staypuft and fonts-isabella.
FONTS = ["unifont.otf", "upheavtt.ttf", "DancingScript-Regular.otf", "StayPuft.ttf", "Isabella.ttf"]
PRINT_MODEL = ocrfast.Model.load("print")


def list_books():
    return sorted(path for path in get_data_path("historical-lines").iterdir() if path.is_dir())


def load_labeled_lines(paths):
    return [
        (load_pixels(path, "L"), path.with_suffix(".gt.txt").read_text("utf-8").strip())
        for path in paths
    ]


def load_directory(directory, max_count=None):
    return load_labeled_lines(sorted(directory.glob("*.png"))[:max_count])


def recognize_lines(model, lines, **options):
    return [ocrfast.recognize(p, model=model, layout="line", **options).text for p, _ in lines]


def compute_error_percent(model, lines):
    pairs = zip(recognize_lines(model, lines), lines, strict=True)
    error_count = sum(Levenshtein.distance(recognized, text) for recognized, (_, text) in pairs)
    return 100 * error_count / sum(len(text) for _, text in lines)


def teach_lines(model, lines):
    for pixels, text in lines:
        model = model.teach(pixels, text)
    return model


def append_mean_row(rows):
    figures = []
    for name, *values in rows:
        figures.append(values)
        yield name, *values
    yield "mean", *np.mean(figures, axis=0)


def iter_taught_books():
    """Yields each book's name, the model taught every third line, the time, and the other lines."""
    for book in list_books():
        lines = load_directory(book, 150)
        model, seconds = time_call(partial(teach_lines, PRINT_MODEL, lines[::3]))
        yield book.name, model, seconds, [line for i, line in enumerate(lines) if i % 3]


def measure_time_ratio(model, lines, **options):
    """Returns the recognition time of `model` over that of the untaught model."""
    calls = [partial(recognize_lines, each, lines, **options) for each in (model, PRINT_MODEL)]
    seconds = [[time_call(call)[1] for call in calls] for _ in range(3)]
    return np.divide(*np.min(seconds, axis=0))


def measure_books():
    modern_lines = load_directory(get_data_path("scan-lines"))
    modern_error = compute_error_percent(PRINT_MODEL, modern_lines)
    rows = (
        (
            name,
            compute_error_percent(PRINT_MODEL, test_lines),
            compute_error_percent(model, test_lines),
            seconds * 1000 / len(model.samples),
            measure_time_ratio(model, test_lines),
            measure_time_ratio(model, test_lines, correct=False),
            compute_error_percent(model, modern_lines) - modern_error,
        )
        for name, model, seconds, test_lines in iter_taught_books()
    )
    header = ["book", "untaught %", "taught %", "ms per taught line", "time ratio"]
    print_table(
        [*header, "time ratio, correct=False", "increase on modern lines"], append_mean_row(rows)
    )


def measure_tuning():
    modern_lines = load_directory(get_data_path("scan-lines"))
    modern_error = compute_error_percent(PRINT_MODEL, modern_lines)

    def iter_rows():
        for name, model, _, test_lines in iter_taught_books():
            tuned, seconds = time_call(partial(model.tune, progress=False))
            increase = compute_error_percent(tuned, modern_lines) - modern_error
            yield name, compute_error_percent(tuned, test_lines), seconds, increase

    header = ["book", "tuned %", "seconds", "increase on modern lines"]
    print_table(header, append_mean_row(iter_rows()))


def compute_learning_curve(lines, test_lines):
    model, errors = PRINT_MODEL, []
    for start in range(0, len(lines), 10):
        model = teach_lines(model, lines[start : start + 10])
        errors.append(compute_error_percent(model, test_lines))
    return errors


def measure_line_selection():
    curves = {"select_for_review": [], "random": []}
    for book in list_books():
        lines = load_directory(book)
        if len(lines) < 400:
            continue
        test_lines, pool = lines[::4], [line for i, line in enumerate(lines) if i % 4]
        for seed in range(5):
            random.Random(seed).shuffle(pool)
            selected = ocrfast.select_for_review([p for p, _ in pool], count=50, layout="line")
            selected_lines = [pool[line.index] for line in selected]
            curves["select_for_review"].append(compute_learning_curve(selected_lines, test_lines))
            curves["random"].append(compute_learning_curve(pool[:50], test_lines))
    rows = ((name, *np.mean(errors, axis=0)) for name, errors in curves.items())
    print_table(["lines taught", 10, 20, 30, 40, 50], rows)


def render_codes(font_path, characters, rng):
    for _ in range(200):
        font = ImageFont.truetype(font_path, rng.choice([20, 24, 27, 32, 40]))
        text, margin = "".join(rng.choices(characters, k=rng.randint(6, 12))), rng.randint(3, 12)
        left, top, right, bottom = font.getbbox(text)
        image = Image.new("L", (right - left + 2 * margin, bottom - top + 2 * margin), 255)
        ImageDraw.Draw(image).text((margin - left, margin - top), text, 0, font)
        yield np.asarray(image), text


def measure_font(name):
    path = next(Path("/usr/share/fonts").rglob(name))
    model, seconds = time_call(partial(PRINT_MODEL.teach_font, path))
    accuracies = []
    for letters in (string.ascii_uppercase, string.ascii_letters):
        # An all-capitals font has no distinct lowercase glyphs.
        characters = sorted(set(letters + string.digits) & set(model.samples[0].text))
        lines = list(render_codes(path, characters, random.Random(1)))
        accuracies += [100 - compute_error_percent(each, lines) for each in (PRINT_MODEL, model)]
    return name, *accuracies, seconds


def measure_fonts():
    header = ["font", "capitals %", "taught %", "mixed case %", "taught %", "seconds"]
    print_table(header, append_mean_row(map(measure_font, FONTS)))


def measure_digits():
    directory = get_data_path("digit-strings")
    header, *records = load_tsv(directory / "index.tsv")
    rows = [dict(zip(header, record, strict=True)) for record in records]
    rows = [row for row in rows if row["name"].startswith("car_")]
    groups = sorted({row["group"] for row in rows})
    random.Random(0).shuffle(groups)
    rows.sort(key=lambda row: groups.index(row["group"]))
    lines = load_labeled_lines((directory / row["name"]).with_suffix(".jpg") for row in rows)
    last_taught_group = groups.index(rows[499]["group"])
    test_lines = [
        line
        for line, row in zip(lines, rows, strict=True)
        if groups.index(row["group"]) > last_taught_group
    ]
    base = ocrfast.Model.load("handwritten-digits")
    taught, teaching_seconds = time_call(partial(teach_lines, base, lines[:500]))
    tuned, tuning_seconds = time_call(partial(taught.tune, progress=False))
    print_header(["model", "exact matches", "seconds"])
    for name, model, seconds in (
        ("untaught", base, 0),
        ("taught", taught, teaching_seconds),
        ("tuned", tuned, tuning_seconds),
    ):
        matches = np.equal(recognize_lines(model, test_lines), [text for _, text in test_lines])
        print_row([name, f"{matches.mean():.1%} of {len(test_lines)}", f"{seconds:.1f}"])


BENCHMARKS = {
    "books": measure_books,
    "tune": measure_tuning,
    "review": measure_line_selection,
    "fonts": measure_fonts,
    "digits": measure_digits,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", nargs="+", choices=BENCHMARKS)
    for benchmark in parser.parse_args().benchmarks:
        BENCHMARKS[benchmark]()
