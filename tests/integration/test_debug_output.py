"""The files behind `ocrfast read --debug`."""

import json

import numpy as np
import pytest
from PIL import Image

from ocrfast import Model, _core, recognize
from ocrfast.debug_output import write_debug_output
from ocrfast.options import RecognizeOptions
from support.drawing import draw_text, encode_image

TEXT = "The harbor opens at six and the\nfirst ferry leaves an hour later."


def load_json(path):
    return json.loads(path.read_text("utf-8"))


@pytest.mark.parametrize(("mode", "rotation"), [("L", 0), ("RGB", 90), ("RGBA", 180)])
def test_regions_lines_and_times_are_written(tmp_path, mode, rotation):
    upright = draw_text(TEXT, 24, mode)
    image = upright.rotate(rotation, expand=True)

    result = write_debug_output(image, tmp_path, RecognizeOptions())

    assert result.to_json(chars=True) == recognize(image).to_json(chars=True)
    directory = tmp_path / "page-0"
    regions = load_json(directory / "regions.json")
    assert regions["rotation"] == rotation
    assert len(regions["detected_regions"]) >= 2
    segments = [segment for segment in regions["segments"] if segment["text"]]
    assert sorted(segment["text"] for segment in segments) == sorted(result.text.splitlines())
    for segment in segments:
        with Image.open(directory / segment["normalized_line"]) as line:
            assert line.height == _core.LINE_HEIGHT < line.width
            assert np.min(line) < 64 < 192 < np.median(line)
    with Image.open(directory / "regions.png") as drawing:
        assert drawing.size == upright.size
        assert (0, 0x99, 0x33) in {color for _, color in drawing.getcolors(1 << 16)}
    times = load_json(directory / "times.json")
    assert {"detect", "probe_orientation", "filter", "layout", "assemble"} <= times.keys()
    assert 0 <= times["other"] < times["total"]


def test_a_single_line_skips_detection_and_replaces_earlier_output(tmp_path):
    write_debug_output(draw_text(TEXT), tmp_path, RecognizeOptions())

    write_debug_output(draw_text("Total 42"), tmp_path, RecognizeOptions(layout="line"))

    directory = tmp_path / "page-0"
    assert load_json(directory / "regions.json")["detected_regions"] == []
    assert list(load_json(directory / "times.json")) == ["recognize", "assemble", "other", "total"]
    assert [path.name for path in (directory / "lines").iterdir()] == ["segment-0000.png"]


def test_each_page_gets_a_directory_even_if_it_is_blank(tmp_path):
    blank = Image.new("L", (200, 200), "white")
    tiff = encode_image(draw_text(TEXT), "TIFF", save_all=True, append_images=[blank])

    result = write_debug_output(tiff, tmp_path, RecognizeOptions())

    assert [page.page for page in result.pages] == [0, 1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["page-0", "page-1"]
    assert load_json(tmp_path / "page-1/regions.json")["segments"] == []


def test_traced_segments_can_be_filtered_alone():
    model, pixels = Model.load(), np.asarray(draw_text(TEXT))
    segments = _core.trace_page(model.native, pixels, model.default_decode_options).trace.segments
    assert len(_core.filter_segments(segments + segments)) == 2
