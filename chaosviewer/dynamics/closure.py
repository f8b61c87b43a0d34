"""Findings that the exponents alone cannot settle, checked by whether the orbit closes."""

from functools import lru_cache

import numpy as np

from chaosviewer.arrays import Booleans, Floats
from chaosviewer.dynamics.assess import Assessment
from chaosviewer.dynamics.codegen.program import with_divergence
from chaosviewer.dynamics.engine import Job, Runs, carry_out
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.estimate import Estimate
from chaosviewer.dynamics.marking import forcing_periods, with_section
from chaosviewer.dynamics.periods import LONGEST_PERIOD, find_periods, sample_swing, swings
from chaosviewer.dynamics.regime import Finding
from chaosviewer.dynamics.sections import Section, SectionKind
from chaosviewer.systems.expressions import dependents, ordered
from chaosviewer.systems.model import Model
from chaosviewer.work import Stop

_ENOUGH_MARKS = 2 * LONGEST_PERIOD + 8


def confirm(runs: Runs, estimate: Estimate, assessment: Assessment, stop: Stop) -> None:
    """Correct the assessment's findings in place."""
    exponents, is_zero, findings = assessment.exponents, assessment.is_zero, assessment.findings
    if (is_torus := findings == Finding.TORUS).any():
        findings[np.flatnonzero(is_torus)[_orbits_close(runs, is_torus, stop)]] = Finding.CLOSED_ORBIT
        if _damping_forbids_tori(runs.system.model):  # so this is the end of a cascade: a long period, or faint chaos
            findings[(findings == Finding.TORUS) & (estimate.divergence * estimate.span < -1)] = Finding.UNCLEAR
        findings[(findings == Finding.TORUS) & assessment.has_loose_zero] = Finding.LOOSE_ZERO
    # One stop in a whole run makes the exponents -inf, whatever the motion does the rest of the time.
    is_erased = (findings == Finding.STABLE_CYCLE) & (is_zero | (exponents == -np.inf)).all(axis=1) & ~is_zero[:, -1]
    if is_erased.any():
        findings[np.flatnonzero(is_erased)[~_orbits_close(runs, is_erased, stop, if_cut_short=True)]] = Finding.ERASED


@lru_cache(maxsize=128)
def _damping_forbids_tori(model: Model) -> bool:
    """In three dimensions a torus encloses a volume, which a constant divergence would shrink. Angles escape that."""
    if not (model.is_smooth_flow and model.forcing_repeats and len(model.state) + len(model.frequencies) <= 3):
        return False
    divergence = with_divergence(model, model.field)[-1]
    is_constant = all(node in model.parameters for node in ordered([divergence]) if node.op == "symbol")
    return is_constant and not any(node.op in ("sin", "cos") for node in dependents(model.field, model.state))


def _orbits_close(finished: Runs, chosen: Booleans, stop: Stop, *, if_cut_short: bool = False) -> Booleans:
    """Run the chosen lines on, where exponents cannot tell: a conserved quantity gives a zero, and sticking -inf."""
    system, outcomes, plans = finished.system, finished.outcomes[chosen], finished.sequels()[chosen]
    now, count = outcomes[:, layout.TIME], 3 * LONGEST_PERIOD
    if system.model.is_map:
        plans[:, layout.END], plans[:, layout.SAMPLE_INTERVAL] = now + count, 1
        runs = carry_out(Runs(system, Job(samples=count), plans), stop)
        return find_periods(runs.records.samples[:, :, :-1], swings(runs)) > 0
    span = count * finished.elapsed[chosen] / np.maximum(outcomes[:, layout.CYCLES], 1)
    plans[:, layout.TOLERANCE] = 3e-8

    def repeats(plans: Floats, kind: SectionKind, span: Floats) -> Booleans:
        plans[:, layout.END] = plans[:, layout.TRANSIENT] + span
        job = Job(marks=_ENOUGH_MARKS, stop_when_marked=True, samples=sample_swing(plans, span))
        job = with_section(job, system, Section(kind), plans)
        runs = carry_out(Runs(system, job, plans), stop)
        found = find_periods(runs.records.marks[:, :, :-1], swings(runs)) > 0
        return np.where(runs.outcomes[:, layout.STATUS] == layout.FINISHED, found, if_cut_short)

    closes = repeats(plans, SectionKind.PEAKS, span)
    if system.impacts and system.model.frequencies:  # chatter can put more peaks into one period than are looked at
        periods = forcing_periods(system, plans[:, layout.PLAN_ROWS :])
        if (again := ~closes & np.isfinite(periods)).any():
            later = plans[again]
            later[:, layout.TRANSIENT] += LONGEST_PERIOD * periods[again]
            closes[again] = repeats(later, SectionKind.STROBE, count * periods[again])
    return closes
