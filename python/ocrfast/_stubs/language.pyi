from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, type_check_only

import numpy as np
from numpy.typing import NDArray

from .lexicon import Confusions, Lexicon

FIRST_WORD: int
COST_STEP: float
MAX_GAPPED_WORD_LENGTH: int
MAX_GAP_COUNT: int

def fold_text(text: str, /) -> str: ...
def compute_spelling_keys(words: list[str], /) -> list[str]: ...

class Corpus:
    def __init__(self) -> None: ...
    def add_text(self, text: str, /) -> None: ...
    def get_words(self) -> tuple[str, ...]: ...
    def get_stream(self) -> NDArray[np.uint32]: ...
    def get_mid_sentence_counts(self) -> NDArray[np.uint32]: ...
    def get_capitalized_counts(self) -> NDArray[np.uint32]: ...

class NgramModel:
    def __init__(self, tables: list[Mapping[str, NDArray[Any]]]) -> None: ...
    def compute_costs(self, tokens: Sequence[int], /) -> list[float]: ...

class ErrorModel:
    def __init__(
        self, char_confusions: Confusions, word_confusions: Sequence[tuple[str, str, float]]
    ) -> None: ...

class Completion:
    @property
    def word(self) -> str: ...
    @property
    def supplied(self) -> tuple[str, ...]: ...
    @property
    def probability(self) -> float: ...

class GappedWord:
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def features(self) -> list[float]: ...
    @property
    def completions(self) -> list[Completion]: ...

@type_check_only
class _MixtureComponent(TypedDict):
    ngrams: NgramModel
    weight: float
    tokens: NDArray[np.uint32]
    member_costs: NDArray[np.uint8]

class LanguageModel:
    def __init__(
        self,
        lexicon: Lexicon,
        capitalization_rates: NDArray[np.uint8],
        components: list[_MixtureComponent],
        alphabet: str,
        spelling_ngrams: NgramModel,
        loss_costs: NDArray[np.float32],
    ) -> None: ...
    def fill_gaps(
        self, text: str, start: int, end: int, max_completions: int, /
    ) -> list[GappedWord]: ...
    def find_corrections(
        self, error_model: ErrorModel, text: str, /
    ) -> list[tuple[int, int, str]]: ...
