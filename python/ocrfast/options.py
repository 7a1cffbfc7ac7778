"""The options of `recognize`, and their conversion to native objects."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from . import _core
from .decode_options import Pattern, Words, build_decode_options
from .files import StrPath
from .model import SHIPPED_MODELS, Model, resolve_model
from .validation import validate_integer, validate_seconds
lazy from .regions import CompiledRegions, NativeOptions, Region, compile_regions

type Layout = Literal["auto", "line"]
# A type alias is evaluated lazily, so `import ocrfast` does not import the regions module.
type Regions = Iterable[Region | Sequence[float]]
type _CompiledRegions = CompiledRegions

_MAX_THREAD_COUNT = 256


class RecognizeOptions(NamedTuple):
    """The keyword arguments of `recognize`, which documents them."""

    model: Model | StrPath = "print"
    layout: Layout = "auto"
    allow: str | None = None
    pattern: Pattern | None = None
    choices: Iterable[str] | None = None
    correct: bool = True
    lexicon: Words | None = None
    threads: int = 1
    languages: Iterable[str] | None = None
    timeout: float | None = None
    regions: Regions | None = None


class RecognizeKeywords(TypedDict, total=False):
    """`RecognizeOptions` as the type of `**options`."""

    model: Model | StrPath
    layout: Layout
    allow: str | None
    pattern: Pattern | None
    choices: Iterable[str] | None
    correct: bool
    lexicon: Words | None
    threads: int
    languages: Iterable[str] | None
    timeout: float | None
    regions: Regions | None


class CompiledOptions(NamedTuple):
    """Validated arguments for `_core.read_page`. They cannot be pickled."""

    model: _core.Model
    decode_options: _core.DecodeOptions
    single_line: bool
    thread_count: int
    timeout: float | None
    regions: _CompiledRegions | None = None


def validate_options(keywords: Mapping[str, Any]) -> RecognizeOptions:
    """Returns reusable options: a model file is loaded, and iterators are converted to lists.

    Raises the errors that `recognize` would raise for every image.
    """
    if unknown_names := keywords.keys() - RecognizeOptions._fields:
        raise TypeError(f"recognize has no option {min(unknown_names)!r}")
    values: dict[str, Any] = {
        name: list(value) if isinstance(value, Iterator) else value
        for name, value in keywords.items()
    }
    options = RecognizeOptions(**values)
    # A shipped model stays a name, so that workers load it instead of receiving it.
    if not isinstance(options.model, Model) and options.model not in SHIPPED_MODELS:
        options = options._replace(model=Model.load(options.model))
    compile_options(options)
    return options


def compile_options(options: RecognizeOptions) -> CompiledOptions:
    """Validates the options, loads the model and compiles the constraints."""
    if options.regions is not None:
        return _compile_region_options(options, options.regions)
    (model, layout, allow, pattern, choices, correct, lexicon, threads, languages, timeout, _) = (
        options
    )
    if layout not in ("auto", "line"):
        raise ValueError(f'layout must be "auto" or "line", not {layout!r}')
    if type(threads) is not int or not 1 <= threads <= _MAX_THREAD_COUNT:
        threads = min(validate_integer("threads", threads, 1), _MAX_THREAD_COUNT)
    if timeout is not None:
        timeout = validate_seconds("timeout", timeout)
    model = resolve_model(model)
    needs_alphabet = allow is not None or pattern is not None or choices is not None
    if correct and not needs_alphabet and lexicon is None and languages is None:
        decode_options = model.default_decode_options
    else:
        decode_options = build_decode_options(
            model.alphabet if needs_alphabet else "",
            calibration=model.calibration,
            is_handwritten=model.is_handwritten,
            model_lexicon=model.lexicon,
            expected_text=model.taught_text,
            allow=allow,
            pattern=pattern,
            choices=choices,
            correct=correct,
            lexicon=lexicon,
            languages=languages,
        )
    return CompiledOptions(model.native, decode_options, layout == "line", threads, timeout)


def _compile_region_options(options: RecognizeOptions, regions: Regions) -> CompiledOptions:
    """Each region inherits the options that it does not set."""
    options = validate_options(options._replace(regions=None)._asdict())
    compiled = compile_options(options)

    def compile_overrides(overrides: dict[str, Any]) -> NativeOptions:
        return compile_options(options._replace(**overrides))[:3]

    return compiled._replace(regions=compile_regions(regions, compiled[:3], compile_overrides))
