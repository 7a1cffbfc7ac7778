"""The languages whose alphabets the print model covers."""

from collections.abc import Iterable

from . import _core

# The language of the shipped lexicon. The others are recognized without lexicon correction.
ENGLISH, ENGLISH_TAG = "eng", "en"

# Tesseract's language codes.
_TAG_BY_CODE = frozendict(
    pair.partition(":")[::2]
    for pair in """afr:af aze:az bel:be bos:bs bul:bg cat:ca ces:cs chi_sim:zh chi_sim_vert:zh
    chi_tra:zh chi_tra_vert:zh cym:cy dan:da deu:de ell:el eng:en est:et eus:eu fao:fo fin:fi fra:fr
    gle:ga glg:gl hrv:hr hun:hu ind:id isl:is ita:it jpn:ja jpn_vert:ja kaz:kk kor:ko lat:la lav:lv
    lit:lt mkd:mk mlt:mt msa:ms nld:nl nor:no pol:pl por:pt ron:ro rus:ru slk:sk slv:sl spa:es
    sqi:sq srp:sr srp_latn:sr-Latn swa:sw swe:sv tur:tr ukr:uk vie:vi""".split()
)
LANGUAGES = frozenset(_TAG_BY_CODE)

_TAG_ALIASES = frozendict(nb="no", nn="no", cmn="zh", yue="zh")


def convert_tesseract_codes(codes: Iterable[str]) -> list[str] | None:
    """Returns the `languages` option for codes of `LANGUAGES`.

    English alone is Tesseract's default, which says nothing about the image.
    """
    tags = [_TAG_BY_CODE[code] for code in codes]
    return None if set(tags) <= {ENGLISH_TAG} else tags


def normalize_languages(languages: Iterable[str] | None) -> tuple[str, ...]:
    """Returns the tags that `_core.DecodeOptions` accepts for the option of `recognize`."""
    if languages is None:
        return ()
    if isinstance(languages, str):
        languages = [languages]
    if not isinstance(languages, Iterable):
        raise TypeError(f"languages must be a collection of BCP 47 tags, not {languages!r:.40}")
    if not (tags := tuple(map(_normalize_tag, languages))):
        raise ValueError("languages is empty, expected at least one tag, or None for all languages")
    return tags


def _normalize_tag(tag: object) -> str:
    if not isinstance(tag, str):
        raise TypeError(f"languages must contain BCP 47 tags such as 'en', not {tag!r:.40}")
    language, *subtags = tag.lower().replace("_", "-").split("-")
    language = _TAG_ALIASES.get(language, language)
    if language == "sr" and "latn" in subtags:
        return "sr-Latn"
    if language in _TAG_BY_CODE.values():
        return language
    if tag in _TAG_BY_CODE:
        raise ValueError(f"languages has {tag!r}, expected the BCP 47 tag {_TAG_BY_CODE[tag]!r}")
    supported = ", ".join(sorted(_core.list_language_tags()))
    raise ValueError(f"languages has the unsupported tag {tag[:40]!r}, expected one of {supported}")
