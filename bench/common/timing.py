"""Timers. They measure CPU time by default, which other processes affect less than wall time."""

import math
import resource
import time
import timeit
from collections.abc import Callable

type Clock = Callable[[], float]


def get_process_tree_time() -> float:
    """Returns the CPU seconds of this process and of its finished child processes."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def time_call[T](call: Callable[[], T], *, clock: Clock = time.process_time) -> tuple[T, float]:
    """Calls `call` once, and returns its result and its duration in seconds."""
    start = clock()
    result = call()
    return result, clock() - start


def measure_seconds(
    call: Callable[[], object],
    *,
    repeat_count: int = 5,
    max_total_seconds: float = math.inf,
    min_batch_seconds: float | None = None,
    clock: Clock = time.process_time,
) -> float:
    """Returns the minimum duration of `call` over `repeat_count` repetitions, in seconds.

    Stops early once the repetitions have taken `max_total_seconds`. With `min_batch_seconds`, makes
    a warm-up call first, and each repetition averages a batch of calls that lasts about that long.
    """
    timer = timeit.Timer(call, timer=clock)
    batch_size = 1
    if min_batch_seconds is not None:
        call()
        batch_size = max(1, int(min_batch_seconds / max(timer.timeit(1), 1e-6)))
    durations = [timer.timeit(batch_size)]
    while len(durations) < repeat_count and sum(durations) < max_total_seconds:
        durations.append(timer.timeit(batch_size))
    return min(durations) / batch_size
