"""The model that `recognize` uses."""

import functools
from collections.abc import Iterable, Mapping, Sequence

from . import _core, lexicon, model_file
from .decode_options import Words, build_decode_options, build_lexicon
from .detector import load_detector
from .encoder import Layer, make_native_layers
from .errors import OcrError
from .files import StrPath
from .images import ImageLike, iter_pages
from .model_file import Arrays, Header
from .validation import validate_integer
lazy from .teaching import transcripts
lazy from .teaching.fonts import render_font_sample
lazy from .teaching.line_crops import pair_lines
lazy from .teaching.sample import Sample
lazy from .teaching.state import TeachingState
lazy from .training.tune import tune_model

SHIPPED_MODELS = ("print", "handwritten-digits")
SCRIPT_ARRAY_PREFIX = "script."

# The marker classes of cpp/core/scripts.h.
_UNKNOWN_MARKER, _CJK_MARKER, _VERTICAL_MARKER = "\ufffd", "\u3013", "\ue000"
# The decoder derives these from their ASCII forms; see cpp/recognize/cjk_rescoring.cpp.
_FULL_WIDTH_PUNCTUATION = "\uff0c\uff1b\uff1a\uff01\uff1f\uff08\uff09"
_HAN_CHARACTER = "\u4e00"
_SECOND_STAGE_FILE_NAME = "cjk.safetensors"
_CHARACTER_MODEL_FILE_NAME = "cjk-characters.safetensors"
_UNCALIBRATED = (1.0, *[0.0] * 10)


