"""Times the lexicon, correction and teaching calls and commands, on small and large inputs.

Times are CPU time; set OMP_NUM_THREADS=1.

usage: OCRFAST_DATA=DATA python -m bench.speed.text_calls {lexicon,corrector,teaching}...
"""

import argparse
import contextlib
import gzip
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import ocrfast
from bench.common.loading import get_data_path, load_pixels, load_tsv
from bench.common.tables import print_row
from bench.common.timing import time_call
from ocrfast import Corrector, Lexicon, Model

MIN_TOTAL_SECONDS = 0.1


def print_duration(name, seconds):
    """Prints three significant digits, since some calls take only a few microseconds."""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    print_row([name, f"{seconds * scale:.3g} {unit}"])


def measure_call(name, function, *arguments, once=False, **options):
    """Prints the minimum CPU time of the calls within MIN_TOTAL_SECONDS, and returns the result."""
    durations = []
    while not durations or (sum(durations) < MIN_TOTAL_SECONDS and not once):
        result, seconds = time_call(lambda: function(*arguments, **options))
        durations.append(seconds)
    print_duration(name, min(durations))
    return result


def get_child_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_command(name, *arguments):
    command = [sys.executable, "-m", "ocrfast", *arguments]
    _, seconds = time_call(
        lambda: subprocess.run(command, capture_output=True, check=True),
        clock=get_child_cpu_seconds,
    )
    print_duration(f"`ocrfast {arguments[0]}`, {name}", seconds)


def load_early_english(size):
    files = sorted(get_data_path().glob("eebo/train/*.gz"))
    return "".join(gzip.decompress(file.read_bytes()).decode() for file in files[:60])[:size]


def measure_lexicon():
    english = measure_call('`Lexicon.load("english")`', Lexicon.load, "english", once=True)
    words = list(english)
    measure_call("`Lexicon`, 10 words", Lexicon, words[::14_000])
    million = [word + ending for word in words for ending in "0123456"]
    large = measure_call("`Lexicon`, a million words", Lexicon, million)
    measure_call("`lookup`", english.lookup, "goverment")
    measure_call("`lookup` among the million", large.lookup, "goverment")
    measure_call("`lookup`, four edits", english.lookup, "goverment", 4)
    costs = {("rn", "m"): 0.3, ("1", "l"): 0.2, ("cl", "d"): 0.3}
    measure_call("`lookup`, with `confusions`", english.lookup, "rnodern", confusions=costs)
    queries = [word[1:] for word in random.Random(0).choices(words, k=10_000)]
    measure_call("`lookup_many`, 10,000 words", english.lookup_many, queries)


def measure_corrector():
    _, observed, intended = zip(*load_tsv(get_data_path("ocr-errors/pairs.tsv"))[1:], strict=True)
    ocr, early = "\n".join(observed)[:1_000_000], load_early_english(4_000_000)
    english = measure_call('`Corrector.load("english")`', Corrector.load, "english", once=True)
    measure_call("`correct`, one word", english.correct, "tirnes")
    measure_call("`correct`, a page of 3 kB", english.correct, ocr[:3000])
    measure_call("`correct`, 1 MB", english.correct, ocr)
    measure_call("`correct`, 4 MB on one line", english.correct, ocr.replace("\n", " ") * 4)
    measure_call("`fill`, the first", english.fill, "gove•nmentt", once=True)
    measure_call("`fill`", english.fill, "gove•nment", "the", "of the people")
    measure_call("`fit`, a sentence", Corrector.fit, ["I loue her for her vertue."])
    fitted = measure_call("`fit`, 4 MB", Corrector.fit, [early])
    measure_call(
        "`fit`, one pair of 1 MB", Corrector.fit, [], [(ocr, "\n".join(intended)[:1_000_000])]
    )
    early = re.sub(r"(?<=\w{3})n(?=\w)", "•", early)
    measure_call(f"`fill_text`, 4 MB with {early.count('•'):,} gaps", fitted.fill_text, early)
    measure_call("`save`, fitted on 4 MB", fitted.save, "fitted.safetensors")
    measure_call("`load`, the same", Corrector.load, "fitted.safetensors")
    Path("word.txt").write_text("tbe gove•nment", "utf-8")
    measure_command("two words", "correct", "word.txt")
    measure_command("two words", "fill", "word.txt")
    play = max(get_data_path().glob("eebo/xml/*.xml"), key=lambda path: path.stat().st_size)
    measure_command(f"{play.stat().st_size / 1e6:.1f} MB of TEI", "fill", str(play))


