"""Error-rate bounds, which tolerate the small differences between retrained models."""

from rapidfuzz.distance import Levenshtein


def compute_error_rate(pairs):
    """Returns the character error rate over (recognized, expected) pairs of strings."""
    pairs = list(pairs)
    error_count = sum(Levenshtein.distance(recognized, expected) for recognized, expected in pairs)
    return error_count / sum(len(expected) for _, expected in pairs)


def assert_error_rate(pairs, max_rate):
    pairs = list(pairs)
    rate = compute_error_rate(pairs)
    mismatches = [pair for pair in pairs if pair[0] != pair[1]]
    assert rate <= max_rate, f"error rate {rate:.3f} exceeds max_rate={max_rate}: {mismatches}"


def assert_lines_match(lines, expected_lines, max_rate=0.03):
    """Requires the exact line and word structure, but tolerates some substituted characters.

    One error is always tolerated, unless it is the only character of its line.
    """
    message = f"recognized {lines}, expected {expected_lines}"
    word_counts = [len(line.split()) for line in lines]
    assert word_counts == [len(line.split()) for line in expected_lines], message
    pairs = list(zip(lines, expected_lines, strict=True))
    assert all(compute_error_rate([pair]) <= 0.5 for pair in pairs if pair[1]), message
    assert_error_rate(pairs, max(max_rate, 1 / sum(map(len, expected_lines))))