class Model:
    """An encoder and what it has been taught. It is immutable, so threads may share it.

    The attributes below are for the other modules of this package, and are not public API.

    Attributes:
        native: The compiled model, including the taught exemplars.
        layers: The encoder's architecture.
        lexicon: The lexicon that replaces English, if any.
        calibration: The weights of word confidences, without and with the English lexicon. Empty
            for an uncalibrated model.
        is_handwritten: Whether the encoder was trained on handwritten digits.
        taught_text: The transcripts of the samples, whose script is that of an ambiguous line.
        base_header: The file's header without the result of teaching.
        base_arrays: The file's arrays without the result of teaching.
    """

    def __init__(self, header: Header, arrays: Arrays) -> None:
        """For internal use; call `Model.load`."""
        self.base_header = {key: value for key, value in header.items() if key != "taught"}
        self.base_arrays = {key: array for key, array in arrays.items() if "taught." not in key}
        self.layers = [Layer(**layer) for layer in header["layers"]]
        self.is_handwritten = bool(header.get("handwritten"))
        self.native = build_native_model(
            self.layers,
            arrays,
            header["alphabet"],
            self.is_handwritten,
            header.get("params", {}) | header.get("line_geometry", {}),
            header.get("homoglyphs", {}),
            header.get("script_classifier"),
        )
        self.lexicon = lexicon.from_arrays(arrays) if "lexicon.text" in arrays else None
        self.calibration = _validate_calibration(header.get("calibration", []))
        self.taught_text = ""
        if "taught" in header:
            self.teaching_state = TeachingState.load(self.native, self.layers, header, arrays)
            self.native = self.teaching_state.native
            self.taught_text = _join_transcripts(self.teaching_state)

    @classmethod
    def load(cls, source: StrPath = "print") -> Model:
        """Loads "print", "handwritten-digits", or the model file at a path. It executes no code.

        Raises:
            FileNotFoundError: The file does not exist.
            OcrError: The file is truncated, corrupt, or from a newer ocrfast.
        """
        if source in SHIPPED_MODELS:
            return _load_shipped(source)
        try:
            return _load_file(source)
        except FileNotFoundError as error:
            names = ", ".join(SHIPPED_MODELS)
            message = f"No such file, and not the name of a shipped model ({names})"
            raise FileNotFoundError(error.errno, message, error.filename) from None

    def load_lazy_parts(self) -> None:
        """Loads what only some images need. For internal use; call `warm_up`."""
        if self.native.has_second_stage:
            load_second_stage()

    def save(self, path: StrPath) -> None:
        """Atomically writes a self-contained file, with the pixels and text of the samples."""
        model_file.save_file(path, "Model", *self.serialize())

    def with_lexicon(self, words: Words) -> Model:
        """Returns a model that corrects against `words` instead of English."""
        new_lexicon = build_lexicon(words)
        return self._copy_with(
            lexicon=new_lexicon,
            base_arrays=self.base_arrays | lexicon.to_arrays(new_lexicon),
            teaching_state=self.teaching_state,
        )

    @property
    def alphabet(self) -> str:
        """The characters that the model can recognize."""
        return self._alphabet

    @functools.cached_property
    def _alphabet(self) -> str:
        header = self.base_header
        characters = _list_characters(header["alphabet"], header.get("homoglyphs", {}))
        if self.native.has_second_stage:
            characters += _read_second_stage_alphabet()
        return "".join(dict.fromkeys(characters + self.own_alphabet))  # Taught ones come last.

    @property
    def samples(self) -> tuple[Sample, ...]:
        """The taught samples, oldest first."""
        return self.teaching_state.samples

    def teach(
        self,
        image: ImageLike | Sample,
        text: str | Sequence[str] | None = None,
        *,
        check: bool = True,
    ) -> Model:
        """Returns a model that has learned to recognize the glyphs in `image` as `text`.

        Teaching the same pixels again replaces their earlier transcript.

        Args:
            image: One line or a page, in any form that `recognize` accepts. Without `text`, one
                of another model's `samples`.
            text: The transcript, in any characters. For a page, its lines in reading order, as a
                list or joined by line breaks; each becomes a sample.
            check: If false, teaches a transcript even if the image clearly shows other text, as
                with a cipher.

        Raises:
            OcrError: The transcript does not match the image. The message gives the position.
        """
        state = self.teaching_state
        if isinstance(image, Sample):
            if text is None:
                return self.with_teaching_state(state.add_sample(image))
            image = image.image
        if text is None:
            raise TypeError("text must be the image's transcript, not None")
        texts = transcripts.split_transcript(text)
        lines = pair_lines(state.native, [page.pixels for page in iter_pages(image)], texts)
        state = state.remove_samples({sample.name for sample in state.find_outdated_samples(lines)})
        for line_number, (pixels, line_text) in enumerate(lines, start=1):
            try:
                state = state.add_line(pixels, line_text, check)
            except OcrError as error:
                prefix = f"line {line_number}: " if len(lines) > 1 else ""
                raise OcrError(f"{prefix}{error}") from None
        return self.with_teaching_state(state)

    def teach_font(self, path: StrPath, characters: str | None = None) -> Model:
        """Returns a model that has learned a TTF or OTF font, as one sample.

        Args:
            path: The font file.
            characters: The characters to teach. By default, all of the model's alphabet that the
                font has, except Chinese, Japanese and Korean.

        Raises:
            OcrError: The file is not a font, or has none of the characters.
        """
        sample = render_font_sample(path, self.own_alphabet if characters is None else characters)
        return self.with_teaching_state(self.teaching_state.add_sample(sample))

    def forget(self, sample: Sample | str | Iterable[Sample | str]) -> Model:
        """Returns a model that behaves exactly as if the sample had never been taught.

        It teaches the other samples again, so pass several at once rather than one by one.

        Args:
            sample: One of `samples`, its name as given by `Char.sample`, or several of either.

        Raises:
            ValueError: The model has no such sample, or was tuned on it.
        """
        is_collection = isinstance(sample, Iterable) and not isinstance(sample, str)
        items: Iterable[object] = sample if is_collection else [sample]  # type: ignore[assignment]
        names = {getattr(item, "name", item) for item in items}
        if unknown_names := names - {item.name for item in self.samples}:
            raise ValueError(f"the model has no sample {unknown_names.pop()!r}")
        state = self.teaching_state
        if tuned := [item for item in state.tuned_samples if item.name in names]:
            raise ValueError(
                f"{tuned[0]} cannot be forgotten, because tune has trained the encoder's weights "
                "on it; teach the other samples to an untuned model instead"
            )
        return self.with_teaching_state(state.remove_samples({str(name) for name in names}))

    def tune(self, *, steps: int | None = None, progress: bool = True) -> Model:
        """Returns a model whose whole encoder has been trained on the samples.

        It is more accurate on their typeface than after `teach` alone, and as fast as an untaught
        model, but cannot forget them. Requires the `train` extra.

        Args:
            steps: The number of training steps. By default it depends on the amount of text.
            progress: Whether to show a progress bar on standard error.
        """
        if not self.samples:
            raise ValueError("there are no samples to tune on: teach the model first")
        if steps is not None:
            steps = validate_integer("steps", steps, 1)
        try:
            run_tuning = tune_model  # Resolves the lazy import.
        except ModuleNotFoundError as error:
            message = f"tune requires {error.name}: pip install 'ocrfast[train]'"
            raise ModuleNotFoundError(message, name=error.name) from error
        return run_tuning(self, steps, progress)

    # The remaining members are for the other modules of this package.

    @functools.cached_property
    def default_decode_options(self) -> _core.DecodeOptions:
        """The options for a call of `recognize` without constraints or a lexicon."""
        return build_decode_options(
            self.own_alphabet,
            calibration=self.calibration,
            is_handwritten=self.is_handwritten,
            model_lexicon=self.lexicon,
            expected_text=self.taught_text,
        )

    @functools.cached_property
    def own_alphabet(self) -> str:
        """`alphabet` without the characters that only the second stage recognizes."""
        return _list_characters(self.native.alphabet, self.base_header.get("homoglyphs", {}))

    @functools.cached_property
    def teaching_state(self) -> TeachingState:
        """Created on first use for an untaught model, so that recognition does not import it."""
        return TeachingState.load(self.native, self.layers, {}, {})

    def with_teaching_state(self, state: TeachingState) -> Model:
        """Returns a copy with `state`, which must be based on this model's encoder."""
        return self._copy_with(
            teaching_state=state, native=state.native, taught_text=_join_transcripts(state)
        )

    def serialize(self) -> tuple[Header, Arrays]:
        """Returns the header and the arrays of the model's file."""
        header, arrays = self.teaching_state.serialize()
        return self.base_header | header, self.base_arrays | arrays

    def _copy_with(self, **attributes: object) -> Model:
        model = object.__new__(Model)  # copy.copy would serialize the model, through __reduce__.
        vars(model).update(vars(self), **attributes)
        for cached_name in ("default_decode_options", "own_alphabet", "_alphabet"):
            vars(model).pop(cached_name, None)
        return model

    def __repr__(self) -> str:
        kind = "handwritten" if self.is_handwritten else "print"
        sample_count = len(self.samples) if "teaching_state" in vars(self) else 0
        return f"<Model: {kind}, {len(self.alphabet)} characters, {sample_count} taught samples>"

    def __reduce__(self) -> tuple[object, ...]:
        return Model, self.serialize()