def measure_teaching():
    paths = sorted(get_data_path().glob("historical-lines/*/*.png"))[:1000]
    texts = [path.with_suffix(".gt.txt").read_text("utf-8").strip() for path in paths]
    base = Model.load("print")

    def teach_all():
        model = base
        for path, text in zip(paths, texts, strict=True):
            model = model.teach(path, text, check=False)
        return model

    measure_call("`teach`, the first line of a process", base.teach, paths[0], texts[0], once=True)
    measure_call("`teach`, one line", base.teach, paths[0], texts[0])
    first, copies = load_pixels(paths[0], "L"), 1000 // (len(texts[0]) + 1)
    long_line, long_text = np.tile(first, copies), " ".join([texts[0]] * copies)
    measure_call(
        "`teach`, a line of 1,000 characters", base.teach, long_line, long_text, check=False
    )
    model = measure_call("`teach`, 1,000 lines from files", teach_all)
    measure_call("`save`, that model", model.save, "taught.safetensors", once=True)
    loaded = measure_call("`load`", Model.load, "taught.safetensors")
    measure_call("`teach`, one more line", loaded.teach, first[:, 1:], texts[0], once=True)
    measure_call("`with_lexicon`", loaded.with_lexicon, ["Zyrtec"])
    measure_call("`forget`, one of its samples", loaded.forget, loaded.samples[500])

    measure_call("`select_for_review`, one line", ocrfast.select_for_review, paths[:1])
    measure_call(
        "`select_for_review`, 20 of 1,000 lines", ocrfast.select_for_review, paths, count=20
    )
    pages = [
        Image.open(path).convert("L")
        for path in sorted(get_data_path().glob("scan-pages/*.png"))[:20]
    ]
    pages[0].save("pages.tif", save_all=True, append_images=pages[1:], compression="tiff_lzw")
    measure_call(
        "`select_for_review`, 20 in 20 pages", ocrfast.select_for_review, "pages.tif", count=20
    )
    lines = [line.text for line in ocrfast.recognize("pages.tif").lines if len(line.text) > 20]
    measure_call(
        "`teach`, every tenth line of those", base.teach, "pages.tif", lines[::10], check=False
    )

    Path("lines").mkdir()
    for number, path in enumerate(paths[:100]):
        shutil.copy(path, f"lines/{number}.png")
        shutil.copy(path.with_suffix(".gt.txt"), f"lines/{number}.gt.txt")
    measure_command("one line", "teach", "lines/0.png", "-o", "one.safetensors")
    measure_command("100 lines", "teach", "lines", "--no-check", "-o", "book.safetensors")
    for path in sorted(Path("lines").glob("*.txt"))[::5]:
        path.write_text(path.read_text("utf-8").replace("e", "c"), "utf-8")
    reteach_arguments = [
        "teach",
        "lines",
        "--no-check",
        "-m",
        "book.safetensors",
        "-o",
        "book.safetensors",
    ]
    measure_command("the same with 20 transcripts changed", *reteach_arguments)
    measure_command("100 lines", "review", "lines")
    measure_command("one line", "evaluate", "lines/0.png")
    measure_command("1,800 lines", "evaluate", str(get_data_path("historical-lines")))


def main():
    groups = {
        "lexicon": measure_lexicon,
        "corrector": measure_corrector,
        "teaching": measure_teaching,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="+", choices=groups)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        for name in options.groups:
            groups[name]()


if __name__ == "__main__":
    main()
