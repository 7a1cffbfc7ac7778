"""Expands the input arguments of a command, names its output files, and writes standard output."""

import errno
import glob
import os
import re
import sys
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath

_IS_WINDOWS = os.name == "nt"
_PAGE_INFIX = re.compile(r"\.page[0-9]+(?=\.\w+$)")

# Selects the files of a directory. A file that is named on the command line may have any suffix.
_IMAGE_SUFFIX = re.compile(
    r"\.(avif|bmp|gif|hei[cf]|j2k|jfif|jp[2fx]|jpe?g|jpeg2000|p[bgnp]m|pdf|png|tga|tiff?|webp)",
    re.IGNORECASE,
)


def list_image_files(
    arguments: list[Path],
    output_path: Path | None,
    report_error: Callable[[OSError], None],
    debug_directory: Path | None = None,
) -> list[Path]:
    """Returns the input files without duplicates.

    Directories are searched recursively, skipping hidden files, `output_path` and
    `debug_directory`.
    """
    paths_by_absolute_path: dict[Path, Path] = {}
    excluded = {path.resolve() for path in (output_path, debug_directory) if path}
    for argument in expand_wildcards(arguments):
        is_directory = argument.is_dir()
        paths = list(_walk_images(argument, excluded, report_error)) if is_directory else [argument]
        if not paths:
            report_error(FileNotFoundError(f"{argument}: there are no images in this directory"))
        for path in paths:
            paths_by_absolute_path.setdefault(_make_absolute(path), path)
    return list(paths_by_absolute_path.values())


def expand_wildcards(arguments: list[Path]) -> list[Path]:
    """Expands * and ? on Windows, whose shells leave that to the program."""
    paths = []
    for argument in arguments:
        matches = []
        if _IS_WINDOWS and re.search("[*?]", str(argument)):
            pattern = str(argument).replace("[", "[[]")
            matches = sorted(glob.glob(pattern), key=_get_natural_key)  # noqa: PTH207
        paths += [Path(match) for match in matches] or [argument]
    return paths


def _walk_images(
    directory: Path, excluded: Collection[Path], report_error: Callable[[OSError], None]
) -> Iterator[Path]:
    for parent, directory_names, file_names in os.walk(directory, onerror=report_error):
        directory_names[:] = [
            name
            for name in _sort_visible_names(directory_names)
            if Path(parent, name).resolve() not in excluded
        ]
        paths = (Path(parent, name) for name in _sort_visible_names(file_names))
        yield from (path for path in paths if _IMAGE_SUFFIX.fullmatch(path.suffix))


def _sort_visible_names(names: list[str]) -> list[str]:
    return sorted((name for name in names if not name.startswith(".")), key=_get_natural_key)


def _get_natural_key(name: str) -> tuple[str, str]:
    """Sorts page2 before page10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name), name


def _make_absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100  Symbolic links must not be resolved.


def build_output_paths(
    directory: Path, arguments: list[Path], inputs: list[Path], suffix: str = ""
) -> list[Path]:
    """Returns a unique path per input: its path relative to the common root, plus `suffix`."""
    roots = [_make_absolute(path if path.is_dir() else path.parent) for path in arguments]
    names = strip_common_root([_make_absolute(path) for path in inputs], roots)
    return [directory / f"{name}{suffix}" for name in names]


def strip_common_root[PathType: PurePath](
    paths: list[PathType], roots: list[PathType]
) -> list[PathType]:
    """Makes `paths` relative to the common ancestor of `roots`, or prefixes their drives if the
    roots are on several."""
    for ancestor in (roots[0], *roots[0].parents):
        if all(root.is_relative_to(ancestor) for root in roots):
            return [path.relative_to(ancestor) for path in paths]
    return [
        path.with_segments(*re.findall(r"[^\\/:?]+", path.drive), *path.parts[1:]) for path in paths
    ]


def get_page_path(path: Path, page_index: int, page_count: int) -> Path:
    """Returns `path` for the first page. The others' numbers are padded so that they sort."""
    number = str(page_index + 1).zfill(len(str(page_count)))
    return path.with_suffix(f".page{number}{path.suffix}") if page_index else path


def get_first_page_name(name: str) -> str:
    """The inverse of `get_page_path`, for a file name."""
    return _PAGE_INFIX.sub("", name)


def write_stdout(content: bytes) -> None:
    """Writes all of `content` or raises OSError, also if standard output is unbuffered."""
    if sys.stdout is None:
        raise OSError(errno.EBADF, "it is closed", "standard output")
    remaining = memoryview(content)
    try:
        while remaining:
            if (written_count := sys.stdout.buffer.write(remaining)) is None:
                raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
            remaining = remaining[written_count:]
        sys.stdout.buffer.flush()
    except OSError as error:
        is_closed_pipe = _IS_WINDOWS and error.errno == errno.EINVAL
        error_number = errno.EPIPE if is_closed_pipe else error.errno
        raise OSError(error_number, error.strerror, "standard output") from error


def check_no_overwrite(inputs: list[Path], output_paths: list[Path], option: str = "-o") -> None:
    """Raises ValueError if an output path, or the file of a later page, is an input."""
    reserved = {get_file_identity(path) for path in inputs}
    for path in inputs:
        target = path.resolve() if path.is_symlink() else path
        if (name := get_first_page_name(target.name)) != target.name:
            reserved.add(get_file_identity(target.with_name(name)))
    for path in output_paths:
        if get_file_identity(path) in reserved and not path.is_char_device():
            raise ValueError(f"{path} would overwrite an input; choose another {option}")


def get_file_identity(path: Path) -> Hashable:
    """Equal for all names of one file, such as Scan.PNG and scan.png on macOS or Windows."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return os.path.realpath(path).casefold()
