"""The samples that a model has been taught, in order, and the memory trained on them.

The memory is the exemplars and the linear head of cpp/model/exemplar_memory.h. docs/architecture.md
lists the stored array names, such as "needs" for the replay priorities.
"""

import copy
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..encoder import Layer
from ..images import Pixels
from ..model_file import Arrays, Header
from . import reference_lines, storage
from .sample import Sample, compute_sample_name
from .transcripts import align_line

ARRAY_PREFIX = "taught."


def _make_empty_array() -> NDArray[np.float32]:
    return np.empty(0, np.float32)


class TeachingBase:
    """An encoder with its key projection and reference lines, which are computed on demand.

    All models that are taught from one encoder share one.
    """

    def __init__(
        self, native: _core.Model, layers: Sequence[Layer], projection_arrays: Arrays
    ) -> None:
        self.native = native
        self._layers = layers
        if projection_arrays:
            self.projection_arrays = projection_arrays

    @cached_property
    def projection_arrays(self) -> Arrays:
        return reference_lines.fit_key_projection(self.native, self._layers)

    @cached_property
    def teachable_model(self) -> _core.Model:
        """The encoder with the key projection and an empty memory."""
        return self.native.with_memory(self.projection_arrays, "")

    @cached_property
    def reference_lines(self) -> _core.ReferenceLines:
        return _core.ReferenceLines(self.teachable_model, reference_lines.load_reference_lines())


@dataclass(frozen=True)
class TeachingState:
    """The memory depends only on `base` and `memory_samples`, which makes forgetting exact.

    Attributes:
        base: The untaught encoder.
        native: The encoder with the memory.
        tuned_samples: The samples that the encoder's weights were trained on.
        memory_samples: The samples that the memory was trained on.
        replay_priorities: One per line of `memory_samples`.
        reference_max_cosines: A cache for `_core.train_memory`; it is not saved.
    """

    base: TeachingBase
    native: _core.Model
    tuned_samples: tuple[Sample, ...] = ()
    memory_samples: tuple[Sample, ...] = ()
    replay_priorities: NDArray[np.float32] = field(default_factory=_make_empty_array)
    reference_max_cosines: NDArray[np.float32] = field(default_factory=_make_empty_array)

    @property
    def samples(self) -> tuple[Sample, ...]:
        return (*self.tuned_samples, *self.memory_samples)

    @property
    def teachable_model(self) -> _core.Model:
        """The native model, with a key projection even if the memory is empty."""
        return self.native if self.memory_samples else self.base.teachable_model

    def find_outdated_samples(self, lines: Iterable[tuple[Pixels, str]]) -> list[Sample]:
        """Returns the samples in the memory that teaching `lines` would replace.

        Each replacement retrains on all other samples, so remove these together first.
        """
        texts = {compute_sample_name([pixels]): text for pixels, text in lines}
        return [s for s in self.memory_samples if s.name in texts and texts[s.name] != s.text]

    def add_line(self, pixels: Pixels, text: str, check: bool) -> TeachingState:
        name = compute_sample_name([pixels])
        return self._add_or_replace(
            name, text, lambda native: Sample([align_line(native, pixels, text, check)], name=name)
        )

    def add_sample(self, sample: Sample) -> TeachingState:
        return self._add_or_replace(sample.name, sample.text, partial(_realign_sample, sample))

    def remove_samples(self, names: Collection[str]) -> TeachingState:
        """Retrains the memory from scratch on the other samples."""
        if not any(sample.name in names for sample in self.memory_samples):
            return self
        state = TeachingState(self.base, self.base.native, self.tuned_samples)
        for sample in self.memory_samples:
            if sample.name not in names:
                state = _train_on_sample(state, _realign_sample(sample, state.native))
        return state

    def _add_or_replace(
        self, name: str, text: str, align: Callable[[_core.Model], Sample]
    ) -> TeachingState:
        """A sample with the same pixels as an earlier one replaces it."""
        if any(sample.name == name and sample.text == text for sample in self.samples):
            return self
        tuned_samples = tuple(sample for sample in self.tuned_samples if sample.name != name)
        state = copy.replace(self, tuned_samples=tuned_samples).remove_samples({name})
        return _train_on_sample(state, align(state.native))

    def serialize(self) -> tuple[Header, Arrays]:
        """Returns the entries that teaching adds to a model file."""
        if not self.samples:
            return {}, {}
        entries, arrays = storage.pack_samples(self.samples)
        if self.memory_samples:
            arrays |= self.base.projection_arrays | self.native.get_memory_arrays()
            arrays["needs"] = self.replay_priorities
        header = {
            "samples": entries,
            "tuned": len(self.tuned_samples),
            "characters": self.native.alphabet.removeprefix(self.base.native.alphabet),
        }
        return {"taught": header}, {ARRAY_PREFIX + name: array for name, array in arrays.items()}

    @classmethod
    def load(
        cls, base_model: _core.Model, layers: Sequence[Layer], header: Header, arrays: Arrays
    ) -> TeachingState:
        """Reverses `serialize`. Raises ValueError if the entries are inconsistent."""
        arrays = {
            name.removeprefix(ARRAY_PREFIX): array
            for name, array in arrays.items()
            if name.startswith(ARRAY_PREFIX)
        }
        projection_arrays = {name: arrays[name] for name in arrays if name.startswith("space_")}
        base = TeachingBase(base_model, layers, projection_arrays)
        if "taught" not in header:
            return cls(base, base_model)
        taught = header["taught"]
        samples = tuple(storage.unpack_samples(taught["samples"], arrays))
        tuned_samples, memory_samples = samples[: taught["tuned"]], samples[taught["tuned"] :]
        if not memory_samples:
            return cls(base, base_model, tuned_samples)
        native = base_model.with_memory(arrays, taught["characters"])
        homoglyphs = "".join(header.get("homoglyphs", {}).values())
        _validate_memory_samples(memory_samples, arrays["needs"], native.alphabet + homoglyphs)
        return cls(base, native, tuned_samples, memory_samples, arrays["needs"])


