"""Reads the text of images, PDFs and directories of them.

examples:
  ocrfast read scan.png
  ocrfast read scan.pdf -o scan.json
  ocrfast read scan.png -o boxes.png
  ocrfast read scan.png --debug debug/
  ocrfast read meter.png --layout line --allow 0123456789.
  ocrfast read scans/ -f alto -o alto/ --resume
  ocrfast read scans/ -f text -f alto -o out/ --manifest manifest.csv
  cat shot.png | ocrfast read -

The exit status is 1 if any input or page failed; the others are still read.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Literal, NamedTuple
lazy import hashlib

from ..decode_options import build_lexicon
from ..files import find_descriptor, is_stream, open_atomically, read_text
from ..lexicon import Lexicon
from ..model import SHIPPED_MODELS
from ..options import RecognizeOptions, validate_options
from . import format_error
from .jobs import STDIN, Job, JobOutcome, JobRunner, track_progress
from .output_store import OutputStore, identify_source
from .outputs import (
    build_output_paths,
    check_no_overwrite,
    expand_wildcards,
    get_file_identity,
    list_image_files,
    write_stdout,
)
from .report import Report, print_message
from .serialization import (
    BINARY_FORMATS,
    CONCATENABLE_FORMATS,
    FORMAT_BY_SUFFIX,
    SINGLE_PAGE_FORMATS,
    SUFFIX_BY_FORMAT,
    Serializer,
)
lazy from .workers import map_on_processes

# Worker processes start only when they are expected to save more time than they take to start.
_WORKER_STARTUP_SECONDS = 0.5
_COLD_START_SECONDS = 0.25  # For the first job's imports and model, which later jobs do not need.
_MIN_PARALLEL_INPUT_BYTES = 32 << 20  # If the first inputs are this large, no timing is needed.
# A change of any other option makes an output out of date.
_OPTIONS_WITHOUT_EFFECT_ON_OUTPUT = frozenset(
    "inputs format output resume manifest quiet debug password jobs threads run".split()
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a file, a directory, or - for stdin")
    add("--password", help="of encrypted PDFs (default: $OCRFAST_PASSWORD)")

    add = parser.add_argument_group("output").add_argument
    add(
        "-f",
        "--format",
        choices=SUFFIX_BY_FORMAT,
        action="append",
        help="may be repeated (default: by the suffix of -o, or text)",
    )
    add("-o", "--output", metavar="PATH", help="a file such as out.json, or a directory")
    add("--chars", action="store_true", help="include each character and its box in the JSON")
    add("--resume", action="store_true", help="skip inputs whose output exists and is up to date")
    add("--manifest", metavar="FILE", type=Path, help="list each input's status as JSON or CSV")
    add("-q", "--quiet", action="store_true", help="show no progress bar and no summary")
    add(
        "--debug",
        metavar="DIRECTORY",
        type=Path,
        help="also write the detected regions, the normalized lines and each stage's time",
    )

    add = parser.add_argument_group("recognition").add_argument
    add("-m", "--model", help="print (the default), handwritten-digits, or a model file")
    add("--languages", metavar="TAGS", type=_parse_list, help="a hint in BCP 47, such as ja,en")
    add("--layout", choices=["auto", "line"], help="line: each image is one upright line")
    add("--allow", metavar="CHARS", help="recognize only these characters")
    add("--pattern", metavar="REGEX", help="keep only lines that match this expression")
    add("--choices", metavar="FILE", type=Path, help="keep only lines that are a line of FILE")
    add("--no-correct", dest="correct", action="store_false", default=None, help="use no lexicon")
    add("--lexicon", metavar="FILE", type=Path, help="a word list, or a saved Lexicon")
    add("--encoding", default="utf-8", help="of --choices and --lexicon (default: utf-8)")

    add = parser.add_argument_group("speed").add_argument
    add(
        "-j",
        "--jobs",
        type=_parse_count,
        metavar="N",
        help="parallel inputs or pages (default: cores)",
    )
    add("--threads", type=_parse_count, metavar="N", help="threads per page (default: 1)")


def _parse_list(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _parse_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be an integer of at least 1, not {text!r}")
    return int(text)


class _Plan(NamedTuple):
    jobs: list[Job]
    format_names: list[str]
    is_batch: bool
    store: OutputStore | None  # None if all outputs go to one stream.


def run(options: argparse.Namespace) -> int:
    recognize_options, report = _build_recognize_options(options), Report()
    plan = _plan_run(options, report)
    show_progress = not options.quiet and sys.stderr is not None and sys.stderr.isatty()
    runner = JobRunner(
        recognize_options,
        options.password or os.environ.get("OCRFAST_PASSWORD"),
        Serializer(options.chars, plan.is_batch and not plan.store, split_pages=bool(plan.store)),
        summarize_pages=plan.is_batch or options.manifest is not None,
        page_worker_count=options.jobs or os.process_cpu_count() or 1,
        show_page_progress=show_progress and len(plan.jobs) == 1,
    )
    show_progress &= len(plan.jobs) > 1 and not _writes_to_terminal(options)
    with ExitStack() as cleanup:
        if options.manifest:  # Also written after Ctrl-C.
            cleanup.callback(report.write_manifest, options.manifest)
        write_stream: Callable[[bytes], object] = write_stdout
        if options.output not in (None, "-") and not plan.store:
            write_stream = cleanup.enter_context(open_atomically(options.output)).write
        outcomes = cleanup.enter_context(closing(_iter_outcomes(runner, plan)))
        progress = cleanup.enter_context(
            track_progress(outcomes, show_progress, total=len(plan.jobs), unit=" files")
        )
        for job, outcome in zip(plan.jobs, progress, strict=True):
            paths, notes = _write_outcome(job, outcome, plan.store, write_stream)
            report.add_outcome(job.input_path, outcome, paths)
            for message in (*notes, *outcome.error_messages):
                if show_progress:
                    progress.clear()
                print_message(message)
    if plan.is_batch and (report.has_failures or not options.quiet):
        print_message(report.format_summary())
    return int(report.has_failures)


def _iter_outcomes(runner: JobRunner, plan: _Plan) -> Generator[JobOutcome]:
    """Runs the jobs in this process, until worker processes would finish the rest sooner."""
    jobs, worker_count, start_time = plan.jobs, runner.page_worker_count, time.monotonic()
    first_paths = (job.input_path for job in jobs[:worker_count])
    input_size = sum(path.stat().st_size for path in first_paths if path.is_file())
    can_use_workers = worker_count > 1
    for index, job in enumerate(jobs):
        remaining_count = len(jobs) - index
        job_seconds = (time.monotonic() - start_time - _COLD_START_SECONDS) / index if index else 0
        saved_count = remaining_count * (1 - 1 / min(worker_count, remaining_count))
        is_slow = saved_count * job_seconds > _WORKER_STARTUP_SECONDS
        is_large = remaining_count > 1 and input_size >= _MIN_PARALLEL_INPUT_BYTES
        if can_use_workers and (is_slow or is_large):
            can_use_workers = all(find_descriptor(job.input_path) is None for job in jobs[index:])
            if can_use_workers:
                yield from map_on_processes(
                    runner._replace(page_worker_count=1).run_job,
                    jobs[index:],
                    worker_count,
                    has_large_outputs=any(name in BINARY_FORMATS for name in plan.format_names),
                )
                return
        yield runner.run_job(job)


def _write_outcome(
    job: Job,
    outcome: JobOutcome,
    store: OutputStore | None,
    write_stream: Callable[[bytes], object],
) -> tuple[list[Path], list[str]]:
    """Returns the written paths and notes for the user. A file's error is added to `outcome`."""
    written_paths, notes, is_complete = [], [], not outcome.error_messages
    for format_name, contents in (outcome.contents or {}).items():
        path = job.output_paths[format_name]
        if not (path and store and outcome.source):
            write_stream(contents[0])
            continue
        try:
            paths = store.write_files(
                path,
                format_name,
                contents,
                source=outcome.source,
                page_count=outcome.page_count,
                is_complete=is_complete,
            )
            written_paths += paths
            if format_name in SINGLE_PAGE_FORMATS:
                notes += store.remove_stale_pages(path, paths)
        except OSError as error:
            outcome.error_messages.append(format_error(error))
    return written_paths, notes


