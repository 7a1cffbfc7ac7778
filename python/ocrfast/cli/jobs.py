"""Recognizes and serializes one input of `ocrfast read`, in the main process or in a worker."""

import errno
import itertools
import sys
from collections.abc import Iterable
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

lazy from tqdm import tqdm

from ..batch import recognize_many
from ..errors import OcrError
from ..files import is_stream
from ..images import ImageLike, attach_password, buffer_file, iter_pages
from ..options import RecognizeOptions
from ..reading import recognize
from ..result import merge_results
from . import escape_control_chars, format_error
from .output_store import Source, identify_source
from .serialization import Document, Serializer
lazy from ..debug_output import write_debug_output

STDIN = Path("-")


class Job(NamedTuple):
    input_path: Path
    output_paths: dict[str, Path | None]  # By format. None is the output stream.
    debug_directory: Path | None


class PageSummary(NamedTuple):
    page_index: int
    word_count: int
    confidence: float


class JobOutcome(NamedTuple):
    """The main process writes the files, so that terminating a worker leaves no partial one."""

    error_messages: list[str]
    contents: dict[str, dict[int, bytes]] | None = None  # By format and page index.
    source: Source | None = None
    page_count: int = 0
    pages: tuple[PageSummary, ...] = ()


class JobRunner(NamedTuple):
    options: RecognizeOptions
    password: str | None
    serializer: Serializer
    summarize_pages: bool
    page_worker_count: int = 1
    show_page_progress: bool = False

    def run_job(self, job: Job) -> JobOutcome:
        errors: dict[int, OcrError] = {}
        try:
            source = identify_source(job.input_path) if any(job.output_paths.values()) else None
            document = self._recognize_document(job, errors)
            messages = [format_error(error) for error in errors.values()]
            if not document.result.pages:
                return JobOutcome(messages)
            contents = {
                name: self.serializer.serialize_document(document, name)
                for name in job.output_paths
            }
        except (OSError, ValueError) as error:
            return JobOutcome([format_error(error)])
        except MemoryError:
            return JobOutcome([escape_control_chars(f"{job.input_path}: out of memory")])
        pages = document.result.pages if self.summarize_pages else []
        summaries = tuple(
            PageSummary(page.page, len(page.words), page.confidence) for page in pages
        )
        return JobOutcome(messages, contents, source, document.page_count, summaries)

    def _recognize_document(self, job: Job, errors: dict[int, OcrError]) -> Document:
        """Adds the errors of damaged pages to `errors`, by page index."""
        name, image = (
            str(job.input_path),
            attach_password(_load_input(job.input_path), self.password),
        )
        if job.debug_directory:
            result = write_debug_output(image, job.debug_directory, self.options)
            return Document(name, image, result, len(result.pages))
        keywords = self.options._asdict()
        remaining_pages = iter_pages(image, on_error=errors.__setitem__)
        first_pages = list(itertools.islice(remaining_pages, 2))
        page_images = itertools.chain(first_pages, remaining_pages)
        if len(first_pages) > 1 and self.page_worker_count > 1:
            results = recognize_many(page_images, jobs=self.page_worker_count, **keywords)
        else:
            results = (recognize(page_image, **keywords) for page_image in page_images)
        show_progress = self.show_page_progress and len(first_pages) > 1
        with closing(results), track_progress(results, show_progress, unit=" pages") as progress:
            result = merge_results(progress, image)
        page_count = len(result.pages) + len(errors)
        intact_indices = (index for index in range(page_count) if index not in errors)
        for page, page_index in zip(result.pages, intact_indices, strict=True):
            page.page = page_index
        return Document(name, image, result, page_count)


def _load_input(path: Path) -> ImageLike:
    """Buffers a pipe in memory, since some formats read the image a second time."""
    if path == STDIN:
        if sys.stdin is None:
            raise OSError(errno.EBADF, "it is closed", "standard input")
        return sys.stdin.buffer.read()
    if not is_stream(path) or path.is_char_device():
        return path
    with path.open("rb") as pipe:
        return buffer_file(pipe)


def track_progress(items: Iterable[Any], is_enabled: bool, **tqdm_options: Any) -> Any:
    return tqdm(items, delay=1, **tqdm_options) if is_enabled else nullcontext(items)
