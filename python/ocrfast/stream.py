"""`Stream`: recognition of a sequence of frames."""

import threading
import time
from dataclasses import dataclass
from typing import Any, Unpack

from numpy import ndarray

from . import _core
from .elements import Page, build_page
from .images import ImageLike, PageImage, attach_password, buffer_file, convert_array, iter_pages
from .line_changes import Changes, compare_pages
from .options import RecognizeKeywords, compile_options, validate_options
from .reading import RecognitionTimeoutError
from .regions import build_region_page, clip_boxes
from .result import Result


@dataclass(slots=True)
class _PageReader:
    """The state for one page of the results. `geometry` is that of the image that it read."""

    native: _core.FrameReader
    geometry: tuple[Any, ...]
    page: Page | None = None


class Stream:
    """Recognizes the frames of a screen, game or video, and rereads only what changed.

    It keeps a copy of one frame, so the caller may reuse its buffer. Calls from several threads
    run one at a time; use one stream per source.
    """

    def __init__(
        self, *, password: str | None = None, **options: Unpack[RecognizeKeywords]
    ) -> None:
        """The arguments are those of `recognize`, and apply to every frame."""
        self._options = compiled = compile_options(validate_options(options))
        self._page_options = compiled.model, compiled.decode_options, compiled.single_line
        self._password = password
        self._lock = threading.Lock()
        self._readers: list[_PageReader] = []  # One per page of a result.
        # The pages of the last two results that `read` returned.
        self._old_pages: list[Page] = []
        self._new_pages: list[Page] = []
        self._changes: Changes | None = None

    def read(self, frame: ImageLike) -> Result:
        """Returns what `recognize` would for `frame`, except that unchanged text keeps its reading.

        Raises:
            TimeoutError: `timeout` expired. Its `partial` is a `Result` with the lines so far, and
                the next call continues with the rest.
        """
        timeout = self._options.timeout
        deadline = None if timeout is None else time.perf_counter() + timeout
        if isinstance(frame, ndarray):
            page_images = iter([PageImage(convert_array(frame))])
        else:
            page_images = iter_pages(frame := attach_password(buffer_file(frame), self._password))
        with self._lock:
            self._old_pages, self._changes = self._new_pages, None
            pages: list[Page] = []
            for page_image in page_images:
                is_complete = self._read_image(page_image, deadline, pages)
                if timeout is not None and not is_complete:
                    raise RecognitionTimeoutError(timeout, Result(pages, frame))
            del self._readers[len(pages) :]
            self._new_pages = pages
            return Result(pages.copy(), frame)

    @property
    def changes(self) -> Changes:
        """How the last result differs from the one before. Empty if the last call raised."""
        with self._lock:
            if self._changes is None:
                self._changes = compare_pages(self._old_pages, self._new_pages)
            return self._changes

    def _read_image(self, page_image: PageImage, deadline: float | None, pages: list[Page]) -> bool:
        """Appends one page, or one per region, to `pages`. Returns whether all are complete."""
        regions, pixels = self._options.regions, page_image.pixels
        if regions is None:
            parts = [(pixels, 0, 0, self._page_options)]
        else:
            parts = [
                (pixels[top:bottom, left:right], left, top, regions.options[index])
                for (left, top, right, bottom), index in zip(
                    clip_boxes(regions.boxes, page_image), regions.option_indices, strict=True
                )
            ]
        geometry = pixels.shape, page_image.dpi, page_image.stored_size
        is_complete = True
        for part in parts:
            index = len(pages)
            if index == len(self._readers) or self._readers[index].geometry != geometry:
                self._readers[index : index + 1] = [_PageReader(_core.FrameReader(), geometry)]
            reader = self._readers[index]
            timeout = None if deadline is None else deadline - time.perf_counter()
            try:
                native = reader.native.read(*part, self._options.thread_count, timeout)
                if native is not None:
                    is_complete &= not native.is_partial
                    reader.page = (
                        build_page(page_image, native, index)
                        if regions is None
                        else build_region_page(page_image, native, index, regions)
                    )
            except BaseException:
                reader.geometry = ()  # After Ctrl-C, `page` may be older than the native state.
                raise
            assert reader.page is not None, "the first frame gave no page"
            pages.append(reader.page)
        return is_complete
