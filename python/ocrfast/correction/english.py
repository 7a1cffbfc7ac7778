"""Builds the shipped English files: python -m ocrfast.correction.english PROSE EARLY_TEXTS

Both arguments are directories of .txt.gz files. Requires symspellpy, for its word counts, and the
Debian packages wamerican, wbritish, wamerican-large and wbritish-large.
"""

import argparse
import gzip
import random
from importlib import resources
from pathlib import Path

import numpy as np

from .. import model_file
from .._core import FIRST_WORD
from ..lexicon import GAP, Lexicon
from . import estimation, ngrams
from .classifier import CompletionClassifier
from .english_words import WORD, build_english_lexicon
from .filling import label_answers
from .language_model import LanguageModel, MixtureComponent

_SEED = 0
_HOLDOUT_INTERVAL = 3  # Every third text is held out.
_GAPS_PER_TEXT = 2000
_CONTEXT_WORD_COUNT = 12
_PUNCTUATION = ",.;:?!"


def _load_web_counts(file_name: str) -> dict[str, int]:
    lines = (resources.files("symspellpy") / file_name).read_text("utf-8-sig").splitlines()
    return {words: int(count) for words, count in (line.rsplit(" ", 1) for line in lines)}


def _load_word_lists(directory: Path, suffix: str) -> list[str]:
    paths = [directory / f"{variety}-english{suffix}" for variety in ("american", "british")]
    return [word for path in paths for word in path.read_text("utf-8").split()]


def _load_texts(directory: Path) -> list[str]:
    return [gzip.decompress(path.read_bytes()).decode() for path in sorted(directory.glob("*.gz"))]


def fit_english_model(
    lexicon: Lexicon, prose: list[str], web_bigrams: dict[str, int]
) -> LanguageModel:
    """Fit bigrams to `prose` and `web_bigrams`, scaled so that the rarest web bigram counts 2."""
    corpus = estimation.build_corpus(prose)
    token_map = estimation.build_token_map(corpus.get_words(), lexicon)
    stream = token_map[corpus.get_stream()]
    web_stream = estimation.build_token_map(" ".join(web_bigrams).split(), lexicon)[FIRST_WORD:]
    counts = np.array(list(web_bigrams.values()), np.float64)
    web_weights = np.column_stack([0 * counts, np.floor(2 * counts / counts.min())])
    # The web list has no punctuation and no rare bigrams, so its high counts are compressed to
    # keep them from dominating the prose.
    web_weights = np.floor(web_weights**0.8 + 0.5)
    weights = np.concatenate([np.ones(len(stream)), web_weights.ravel()])

    smoothed_counts = lexicon.native.get_counts() ** 0.8
    prior = np.concatenate([np.full(FIRST_WORD, 1e-6), smoothed_counts / smoothed_counts.sum()])
    prior[0] = 0.03  # Out-of-vocabulary words.
    tables = ngrams.estimate_tables(
        np.concatenate([stream, web_stream]), 4e5 * prior, 2, weights=weights, min_count=2
    )
    prior_rates = np.array([0.95 if word[0].isupper() else 0.05 for word in lexicon])
    return LanguageModel(
        lexicon,
        estimation.estimate_capitalization_rates(corpus, token_map, prior_rates),
        [MixtureComponent(tables, 1)],
        *estimation.fit_spelling_model(estimation.fold_words(lexicon), order=4),
    )


def _add_typo(word: str, rng: random.Random) -> str:
    index = rng.randrange(len(word))
    return word[:index] + rng.choice("aceflnorstu") + word[index + 1 :]


def _add_gaps(word: str, rng: random.Random) -> str:
    """Replace characters with a run of gaps, which is sometimes miscounted as in transcriptions."""
    hidden_count = min(rng.choices([1, 2, 3, 4], [82, 13, 3, 2])[0], len(word))
    gap_count = max(hidden_count + rng.choices([0, -1, -2, 1], [84, 10, 3, 3])[0], 1)
    index = rng.randrange(len(word) - hidden_count + 1)
    return word[:index] + GAP * gap_count + word[index + hidden_count :]


def _degrade_context(words: list[str], degradation: float, rng: random.Random) -> str:
    """Gaps occur in clusters, in which other words also have gaps and typos."""
    weights = [1, degradation, degradation / 3]
    transforms = rng.choices([None, _add_gaps, _add_typo], weights, k=len(words))
    return " ".join(
        transform(word, rng) if transform else word
        for word, transform in zip(words, transforms, strict=True)
    )


def _make_example(words: list[str], index: int, rng: random.Random) -> tuple[str, str, str, str]:
    """Return words[index] with gaps, its left and right context, and the answer."""
    word = words[index].rstrip(_PUNCTUATION)
    punctuation, degradation = words[index][len(word) :], rng.choice([0.01, 0.05, 0.25])
    if rng.random() < 0.06:  # Noise or illegible punctuation after the word.
        gapped, word, punctuation = word + GAP, word + punctuation[:1], punctuation[1:]
    else:
        has_typo = rng.random() < 0.05 + degradation / 3
        gapped = _add_gaps(_add_typo(word, rng) if has_typo else word, rng)
    left = _degrade_context(words[max(index - _CONTEXT_WORD_COUNT, 0) : index], degradation, rng)
    right = _degrade_context(words[index + 1 : index + 1 + _CONTEXT_WORD_COUNT], degradation, rng)
    return gapped, left, f"{punctuation} {right}", word


def fit_classifier(english: LanguageModel, texts: list[str]) -> CompletionClassifier:
    """Fit to synthetic gaps in held-out texts, filled by a language model of the other texts."""
    training_texts = [text for index, text in enumerate(texts) if index % _HOLDOUT_INTERVAL]
    language_model = estimation.fit_language_model(training_texts, english)
    rng = random.Random(_SEED)
    examples = []
    for text in texts[::_HOLDOUT_INTERVAL]:
        words = text.split()
        # Damage is uniform over characters, so words are sampled in proportion to their length.
        lengths = [len(word) for word in words]
        for index in rng.choices(range(len(words)), lengths, k=_GAPS_PER_TEXT):
            if WORD.fullmatch(words[index].rstrip(_PUNCTUATION)) and lengths[index] < 30:
                examples.append(_make_example(words, index, rng))
    return CompletionClassifier().refit_weights(*label_answers(language_model, examples))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prose", type=Path, help="modern English")
    parser.add_argument("early_texts", type=Path, help="transcriptions, for the gap classifier")
    parser.add_argument("--word-lists", type=Path, default=Path("/usr/share/dict"))
    parser.add_argument(
        "--output", type=Path, default=model_file.SHIPPED_DIRECTORY, help="output directory"
    )
    options = parser.parse_args()

    prose = _load_texts(options.prose)
    lexicon = build_english_lexicon(
        "\n".join(prose),
        _load_web_counts("frequency_dictionary_en_82_765.txt"),
        _load_word_lists(options.word_lists, ""),
        _load_word_lists(options.word_lists, "-large"),
    )
    web_bigrams = _load_web_counts("frequency_bigramdictionary_en_243_342.txt")
    english = fit_english_model(lexicon, prose, web_bigrams)
    classifier = fit_classifier(english, _load_texts(options.early_texts))
    header, arrays = english.serialize()
    header["judge"] = [round(weight, 3) for weight in classifier.weights]  # See Corrector.save.
    lexicon.save(options.output / "english-words.safetensors")
    model_file.save_file(options.output / "english.safetensors", "Language", header, arrays)


if __name__ == "__main__":
    main()
