"""How long the real window keeps its user waiting. Run it twice: the figures are for warm caches.

It uses the display if there is one, and otherwise paints offscreen.
"""

import argparse
import asyncio
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import qasync
from PyQt6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer

from chaosviewer.gui.app import application, hosted, open_window
from chaosviewer.gui.window import MainWindow
from chaosviewer.systems.catalogue import catalogue_keys, load_system

PAPER = ("lorenz", "vibro-impact")


class Probe(QObject):
    """Notes when a condition first holds in a frame that has been painted and flushed, and how long the loop stalls."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self.window, self.is_painting = window, False
        self.beats: list[float] = []
        self.waiting: list[tuple[Callable[[], object], asyncio.Future[float]]] = []
        self.timer = QTimer()
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(lambda: self.beats.append(time.time()))
        self.timer.start(4)
        view = window.tabs.explore.motion
        self.drawn: dict[QObject, Any] = {
            plot.viewport(): None for plot in (view.series, view.portrait, view.recurrence)
        }
        for widget in (window, *self.drawn):
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and watched in self.drawn:
            shown = self.window.tabs.explore.motion.shown
            self.drawn[watched] = shown and shown.request.system
        if event.type() != QEvent.Type.UpdateRequest or watched is not self.window or self.is_painting:
            return False
        self.is_painting = True
        QCoreApplication.sendEvent(watched, event)  # like the event loop, this lets go of the GIL
        self.is_painting = False
        for condition, future in self.waiting:
            if condition():
                future.set_result(time.time())
        self.waiting = [entry for entry in self.waiting if not entry[1].done()]
        return True

    def shows_newest(self) -> bool:
        return all(system == self.window.context.state.system for system in self.drawn.values())

    def painted(self, condition: Callable[[], object]) -> "asyncio.Future[float]":
        future = asyncio.get_running_loop().create_future()
        self.waiting.append((condition, future))
        return future

    def longest_stall(self) -> float:
        beats, self.beats = self.beats, []
        return max((later - earlier for earlier, later in pairwise(beats)), default=0)


async def until(condition: Callable[[], object]) -> float:
    while not condition():
        await asyncio.sleep(0.005)
    return time.time()


def spread(seconds: list[float]) -> str:
    high = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    return f"median {1000 * statistics.median(seconds):.0f} ms, 95th percentile {1000 * high:.0f} ms"


async def drag(probe: Probe, key: str, moves: int, *, verdicts: bool = False, during: str = "a sweep") -> None:
    """Step the first slider across its range, with sweeps running throughout."""
    window = probe.window
    explore, context = window.tabs.explore, window.context
    session = explore.session
    context.open_in_explore(load_system(key))
    await until(lambda: session.spectrum.result and session.verdict.result and session.curve.result)
    slider = explore.controls.sliders[context.state.swept].slider
    repaints, answers = [], []
    probe.longest_stall()
    for move in range(moves):
        if not (session.curve.pending or session.diagram.pending):  # a start that no sweep has been made from
            name, value = next(iter(context.state.system.initial.items()))
            context.set_state(context.state.with_values(**{name: value + 1e-6}))
            await until(lambda: session.curve.result)
        began = time.time()
        slider.setValue(round(slider.maximum() * ((move * 0.618034 + 0.1) % 1)))
        drawn = probe.painted(probe.shows_newest)
        judged = probe.painted(lambda: session.spectrum.result and not session.verdict.pending) if verdicts else None
        repaints.append(await drawn - began)
        if judged:
            answers.append(await judged - began)
        await asyncio.sleep(0.016)
    print(f"{key}: slider to repaint, during {during}: {spread(repaints)}")
    if verdicts:
        print(f"{key}: slider to both verdicts, during a sweep: {spread(answers)}")
        print(f"{key}: longest stall of the event loop: {1000 * probe.longest_stall():.0f} ms")


async def drag_while_training(probe: Probe) -> None:
    window = probe.window
    window.tabs.with_tab("Train")
    await until(lambda: "Train" in window.tabs.built)
    tab, statuses = window.tabs.built["Train"], []
    with tempfile.TemporaryDirectory() as folder:
        tab.form.count.setValue(100)
        tab.generate(tab.form.design(), Path(folder))
        await until(lambda: tab.images)
        tab.trainer.epochs.setValue(tab.trainer.epochs.maximum())
        tab.trainer.advanced.connect(statuses.append)
        tab.trainer.go.click()
        await until(lambda: statuses)
        await drag(probe, "lorenz", 40, during="a sweep and training")
        if not tab.trainer.running:
            raise RuntimeError("Training ended before the slider had been timed.")
        window.context.jobs.drop("training")
        tab.trainer.worker.close()


async def pan(probe: Probe) -> None:
    sweeps, context = probe.window.tabs.explore.sweeps, probe.window.context
    context.open_in_explore(load_system("lorenz"))
    await until(lambda: not context.jobs.busy())
    frames, began = 100, time.time()
    for frame in range(frames):
        sweeps.diagram.view.translateBy(x=0.5 if frame < frames / 2 else -0.5)
        sweeps.diagram.view.moved.emit()
        await probe.painted(lambda: True)
    print(f"panning the bifurcation diagram: {frames / (time.time() - began):.0f} frames a second")


async def measure(window: MainWindow, options: argparse.Namespace) -> None:
    launched, catalogue = options.launched, options.catalogue
    probe, session = Probe(window), window.tabs.explore.session
    try:
        up = await probe.painted(lambda: True)
        print(f"launch to window: {up - launched:.2f} s")
        moving = await until(lambda: session.motion.result)
        print(f"launch to first motion: {moving - launched:.2f} s")
        whole = await until(lambda: session.curve.result and not session.curve.pending)
        points = len(session.curve.result.values)
        print(f"first {points}-point exponent curve: {whole - up:.2f} s after the window opens")
        print(f"launch to first CNN verdict: {await until(lambda: session.verdict.result) - launched:.2f} s")
        print(f"longest stall of the event loop while loading: {1000 * probe.longest_stall():.0f} ms")
        if options.cold:
            return
        for key in catalogue_keys() if catalogue else PAPER:
            await drag(probe, key, 20 if catalogue else 60, verdicts=not catalogue)
        if not catalogue:
            await pan(probe)
            await drag_while_training(probe)
    finally:
        window.may_ask = False
        window.close()


def time_interrupt(environment: dict[str, str], after: float) -> float:
    with subprocess.Popen([sys.executable, "-m", "chaosviewer", "lorenz-96"], env=environment) as program:
        time.sleep(after)
        began = time.time()
        program.send_signal(signal.SIGINT)
        if program.wait():
            raise RuntimeError(f"Ctrl-C ended the window with status {program.returncode}.")
        return time.time() - began


def launch(options: argparse.Namespace) -> None:
    """Measure in a new interpreter, so that its own start is counted."""
    with tempfile.TemporaryDirectory() as settings, tempfile.TemporaryDirectory() as empty:
        has_display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        warm = (
            os.environ | {"CHAOSVIEWER_SETTINGS": settings} | ({} if has_display else {"QT_QPA_PLATFORM": "offscreen"})
        )
        cold = warm | {"CHAOSVIEWER_CACHE": empty}
        if os.name == "posix" and not options.catalogue:
            doing, environment = ("compiling", cold) if options.cold else ("sweeping", warm)
            print(f"Ctrl-C to exit, while {doing}: {time_interrupt(environment, 2.5):.2f} s", flush=True)
        command = [sys.executable, "-m", "benchmarks.window", *sys.argv[1:], "--launched", str(time.time())]
        subprocess.run(command, env=cold if options.cold else warm, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--catalogue", action="store_true", help="time the slider on every built-in system")
    parser.add_argument("--cold", action="store_true", help="time a first launch, with nothing compiled yet")
    parser.add_argument("--launched", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.launched is None:
        launch(options)
        return
    loop = qasync.QEventLoop(application())
    window = open_window(loop, load_system("lorenz"))
    window.resize(1366, 700)
    with hosted(window):
        task = loop.create_task(measure(window, options))
        loop.run_forever()
    task.result()


if __name__ == "__main__":
    main()
