"""Estimation of a language model from texts."""

import copy
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._core import FIRST_WORD
from ..lexicon import GAP, Lexicon
from ..model_file import Arrays
from .language_model import LanguageModel, MixtureComponent
from .ngrams import FloatArray, IntArray, estimate_tables, quantize_costs
from .word_classes import group_by_context, group_by_spelling_key

_UNKNOWN_TOKEN = 0
_MAX_ALPHABET_SIZE = 120
# A loss cost is the cost of a character being illegible. These are the limits of the sample from
# which loss costs are estimated, and their smoothing pseudo-count.
_MAX_SAMPLE_LINES, _MAX_SAMPLE_CHARS = 8000, 4_000_000
_PRIOR_LOSS_COUNT = 20


def build_corpus(texts: Iterable[str]) -> _core.Corpus:
    corpus = _core.Corpus()
    for text in texts:
        corpus.add_text(text)
    return corpus


def fold_words(lexicon: Lexicon) -> list[str]:
    """Return the case-folded words in the order of their ids."""
    return _core.fold_text("\n".join(lexicon)).split("\n")


def build_token_map(words: Sequence[str], lexicon: Lexicon) -> NDArray[np.uint32]:
    """Return the lexicon's token id for each special token and then for each of `words`."""
    ids = {word: index for index, word in enumerate(fold_words(lexicon), FIRST_WORD)}
    word_ids = (ids.get(word, _UNKNOWN_TOKEN) for word in words)
    return np.array([*range(FIRST_WORD), *word_ids], np.uint32)


def estimate_capitalization_rates(
    corpus: _core.Corpus, token_map: IntArray, prior: FloatArray
) -> NDArray[np.uint8]:
    """Return each lexicon word's rate, scaled to 0-255. `token_map` maps the corpus's token ids."""
    total_counts, capitalized_counts = (
        np.bincount(token_map[FIRST_WORD:], counts, FIRST_WORD + len(prior))[FIRST_WORD:]
        for counts in (corpus.get_mid_sentence_counts(), corpus.get_capitalized_counts())
    )
    return np.asarray((255 * (capitalized_counts + prior) / (total_counts + 1)).round(), np.uint8)


def fit_spelling_model(words: Sequence[str], order: int) -> tuple[str, Arrays]:
    """Return the alphabet and character n-gram tables of case-folded words, each counted once."""
    shuffled = [words[i] for i in np.random.default_rng(0).permutation(len(words)).tolist()]
    alphabet = "".join(c for c, _ in Counter("".join(words)).most_common(_MAX_ALPHABET_SIZE))
    joined = "\n".join(["", *shuffled, ""])
    code_points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
    # Token 0 is the word boundary, and token 1 is any character outside the alphabet.
    tokens = np.ones(int(code_points.max()) + 1, np.uint8)
    tokens[[ord(c) for c in "\n" + alphabet]] = [0, *range(2, 2 + len(alphabet))]
    return alphabet, estimate_tables(tokens[code_points], np.full(len(alphabet) + 2, 0.1), order)


