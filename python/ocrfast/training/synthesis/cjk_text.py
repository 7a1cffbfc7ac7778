"""Training text in Chinese, Japanese and Korean, mixed with Latin terms and numbers."""

import bz2
import itertools
import math
import random
import re
from dataclasses import dataclass

from .. import alphabets
from .english_text import EnglishText
from .resources import Resources
from .world_text import read_locale_phrases

_BRACKETS = {
    "simplified": '（） （） () “” “” ‘’ 《》 【】 「」 [] "" 〈〉 〔〕'.split(),
    "traditional": "（） （） () 「」 「」 「」 『』 《》 “” 【】 [] 〈〉".split(),
    "japanese": '（） （） () () 「」 「」 「」 『』 【】 [] “” ‘’ "" 〈〉 〔〕'.split(),
    "korean": "() () () \"\" '' “” ‘’ [] 「」 『』 《》 <>".split(),
}
_PUNCTUATION = {
    "simplified": "，，，，。。。、、：；！？,.:…—～·/-",
    "traditional": "，，，，。。。、、：；！？,.:…—～·/-",
    "japanese": "、、、。。。，，．．・・：！？,.:…～※/-",
    "korean": ",,,....::?!·~/-",
}
# Vertical Japanese sets short numbers and acronyms upright, as full-width forms.
_FULL_WIDTH_PROBABILITIES = {"simplified": 0.04, "traditional": 0.08, "japanese": 0.25, "korean": 0}
_VOICED_KATAKANA = "ガギグゲゴザジズゼゾダヂヅデドバビブベボパピプペポヴァィェォッャュョ"
_FULL_WIDTH = str.maketrans({c: chr(ord(c) + 0xFEE0) for c in alphabets.ASCII if c.isalnum()})


@dataclass(frozen=True)
class _Corpus:
    sentences: list[str]
    words: list[str]
    cumulative_weights: list[float]
    inventories: tuple[str, ...]  # For uniform sampling, so that rare characters occur too.


class CjkText:
    def __init__(self, resources: Resources, english: EnglishText) -> None:
        self._english = english
        supported = alphabets.CJK_ALPHABET.replace(alphabets.VERTICAL_MARKER, "")
        unsupported = re.compile(f"[^{re.escape(supported)}\n]")

        def read_sentences(pattern: str) -> str:
            return "\n".join(resources.read_prose(f"prose-world/{pattern}.txt.gz").values())

        def build_corpus(text: str, weights: dict[str, float], locale: str, *sets: str) -> _Corpus:
            phrases = [p for p in read_locale_phrases(resources, locale) if not p.isascii()]
            weights = weights | dict.fromkeys(phrases, 0.3 * sum(weights.values()) / len(phrases))
            words = [word for word in weights if not unsupported.search(word)]
            cumulative_weights = list(itertools.accumulate(weights[word] for word in words))
            sentences = [line for line in unsupported.sub("", text).splitlines() if len(line) > 3]
            return _Corpus(sentences, words, cumulative_weights, sets)

        to_traditional = _read_traditional_variants(resources)
        chinese, chinese_words = read_sentences("zh_cn"), _read_chinese_words(resources)
        self._corpora = {
            "simplified": build_corpus(
                chinese, chinese_words, "zh", alphabets.SIMPLIFIED_COMMON, alphabets.SIMPLIFIED
            ),
            "traditional": build_corpus(
                read_sentences("zh_[th]?") + chinese.translate(to_traditional),
                {word.translate(to_traditional): weight for word, weight in chinese_words.items()},
                "zh_Hant",
                alphabets.TRADITIONAL,
            ),
            "japanese": build_corpus(
                read_sentences("ja*") + read_sentences("ja") * 3,
                _read_japanese_words(resources),
                "ja",
                *(alphabets.KANJI, alphabets.KANJI, alphabets.KANA + 3 * _VOICED_KATAKANA),
            ),
            "korean": build_corpus(
                read_sentences("ko*"), _read_korean_words(resources), "ko", alphabets.HANGUL
            ),
        }

    def get_weighted_texts(self, script: str) -> list[dict[str, float]]:
        """Returns the sentences and the words of a script, each with its sampling weight."""
        corpus = self._corpora[script]
        weights = (b - a for a, b in itertools.pairwise([0, *corpus.cumulative_weights]))
        return [dict.fromkeys(corpus.sentences, 1), dict(zip(corpus.words, weights, strict=True))]

    def sample_line(self, script: str, rng: random.Random, max_length: int = 26) -> str:
        corpus, length = self._corpora[script], rng.choice([2, 5, 12, 20, max_length, max_length])
        inventory, rare_fraction = (
            rng.choice(corpus.inventories),
            rng.choice([0, 0.03, 0.1, 0.1, 0.6]),
        )
        term_separator = " " if script == "korean" else rng.choice(["", " "])
        text = ""
        while len(text) < length:
            variate = rng.random()
            if variate < 0.13 and length > 2:
                piece = self._english.sample_technical_term(rng)[:20]
                if piece.isalnum() and rng.random() < _FULL_WIDTH_PROBABILITIES[script]:
                    piece = piece[:4].translate(_FULL_WIDTH)
                piece = term_separator + piece + rng.choice([term_separator] * 3 + [""])
            else:
                piece = "".join(
                    rng.choice(inventory) if c > "\u3040" and rng.random() < rare_fraction else c
                    for c in _sample_piece(corpus, variate < 0.5, rng)
                )
            if (variate := rng.random()) < 0.08:
                piece = piece[:7].strip().join(rng.choice(_BRACKETS[script]))
            elif variate < 0.22:
                punctuation = rng.choice(_PUNCTUATION[script])
                piece = piece.rstrip() + punctuation + " " * (punctuation in ",.:")
            elif variate < 0.225:
                piece = rng.choice("①②③④⑤⑥⑦⑧⑨⑩〇") + piece
            space_probability = 0.7 if script == "korean" else 0.01
            text += piece + " " * (rng.random() < space_probability)
        return " ".join(text[: min(length + 3, max_length + 3)].split()) or rng.choice(inventory)


