"""Measures start-up, each input type, option and export, batches, scaling and memory.

usage: python -m bench.speed.embedding [--write] [SECTION...]

Prints the tables of docs/benchmarks/embedding.md, and with --write updates that page. The
sections are its headings: start-up arrays pillow-images files options results pytesseract batches
scaling memory. Needs Linux, and OCRFAST_DATA for the screen and the pages.
"""

import compileall
import functools
import io
import json
import pickle
import random
import re
import statistics
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import ocrfast
from bench.common.loading import REPOSITORY_ROOT, get_data_path
from bench.common.tables import format_duration, format_table
from bench.common.timing import measure_seconds, time_call
from ocrfast import pytesseract as shim

DOCS = REPOSITORY_ROOT / "docs"
DATA = get_data_path()
SAMPLE, FIELD = DOCS / "images/screen.png", (142, 74, 398, 106)
IMAGES = {
    "Field": Image.open(SAMPLE).convert("RGB").crop(FIELD),
    "Screen": Image.open(DATA / "ui-screens/doc-04.png").convert("RGB"),
    "Page": Image.open(DATA / "scan-pages/doc-filing_01.png").convert("RGB"),
}
BOOK_PAGES = sorted(DATA.glob("scan-pages/book-*.tiff"))[:8]
READ_COMMAND = [sys.executable, "-m", "ocrfast", "read"]
MEMORY_HELPER_SOURCE = """
def get_megabytes(field):
    rows = open("/proc/self/status").read().splitlines()
    return next(int(row.split()[1]) for row in rows if row.startswith(field)) / 1024
"""


def run_in_new_process(script):
    return json.loads(
        subprocess.check_output([sys.executable, "-c", MEMORY_HELPER_SOURCE + script])
    )


measure_call = functools.partial(measure_seconds, min_batch_seconds=0.005)


def iter_table(title, cases, measure_case):
    yield title, *IMAGES
    yield from iter_rows(cases, measure_case)


def iter_rows(cases, measure_case):
    """Yields a row per case, with the duration that `measure_case(case, image)` returns."""
    for name, case in cases.items():
        yield name, *(format_duration(measure_case(case, image)) for image in IMAGES.values())


def measure_recognition(image, **options):
    return measure_call(lambda: ocrfast.recognize(image, **options).text)


def iter_input_table(title, makers):
    return iter_table(title, makers, lambda make, image: measure_recognition(make(image)))


def to_gray(image):
    return np.asarray(image.convert("L"))


def convert_mode(image, mode):
    return image.convert(mode, dither=Image.Dither.NONE, palette=Image.Palette.ADAPTIVE)


def encode_image(image, file_format, mode="RGB", **settings):
    file = io.BytesIO()
    convert_mode(image, mode).save(file, file_format, **settings)
    return file.getvalue()


def measure_start_up():
    compileall.compile_dir(Path(ocrfast.__file__).parent, quiet=1)  # As pip does on installation.
    script = f"""
import time, numpy, PIL.Image
crop = numpy.asarray(PIL.Image.open({str(SAMPLE)!r}).crop({FIELD}))
size, start = get_megabytes("VmRSS"), time.perf_counter()
import ocrfast
assert ocrfast.recognize(crop).text
print([time.perf_counter() - start, get_megabytes("VmHWM") - size])"""
    times, sizes = zip(*(run_in_new_process(script) for _ in range(9)), strict=True)
    yield "In a new process", "Time"
    first_call = f"{format_duration(statistics.median(times))}, {max(sizes):.0f} MB"
    yield "`import ocrfast` and a first field, once NumPy and Pillow are imported", first_call

    def measure_command(*command):
        return format_duration(
            measure_call(
                lambda: subprocess.check_output(command), clock=time.perf_counter, repeat_count=15
            )
        )

    imports = "import numpy, PIL.Image"
    yield f'`python -c "{imports}"`', measure_command(sys.executable, "-c", imports)
    with tempfile.TemporaryDirectory() as directory:
        for name in ("field.png", "field.tif", "field.pdf"):
            IMAGES["Field"].save(Path(directory, name))
            yield f"`ocrfast read {name}`", measure_command(*READ_COMMAND, Path(directory, name))


