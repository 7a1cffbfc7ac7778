"""Tests the decoder on given logits, without a model."""

import itertools
import math
import random
import re
import string

import numpy as np
import pytest

from ocrfast import Lexicon, _core
from ocrfast.decode_options import build_decode_options
from support.logits import build_logits

ALPHABET = string.ascii_letters + string.digits + " .,-/é_]{}|~@\n"


def decode_page(bins, **options):
    decode_options = build_decode_options(ALPHABET, **options)
    return _core.decode_logits(build_logits(bins, ALPHABET), ALPHABET, decode_options)


def decode_text(bins, **options):
    return decode_page(bins, **options).join_text()


def decode_word(bins, **options):
    [line] = decode_page(bins, **options).lines
    [word] = line.words
    return word


def test_ambiguous_character_is_corrected_and_raw_text_is_kept():
    bins = ["t", {"b": 0, "h": 1}, "e"]

    word = decode_word(bins)

    assert (word.text, word.raw_text, word.alternatives) == ("the", "tbe", ("tbe",))
    assert 0.5 < word.confidence < 1
    assert decode_text(bins, correct=False) == "tbe"


@pytest.mark.parametrize(
    ("bins", "expected"),
    [
        (["t", {"b": 0, "h": 8}, "e"], "tbe"),
        ([*"sep", {"e": 0, "a": 7}, *"rate"], "seperate"),
        ([*"wor", {"": 0, "l": 1}, *"dwide"], "worldwide"),
        ([*"wor", {"i": 0, "": 1}, *"ldwide"], "worldwide"),
        ([*"impor", {" ": 0, "": 1}, *"tant"], "important"),
        ([*"tel", {"o": 0, "e": 1}, *"p", {"": 0, "h": 1}, {"a": 0, "o": 0.5, "e": 0.5, "c": 0.5},
          {"m": 0, "n": 1, "r": 0.5}, {"e": 0, "c": 0.5, "o": 0.5}], "telephone"),
        ([*"because", {"": 0, " ": 1}, *"people"], "because people"),
        ([*"hou", {"S": 0, "s": 1}, *"e,"], "house,"),
        (["c", {"l": 0, "|": 1}, *"in"], "clin"),
        ([{"~": 0, "n": 0.3}, {"": 0, "o": 0.3}, "/"], "~/"),
        ([*"18", {"o": 0, "0": 1}, "0"], "1800"),
        ([*"today", {".": 0, ",": 1}, *" and"], "today, and"),
        ([*"4", {"8": 0, "B": 1}, *"27"], "4827"),
        ([*"nous avons toujours raiso", {"n": 0, "m": 1}, *" ", "t", {"u": 0, "o": 1.5}],
         "nous avons toujours raison tu"),
    ],
)  # fmt: skip
def test_correction_changes_only_ambiguous_characters(bins, expected):
    assert decode_text(bins) == expected


@pytest.mark.parametrize(
    ("bins", "expected"),
    [
        ([*"SE11 ", {"1": 0, "I": 0.3}, *"SU"], "SE11 1SU"),
        ([*"London SL10 ", {"0": 0, "O": 1}, *"WN"], "London SL10 0WN"),
        ([*"TN5", {" ": 0, "": 0.3}, *"4YG"], "TN5 4YG"),
        ([*"NN-89547", {"O": 0, "0": 0.3}], "NN-89547O"),
        ([*"DE", {"": 0, " ": 0.5}, *"10 8905 4403"], "DE10 8905 4403"),
        ([*"a214f0c8-e865-da", {"1": 0, "l": 0.3}, "a"], "a214f0c8-e865-da1a"),
        ([*"10", {"k": 0, "K": 0.3}, "W"], "10kW"),
        ([*"get", {"S": 0, "s": 0.3}, *"ize"], "getSize"),
        ([*"rosa.fischer", {"": 0, " ": 1}, *"76@example.com"], "rosa.fischer76@example.com"),
        ([*"Caperucit", {"": 0, " ": 0.5}, "a"], "Caperucita"),
    ],
)
def test_codes_quantities_and_names_are_kept(bins, expected):
    assert decode_text(bins) == expected


@pytest.mark.parametrize(
    ("bins", "expected"),
    [
        ([*"48d83", {"O": 0, "0": 2}, *"0b5", {"l": 0, "1": 2}, *"a511"], "48d8300b51a511"),
        ([*"DE65 4056 32", {"I": 0, "1": 1}, "9"], "DE65 4056 3219"),
        ([*"15.0", {"O": 0, "0": 1}], "15.00"),
        (["T", {"0": 0, "O": 2}, *"TAL"], "TOTAL"),
        (["F", {"w": 0, "e": 0.5}, *"b-24-90"], "Feb-24-90"),
    ],
)
def test_errors_in_codes_and_numbers_are_corrected(bins, expected):
    assert decode_text(bins) == expected


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        ("they said that ", "the"),
        ("wszystko bardzo dobrze ", "tbe"),
        ("déjeuné ", "tbe"),
        ("привет ", "tbe"),
        ("they said that José and ", "the"),
    ],
)
def test_english_lexicon_applies_only_to_english_lines(context, expected):
    alphabet = ALPHABET + "привет"
    logits = build_logits([*context, "t", {"b": 0, "h": 0.5}, "e"], alphabet)

    page = _core.decode_logits(logits, alphabet, build_decode_options(alphabet))

    assert page.join_text() == context + expected


def test_uncertain_accent_is_removed_only_in_an_english_line():
    word = ["M", {"é": 0, "e": 2}, *"xico"]

    assert decode_text([*"they went to ", *word]) == "they went to Mexico"
    assert decode_text(word) == "México"


