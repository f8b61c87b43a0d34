"""Spectra for a table of values, refined until they pass their checks. Spectra, sweeps and datasets all come here."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from chaosviewer.arrays import Booleans, Floats
from chaosviewer.dynamics.assess import Findings, assess
from chaosviewer.dynamics.closure import confirm
from chaosviewer.dynamics.engine import Runs, carry_out, pieces_of
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.estimate import Estimate, estimate
from chaosviewer.dynamics.planning import Request, first_tolerance, plan_runs, skip_ahead
from chaosviewer.dynamics.points import FINEST_TOLERANCE, check_size
from chaosviewer.dynamics.regime import Finding
from chaosviewer.systems.system import System
from chaosviewer.work import Progress, Stop, map_pieces

_TIGHTENING = 1 / 20
_STRETCH, _LONGEST_STRETCH = 4, 16

_NEEDS_ACCURACY = (Finding.SUM_MISMATCH, Finding.NO_ZERO, Finding.IMPRECISE, Finding.SETTLING, Finding.LOOSE_ZERO)
_NEEDS_TIME = (
    Finding.NO_ZERO,
    Finding.GROWING,
    Finding.DECAYING,
    Finding.SETTLING,
    Finding.TOO_SHORT,
    Finding.UNCLEAR,
    Finding.LOOSE_ZERO,
)


@dataclass(frozen=True)
class Measurements:
    """A line for each run. The exponents descend, and a forced flow's include the exact zero of its phase."""

    exponents: Floats
    errors: Floats
    is_zero: Booleans
    findings: Findings
    needed_tolerances: Floats
    transients: Floats
    end_times: Floats
    history: Floats  # the time, then each tangent's running exponent
    samples: Floats
    sample_intervals: Floats

    @property
    def regimes(self) -> Findings:
        return np.array([finding.regime for finding in self.findings], dtype=object)


def measure(
    system: System,
    values: Floats,
    request: Request,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    stop: Stop | None = None,
    on_start: Callable[[Runs], None] | None = None,
) -> Measurements:
    """Runs that fail a check are done again, with shorter steps or for longer, as far as the request leaves open."""
    size = len(system.variables)
    check_size(len(values) * (4 * size + 8 + request.samples * (size + 1.0)), "The result")
    tolerances, stretches = np.full(len(values), first_tolerance(request)), np.ones(len(values))
    pending, results, done = np.arange(len(values)), None, 0
    work = partial(_measure_piece, system, request, on_start)
    while len(pending):
        # The two kinds take different steps, and a run's result must not depend on its neighbours.
        is_coarse = tolerances[pending] >= first_tolerance(request)
        kinds = pending[is_coarse], pending[~is_coarse]
        pieces = [lines[piece] for lines in kinds for piece in pieces_of(len(lines), workers)]
        inputs = ((values[lines], tolerances[lines], stretches[lines]) for lines in pieces)
        again = []
        for piece, lines in zip(
            map_pieces(work, inputs, workers=workers, executor=executor, stop=stop), pieces, strict=True
        ):
            results = results or _room_for(len(values), piece)
            for field in fields(piece):
                getattr(results, field.name)[lines] = getattr(piece, field.name)
            finer, longer = _remedies(request, piece, tolerances[lines], stretches[lines])
            again.append(lines[(finer < tolerances[lines]) | (longer > stretches[lines])])
            tolerances[lines], stretches[lines] = finer, longer
            done += len(lines) - len(again[-1])
            if progress:
                progress(done, len(values))
        pending = np.concatenate(again)
    assert results is not None
    return results


def _room_for(count: int, like: Measurements) -> Measurements:
    return Measurements(*(np.empty((count, *part.shape[1:]), part.dtype) for part in vars(like).values()))


def _remedies(request: Request, piece: Measurements, tolerances: Floats, stretches: Floats) -> tuple[Floats, Floats]:
    finer, longer = tolerances, stretches
    if request.step is None and request.tolerance is None:
        is_coarse = np.array([finding in _NEEDS_ACCURACY for finding in piece.findings])
        finer = np.where(is_coarse, np.maximum(tolerances * _TIGHTENING, FINEST_TOLERANCE), tolerances)
        finer = np.minimum(finer, piece.needed_tolerances)
    if request.duration is None:
        is_short = np.array([finding in _NEEDS_TIME for finding in piece.findings])
        # Inaccuracy can look like drift, so the first remedy is shorter steps alone.
        is_short &= (finer == tolerances) | (tolerances < first_tolerance(request))
        longer = np.where(is_short, np.minimum(stretches * _STRETCH, _LONGEST_STRETCH), stretches)
    return finer, longer


def _measure_piece(
    system: System,
    request: Request,
    on_start: Callable[[Runs], None] | None,
    inputs: tuple[Floats, Floats, Floats],
    stop: Stop,
) -> Measurements:
    runs = plan_runs(system, request, *inputs, stop)
    skip_ahead(runs, stop)
    if on_start:
        on_start(runs)
    history = carry_out(runs, stop).records.history
    estimated = estimate(history)
    assessment = assess(runs, estimated, request.precision)
    confirm(runs, estimated, assessment, stop)
    exponents, errors, is_zero = assessment.exponents, assessment.errors, assessment.is_zero
    if system.is_forced and not system.model.is_map:
        zero = np.where(np.isnan(exponents[:, :1]), np.nan, 0.0)
        order = np.argsort(-np.hstack([zero, exponents]), axis=1, kind="stable")
        parts = ((zero, exponents), (zero, errors), (zero == 0, is_zero))
        exponents, errors, is_zero = (np.take_along_axis(np.hstack(part), order, axis=1) for part in parts)
    leading = slice(request.count and int(request.count))
    return Measurements(
        exponents=exponents[:, leading],
        errors=errors[:, leading],
        is_zero=is_zero[:, leading],
        findings=assessment.findings,
        needed_tolerances=assessment.needed_tolerance,
        transients=runs.plans[:, layout.TRANSIENT],
        end_times=runs.outcomes[:, layout.TIME],
        history=_running_exponents(estimated) if request.keeps_history else history[:, :0],
        samples=runs.records.samples,
        sample_intervals=runs.plans[:, layout.SAMPLE_INTERVAL],
    )


@np.errstate(all="ignore")
def _running_exponents(estimated: Estimate) -> Floats:
    """Each entry's time and the estimates up to it. They start afresh where a transient was left out."""
    times, growth = estimated.times, estimated.growth.transpose(0, 2, 1)
    first_entries, exponents, entries = estimated.first_entry, estimated.exponents, np.arange(1, times.shape[1])
    since = np.where(entries > first_entries[:, None], first_entries[:, None], 0)
    lines = np.arange(len(times))[:, None]
    running = (growth[:, 1:, 1:] - growth[lines, since, 1:]) / (times[:, 1:] - times[lines, since])[..., None]
    running = np.where(exponents[:, None] == -np.inf, -np.inf, running)
    order = np.argsort(-exponents, axis=1, kind="stable")[:, None]
    return np.concatenate([times[:, 1:, None], np.take_along_axis(running, order, axis=2)], axis=2)
