"""Text file I/O and corrector selection, shared by `ocrfast correct` and `ocrfast fill`."""

import argparse
import io
import re
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import IO
lazy import gzip
lazy import zlib

from ..correction.answer_log import is_answer_log
from ..correction.corrector import Corrector
from ..correction.documents import parse_document
from ..correction.gaps import GappedDocument
from ..correction.limits import MAX_TRAINING_LENGTH
from ..errors import OcrError
from ..files import is_stream, write_atomically
from ..model_file import read_envelope
from .outputs import write_stdout

_BOM = "\ufeff"
_MAX_INPUT_BYTES = 4 * MAX_TRAINING_LENGTH  # No encoding has more than four bytes per character.
_READ_BLOCK_BYTES = 1 << 20
_GZIP_SIGNATURE = b"\x1f\x8b"
_BINARY_SIGNATURE = re.compile(
    rb"(?P<zip>PK\x03\x04)|(?P<bzip2>BZh[1-9]1AY&SY)|(?P<xz>\xfd7zXZ\x00)|(?P<zstd>\(\xb5/\xfd)"
    rb"|(?P<PDF>%PDF-\d)|(?P<PNG>\x89PNG)|(?P<JPEG>\xff\xd8\xff)|(?P<TIFF>II\*\x00|MM\x00\*)"
)


def add_text_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", help="input file (default: standard input)")
    parser.add_argument("-o", "--output", help="output file (default: standard output)")
    parser.add_argument(
        "--encoding", default="utf-8", help="encoding of input and output (default: %(default)s)"
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--corrector", metavar="FILE", help="a saved corrector (default: English)")
    source.add_argument(
        "--fit", nargs="+", default=[], metavar="TEXT", help="train on these text or TEI files"
    )
    parser.add_argument("--save", metavar="FILE", help="save the corrector for --corrector")


def read_input(path: str, encoding: str) -> str:
    """Read a file, or standard input for "-", preserving its line breaks and byte order mark.

    A gzip file is decompressed.
    """
    with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
        content = _read_bytes(file, path)
    if content.startswith(_GZIP_SIGNATURE):
        try:
            with gzip.open(io.BytesIO(content)) as file:
                content = _read_bytes(file, path)
        except (OSError, EOFError, zlib.error) as error:
            raise OcrError(f"{path}: a damaged gzip file ({error})") from None
    if match := _BINARY_SIGNATURE.match(content):
        raise OcrError(f"{path}: a {match.lastgroup} file, not text; extract its text first")
    message = f"{path}: not {encoding} text; specify its encoding with --encoding"
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        raise OcrError(f"{message} ({error})") from None
    except LookupError:
        raise ValueError(f"--encoding: unknown text encoding {encoding!r}") from None
    if "\0" in text:
        raise OcrError(f"{message} (it contains null characters, as UTF-16 does)")
    return text


def _read_bytes(file: IO[bytes] | gzip.GzipFile, path: str) -> bytes:
    content = bytearray()
    while block := file.read(_READ_BLOCK_BYTES):
        content += block
        if len(content) > _MAX_INPUT_BYTES:
            raise OcrError(f"{path}: a text must have at most {_MAX_INPUT_BYTES:,} bytes")
    return bytes(content)


def read_document(path: str, encoding: str) -> GappedDocument:
    source = read_input(path, encoding)
    try:
        return parse_document(source)
    except ValueError as error:
        raise OcrError(f"{path}: {error}") from None


def write_output(text: str, options: argparse.Namespace, errors: str = "strict") -> None:
    if options.output:
        write_atomically(options.output, text.encode(options.encoding, errors))
    else:
        write_stdout(text.removeprefix(_BOM).encode(options.encoding, errors))


def validate_output_paths(
    options: argparse.Namespace, inputs: Iterable[str] = (), outputs: Iterable[str | None] = ()
) -> None:
    """Raise ValueError if an output would overwrite an input, an output, a model or answers."""
    used_paths = [
        Path(path) for path in (options.file, options.corrector, *options.fit, *inputs) if path
    ]
    for output in (Path(path) for path in (options.output, options.save, *outputs) if path):
        for other in used_paths:
            both_exist = output.exists() and other.exists()
            if output.samefile(other) if both_exist else output.resolve() == other.resolve():
                raise ValueError(f"{output}: this output would overwrite {other}")
        used_paths.append(output)
    if options.save:
        Path(options.save).parent.stat()
        if _has_content(options.save) and read_envelope(options.save).get("kind") != "Corrector":
            raise ValueError(f"--save {options.save} would overwrite a file of another kind")
    if options.output and _has_content(options.output):
        if kind := read_envelope(options.output).get("kind"):
            raise ValueError(f"--output {options.output} would overwrite a saved {kind}")
        if is_answer_log(Path(options.output)):
            raise ValueError(f"--output {options.output} would overwrite a file of answers")


def _has_content(path: str) -> bool:
    return not is_stream(path) and Path(path).is_file() and Path(path).stat().st_size > 0


def load_or_fit_corrector(
    options: argparse.Namespace, pairs: list[tuple[str, str]] | None = None
) -> Corrector:
    if not options.fit and not pairs:
        return Corrector.load(options.corrector or "english")
    texts = [read_document(path, options.encoding).text for path in options.fit]
    return Corrector.fit(texts, pairs)
