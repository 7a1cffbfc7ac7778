"""Word classes, whose n-grams are less sparse than those of the words themselves."""

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._core import FIRST_WORD
from .ngrams import IntArray

# The most frequent words each have their own class, and are the context features of the others.
_SINGLETON_CLASS_COUNT = 150
_CLUSTER_COUNT = 200
_MIN_WORD_COUNT = 4
_MAX_CLUSTERED_WORDS = 40_000
_KMEANS_ITERATIONS = 8


def group_by_spelling_key(words: list[str]) -> NDArray[np.uint32]:
    """Return a class per token id. Historical spellings of one word share a class."""
    word_classes = FIRST_WORD + _assign_ids(_core.compute_spelling_keys(words))
    return np.concatenate([np.arange(FIRST_WORD), word_classes]).astype(np.uint32)


def group_by_context(
    words: list[str], spelling_classes: IntArray, stream: IntArray
) -> NDArray[np.uint32]:
    """Return a class per token id. Words with similar neighbors in `stream` share a class.

    `stream` is a sequence of spelling classes. The classes come from k-means and resemble parts of
    speech. Rare words are grouped by their last two characters.
    """
    counts = np.bincount(stream, minlength=int(spelling_classes.max()) + 1)
    counts[:FIRST_WORD] = len(stream) + 1
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    # The ranks from `start` to `end` are clustered.
    start = FIRST_WORD + _SINGLETON_CLASS_COUNT
    end = min(int(np.count_nonzero(counts >= _MIN_WORD_COUNT)), _MAX_CLUSTERED_WORDS)

    suffix_classes = start + _CLUSTER_COUNT + _assign_ids([word[-2:] for word in words])
    classes = np.concatenate([np.arange(FIRST_WORD), suffix_classes])
    class_by_rank = np.arange(start)
    if end > start:
        clusters = _cluster_vectors(_compute_context_vectors(ranks[stream], start, end))
        class_by_rank = np.concatenate([class_by_rank, start + clusters])
    token_ranks = ranks[spelling_classes]
    is_frequent = token_ranks < end
    classes[is_frequent] = class_by_rank[token_ranks[is_frequent]]
    return classes.astype(np.uint32)


def _assign_ids(keys: list[str]) -> IntArray:
    """Return an id per key, in order of first occurrence. Equal keys have equal ids."""
    ids: dict[str, int] = {}
    return np.array([ids.setdefault(key, len(ids)) for key in keys], np.int64)


def _compute_context_vectors(ranks: IntArray, start: int, end: int) -> NDArray[np.float32]:
    """Return a unit vector per rank from `start` to `end`, of its frequent neighbors' counts."""
    sides = []
    for word, neighbor in ((ranks[1:], ranks[:-1]), (ranks[:-1], ranks[1:])):
        mask = (word >= start) & (word < end) & (neighbor < start)
        pair_indices = (word[mask] - start) * start + neighbor[mask]
        counts = np.bincount(pair_indices, minlength=(end - start) * start)
        sides.append(np.sqrt(counts.reshape(-1, start), dtype=np.float32))
    return _normalize_rows(np.hstack(sides))


def _normalize_rows(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9), np.float32)


def _cluster_vectors(vectors: NDArray[np.float32]) -> IntArray:
    """Run spherical k-means, initialized with frequent words, whose vectors are the least noisy."""
    centroids = vectors[: 5 * _CLUSTER_COUNT : 5]
    for _ in range(_KMEANS_ITERATIONS):
        assignments = (vectors @ centroids.T).argmax(axis=1)
        membership = np.equal.outer(np.arange(len(centroids)), assignments).astype(np.float32)
        centroids = _normalize_rows(membership @ vectors)
    return np.asarray(assignments, np.int64)
