"""Running pieces of work on all cores, with progress and cancellation."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from chaosviewer.errors import Cancelled, ChaosViewerError

Progress = Callable[[int, int], None]
"""Called with the amount done and the total."""

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_PIECES_IN_FLIGHT = 256


class Stop:
    """A request to stop. Compiled loops poll `flag`, so they end within microseconds."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.uint8)

    def set(self) -> None:
        self.flag[0] = 1

    def is_set(self) -> bool:
        return bool(self.flag[0])

    def check(self) -> None:
        if self.is_set():
            raise Cancelled


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _stand_in(_process: int) -> Executor:
    """One thread that works for the main one: starting one for each spectrum would add a fifth to its time.

    A forked process inherits no threads, so it gets its own.
    """
    return ThreadPoolExecutor(1, "chaosviewer")


def map_pieces(
    function: Callable[[Piece, Stop], Result],
    pieces: Iterable[Piece],
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    stop: Stop | None = None,
) -> Iterator[Result]:
    """Yield `function(piece, stop)` for each piece, in order, from `executor` or from threads of our own.

    Work never runs on the main thread, which so stays open to Ctrl-C. Leaving early sets `stop`.
    """
    if workers is not None and workers < 1:
        raise ChaosViewerError(f"workers must be at least 1, not {workers}.")
    stop = stop or Stop()
    threads = workers or available_cores()
    if executor is None and threads == 1 and threading.current_thread() is not threading.main_thread():
        for piece in pieces:
            stop.check()
            yield function(piece, stop)
        return
    pool = executor or (_stand_in(os.getpid()) if threads == 1 else ThreadPoolExecutor(threads, "chaosviewer"))
    ahead = _PIECES_IN_FLIGHT if executor else 4 * threads
    pending: deque[Future[Any]] = deque()
    try:
        for piece in pieces:
            stop.check()
            pending.append(pool.submit(partial(function, piece, stop)))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            stop.check()
            yield pending.popleft().result()
    except BaseException:
        stop.set()
        for future in pending:
            future.cancel()
        raise
    finally:
        if executor is None and threads > 1:
            pool.shutdown(wait=False)
