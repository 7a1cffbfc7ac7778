from collections.abc import Sequence
from typing import ClassVar, final

import numpy as np
from _typeshed import structseq
from numpy.typing import NDArray

@final
class WordMatch(structseq[str | float], tuple[str, float, float]):
    __match_args__: ClassVar[tuple[str, ...]] = ("word", "edits", "count")
    @property
    def word(self) -> str: ...
    @property
    def edits(self) -> float: ...
    @property
    def count(self) -> float: ...  # type: ignore[override]

class Confusions:
    def __init__(
        self,
        confusions: Sequence[tuple[str, str, float]],
        *,
        substitution_cost: float = 1,
        insertion_cost: float = 1,
        deletion_cost: float = 1,
        transposition_cost: float = 1,
    ) -> None: ...

class TextHypothesis:
    @property
    def characters(self) -> str: ...
    @property
    def probability(self) -> float: ...

class Lexicon:
    def __init__(
        self, text: str, bucket_sizes: NDArray[np.uint32], counts: NDArray[np.float64]
    ) -> None: ...
    @staticmethod
    def compute_storage_order(
        words: list[str], counts: NDArray[np.float64]
    ) -> NDArray[np.uint32]: ...
    def __len__(self) -> int: ...
    def get_text(self) -> str: ...
    def get_bucket_sizes(self) -> NDArray[np.uint32]: ...
    def get_counts(self) -> NDArray[np.float64]: ...
    def lookup_many(
        self,
        words: list[str],
        max_edits: float,
        wildcard: int | None,
        confusions: Confusions | None,
    ) -> list[list[WordMatch]]: ...
    def rank_hypotheses(
        self,
        characters: NDArray[np.uint32],
        costs: NDArray[np.float32],
        margin: float,
        lexicon_weight: float,
    ) -> list[TextHypothesis]: ...
