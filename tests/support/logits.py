"""Builds the logits of a line from a description of its characters."""

import numpy as np

MAX_LOGIT = 18


def build_logits(bins, alphabet):
    """Returns one frame per bin, with a blank frame on either side.

    A bin is a character, or a dict from characters to their costs in nats; "" is the blank.
    """
    logits = np.zeros((2 * len(bins) + 1, len(alphabet) + 1), np.float32)
    logits[::2, 0] = MAX_LOGIT
    for row, candidates in zip(logits[1::2], bins, strict=True):
        costs = {candidates: 0} if isinstance(candidates, str) else candidates
        for character, cost in costs.items():
            row[alphabet.index(character) + 1 if character else 0] = MAX_LOGIT - cost
    return logits