def resolve_model(model: Model | StrPath) -> Model:
    """Returns `model` itself, or loads it by name or path."""
    return model if isinstance(model, Model) else Model.load(model)


def build_native_model(
    layers: Sequence[Layer],
    arrays: Arrays,
    alphabet: str,
    is_handwritten: bool = False,
    params: Mapping[str, float] = frozendict(),
    homoglyphs: Mapping[str, str] = frozendict(),
    script_classifier: Header | None = None,
) -> _core.Model:
    """Compiles an encoder and its prototypes.

    `params` overrides the defaults of the values that depend on the trained network. `homoglyphs`
    maps a class to the other letters of its shape. `script_classifier` is that entry of the header.
    """
    has_second_stage = bool(homoglyphs) and (_CJK_MARKER in alphabet or bool(script_classifier))
    is_second_stage = bool(homoglyphs) and not has_second_stage and _HAN_CHARACTER in alphabet
    native = _core.Model(
        make_native_layers(layers, arrays),
        arrays["prototypes"],
        alphabet,
        is_handwritten,
        dict(params),
        dict(homoglyphs),
        load_second_stage if has_second_stage else None,
        _load_character_model() if is_second_stage else None,
        load_detector(),
    )
    if not script_classifier:
        return native
    classifier_layers = [Layer(**layer) for layer in script_classifier["layers"]]
    classifier_arrays = {
        name.removeprefix(SCRIPT_ARRAY_PREFIX): array
        for name, array in arrays.items()
        if name.startswith(SCRIPT_ARRAY_PREFIX)
    }
    return native.with_script_classifier(
        script_classifier["maps"], make_native_layers(classifier_layers, classifier_arrays)
    )


@functools.cache
def load_second_stage() -> _core.SecondStage:
    """Loads the shipped CJK encoder. Native code calls this when it first finds CJK text."""
    model = _load_file(model_file.SHIPPED_DIRECTORY / _SECOND_STAGE_FILE_NAME)
    return _core.SecondStage(model.native, model.calibration or (_UNCALIBRATED,) * 2)


@functools.cache
def _load_character_model() -> _core.CharacterModel:
    path = model_file.SHIPPED_DIRECTORY / _CHARACTER_MODEL_FILE_NAME
    with model_file.open_file(path, "CharacterModel") as (_, arrays):
        return _core.CharacterModel(arrays)


@functools.cache
def _read_second_stage_alphabet() -> str:
    path = model_file.SHIPPED_DIRECTORY / _SECOND_STAGE_FILE_NAME
    header = model_file.read_envelope(path)["header"]
    characters = _list_characters(header["alphabet"], header["homoglyphs"])
    return characters.replace(_VERTICAL_MARKER, "") + _FULL_WIDTH_PUNCTUATION


def _list_characters(classes: str, homoglyphs: Mapping[str, str]) -> str:
    """Returns the characters that an encoder's classes stand for."""
    if not homoglyphs:
        return classes
    characters = classes.replace(_UNKNOWN_MARKER, "").replace(_CJK_MARKER, "")
    return characters + "".join(homoglyphs.values())


def _join_transcripts(state: TeachingState) -> str:
    return "\n".join(sample.text for sample in state.samples if not sample.font)


def _validate_calibration(rows: list[list[float]]) -> tuple[tuple[float, ...], ...]:
    if len(rows) not in (0, 2):
        raise ValueError(f"calibration has {len(rows)} rows, expected 2")
    for row in rows:
        if not all(abs(weight) < 1e6 for weight in row):
            raise ValueError(f"calibration has a weight out of range: {row}")
        _core.DecodeOptions(calibration=tuple(row))  # Rejects a row of the wrong length.
    return tuple(map(tuple, rows))


def _load_file(path: StrPath) -> Model:
    with model_file.open_file(path, "Model") as (header, arrays):
        return Model(header, arrays)


@functools.cache
def _load_shipped(name: str) -> Model:
    return _load_file(model_file.SHIPPED_DIRECTORY / f"{name}.safetensors")
