"""Interactive review of one document's gaps, starting with the most uncertain."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..active_learning import Scores, compute_uncertainty, iter_rounds
from ..lexicon import GAP
from .answer_log import AnswerLog, WordContext
from .classifier import FEATURE_NAMES, CompletionClassifier
from .completions import Completion, complete_text
from .corrector import Corrector
from .filling import can_fill_automatically, validate_threshold
from .gaps import GAP_RUN, MISSING_SPAN, GappedDocument, SuppliedText

_CONTEXT_LENGTH = 50  # Characters on each side.
_MAX_COMPLETIONS = 5


class UnfilledGap(NamedTuple):
    line_number: int
    text: str
    completions: list[Completion]


class GapReview:
    """The words with gaps in a document, indexed in order, and the user's answers.

    Each answer is immediately appended to `log_path`, and those already in it are restored.

    Attributes:
        warnings: One message per logged answer that could not be restored.
    """

    def __init__(
        self,
        corrector: Corrector,
        document: GappedDocument,
        threshold: float,
        log_path: Path | None,
    ) -> None:
        validate_threshold(threshold)
        self._corrector, self._document, self._threshold = corrector, document, threshold
        self._words = complete_text(corrector.language_model, document.text, _MAX_COMPLETIONS)
        self._features = np.reshape([w.features for w in self._words], (-1, len(FEATURE_NAMES)))
        self._is_automatic = np.array(
            [can_fill_automatically(document, word) for word in self._words], bool
        )
        self._answers: dict[int, tuple[str, ...]] = {}
        self._log_path = log_path
        self.warnings: list[str] = []
        if log_path and log_path.exists():
            self._restore_answers(self._log)

    def get_context(self, index: int) -> WordContext:
        word, text = self._words[index], self._document.text
        window = 8 * _CONTEXT_LENGTH  # Before whitespace is collapsed.
        sides = text[max(word.start - window, 0) : word.start], text[word.end : word.end + window]
        left, right = (" ".join(side.replace("\ufeff", "").split()) for side in sides)
        return WordContext(
            text[word.start : word.end], left[-_CONTEXT_LENGTH:], right[:_CONTEXT_LENGTH]
        )

    def get_completions(self, index: int) -> list[Completion]:
        return self._words[index].completions

    def record_answer(self, index: int, answer: str) -> bool:
        """Store and log `answer`. If it changes a visible character, return False instead."""
        if not self._store_answer(index, answer):
            return False
        if self._log_path:
            self._log.append_answer(index, answer)
        return True

    def iter_questions(self, ask: Callable[[int], None]) -> Iterator[CompletionClassifier]:
        """Per step, call `ask` with the most uncertain unfilled word's index, then refit."""

        def score_words(classifier: CompletionClassifier) -> Scores:
            probabilities = self._predict_probabilities(classifier)
            is_unfilled = (probabilities < self._threshold) | ~self._is_automatic
            scores = np.where(is_unfilled, compute_uncertainty(probabilities), -np.inf)
            scores[list(self._answers)] = -np.inf
            return scores

        return iter_rounds(
            self._fit_classifier(),
            score=score_words,
            ask=ask,
            refit=lambda _: self._fit_classifier(),
            batch_size=1,
        )

    def collect_supplied_text(self) -> SuppliedText:
        """Return the answers, and the completions whose probability reaches the threshold."""
        probabilities = self._predict_probabilities(self._fit_classifier())
        accepted = np.flatnonzero((probabilities >= self._threshold) & self._is_automatic).tolist()
        supplied = {i: self.get_completions(i)[0].supplied for i in accepted} | self._answers
        return {self._words[index].start: texts for index, texts in supplied.items()}

    def list_unfilled_gaps(self) -> list[UnfilledGap]:
        """Return the gaps that are not filled, including missing words and spans, by line."""
        text, get_line_number = self._document.text, self._document.get_line_number
        supplied, classifier = self.collect_supplied_text(), self._fit_classifier()
        gaps = [
            UnfilledGap(
                get_line_number(word.start),
                text[word.start : word.end],
                classifier.calibrate_completions(word),
            )
            for word in self._words
            if word.start not in supplied
        ]
        gaps += [
            UnfilledGap(get_line_number(span.start()), "(a missing word or span)", [])
            for span in MISSING_SPAN.finditer(text)
        ]
        return sorted(gaps)

    def build_corrector(self) -> Corrector:
        """Return the corrector with its classifier refitted to the answers."""
        base = self._corrector
        return Corrector(base.language_model, base.error_model, self._fit_classifier())

    @cached_property
    def _log(self) -> AnswerLog:
        assert self._log_path
        return AnswerLog(self._log_path, [self.get_context(i) for i in range(len(self._words))])

    def _restore_answers(self, log: AnswerLog) -> None:
        restored = log.restore_answers()
        self.warnings += restored.warnings
        self._is_automatic[list(restored.withheld)] = False
        for index, answer in restored.answers.items():
            if not self._store_answer(index, answer):
                self._is_automatic[index] = False
                self.warnings.append(
                    f"{self._log_path}: the answer {answer!r} is not applied, because it does not "
                    f"match the visible characters of {self.get_context(index).word}"
                )

    def _store_answer(self, index: int, answer: str) -> bool:
        if GAP in answer or not answer.isprintable():
            return False
        supplied = _extract_supplied_text(GAP_RUN.split(self.get_context(index).word), answer)
        if supplied is not None:
            self._answers[index] = supplied
        return supplied is not None

    def _fit_classifier(self) -> CompletionClassifier:
        indices = [index for index in self._answers if self.get_completions(index)]
        is_correct = [
            [text.lower() for text in self.get_completions(index)[0].supplied]
            == [text.lower() for text in self._answers[index]]
            for index in indices
        ]
        return self._corrector.classifier.adapt_weights(self._features[indices], is_correct)

    def _predict_probabilities(self, classifier: CompletionClassifier) -> Scores:
        """Return the probability of each word's best completion, or -1 if it has none."""
        has_completions = [bool(word.completions) for word in self._words]
        return np.where(has_completions, classifier.predict_probabilities(self._features), -1)


def _extract_supplied_text(visible_parts: list[str], answer: str) -> tuple[str, ...] | None:
    """Return the text between `visible_parts` in `answer`, ignoring case; None if one is absent."""
    supplied, offset = [], 0
    for index, part in enumerate(visible_parts):
        anchor = r"\Z" if index == len(visible_parts) - 1 else ""
        pattern = re.compile(re.escape(part) + anchor, re.IGNORECASE)
        if index == 0:
            match = pattern.match(answer)
        else:  # Prefer a match in which the gap is not empty.
            match = pattern.search(answer, offset + 1) or pattern.search(answer, offset)
        if not match:
            return None
        supplied.append(answer[offset : match.start()])
        offset = match.end()
    return tuple(supplied[1:])
