"""The output formats of `ocrfast read`."""

from typing import NamedTuple

from ..images import ImageLike, encode_png, iter_pages
from ..result import Result
from . import escape_control_chars
lazy from ..formats.json import format_json

SUFFIX_BY_FORMAT = frozendict(
    text=".txt",
    layout=".layout.txt",
    markdown=".md",
    json=".json",
    tsv=".tsv",
    hocr=".hocr",
    alto=".xml",
    pdf=".pdf",
    png=".png",
)
FORMAT_BY_SUFFIX = frozendict(
    {suffix: name for name, suffix in SUFFIX_BY_FORMAT.items()} | {".html": "hocr"}
)
BINARY_FORMATS = ("pdf", "png")
CONCATENABLE_FORMATS = ("text", "layout", "json")
SINGLE_PAGE_FORMATS = ("png", "hocr")  # Their tools take one page per file.


class Document(NamedTuple):
    """A recognized input. The result lacks its damaged pages, which `page_count` includes."""

    name: str
    image: ImageLike
    result: Result
    page_count: int


class Serializer(NamedTuple):
    include_chars: bool  # For JSON.
    include_header: bool  # For text: a line with the name of the input.
    split_pages: bool  # For SINGLE_PAGE_FORMATS.

    def serialize_document(self, document: Document, format_name: str) -> dict[int, bytes]:
        """Returns the content of each output file, by the index of its first page."""
        if format_name not in SINGLE_PAGE_FORMATS or not self.split_pages:
            return {0: self._serialize_file(document, format_name)}
        page_images = iter_pages(document.image, on_error=lambda page_index, error: None)
        contents = {}
        for page in document.result.pages:
            result = Result([page], next(page_images) if format_name == "png" else document.image)
            contents[page.page] = self._serialize_file(
                document._replace(result=result), format_name
            )
        return contents

    def _serialize_file(self, document: Document, format_name: str) -> bytes:
        result = document.result
        match format_name:
            case "png":
                if (page_count := len(result.pages)) > 1:
                    raise ValueError(f"{document.name}: png output of {page_count} pages needs -o")
                return encode_png(result.draw(), compress_level=1)
            case "pdf":
                try:
                    return result.to_pdf()
                except ValueError as error:
                    raise ValueError(f"{document.name}: {error}") from error
            case "json":
                text = format_json(result.pages, self.include_chars, source=document.name) + "\n"
            case "text" | "layout":
                text = self._format_text(document, keep_layout=format_name == "layout")
            case _:
                text = getattr(result, f"to_{format_name}")()
        # An undecodable file name is written as escape sequences, which JSON parsers accept.
        return text.encode(errors="backslashreplace")

    def _format_text(self, document: Document, keep_layout: bool) -> str:
        # A damaged page keeps its form feed, so that the later pages keep their numbers.
        texts = {
            page.page: Result([page]).to_text(layout=keep_layout) for page in document.result.pages
        }
        text = "\f".join(texts.get(index, "") for index in range(document.page_count))
        text = text and text + "\n"
        if self.include_header:
            return f"==> {escape_control_chars(document.name)} <==\n{text}\n"
        return text
