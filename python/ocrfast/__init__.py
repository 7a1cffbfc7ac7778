"""OCR that is fast enough to call on every frame, and that you can teach."""

import os

from . import _core
from ._core import isa
from .elements import Block, Char, Line, Page, Span, Word
from .errors import OcrError
from .lexicon import Lexicon
from .model import Model
from .reading import recognize
from .result import Result
from .version import __version__ as __version__

# Names that `recognize` does not need are imported on first use, to keep startup short.
lazy from .batch import recognize_many
lazy from .correction.corrector import Corrector
lazy from .line_changes import Changes
lazy from .line_selection import select_for_review
lazy from .matching.classifier import GlyphClassifier
lazy from .matching.index import Index
lazy from .matching.segmentation import find_glyphs
lazy from .matching.templates import locate, match_template
lazy from .regions import Region
lazy from .stream import Stream
lazy from .subtitles.cues import Cue
lazy from .subtitles.extraction import extract_subtitles
lazy from .tables import Cell, Table
lazy from .warming import warm_up

__all__ = [
    "Block",
    "Cell",
    "Changes",
    "Char",
    "Corrector",
    "Cue",
    "GlyphClassifier",
    "Index",
    "Lexicon",
    "Line",
    "Model",
    "OcrError",
    "Page",
    "Region",
    "Result",
    "Span",
    "Stream",
    "Table",
    "Word",
    "extract_subtitles",
    "find_glyphs",
    "isa",
    "locate",
    "match_template",
    "recognize",
    "recognize_many",
    "select_for_review",
    "warm_up",
]

if _requested_isa := os.environ.get("OCRFAST_ISA"):
    _core.set_active_isa(_requested_isa)
