"""Compares Lexicon.lookup with symspellpy's all-candidates lookup.

usage: python -m bench.peers.lexicon_lookup
"""

import random
import string
from importlib import resources

from rapidfuzz import process
from rapidfuzz.distance import OSA
from symspellpy import SymSpell, Verbosity

import ocrfast
from bench.common.timing import measure_seconds


def misspell_word(word, rng):
    for _ in range(rng.randint(1, 2)):
        position, letter = rng.randrange(len(word) + 1), rng.choice(string.ascii_lowercase)
        word = word[:position] + rng.choice(["", letter]) + word[position + rng.randint(0, 1) :]
    return word


def measure_microseconds(run, queries, repeat_count):
    return 1e6 * measure_seconds(lambda: run(queries), repeat_count=repeat_count) / len(queries)


def make_serial_runner(lookup):
    def run(queries):
        for query in queries:
            lookup(query)

    return run


def main():
    peer = SymSpell(max_dictionary_edit_distance=2)
    dictionary_path = resources.files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    peer.load_dictionary(str(dictionary_path), 0, 1, encoding="utf-8-sig")
    words, lexicon = list(peer.words), ocrfast.Lexicon(peer.words)
    rng = random.Random(0)
    samples = {
        "any word": rng.choices(words, k=500),
        "by frequency": rng.choices(words, list(peer.words.values()), k=200),
    }
    for name, sample in samples.items():
        queries = [misspell_word(word, rng) for word in sample]
        for query in queries:
            expected = process.extract(
                query, words, scorer=OSA.distance, score_cutoff=2, limit=None
            )
            assert {m[:2] for m in expected} == {m[:2] for m in lexicon.lookup(query)}, query
        peer_time = measure_microseconds(
            make_serial_runner(lambda q: peer.lookup(q, Verbosity.ALL, 2)), queries, 2
        )
        lookup_time = measure_microseconds(make_serial_runner(lexicon.lookup), queries, 5)
        batch_time = measure_microseconds(lexicon.lookup_many, queries, 5)
        mean_match_count = sum(map(len, lexicon.lookup_many(queries))) / len(queries)
        print(
            f"{name}, {mean_match_count:.0f} matches per query: symspellpy {peer_time:.0f} µs, "
            f"lookup {lookup_time:.1f} µs ({peer_time / lookup_time:.0f}x), "
            f"lookup_many {batch_time:.1f} µs"
        )


if __name__ == "__main__":
    main()
