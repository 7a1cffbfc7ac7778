"""The training fonts, grouped by family and by the scripts that they cover."""

import functools
import itertools
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import freetype

from .resources import Resources

# Never trained on, so that they measure generalization to unseen typefaces.
HELD_OUT_FAMILIES = re.compile(
    "Karla|PT Serif|Hermit|Vollkorn|Oxygen|Clear Sans|Caladea|mononoki|Manrope|"
    "LXGW WenKai|MigMix|Migu|NanumSquareRound|UnDinaru"
)

# A font covers a script if it has all of these characters.
SCRIPT_PROBES = {
    "ascii": "0189AQagz",
    "western": "éñßçÅ",
    "central": "čłőšğąėřţ",
    "vietnamese": "ạếữđơỹ",
    "cyrillic": "жЯыДй",
    "greek": "λΩάςξώ",
    "simplified": "这们说汉软齿",
    "traditional": "這們說體齒灣",
    "japanese": "あヲ駅込働円",
    "korean": "가힘설",
    "arabic": "ﺑﻌﻪﻟﻤ",
    "hebrew": "אשלם",
    "devanagari": "कमिा",
    "thai": "กนา",
    "bengali": "কমা",
    "tamil": "கமா",
    "telugu": "కమా",
    "georgian": "აბგ",
    "armenian": "աբգ",
    "ethiopic": "ሀለመ",
    "khmer": "កមា",
}
_CJK_SCRIPTS = frozenset({"simplified", "traditional", "japanese", "korean"})

_FONT_DIRECTORIES = ("usr/share/fonts", "usr/share/texmf/fonts", "usr/share/wine/fonts")
_FILE_NAMES = re.compile(r".*\.([ot]tf|ttc)$|(?!.*(KOI|JIS|(?i:iso)8859)).*\.pcf(\.gz)?$")
_ICON_FAMILIES = re.compile("FontAwesome|Material Design Icons")
_UNUSABLE_FAMILIES = re.compile(
    r"Math|Symbols|D050000L|Weather|DSEG14|7SEGG|Keyboard|Initials|Icons|Monoisome|Compagnon|"
    r"STIX(?!General|$)|Marlett|Webdings|Wingdings|Symbol|Caps|Smallcaps|Style|Extra|Titling|"
    r"Nastaliq|Slanted|Eco|YetHangul|years|oraeorae|Rampart|Train One|Mono CJK|CJK HK|MBE|"
    r"UMing HK|Zen Hei (Mono|Sharp)|Micro Hei Mono|Droid Sans Fallback|Seto|cwTeX(Kai|Fang)|"
    r"KaitiM Big5|(?i:nil|cursor$)"
)
# Used for lettering and photographs only.
_DECORATIVE_FAMILIES = re.compile(
    "Script|Apropal|Beteckna|Breip|Sketch|Cherry|Engadget|Ferrite|Havana|Lobster$|Radis|Solide|"
    "StayPuft|Summersby|Tomson|Uralic|Porson|Bodoni"
)
# The CJK families whose Latin letters are used for lines without CJK characters.
_CJK_FAMILIES_WITH_LATIN = re.compile(
    r"IPAP?(Gothic|Mincho)|BIZ|Motoya|M PLUS|D2Coding$|Sawarabi|VL |DotGothic|Noto .* CJK JP|"
    r"WenQuanYi Micro Hei$|Nanum(Gothic|Myeongjo)$"
)
# Families that also map the code points of other CJK scripts, to blank or foreign glyph forms.
_REGIONAL_FAMILIES = {
    "simplified": re.compile("CJK SC|UMing CN"),
    "traditional": re.compile("CJK TC|UMing TW|cwTeX"),
    "japanese": re.compile("CJK JP|^VL |Klee"),
    "korean": re.compile("CJK KR|Nanum|^Un[A-Z]|Baekmuk|^BM |D2Coding"),
}
_NOTO_WITHOUT_LATIN = re.compile(r"Noto (?!(Sans|Serif|Mono|Sans Mono|\w+ Display|\w+ CJK \w+)$)")

