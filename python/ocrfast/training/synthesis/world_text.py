"""Training text in other languages that use the Latin, Cyrillic or Greek script."""

import html
import random
import re
from dataclasses import dataclass

from ..alphabets import ALPHABETIC, CENTRAL, CYRILLIC, GREEK, VIETNAMESE, WESTERN
from .english_text import EnglishText, to_upper_case
from .resources import Resources

# By the script that a font must cover. A language is repeated to raise its sampling weight.
LANGUAGES = {
    "western": "fr fr fr fr fr de de de es es it it pt pt nl da sv fi no is ca sq ga".split(),
    "central": "pl pl pl cs cs cs ro ro tr tr hu hu sk sl hr lt lt lv et mt az cy".split(),
    "vietnamese": ["vi"],
    "cyrillic": "ru ru ru ru ru ru ru uk uk uk bg sr sr mk be kk".split(),
    "greek": ["el"],
}
_LETTERS = {
    "western": WESTERN,
    "central": CENTRAL + "áéíóúýöüäõçâîšž",
    "vietnamese": VIETNAMESE + "àáâãèéêìíòóôõùúýăđ",
    "cyrillic": CYRILLIC,
    "greek": GREEK,
}
_WORD_LISTS = {
    "fr": "french",
    "de": "ngerman",
    "es": "spanish",
    "it": "italian",
    "pt": "portuguese",
    "nl": "dutch",
    "da": "danish",
}
_PUNCTUATED_FORMS = (
    "_,|_,|_.|_.|_:|_;|_?|_!|«_»|«_»|„_“|„_”|“_”|\"_\"|(_)|(_)|_ -|_ —|_ –|_-|[_]|'_'|_..."
).split("|")
_REMOVE_GREEK_ACCENTS = str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ")  # Upper-case Greek has none.
_LANGUAGE_FORMS = {"fr": ["« _ »", "_ :", "_ ;", "l'_", "d’_"], "es": ["¿_?", "¡_!"], "it": ["l'_"]}


def read_locale_phrases(resources: Resources, language: str) -> list[str]:
    """Returns the names of places, units, months and objects that CLDR has for a language."""
    directory = resources.get_package_path("usr/share/unicode/cldr/common")
    paths = (directory / part / f"{language}.xml" for part in ("main", "annotations"))
    content = "".join(path.read_text("utf-8") for path in paths if path.exists())
    phrases = re.findall(r"[>|] ?([^<>|{}\[\]\n\t]{3,40}?) ?(?=[<|])", content)
    return sorted({html.unescape(phrase) for phrase in phrases})


@dataclass(frozen=True)
class _Corpus:
    prose: str
    phrases: list[str]


class WorldText:
    def __init__(self, resources: Resources, english: EnglishText) -> None:
        self._english = english
        self._corpora = {
            language: _read_corpus(resources, language)
            for languages in LANGUAGES.values()
            for language in set(languages)
        }

    def sample_line(self, script: str, rng: random.Random, max_length: int = 56) -> str:
        language = rng.choice(LANGUAGES[script])
        corpus, length = self._corpora[language], rng.randint(3, max_length)
        # A small corpus would be memorized, so its words are shuffled more often.
        if rng.random() < min(0.75, len(corpus.prose) / 400_000):
            words = _sample_excerpt(corpus.prose, length, rng).split()
        else:
            words = []
            while sum(map(len, words)) + len(words) < length:
                is_prose = corpus.prose and rng.random() < 0.6
                words += (
                    _sample_excerpt(corpus.prose, 1, rng)
                    if is_prose
                    else rng.choice(corpus.phrases)
                ).split()
        text = " ".join(self._mutate_word(word, script, language, rng) for word in words)
        if rng.random() < 0.07 and text[-6:].isalpha():
            text = text[: -rng.randint(2, 4)] + "-"
        variate = rng.random()
        if variate < 0.11:
            text = to_upper_case(text[:32]).translate(_REMOVE_GREEK_ACCENTS)
        elif variate < 0.35:
            text = to_upper_case(text[:1]) + text[1:]
        return text.replace("'", rng.choice("'’")).strip() or "0"

    def _mutate_word(self, word: str, script: str, language: str, rng: random.Random) -> str:
        variate = rng.random()
        if variate < 0.055:
            return self._english.sample_technical_term(rng)
        if variate < 0.13:
            form = rng.choice(_PUNCTUATED_FORMS + _LANGUAGE_FORMS.get(language, []))
            return form.replace("_", word.strip(".,?!"))
        if variate < 0.19:
            return to_upper_case(word[:1]) + word[1:]
        if variate < 0.22:  # Every letter occurs, also in contexts where it is improbable.
            index, letter = rng.randrange(len(word)), rng.choice(_LETTERS[script])
            letter = letter.lower()[0] if index else letter
            return word[:index] + letter + word[index + 1 :]
        return word


def _sample_excerpt(prose: str, length: int, rng: random.Random) -> str:
    start = prose.find(" ", rng.randrange(len(prose) - 200)) + 1
    return prose[start : prose.find(" ", start + length)][:72]


def _read_corpus(resources: Resources, language: str) -> _Corpus:
    unsupported = re.compile(f"[^{re.escape(ALPHABETIC)}]")
    pattern, prose = f"prose-world/{language}.txt.gz", ""
    if (resources.data_directory / pattern).exists():
        (prose,) = resources.read_prose(pattern).values()
        prose = " ".join(unsupported.sub(" ", prose).split())
    if language == "ro":  # The sources mix the legacy cedilla with the correct comma.
        prose = prose.translate(str.maketrans("şţŞŢ", "șțȘȚ"))
    phrases = read_locale_phrases(resources, language)
    if language in _WORD_LISTS:
        path = resources.get_package_path(f"usr/share/dict/{_WORD_LISTS[language]}")
        phrases += [word for word in path.read_text("utf-8").split()[::8] if len(word) < 12]
    return _Corpus(prose, [p for p in phrases if p.strip() and not unsupported.search(p)])
