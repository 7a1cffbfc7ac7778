"""Writes the intermediate results of recognition, for `ocrfast read --debug`.

The files are described in docs/architecture.md.
"""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from . import _core
from .elements import build_page
from .images import ImageLike, Pixels, buffer_file, encode_png, iter_pages
from .options import RecognizeOptions, compile_options
from .result import Result

_TEXT_COLOR, _NO_TEXT_COLOR, _SKIPPED_COLOR = "#009933", "#dd2222", "#3377ff"


def write_debug_output(image: ImageLike, directory: Path, options: RecognizeOptions) -> Result:
    """Recognizes `image`, and writes one subdirectory of `directory` for each page."""
    compiled = compile_options(options)
    image = buffer_file(image)
    pages = []
    for index, page_image in enumerate(iter_pages(image)):
        traced = _core.trace_page(
            compiled.model,
            page_image.pixels,
            compiled.decode_options,
            compiled.single_line,
            compiled.thread_count,
        )
        _write_page_files(traced, page_image.pixels, directory / f"page-{index}")
        pages.append(build_page(page_image, traced.page, index))
    return Result(pages, image)


def sum_stage_times(traced: _core.TracedPage) -> dict[str, float]:
    """Returns milliseconds by stage, in order of first use, followed by "other" and "total"."""
    times: dict[str, float] = {}
    for entry in traced.trace.stage_times:
        times[entry.stage] = times.get(entry.stage, 0) + 1000 * entry.seconds
    total = 1000 * traced.seconds
    return times | {"other": total - sum(times.values()), "total": total}


def _write_page_files(traced: _core.TracedPage, pixels: Pixels, directory: Path) -> None:
    lines_directory = directory / "lines"
    lines_directory.mkdir(parents=True, exist_ok=True)
    for stale_path in lines_directory.glob("segment-*.png"):
        stale_path.unlink()
    segments = []
    for index, (segment, line) in enumerate(
        zip(traced.trace.segments, traced.normalized_lines, strict=True)
    ):
        line_file = None
        if line is not None:
            line_file = f"lines/segment-{index:04}.png"
            (directory / line_file).write_bytes(encode_png(_render_normalized_line(line)))
        segments.append(_describe_segment(index, segment) | {"normalized_line": line_file})
    regions = {
        "rotation": 90 * traced.trace.quarter_turns,
        "detected_regions": [_describe_region(region) for region in traced.trace.detected_regions],
        "segments": segments,
    }
    _write_json(directory / "regions.json", regions)
    times = {stage: round(time, 4) for stage, time in sum_stage_times(traced).items()}
    _write_json(directory / "times.json", times)
    (directory / "regions.png").write_bytes(encode_png(_draw_regions(pixels, traced.trace)))


def _write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, indent=2) + "\n", "utf-8")


def _describe_region(region: _core.TextRegion) -> dict[str, object]:
    text_height = region.text_height
    return {
        "box": region.box,
        "slope": round(region.slope, 4),
        "text_height": None if text_height is None else round(text_height, 1),
    }


def _describe_segment(index: int, segment: _core.RecognizedSegment) -> dict[str, object]:
    return {
        "index": index,
        "text": " ".join(word.text for word in segment.words),
        "text_score": round(segment.text_score, 2),
        "char_capacity": round(segment.char_capacity, 2),
        **_describe_region(segment.region),
    }


def _render_normalized_line(line: _core.NormalizedLine) -> Pixels:
    """Converts the encoder's 7-bit columns to an image with dark text."""
    return np.ascontiguousarray(255 - 2 * line.columns.T, np.uint8)


def _draw_regions(pixels: Pixels, trace: _core.Trace) -> Image.Image:
    channels = np.atleast_3d(pixels)[..., :3]
    rgb = np.broadcast_to(channels, (*channels.shape[:2], 3))
    canvas = Image.fromarray(np.ascontiguousarray(np.rot90(rgb, -trace.quarter_turns)))
    draw = ImageDraw.Draw(canvas)
    # Segments are drawn last, so only the regions that were skipped keep this color.
    _draw_outlines(draw, trace.detected_regions, _SKIPPED_COLOR)
    for index, segment in enumerate(trace.segments):
        color = _TEXT_COLOR if segment.words else _NO_TEXT_COLOR
        _draw_outlines(draw, [segment.region], color)
        left, top, _, _ = segment.region.box
        draw.text((left + 2, top), str(index), color)
    return canvas


def _draw_outlines(
    draw: ImageDraw.ImageDraw, regions: Iterable[_core.TextRegion], color: str
) -> None:
    for region in regions:
        draw.polygon(region.compute_corners(), outline=color)
