"""Training text in English: prose, headings, fields, records and source code."""

import random
import re
import string
from collections.abc import Callable, Sequence

from ..alphabets import ASCII, COMMON_SYMBOLS, RARE_SYMBOLS, WESTERN
from .resources import Resources
from .templates import OFFICE_WORDS, TEMPLATES, fill_template

_FIELD_KINDS = ("money", "number", "number", "time", "code", "address")
_RECEIPT_FIELDS = ("money", "money", "number", "number", "time", "code", "code")
_PUNCTUATED_FORMS = (
    "“_ _” “_,” ‘_’ \"_\" '_' (_) _; _; _; _, _, _. _: _! _? _, _. _.” _?” _—_ _'s _’s [_] _... _-_"
).split()
_RECORD_SEPARATORS = [" "] * 14 + [", ", ", ", ": ", ": ", " : ", "  ", "   ", " - ", ". ", "; "]
_ROMAN_UNITS = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
# Letters and symbols outside the alphabet, which are labeled as unknown.
_UNKNOWN_CHARACTERS = "ŋɛɔʃʒɓɗƙȝƿѣѳѫ∂∫∈∀∃∇⊂⊗∧∴℘ℵ₿₡₲¤♀♂♠♣☺✈☎"


def to_upper_case(text: str) -> str:
    """Keeps the micro sign, whose upper case is a Greek letter."""
    return "µ".join(part.upper() for part in text.split("µ"))