def _writes_to_terminal(options: argparse.Namespace) -> bool:
    return options.output in (None, "-") and sys.stdout is not None and sys.stdout.isatty()


def _build_recognize_options(options: argparse.Namespace) -> RecognizeOptions:
    names = ("model", "layout", "allow", "pattern", "correct", "threads", "languages")
    keywords = {name: value for name in names if (value := getattr(options, name)) is not None}
    if options.choices:
        lines = read_text(options.choices, options.encoding).splitlines()
        keywords["choices"] = tuple(line for line in lines if line.strip())
    if options.lexicon and options.lexicon.suffix == ".safetensors":
        keywords["lexicon"] = Lexicon.load(options.lexicon)
    elif options.lexicon:
        keywords["lexicon"] = build_lexicon(read_text(options.lexicon, options.encoding).split())
    return validate_options(keywords)


def _plan_run(options: argparse.Namespace, report: Report) -> _Plan:
    """Validates the combination of options, and adds every input to `report`."""
    arguments = expand_wildcards(options.inputs)
    is_batch = len(arguments) > 1 or arguments[0].is_dir()
    if is_batch and STDIN in arguments:
        raise ValueError("standard input cannot be read together with other inputs")
    output = Path(options.output) if options.output not in (None, "-") else None
    output_kind = _classify_output(options.output)
    format_names = _select_formats(options, output_kind, is_batch)
    if options.resume and output_kind == "stream":
        raise ValueError("--resume needs -o with a file or a directory")
    inputs = list_image_files(arguments, output, report.add_listing_error, options.debug)

    paths_by_format: dict[str, list[Path]] = {}
    if output and output_kind == "directory":
        for name in format_names:
            suffix = SUFFIX_BY_FORMAT[name]
            paths_by_format[name] = build_output_paths(output, arguments, inputs, suffix)
    elif output and output_kind == "file":
        paths_by_format[format_names[0]] = [output]
    output_paths = [path for paths in paths_by_format.values() for path in paths]
    _check_output_paths(options, inputs, output_paths or ([output] if output else []))

    store = None
    if paths_by_format:
        is_directory = output_kind == "directory"
        store = OutputStore(
            _compute_options_digest(options),
            has_derived_names=is_directory,
            always_log=is_directory or options.resume,
        )
    debug_directories = _plan_debug_directories(options.debug, arguments, inputs)
    jobs = []
    for index, input_path in enumerate(inputs):
        paths = {name: paths[index] for name, paths in paths_by_format.items()}
        outdated_paths: dict[str, Path | None] = {
            name: paths.get(name)
            for name in format_names
            if not (options.resume and store and store.is_up_to_date(paths[name], name, input_path))
        }
        if outdated_paths:
            jobs.append(Job(input_path, outdated_paths, debug_directories.get(input_path)))
            report.add_pending(input_path)
        else:
            report.add_skipped(input_path, list(paths.values()))
    return _Plan(jobs, format_names, is_batch, store)


