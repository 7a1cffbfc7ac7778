"""Gap filling on EEBO-TCP, the effect of a user's answers, and active against random labeling.

usage: python -m bench.accuracy.gap_filling
"""

import argparse
import bisect
import gzip
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from bench.common.loading import REPOSITORY_ROOT, get_data_path, load_tsv
from bench.common.timing import time_call
from ocrfast import Corrector
from ocrfast.active_learning import compute_uncertainty, iter_rounds
from ocrfast.correction.classifier import FEATURE_NAMES, CompletionClassifier
from ocrfast.correction.completions import complete_text, complete_word
from ocrfast.correction.filling import DEFAULT_THRESHOLD

SEED_COUNT, ROUND_COUNT, BATCH_SIZE = 20, 9, 100
MAX_ANSWER_COUNT, RANDOM_ORDER_COUNT = 50, 10


class Gap(NamedTuple):
    play: str
    left: str
    word: str
    right: str
    answer: str
    kind: str


class Prediction(NamedTuple):
    word: str
    features: Sequence[float]
    is_erasure: bool  # It replaces a gap with nothing, so it is never applied automatically.


def predict_from_excerpts(corrector, gaps):
    """Completes each gap from the twelve words on either side."""
    predictions = []
    for gap in gaps:
        (best,) = corrector.fill(gap.word, gap.left, gap.right, 1)
        part, *_ = complete_word(corrector.language_model, gap.word, gap.left, gap.right, 1)
        predictions.append(Prediction(best.word, part.features, not all(best.supplied)))
    return predictions


def predict_from_plays(corrector, gaps):
    """Completes each gap with all excerpts of its play, without answers, as the document."""
    predictions = []
    for _, play_gaps in itertools.groupby(gaps, lambda gap: gap.play):
        text, spans = "", []
        for gap in play_gaps:
            text += f" ◊ {gap.left} "
            spans.append((len(text), len(text) + len(gap.word)))
            text += f"{gap.word} {gap.right}"
        words = complete_text(corrector.language_model, text, 1)
        starts = [word.start for word in words]
        for start, end in spans:
            parts = words[bisect.bisect_left(starts, start) : bisect.bisect_left(starts, end)]
            word = text[start:end]
            for part in reversed(parts):
                prefix, suffix = word[: part.start - start], word[part.end - start :]
                word = prefix + part.completions[0].word + suffix
            is_erasure = not all(parts[0].completions[0].supplied)
            predictions.append(Prediction(word, parts[0].features, is_erasure))
    return predictions


def select_automatic_fills(probabilities, predictions):
    return (probabilities >= DEFAULT_THRESHOLD) & [not p.is_erasure for p in predictions]


def print_report(title, classifier, gaps, predictions):
    """Prints the accuracies, and returns each prediction's features and correctness."""
    features = np.array([prediction.features for prediction in predictions])
    is_correct = np.array(
        [p.word.lower() == gap.answer.lower() for p, gap in zip(predictions, gaps, strict=True)]
    )
    plays, kinds = np.array([gap.play for gap in gaps]), np.array([gap.kind for gap in gaps])
    by_kind = (f"{kind} {is_correct[kinds == kind].mean():.1%}" for kind in np.unique(kinds))
    print(f"{title}: top-1 accuracy {is_correct.mean():.1%}", *by_kind, sep="; ")
    shipped = classifier.predict_probabilities(features)
    cross_validated = np.zeros(len(gaps))
    for fold in np.array_split(np.unique(plays), 5):
        is_test = np.isin(plays, fold)
        refitted = classifier.refit_weights(features[~is_test], is_correct[~is_test])
        cross_validated[is_test] = refitted.predict_probabilities(features[is_test])
    for name, probabilities in (
        ("as shipped", shipped),
        ("refitted on other plays", cross_validated),
    ):
        print(f"  classifier {name}: {((probabilities >= 0.5) == is_correct).mean():.1%}")
    is_filled = select_automatic_fills(shipped, predictions)
    precision = is_correct[is_filled].mean()
    print(f"  filled automatically: {is_filled.mean():.1%}, with precision {precision:.1%}")
    return features, is_correct


def print_answer_effects(classifier, features, is_correct, predictions):
    """Prints the worst effect of 1 to MAX_ANSWER_COUNT answers on the unanswered gaps."""
    rng, shipped = np.random.default_rng(0), classifier.predict_probabilities(features)
    is_applicable = select_automatic_fills(np.ones(len(shipped)), predictions)
    was_filled = select_automatic_fills(shipped, predictions)
    sort_keys = [shipped, -shipped, np.abs(shipped - 0.5), np.abs(shipped - DEFAULT_THRESHOLD)]
    orders = [np.argsort(key) for key in sort_keys]
    orders += [rng.permutation(len(shipped)) for _ in range(RANDOM_ORDER_COUNT)]
    for name, is_eligible in (
        ("confirming", is_correct),
        ("rejecting", ~is_correct),
        ("mixed", np.ones_like(is_correct)),
    ):
        outcomes = []
        for order, count in itertools.product(orders, range(1, MAX_ANSWER_COUNT + 1)):
            answered = order[is_eligible[order]][:count]
            adapted = classifier.adapt_weights(features[answered], is_correct[answered])
            is_filled = is_applicable & (
                adapted.predict_probabilities(features) >= DEFAULT_THRESHOLD
            )
            is_filled[answered] = False
            outcomes.append((is_correct[is_filled].mean(), is_filled.sum() / was_filled.sum()))
        precision, fraction = np.min(outcomes, axis=0)
        print(
            f"  {name} answers, at worst: precision {precision:.1%}, {fraction:.1%} as many fills"
        )