class EnglishText:
    def __init__(self, resources: Resources) -> None:
        unsupported = re.compile(f"[^{re.escape(ASCII + WESTERN + COMMON_SYMBOLS)}]")
        documents = resources.read_prose("prose/*.txt.gz")
        self._documents = [" ".join(unsupported.sub(" ", t).split()) for t in documents.values()]
        # Books and letters are scanned most often, and have the richest punctuation.
        self._weights = [5 if re.search("novel|travel|nonfic", name) else 1 for name in documents]
        words = {word for text in self._documents for word in set(text.split())}
        self._vocabulary = sorted(word for word in words if re.fullmatch("[a-z]{3,12}", word))

    def sample_line(self, rng: random.Random, is_scanned: bool, is_monospace: bool) -> str:
        samplers: dict[Callable[[random.Random], str], float] = {
            self._sample_sentence: 48 if is_scanned else 24,
            self._sample_heading: 12,
            self.sample_field: 10 if is_scanned else 20,
            self._sample_record: 14,
            self.sample_source_code: 2 if is_scanned else 28 if is_monospace else 7,
            self._sample_random_characters: 3.5,
            self._sample_confusable_code: 0.5 if is_scanned or not is_monospace else 6,
            self._sample_single_character: 5 if is_scanned else 9,
        }
        return rng.choices(list(samplers), list(samplers.values()))[0](rng).strip() or "0"

    def sample_dialogue(self, rng: random.Random) -> str:
        text = self._sample_sentence(rng)
        if rng.random() < 0.1:
            return rng.choice(["♪ {} ♪", "♪ {} ♪", "♫ {} ♫", "♪ {}", "{}..."]).format(text)
        return rng.choice([text, text, f"- {text}", f"{text}. - {self._sample_heading(rng)}?"])

    def sample_title(self, rng: random.Random) -> str:
        samplers = [self._sample_heading] * 4 + [self.sample_field, self._sample_record]
        return rng.choice(samplers)(rng).strip() or "0"

    def sample_receipt_line(self, rng: random.Random) -> str:
        """A line of a receipt or a label, mostly upper case and digits."""
        sample = rng.choice([self.sample_field, self._sample_record, self._sample_record])
        text = sample(rng, _RECEIPT_FIELDS) if rng.random() < 0.75 else self._sample_heading(rng)
        return (to_upper_case(text) if rng.random() < 0.3 else text).strip() or "0"

    def sample_word(self, rng: random.Random) -> str:
        if rng.random() < 0.4:
            return rng.choice(self._vocabulary)
        return re.sub("[^a-z]", "", self._sample_excerpt(rng, 1).lower()) or "a"

    def sample_field(self, rng: random.Random, kinds: Sequence[str] = _FIELD_KINDS) -> str:
        return fill_template(rng.choice(TEMPLATES[rng.choice(kinds)]), self.sample_word, rng)

    def sample_source_code(self, rng: random.Random) -> str:
        return " ".join(
            template
            if template.isalpha() and len(template) > 2
            else fill_template(template, self.sample_word, rng)
            for template in rng.choices(TEMPLATES["source"], k=rng.randint(1, 6))
        )

    def sample_technical_term(self, rng: random.Random) -> str:
        """A number, name or command, as text in any other language contains them."""
        if rng.random() < 0.45:
            return self.sample_field(rng, (*_FIELD_KINDS, "number", "source"))
        templates = ["w", "w", "w w", "W", "W", "W", "W W", "WW", "AAA", "AA", "U", "N", "9", "Y"]
        templates += ["9.9.", "A", "W+A", "/w/w", "w.aaa"]
        return fill_template(rng.choice(templates), self.sample_word, rng)

    def _sample_excerpt(self, rng: random.Random, length: int) -> str:
        document = rng.choices(self._documents, self._weights)[0]
        start = document.find(" ", rng.randrange(len(document) - 200)) + 1
        return document[start : document.find(" ", start + length)][:80]

    def _sample_sentence(self, rng: random.Random) -> str:
        text = self._sample_excerpt(rng, rng.randint(4, 48))
        if rng.random() < 0.1 and text[-6:].isalpha():
            text = text[: -rng.randint(2, 4)] + "-"
        words = text.split()
        if rng.random() < 0.15:
            template = rng.choice(["Y", "Y", "N", "N", "9", "N,999", "N0", "Y0", "N00"])
            number = fill_template(template, self.sample_word, rng)[:7]
            words.insert(rng.randint(0, len(words)), number + rng.choice(["", "", *".,;"]))
        if words and rng.random() < 0.35:
            index = rng.randrange(len(words))
            word = rng.choice(_PUNCTUATED_FORMS).replace("_", words[index].strip(".,"), 1)
            words[index] = word.replace("_", self.sample_word(rng))
        if rng.random() < 0.015:
            text = " ".join(words)
            index = rng.randint(0, len(text))
            return text[:index] + rng.choice(_UNKNOWN_CHARACTERS) + text[index:]
        return " ".join(words)

    def _sample_heading(self, rng: random.Random) -> str:
        text = self._sample_excerpt(rng, rng.randint(1, 24))
        if rng.random() < 0.14:
            numeral = rng.choice(["", "X", "XX", "L"]) + rng.choice(_ROMAN_UNITS)
            if rng.random() < 0.2:
                return f"{text.capitalize()} {numeral.lower()}"
            text = rng.choice([f"{numeral}. {text}", f"{text} {numeral}"])
        upper = to_upper_case(text)
        return rng.choice([upper, upper, string.capwords(text), upper[:1] + text[1:]])

    def _sample_record(self, rng: random.Random, kinds: Sequence[str] = _FIELD_KINDS) -> str:
        """A table row, receipt line or reference: words and fields side by side."""
        convert_case = rng.choice([str.lower, str.upper, str.capitalize, str.capitalize])

        def sample_part() -> str:
            if rng.random() < 0.55:
                return self.sample_field(rng, kinds)
            is_office_word = rng.random() < 0.25
            return convert_case(
                rng.choice(OFFICE_WORDS) if is_office_word else self.sample_word(rng)
            )

        return sample_part() + "".join(
            rng.choice(_RECORD_SEPARATORS) + sample_part() for _ in range(rng.randint(1, 4))
        )

    def _sample_random_characters(self, rng: random.Random) -> str:
        """Keeps the encoder from preferring its implicit language model to the image."""
        characters = rng.choice(
            [
                ASCII + WESTERN + COMMON_SYMBOLS,
                ASCII + COMMON_SYMBOLS + RARE_SYMBOLS * 2,
                ASCII,
                string.punctuation,
                string.ascii_letters + string.digits,
                *[string.ascii_lowercase] * 3,
            ]
        )
        word_lengths = [rng.randint(2, 9) for _ in range(rng.randint(1, 3))]
        return " ".join("".join(rng.choices(characters, k=length)) for length in word_lengths)

    def _sample_confusable_code(self, rng: random.Random) -> str:
        """A code in which only the glyph's shape, such as a dotted zero, identifies a character."""
        characters = "O0O0O0DQ1I1lS5B8Z2G6" + fill_template("X" * 10, self.sample_word, rng)
        group_lengths = [rng.randint(2, 5) for _ in range(rng.randint(1, 3))]
        groups = ("".join(rng.choices(characters, k=length)) for length in group_lengths)
        return rng.choice("-- ").join(groups)

    def _sample_single_character(self, rng: random.Random) -> str:
        # Where the shapes are equal without context, the label is upper case, or 1 or I for l.
        letters = string.ascii_uppercase + "abdefghijkmnqrty$%&#?@€£{}[]"
        return rng.choice(rng.choice([string.digits, letters]))
