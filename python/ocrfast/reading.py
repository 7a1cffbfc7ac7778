"""`recognize`, and the page loop that it shares with `recognize_many`."""

import time
from collections.abc import Iterable

from numpy import ndarray

from . import _core
from .decode_options import Pattern, Words
from .elements import Page, build_page
from .files import StrPath
from .images import ImageLike, PageImage, attach_password, buffer_file, convert_array, iter_pages
from .model import Model
from .options import CompiledOptions, Layout, RecognizeOptions, Regions, compile_options
from .result import Result
lazy from .regions import build_region_page, read_regions

_MAX_QUEUED_BYTES = 4 << 20


class RecognitionTimeoutError(TimeoutError):
    """`timeout` expired. `partial` has the pages so far, of which the last is incomplete."""

    def __init__(self, timeout: float, partial: Result) -> None:
        super().__init__(f"timeout={timeout:g} s expired on page {len(partial.pages)}")
        self.timeout = timeout
        self.partial = partial

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.timeout, self.partial), self.__dict__


def recognize(
    image: ImageLike,
    *,
    model: Model | StrPath = "print",
    layout: Layout = "auto",
    allow: str | None = None,
    pattern: Pattern | None = None,
    choices: Iterable[str] | None = None,
    correct: bool = True,
    lexicon: Words | None = None,
    threads: int = 1,
    languages: Iterable[str] | None = None,
    timeout: float | None = None,
    regions: Regions | None = None,
    password: str | None = None,
) -> Result:
    """Recognizes the text of an image.

    Args:
        image: A path, encoded bytes, a binary file, a Pillow image, or an array that is grayscale
            or has three or four channels. The color channels may be in any order.
        model: A `Model`, the name of a shipped one, or the path of a model file. A file is loaded
            again on each call, so pass a `Model` to read many images.
        layout: "line" declares that the image is one upright line, which skips detection.
        allow: The only characters to output, besides spaces. A similar character is replaced by
            the allowed one, and a clearly different one is omitted, which lowers the confidence.
        pattern: A regular expression that each whole line must match. Others go to `rejected`.
        choices: The possible texts of a line. Other lines go to `rejected`.
        correct: Whether a lexicon resolves the characters that are ambiguous in the image.
        lexicon: A `Lexicon` or a collection of words, which replaces the model's own.
        threads: The number of threads that work on this image. With 1, no thread is started.
        languages: BCP 47 tags, such as ["ja", "en"]. A letter that is ambiguous in the image is
            read as one of these languages; clearly legible text in any other is still recognized.
        password: Opens an encrypted PDF. It is ignored for any other image.
        timeout: The time limit in seconds. It starts once the model and options are loaded.
        regions: Boxes (left, top, right, bottom) or `Region`s to read instead of the whole image.
            The result has one page per region, with boxes in the pixels of the image.

    Raises:
        TimeoutError: `timeout` expired. Its `partial` is a `Result` with the lines so far.
        FileNotFoundError: The image or model file is missing.
        OcrError: The image or model file cannot be read.
    """
    options = compile_options(
        RecognizeOptions(
            model,
            layout,
            allow,
            pattern,
            choices,
            correct,
            lexicon,
            threads,
            languages,
            timeout,
            regions,
        )
    )
    # A fast path: the page loop would slow the shortest calls.
    if isinstance(image, ndarray) and timeout is None and regions is None:
        pixels = convert_array(image)
        native_page = _core.read_page(
            options.model, pixels, options.decode_options, options.single_line, options.thread_count
        )
        return Result([Page(native_page, 0, (pixels.shape[1], pixels.shape[0]))], image)
    image = attach_password(buffer_file(image), password)
    if timeout is not None or regions is not None:
        return Result(read_document(iter_pages(image), options, image), image)
    queue = PageQueue(options)
    pages = queue.add(iter_pages(image))
    queue.flush()
    return Result(pages, image)


def read_document(
    page_images: Iterable[PageImage], options: CompiledOptions, image: ImageLike | None = None
) -> list[Page]:
    """Recognizes a document page by page. `image` is for the partial result of a timeout."""
    start_time, regions = time.perf_counter(), options.regions
    pages: list[Page] = []
    for page_image in page_images:
        timeout = options.timeout and options.timeout - (time.perf_counter() - start_time)
        if regions is None:
            native_pages = [
                _core.read_page(
                    options.model,
                    page_image.pixels,
                    options.decode_options,
                    options.single_line,
                    options.thread_count,
                    timeout,
                )
            ]
            pages.append(build_page(page_image, native_pages[0], len(pages)))
        else:
            native_pages = read_regions(page_image, regions, options.thread_count, timeout)
            for native_page in native_pages:
                pages.append(build_region_page(page_image, native_page, len(pages), regions))
        if options.timeout is not None and any(page.is_partial for page in native_pages):
            raise RecognitionTimeoutError(options.timeout, Result(pages, image))
    return pages


class PageQueue:
    """Recognizes the pages of documents. Small pages are queued to share one native call."""

    def __init__(self, options: CompiledOptions) -> None:
        self._options = options
        self._entries: list[tuple[PageImage, list[Page]]] = []
        self._queued_bytes = 0

    def add(self, page_images: Iterable[PageImage]) -> list[Page]:
        """Queues one document, and returns its list of pages, which is complete after `flush`."""
        if self._options.timeout is not None or self._options.regions is not None:
            return read_document(page_images, self._options)
        pages: list[Page] = []
        for page_image in page_images:
            self._entries.append((page_image, pages))
            self._queued_bytes += page_image.pixels.size
            if self._queued_bytes > _MAX_QUEUED_BYTES:
                self.flush()
        return pages

    def flush(self) -> None:
        """Recognizes all queued pages."""
        entries, options = self._entries, self._options
        if not entries:
            return
        self._entries, self._queued_bytes = [], 0
        images = [page_image.pixels for page_image, _ in entries]
        native_pages = _core.read_pages(
            options.model, images, options.decode_options, options.single_line, options.thread_count
        )
        for (page_image, pages), native_page in zip(entries, native_pages, strict=True):
            pages.append(build_page(page_image, native_page, len(pages)))