def compute_learning_curves(features, is_correct, plays, seed):
    """Returns the test accuracy per round for active and random selection, and two baselines."""
    rng = np.random.default_rng(seed)
    folds = np.array_split(rng.permutation(np.unique(plays)), 5)
    train, pool, test = (
        np.flatnonzero(np.isin(plays, np.concatenate(folds[start:end])))
        for start, end in ((0, 1), (1, 3), (3, 5))
    )
    initial = rng.choice(train, BATCH_SIZE, replace=False)

    def fit_classifier(pool_indices):
        labeled = np.concatenate([initial, pool[list(pool_indices)]])
        prior = CompletionClassifier((0,) * (len(FEATURE_NAMES) + 1))
        return prior.refit_weights(features[labeled], is_correct[labeled], l2_strength=1)

    def compute_accuracy(classifier):
        return (
            (classifier.predict_probabilities(features[test]) >= 0.5) == is_correct[test]
        ).mean()

    curves = []
    for score in (
        lambda classifier: compute_uncertainty(classifier.predict_probabilities(features[pool])),
        lambda _: rng.random(len(pool)),
    ):
        first = fit_classifier([])
        rounds = iter_rounds(
            first,
            score=score,
            ask=lambda index: is_correct[pool[index]],
            refit=fit_classifier,
            batch_size=BATCH_SIZE,
        )
        curves.append(
            [compute_accuracy(c) for c in [first, *itertools.islice(rounds, ROUND_COUNT)]]
        )
    baselines = compute_accuracy(fit_classifier(range(len(pool)))), is_correct[test].mean()
    return [*curves, *([baseline] * (ROUND_COUNT + 1) for baseline in baselines)]


def plot_learning_curves(runs, path):
    """`runs` holds percentages, indexed by seed, curve and round."""
    means, errors = runs.mean(axis=0), runs.std(axis=0, ddof=1) / SEED_COUNT**0.5
    label_counts = np.arange(ROUND_COUNT + 1) * BATCH_SIZE
    axes = Figure(figsize=(6.4, 3.6), layout="constrained").subplots()
    names = ("active selection", "random selection", "whole pool labeled", "always predict correct")
    for name, mean, error in zip(names, means, errors, strict=True):
        print(f"{name:24}", *(f"{value:.1f}" for value in mean), f"± {error[-1]:.1f}")
        if name != names[-1]:
            axes.plot(label_counts, mean, label=name)
            axes.fill_between(label_counts, mean - error, mean + error, alpha=0.2)
    gains = runs[:, 0, -1] - runs[:, 1, -1]
    gain_error = gains.std(ddof=1) / SEED_COUNT**0.5
    print(f"active minus random, paired: {gains.mean():.2f} ± {gain_error:.2f}")
    axes.set(xlabel="labels from the pool", ylabel="accuracy on held-out plays (%)")
    axes.legend(loc="lower right")
    axes.figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--plot", type=Path, default=REPOSITORY_ROOT / "docs/benchmarks/gap-study.png"
    )
    options = parser.parse_args()
    paths = sorted(get_data_path("eebo").glob("train*/*.gz"))
    texts = [gzip.decompress(path.read_bytes()).decode() for path in paths]
    corrector, seconds = time_call(lambda: Corrector.fit(texts))
    print(f"fitted in {seconds:.1f} s")
    rows = load_tsv(get_data_path("eebo/gaps.tsv"))[1:]
    gaps = sorted((Gap._make(row[: len(Gap._fields)]) for row in rows), key=lambda gap: gap.play)
    _, seconds = time_call(lambda: sum(len(corrector.fill(g.word, g.left, g.right)) for g in gaps))
    print(f"{len(gaps)} gaps, {len(gaps) / seconds:.0f} per second")
    classifier = corrector.classifier
    predictions = predict_from_plays(corrector, gaps)
    print_report("with the play's other excerpts", classifier, gaps, predictions)
    predictions = predict_from_excerpts(corrector, gaps)
    features, is_correct = print_report("one excerpt", classifier, gaps, predictions)
    print_answer_effects(classifier, features, is_correct, predictions)

    plays = np.array([gap.play for gap in gaps])
    runs = [
        compute_learning_curves(features, is_correct, plays, seed) for seed in range(SEED_COUNT)
    ]
    plot_learning_curves(100 * np.array(runs), options.plot)


if __name__ == "__main__":
    main()
