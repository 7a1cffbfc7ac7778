from collections.abc import Sequence

type _Box = tuple[int, int, int, int]

class LayoutBox:
    def __init__(
        self,
        left: float,
        top: float,
        right: float,
        baseline: float,
        slope: float = 0,
        word_count: int = 1,
    ) -> None: ...

class LayoutLine:
    @property
    def segment_indices(self) -> list[int]: ...
    @property
    def block_index(self) -> int: ...

class Baseline:
    @property
    def slope(self) -> float: ...
    @property
    def offset(self) -> float: ...

def analyze_layout(boxes: Sequence[LayoutBox]) -> list[LayoutLine]: ...
def fit_baseline(
    text: str, char_boxes: Sequence[_Box], line_box: _Box, quarter_turns: int
) -> Baseline: ...
def group_rows(line_boxes: Sequence[_Box], quarter_turns: int) -> list[list[int]]: ...
def compute_word_gaps(word_boxes: Sequence[_Box]) -> list[_Box]: ...
def count_gap_spaces(
    word_boxes: Sequence[_Box], char_count: int, quarter_turns: int
) -> list[int]: ...
