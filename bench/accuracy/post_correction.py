"""Corrector.correct on other engines' output: python -m bench.accuracy.post_correction"""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import partial

from bench.common.loading import get_data_path, load_tsv
from bench.common.timing import time_call
from ocrfast import Corrector

FOLD_COUNT = 2
# Independent of the corrector's own list of units.
QUANTITY = re.compile(
    r"(?<![\w.,])\d+(?:[.,]\d+)* ?"
    r"(?:[kmcμµn]?[gml]|[kMG](?:B|Hz)|lbs?|oz|ft|yds?|cwt|ms|[ap]m|bn|[sd]|st|nd|rd|th|%)(?!\w)"
)


def count_words(text):
    """Returns the multiset of words and numbers, ignoring case."""
    text = unicodedata.normalize("NFKC", text).lower()
    return Counter(re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", text))


def count_errors(text, truth):
    observed, expected = count_words(text), count_words(truth)
    return (observed - expected).total() + (expected - observed).total()


def correct_by_line(corrector, lines):
    return [corrector.correct(line) for line in lines]


def correct_by_document(corrector, lines):
    return corrector.correct("\n".join(lines)).split("\n")


def evaluate_document(pairs, correct_lines):
    ocr_lines, true_lines = zip(*pairs, strict=True)
    corrected_lines, seconds = time_call(partial(correct_lines, ocr_lines))
    counts = Counter(seconds=seconds)
    for ocr, truth, corrected, corrected_truth in zip(
        ocr_lines, true_lines, corrected_lines, correct_lines(true_lines), strict=True
    ):
        counts.update(
            errors_before=count_errors(ocr, truth),
            errors_after=count_errors(corrected, truth),
            changed_words=(Counter(truth.split()) - Counter(corrected_truth.split())).total(),
            words=len(truth.split()),
            quantities=len(quantities := QUANTITY.findall(truth)),
            changed_quantities=(
                Counter(quantities) - Counter(QUANTITY.findall(corrected_truth))
            ).total(),
        )
    return counts


def print_report(title, documents, correctors, correct_lines):
    totals = defaultdict(Counter)
    for name, pairs in documents.items():
        counts = evaluate_document(pairs, partial(correct_lines, correctors[name]))
        totals[name.split("/")[0]].update(counts)
    totals["all"] = sum(totals.values(), Counter())
    print(f"{title}: {totals['all']['words'] / totals['all']['seconds']:.0f} words per second")
    for source, counts in totals.items():
        reduction = 1 - counts["errors_after"] / counts["errors_before"]
        changed = counts["changed_words"] / counts["words"]
        print(
            f"  {source:22} {reduction:6.1%} fewer errors; changes {changed:.2%} of the true words"
            f" and {counts['changed_quantities']} of {counts['quantities']} quantities",
            flush=True,
        )


def load_documents():
    """Returns the (OCR text, true text) pairs of each document's lines."""
    documents = defaultdict(list)
    for name, ocr, truth in load_tsv(get_data_path("ocr-errors/pairs.tsv"))[1:]:
        documents[name].append((ocr, truth))
    return documents


def fit_cross_validated(documents):
    """Returns, per document, a corrector that is fitted to the other folds."""
    names, correctors = sorted(documents), {}
    for fold in range(FOLD_COUNT):
        training_names = [name for index, name in enumerate(names) if index % FOLD_COUNT != fold]
        pairs = [pair for name in training_names for pair in documents[name]]
        correctors |= dict.fromkeys(names[fold::FOLD_COUNT], Corrector.fit([], pairs))
    return correctors


def main():
    documents = load_documents()
    shipped = dict.fromkeys(documents, Corrector.load("english"))
    print_report("as shipped, line by line", documents, shipped, correct_by_line)
    print_report("as shipped, whole documents", documents, shipped, correct_by_document)
    fitted = fit_cross_validated(documents)
    print_report("fitted to the other half, line by line", documents, fitted, correct_by_line)


if __name__ == "__main__":
    main()
