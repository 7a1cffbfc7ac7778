"""Ctrl-C stops long native calls of gap filling, teaching and matching."""

import itertools
import signal

import numpy as np
import pytest

from ocrfast import Corrector, Index, Model, _core, locate
from support.symbols import draw_symbol_line

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")


def prepare_filling():
    native, text = Corrector.load().language_model.native, "a ••••e••• " * 20_000
    return lambda: native.fill_gaps(text, 0, len(text), 1)


def prepare_search():
    rng = np.random.default_rng(0)
    index, queries = Index(rng.random((40_000, 64), "f")), 1e6 * rng.random((40_000, 64), "f")
    return lambda: index.search(queries)


def prepare_locating():
    """On a checkerboard all offsets tie, so each needs an exact error."""
    image, template = np.indices((1200, 1200)).sum(axis=0) % 2, np.full((400, 400), 0.5)
    return lambda: locate(image.astype("f"), template, max_error=0.25 - 1e-7)


def prepare_teaching():
    state = Model.load().teach(draw_symbol_line("a word"), "a word").teaching_state
    lines, empty = [state.samples[0].lines[0].native] * 5000, np.empty(0, "f")
    return lambda: _core.train_memory(
        state.native, lines, [1] * len(lines), empty, state.base.reference_lines, empty
    )


@pytest.mark.parametrize(
    "prepare_call", [prepare_filling, prepare_search, prepare_locating, prepare_teaching]
)
def test_signal_handlers_run_during_a_long_call(prepare_call):
    """Signals that arrive during a call without polling would run the handler only once."""
    call, counter = prepare_call(), itertools.count(1)

    def handle_signal(*_):
        if next(counter) == 3:
            raise KeyboardInterrupt

    previous_handler = signal.signal(signal.SIGVTALRM, handle_signal)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous_handler)
