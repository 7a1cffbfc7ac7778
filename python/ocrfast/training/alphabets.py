"""The character classes of the `print` and `cjk` encoders, and the mapping from text to them."""

import functools
import re
import unicodedata

# One run of characters that no encoder recognizes.
UNKNOWN_MARKER = "\ufffd"
# One run of Chinese, Japanese or Korean characters, as the `print` encoder labels it.
CJK_MARKER = "\u3013"
# Precedes each run of CJK characters in a vertical line, which is encoded rotated counterclockwise.
VERTICAL_MARKER = "\ue000"

# Each key is the one class of all the characters that have its shape. The decoder selects among
# them by the script of the word and line. The key's own script comes first in a Latin context.
HOMOGLYPHS = {
    group[0]: group[1:]
    for group in (
        "AАΑ BВΒ CС EЕΕ HНΗҺ IІΙ JЈ KКΚ MМΜ NΝ OОΟ PРΡ SЅ TТΤ XХΧ YҮΥ ZΖ aа cс eе hһ iі jј oоο "
        "pр sѕ xх yу ËЁ ëё ÏЇΪ ïї óό ŸΫ ΓГ ΠП ΦФ κк µμ əә ƏӘ"
    ).split()
}
_CLASS_OF_HOMOGLYPH = {variant: key for key, group in HOMOGLYPHS.items() for variant in group}


def join_range(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


def _add_upper_case(letters: str) -> str:
    return letters + "".join(c.upper() for c in letters if len(c.upper()) == 1)


def _decode_range(codec: str, first_code: int, last_code: int, min_character: str = "一") -> str:
    """Returns the characters from `min_character` up that `codec` has in a range of codes."""
    codes = range(first_code, last_code + 1)
    decoded = (code.to_bytes(2).decode(codec, "ignore") for code in codes)
    return "".join(c for c in decoded if len(c) == 1 and c >= min_character)


def _select_classes(characters: str) -> str:
    return "".join(c for c in dict.fromkeys(characters) if c not in _CLASS_OF_HOMOGLYPH)


ASCII = join_range(" ", "~")
WESTERN = _add_upper_case("àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿœšžß")
CENTRAL = _add_upper_case("āăąćċčďđēėęěğġģħīįķĺļľłńņňőŕřśşșťţțūůűųŵŷźżə") + "ıİ"
VIETNAMESE = _add_upper_case("ĩũơư") + join_range("Ạ", "ỹ")
CYRILLIC = _add_upper_case(join_range("а", "я") + "ёђѓєѕіїјљњћќўџґәғқңөұүһ")
GREEK = _add_upper_case(join_range("α", "ω") + "άέήίόύώϊϋΐ")
SUPERSCRIPTS, SUBSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
COMMON_SYMBOLS = "“”‘’„«»–—…•·°±×÷§¶©®™†¡¿€£¥¢µ½¼¾"
RARE_SYMBOLS = "₹₽₩₪₫₺₴₦₱฿≤≥≠≈∞√∑→←♪♫♭№‰‡ªº⅓⅔⅛⅜⅝⅞"
ALPHABETIC = (
    ASCII + WESTERN + COMMON_SYMBOLS + CENTRAL + VIETNAMESE + CYRILLIC + GREEK + RARE_SYMBOLS
) + (SUPERSCRIPTS + SUBSCRIPTS)

KANA = join_range("ぁ", "ん") + join_range("ァ", "ヶ") + "ー々・"
CJK_PUNCTUATION = "、。〈〉《》「」『』【】〔〕～，．：；！？（）※〇①②③④⑤⑥⑦⑧⑨⑩"
SIMPLIFIED_COMMON = _decode_range("gb2312", 0xB0A1, 0xD7FE)
SIMPLIFIED = _decode_range("gb2312", 0xB0A1, 0xF7FE)
TRADITIONAL = _decode_range("big5", 0xA440, 0xC67E) + "裏着綫衞啲嘅咗喺哋嘢冇佢睇嚟嗰"
# JIS level 1, and the Joyo and frequent name kanji of level 2.
KANJI = _decode_range("euc_jp", 0xB0A1, 0xCFFE) + (
    "丼傲刹哺喩嗅嘲毀彙恣惧慄憬拉摯曖楷鬱璧瘍箋籠緻羞訃諧貪踪辣錮髙澤邊邉齋國廣濱眞惠榮櫻"
)
HANGUL = _decode_range("euc_kr", 0xB0A1, 0xC8FE, "가")

PRINT_ALPHABET = _select_classes(ALPHABETIC + UNKNOWN_MARKER + CJK_MARKER)
CJK_ALPHABET = _select_classes(
    (ALPHABETIC + UNKNOWN_MARKER + VERTICAL_MARKER + KANA + CJK_PUNCTUATION)
    + (SIMPLIFIED + TRADITIONAL + KANJI + HANGUL)
)

_CJK_PATTERN = re.compile("[※①-⑩\u3001-\u30ff\u3400-\u9fff\uac00-\ud7a3\uff01-\uff5e]")


def is_cjk(character: str) -> bool:
    return _CJK_PATTERN.match(character) is not None


@functools.cache
def get_label_table(alphabet: str) -> LabelTable:
    return LabelTable(alphabet)


class LabelTable(dict[str, tuple[int, bool]]):
    """Maps a rendered character to its label, and to whether that label covers a whole run.

    Label 0 is the CTC blank, and means that the character is not labeled.
    """

    def __init__(self, alphabet: str) -> None:
        super().__init__({c: (index, False) for index, c in enumerate(alphabet, start=1)})
        for marker in (UNKNOWN_MARKER, CJK_MARKER):
            if marker in self:
                self[marker] = self[marker][0], True
        self.setdefault(VERTICAL_MARKER, (0, False))

    def __missing__(self, character: str) -> tuple[int, bool]:
        if is_cjk(character) and CJK_MARKER in self:
            equivalent = CJK_MARKER
        else:
            folded = unicodedata.normalize("NFKC", character)
            equivalent = _CLASS_OF_HOMOGLYPH.get(character) or _VARIANTS.get(character, folded)
        if equivalent not in self and UNKNOWN_MARKER not in self:
            raise ValueError(f"character {character!r} is not in the alphabet")
        self[character] = self[equivalent if equivalent in self else UNKNOWN_MARKER]
        return self[character]


_VARIANTS = {"−": "-", "〜": "～", "―": "—"}
