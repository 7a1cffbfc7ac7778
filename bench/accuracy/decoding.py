"""The effect of correction and constraints on error rate, time and confidence.

python -m bench.accuracy.decoding
"""

import re
import unicodedata
from collections import Counter
from functools import partial

import numpy as np
from PIL import Image
from rapidfuzz.distance import Levenshtein

import ocrfast
from bench.common.loading import get_data_path
from bench.common.timing import measure_seconds, time_call

# The file pattern and the layout of each set.
DATA_SETS = frozendict(
    lines=("scan-lines/*", "line"),
    fields=("ui-fields/*", "line"),
    books=("scan-pages/book-*", "auto"),
    screens=("ui-screens/*", "auto"),
)
ASCII_PUNCTUATION = str.maketrans("“”„‘’`–—−", "\"\"\"'''---")


def normalize_text(text):
    text = unicodedata.normalize("NFKC", text).translate(ASCII_PUNCTUATION).replace("''", '"')
    return " ".join(re.sub(r"(?<=\w)-\n\s*(?=[a-z])", "", text).split())


def iter_samples(file_pattern):
    for path in sorted(get_data_path().glob(file_pattern)):
        if path.suffix not in (".txt", ".tsv"):
            with Image.open(path) as image:
                pixels = np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB"))
            yield pixels, normalize_text(path.with_suffix(".gt.txt").read_text("utf-8"))


def count_errors(set_name, text, truth):
    """Returns the error count and the total: of fields, of unordered words, or of characters."""
    if set_name == "fields":
        return text != truth, 1
    if set_name == "screens":
        recognized, expected = Counter(text.split()), Counter(truth.split())
        error_count = (recognized - expected).total() + (expected - recognized).total()
        return error_count, recognized.total() + expected.total()
    return Levenshtein.distance(text, truth), len(truth)


def report_correction(set_name, file_pattern, layout):
    totals = np.zeros((2, 3))  # Errors, total and seconds, without and with correction.
    words, results = [], {}
    for index, (pixels, truth) in enumerate(iter_samples(file_pattern)):
        # The second call on an image is faster, so the order alternates.
        for correct in (index % 2 == 0, index % 2 == 1):
            call = partial(ocrfast.recognize, pixels, layout=layout, correct=correct)
            results[correct], seconds = time_call(call)
            text = normalize_text(results[correct].text)
            totals[int(correct)] += (*count_errors(set_name, text, truth), seconds)
        true_words = set(truth.split())
        words += [(w.confidence, normalize_text(w.text) in true_words) for w in results[True].words]
    before, after = totals[:, 0] / totals[:, 1]
    print(f"{set_name}: {before:.2%} -> {after:.2%}, time {totals[1, 2] / totals[0, 2] - 1:+.0%}")
    if set_name != "books":  # Their ground truth joins hyphenated words.
        confident = [is_correct for confidence, is_correct in words if confidence >= 0.99]
        fraction = len(confident) / len(words)
        print(f"  confidence of 0.99: {fraction:.1%} of words, {np.mean(confident):.2%} correct")


def report_constraint_times():
    fields = list(iter_samples("ui-fields/date*"))
    truths = [truth for _, truth in fields]
    for name, options in {
        "no constraint": {},
        "allow": {"allow": "".join(sorted(set("".join(truths))))},
        "pattern": {"pattern": r"\w+([ ,./-]+\w+){2}"},
        "30 choices": {"choices": truths},
        "10,000 choices": {"choices": truths + [str(number) for number in range(9970)]},
    }.items():
        calls = [
            partial(ocrfast.recognize, pixels, layout="line", **options) for pixels, _ in fields
        ]
        seconds = np.mean([measure_seconds(call) for call in calls])
        print(f"a date field with {name}: {1e6 * seconds:.0f} µs")


def main():
    ocrfast.recognize(next(iter_samples(DATA_SETS["books"][0]))[0])  # Loads the model and lexicon.
    for set_name, (file_pattern, layout) in DATA_SETS.items():
        report_correction(set_name, file_pattern, layout)
    report_constraint_times()


if __name__ == "__main__":
    main()
