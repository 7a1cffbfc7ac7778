import functools
import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from rapidfuzz.distance import OSA

from ocrfast import Lexicon, OcrError, model_file

ALPHABETS = {
    "small": "abc",
    "cased": "aAbBéÉ'’sſ",
    "large": "ab" * 40 + "".join(map(chr, range(0x4E00, 0x4E60))) + "😀\ufeff\0",
}


def generate_words(rng, alphabet, count, max_length=8):
    return ["".join(rng.choices(alphabet, k=rng.randint(0, max_length))) for _ in range(count)]


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("max_edits", range(5))
def test_lookup_matches_the_reference_distance(isa, alphabet, max_edits):
    rng = random.Random(max_edits)
    words = set(generate_words(rng, ALPHABETS[alphabet], 6000))
    lexicon = Lexicon(words)

    for query in generate_words(rng, ALPHABETS[alphabet], 12, max_length=10):
        expected = [(w, edits) for w in words if (edits := OSA.distance(query, w)) <= max_edits]
        found = [(match.word, match.edits) for match in lexicon.lookup(query, max_edits)]
        assert sorted(found) == sorted(expected)


def compute_weighted_distance(observed, intended, confusions):
    steps = [*confusions.items()]

    @functools.cache
    def compute_cost(a, b):
        options = [c + compute_cost(a[len(s) :], b[len(m) :]) for (s, m), c in steps
                   if a.startswith(s) and b.startswith(m)]  # fmt: skip
        if not a or not b:
            options.append(1 + compute_cost(a[1:], b[1:]) if a or b else 0)
            return min(options)
        options += [1 + compute_cost(a[1:], b), 1 + compute_cost(a, b[1:])]
        options.append((a[0] not in (b[0], "•")) + compute_cost(a[1:], b[1:]))
        if min(len(a), len(b)) > 1 and a[0] in (b[1], "•") and a[1] in (b[0], "•"):
            options.append(1 + compute_cost(a[2:], b[2:]))
        return min(options)

    return compute_cost(observed, intended)


@pytest.mark.parametrize(
    "confusions",
    [{}, {("rn", "m"): 0.25, ("m", "rn"): 0.5, ("é", "n"): 0.25}, {("", "é"): 0.5, ("r", ""): 0}],
)
def test_wildcards_and_confusions_match_a_recursive_reference(confusions):
    rng = random.Random(0)
    words = set(generate_words(rng, "rnmé", 400, max_length=6))
    lexicon = Lexicon(words)

    for query in generate_words(rng, "rnrnmé•", 15, max_length=6):
        costs = {word: compute_weighted_distance(query, word, confusions) for word in words}
        found = lexicon.lookup(query, 1, confusions=confusions)
        assert {m.word: m.edits for m in found} == {w: c for w, c in costs.items() if c <= 1}


@pytest.mark.parametrize("word", ["rnodern", "c1ear", "clown", "w•r1d", "Rnap", ""])
def test_indexed_confusion_search_matches_a_linear_scan(word):
    confusions = {("rn", "m"): 0.3, ("1", "l"): 0.1, ("cl", "d"): 0.4, ("", "i"): 0.9, ("o", ""): 0}
    english = Lexicon.load("english")
    scanned = english.lookup(word, 4, confusions=confusions)  # Exceeds the index's distance limit.

    assert english.lookup(word, 2, confusions=confusions) == [m for m in scanned if m.edits <= 2]


def test_matches_are_sorted_by_edits_then_count():
    lexicon = Lexicon({"word": 120, "wood": 300, "world": 2**40 + 1, "ward": 0.5})

    assert [tuple(match) for match in lexicon.lookup("word", max_edits=1)] == [
        ("word", 0, 120),
        ("world", 1, 2**40 + 1),
        ("wood", 1, 300),
        ("ward", 1, 0.5),
    ]
    assert lexicon.lookup_many(["wrod", "x"]) == [lexicon.lookup("wrod"), []]


def test_a_lexicon_is_a_collection_of_its_words():
    lexicon = Lexicon(["b", "a", "b", "a•"])

    assert (len(lexicon), sorted(lexicon), lexicon.lookup("b", 0)[0].count) == (
        3,
        ["a", "a•", "b"],
        2,
    )
    assert [word in lexicon for word in ("a", "A", "•", "a•", "a" * 999)] == [1, 0, 0, 1, 0]
    assert Lexicon([]).lookup("a") == []


