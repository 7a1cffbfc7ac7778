"""Logistic regression that predicts whether the best completion of a word is correct."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..logistic import fit_logistic, sigmoid
from .completions import Completion, GappedWord

# In the order of cpp/language/completion_features.cpp.
FEATURE_NAMES = (
    "log odds of the uncalibrated probability",
    "cost margin over the second candidate",
    "log of the number of alternatives",
    "log of the number of gaps",
    "log of the number of visible characters",
    "unigram cost",
    "relative frequency of words that differ in a visible character",
    "is out of vocabulary",
    "the gap length is miscounted",
    "ends with a gap",
    "is capitalized",
    "log of the uncalibrated probability",
    "log of the number of nearby gaps",
    "surprisal in context, minus the unigram cost",
    "log ratio of the observed to the expected count in the document",
)

# The precision of the prior in `adapt_weights`, which equals the information of some 300 answers.
_ADAPTATION_L2_STRENGTH = 30
# The maximum Euclidean distance by which each answer may move the weights. Near a probability of
# 0.9 the features have a norm of about 6, so 50 answers change a logit there by at most about 0.3.
_MAX_STEP_PER_ANSWER = 0.001


class CompletionClassifier(NamedTuple):
    """The default weights return the language model's uncalibrated probability."""

    weights: tuple[float, ...] = (1.0,) + (0.0,) * len(FEATURE_NAMES)  # The bias is last.

    def predict_probability(self, features: Sequence[float]) -> float:
        products = map(operator.mul, self.weights, features, strict=False)
        logit: float = sum(products) + self.weights[-1]
        return sigmoid(logit)

    def predict_probabilities(self, features: ArrayLike) -> NDArray[np.float64]:
        """Return one probability per row of `features`."""
        rows = np.reshape(features, (-1, len(FEATURE_NAMES)))
        logits: NDArray[np.float64] = rows @ self.weights[:-1] + self.weights[-1]
        return sigmoid(logits)

    def calibrate_completions(self, word: GappedWord) -> list[Completion]:
        """Give the best completion its predicted probability, and scale the others to fit."""
        if not word.completions:
            return []
        best, *others = word.completions
        probability = self.predict_probability(word.features)
        scale = min(
            probability / best.probability, (1 - probability) / (1 - best.probability + 1e-6), 1
        )
        return [
            Completion(best.word, probability, best.supplied),
            *(
                Completion(other.word, other.probability * scale, other.supplied)
                for other in others
            ),
        ]

    def refit_weights(
        self, features: ArrayLike, is_correct: ArrayLike, l2_strength: float = 5
    ) -> CompletionClassifier:
        """Return a classifier that is fitted to the labels and regularized toward this one."""
        rows = np.reshape(features, (-1, len(FEATURE_NAMES)))
        weights = fit_logistic(rows, is_correct, self.weights, l2_strength)
        return CompletionClassifier(tuple(weights.tolist()))

    def adapt_weights(self, features: ArrayLike, is_correct: ArrayLike) -> CompletionClassifier:
        """Like `refit_weights`, but the influence of each answer is bounded.

        A user's answers are no random sample: they may all be confirmations, or all rejections of
        confident completions. A Gaussian prior alone would follow a few dozen of those.
        """
        refitted = self.refit_weights(features, is_correct, _ADAPTATION_L2_STRENGTH)
        step = np.subtract(refitted.weights, self.weights)
        max_length, length = _MAX_STEP_PER_ANSWER * np.size(is_correct), np.linalg.norm(step)
        if length > max_length:
            step *= max_length / length
        return CompletionClassifier(tuple((self.weights + step).tolist()))