def measure_arrays():
    def make_capture_view(image):
        return np.pad(image.convert("RGBA"), [(9, 9), (9, 9), (0, 0)])[9:-9, 9:-9]

    makers = {
        "Gray `uint8`": to_gray,
        "RGB `uint8`": np.asarray,
        "A view into a BGRA capture": make_capture_view,
        "RGB as a reversed view of BGR": lambda image: np.asarray(image)[..., ::-1],
        "One channel of three": lambda image: np.asarray(image)[..., 1],
        "RGB in planes": lambda image: np.moveaxis(np.array(image.split()), 0, 2),
        "RGBA in planes": lambda image: np.moveaxis(
            np.moveaxis(make_capture_view(image), 2, 0).copy(), 0, 2
        ),
        "Text that is only in alpha": lambda image: np.pad(
            255 - to_gray(image)[..., None], [(0, 0), (0, 0), (3, 0)]
        ),
        "`bool`": lambda image: to_gray(image) > 127,
        "Gray `uint16`": lambda image: to_gray(image) * np.uint16(257),
        "Gray `float64`": lambda image: to_gray(image) / 255,
        "RGB `float32`": lambda image: np.asarray(image, np.float32) / 255,
        "RGBA `float32`": lambda image: make_capture_view(image) / np.float32(255),
    }
    return iter_input_table("Array", makers)


def measure_pillow_images():
    modes = ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK")
    makers = {mode: functools.partial(convert_mode, mode=mode) for mode in modes}
    makers["I;16"] = lambda image: Image.fromarray(to_gray(image) * np.uint16(257))
    return iter_input_table("Mode", makers)


def measure_files():
    formats = {
        "PNG": ("PNG", "RGB", {}),
        "PNG, gray": ("PNG", "L", {}),
        "JPEG": ("JPEG", "RGB", {"quality": 90}),
        "WebP": ("WEBP", "RGB", {"method": 0}),
        "BMP": ("BMP", "RGB", {}),
        "TIFF, LZW": ("TIFF", "RGB", {"compression": "tiff_lzw"}),
        "TIFF, Group 4": ("TIFF", "1", {"compression": "group4"}),
        "PDF of a JPEG": ("PDF", "RGB", {"resolution": 200}),
        "PDF of a gray JPEG": ("PDF", "L", {"resolution": 200}),
        "PDF of a Group 4 scan": ("PDF", "1", {"resolution": 200}),
    }

    def measure_case(case, image):
        file_format, mode, settings = case
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(encode_image(image, file_format, mode, **settings))
            return measure_recognition(file.name)

    def measure_per_page(case, image):
        file_format, mode, settings = case
        rest = [convert_mode(image, mode)] * 9
        return (
            measure_case(
                (file_format, mode, {**settings, "save_all": True, "append_images": rest}), image
            )
            / 10
        )

    yield from iter_table("File", formats, measure_case)
    yield from iter_rows(
        {"TIFF, Group 4, each of ten pages": formats["TIFF, Group 4"]}, measure_per_page
    )
    yield from iter_rows(
        {"PNG, as bytes": "PNG"},
        lambda file_format, image: measure_recognition(encode_image(image, file_format)),
    )


def generate_words(count, seed=0):
    rng = random.Random(seed)
    return ["".join(rng.choices(string.ascii_lowercase, k=9)) for _ in range(count)]


