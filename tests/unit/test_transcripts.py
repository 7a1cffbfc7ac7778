import unicodedata

import pytest

from ocrfast import OcrError
from ocrfast.teaching.error_counts import ErrorCounts
from ocrfast.teaching.line_crops import match_transcripts
from ocrfast.teaching.transcripts import split_transcript


def test_a_transcript_is_normalized_and_split():
    text = unicodedata.normalize("NFD", "\ufeffun\u00a0café  noir \r\n\r\nend")

    assert split_transcript(text) == split_transcript([text]) == ["un café noir", "end"]


def test_each_transcript_matches_the_first_unused_similar_line():
    recognized = ["tota1 due", "Dear captain", "tota1 due", "the harbor"]

    assert match_transcripts(["the harbour", "total due", "total due"], recognized) == [3, 0, 2]
    with pytest.raises(OcrError, match=r"line 2 .* matches none of the 4 lines"):
        match_transcripts(["Dear captain", "0123456789"], recognized)


def test_errors_and_confusions_are_counted():
    counts = ErrorCounts()

    assert counts.add_pair("modern cat", "modem cot") == 3
    assert counts.add_pair("same", "same") == 0
    assert counts == ErrorCounts(2, 1, 14, 3, 3, 2, {("rn", "m"): 1, ("a", "o"): 1})


@pytest.mark.parametrize("character", "\u2060\u200d\u00ad\u202a\ufe0f\u3164\U000e0041")
def test_invisible_characters_are_removed(character):
    assert split_transcript(f"a {character} b{character}c{character}d") == ["a bcd"]


def test_a_final_soft_hyphen_is_visible():
    assert split_transcript("hy\u00ad\nphen") == ["hy-", "phen"]


def test_the_replacement_character_is_rejected():
    with pytest.raises(OcrError, match=r"U\+FFFD"):
        split_transcript("a\ufffd")
