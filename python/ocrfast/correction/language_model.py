"""The arrays of a language model, and their conversion to model files and to native objects."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..lexicon import Lexicon
from ..model_file import Arrays, Header
from .ngrams import build_native_model, select_arrays


class MixtureComponent(NamedTuple):
    """One n-gram model of the mixture. cpp/language/language_model.h describes the arrays."""

    tables: Arrays
    weight: float
    tokens: NDArray[np.uint32] = np.zeros(0, np.uint32)
    member_costs: NDArray[np.uint8] = np.zeros(0, np.uint8)


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel:
    lexicon: Lexicon
    capitalization_rates: NDArray[np.uint8]  # Per word, scaled to 0-255.
    components: list[MixtureComponent]
    alphabet: str
    spelling_tables: Arrays  # Character n-grams over `alphabet`.
    # Per character of `alphabet`, the cost of its being illegible. Empty means equal costs.
    loss_costs: NDArray[np.float32] = field(default_factory=lambda: np.zeros(0, np.float32))

    @cached_property
    def native(self) -> _core.LanguageModel:
        return _core.LanguageModel(
            lexicon=self.lexicon.native,
            capitalization_rates=self.capitalization_rates,
            components=[
                {
                    "ngrams": build_native_model(component.tables),
                    "weight": component.weight,
                    "tokens": component.tokens,
                    "member_costs": component.member_costs,
                }
                for component in self.components
            ],
            alphabet=self.alphabet,
            spelling_ngrams=build_native_model(self.spelling_tables),
            loss_costs=self.loss_costs,
        )

    def serialize(self) -> tuple[Header, Arrays]:
        """Return the model file entries, excluding those of the lexicon."""
        arrays: Arrays = {"capitals": self.capitalization_rates, "loss_costs": self.loss_costs}
        arrays |= {f"spelling/{name}": array for name, array in self.spelling_tables.items()}
        for index, component in enumerate(self.components):
            arrays[f"tokens{index}"] = component.tokens
            arrays[f"member_costs{index}"] = component.member_costs
            arrays |= {f"part{index}/{name}": array for name, array in component.tables.items()}
        weights = [component.weight for component in self.components]
        return {"alphabet": self.alphabet, "weights": weights}, arrays

    @staticmethod
    def deserialize(lexicon: Lexicon, header: Header, arrays: Arrays) -> LanguageModel:
        components = [
            MixtureComponent(
                tables=select_arrays(arrays, f"part{index}/"),
                weight=float(weight),
                tokens=arrays[f"tokens{index}"],
                member_costs=arrays[f"member_costs{index}"],
            )
            for index, weight in enumerate(header["weights"])
        ]
        return LanguageModel(
            lexicon=lexicon,
            capitalization_rates=arrays["capitals"],
            components=components,
            alphabet=header["alphabet"],
            spelling_tables=select_arrays(arrays, "spelling/"),
            loss_costs=arrays["loss_costs"],
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # The cached native object cannot be pickled.
        return LanguageModel, tuple(getattr(self, entry.name) for entry in fields(self))
