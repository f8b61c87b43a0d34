"""The Lyapunov spectrum of one system."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from chaosviewer.arrays import Floats
from chaosviewer.dynamics.engine import Runs
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.measure import measure
from chaosviewer.dynamics.planning import Request
from chaosviewer.dynamics.points import value_table
from chaosviewer.dynamics.regime import Finding, Regime
from chaosviewer.errors import ChaosViewerError
from chaosviewer.systems.system import System
from chaosviewer.work import Progress, Stop


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Exponents in descending order, base e, per time unit (a map: per iteration), each with its standard error.

    `forcing_index` marks the exact zero of a forced flow's phase. A collapsed direction has exponent -inf, and a run
    that ended early has NaN throughout. `history` holds the estimates as they stood at `history_times`.
    """

    exponents: Floats
    errors: Floats
    regime: Regime
    reason: str
    signs: str
    forcing_index: int | None
    kaplan_yorke: float | None
    duration: float
    transient: float
    diverged_at: float | None
    history_times: Floats = field(repr=False)
    history: Floats = field(repr=False)


def lyapunov_spectrum(
    system: System,
    duration: float | None = None,
    transient: float | None = None,
    *,
    cycles: float = 16_000,
    count: int | None = None,
    step: float | None = None,
    qr_interval: float | None = None,
    tolerance: float | None = None,
    progress: Progress | None = None,
    stop: Stop | None = None,
) -> Spectrum:
    """Wolf's QR method on the variational equation, with Müller's correction at impacts and switches.

    Without a `duration` the run lasts `cycles` of the system's own cycles, and longer if it is then undecided.
    `count` keeps only the leading exponents. `step`, `qr_interval` and `tolerance` are chosen unless given.
    """
    request = Request(
        cycles,
        duration,
        transient,
        count,
        step,
        qr_interval,
        tolerance,
        precision=0.002,
        may_be_coarse=False,
        keeps_history=True,
    )
    started: list[Runs] = []
    with _reporting(started, progress):
        result = measure(system, value_table(system), request, workers=1, stop=stop, on_start=started.append)
    finding, exponents, errors, is_zero = result.findings[0], result.exponents[0], result.errors[0], result.is_zero[0]
    if finding is Finding.BEYOND_WALL:
        raise ChaosViewerError(finding.text)
    end, settled = float(result.end_times[0]), float(result.transients[0])
    history = result.history[0][np.isfinite(result.history[0, :, 0])]
    running, forcing_index = history[:, 1:], None
    has_phase = system.is_forced and not system.model.is_map
    if has_phase:
        index = int((exponents > 0).sum())
        running = np.insert(running, index, 0.0, axis=1)
        forcing_index = index if index < len(exponents) and exponents[index] == 0 else None
    signs = ["0" if zero else "+" if value > 0 else "−" for value, zero in zip(exponents, is_zero, strict=True)]
    is_complete = len(exponents) == len(system.variables) + has_phase
    return Spectrum(
        exponents=exponents,
        errors=errors,
        regime=finding.regime,
        reason=finding.text.format(time=end),
        signs="" if np.isnan(exponents).any() else f"({', '.join(signs)})",
        forcing_index=forcing_index,
        kaplan_yorke=kaplan_yorke(np.where(is_zero, 0.0, exponents), is_complete),
        duration=max(end - settled, 0.0),
        transient=settled,
        diverged_at=end if finding.regime == Regime.DIVERGED else None,
        history_times=history[:, 0],
        history=running[:, : len(exponents)],
    )


def kaplan_yorke(exponents: Floats, is_complete: bool) -> float | None:
    """The dimension at which a volume neither grows nor shrinks, or None if the exponents do not reach it."""
    sums = np.concatenate([[0.0], np.cumsum(exponents)])
    whole = int((sums[1:] >= 0).sum())
    if np.isnan(sums).any() or (whole == len(exponents) and not is_complete):
        return None
    return float(whole if whole == len(exponents) else whole - sums[whole] / exponents[whole])


@contextmanager
def _reporting(started: list[Runs], progress: Progress | None) -> Iterator[None]:
    """Report, in percent, the time that the integrator has reached."""
    if progress is None:
        yield
        return
    finished = threading.Event()

    def report() -> None:
        while not finished.wait(0.1):
            for runs in started[-1:]:
                progress(int(100 * runs.outcomes[0, layout.TIME] / runs.plans[0, layout.END]), 100)

    reporter = threading.Thread(target=report, name="chaosviewer-progress")
    reporter.start()
    try:
        yield
    finally:
        finished.set()
        reporter.join()
    progress(100, 100)
