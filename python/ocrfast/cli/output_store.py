"""Writes the output files of `ocrfast read`, and logs the source and options of each.

Each output directory has one hidden log of JSON lines. It is only ever appended to, so concurrent
runs need no lock, and an interrupted run loses at most one record.
"""

import functools
import json
import os
import zlib
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
lazy import hashlib

from ..files import is_stream, write_atomically
from .outputs import get_first_page_name, get_page_path

LOG_NAME = ".ocrfast-outputs.jsonl"


class Source(NamedTuple):
    """Identifies an input. A pipe has an empty `digest`, and is never up to date."""

    path: str
    version: str  # Changes with the file, so that an unchanged file need not be hashed again.
    digest: str


class _Record(NamedTuple):
    name: str
    source: Source
    options_digest: str
    is_complete: bool  # False if the source has damaged pages.
    checksums: dict[str, int]  # The CRC-32 of each file, which is 0 for an empty one.


def identify_source(path: Path, known_source: Source | None = None) -> Source:
    if not path.is_file() or is_stream(path):
        return Source(str(path), "", "")
    status = path.stat()
    version = f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
    source = Source(os.path.realpath(path), version, "")
    if known_source and known_source[:2] == source[:2]:
        return known_source
    with path.open("rb") as file:
        return source._replace(digest=hashlib.file_digest(file, "sha256").hexdigest()[:32])


class _Directory:
    """The log and the page files of one output directory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.log_path = path / LOG_NAME
        self._parsed_size = 0
        self._records: defaultdict[str, list[_Record]] = defaultdict(list)

    def list_records(self, name: str) -> list[_Record]:
        """Returns the records of an output, oldest first, including those of concurrent runs."""
        with suppress(FileNotFoundError, NotADirectoryError), self.log_path.open("rb") as file:
            file.seek(self._parsed_size)
            for line in file:
                with suppress(ValueError, TypeError, KeyError):  # A line may be truncated.
                    fields = json.loads(line)
                    record = _Record(**fields | {"source": Source(**fields["source"])})
                    self._records[record.name].append(record)
            self._parsed_size = file.tell()
        return self._records.get(name, [])

    def find_record(self, name: str) -> _Record | None:
        """Returns the record of the file's content, or the latest if the user has edited that."""
        records = self.list_records(name)
        if len(records) > 1:
            with suppress(OSError):
                checksum = zlib.crc32((self._path / name).read_bytes())
                records = [
                    item for item in records if item.checksums.get(name) == checksum
                ] or records
        return records[-1] if records else None

    def append_record(self, record: _Record) -> None:
        if self.list_records(record.name)[-1:] != [record]:
            line = json.dumps(record._asdict() | {"source": record.source._asdict()})
            with self.log_path.open("ab") as file:
                file.write(b"\n" + line.encode())  # The line break ends any truncated line.

    @functools.cached_property
    def earlier_page_names(self) -> dict[str, list[str]]:
        """The files of later pages that predate this run, by the name of the first page's file."""
        names = defaultdict(list)
        for path in self._path.iterdir():
            if (first_name := get_first_page_name(path.name)) != path.name:
                names[first_name].append(path.name)
        return names


class OutputStore:
    """The output files of one run.

    Args:
        options_digest: Identifies the options that affect the outputs.
        has_derived_names: Whether the paths come from the inputs' names, not from the user. If so,
            the output of another input is never overwritten.
        always_log: Whether to create a log even for a single file.
    """

    def __init__(self, options_digest: str, *, has_derived_names: bool, always_log: bool) -> None:
        self._options_digest = options_digest
        self._has_derived_names = has_derived_names
        self._always_log = always_log
        self._get_directory = functools.cache(_Directory)

    def is_up_to_date(self, path: Path, format_name: str, input_path: Path) -> bool:
        try:
            record = self._get_directory(path.parent).find_record(path.name)
            if not record or not record.is_complete or not record.source.digest:
                return False
            for name, checksum in record.checksums.items():
                status = path.with_name(name).stat()
                is_truncated = checksum and not status.st_size  # By a power failure.
                if is_truncated or status.st_mtime < input_path.stat().st_mtime:
                    return False
            return (
                record.options_digest == f"{format_name}-{self._options_digest}"
                and identify_source(input_path, record.source).digest == record.source.digest
            )
        except OSError:
            return False

    def write_files(
        self,
        path: Path,
        format_name: str,
        contents: dict[int, bytes],
        *,
        source: Source,
        page_count: int,
        is_complete: bool,
    ) -> list[Path]:
        """Writes the files of one input in one format, and returns their paths.

        Raises:
            FileExistsError: `path` holds the output of another input.
        """
        path.parent.mkdir(parents=True, exist_ok=True)
        directory = self._get_directory(path.parent)
        if self._has_derived_names and path.exists():
            _check_same_source(directory.find_record(path.name), source, path)
        files = {get_page_path(path, index, page_count): data for index, data in contents.items()}
        for file_path, content in reversed(files.items()):
            # An fsync would take longer than recognizing a small image again.
            write_atomically(file_path, content, durable=False)
        if self._always_log or list(files) != [path] or directory.log_path.exists():
            checksums = {file_path.name: zlib.crc32(data) for file_path, data in files.items()}
            options_digest = f"{format_name}-{self._options_digest}"
            directory.append_record(
                _Record(path.name, source, options_digest, is_complete, checksums)
            )
        return list(files)

    def remove_stale_pages(self, path: Path, current_paths: list[Path]) -> list[str]:
        """Deletes the other page files that earlier runs wrote for `path`, unless they were edited.

        Returns a message for each stale file.
        """
        directory, messages = self._get_directory(path.parent), []
        names = {path.name, *directory.earlier_page_names.get(path.name, ())}
        for name in sorted(names - {current_path.name for current_path in current_paths}):
            stale_path = path.with_name(name)
            with suppress(FileNotFoundError):
                checksum = zlib.crc32(stale_path.read_bytes())
                records = directory.list_records(path.name)
                if any(record.checksums.get(name) == checksum for record in records):
                    stale_path.unlink()
                    messages.append(f"{stale_path}: removed this page file of an earlier run")
                else:
                    messages.append(f"{stale_path}: this file is not a page of the new output")
        return messages


def _check_same_source(record: _Record | None, source: Source, path: Path) -> None:
    """A source may have been either edited or moved."""
    if record and record.source.path != source.path and record.source.digest != source.digest:
        raise FileExistsError(
            f"{path} holds the result of {record.source.path}, not of {source.path}; "
            "choose another -o, or delete it"
        )
