"""Random words in scripts that no encoder recognizes, for the unknown class."""

import random
import unicodedata

from ..alphabets import join_range

# The base letters and the combining signs of each script.
_CHARACTERS = {
    "hebrew": (join_range("א", "ת") + "ויהלמרתאשב" * 2, ""),
    "devanagari": (join_range("क", "ह") + "अआइउए" + "करनसमतह" * 3, "ािीुूेैों्ााे"),
    "thai": (join_range("ก", "ฮ") + "าาาเเแโใไะนรกมอง" * 2, "ัิีึืุู่้็์"),
    "bengali": (join_range("ক", "ন") + "পবমযরলশসহ", "ািীুে্"),
    "tamil": ("கஙசஞடணதநனபமயரலளழவஅஇஉஎ", "ாிுெே்"),
    "telugu": (join_range("క", "న") + "పబమయరలవసహ", "ాిీుె్ం"),
    "georgian": (join_range("ა", "ჰ"), ""),
    "armenian": (join_range("ա", "ֆ") + "աաեին", ""),
    "ethiopic": (join_range("ሀ", "ቈ") + join_range("በ", "ኈ"), ""),
    "khmer": (join_range("ក", "អ"), "ាិីុូេ"),
}
_ARABIC_LETTERS = "ااااللللممنننييووررببتتععدسفهكقةحجشصطخذثزضغأإى"
SCRIPT_WEIGHTS = dict.fromkeys(_CHARACTERS, 0.7)
SCRIPT_WEIGHTS |= {"arabic": 8, "hebrew": 5, "devanagari": 5, "thai": 5}

# The presentation form of each Arabic letter in each position.
_ARABIC_FORMS = {
    (chr(int(parts[1], 16)), parts[0].strip("<>")): character
    for character in join_range("\ufe80", "\ufef4")
    if len(parts := unicodedata.decomposition(character).split()) == 2
}


def sample_unknown_word(script: str, rng: random.Random) -> str:
    """Returns the characters in visual order, from the left."""
    if script == "arabic":
        return _shape_arabic(rng.choices(_ARABIC_LETTERS, k=rng.randint(2, 7)))[::-1]
    letters, signs = _CHARACTERS[script]
    length = rng.randint(2, 18 if script in ("thai", "khmer") else 4 if signs else 7)
    return "".join(
        rng.choice(letters) + (rng.choice(signs) if signs and rng.random() < 0.5 else "")
        for _ in range(length)
    )


def _shape_arabic(letters: list[str]) -> str:
    shaped, joins_previous = "", False
    for index, letter in enumerate(letters):
        joins_next = index + 1 < len(letters) and (letter, "initial") in _ARABIC_FORMS
        form = ("isolated", "initial", "final", "medial")[2 * joins_previous + joins_next]
        shaped += _ARABIC_FORMS.get((letter, form), "")
        joins_previous = joins_next
    return shaped
