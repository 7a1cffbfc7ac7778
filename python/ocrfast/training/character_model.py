"""Estimates the character bigram model of cpp/model/character_model.h."""

import argparse
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from .. import model_file
from .alphabets import ASCII, CJK_ALPHABET, is_cjk
from .synthesis.cjk_text import CjkText
from .synthesis.english_text import EnglishText
from .synthesis.resources import Resources

_UNITS_PER_NAT = 8
# In the order of `CharacterModel::Language`.
_LANGUAGES = ("simplified", "traditional", "japanese", "korean")
_CATEGORY_COUNT = 8
_OTHER, _HAN, _HIRAGANA, _KATAKANA, _HANGUL, _LATIN, _DIGIT, _SPACE = range(_CATEGORY_COUNT)
# The counts of each language are scaled to this total: half from prose, and half from words.
_TOTAL_COUNT = 3e6
_MIN_PAIR_COUNT = 1.0
_PSEUDOCOUNT = 0.5  # Added to the observed and the expected count of a pair.
# The encoder sees more Latin letters, digits and signs than the prose has.
_MAX_NON_CJK_COST = 7.0
_UNSEEN_PAIR_ASSOCIATION = -0.7  # In nats, in addition to that of the categories.


def _get_category(character: str) -> int:
    if character.isascii():
        is_letter, is_digit = character.isalpha(), character.isdigit()
        return (
            _LATIN if is_letter else _DIGIT if is_digit else _SPACE if character == " " else _OTHER
        )
    ranges = {_HIRAGANA: "ぁゖ", _KATAKANA: "ァヺーー", _HAN: "㐀鿿々々", _HANGUL: "가힣"}
    for category, bounds in ranges.items():
        if any(
            first <= character <= last for first, last in itertools.batched(bounds, 2, strict=True)
        ):
            return category
    return _OTHER


def _count_ngrams(weights: Mapping[str, float], length: int) -> Counter[str]:
    """The counts of the unigrams sum to half of `_TOTAL_COUNT`."""
    scale = _TOTAL_COUNT / 2 / sum(len(text) * weight for text, weight in weights.items())
    counts: dict[str, float] = {}
    for text, weight in weights.items():
        for start in range(len(text) - length + 1):
            ngram = text[start : start + length]
            counts[ngram] = counts.get(ngram, 0) + weight * scale
    return Counter(counts)


def estimate_arrays(corpora: Iterable[Iterable[Mapping[str, float]]]) -> model_file.Arrays:
    """`corpora` has for each of `_LANGUAGES` some mappings from a text to its weight."""
    characters = sorted({"\0", *ASCII, *filter(is_cjk, CJK_ALPHABET)})
    indices = {character: index for index, character in enumerate(characters)}
    categories = np.array([_get_category(character) for character in characters])
    is_letter = (categories >= _HAN) & (categories <= _HANGUL)
    costs, tables = [], []
    category_counts = np.ones((_CATEGORY_COUNT, _CATEGORY_COUNT))
    for parts in corpora:
        unigrams, bigrams = Counter[str](), Counter[str]()
        for weights in parts:
            unigrams.update(_count_ngrams(weights, 1))
            bigrams.update(_count_ngrams(weights, 2))
        counts = np.array([unigrams[character] for character in characters]) + _PSEUDOCOUNT
        cost = -np.log(counts / counts.sum())
        costs.append(np.where(is_letter, cost, np.minimum(cost, _MAX_NON_CJK_COST)))
        pairs = [
            (indices.get(pair[0], 0), indices.get(pair[1], 0), n) for pair, n in bigrams.items()
        ]
        first, second, pair_counts = map(np.array, zip(*pairs, strict=True))
        np.add.at(category_counts, (categories[first], categories[second]), pair_counts)
        expected = counts[first] * counts[second] / counts.sum()
        association = np.log((pair_counts + _PSEUDOCOUNT) / (expected + _PSEUDOCOUNT))
        is_kept = (pair_counts >= _MIN_PAIR_COUNT) & is_letter[first] & is_letter[second]
        tables.append(np.stack([first << 16 | second, pair_counts, association])[:, is_kept])

    # A pair that several languages have takes its association from the one that uses it most.
    keys, pair_counts, associations = np.concatenate(tables, axis=1)
    order = np.lexsort((-pair_counts, keys))
    keys, first_rows = np.unique(keys[order].astype(np.int64), return_index=True)
    return {
        "characters": np.array([ord(character) for character in characters], np.uint16),
        "costs": np.rint(np.array(costs) * _UNITS_PER_NAT).astype(np.uint8),
        "categories": categories.astype(np.uint8),
        "category_associations": _quantize(_estimate_category_associations(category_counts)),
        "successor_offsets": np.searchsorted(keys >> 16, range(len(characters) + 1)).astype("u4"),
        "successors": keys.astype(np.uint16),
        "associations": _quantize(associations[order][first_rows]),
    }


def _estimate_category_associations(counts: np.ndarray) -> np.ndarray:
    """Only pairs of CJK letters are estimated, since the prose has few other characters."""
    letters = slice(_HAN, _HANGUL + 1)
    observed = counts[letters, letters]
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    associations = np.full_like(counts, _UNSEEN_PAIR_ASSOCIATION)
    associations[letters, letters] += np.log(observed / expected).clip(-2.5, 0)
    for category in (_LATIN, _DIGIT):
        associations[category, category] = 2
    return associations


def _quantize(associations: np.ndarray) -> np.ndarray:
    return np.asarray(np.rint(associations * _UNITS_PER_NAT).clip(-127, 127), np.int8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("data", type=Path, help="the directory of the training data")
    parser.add_argument("--packages", type=Path, default=Path("/"), help="as in `ocrfast train`")
    arguments = parser.parse_args()
    resources = Resources(arguments.data, arguments.packages)
    text = CjkText(resources, EnglishText(resources))
    corpora = (text.get_weighted_texts(language) for language in _LANGUAGES)
    model_file.save_file(arguments.output, "CharacterModel", {}, estimate_arrays(corpora))


if __name__ == "__main__":
    main()
