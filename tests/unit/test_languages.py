import pytest

from ocrfast import _core
from ocrfast.languages import LANGUAGES, convert_tesseract_codes, normalize_languages


def test_tesseract_codes_cover_the_native_languages():
    assert set(convert_tesseract_codes(LANGUAGES)) == set(_core.list_language_tags())
    assert convert_tesseract_codes(["rus", "eng"]) == ["ru", "en"]
    assert convert_tesseract_codes(["eng"]) is None


def test_tags_lose_their_region_and_case():
    tags = ["en-US", "zh-Hant-TW", "PT_br", "nb", "sr-Latn-RS", "sr-Cyrl"]
    assert normalize_languages(tags) == ("en", "zh", "pt", "no", "sr-Latn", "sr")
    assert normalize_languages("ja") == ("ja",)


@pytest.mark.parametrize(
    ("languages", "error", "message"),
    [
        ([], ValueError, "languages is empty"),
        (["ar"], ValueError, "unsupported tag 'ar', expected one of af, "),
        (["deu"], ValueError, "expected the BCP 47 tag 'de'"),
        ([3], TypeError, "languages must contain BCP 47 tags such as 'en', not 3"),
        (3, TypeError, "languages must be a collection of BCP 47 tags, not 3"),
    ],
)
def test_invalid_languages_are_rejected(languages, error, message):
    with pytest.raises(error, match=message):
        normalize_languages(languages)