def measure_options():
    word_list = generate_words(100_000)
    cases = {
        "None": {},
        "`correct=False`": {"correct": False},
        "`allow`, digits": {"allow": "0123456789-"},
        "`pattern`, a date": {"pattern": r"\d{4}-\d\d-\d\d"},
        "`choices`, a list of 10": {"choices": word_list[:10]},
        "`choices`, a list of 100,000": {"choices": word_list},
        "`lexicon`, a list of 10": {"lexicon": word_list[:10]},
        "`lexicon`, a list of 100,000": {"lexicon": word_list},
        "`lexicon`, a `Lexicon` of 100,000": {"lexicon": ocrfast.Lexicon(word_list)},
    }
    yield from iter_table(
        "Option", cases, lambda case, image: measure_recognition(np.asarray(image), **case)
    )
    field = np.asarray(IMAGES["Field"])
    for option, count in [("choices", 10), ("choices", 100_000), ("lexicon", 100_000)]:
        lists = ([word, *word_list[1:count]] for word in generate_words(4, seed=1))
        seconds = min(
            time_call(functools.partial(ocrfast.recognize, field, **{option: words}))[1]
            for words in lists
        )
        yield (
            f"`{option}`, a list of {count:,} that is not cached",
            format_duration(seconds),
            "",
            "",
        )


def measure_results():
    steps = {
        "`words`": lambda result: result.words,
        "`lines`": lambda result: result.lines,
        "`chars`": lambda result: result.chars,
        "`find`": lambda result: result.find("of the"),
        "`draw`": ocrfast.Result.draw,
        "`to_tsv`": ocrfast.Result.to_tsv,
        "`to_alto`": ocrfast.Result.to_alto,
        "`to_hocr`": ocrfast.Result.to_hocr,
        "`to_json`": ocrfast.Result.to_json,
        "`to_json(chars=True)`": lambda result: result.to_json(chars=True),
        "Pickling and unpickling": lambda result: pickle.loads(pickle.dumps(result)),
    }

    def measure_case(step, image):
        pixels = np.asarray(image)
        return min(
            time_call(functools.partial(step, ocrfast.recognize(pixels)))[1] for _ in range(5)
        )

    return iter_table("On a new result", steps, measure_case)


def measure_pytesseract():
    calls = {
        "`image_to_string`": shim.image_to_string,
        "`image_to_string`, `--psm 6`": functools.partial(shim.image_to_string, config="--psm 6"),
        "`image_to_string`, with a timeout": functools.partial(shim.image_to_string, timeout=9),
        "`image_to_data`, as a dict": functools.partial(shim.image_to_data, output_type="dict"),
        "`image_to_boxes`": shim.image_to_boxes,
    }
    return iter_table("Call", calls, lambda call, image: measure_call(lambda: call(image)))


def measure_batches():
    def measure_row(name, run, repeat_count):
        one, two = (
            measure_call(
                functools.partial(run, jobs), clock=time.perf_counter, repeat_count=repeat_count
            )
            for jobs in (1, 2)
        )
        return name, format_duration(one), format_duration(two), f"{one / two:.2f}"

    def read_all(images, jobs):
        if jobs == 1:
            return [ocrfast.recognize(image) for image in images]
        return list(ocrfast.recognize_many(images, jobs=jobs))

    def read_directory(directory, jobs):
        output = tempfile.mkdtemp(prefix=".", dir=directory)
        subprocess.check_call([*READ_COMMAND, directory, "-o", output, "-j", str(jobs)])

    yield "Input", "One core", "Two", "Speedup"
    for name, images in {
        "64 book pages as arrays": [to_gray(Image.open(path)) for path in BOOK_PAGES] * 8,
        "48 book pages as files": BOOK_PAGES * 6,
        "5,000 fields as arrays": [np.asarray(IMAGES["Field"])] * 5000,
        "2,000 fields as PNG bytes": [encode_image(IMAGES["Field"], "PNG")] * 2000,
    }.items():
        yield measure_row(f"`recognize_many`, {name}", functools.partial(read_all, images), 3)
    for name, contents in {
        "120 book pages": [path.read_bytes() for path in BOOK_PAGES] * 15,
        "2,000 fields": [encode_image(IMAGES["Field"], "TIFF")] * 2000,
    }.items():
        with tempfile.TemporaryDirectory() as directory:
            for index, content in enumerate(contents):
                Path(directory, f"{index}.tif").write_bytes(content)
            yield measure_row(
                f"`ocrfast read -o`, {name}", functools.partial(read_directory, directory), 1
            )


