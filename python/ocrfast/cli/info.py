"""Shows the version, the instruction set in use, and the models.

examples:
  ocrfast info
  ocrfast info mine.safetensors
"""

import argparse
import importlib.util
from pathlib import Path

from .. import _core, model_file
from ..model import SHIPPED_MODELS, Model
from ..version import __version__

_MODULE_BY_EXTRA = frozendict(pdf="pypdfium2", train="torch", video="av")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", help="also list the characters of this model")


def run(options: argparse.Namespace) -> int:
    extras = [name for name, module in _MODULE_BY_EXTRA.items() if importlib.util.find_spec(module)]
    print(f"ocrfast {__version__}")
    print(f"ISA: {_core.isa()} (this CPU has {', '.join(_core.get_supported_isas())})")
    print(f"extras: {', '.join(extras) or 'none'}")
    print(f"models, in {model_file.SHIPPED_DIRECTORY}:")
    for path in sorted(model_file.SHIPPED_DIRECTORY.glob("*.safetensors")):
        print(f"  {_describe_model_file(path)}")
    if options.model:
        alphabet = Model.load(options.model).alphabet
        print(f"{options.model} reads {len(alphabet)} characters: {alphabet}")
    return 0


def _describe_model_file(path: Path) -> str:
    row = f"{path.stem:<20} {path.stat().st_size / 1e6:5.2f} MB"
    if path.stem in SHIPPED_MODELS:
        row += f"  reads {len(Model.load(path.stem).alphabet)} characters"
    return row
