"""From what a caller asks for to runs for the engine: lengths, tolerances and steps."""

import math
from dataclasses import dataclass, replace

import numpy as np

from chaosviewer.arrays import Floats
from chaosviewer.dynamics.codegen.tableaux import tableau_for
from chaosviewer.dynamics.engine import FINEST_QUICK_TOLERANCE, Job, Runs, carry_out
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.estimate import ENTRIES, FEWEST_ENTRIES
from chaosviewer.dynamics.points import check_positive, check_tolerance
from chaosviewer.dynamics.timescale import plans_for, time_scale
from chaosviewer.errors import ChaosViewerError
from chaosviewer.systems.expressions import ordered
from chaosviewer.systems.model import Model
from chaosviewer.systems.system import System
from chaosviewer.work import Stop

TOLERANCE = 1e-4
_TRANSIENT_SHARE = 0.2
_SKIPPED_SHARE = 0.7
_USUAL_COST = 1500  # operations for the tangents in a stage
_SHORT_RUN, _SHORTEST_RUN = 1000, 200  # cycles


@dataclass(frozen=True)
class Request:
    """What the caller asked for. None leaves the choice to the engine."""

    cycles: float
    duration: float | None = None
    transient: float | None = None
    count: int | None = None
    step: float | None = None
    qr_interval: float | None = None
    tolerance: float | None = None
    precision: float = 0.2
    may_be_coarse: bool = True  # on the first pass, which may then take the quick step
    keeps_history: bool = False
    samples: int = 0
    samples_per_cycle: float = 25
    sample_interval: float | None = None

    def __post_init__(self) -> None:
        names = (
            "cycles",
            "duration",
            "count",
            "step",
            "qr_interval",
            "samples_per_cycle",
            "sample_interval",
        )
        check_positive(**{name: getattr(self, name) for name in names})
        check_positive(transient=self.transient, samples=self.samples, allow_zero=True)
        if self.count is not None and self.count != int(self.count):
            raise ChaosViewerError(f"count must be a whole number, not {self.count}.")
        check_tolerance(self.tolerance)


def first_tolerance(request: Request) -> float:
    """A longer run has a smaller statistical error, so it needs a smaller integration error to match."""
    cycles = _SHORT_RUN if request.duration else max(request.cycles, _SHORT_RUN)
    return request.tolerance or max(TOLERANCE * _SHORT_RUN / cycles, TOLERANCE / 30)


def plan_runs(
    system: System, request: Request, values: Floats, tolerances: Floats, stretches: Floats, stop: Stop
) -> Runs:
    model, plans = system.model, plans_for(system, values, tolerances)
    durations, intervals = np.full(len(values), request.duration or 0.0), request.sample_interval or 1.0
    if request.duration is None or (request.samples and request.sample_interval is None):
        scale = time_scale(system, values, stop)
        if request.duration is None:
            cycles = _affordable_cycles(model, request, tolerances)
            durations = stretches * scale.span(cycles)
            plans[:, layout.STEP_LIMIT] = scale.step_limit(durations + (request.transient or 0))
        if request.sample_interval is None and not model.is_map:
            intervals = scale.cycle / request.samples_per_cycle  # type: ignore[assignment]
    durations = np.maximum(durations, request.samples * intervals)
    transients = _TRANSIENT_SHARE * durations if request.transient is None else np.full(len(values), request.transient)
    if model.is_map:
        durations, transients = np.ceil(durations), np.ceil(transients)
    plans[:, layout.TRANSIENT], plans[:, layout.END] = transients, transients + durations
    plans[:, layout.SAMPLE_INTERVAL] = intervals
    plans[:, layout.SAMPLE_START] = plans[:, layout.END] - request.samples * intervals

    # Periodic and quasi-periodic flows differ only in the second exponent.
    fewest = 1 if model.is_map or model.is_forced else 2
    tangents = min(max(int(request.count or len(model.state)), fewest), len(model.state))
    is_coarse = request.may_be_coarse and tolerances.min() >= max(first_tolerance(request), FINEST_QUICK_TOLERANCE)
    job = Job(tangents=tangents, is_coarse=is_coarse and not request.step, history=ENTRIES, samples=request.samples)
    if model.is_map:
        if request.step or request.qr_interval:
            raise ChaosViewerError("A map takes no step and no qr_interval.")
        return Runs(system, replace(job, history=_entries(request, 1)), plans)
    usual_steps = tableau_for(model).steps_per_tick
    if request.step:
        plans[:, layout.MAX_STEP] = request.step
        steps = max(round(request.qr_interval / request.step), 1) if request.qr_interval else usual_steps
        job = replace(
            job, is_fixed_step=True, steps_per_tick=steps, history=_entries(request, (steps + 1) * request.step)
        )
    elif request.qr_interval:
        plans[:, layout.MAX_STEP] = np.minimum(plans[:, layout.MAX_STEP], request.qr_interval / usual_steps)
    return Runs(system, job, plans)


def _affordable_cycles(model: Model, request: Request, tolerances: Floats) -> Floats:
    """Large systems and refined runs cost more for each cycle, and get fewer."""
    size = len(model.state)
    cost = max(size * (len(ordered(model.field)) + size * size / 8) / _USUAL_COST, 1)
    refined = request.cycles * (tolerances / first_tolerance(request)) ** 0.25
    return np.maximum(np.maximum(refined, min(request.cycles, _SHORT_RUN)) / cost, min(request.cycles, _SHORTEST_RUN))


def skip_ahead(runs: Runs, stop: Stop) -> None:
    """Move the plans' starts through most of the transient without tangents, which need only its end to align."""
    if runs.system.model.surfaces or runs.system.model.is_map or runs.job.is_fixed_step:
        return
    plans = runs.plans.copy()
    plans[:, layout.END] = _SKIPPED_SHARE * plans[:, layout.TRANSIENT]
    early = carry_out(Runs(runs.system, Job(), plans), stop)
    is_through = early.outcomes[:, layout.STATUS] == layout.FINISHED
    runs.plans[is_through, layout.START] = early.outcomes[is_through, layout.TIME]
    runs.plans[is_through, -len(runs.system.variables) :] = early.final_states[is_through]


def _entries(request: Request, tick: float) -> int:
    """How many history entries fit, where the ticks are a fixed time apart."""
    ticks = (request.duration or math.inf) / tick
    if ticks < FEWEST_ENTRIES:
        raise ChaosViewerError(f"The duration must be at least {FEWEST_ENTRIES * tick:g} here.")
    return 2 ** int(math.log2(min(ticks, ENTRIES)))