def measure_scaling():
    makers = {
        "Book page": "np.asarray(Image.open(path).convert('L').resize(size))",
        "Checkerboard of single pixels": "np.uint8((y + x) % 2 * 255)",
        "Checkerboard of 12-pixel squares": "np.uint8((y // 12 + x // 12) % 2 * 255)",
        "Halftone": "np.asarray(Image.linear_gradient('L').resize(size).convert('1').convert('L'))",
        "Noise": "np.random.default_rng(0).integers(0, 256, (3000, 2000), np.uint8)",
        "Dots 10 pixels apart": "np.uint8((y % 10 > 4) | (x % 10 > 4)) * 255",
    }

    def measure_cost(maker, tiles):
        seconds, size, length = run_in_new_process(f"""
import time, numpy as np, ocrfast
from PIL import Image
path, size, (y, x) = {str(BOOK_PAGES[0])!r}, (2000, 3000), np.ogrid[:3000, :2000]
image = np.tile({maker}, {tiles})
ocrfast.recognize(image[:9, :9])
open("/proc/self/clear_refs", "w").write("5")
before, start = get_megabytes("VmRSS"), time.process_time()
text = ocrfast.recognize(image).text
print([time.process_time() - start, get_megabytes("VmHWM") - before, len(text)])""")
        return f"{format_duration(seconds)}, {size:.0f} MB" + (
            f", {length:,} characters" if length else ""
        )

    yield "Image", "6 million pixels", "60 million"
    for name, maker in makers.items():
        yield name, measure_cost(maker, (1, 1)), measure_cost(maker, (2, 5))


def measure_memory():
    sizes = run_in_new_process(f"""
import random, numpy as np, ocrfast
from PIL import Image
page = np.tile(Image.open({str(SAMPLE)!r}), (4, 3, 1))
random.seed(0)
sizes = []
for call in range(1, 100_001):
    scale = 1000 if call % 200 == 0 else 60
    top, left = random.randrange(300), random.randrange(640)
    crop = page[top : top + random.randint(1, scale), left : left + random.randint(1, 5 * scale)]
    ocrfast.recognize(crop, layout=random.choice(["auto", "line"])).chars
    if call % 20_000 == 0:
        sizes.append(get_megabytes("VmRSS"))
print(sizes)""")
    yield "Calls", *(f"{20_000 * (index + 1):,}" for index in range(len(sizes)))
    yield "Resident", *(f"{size:.1f} MB" for size in sizes)


def update_docs_table(heading, table):
    """Replaces the first table under the heading."""
    page = DOCS / "benchmarks/embedding.md"
    table_pattern = re.compile(
        rf"(^## {heading.replace('-', '.')}\n(?:[^|\n].*\n|\n)*)(?:\|.*\n)+", re.I | re.M
    )
    text, count = table_pattern.subn(lambda match: match[1] + table, page.read_text("utf-8"))
    assert count == 1, f"the page has no table under {heading}"
    page.write_text(text, "utf-8")


SECTIONS = frozendict(
    {
        "start-up": measure_start_up,
        "arrays": measure_arrays,
        "pillow-images": measure_pillow_images,
        "files": measure_files,
        "options": measure_options,
        "results": measure_results,
        "pytesseract": measure_pytesseract,
        "batches": measure_batches,
        "scaling": measure_scaling,
        "memory": measure_memory,
    }
)


def main():
    for name in [argument for argument in sys.argv[1:] if argument != "--write"] or SECTIONS:
        header, *rows = SECTIONS[name]()
        table = format_table(header, rows)
        print(f"## {name}\n\n{table}", flush=True)
        if "--write" in sys.argv:
            update_docs_table(name, table)


if __name__ == "__main__":
    main()
