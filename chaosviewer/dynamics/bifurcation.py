"""Bifurcation diagrams: the points of a section at each value of a parameter."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from chaosviewer.arrays import Floats, Integers
from chaosviewer.dynamics.engine import Job, Runs, carry_out, pieces_of
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.marking import forcing_periods, with_section
from chaosviewer.dynamics.periods import find_periods, sample_swing, swings
from chaosviewer.dynamics.points import check_positive, check_size, columns_of, value_table
from chaosviewer.dynamics.sections import Section, SectionKind, default_section
from chaosviewer.dynamics.timescale import plans_for, time_scale
from chaosviewer.errors import ChaosViewerError
from chaosviewer.systems.system import System, require_known
from chaosviewer.work import Progress, Stop, map_pieces

_TOLERANCE = 1e-7
_TRANSIENT_CYCLES = 300
_CONTINUED_TRANSIENT_CYCLES = 60
_CYCLES_PER_POINT = 4  # before a section that is seldom met is left short
# Carrying a state over exactly would keep it on an equilibrium or a symmetric orbit that has lost its stability.
_NUDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Bifurcation:
    """`samples` has a line for each of `values`, padded with NaN. `periods` counts section points; 0 is no repeat.

    `ends` holds each run's last state at phase 0 of any forcing, so that it can serve as a start.
    """

    name: str
    variable: str
    values: Floats
    samples: Floats
    periods: Integers
    ends: Floats


def bifurcation(
    system: System,
    name: str,
    values: ArrayLike,
    *,
    variable: str | None = None,
    section: Section | None = None,
    continuation: Literal["up", "down"] | None = None,
    points: int = 200,
    workers: int | None = None,
    progress: Progress | None = None,
    stop: Stop | None = None,
) -> Bifurcation:
    """`variable` on `section` for each value of `name`.

    Each run begins at the system's start or, with `continuation`, where the run at the value before it ended.
    """
    columns = columns_of(system, {name: values})
    table, variable = value_table(system, columns), variable or system.variables[0]
    require_known([variable], system.variables, "variable", system.name)
    check_positive(points=points)
    check_size(len(table) * points, "This diagram")
    if continuation not in (None, "up", "down"):
        raise ChaosViewerError(f"continuation is 'up', 'down' or None, not {continuation!r}.")
    if continuation and name in system.variables:
        raise ChaosViewerError(f"Continuation sets each start itself, so it cannot vary the start value {name}.")
    order = np.argsort(-columns[name] if continuation == "down" else columns[name], kind="stable")
    pieces = [order[piece] for piece in pieces_of(len(order), workers)]
    carried: list[Floats] | None = [] if continuation else None
    work = partial(_columns, system, section or default_section(system, variable), variable, int(points), carried)
    inputs, workers = (table[lines] for lines in pieces), 1 if continuation else workers
    samples, periods, done = np.empty((len(table), int(points))), np.empty(len(table), np.int64), 0
    ends = np.empty((len(table), len(system.variables)))
    for result, lines in zip(map_pieces(work, inputs, workers=workers, stop=stop), pieces, strict=True):
        samples[lines], periods[lines], ends[lines] = result
        done += len(lines)
        if progress:
            progress(done, len(table))
    return Bifurcation(name, variable, columns[name], samples, periods, ends)


def _columns(
    system: System,
    section: Section,
    variable: str,
    points: int,
    carried: list[Floats] | None,
    values: Floats,
    stop: Stop,
) -> tuple[Floats, Integers, Floats]:
    scale, plans, is_map = time_scale(system, values, stop), plans_for(system, values, _TOLERANCE), system.model.is_map
    settled = scale.span(_TRANSIENT_CYCLES)
    if carried is not None:
        _continue(system, plans, scale.span(_CONTINUED_TRANSIENT_CYCLES), carried, stop)
    plans[:, layout.TRANSIENT] = plans[:, layout.SAMPLE_START] = settled
    if is_map:
        plans[:, layout.END], plans[:, layout.SAMPLE_INTERVAL] = settled + points + 1, 1
        job = Job(samples=points)
    else:
        span = scale.span(points)
        job = Job(marks=points, stop_when_marked=True, samples=sample_swing(plans, span / _CYCLES_PER_POINT))
        job = with_section(job, system, section, plans)
        if section.kind == SectionKind.STROBE:
            span = np.maximum(span, points * np.nan_to_num(plans[:, layout.SECTION_LEVEL], posinf=0.0))
        plans[:, layout.END] = settled + _CYCLES_PER_POINT * span
    plans[:, layout.STEP_LIMIT] = scale.step_limit(plans[:, layout.END])
    runs = carry_out(Runs(system, job, plans), stop)
    found = (runs.records.samples if is_map else runs.records.marks)[:, :, :-1]
    is_finished = runs.outcomes[:, layout.STATUS] == layout.FINISHED
    found[~is_finished] = np.nan
    index = system.variables.index(variable)
    if section.kind == SectionKind.PEAKS:  # an equilibrium has no peaks, but belongs in the diagram
        is_still = is_finished & np.isnan(found[:, 0, 0])
        found[is_still, 0] = runs.final_states[is_still]
    # An angle that turns for ever never repeats, so only the variables that stay bounded are compared.
    sizes = swings(runs)
    drift = np.abs(runs.final_states - found[:, 0])
    periods = find_periods(found, np.where(drift > 2 * sizes + 1e-300, np.inf, sizes))
    last = runs.sequels()
    last[:, layout.END] = _whole_periods(system, last, last[:, layout.START] * is_finished)
    ends = carry_out(Runs(system, Job(), last), stop).final_states
    return found[:, :, index], periods, np.where(is_finished[:, None], ends, np.nan)


def _whole_periods(system: System, plans: Floats, times: Floats) -> Floats:
    """The times, put off until the forcing is at phase 0."""
    if not system.model.frequencies or system.model.is_map:
        return times
    periods = forcing_periods(system, plans[:, layout.PLAN_ROWS :])
    return np.where(np.isfinite(periods), np.ceil(times / periods) * np.nan_to_num(periods, posinf=0.0), times)


def _continue(system: System, plans: Floats, spans: Floats, carried: list[Floats], stop: Stop) -> None:
    """Set each plan's start by following the attractor, briefly at each value. The long runs can then share lanes."""
    size = len(system.variables)
    for plan, span in zip(plans, _whole_periods(system, plans, spans), strict=True):
        for start in (*carried, plan[-size:].copy()):  # start afresh if a wall has moved past the carried state
            plan[-size:], plan[layout.END] = start, span
            runs = carry_out(Runs(system, Job(), plan[None]), stop)
            if runs.outcomes[0, layout.STATUS] == layout.FINISHED:
                plan[-size:] = runs.final_states[0]
                nudge = 0.0 if system.model.surfaces else _NUDGE * (np.abs(plan[-size:]) + np.abs(start))
                carried[:] = [plan[-size:] - nudge * np.cos(np.arange(size))]
                break