def _train_on_sample(state: TeachingState, new_sample: Sample) -> TeachingState:
    samples = (*state.memory_samples, new_sample)
    result = _core.train_memory(
        model=state.teachable_model,
        samples=[line.native for sample in samples for line in sample.lines],
        sample_ids=[int(sample.name, 16) for sample in samples for _ in sample.lines],
        replay_priorities=state.replay_priorities,
        reference_lines=state.base.reference_lines,
        reference_max_cosines=state.reference_max_cosines,
    )
    return copy.replace(
        state,
        native=result.model,
        memory_samples=samples,
        replay_priorities=result.replay_priorities,
        reference_max_cosines=result.reference_max_cosines,
    )


def _realign_sample(sample: Sample, native: _core.Model) -> Sample:
    """Aligns a sample with `native`. The alignment of a font's lines is exact, and is kept."""
    if sample.font:
        return sample
    (line,) = sample.lines
    alignment = _core.align_transcript(native, line.pixels, line.text).alignment
    return Sample([line.with_alignment(alignment or line.alignment)], name=sample.name)


def _validate_memory_samples(
    samples: Sequence[Sample], replay_priorities: NDArray[np.float32], alphabet: str
) -> None:
    expected_shape = (sum(len(sample.lines) for sample in samples),)
    if replay_priorities.shape != expected_shape:
        raise ValueError(
            f"taught.needs has the shape {replay_priorities.shape}, expected {expected_shape}"
        )
    if not (is_valid := (replay_priorities >= 0) & (replay_priorities <= 1)).all():
        value = replay_priorities[~is_valid][0]
        raise ValueError(f"taught.needs (replay priorities) has {value}, expected 0 to 1")
    if missing := set("".join(sample.text for sample in samples)) - {"\n", *alphabet}:
        raise ValueError(f"a sample has the character {min(missing)!r}, which the alphabet lacks")