def _classify_output(argument: str | None) -> Literal["stream", "file", "directory"]:
    if argument is None or argument == "-" or is_stream(argument):
        return "stream"
    path = Path(argument)
    if path.is_dir() or argument.endswith(("/", "\\")):
        return "directory"
    return "file" if path.suffix or path.is_file() else "directory"


def _select_formats(options: argparse.Namespace, output_kind: str, is_batch: bool) -> list[str]:
    names: list[str] = list(dict.fromkeys(options.format or ()))
    if output_kind == "directory":
        return names or ["text"]
    if len(names) > 1:
        raise ValueError(
            f"several formats ({', '.join(names)}) need a directory: use -o DIRECTORY/"
        )
    if is_batch and output_kind == "file":
        raise ValueError(f"several inputs need a directory: use -o {options.output}/")
    suffix = Path(options.output or "").suffix.lower()
    if not names and output_kind == "file" and suffix not in FORMAT_BY_SUFFIX:
        formats = ", ".join(SUFFIX_BY_FORMAT)
        raise ValueError(f"{options.output}: choose its format with -f ({formats})")
    name = names[0] if names else FORMAT_BY_SUFFIX.get(suffix, "text")
    if is_batch and name not in CONCATENABLE_FORMATS:
        raise ValueError(f"several inputs as {name} need a directory: add -o DIRECTORY")
    if name in BINARY_FORMATS and _writes_to_terminal(options):
        raise ValueError(f"{name} output needs a file: add -o NAME{SUFFIX_BY_FORMAT[name]}")
    return [name]


def _check_output_paths(
    options: argparse.Namespace, inputs: list[Path], output_paths: list[Path]
) -> None:
    protected_paths = [*inputs, *_list_option_files(options).values()]
    if output_paths:
        check_no_overwrite(protected_paths, output_paths)
    if (manifest := options.manifest) and not is_stream(manifest):
        check_no_overwrite(protected_paths, [manifest], "--manifest")
        if get_file_identity(manifest) in map(get_file_identity, output_paths):
            raise ValueError(f"--manifest {manifest} is also an output; choose another path")
        if manifest.is_dir():
            raise ValueError(f"--manifest must be a file, but {manifest} is a directory")
        manifest.parent.mkdir(parents=True, exist_ok=True)


def _list_option_files(options: argparse.Namespace) -> dict[str, Path]:
    model = None if options.model in SHIPPED_MODELS else options.model
    paths = {"choices": options.choices, "lexicon": options.lexicon, "model": model}
    return {name: Path(path) for name, path in paths.items() if path}


def _compute_options_digest(options: argparse.Namespace) -> str:
    """A file counts by its content. A pipe's content is unknown, so it never matches again."""
    values = {
        name: value
        for name, value in vars(options).items()
        if name not in _OPTIONS_WITHOUT_EFFECT_ON_OUTPUT and value is not None
    }
    for name, path in _list_option_files(options).items():
        values[name] = identify_source(path).digest or os.urandom(8)
    return hashlib.sha256(ascii(sorted(values.items())).encode()).hexdigest()[:16]


def _plan_debug_directories(
    root: Path | None, arguments: list[Path], inputs: list[Path]
) -> dict[Path, Path]:
    """Returns a separate subdirectory of `root`, the value of --debug, for each input."""
    if root is None:
        return {}
    if inputs == [STDIN]:
        return {STDIN: root / "stdin"}
    directories = build_output_paths(root, arguments, inputs)
    check_no_overwrite(inputs, directories, "--debug")
    return dict(zip(inputs, directories, strict=True))