def test_the_longest_words_are_searched(isa):
    words = ["x" * 254 + letter for letter in "abcdefghijklmnop"]

    assert len(Lexicon(words).lookup("x" * 253 + "a", 2)) == len(words)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Lexicon("word"), TypeError, "one string"),
        (lambda: Lexicon([1]), TypeError, "expected a str"),
        (lambda: Lexicon({"a": -1}), ValueError, "count"),
        (lambda: Lexicon({"a": float("nan")}), ValueError, "count"),
        (lambda: Lexicon(["a" * 256]), ValueError, "limit is 255"),
        (lambda: Lexicon(["a"]).lookup("a" * 256), ValueError, "limit is 255"),
        (lambda: Lexicon(["a"]).lookup("a", -1), ValueError, "max_edits"),
        (lambda: Lexicon(["a"]).lookup("a", confusions={("", ""): 1}), ValueError, "1 to 4"),
        (lambda: Lexicon(["a"]).lookup("a", confusions={("a", "b"): -1}), ValueError, "negative"),
    ],
)
def test_invalid_input_is_rejected(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_saving_and_pickling_keep_words_and_counts(tmp_path):
    lexicon = Lexicon({"naïve": 2**40 + 1, "Naïve": 3, "😀": 1})
    lexicon.save(tmp_path / "words")

    for copy in (Lexicon.load(tmp_path / "words"), pickle.loads(pickle.dumps(lexicon))):
        assert copy.lookup("naive", 9) == pickle.loads(pickle.dumps(lexicon.lookup("naive", 9)))


def test_a_file_with_inconsistent_sizes_is_rejected(tmp_path):
    arrays = {
        "lexicon.text": np.frombuffer(b"ab", np.uint8),
        "lexicon.sizes": np.array([0, 0, 9], np.uint32),
        "lexicon.counts": np.ones(9),
    }
    model_file.save_file(tmp_path / "words", "Lexicon", {}, arrays)

    with pytest.raises(OcrError, match="text has 2 characters, but bucket_sizes implies 18"):
        Lexicon.load(tmp_path / "words")


def test_the_english_lexicon_has_regional_spellings_and_names():
    english = Lexicon.load("english")

    assert all(word in english for word in ["colour", "color", "London", "I", "don't"])
    assert english.lookup("wrod")[0].word == "word"


@pytest.mark.parametrize(
    ("bins", "expected"),
    [
        (["t", "bh", "e"], "the"),
        (["t", "b", "e"], "tbe"),
        (["1l", "i", "k", "ce", ",s"], "like,"),
        (["QW", "cao", "nvr", "Il", "ad", "!"], "World!"),
        (["qpg", "ceau", "acso", "nmop", "i1l", "ce", ",.e"], "people,"),
    ],
)
def test_the_spelling_score_selects_alternative_characters(bins, expected):
    characters = np.array(
        [[ord(c) for c in candidates.ljust(4, "#")] for candidates in bins], np.uint32
    )
    costs = np.where(characters == ord("#"), np.inf, np.arange(4)).astype(np.float32)
    lexicon = Lexicon({"the": 60, "like": 9, "world": 9, "people": 9})

    hypotheses = lexicon.native.rank_hypotheses(characters, costs, margin=12, lexicon_weight=1)

    assert hypotheses[0].characters == expected
    assert sum(hypothesis.probability for hypothesis in hypotheses) == pytest.approx(1)


def test_a_version_1_file_gives_the_recorded_results():
    data_directory = Path(__file__).parents[1] / "data"
    expected = json.loads((data_directory / "lexicon-version-1.json").read_text("utf-8"))

    lexicon = Lexicon.load(data_directory / "lexicon-version-1.safetensors")

    assert list(lexicon) == expected["words"]
    for key, confusions in [("lookup", None), ("lookup_with_confusions", {("rn", "m"): 0.25})]:
        results = {
            query: [list(match) for match in lexicon.lookup(query, confusions=confusions)]
            for query in expected["queries"]
        }
        assert results == expected[key]
