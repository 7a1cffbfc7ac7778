"""The labeled image sets and the metric of each. bench/README.md lists their sources."""

from pathlib import Path
from typing import NamedTuple

from PIL import Image

from bench.accuracy import metrics
from bench.common.loading import get_data_path


class DataSet(NamedTuple):
    pattern: str  # A glob under $OCRFAST_DATA.
    metric: metrics.Metric
    single_line: bool = False
    output: str = "text"  # Or "layout" or "tables".


class Sample(NamedTuple):
    path: Path
    truth: str
    metric: metrics.Metric


_CHARACTERS, _UNSPACED = metrics.count_character_errors, metrics.count_unspaced_errors
_WORDS, _TOKENS = metrics.count_word_errors, metrics.count_token_errors
_STRINGS, _PLATES = metrics.count_missed_strings, metrics.count_missed_plates

GROUPS = frozendict(
    flat={
        "lines": DataSet("scan-lines/*", _CHARACTERS, single_line=True),
        "fields": DataSet("ui-fields/*", metrics.count_field_errors, single_line=True),
        "books": DataSet("scan-pages/book-*", _CHARACTERS),
        "columns": DataSet("scan-pages/tess-*", _CHARACTERS),
        "documents": DataSet("scan-pages/doc-*", _WORDS),
        "typed": DataSet("scan-pages/typed-*", _WORDS),
        "screens": DataSet("ui-screens/*", _TOKENS),
        "shots": DataSet("screen/shot-*", _TOKENS),
        "banners": DataSet("screen/web-*", _WORDS),
        "receipts": DataSet("receipts/*", _WORDS),
        "forms": DataSet("forms/*", _WORDS),
    },
    apps={
        "desktop": DataSet("desktop/*", _TOKENS),
        "phones": DataSet("phones/*", _STRINGS),
        "games": DataSet("games/*", _TOKENS),
        "game-lines": DataSet("games-crops/*", _CHARACTERS, single_line=True),
        "captions": DataSet("captions/*", _CHARACTERS),
        "discs": DataSet("disc-subtitles/*", _CHARACTERS),
    },
    camera={
        "scenes": DataSet("scenes/focused-*", _WORDS),
        "street": DataSet("scenes/street-*", _STRINGS),
        "words": DataSet("scene-words/*", metrics.count_crop_errors, single_line=True),
        "slips": DataSet("photos/receipt-*", _STRINGS),
        "sheets": DataSet("photos/page-*", _CHARACTERS),
        "lcd": DataSet("meters/lcd-*", _STRINGS, single_line=True),
        "pumps": DataSet("meters/pump-*", _STRINGS),
        "plates": DataSet("plates/plate-*", _PLATES),
        "cars": DataSet("plates/car-*", _PLATES),
    },
    scripts={
        "latin": DataSet("latin-lines/*", _CHARACTERS, single_line=True),
        "cyrillic": DataSet("cyrillic-lines/*", _CHARACTERS, single_line=True),
        "greek": DataSet("greek-lines/*", _CHARACTERS, single_line=True),
        "chinese": DataSet("chinese-lines/*", _UNSPACED, single_line=True),
        "japanese": DataSet("japanese-lines/*", _UNSPACED, single_line=True),
        "korean": DataSet("korean-lines/*", _CHARACTERS, single_line=True),
        "vertical": DataSet("japanese-vertical-lines/*", _UNSPACED, single_line=True),
        "vertical-pages": DataSet("japanese-vertical-pages/*", _UNSPACED),
        **{
            f"{script}-pages": DataSet(f"{script}-pages/*", metrics.count_unordered_errors)
            for script in ("latin", "cyrillic", "greek", "chinese", "japanese", "korean")
        },
    },
    structure={
        "order": DataSet("order/*", _CHARACTERS),
        "code": DataSet("code/*", metrics.count_code_errors, output="layout"),
        "tables": DataSet("tables/*", metrics.count_table_errors, output="tables"),
    },
)
DATA_SETS = frozendict(item for group in GROUPS.values() for item in group.items())


def list_samples(name: str) -> list[Sample]:
    """Returns the images of a set in name order. Exits with a message if there are none."""
    data_set, samples = DATA_SETS[name], []
    for path in sorted(get_data_path().glob(data_set.pattern)):
        if path.suffix in (".txt", ".tsv", ".json"):
            continue
        suffix = ".tables.json" if data_set.output == "tables" else ".gt.txt"
        truth_path, metric = path.with_suffix(suffix), data_set.metric
        if not truth_path.exists():  # With partial truth, only missed strings can be counted.
            truth_path = path.with_suffix(".some.txt")
            metric = _PLATES if metric is _PLATES else _STRINGS
        samples.append(Sample(path, truth_path.read_text("utf-8"), metric))
    if not samples:
        raise SystemExit(f"set {name!r} has no images at {get_data_path(data_set.pattern)}")
    return samples


def load_image(path: Path) -> Image.Image:
    """Returns a grayscale or RGB image, with any transparency composited onto white."""
    with Image.open(path) as image:
        if image.mode in ("1", "L"):
            return image.convert("L")
        background = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(background, image.convert("RGBA")).convert("RGB")