def _sample_piece(corpus: _Corpus, is_word: bool, rng: random.Random) -> str:
    if is_word:
        return rng.choices(corpus.words, cum_weights=corpus.cumulative_weights)[0]
    sentence = rng.choice(corpus.sentences)
    return sentence[rng.randrange(len(sentence) - 2) :][: rng.randint(2, 12)]


def _read_traditional_variants(resources: Resources) -> dict[int, str]:
    path = resources.get_package_path("usr/share/unicode/Unihan_Variants.txt.bz2")
    table = bz2.decompress(path.read_bytes()).decode()
    rows = re.findall(r"^U\+(\w+)\tkTraditionalVariant\t(.*)$", table, re.MULTILINE)
    simplified, traditional = set(alphabets.SIMPLIFIED), set(alphabets.TRADITIONAL)
    return {
        int(source, 16): target
        for source, targets in rows
        for target in (chr(int(code, 16)) for code in re.findall(r"U\+(\w+)", targets))
        if chr(int(source, 16)) in simplified and target in traditional
    }


def _read_chinese_words(resources: Resources) -> dict[str, float]:
    path = resources.get_package_path("usr/lib/python3/dist-packages/jieba/dict.txt")
    rows = (line.split() for line in path.read_text("utf-8").splitlines())
    return {row[0]: int(row[1]) ** 0.7 for row in rows if int(row[1]) > 8}


def _read_japanese_words(resources: Resources) -> dict[str, float]:
    directory = resources.get_package_path("usr/share/mecab/dic/ipadic")
    weights = {}
    for name, weight in (("Noun", 1), ("Noun.verbal", 4), ("Noun.adjv", 2), ("Verb", 0.3)):
        for line in (directory / f"{name}.csv").read_text("euc_jp").splitlines():
            word, _, _, cost = line.split(",")[:4]
            is_katakana = "ァ" <= word[0] <= "ヶ"
            weights[word] = (
                weight * (4 if is_katakana else 1) * math.exp(-max(int(cost), 3000) / 2000)
            )
    return weights


def _read_korean_words(resources: Resources) -> dict[str, float]:
    path = resources.get_package_path("usr/share/libhangul/hanja/hanja.txt")
    words = re.findall("^([가-힣]{2,3}):", path.read_text("utf-8"), re.MULTILINE)
    return dict.fromkeys(words[::3], 1)
