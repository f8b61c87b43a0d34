"""Work off the event loop, in named lanes in which the newest request wins."""

import asyncio
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from chaosviewer.errors import Cancelled
from chaosviewer.work import Stop

Result = TypeVar("Result")

_MOMENT = 0.1
_LINGER_SECONDS = 1  # starting a thread for each step of a drag would hold up the window


def _ignore(*_: Any) -> None:
    pass


@dataclass(eq=False)
class Job:
    """One request. Its work may use `stop`, `progress` and `emit` from any thread."""

    lane: str
    label: str
    background: bool
    work: Callable[["Job"], Any]
    done: Callable[[Any], None]
    partial: Callable[[Any], None]
    failed: Callable[[Exception], None]
    cancelled: Callable[[], None]
    jobs: "Jobs"
    stop: Stop = field(default_factory=Stop)
    fraction: float | None = None

    def progress(self, done: int, total: int) -> None:
        self.fraction = done / total if total else None

    def emit(self, value: Any) -> None:
        """Hand `value` to the `partial` callback."""
        self.jobs.post(self, self.partial, value)

    def wait_for(self, *lanes: str, at_most: float = math.inf) -> None:
        """Let other lanes go first: return once they have been idle for a moment, or after `at_most` seconds."""
        deadline = time.monotonic() + at_most
        while self.jobs.idle_seconds(lanes) < _MOMENT and time.monotonic() < deadline:
            self.stop.check()
            time.sleep(_MOMENT / 4)
        self.stop.check()


class Jobs:
    """Callbacks run on the event loop, and only for the newest job of a lane, so no stale result is ever seen."""

    def __init__(self, loop: asyncio.AbstractEventLoop, report: Callable[[Exception], None]) -> None:
        self._loop = loop
        self._report = report
        self._newest: dict[str, Job] = {}
        self._waiting: dict[str, Job] = {}
        self._threads: dict[str, threading.Thread] = {}
        self._ended: dict[str, float] = {}
        self._news = threading.Condition()
        self._may_linger = True
        self._closed = False

    def submit(
        self,
        lane: str,
        work: Callable[[Job], Result],
        done: Callable[[Result], None] = _ignore,
        *,
        partial: Callable[[Any], None] = _ignore,
        failed: Callable[[Exception], None] | None = None,
        cancelled: Callable[[], None] = _ignore,
        label: str = "",
        delay: float = 0,
        background: bool = False,
    ) -> None:
        """Stop the lane's job and run `work` in its place, after `delay` seconds.

        A job with a `label` shows in the status bar, where the user can cancel it: `cancelled` is then called.
        A `background` job leaves the processor to the others.
        """
        self.drop(lane)
        if self._closed:
            return
        job = Job(lane, label, background, work, done, partial, failed or self._report, cancelled, self)
        self._newest[lane] = job
        if delay:
            self._loop.call_later(delay, self._start, job)
        else:
            self._start(job)

    def drop(self, lane: str) -> None:
        """Stop the lane's job. None of its callbacks will run."""
        if job := self._newest.pop(lane, None):
            job.stop.set()

    def cancel(self, lane: str) -> None:
        """Stop the lane's job on the user's behalf."""
        if job := self._newest.get(lane):
            self.drop(lane)
            job.cancelled()

    def busy(self, lane: str | None = None) -> bool:
        return lane in self._newest if lane else bool(self._newest)

    def idle_seconds(self, lanes: tuple[str, ...]) -> float:
        ends = (math.inf if self.busy(lane) else self._ended.get(lane, -math.inf) for lane in lanes)
        return time.monotonic() - max(ends)

    def labelled(self) -> list[Job]:
        return [job for job in self._newest.values() if job.label]

    def close(self) -> None:
        self._closed = True
        self._let_linger(False)
        for lane in list(self._newest):
            self.drop(lane)

    def join(self, timeout: float) -> None:
        """Give stopped jobs a moment to tidy up. A compilation cannot be stopped, and is left behind."""
        deadline = time.monotonic() + timeout
        self._let_linger(False)
        for thread in list(self._threads.values()):
            thread.join(max(deadline - time.monotonic(), 0))
        self._let_linger(not self._closed)

    def post(self, job: Job, callback: Callable[..., None], *values: Any, last: bool = False) -> None:
        def deliver() -> None:
            if self._newest.get(job.lane) is job:
                if last:
                    self._ended[job.lane] = time.monotonic()
                    del self._newest[job.lane]
                callback(*values)

        if not self._closed:
            self._loop.call_soon_threadsafe(deliver)

    def _let_linger(self, may_linger: bool) -> None:
        with self._news:
            self._may_linger = may_linger
            self._news.notify_all()

    def _start(self, job: Job) -> None:
        if job.stop.is_set():
            return
        with self._news:
            self._waiting[job.lane] = job
            if job.lane in self._threads:
                self._news.notify_all()
                return
            # A daemon, so that quitting never waits for a compilation.
            thread = threading.Thread(target=self._serve, args=[job.lane], name=f"job {job.lane}", daemon=True)
            self._threads[job.lane] = thread
        thread.start()

    def _serve(self, lane: str) -> None:
        job = None
        while True:
            with self._news:
                if not (job and job.background):  # a thread cannot get its priority back
                    self._news.wait_for(lambda: lane in self._waiting or not self._may_linger, _LINGER_SECONDS)
                job = self._waiting.pop(lane, None)
                if job is None:
                    del self._threads[lane]
                    return
            if job.background:
                _yield_processor()
            try:
                job.stop.check()
                self.post(job, job.done, job.work(job), last=True)
            except Cancelled:
                self.post(job, job.cancelled, last=True)
            except Exception as error:
                self.post(job, job.failed, error, last=True)


def _yield_processor() -> None:
    """Lower the priority of this thread and those it starts. Only Linux keeps one for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, 0, os.getpriority(os.PRIO_PROCESS, os.getpid()) + 10)
