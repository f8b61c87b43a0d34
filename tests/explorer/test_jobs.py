import asyncio
import threading

import pytest

from chaosviewer.errors import Cancelled, ChaosViewerError
from chaosviewer.explorer.jobs import Jobs
from chaosviewer.explorer.live import Live


@pytest.fixture
def loop():
    loop = asyncio.new_event_loop()
    yield loop
    loop.close()


@pytest.fixture
def jobs(loop):
    reported = []
    jobs = Jobs(loop, reported.append)
    jobs.reported = reported
    yield jobs
    jobs.close()
    jobs.join(10)


def finish(loop, jobs):
    while True:
        jobs.join(10)
        loop.run_until_complete(asyncio.sleep(0.001))
        if not jobs.busy():
            return


def test_only_the_newest_request_is_delivered_and_those_between_never_run(loop, jobs):
    started, release, ran, seen = threading.Event(), threading.Event(), [], []

    def first(job):
        started.set()
        release.wait()
        job.emit("stale")
        ran.append(("first", job.stop.is_set()))

    jobs.submit("lane", first, seen.append, partial=seen.append)
    started.wait()
    for number in range(5):
        jobs.submit("lane", lambda _, number=number: ran.append(number) or number, seen.append)
    release.set()
    finish(loop, jobs)
    assert (ran, seen) == ([("first", True), 4], [4])


def test_a_result_that_is_already_on_its_way_is_dropped_too(loop, jobs):
    seen = []
    jobs.submit("lane", lambda _: "old", seen.append)
    jobs.join(10)
    jobs.submit("lane", lambda _: "new", seen.append, delay=0.01)
    finish(loop, jobs)
    assert seen == ["new"]


def test_an_error_is_reported_and_the_lane_goes_on(loop, jobs):
    seen = []
    jobs.submit("lane", lambda _: 1 / 0, seen.append)
    finish(loop, jobs)
    jobs.submit("lane", lambda _: 1, seen.append)
    finish(loop, jobs)
    assert seen == [1]
    assert [type(error) for error in jobs.reported] == [ZeroDivisionError]
    assert not [thread for thread in threading.enumerate() if thread.name == "job lane"]


def test_a_lane_keeps_its_thread_through_a_drag_unless_its_priority_was_lowered(loop, jobs):
    threads = []
    for background in (False, False, True, False):
        jobs.submit("lane", lambda _: threading.current_thread(), threads.append, background=background)
        while jobs.busy() or (background and threads[-1].is_alive()):
            loop.run_until_complete(asyncio.sleep(0.001))
    assert threads[0] is threads[1] is threads[2] is not threads[3]


def test_a_live_result_never_stands_beside_another_request(loop, jobs):
    pairs = []
    live = Live(jobs, "square", lambda x, _: x * x, lambda: pairs.append((live.request, live.result)))
    for number in (2, 3, 3, 4):
        live.want(number)
        finish(loop, jobs)
    assert pairs == [(2, None), (2, 4), (3, None), (3, 9), (4, None), (4, 16)]


def test_a_cancelled_or_failed_result_can_be_tried_again(loop, jobs):
    answers = [ChaosViewerError("no"), 5]

    def compute(request, job):
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    live = Live(jobs, "lane", compute, lambda: None)
    live.want("x", delay=60)
    jobs.cancel("lane")
    assert isinstance(live.error, Cancelled)
    for expected in (("no", None), ("None", 5)):
        live.retry()
        finish(loop, jobs)
        assert (str(live.error), live.result) == expected
