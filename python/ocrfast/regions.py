"""The `regions` option of `recognize`: its validation, and the native call."""

import math
import numbers
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple

from . import _core
from .decode_options import Pattern
from .elements import Box, Page, build_page
from .files import StrPath
from .images import PageImage
from .model import Model

type NativeOptions = tuple[_core.Model, _core.DecodeOptions, bool]
"""A model, its decoding options, and whether the image is a single line."""

_OPTION_NAMES = ("layout", "allow", "pattern", "choices", "model")


@dataclass(frozen=True, slots=True)
class Region:
    """A box to read, with options that replace those of the call. None keeps the call's value.

    Attributes:
        box: Left, top, right and bottom in image pixels; right and bottom are exclusive.
    """

    box: Box
    _: KW_ONLY
    layout: Literal["auto", "line"] | None = None
    allow: str | None = None
    pattern: Pattern | None = None
    choices: Iterable[str] | None = None
    model: Model | StrPath | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "box", _validate_box("box", self.box))
        # A region is used many times, so an iterator is stored as a tuple.
        if self.choices is not None and not isinstance(self.choices, str):
            object.__setattr__(self, "choices", tuple(self.choices))
        if self.allow is not None and not isinstance(self.allow, str):
            object.__setattr__(self, "allow", "".join(self.allow))


class CompiledRegions(NamedTuple):
    """Region `i` has the box `boxes[i]` and the options `options[option_indices[i]]`."""

    boxes: list[Box]
    option_indices: list[int]
    options: list[NativeOptions]


def compile_regions(
    regions: Iterable[Any],
    default_options: NativeOptions,
    compile_overrides: Callable[[dict[str, Any]], NativeOptions],
) -> CompiledRegions:
    """Validates `regions`, and calls `compile_overrides` once per distinct set of options."""
    if isinstance(regions, Region | str | bytes) or not isinstance(regions, Iterable):
        raise TypeError(f"regions must be a collection of boxes or Regions, not {regions!r:.60}")
    boxes, option_indices, options = compiled = CompiledRegions([], [], [default_options])
    index_by_values: dict[tuple[Any, ...], int] = {(None,) * len(_OPTION_NAMES): 0}
    for index, region in enumerate(regions):
        if not isinstance(region, Region):
            boxes.append(region if _is_valid_box(region) else _validate_box(index, region))
            option_indices.append(0)
            continue
        values = region.layout, region.allow, region.pattern, region.choices, region.model
        if (option_index := index_by_values.get(values)) is None:
            pairs = zip(_OPTION_NAMES, values, strict=True)
            try:
                options.append(compile_overrides({n: v for n, v in pairs if v is not None}))
            except (TypeError, ValueError) as error:
                error.add_note(f"The option is that of regions[{index}].")
                raise
            option_index = index_by_values[values] = len(options) - 1
        boxes.append(region.box)
        option_indices.append(option_index)
    return compiled


def read_regions(
    page_image: PageImage, regions: CompiledRegions, thread_count: int, timeout: float | None
) -> list[_core.Page]:
    """Returns one page per region, from one native call."""
    boxes = clip_boxes(regions.boxes, page_image)
    return _core.read_regions(
        page_image.pixels, boxes, regions.option_indices, regions.options, thread_count, timeout
    )


def clip_boxes(boxes: list[Box], page_image: PageImage) -> list[Box]:
    """Returns the part of each box that is inside the page, in the coordinates of its pixels."""
    width, height = page_image.size
    clipped = list(boxes)
    for index, (left, top, right, bottom) in enumerate(boxes):
        if left < 0 or top < 0 or right > width or bottom > height:
            if right <= 0 or bottom <= 0 or left >= width or top >= height:
                raise ValueError(
                    f"regions[{index}] is {boxes[index]}, which is outside the image of "
                    f"{width} x {height} pixels"
                )
            clipped[index] = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
    if page_image.stored_size is None:
        return clipped
    row_count, column_count = page_image.pixels.shape[:2]
    return [
        (
            left * column_count // width,
            top * row_count // height,
            -(-right * column_count // width),
            -(-bottom * row_count // height),
        )
        for left, top, right, bottom in clipped
    ]


def build_region_page(
    page_image: PageImage, native: _core.Page, page_index: int, regions: CompiledRegions
) -> Page:
    """Wraps the result for one region. Every image page has one result page per region."""
    page = build_page(page_image, native, page_index)
    page.region = regions.boxes[page_index % len(regions.boxes)]
    page.region_count = len(regions.boxes)
    return page


def _is_valid_box(box: Any) -> bool:
    """The fast check of the usual type."""
    if type(box) is not tuple or len(box) != 4:
        return False
    left, top, right, bottom = box
    return (
        type(left) is type(top) is type(right) is type(bottom) is int
        and left < right
        and top < bottom
    )


def _validate_box(name_or_index: str | int, box: Any) -> Box:
    """Returns `box` as integers. Fractional edges are rounded outward."""
    edges = tuple(box) if isinstance(box, Iterable) and not isinstance(box, bytes) else ()
    is_numeric = len(edges) == 4 and all(
        isinstance(edge, numbers.Real) and math.isfinite(edge) for edge in edges
    )
    if is_numeric and edges[0] < edges[2] and edges[1] < edges[3]:
        left, top, right, bottom = edges
        return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
    name = name_or_index if isinstance(name_or_index, str) else f"regions[{name_or_index}]"
    raise (ValueError if is_numeric else TypeError)(
        f"{name} must be four numbers (left, top, right, bottom) with left < right and "
        f"top < bottom, not {box!r:.80}"
    )
