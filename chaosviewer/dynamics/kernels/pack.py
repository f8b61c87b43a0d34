"""The working memory of one pack of runs, and the calls to its system's routine."""

from typing import NamedTuple

from chaosviewer.arrays import Floats, Integers
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.lanes import Mask, Rows, bits, call_routine, rows_of, skip
from chaosviewer.dynamics.kernels.layout import CONTEXT_ROWS, OUTCOME_ROWS, PLAN_ROWS, STATUS, SURFACE_ROWS
from chaosviewer.jit import inlined

# Each lane's own numbers. They follow the outcome's rows in `Pack.run`.
(
    WANTED_STEP,  # what accuracy allows
    LAST_OVERSHOOT,
    CUT_STEP,  # how far away the next surface is
    LONGEST_STEP,
    LAST_TICK,
    STALLED_TICKS,
    LAST_EVENT,
    PACE_TIME,  # the time when the step count was last a power of two
    BLOCK,
    SIZE_LIMIT,
    LAST_SPEED,
    SPEED_TREND,
    SPEED_TURNS,
    AHEAD,  # positive while the section is still to come
    SCRATCH,
    RUN_ROWS,
) = range(OUTCOME_ROWS, OUTCOME_ROWS + 16)

# For each variable: its recent and its largest change in a step, the slowest speed that rounding lets us follow
# within the tolerance, its direction, and how often that has turned.
RECENT, PEAK, SLOWEST, DIRECTION, TURNS, MOTION_ROWS = range(6)


class Steering(NamedTuple):
    """Gustafsson's PI control of the step. Each number is a share of the step's overshoot, or a size of it."""

    pull: float  # towards the aim
    damping: float  # against a rise since the last step, which foretells a harder stretch
    patience: float  # a step that is shorter than this allows grows at once


class Settings(NamedTuple):
    """What all the runs of one call share."""

    lanes: tuple[int, ...]  # their numbers
    routine: int
    step_job: int
    variables: int
    parameters: int
    tangents: int
    is_map: bool
    is_fixed_step: bool
    is_pilot: bool
    steps_per_tick: int
    section: int
    section_variable: int
    stop_when_marked: bool
    steering: Steering


class Records(NamedTuple):
    """What the runs write, with the run first. An array with no room switches its recording off."""

    history: Floats
    samples: Floats
    marks: Floats
    impact_times: Floats


class Pack(NamedTuple):
    routine: int
    variables: int
    tangents: int
    rows: int  # in a block
    surface_count: int
    live: int  # a bit for each lane that is still running; the routine skips the parts that have none
    state: Rows
    trial: Rows
    slopes: Rows
    spare: Rows
    basis: Rows  # the first tangents
    growth: Rows  # each tangent's log growth, then its collapses
    sums: Rows  # the history entry being gathered
    motion: Rows
    run: Rows
    plan: Rows
    context: Rows
    parameters: Rows
    errors: Rows
    tangent_results: Rows


def rows_needed(settings: Settings, surface_count: int) -> int:
    """At least as many rows as `lay_out` uses."""
    size, tangents = settings.variables, settings.tangents
    blocks = 5 * (size + 1 + size * tangents)
    context = CONTEXT_ROWS + SURFACE_ROWS * surface_count + settings.parameters + size + 1 + tangents
    return blocks + 4 * tangents + layout.HISTORY_ROWS + MOTION_ROWS * size + RUN_ROWS + PLAN_ROWS + context


@inlined
def lay_out(memory: Floats, settings: Settings, surfaces: Integers) -> Pack:
    size, tangents = settings.variables, settings.tangents
    rows = size + 1 + size * tangents
    state = rows_of(memory, settings.lanes)
    trial = skip(state, rows)
    slopes = skip(trial, rows)
    spare = skip(slopes, rows)
    basis = skip(spare, rows)
    growth = skip(basis, rows)
    sums = skip(growth, 2 * tangents)
    motion = skip(sums, layout.HISTORY_ROWS + 2 * tangents)
    run = skip(motion, MOTION_ROWS * size)
    plan = skip(run, RUN_ROWS)
    context = skip(plan, PLAN_ROWS)
    parameters = skip(context, CONTEXT_ROWS + SURFACE_ROWS * len(surfaces))
    errors = skip(parameters, settings.parameters)
    shape = (settings.routine, size, tangents, rows, len(surfaces), bits(run[STATUS] == layout.RUNNING))
    blocks = (state, trial, slopes, spare, basis)
    return Pack(*shape, *blocks, growth, sums, motion, run, plan, context, parameters, errors, skip(errors, size + 1))


@inlined
def running(pack: Pack) -> Mask:
    return pack.run[STATUS] == layout.RUNNING


@inlined
def surface_rows(pack: Pack, index: int) -> Rows:
    return skip(pack.context, CONTEXT_ROWS + SURFACE_ROWS * index)


@inlined
def tangent_rows(pack: Pack, block: Rows, index: int) -> Rows:
    return skip(block, pack.variables + 1 + pack.variables * index)


@inlined
def perform(pack: Pack, job: int, tangents: int, source: Rows, target: Rows) -> None:
    """Call the routine at the time in the context's CLOCK."""
    call_routine(pack.routine, job, pack.live, tangents, source, target, pack.context)