# Relative sampling weights: most real text is set in these families or in similar ones.
_FAMILY_WEIGHTS = {
    14: re.compile(
        r"(Liberation (Serif|Sans)|Nimbus (Roman|Sans)|Tinos|Arimo|DejaVu Sans( Mono)?|Open Sans|"
        r"Roboto|Carlito|C059|Old Standard TT)$"
    ),
    6: re.compile(
        r"(Noto S\w+( Mono)?|Inter|Lato|Cantarell|JetBrains Mono|Cousine|Nimbus Mono PS|"
        r"Courier Prime|FreeSerif|FreeMono|DejaVu Serif|P052|URW Bookman|CMU Serif|"
        r"Latin Modern Roman|EB Garamond|Charis SIL|Linux Libertine O|Baskervald.*|"
        r"Century Catalogue|Tahoma|GNUTypewriter|STIX.*|Liberation Sans Narrow|IPAGothic|"
        r"Liberation Mono|Inconsolata|Fira Code|TeX Gyre (Schola|Termes|Heros.*))$"
    ),
    9: re.compile(r"Noto \w+ CJK"),
    4: re.compile(
        r"(WenQuanYi (Micro|Zen) Hei|AR PL (SungtiL|Mingti|UMing).*|"
        r"IPA(ex)?Mincho|IPAexGothic|Nanum(Gothic|Myeongjo|BarunGothic)|Un(Batang|Dotum))$"
    ),
}
_BOOK_FAMILIES = re.compile(
    r"Old Standard|C059|Schola|CMU Serif$|Modern Roman$|Century|Baskerv|Garamond|Didot|Berenis|"
    r"Junicode|Cardo|Fanwood|Linden|Goudy|Libertine O|Elstob|Termes|Pagella|Bonum|"
    r"Nimbus Roman|Tribun|Mincho|Myeongjo|Batang|Ming|Sungti|Serif CJK|BabelStone"
)
_MONOSPACE_FAMILIES = re.compile("Mono|Code|Courier|Typewriter|IPA[GM]|Motoya")


@dataclass(frozen=True)
class Font:
    path: str
    face_index: int
    family: str
    scripts: frozenset[str]
    sampling_weight: float  # Relative to the other fonts of its family.
    is_italic: bool
    is_monospace: bool
    pixel_size: int | None  # Set for a bitmap font.

    @property
    def is_cjk(self) -> bool:
        return not self.scripts.isdisjoint(_CJK_SCRIPTS)


class FontPool:
    """Samples a family by its popularity, and then one of its fonts."""

    def __init__(self, fonts: Iterable[Font]) -> None:
        self.families: dict[str, list[Font]] = defaultdict(list)
        for font in fonts:
            self.families[font.family].append(font)
        self._names = list(self.families)
        self._cumulative_weights = list(itertools.accumulate(map(_get_weight, self._names)))

    def sample_font(self, rng: random.Random) -> Font:
        fonts = self.families[rng.choices(self._names, cum_weights=self._cumulative_weights)[0]]
        return rng.choices(fonts, [font.sampling_weight for font in fonts])[0]


@dataclass(frozen=True)
class ScriptFonts:
    """The fonts that cover one script. A category without any holds all the outline fonts."""

    outline: FontPool
    book: FontPool
    monospace: FontPool
    display: FontPool
    bitmap: list[Font]