def test_user_lexicon_replaces_english():
    bins = [*"Zyr", {"l": 0, "t": 2}, *"ec t", {"b": 0, "h": 1}, "e"]

    assert decode_text(bins, lexicon=Lexicon(["zyrtec"])) == "Zyrtec tbe"


def test_word_confidence_is_its_probability_and_the_product_of_its_characters():
    word = decode_word(["7", {"3": 0, "8": math.log(3)}], correct=False)

    first, second = (character.confidence for character in word.characters)
    assert word.confidence == pytest.approx(0.75, abs=1e-3) == first * second
    assert first > 0.999


def test_allow_substitutes_lookalikes_keeps_spaces_and_deletes_the_rest():
    bins = [{"O": 0, "0": 3}, "7", " ", "K", " ", {"S": 0, "5": 2, "8": 4}, "x"]

    assert decode_text(bins, allow=string.digits) == "07 5"


def test_pattern_resolves_ambiguity_but_rejects_a_clear_mismatch():
    date = [*"2", {"O": 0, "0": 2}, *"31", {"": 0, "-": 1}, *"08", {".": 0, "": 1}]

    word = decode_word(date, pattern=r"\d{4}-\d\d")

    assert word.text == "2031-08"
    assert word.confidence > 0.9
    assert decode_text([*"2031-0B"], pattern=r"\d{4}-\d\d") == ""
    assert decode_text([*"12345"], pattern=r"\d{4}") == ""


def test_choices_select_the_most_probable_match():
    bins = [*"Ne", {"v": 0, "w": 2}, *" Y", {"a": 0, "o": 1, "e": 3}, *"rk"]

    assert decode_text(bins, choices=("New  York", "New Yerk", "New")) == "New York"
    assert decode_text(bins, choices=("New Yerk", "New York"), pattern=".*erk") == "New Yerk"
    assert decode_text(bins, choices=("New", "Newark")) == ""


ATOMS = ["a", "b", "A", "1", " ", ".", r"\d", r"\w", r"\W", r"\s", "[ab]", "[^a]", "[]a]", r"[\]1]",
         r"\x61", r"\141", r"\.", "é", "{", "a{}", r"\N{DIGIT ONE}"]  # fmt: skip
QUANTIFIERS = ["", "", "", "*", "+", "?", "{2}", "{,2}", "{1,}", "{1,2}?", "*?", "{0}", "{,}"]


def generate_pattern(rng, depth=2):
    def generate_item():
        if depth and rng.random() < 0.3:
            opening = rng.choice(["(", "(?:", "(?i:", "(?a:", "(?-i:"])
            return opening + generate_pattern(rng, depth - 1) + ")"
        return rng.choice(ATOMS)

    def generate_branch():
        return "".join(generate_item() + rng.choice(QUANTIFIERS) for _ in range(rng.randint(0, 3)))

    return "|".join(generate_branch() for _ in range(rng.randint(1, 2)))


@pytest.mark.parametrize("seed", range(4))
def test_best_path_is_the_cheapest_text_that_re_fullmatches(seed):
    rng = random.Random(seed)
    match_count = 0
    for _ in range(250):
        pattern = rng.choice(["", "(?i)", "^"]) + generate_pattern(rng) + rng.choice(["", "$"])
        rows = [[0, rng.uniform(1, 2), rng.uniform(2, 3)] for _ in range(rng.randint(1, 4))]
        bins = [dict(zip(rng.sample([*"abA1 .é]{", ""], 3), row, strict=True)) for row in rows]
        costs = {}
        for path in itertools.product(*(candidates.items() for candidates in bins)):
            text = " ".join("".join(symbol for symbol, _ in path).split())
            if text and re.fullmatch(pattern, text):
                costs[text] = min(costs.get(text, math.inf), sum(cost for _, cost in path))

        decoded = decode_text(bins, pattern=pattern)

        assert costs.get(decoded, 0) == min(costs.values(), default=0), pattern
        assert bool(decoded) == (decoded in costs) == bool(costs), pattern
        match_count += bool(decoded)
    assert match_count > 50


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (r"a(?=b)", "lookahead"),
        (r"(?<!a)b", "lookbehind"),
        (r"(a)\1", "backreference"),
        (r"(?P<x>a)(?P=x)", "backreference"),
        (r"\ba", "word boundary"),
        (r"a*+", "possessive"),
        (r"(?>a)", "atomic group"),
        (r"(a)?(?(1)b)", "conditional"),
        (r"(?x) a", "verbose"),
        (r"a^b", "anchor inside"),
        (r"(a$)+", "anchor inside"),
        (r"(a", "not a regular expression"),
        (r"((a{999}){999}){999}", "10000 states"),
        (r"(){999999999}", "10000 states"),
        ("(" * 60 + ")" * 60, "50 deep"),
        ("a" * 5000, "limit is 4096"),
    ],
    ids=lambda value: value[:20],
)
def test_error_names_the_unsupported_pattern_syntax(pattern, message):
    with pytest.raises(ValueError, match=message):
        build_decode_options(ALPHABET, pattern=pattern)


def test_pattern_with_exponential_backtracking_terminates():
    assert decode_text(["a"] * 200, pattern="(a*)*(a|aa)+b") == ""


@pytest.mark.parametrize(
    ("logits", "message"),
    [
        (np.zeros(3, np.float32), "must have the shape"),
        (np.zeros((2, 4), np.float32), "has 4 classes, expected 3"),
        (np.full((2, 3), np.nan, np.float32), "expected finite values"),
    ],
)
def test_invalid_logits_are_rejected(logits, message):
    with pytest.raises(ValueError, match=message):
        _core.decode_logits(logits, "ab", _core.DecodeOptions())
