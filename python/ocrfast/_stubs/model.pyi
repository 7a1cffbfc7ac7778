from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .detect import DetectionNetwork
from .nn import LayerData

EMBEDDING_ZERO: int

class CharacterModel:
    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None: ...

class Model:
    def __init__(
        self,
        layers: Sequence[LayerData],
        prototypes: NDArray[np.int8],
        alphabet: str,
        is_handwritten: bool,
        params: dict[str, float],
        homoglyphs: dict[str, str] = ...,
        load_second_stage: Callable[[], SecondStage] | None = None,
        character_model: CharacterModel | None = None,
        detector: DetectionNetwork | None = None,
    ) -> None: ...
    @property
    def alphabet(self) -> str: ...
    @property
    def is_handwritten(self) -> bool: ...
    @property
    def has_second_stage(self) -> bool: ...
    def with_script_classifier(
        self, map_indices: Sequence[int], layers: Sequence[LayerData]
    ) -> Model: ...
    def compute_logits(self, columns: NDArray[np.uint8]) -> NDArray[np.float32]: ...
    def compute_hidden_features(
        self, columns: NDArray[np.uint8], map_indices: Sequence[int]
    ) -> NDArray[np.uint8]: ...
    def with_memory(self, arrays: dict[str, NDArray[Any]], added_characters: str) -> Model: ...
    def get_memory_arrays(self) -> dict[str, NDArray[Any]]: ...

class SecondStage:
    def __init__(self, model: Model, calibrations: Sequence[Sequence[float]]) -> None: ...