class FontLibrary:
    """With `is_held_out`, the outline fonts are the held-out families instead of the others."""

    def __init__(self, resources: Resources, is_held_out: bool = False) -> None:
        # Raises FileNotFoundError if the font packages are not installed.
        resources.get_package_path("usr/share/fonts/truetype/dseg")
        files = (
            path.resolve()
            for directory in _FONT_DIRECTORIES
            for path in (resources.package_root / directory).rglob("*")
            if _FILE_NAMES.match(path.name) and path.is_file()
        )
        fonts = [font for path in sorted(set(files)) for font in _read_fonts(str(path))]
        self.icons = [font for font in fonts if _ICON_FAMILIES.match(font.family)]
        fonts = [font for font in fonts if not _UNUSABLE_FAMILIES.search(font.family)]
        self.seven_segment = FontPool(font for font in fonts if font.family.startswith("DSEG7"))
        self._fonts = [font for font in fonts if not font.family.startswith("DSEG")]
        self._is_held_out = is_held_out
        # What a browser would substitute for a missing symbol.
        fallback_families = ("DejaVu Sans", "DejaVu Serif", "FreeSerif", "FreeSans")
        self.fallback = FontPool(font for font in fonts if font.family in fallback_families)
        self.get_script_fonts = functools.cache(self._select_script_fonts)

    def _select_script_fonts(self, script: str) -> ScriptFonts:
        fonts = [font for font in self._fonts if script in font.scripts]
        if script in ("ascii", "western", "central", "vietnamese", "cyrillic", "greek"):
            fonts = [font for font in fonts if _is_alphabetic_font(font, script)]
        scalable = [font for font in fonts if not font.pixel_size]
        display = [
            font
            for font in scalable
            if bool(HELD_OUT_FAMILIES.match(font.family)) == self._is_held_out
        ] or scalable
        outline = [font for font in display if not _DECORATIVE_FAMILIES.search(font.family)]
        return ScriptFonts(
            outline=FontPool(outline),
            book=FontPool([f for f in outline if _BOOK_FAMILIES.search(f.family)] or outline),
            monospace=FontPool([font for font in outline if font.is_monospace] or outline),
            display=FontPool(display),
            bitmap=[font for font in fonts if font.pixel_size],
        )


def _is_alphabetic_font(font: Font, script: str) -> bool:
    if font.is_cjk:  # Their Cyrillic and Greek letters are often full-width.
        is_listed = font.pixel_size or _CJK_FAMILIES_WITH_LATIN.match(font.family)
        return script == "ascii" and bool(is_listed)
    return "ascii" in font.scripts and not _NOTO_WITHOUT_LATIN.match(font.family)


def _get_weight(family: str) -> int:
    return next((weight for weight, names in _FAMILY_WEIGHTS.items() if names.match(family)), 1)


def _read_fonts(path: str) -> Iterator[Font]:
    first_face = freetype.Face(path)
    for index in range(first_face.num_faces):
        face = freetype.Face(path, index) if index else first_face
        family, style = (
            (name or b"").decode("latin-1") for name in (face.family_name, face.style_name)
        )
        scripts = {
            script
            for script, probe in SCRIPT_PROBES.items()
            if all(map(face.get_char_index, probe))
        }
        for script, families in _REGIONAL_FAMILIES.items():
            if families.search(family):
                scripts -= _CJK_SCRIPTS - {script}
        pixel_size = None if face.is_scalable else face.available_sizes[0].y_ppem // 64
        is_usable = pixel_size is None or 7 <= pixel_size <= 26
        if not (family and is_usable and (scripts or _ICON_FAMILIES.match(family))):
            continue
        is_italic = bool(face.style_flags & freetype.FT_STYLE_FLAG_ITALIC)
        style = re.sub(r"\d|Italic|Oblique|\s", "", style)
        is_regular = style in ("", "Regular", "Book", "Roman")
        weight = (1 if is_regular else 0.3 if style == "Bold" else 0.08) * (
            0.22 if is_italic else 1
        )
        is_monospace = face.is_fixed_width or bool(_MONOSPACE_FAMILIES.search(family))
        yield Font(
            path, index, family, frozenset(scripts), weight, is_italic, is_monospace, pixel_size
        )
