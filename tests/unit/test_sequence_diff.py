import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from ocrfast import sequence_diff
from ocrfast.sequence_diff import (
    compute_edit_distance,
    compute_similarity,
    iter_differences,
    iter_matching_blocks,
)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("", "", 0), ("kitten", "sitting", 3), ("ab", "ba", 2), (["a", "cat"], ["a", "hat", "on"], 2)],
)
def test_edit_distance_counts_characters_or_words(first, second, expected):
    assert compute_edit_distance(first, second) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"), [("", "", 1), ("ab", "cd", 0), ("abcd", "abxd", 0.75)]
)
def test_similarity_is_the_fraction_of_matched_items(first, second, expected):
    assert compute_similarity(first, second) == expected


@given(st.text("abc", max_size=90), st.text("abc", max_size=90))
def test_blocks_and_differences_form_a_minimal_alignment(first, second):
    blocks = list(iter_matching_blocks(first, second))
    differences = list(iter_differences(first, second))

    assert all(first[i : i + length] == second[j : j + length] for i, j, length in blocks)
    matched_count = sum(length for _, _, length in blocks)
    assert matched_count + sum(len(span) for span, _ in differences) == len(first)
    assert matched_count + sum(len(span) for _, span in differences) == len(second)
    edit_count = sum(max(len(a), len(b)) for a, b in differences)
    assert edit_count == compute_edit_distance(first, second)


def test_adjacent_edits_are_one_difference():
    assert list(iter_differences("rnodern", "modem")) == [("rn", "m"), ("rn", "m")]


def test_all_differences_of_a_long_text_are_found_after_a_moved_passage():
    rng = random.Random(0)
    words = [f"w{rng.randrange(300)}" for _ in range(5000)]
    moved, rest = words[:150], words[150:]
    recognized = [f"x{index}" if index % 37 == 5 else word for index, word in enumerate(rest)]

    differences = list(iter_differences(words, recognized + moved))

    assert [(a, b) for a, b in differences if a and b] == [
        ([rest[index]], [recognized[index]]) for index in range(5, len(rest), 37)
    ]
    # A word of the passage can equal an adjacent word, which splits the span at the same cost.
    assert sum(len(a) for a, b in differences if not b) == len(moved)
    assert sum(len(b) for a, b in differences if not a) == len(moved)


@pytest.mark.parametrize("is_word_list", [False, True])
def test_long_sequences_are_aligned_in_short_sections_with_the_exact_distance(is_word_list):
    rng = random.Random(0)
    truth = [f"w{rng.randrange(3000)}" for _ in range(6000)]
    recognized = [word[1:] if index % 23 == 0 else word for index, word in enumerate(truth)]
    del recognized[2000:2500]
    first, second = (words if is_word_list else " ".join(words) for words in (truth, recognized))

    sections = list(sequence_diff._iter_sections(first, second))

    assert max(end[0] - start[0] for start, end in sections) < len(first) / 5
    assert compute_edit_distance(first, second) == Levenshtein.distance(first, second)


def test_long_sequences_without_common_runs_are_aligned():
    assert compute_edit_distance("a" * 40_000, "b" * 30_000) == 40_000
    assert list(iter_differences("a" * 40_000, "")) == [("a" * 40_000, "")]
