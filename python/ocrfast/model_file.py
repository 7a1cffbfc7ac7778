"""The file format of models: named arrays and a JSON header in one safetensors file."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from .errors import OcrError
from .files import StrPath, write_atomically

FORMAT_VERSION = 1
SHIPPED_DIRECTORY = Path(__file__).parent / "models"

type Arrays = dict[str, NDArray[Any]]
type Header = dict[str, Any]


def save_file(path: StrPath, kind: str, header: Header, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Writes a file atomically. `kind` names the class that loads it, such as "Model".

    Raises:
        OcrError: `path` holds a taught model, and `kind` is something else.
    """
    if kind != "Model" and "taught" in read_envelope(path).get("header", ()):
        raise OcrError(f"{path} holds a taught model, which saving a {kind} would destroy")
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    checksum = _compute_checksum(header, contiguous)
    envelope = {"version": FORMAT_VERSION, "kind": kind, "crc32": checksum, "header": header}
    write_atomically(path, safetensors.numpy.save(contiguous, {"ocrfast": json.dumps(envelope)}))


@contextmanager
def open_file(path: StrPath, kind: str) -> Iterator[tuple[Header, Arrays]]:
    """Yields a file's header and arrays.

    Raises:
        OcrError: The file is invalid, or the `with` block failed to parse its content.
    """
    Path(path).open("rb").close()  # The errors of safetensors have neither errno nor filename.
    try:
        with safetensors.safe_open(path, "numpy") as file:
            envelope = json.loads((file.metadata() or {})["ocrfast"])
            if envelope["version"] > FORMAT_VERSION:
                raise ValueError(
                    f"its format version is {envelope['version']} and this ocrfast reads up to "
                    f"{FORMAT_VERSION}; upgrade ocrfast"
                )
            if envelope["kind"] != kind:
                raise ValueError(f"it holds a {envelope['kind']}")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if envelope["crc32"] != _compute_checksum(envelope["header"], arrays):
            raise ValueError("it is corrupt (wrong checksum)")
        yield envelope["header"], arrays
    except safetensors.SafetensorError as error:
        raise OcrError(f"{path}: not a {kind} file, or truncated ({error})") from error
    except KeyError as error:
        raise OcrError(f"{path}: not a {kind} file: it has no entry {error}") from error
    except (ValueError, TypeError, IndexError, AttributeError, RecursionError) as error:
        raise OcrError(f"{path}: cannot be loaded as a {kind}: {error}") from error


def read_envelope(path: StrPath) -> dict[str, Any]:
    """Returns the "kind" and "header" of a file that `save_file` wrote; otherwise an empty dict."""
    if not Path(path).is_file():
        return {}
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return dict(json.loads((file.metadata() or {})["ocrfast"]))
    except safetensors.SafetensorError, OSError, KeyError, ValueError, TypeError, RecursionError:
        return {}


def _compute_checksum(header: Header, arrays: Arrays) -> int:
    checksum = zlib.crc32(json.dumps(header).encode())
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].data, zlib.crc32(name.encode(), checksum))
    return checksum
