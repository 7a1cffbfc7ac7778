"""hOCR, nested as OCRmyPDF and hocr-tools expect it."""

from collections.abc import Iterable, Iterator

from ..elements import Box, Line, Page, Word, fit_baseline
from ..version import __version__
from .escaping import escape_xml

_HEAD = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
 <title></title>
 <meta http-equiv="Content-Type" content="text/html;charset=utf-8"/>
 <meta name="ocr-system" content="ocrfast {__version__}"/>
 <meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_wconf"/>
</head>
<body>"""


def format_hocr(pages: Iterable[Page], source_name: str | None = None) -> str:
    rows = [row for page in pages for row in _format_page(page, source_name)]
    return "\n".join([_HEAD, *rows, "</body>", "</html>\n"])


def _format_page(page: Page, source_name: str | None) -> Iterator[str]:
    page_number = page.page + 1
    title = f"{_format_box(page.box)}; ppageno {page.page}"
    if source_name:
        quoted_name = source_name.replace("\\", "\\\\").replace('"', '\\"')
        title = escape_xml(f'image "{quoted_name}"; {title}')
    if page.dpi:
        title += f"; scan_res {page.dpi:.0f} {page.dpi:.0f}"
    yield f' <div class="ocr_page" id="page_{page_number}" title="{title}">'
    for block_number, block in enumerate(page.blocks, 1):
        block_id, title = f"{page_number}_{block_number}", _format_box(block.box)
        yield f'  <div class="ocr_carea" id="block_{block_id}" title="{title}">'
        yield f'   <p class="ocr_par" id="par_{block_id}" title="{title}">'
        for line_number, line in enumerate(block.lines, 1):
            yield from _format_line(line, f"{block_id}_{line_number}")
        yield "   </p>\n  </div>"
    yield " </div>"


def _format_line(line: Line, line_id: str) -> Iterator[str]:
    baseline = fit_baseline(line)
    title = f"{_format_position(line)}; baseline {baseline.slope:.4f} {round(baseline.offset)}"
    if line.rotation:
        title += f"; textangle {line.rotation}"
    yield f'    <span class="ocr_line" id="line_{line_id}" title="{title}">'
    for number, word in enumerate(line.words, 1):
        title = f"{_format_position(word)}; x_wconf {round(100 * word.confidence)}"
        start_tag = f'<span class="ocrx_word" id="word_{line_id}_{number}" title="{title}">'
        yield f"     {start_tag}{escape_xml(word.text)}</span>"
    yield "    </span>"


def _format_position(span: Line | Word) -> str:
    if not span.is_oblique:
        return _format_box(span.box)
    points = " ".join(f"{max(x, 0):.0f} {max(y, 0):.0f}" for x, y in span.polygon)
    return f"{_format_box(span.box)}; poly {points}"


def _format_box(box: Box) -> str:
    left, top, right, bottom = box if min(box) >= 0 else (max(edge, 0) for edge in box)
    return f"bbox {left} {top} {right} {bottom}"
