"""ALTO XML. The output is common to versions 3 and 4."""

import itertools
from collections.abc import Iterator, Sequence

from .. import _core
from ..elements import Box, Line, Page, Word
from ..version import __version__
from .escaping import escape_xml
from .hyphenation import join_hyphenated

_SCHEMAS = frozendict({3: "v3/alto-3-1.xsd", 4: "v4/alto-4-3.xsd"})
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="{namespace}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
      xsi:schemaLocation="{namespace} http://www.loc.gov/standards/alto/{schema}">
 <Description>
  <MeasurementUnit>pixel</MeasurementUnit>{source}
  <OCRProcessing ID="ocr">
   <ocrProcessingStep>{settings}
    <processingSoftware>
     <softwareName>ocrfast</softwareName>
     <softwareVersion>{release}</softwareVersion>
    </processingSoftware>
   </ocrProcessingStep>
  </OCRProcessing>
 </Description>
 <Layout>"""
_SOURCE = """
  <sourceImageInformation>
   <fileName>{}</fileName>
  </sourceImageInformation>"""

type _Hyphenations = dict[Word, tuple[int, str]]
"""Maps both parts of a hyphenated word to the part's number and the whole word."""


def format_alto(pages: Sequence[Page], version: int, source_name: str | None = None) -> str:
    if version not in _SCHEMAS:
        raise ValueError(f"the ALTO version must be 3 or 4, not {version!r}")
    namespace = f"http://www.loc.gov/standards/alto/ns-v{version}#"
    head = _HEAD.format(
        namespace=namespace,
        schema=_SCHEMAS[version],
        release=__version__,
        source=_SOURCE.format(escape_xml(source_name)) if source_name else "",
        settings=_format_resolution(pages),
    )
    rows = [row for page in pages for row in _format_page(page)]
    return "\n".join([head, *rows, " </Layout>", "</alto>\n"])


def _format_resolution(pages: Sequence[Page]) -> str:
    """ALTO has no attribute for the resolution, so it is recorded as a setting."""
    dpis = {page.dpi for page in pages}
    settings = [f"page_{page.page + 1}: {page.dpi:.0f} dpi" for page in pages if page.dpi]
    if not settings:
        return ""
    text = f"{pages[0].dpi:.0f} dpi" if len(dpis) == 1 else ", ".join(settings)
    return f"\n    <processingStepSettings>resolution: {text}</processingStepSettings>"


def _find_hyphenations(page: Page) -> _Hyphenations:
    hyphenations = {}
    for line, next_line in itertools.pairwise(page.lines):
        first, second = line.words[-1], next_line.words[0]
        word = join_hyphenated(first.text, second.text)
        if word == first.text[:-1] + second.text and first not in hyphenations:
            hyphenations[first], hyphenations[second] = (1, word), (2, word)
    return hyphenations


def _format_page(page: Page) -> Iterator[str]:
    hyphenations = _find_hyphenations(page)
    number, (width, height) = page.page + 1, page.box[2:]
    size = f'WIDTH="{width}" HEIGHT="{height}"'
    yield f'  <Page ID="page_{number}" PHYSICAL_IMG_NR="{number}" {size}>'
    yield f"   <PrintSpace {_format_box(page.box)}>"
    for block_number, block in enumerate(page.blocks, 1):
        block_id, position = f"{number}_{block_number}", _format_box(block.box)
        rotation = block.lines[0].rotation
        rotation_attribute = f' ROTATION="{rotation}"' if rotation else ""
        yield f'    <ComposedBlock ID="area_{block_id}" {position}>'
        yield f'     <TextBlock ID="block_{block_id}" {position}{rotation_attribute}>'
        for line_number, line in enumerate(block.lines, 1):
            yield from _format_line(line, f"{block_id}_{line_number}", hyphenations)
        yield "     </TextBlock>\n    </ComposedBlock>"
    yield "   </PrintSpace>\n  </Page>"


def _format_line(line: Line, line_id: str, hyphenations: _Hyphenations) -> Iterator[str]:
    yield f'      <TextLine ID="line_{line_id}" {_format_box(line.box)}>{_format_shape(line)}'
    gaps = _core.compute_word_gaps([word.box for word in line.words])
    spaces = [*(f"<SP {_format_box(gap)}/>" for gap in gaps), ""]
    for number, (word, space) in enumerate(zip(line.words, spaces, strict=True), 1):
        position, text, following = _format_box(word.box), word.text, space
        part, whole_word = hyphenations.get(word, (0, ""))
        if part == 1:
            text, following = text[:-1], f'<HYP CONTENT="{text[-1]}"/>'
        content = f'WC="{word.confidence:.3f}" CONTENT="{escape_xml(text)}"'
        if part:
            content += f' SUBS_TYPE="HypPart{part}" SUBS_CONTENT="{escape_xml(whole_word)}"'
        end = f">{_format_shape(word)}</String>" if word.is_oblique else "/>"
        yield f'       <String ID="word_{line_id}_{number}" {position} {content}{end}{following}'
    yield "      </TextLine>"


def _format_shape(span: Line | Word) -> str:
    if not span.is_oblique:
        return ""
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in span.polygon)
    return f'<Shape><Polygon POINTS="{points}"/></Shape>'


def _format_box(box: Box) -> str:
    left, top, right, bottom = box
    return f'HPOS="{left}" VPOS="{top}" WIDTH="{right - left}" HEIGHT="{bottom - top}"'
