"""Estimation of n-gram tables with Chen and Goodman's modified Kneser-Ney smoothing."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..model_file import Arrays

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.integer[Any]]

_SORT_BLOCK_SIZE = 1 << 20


class _NgramCounts(NamedTuple):
    """The distinct n-grams of one order. `contexts` and `suffixes` index the next lower order."""

    contexts: IntArray
    tokens: IntArray
    suffixes: IntArray
    counts: FloatArray


def quantize_costs(probabilities: FloatArray) -> NDArray[np.uint8]:
    """Return the negative log probabilities in units of COST_STEP."""
    costs = -np.log(np.maximum(probabilities, 1e-30)) / _core.COST_STEP
    return np.asarray(costs.round().clip(0, 255), np.uint8)


def estimate_tables(
    stream: IntArray,
    prior: FloatArray,
    order: int,
    *,
    weights: FloatArray | None = None,
    min_count: int = 1,
) -> Arrays:
    """Return the tables of an n-gram model of `stream`, whose tokens index `prior`.

    `prior` holds the unigram pseudo-counts. `weights` is the count of the highest-order n-gram that
    ends at each token. Highest-order n-grams with a total count below `min_count` are pruned.
    """
    orders = _count_ngrams(stream.astype(np.int64), len(prior), order, weights)
    # Lower orders use continuation counts: the number of distinct preceding tokens.
    unigrams = np.bincount(orders[0].suffixes, orders[0].counts > 0, len(prior)).astype(np.float64)
    unigrams += prior - _compute_discounts(unigrams)
    probabilities = unigrams / unigrams.sum()
    tables: Arrays = {"0.costs": quantize_costs(probabilities)}
    for n, (contexts, tokens, suffixes, counts) in enumerate(orders, 1):
        is_kept = np.ones(len(counts), bool)
        if n < len(orders):
            counts = np.bincount(orders[n].suffixes, minlength=len(counts)).astype(np.float64)
        else:
            is_kept = counts >= min_count
        context_count = len(probabilities)
        discounted = (counts - _compute_discounts(counts)) * is_kept
        totals = np.maximum(np.bincount(contexts, counts, context_count), 1)
        backoffs = 1 - np.bincount(contexts, discounted, context_count) / totals
        sizes = np.bincount(contexts[is_kept], minlength=context_count)
        probabilities = discounted / totals[contexts] + backoffs[contexts] * probabilities[suffixes]
        tables[f"{n - 1}.backoffs"] = quantize_costs(backoffs)
        tables[f"{n - 1}.starts"] = np.concatenate([[0], sizes.cumsum()]).astype(np.uint32)
        tables[f"{n}.tokens"] = tokens[is_kept].astype(np.min_scalar_type(len(prior)))
        tables[f"{n}.costs"] = quantize_costs(probabilities[is_kept])
    return tables


def build_native_model(tables: Arrays) -> _core.NgramModel:
    order = sum(name.endswith(".costs") for name in tables)
    by_order: list[Mapping[str, NDArray[Any]]] = [
        select_arrays(tables, f"{n}.") for n in range(order)
    ]
    return _core.NgramModel(by_order)


def select_arrays(arrays: Arrays, prefix: str) -> Arrays:
    """Return the arrays whose names start with `prefix`, with the prefix removed."""
    return {
        name.removeprefix(prefix): array
        for name, array in arrays.items()
        if name.startswith(prefix)
    }


def _count_ngrams(
    stream: IntArray, vocabulary_size: int, order: int, weights: FloatArray | None
) -> list[_NgramCounts]:
    """Return the counts of each order from 2 to `order`."""
    orders = []
    indices = stream  # Per position, the index of the n-gram that starts there.
    for n in range(1, order):
        keys, next_indices = _index_unique(indices[:-1] * vocabulary_size + stream[n:])
        suffixes = np.empty(len(keys), np.int64)
        suffixes[next_indices] = indices[1:]
        counts = np.bincount(next_indices, None if weights is None else weights[n:])
        contexts, tokens = np.divmod(keys, vocabulary_size)
        orders.append(_NgramCounts(contexts, tokens, suffixes, counts.astype(np.float64)))
        indices = next_indices
    return orders


def _index_unique(values: IntArray) -> tuple[IntArray, IntArray]:
    """Return `np.unique(values, return_inverse=True)`, in steps short enough for Ctrl-C."""
    blocks = [
        np.unique(block, return_inverse=True)
        for block in np.array_split(values, len(values) // _SORT_BLOCK_SIZE + 1)
    ]
    if len(blocks) == 1:
        return blocks[0]
    keys = np.sort(np.concatenate([block_keys for block_keys, _ in blocks]))
    keys = keys[np.concatenate([[True], keys[1:] != keys[:-1]])]
    inverses = [np.searchsorted(keys, block_keys)[inverse] for block_keys, inverse in blocks]
    return keys, np.concatenate(inverses)


def _compute_discounts(counts: FloatArray) -> FloatArray:
    """Return the part of each count that is redistributed to unseen n-grams."""
    buckets = np.minimum(counts, 5).astype(np.intp)
    # Counts of counts, with pseudo-counts that stabilize the estimate on small texts.
    n = np.bincount(buckets, minlength=6) + np.array([0, 8, 3, 2, 1.5, 0])
    base = n[1] / (n[1] + 2 * n[2])
    discounts = [np.clip(k - (k + 1) * base * n[k + 1] / n[k], 0.1, 0.9 * k) for k in (1, 2, 3)]
    return np.asarray(np.array([0, *discounts])[np.minimum(buckets, 3)], np.float64)
