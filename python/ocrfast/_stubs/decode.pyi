from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .core import Page
from .lexicon import Lexicon

class Automaton:
    def __init__(self, state_count: int, edges: NDArray[np.uint32], accepting_state: int) -> None:
        """A row of `edges` is source state, first and last code point, and target state."""
    @staticmethod
    def from_choices(choices: list[str], pattern: Automaton | None = None) -> Automaton: ...

class DecodeOptions:
    def __init__(
        self,
        *,
        lexicon: Lexicon | None = None,
        is_language_lexicon: bool = False,
        allowed_characters: str = "",
        automaton: Automaton | None = None,
        calibration: Sequence[float] | None = None,
        languages: Sequence[str] = (),
        expected_text: str = "",
    ) -> None: ...

def list_equivalence_classes() -> list[str]: ...
def decode_logits(logits: NDArray[np.float32], alphabet: str, options: DecodeOptions) -> Page: ...
def list_language_tags() -> list[str]: ...
def detect_script(text: str) -> str: ...
def get_confidence_features(page: Page) -> list[list[float]]: ...
