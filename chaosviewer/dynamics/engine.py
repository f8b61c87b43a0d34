"""The one door from Python to the integrator."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from chaosviewer.arrays import Floats
from chaosviewer.dynamics.codegen.routine import has_quick_step, routine_for
from chaosviewer.dynamics.codegen.tableaux import tableau_for
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.driver import integrate
from chaosviewer.dynamics.kernels.pack import Records, Settings, rows_needed
from chaosviewer.systems.system import System
from chaosviewer.work import Stop, available_cores

NO_LIMIT = 1e300
MAX_STEPS = 100_000_000
FINEST_QUICK_TOLERANCE = 3e-6
_MOST_BATCHES_IN_A_PIECE = 8
_FEW_RUNS = 2


@dataclass(frozen=True)
class Job:
    """What to compute and record for each run. The last four are the room for each kind of record."""

    tangents: int = 0
    is_fixed_step: bool = False
    is_pilot: bool = False
    is_coarse: bool = False  # the quick step is good enough
    steps_per_tick: int | None = None
    section: int = layout.NO_SECTION
    section_variable: int = 0
    stop_when_marked: bool = False
    history: int = 0
    samples: int = 0
    marks: int = 0
    impacts: int = 0


@dataclass(frozen=True)
class Runs:
    """A plan and an outcome for each run, with the columns that `layout` names."""

    system: System
    job: Job
    plans: Floats
    outcomes: Floats = field(init=False)
    records: Records = field(init=False)

    def __post_init__(self) -> None:
        count, size, job = len(self.plans), len(self.system.variables), self.job
        shapes = [
            (job.history, layout.HISTORY_ROWS + 2 * job.tangents),
            (job.samples, size + 1),
            (job.marks, size + 1),
            (job.impacts, 1),
        ]
        object.__setattr__(self, "outcomes", np.zeros((count, layout.OUTCOME_ROWS + size)))
        object.__setattr__(self, "records", Records(*(np.full((count, *shape), np.nan) for shape in shapes)))

    @property
    def final_states(self) -> Floats:
        return self.outcomes[:, layout.OUTCOME_ROWS :]

    @property
    def elapsed(self) -> Floats:
        return np.asarray(self.outcomes[:, layout.TIME] - self.plans[:, layout.START])

    def sequels(self) -> Floats:
        """Plans that start where and when these runs ended."""
        plans = self.plans.copy()
        plans[:, layout.START] = plans[:, layout.TRANSIENT] = plans[:, layout.SAMPLE_START] = self.outcomes[
            :, layout.TIME
        ]
        plans[:, -len(self.system.variables) :] = self.final_states
        return plans


def new_plans(values: Floats, *, tolerance: Floats | float, max_step: Floats | float = NO_LIMIT) -> Floats:
    """Plans, still without times, for lines of parameters and start values."""
    plans = np.zeros((len(values), layout.PLAN_ROWS + values.shape[1]))
    plans[:, layout.PLAN_ROWS :] = values
    plans[:, layout.TOLERANCE], plans[:, layout.MAX_STEP] = tolerance, max_step
    plans[:, layout.STEP_LIMIT] = MAX_STEPS
    return plans


def carry_out(runs: Runs, stop: Stop) -> Runs:
    """Fill in the outcomes and the records. The GIL is free meanwhile."""
    model, job = runs.system.model, runs.job
    is_quick = job.is_coarse and has_quick_step(model) and job.tangents == len(model.state)
    # A few runs are faster one after another than in a pack, and give the same bits.
    is_alone = not is_quick and len(runs.plans) <= _FEW_RUNS
    routine, tableau = routine_for(model, is_alone), tableau_for(model)
    settings = Settings(
        lanes=tuple(range(1 if is_alone else layout.LANES)),
        routine=routine.function.address,
        step_job=layout.QUICK_STEP if is_quick else layout.STEP,
        variables=len(model.state),
        parameters=len(model.parameters),
        tangents=job.tangents,
        is_map=model.is_map,
        is_fixed_step=job.is_fixed_step,
        is_pilot=job.is_pilot,
        steps_per_tick=1 if model.is_map else job.steps_per_tick or tableau.steps_per_tick,
        section=job.section,
        section_variable=job.section_variable,
        stop_when_marked=job.stop_when_marked,
        steering=tableau.steering,
    )
    packs = 1 if is_alone else layout.PACKS
    memory = aligned_rows(packs * rows_needed(settings, len(model.surfaces))).reshape(packs, -1)
    plans = runs.plans.copy()
    plans[:, layout.TOLERANCE] *= tableau.slack
    integrate(
        settings, routine.surfaces, _basis(len(model.state)), plans, runs.outcomes, runs.records, memory, stop.flag
    )
    stop.check()
    return runs


def pieces_of(count: int, workers: int | None) -> list[slice]:
    """Whole batches: enough to keep the threads evenly busy, and few enough to keep Python out of their way."""
    batches = count // (layout.BATCH * max(8 * ((workers or available_cores()) - 1), 1))
    size = layout.BATCH * min(max(batches, 1), _MOST_BATCHES_IN_A_PIECE)
    return [slice(start, start + size) for start in range(0, count, size)]


def compile_for_packs(system: System, stop: Stop) -> None:
    """Carry out a pack of runs that last no time."""
    carry_out(Runs(system, Job(), new_plans(np.zeros((layout.LANES, len(system.values))), tolerance=1.0)), stop)


def aligned_rows(count: int) -> Floats:
    buffer = np.empty((count + 1) * layout.LANES)
    start = -buffer.ctypes.data // buffer.itemsize % layout.LANES
    return buffer[start : start + count * layout.LANES]


@cache
def _basis(size: int) -> Floats:
    """Orthonormal vectors in general position: an axis could lie in a subspace that the motion never leaves."""
    scattered = np.sin(np.arange(1.0, size * size + 1) ** 2).reshape(size, size)
    return np.ascontiguousarray(np.linalg.qr(scattered)[0].T)