def fit_language_model(texts: list[str], background: LanguageModel) -> LanguageModel:
    """Return a mixture of `background` and trigrams of words, spelling keys and context classes."""
    corpus = build_corpus(texts)
    words, stream = corpus.get_words(), corpus.get_stream()
    if not words:
        return background
    frequencies = np.bincount(stream, minlength=FIRST_WORD + len(words))[FIRST_WORD:] / len(stream)
    corpus_frequencies = dict(zip(words, frequencies.tolist(), strict=True))
    counts = background.lexicon.native.get_counts()
    background_frequencies = dict(
        zip(fold_words(background.lexicon), counts / counts.sum(), strict=True)
    )

    # The background's weight decreases with the corpus's size, and increases with the overlap of
    # the two word distributions.
    overlap = sum(
        min(frequency, background_frequencies.get(word, 0))
        for word, frequency in corpus_frequencies.items()
    )
    weight = float(np.clip(1 / (1 + len(stream) ** 0.5 / (2000 * overlap**4 + 1)), 0.001, 0.5))
    cased_words = dict(zip(background_frequencies, background.lexicon, strict=True))

    def compute_count(word: str) -> int:
        from_corpus = (1 - weight) * corpus_frequencies.get(word, 0)
        return round(1e12 * float(from_corpus + weight * background_frequencies.get(word, 0)))

    vocabulary = background_frequencies | corpus_frequencies
    lexicon = Lexicon({cased_words.get(word, word): compute_count(word) for word in vocabulary})

    lexicon_words = fold_words(lexicon)
    token_map = build_token_map(words, lexicon)
    background_ids = build_token_map(lexicon_words, background.lexicon)
    corpus_ids = np.zeros(len(background_ids), np.uint32)
    corpus_ids[token_map] = np.arange(len(token_map))
    zero_costs = np.zeros(len(background_ids), np.uint8)
    lexicon_stream = token_map[stream]
    spelling_classes = group_by_spelling_key(lexicon_words)
    context_classes = group_by_context(
        lexicon_words, spelling_classes, spelling_classes[lexicon_stream]
    )
    word_tables = _fit_trigrams(stream, len(token_map))
    components = [
        MixtureComponent(word_tables, 0.2 * (1 - weight), corpus_ids, zero_costs),
        _fit_class_component(spelling_classes, lexicon_stream, lexicon, 0.35 * (1 - weight)),
        _fit_class_component(context_classes, lexicon_stream, lexicon, 0.45 * (1 - weight)),
        MixtureComponent(background.components[0].tables, weight, background_ids, zero_costs),
    ]
    prior_rates = np.concatenate([np.full(FIRST_WORD, 0.3), background.capitalization_rates / 255])
    rates = estimate_capitalization_rates(
        corpus, token_map, prior_rates[background_ids[FIRST_WORD:]]
    )
    # A small vocabulary is not enough training data for the spelling model.
    has_enough_words = len(words) > (2000 if overlap < 0.3 else 30_000)
    alphabet, tables = fit_spelling_model(words if has_enough_words else lexicon_words, order=5)
    model = LanguageModel(lexicon, rates, components, alphabet, tables)
    return copy.replace(model, loss_costs=_estimate_loss_costs(model, texts))


def _fit_trigrams(stream: IntArray, vocabulary_size: int) -> Arrays:
    counts = np.bincount(stream, minlength=vocabulary_size)
    prior = np.zeros(vocabulary_size)
    prior[:FIRST_WORD] = 0.1
    # Good-Turing estimate: the number of words that occur once predicts the unseen mass.
    prior[_UNKNOWN_TOKEN] += min(int(np.count_nonzero(counts == 1)), 0.05 * len(stream))
    return estimate_tables(stream, prior, order=3)


def _fit_class_component(
    classes: NDArray[np.uint32], stream: IntArray, lexicon: Lexicon, weight: float
) -> MixtureComponent:
    """Fit class trigrams. Within a class, a word's probability is proportional to its count."""
    counts = np.concatenate([np.zeros(FIRST_WORD), lexicon.native.get_counts()]) + 1
    member_costs = quantize_costs(counts / np.bincount(classes, counts)[classes])
    tables = _fit_trigrams(classes[stream], int(classes.max()) + 1)
    return MixtureComponent(tables, weight, classes, member_costs)


def _estimate_loss_costs(model: LanguageModel, texts: list[str]) -> NDArray[np.float32]:
    """Estimate the cost of each character being illegible, by filling the gaps of `texts`."""
    lost_counts = np.zeros(len(model.alphabet))
    indices = {character: index for index, character in enumerate(model.alphabet)}
    lines = (line for text in texts if GAP in text for line in text.splitlines() if GAP in line)
    sample = "\n".join(itertools.islice(lines, _MAX_SAMPLE_LINES))[:_MAX_SAMPLE_CHARS]
    for gapped_word in model.native.fill_gaps(sample, 0, len(sample), 5):
        for completion in gapped_word.completions:
            for character in _core.fold_text("".join(completion.supplied)):
                if character in indices:
                    lost_counts[indices[character]] += completion.probability
    visible_counts = Counter(_core.fold_text(sample))
    expected_counts = np.array([visible_counts[c] for c in model.alphabet], np.float64)
    expected_counts *= lost_counts.sum() / max(expected_counts.sum(), 1)
    ratios = (lost_counts + _PRIOR_LOSS_COUNT) / (expected_counts + _PRIOR_LOSS_COUNT)
    return np.asarray(-np.log(ratios), np.float32)
