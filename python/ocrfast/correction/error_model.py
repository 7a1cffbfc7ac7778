"""The OCR error model: a default based on character shapes, or one learned from OCR output."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

from .. import _core
from ..sequence_diff import compute_similarity, iter_differences

# The costs, in nats, of edits that no confusion covers.
_EDIT_COSTS = frozendict(
    substitution_cost=8.5, insertion_cost=8.5, deletion_cost=8.0, transposition_cost=8.5
)

# Groups of strings that look alike in degraded print, by cost. Case is folded, so i also means I.
_SIMILAR_SHAPES = frozendict(
    {
        4.5: "e,o e,c i,l,1 h,b n,u o,0 rn,m",
        5.5: "c,o a,s a,o e,a e,s l,t f,t i,t v,y h,li h,n a,n a,u s,5 s,8 l,j i,j l,! i,! l,| i,| "
        "in,m ni,m n,ii u,ii n,ri d,cl w,vv n,r h,ii f,l i,r ll,u ll,h il,h fi,h f,s",
        6.5: "c,g e,f e,b r,k r,b d,o g,q o,q b,6 b,8 g,9 z,2 s,3 a,4 t,r h,k n,m m,w v,r u,v f,i "
        "f,p m,iii m,ui m,nn m,tn m,ru w,iv n,ti u,ti n,it h,ti h,lt h,l b,li k,lc d,il d,a s,g "
        "l,] l,/ fi,fl ff,fl i,' i,: i,; r,' w,v y,j u,o n,o",
    }
)
_ACCENTED_FORMS = frozendict(a="àáâä", c="ç", e="èéêë", i="ìíîï", o="òóôö", u="ùúûü")
_ACCENT_COST = 5.5
_INSERTION_COSTS = frozendict(
    {" ": 6.0, "'": 6.5, ".": 7.0, ",": 7.0, "-": 7.0, "i": 7.0, "l": 7.5}
)
_DELETION_COSTS = frozendict({" ": 6.0, "i": 7.0, "l": 7.0, "'": 7.0})

_PRIOR_COUNT = 300  # Pseudo-occurrences of each intended string, at the default error rates.
_MAX_CONFUSION_LENGTH = 3
_MAX_SPAN_LENGTH = 80
_MIN_SPAN_SIMILARITY = 0.5
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")


class Confusion(NamedTuple):
    observed: str
    intended: str
    cost: float  # -log P(observed | intended)


@dataclass(frozen=True, eq=False)
class ErrorModel:
    char_confusions: list[Confusion]
    word_confusions: list[Confusion]

    @cached_property
    def native(self) -> _core.ErrorModel:
        char_confusions = _core.Confusions(self.char_confusions, **_EDIT_COSTS)
        return _core.ErrorModel(char_confusions, self.word_confusions)

    def serialize(self) -> dict[str, list[Confusion]]:
        """Return the "channel" entry of a model file's header."""
        return {"confusions": self.char_confusions, "words": self.word_confusions}

    @staticmethod
    def deserialize(entry: dict[str, Any]) -> ErrorModel:
        return ErrorModel(
            [Confusion._make(confusion) for confusion in entry["confusions"]],
            [Confusion._make(confusion) for confusion in entry["words"]],
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return ErrorModel, (self.char_confusions, self.word_confusions)


def build_default_error_model() -> ErrorModel:
    return ErrorModel([Confusion(*pair, cost) for pair, cost in _build_default_costs().items()], [])


def fit_error_model(pairs: Iterable[tuple[str, str]]) -> ErrorModel:
    """Estimate confusion costs from (OCR text, true text) pairs, smoothed with the defaults."""
    char_errors: Counter[tuple[str, str]] = Counter()
    word_errors: Counter[tuple[str, str]] = Counter()
    true_texts = []
    for ocr_text, true_text in pairs:
        folded_ocr, folded_truth = _core.fold_text(ocr_text), _core.fold_text(true_text)
        true_texts.append(" ".join(_WORD.findall(folded_truth)))
        for observed, intended in _iter_word_differences(folded_ocr, folded_truth):
            char_errors.update(_iter_char_errors(observed, intended))
            observed_words, intended_words = _WORD.findall(observed), _WORD.findall(intended)
            if len(observed_words) == len(intended_words):
                word_errors.update(zip(observed_words, intended_words, strict=True))
    corpus = " ".join(true_texts)
    return ErrorModel(
        _estimate_char_confusions(char_errors, corpus),
        _estimate_word_confusions(word_errors, corpus),
    )


def _build_default_costs() -> dict[tuple[str, str], float]:
    """Return the cost of each (observed, intended) pair."""
    costs = {
        (observed, intended): cost
        for cost, groups in reversed(_SIMILAR_SHAPES.items())
        for group in groups.split()
        for observed, intended in permutations(group.split(","), 2)
    }
    for intended, forms in _ACCENTED_FORMS.items():
        costs |= {(observed, intended): _ACCENT_COST for observed in forms}
    costs |= {(observed, ""): cost for observed, cost in _INSERTION_COSTS.items()}
    costs |= {("", intended): cost for intended, cost in _DELETION_COSTS.items()}
    return costs


def _estimate_char_confusions(errors: Counter[tuple[str, str]], corpus: str) -> list[Confusion]:
    prior_costs = _build_default_costs()
    new_pairs = [pair for pair, count in errors.items() if count > 2 and pair not in prior_costs]
    prior_costs |= dict.fromkeys(new_pairs, _EDIT_COSTS["substitution_cost"])
    counts = {text: corpus.count(text) for text in {intended for _, intended in prior_costs}}
    confusions = []
    for (observed, intended), prior_cost in prior_costs.items():
        prior_errors = _PRIOR_COUNT * math.exp(-prior_cost)
        error_count = max(errors[observed, intended] - 0.5, 0) + prior_errors
        rate = error_count / (counts[intended] + _PRIOR_COUNT)
        confusions.append(Confusion(observed, intended, max(-math.log(rate), 0.1)))
    return confusions


def _estimate_word_confusions(errors: Counter[tuple[str, str]], corpus: str) -> list[Confusion]:
    word_counts = Counter(corpus.split())
    return [
        Confusion(observed, intended, -math.log((count - 0.9) / (word_counts[intended] + 3)))
        for (observed, intended), count in errors.items()
        if count > 1 and observed != intended and intended.replace("'", "").isalpha()
    ]


def _iter_word_differences(ocr_text: str, true_text: str) -> Iterator[tuple[str, str]]:
    """Yield the spans of words that differ, word by word if both spans have the same length."""
    for observed, intended in iter_differences(ocr_text.split(), true_text.split()):
        if len(observed) == len(intended):
            yield from zip(observed, intended, strict=True)
        elif observed and intended:
            yield " ".join(observed), " ".join(intended)


def _iter_char_errors(observed: str, intended: str) -> Iterator[tuple[str, str]]:
    """Yield the confusions that turn `intended` into `observed`, unless the two are dissimilar."""
    observed, intended = observed.strip(".,;:\"'“”‘()?-"), intended.strip(".,;:!\"'“”‘()?-")
    if max(len(observed), len(intended)) > _MAX_SPAN_LENGTH:
        return
    if compute_similarity(observed, intended) < _MIN_SPAN_SIMILARITY:
        return
    for observed_span, intended_span in iter_differences(observed, intended):
        if max(len(observed_span), len(intended_span)) > _MAX_CONFUSION_LENGTH:
            continue
        if len(observed_span) == len(intended_span):
            yield from zip(observed_span, intended_span, strict=True)
        elif all(map(str.isalpha, intended_span.strip(" '"))):
            yield observed_span, intended_span
