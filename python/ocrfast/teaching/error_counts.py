"""Error counts of recognized text against its ground truth."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..sequence_diff import compute_edit_distance, iter_differences


@dataclass
class ErrorCounts:
    image_count: int = 0
    image_errors: int = 0  # Images with at least one error.
    char_count: int = 0
    char_errors: int = 0
    word_count: int = 0
    word_errors: int = 0
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)  # (truth, recognized)

    def add_pair(self, truth: str, recognized: str) -> int:
        """Counts the text of one image, and returns its number of character errors."""
        self.image_count += 1
        self.char_count += len(truth)
        self.word_count += len(truth.split())
        if truth == recognized:
            return 0
        char_errors = compute_edit_distance(truth, recognized)
        self.image_errors += 1
        self.char_errors += char_errors
        self.word_errors += compute_edit_distance(truth.split(), recognized.split())
        self.confusions.update(_iter_confusions(truth, recognized))
        return char_errors


def _iter_confusions(truth: str, recognized: str) -> Iterator[tuple[str, str]]:
    """Aligns words before characters, which is faster for a whole page."""
    for true_words, observed_words in iter_differences(truth.split(), recognized.split()):
        for intended, observed in iter_differences(" ".join(true_words), " ".join(observed_words)):
            if len(intended) == len(observed):
                yield from ((a, b) for a, b in zip(intended, observed, strict=True) if a != b)
            else:
                yield intended, observed
