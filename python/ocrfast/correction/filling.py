"""Gap filling with calibrated probabilities, for one word or a whole document."""

from collections.abc import Iterable, Sequence

from .._core import MAX_GAP_COUNT, MAX_GAPPED_WORD_LENGTH
from ..lexicon import GAP
from ..validation import validate_integer
from .classifier import CompletionClassifier
from .completions import Completion, GappedWord, complete_text, complete_word
from .documents import parse_document
from .gaps import OMISSION, UNKNOWN_TEXT, GappedDocument
from .language_model import LanguageModel

DEFAULT_THRESHOLD = 0.9


def validate_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must be a probability from 0 to 1, not {threshold}")


def fill_word(
    model: LanguageModel,
    classifier: CompletionClassifier,
    word: str,
    left: str,
    right: str,
    count: int,
) -> list[Completion]:
    """Implements `Corrector.fill`."""
    if len(word) > MAX_GAPPED_WORD_LENGTH or word.count(GAP) > MAX_GAP_COUNT:
        raise ValueError(
            f"word must have at most {MAX_GAPPED_WORD_LENGTH} characters and {MAX_GAP_COUNT} "
            f"gaps, not {len(word)} and {word.count(GAP)}"
        )
    count = validate_integer("count", count, 1)
    parts = complete_word(model, word, left, right, count)
    if len(parts) == 1 and (parts[0].start, parts[0].end) == (0, len(word)):
        return classifier.calibrate_completions(parts[0])
    # Punctuation splits the word into parts. Combine their completions by beam search.
    beam, copied_end = [Completion("", 1, ())], 0
    for part in parts:
        completions = classifier.calibrate_completions(part)
        separator, copied_end = word[copied_end : part.start], part.end
        beam = [
            Completion(
                prefix.word + separator + suffix.word,
                prefix.probability * suffix.probability,
                prefix.supplied + suffix.supplied,
            )
            for prefix in beam
            for suffix in completions
        ]
        beam = sorted(beam, key=lambda completion: -completion.probability)[:count]
    return [entry._replace(word=entry.word + word[copied_end:]) for entry in beam]


def fill_document(
    model: LanguageModel,
    classifier: CompletionClassifier,
    source: str,
    threshold: float,
    marks: tuple[str, str],
) -> str:
    """Implements `Corrector.fill_text`."""
    validate_threshold(threshold)
    document = parse_document(source, marks)
    return document.apply_completions(
        {
            word.start: word.completions[0].supplied
            for word in complete_text(model, document.text, 1)
            if classifier.predict_probability(word.features) >= threshold
            and can_fill_automatically(document, word)
        }
    )


def can_fill_automatically(document: GappedDocument, word: GappedWord) -> bool:
    """False if the best completion would erase a gap, or if the word may be only a fragment."""
    neighbors = document.text[word.start - 1 : word.start], document.text[word.end : word.end + 1]
    return (
        bool(word.completions)
        and {OMISSION, UNKNOWN_TEXT}.isdisjoint(neighbors)
        and not document.would_erase_gap(word.start, word.completions[0].supplied)
    )


def label_answers(
    model: LanguageModel, answers: Iterable[tuple[str, str, str, str]]
) -> tuple[list[Sequence[float]], list[bool]]:
    """Returns the features of each best completion, and whether it equals the answer."""
    features, is_correct = [], []
    for word, left, right, answer in answers:
        parts = complete_word(model, word, left, right, 1)
        if len(parts) == 1 and (part := parts[0]).completions:
            predicted = word[: part.start] + part.completions[0].word + word[part.end :]
            features.append(part.features)
            is_correct.append(predicted.lower() == answer.lower())
    return features, is_correct
