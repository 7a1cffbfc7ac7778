"""A word list with counts, searched by edit distance."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from . import _core, model_file
from ._core import WordMatch
from .files import StrPath

GAP = "•"

type ConfusionCosts = Mapping[tuple[str, str], float]


class Lexicon:
    """An immutable collection of words in any script, each of at most 255 characters.

    `words` maps each word to its count, or is an iterable of words whose occurrences are counted.
    """

    native: _core.Lexicon  # For the other modules of the package; not part of the public API.

    def __init__(self, words: Mapping[str, float] | Iterable[str]) -> None:
        if isinstance(words, str | bytes):
            raise TypeError(f"words must be a collection of words, not one string: {words[:40]!r}")
        word_counts = words if isinstance(words, Mapping) else Counter(words)
        unique_words = list(word_counts)
        counts = np.array(list(word_counts.values()), np.float64)
        order = _core.Lexicon.compute_storage_order(unique_words, counts)
        lengths = np.array([len(word) for word in unique_words], np.intp)
        text = "".join([unique_words[index] for index in order.tolist()])
        self.native = _core.Lexicon(text, np.bincount(lengths).astype(np.uint32), counts[order])

    def lookup(
        self,
        word: str,
        max_edits: float = 2,
        *,
        wildcard: str | None = GAP,
        confusions: ConfusionCosts | None = None,
    ) -> list[WordMatch]:
        """Returns every word within `max_edits`, by ascending distance, then descending count.

        An edit inserts, deletes or substitutes a character, or transposes two adjacent ones. The
        search is case-sensitive. Each `wildcard` matches one character at no cost. `confusions`
        defines cheaper edits as `{(observed, intended): cost}`, such as `{("rn", "m"): 0.3}`.
        """
        return self.lookup_many([word], max_edits, wildcard=wildcard, confusions=confusions)[0]

    def lookup_many(
        self,
        words: Iterable[str],
        max_edits: float = 2,
        *,
        wildcard: str | None = GAP,
        confusions: ConfusionCosts | None = None,
    ) -> list[list[WordMatch]]:
        """Returns the result of `lookup` for each word, using one native call."""
        if isinstance(words, str):
            raise TypeError(
                f"words must be a collection of words, not one string: {words[:40]!r}; use lookup"
            )
        if wildcard and len(wildcard) > 1:
            raise ValueError(f"wildcard must be one character, not {wildcard!r}")
        native_confusions = None
        if confusions:
            native_confusions = _core.Confusions(
                [(observed, intended, cost) for (observed, intended), cost in confusions.items()]
            )
        code_point = ord(wildcard) if wildcard else None
        return self.native.lookup_many(list(words), max_edits, code_point, native_confusions)

    def __len__(self) -> int:
        return len(self.native)

    def __contains__(self, word: object) -> bool:
        try:
            return isinstance(word, str) and bool(self.lookup(word, 0, wildcard=None))
        except ValueError:  # `word` exceeds the maximum word length.
            return False

    def __iter__(self) -> Iterator[str]:
        text, start = self.native.get_text(), 0
        for length, word_count in enumerate(self.native.get_bucket_sizes().tolist()):
            for _ in range(word_count):
                yield text[start : start + length]
                start += length

    def __repr__(self) -> str:
        return f"<Lexicon of {len(self)} words>"

    def __reduce__(self) -> tuple[Any, ...]:
        return from_arrays, (to_arrays(self),)

    def save(self, path: StrPath) -> None:
        """Writes the lexicon to a file, atomically."""
        model_file.save_file(path, "Lexicon", {}, to_arrays(self))

    @staticmethod
    def load(source: StrPath) -> Lexicon:
        """Loads the shipped lexicon "english", or a file written by `save`."""
        return load_english_lexicon() if source == "english" else _load_file(source)


@cache
def load_english_lexicon() -> Lexicon:
    return _load_file(model_file.SHIPPED_DIRECTORY / "english-words.safetensors")


def _load_file(path: StrPath) -> Lexicon:
    with model_file.open_file(path, "Lexicon") as (_, arrays):
        return from_arrays(arrays)


def to_arrays(lexicon: Lexicon) -> model_file.Arrays:
    """Returns the arrays that store `lexicon` in a model file. Their prefix is "lexicon."."""
    native = lexicon.native
    counts = native.get_counts()
    float32_counts = counts.astype(np.float32)
    return {
        "lexicon.text": np.frombuffer(native.get_text().encode(errors="surrogatepass"), np.uint8),
        "lexicon.sizes": native.get_bucket_sizes(),
        "lexicon.counts": float32_counts if np.array_equal(float32_counts, counts) else counts,
    }


def from_arrays(arrays: model_file.Arrays) -> Lexicon:
    """The inverse of `to_arrays`."""
    lexicon = Lexicon.__new__(Lexicon)
    text = arrays["lexicon.text"].tobytes().decode(errors="surrogatepass")
    lexicon.native = _core.Lexicon(text, arrays["lexicon.sizes"], arrays["lexicon.counts"])
    return lexicon
