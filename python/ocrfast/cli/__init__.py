"""The `ocrfast` command.

Each subcommand is a module of this package with `add_arguments(parser)` and `run(options)`, which
returns the exit status. Its docstring is its help. Only the chosen module is imported.
"""

import argparse
import importlib
import os
import re
import sys

from ..version import __version__

_COMMANDS = frozendict(
    {
        "read": "read the text of images, PDFs and directories",
        "subtitles": "extract the burned-in subtitles of a video",
        "review": "write an HTML page for correcting the least confident lines",
        "teach": "teach a model from corrected lines or a font",
        "evaluate": "print a model's error rates on transcribed images",
        "correct": "correct the text of any OCR engine",
        "fill": "fill the gaps of a transcription",
        "info": "show the version, instruction set and models",
        "train": "train a model from rendered lines",
    }
)
_EXAMPLES = """examples:
  ocrfast read scan.png
  ocrfast read scans/ -f json -o results/
  ocrfast read --help"""
# Control characters, and the marks that reverse the direction of the following text.
_CONTROL_CHARS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(
        prog="ocrfast",
        description="Fast OCR that you can teach.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"ocrfast {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if arguments[:1] == [name]:
            module = importlib.import_module(f".{name}", __name__)
            command.description = module.__doc__
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except BrokenPipeError:  # As after `| head`.
        _flush_or_discard_stdout()
        return 141
    except (OSError, ValueError) as error:
        _flush_or_discard_stdout()
        print(f"ocrfast: {format_error(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _flush_or_discard_stdout() -> None:
    """After a failed write, the interpreter's own flush at exit would print a second error."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def format_error(error: Exception) -> str:
    """Returns the printable message for `error`, without the errno of an OSError."""
    if isinstance(error, OSError) and error.filename:
        return escape_control_chars(f"{error.filename}: {error.strerror}")
    return "\n".join(map(escape_control_chars, str(error).split("\n")))


def escape_control_chars(text: str) -> str:
    """Makes a file name safe to print: a terminal would execute its escape sequences."""
    return _CONTROL_CHARS.sub(lambda match: ascii(match[0])[1:-1], text)
