"""Converts Tesseract's `lang` and `config` to options of `recognize`, or rejects them."""

import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..languages import ENGLISH, LANGUAGES, convert_tesseract_codes
from ..model import Model

# Tesseract's names, by ISO 15924 code.
SCRIPT_NAMES = frozendict(
    Latn="Latin", Cyrl="Cyrillic", Grek="Greek", Hani="Han", Jpan="Japanese", Hang="Hangul"
)
# Tesseract's models for a whole script. Debian installs them without the directory.
_SCRIPT_MODELS = "Latin Cyrillic Greek Vietnamese HanS HanT Japanese Hangul".split()
LANGUAGE_CODES = LANGUAGES | {
    prefix + name for name in _SCRIPT_MODELS for prefix in ("", "script/")
}

# Page segmentation modes.
_AUTOMATIC_MODES = ("1", "3", "5", "11", "12")  # 5 is vertical text, which is detected.
_ROW_MODES = ("4", "6")
_SINGLE_LINE_MODES = ("7", "8", "10", "13")
_OPTIONS_WITH_VALUE = ("--psm", "--oem", "--dpi", "--tessdata-dir", "--loglevel", "-l", "-c")
# Often copied from a command line: the output name, and config files that select outputs or logs.
_IGNORED_WORDS = "outputbase stdout nobatch quiet logfile get.images txt tsv hocr alto pdf".split()
# These cannot change which text is correct.
_IGNORED_VARIABLES = re.compile(
    r"""
    \w*debug\w* | tessedit_(create|write|dump)_\w+               # Logs and other output files.
    | min_characters_to_try                                      # There is no minimum.
    | tessedit_do_invert | invert_threshold | thresholding_\w+   # Any polarity is read, in gray.
    | (classify|language_model|segment_penalty)_\w+ | load_\w+_dawg  # The legacy engine's tuning.
    """,
    re.VERBOSE,
)
_NON_LANGUAGES = frozenset({"osd", "equ"})  # Orientation is always detected.
_HINTS = frozendict(
    {
        "--user-words": "; use recognize(lexicon=...)",
        "--user-patterns": "; use recognize(pattern=...)",
    }
)


@dataclass
class Config:
    options: dict[str, Any] = field(default_factory=dict)
    join_rows: bool = False  # Join lines that are side by side, even in columns of prose.
    preserve_spaces: bool = False
    page_separator: str = "\f"
    dpi: float | None = None  # Replaces the image's resolution in the outputs.


def parse_config(lang: str | None, text: str) -> Config:
    """Raises ValueError for a setting that affects Tesseract but has no equivalent here."""
    config, variables, mode = Config(), {}, None
    arguments = iter(shlex.split(text, posix=os.name != "nt"))
    for argument in arguments:
        if argument == "digits":
            variables["tessedit_char_whitelist"] = "0123456789-."
        elif argument in _IGNORED_WORDS:
            pass
        elif argument not in _OPTIONS_WITH_VALUE:
            raise ValueError(f"ocrfast does not support {argument}{_HINTS.get(argument, '')}")
        elif (value := next(arguments, None)) is None or (argument == "-c" and "=" not in value):
            raise ValueError(f"{argument} requires a value")
        elif argument == "-c":
            name, _, setting = value.partition("=")
            variables[name] = setting
        elif argument == "--psm":
            mode = value
        elif argument == "--dpi":
            variables["user_defined_dpi"] = value
        elif argument == "-l":
            lang = value
        elif argument == "--oem" and value not in ("1", "3"):
            raise ValueError(f"ocrfast does not support --oem {value}: it has no legacy engine")

    mode_variable = variables.pop("tessedit_pageseg_mode", "3")
    mode = mode or mode_variable
    if mode not in _AUTOMATIC_MODES + _ROW_MODES + _SINGLE_LINE_MODES:
        raise ValueError(f"ocrfast does not support --psm {mode}")
    config.join_rows = mode in _ROW_MODES
    config.options["layout"] = "line" if mode in _SINGLE_LINE_MODES else "auto"
    _apply_variables(variables, config)
    config.options |= convert_languages((lang or ENGLISH).split("+"))
    return config


def convert_languages(codes: Iterable[str]) -> dict[str, Any]:
    """Returns the options of `recognize` for Tesseract's language codes."""
    codes = [code for code in codes if code not in _NON_LANGUAGES] or [ENGLISH]
    if unknown := [code for code in codes if code not in LANGUAGE_CODES]:
        raise ValueError(f"ocrfast does not support lang {unknown[0]!r}; see get_languages()")
    names_script = not LANGUAGES.issuperset(codes)
    options = {"languages": None if names_script else convert_tesseract_codes(codes)}
    return options if ENGLISH in codes else options | {"correct": False}


def _apply_variables(variables: dict[str, str], config: Config) -> None:
    def pop_flag(name: str, default: bool) -> bool:
        return variables.pop(name, str(default)).lower().startswith(("1", "t", "y"))

    whitelist = variables.pop("tessedit_char_whitelist", "")
    blacklist = variables.pop("tessedit_char_blacklist", "")
    if whitelist or blacklist:
        allowed = whitelist or Model.load().alphabet
        config.options["allow"] = "".join(char for char in allowed if char not in blacklist)
    if not any([pop_flag("load_system_dawg", True), pop_flag("load_freq_dawg", True)]):
        config.options["correct"] = False
    config.preserve_spaces = pop_flag("preserve_interword_spaces", False)
    config.page_separator = variables.pop("page_separator", "\f")
    if not re.fullmatch(r"\d+(\.\d*)?", dpi := variables.pop("user_defined_dpi", "0")):
        raise ValueError(f"--dpi must be a number, not {dpi!r}")
    config.dpi = float(dpi) or None
    for name in variables:
        if not _IGNORED_VARIABLES.fullmatch(name):
            raise ValueError(f"ocrfast does not support -c {name}")
