"""Post-correction of text from any OCR engine, and gap filling in transcriptions."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from .. import lexicon, model_file
from ..files import StrPath
from .changes import Change, apply_changes, find_changes
from .classifier import FEATURE_NAMES, CompletionClassifier
from .completions import Completion
from .error_model import ErrorModel, build_default_error_model, fit_error_model
from .filling import DEFAULT_THRESHOLD, fill_document, fill_word, label_answers
from .language_model import LanguageModel
from .limits import MAX_TRAINING_LENGTH, validate_text
lazy from .estimation import fit_language_model


class Corrector:
    """A language model, an OCR error model and a classifier for gap completions.

    Create one with `load` or `fit`. It is immutable and thread-safe.
    """

    def __init__(
        self,
        language_model: LanguageModel,
        error_model: ErrorModel,
        classifier: CompletionClassifier,
    ) -> None:
        self.language_model = language_model
        self.error_model = error_model
        self.classifier = classifier
        # Building the native objects here makes `load` reject inconsistent arrays.
        self._native_language_model = language_model.native
        self._native_error_model = error_model.native

    @staticmethod
    def load(source: StrPath = "english") -> Corrector:
        """Load the shipped corrector "english", or a file written by `save`."""
        return _load_english() if source == "english" else _load_file(source)

    @staticmethod
    def fit(texts: Iterable[str], pairs: Iterable[tuple[str, str]] | None = None) -> Corrector:
        """Learn the vocabulary and n-grams of `texts`, interpolated with English.

        The texts may have gaps. `pairs` of (OCR text, true text), as lines or pages, train the
        error model. Their true texts also count as `texts`. Together they may have up to 100
        million characters.
        """
        texts, pairs = _collect_training_data(texts, pairs or ())
        english = _load_english()
        error_model = fit_error_model(pairs) if pairs else english.error_model
        true_texts = [true_text for _, true_text in pairs]
        if true_texts and not _contains_most(texts, true_texts):
            texts.append("\n".join(true_texts))
        language_model = fit_language_model(texts, english.language_model)
        return Corrector(language_model, error_model, english.classifier)

    def correct(self, text: str) -> str:
        """Correct misrecognized, split and merged words in up to 20 million characters.

        Case, punctuation, layout, markup, quantities, codes and other languages are kept.
        """
        return apply_changes(text, self.list_changes(text))

    def list_changes(self, text: str) -> list[Change]:
        """Return the changes that `correct` makes, in order, with their offsets in `text`."""
        return find_changes(self._native_language_model, self._native_error_model, text)

    def fill(self, word: str, left: str = "", right: str = "", count: int = 10) -> list[Completion]:
        """Return up to `count` completions of `word`, best first. Each • is a missing character.

        `left` and `right` are the text before and after the word. The more of the document they
        contain, the more weight its own vocabulary gets. `word` may have up to 64 characters and
        12 gaps.
        """
        return fill_word(self.language_model, self.classifier, word, left, right, count)

    def fill_text(
        self,
        document: str,
        *,
        threshold: float = DEFAULT_THRESHOLD,
        marks: tuple[str, str] = ("[", "]"),
    ) -> str:
        """Apply to plain text or TEI XML each completion whose probability reaches `threshold`.

        Supplied characters are enclosed in `marks`, or in <supplied> in XML. Nothing else changes.
        """
        return fill_document(self.language_model, self.classifier, document, threshold, marks)

    def learn(self, answers: Iterable[tuple[str, str, str, str]]) -> Corrector:
        """Return a corrector whose classifier is adapted to (word, left, right, answer) tuples.

        Each answer has a bounded influence, so it takes hundreds to change probabilities much.
        """
        classifier = self.classifier.adapt_weights(*label_answers(self.language_model, answers))
        return Corrector(self.language_model, self.error_model, classifier)

    def save(self, path: StrPath) -> None:
        header, arrays = self.language_model.serialize()
        # The file format stores the error model as "channel" and the classifier as "judge".
        header |= {"channel": self.error_model.serialize(), "judge": self.classifier.weights}
        arrays |= lexicon.to_arrays(self.language_model.lexicon)
        model_file.save_file(path, "Corrector", header, arrays)

    def __repr__(self) -> str:
        confusion_count = len(self.error_model.char_confusions + self.error_model.word_confusions)
        return (
            f"<Corrector: {len(self.language_model.lexicon):,} words, "
            f"{confusion_count:,} confusions>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Corrector, (self.language_model, self.error_model, self.classifier)


def _collect_training_data(
    texts: Iterable[str], pairs: Iterable[tuple[str, str]]
) -> tuple[list[str], list[tuple[str, str]]]:
    """Validate the arguments of `fit`. An iterator is not consumed beyond the size limit."""
    total_length = 0

    def add_text(name: str, text: str) -> str:
        nonlocal total_length
        validate_text(name, text, MAX_TRAINING_LENGTH)
        total_length += max(len(text), 1)
        if total_length > MAX_TRAINING_LENGTH:
            raise ValueError(
                f"texts and pairs must have at most {MAX_TRAINING_LENGTH:,} characters in total, "
                f"but have {total_length:,} up to {name}"
            )
        return text

    texts = [texts] if isinstance(texts, str) else texts
    text_list = [add_text(f"texts[{index}]", text) for index, text in enumerate(texts)]
    pair_list = []
    for index, pair in enumerate(pairs):
        name = f"pairs[{index}]"
        if isinstance(pair, str) or len(pair) != 2:
            raise TypeError(f"{name} must be (OCR text, true text), not {pair!r:.60}")
        pair_list.append((add_text(f"{name}[0]", pair[0]), add_text(f"{name}[1]", pair[1])))
    if not text_list and not pair_list:
        raise ValueError("texts and pairs are both empty, so there is no training data")
    return text_list, pair_list


def _contains_most(texts: list[str], true_texts: list[str]) -> bool:
    """Estimate from a sample whether `texts` contains most of `true_texts`.

    Counting a text twice would make its rare words appear frequent.
    """
    sample = [text.strip()[:80] for text in true_texts[:: len(true_texts) // 20 + 1]]
    return 2 * sum(any(prefix in text for text in texts) for prefix in sample) > len(sample)


@cache
def _load_english() -> Corrector:
    path = model_file.SHIPPED_DIRECTORY / "english.safetensors"
    with model_file.open_file(path, "Language") as (header, arrays):
        language_model = LanguageModel.deserialize(lexicon.load_english_lexicon(), header, arrays)
        classifier = CompletionClassifier(tuple(header["judge"]))
        return Corrector(language_model, build_default_error_model(), classifier)


def _load_file(path: StrPath) -> Corrector:
    with model_file.open_file(path, "Corrector") as (header, arrays):
        weights = tuple(float(weight) for weight in header["judge"])
        if len(weights) != len(FEATURE_NAMES) + 1:
            raise ValueError(
                f'the classifier weights ("judge") have {len(weights)} elements, '
                f"expected {len(FEATURE_NAMES) + 1}"
            )
        language_model = LanguageModel.deserialize(lexicon.from_arrays(arrays), header, arrays)
        error_model = ErrorModel.deserialize(header["channel"])
        return Corrector(language_model, error_model, CompletionClassifier(weights))
