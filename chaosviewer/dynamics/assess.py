"""The self-checks on a spectrum, and the regime that it shows."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chaosviewer.arrays import Booleans, Floats
from chaosviewer.dynamics.engine import Runs
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.estimate import CHAOS, SHEAR, Estimate
from chaosviewer.dynamics.regime import Finding
from chaosviewer.dynamics.timescale import ITERATIONS_PER_CYCLE, forcing_frequencies
from chaosviewer.dynamics.uncertainty import Exponents, with_errors
from chaosviewer.systems.forcing import common_period

Findings = NDArray[np.object_]

STOPPED_EARLY = {
    layout.BLEW_UP: Finding.BLEW_UP,
    layout.SINGULAR: Finding.SINGULAR,
    layout.TRAPPED: Finding.TRAPPED,
    layout.TOO_STIFF: Finding.TOO_STIFF,
    layout.BEYOND_WALL: Finding.BEYOND_WALL,
}

_ERRORS = 3  # how many errors make a difference clear
_SUM_TOLERANCE = 0.005
_WORST_FIXED_ERROR = 0.05
_FEWEST_CYCLES = 10
_FINE_TOLERANCE = 5e-6
_WORST_BIAS = 5  # times the usual one
_WANDER = 0.01  # of the largest exponent
# Without damping nothing heals the integration error, and the energy drifts.
_CONSERVATIVE_TOLERANCE = 1e-8
_BLOW_UP = math.log(1e6)


class Assessment(NamedTuple):
    """For each run. The exponents descend, and do not yet include a forced system's exact zero."""

    exponents: Floats
    errors: Floats
    is_zero: Booleans
    has_loose_zero: Booleans  # one that is zero only because its scatter is large
    findings: Findings
    needed_tolerance: Floats  # even though the checks passed


class _Signs(NamedTuple):
    is_zero: Booleans  # for each exponent; the rest are for each run
    is_negative: Booleans
    is_chaotic: Booleans
    is_contracting: Booleans
    lacks_zero: Booleans


@np.errstate(all="ignore")  # NaN and infinite exponents
def assess(runs: Runs, estimate: Estimate, precision: float) -> Assessment:
    """An integration error above the share `precision` of an exponent calls for shorter steps."""
    model, exponents = runs.system.model, with_errors(runs, estimate)
    volume_change = np.where(exponents.has_sum | model.is_smooth_flow, estimate.divergence * estimate.span, np.nan)
    signs = _signs(runs, estimate, exponents, keeps_volume=np.abs(volume_change) < 0.01)
    cycles = runs.outcomes[:, layout.STEPS] / ITERATIONS_PER_CYCLE if model.is_map else runs.outcomes[:, layout.CYCLES]
    is_brief = cycles * (runs.plans[:, layout.END] - runs.plans[:, layout.TRANSIENT]) / runs.elapsed < _FEWEST_CYCLES
    findings = _findings(runs, estimate, exponents, signs, is_brief)

    # Within a few cycles the scatter cannot yet tell the wobble of a cycle from a trend.
    wobbles = (is_brief & ~signs.is_contracting & ~estimate.is_at_rest)[:, None] & (exponents.values > -np.inf)
    errors = np.where(wobbles, np.maximum(exponents.errors, 1 / estimate.span[:, None]), exponents.errors)
    is_lost = (runs.outcomes[:, layout.STATUS] != layout.FINISHED) | (estimate.steady_growth > _BLOW_UP)
    is_conservative = (np.abs(volume_change) < 5) & ~estimate.is_at_rest
    is_rough = (~signs.is_zero & (exponents.step_errors > precision * np.abs(exponents.values))).any(axis=1)
    is_rough |= _may_be_artefact(runs, estimate, exponents, findings)
    needed = np.select([is_lost, is_conservative, is_rough], [np.inf, _CONSERVATIVE_TOLERANCE, _FINE_TOLERANCE], np.inf)
    values, errors = (np.where(is_lost[:, None], np.nan, part) for part in (exponents.values, errors))
    is_zero = signs.is_zero & ~is_lost[:, None]
    is_loose = np.abs(values) + _ERRORS * errors > (CHAOS / estimate.span + 2 * _ERRORS * exponents.bias)[:, None]
    return Assessment(values, errors, is_zero, (is_zero & is_loose).any(axis=1), findings, needed)


def _signs(runs: Runs, estimate: Estimate, exponents: Exponents, keeps_volume: Booleans) -> _Signs:
    values, errors, span = exponents.values, exponents.errors, estimate.span
    folds = values * span[:, None]
    is_shear = (np.abs(folds) <= SHEAR) & ((folds > 0) | keeps_volume[:, None])
    is_zero = (np.abs(values) <= _ERRORS * errors) | is_shear
    is_negative = ~is_zero & (values < 0)
    is_contracting = is_negative[:, 0] & (folds[:, 0] < -SHEAR)
    lacks_zero = np.zeros(len(span), bool)
    if _is_autonomous_flow(runs):
        # The direction along the motion is neutral, so the exponent nearest to 0 is neither chaos nor contraction.
        nearest = np.arange(len(span)), np.argmin(np.nan_to_num(np.abs(values), nan=np.inf), axis=1)
        is_near = np.abs(folds[nearest]) <= SHEAR + _ERRORS * errors[nearest] * span
        lacks_zero = ~is_near & (exponents.has_sum | (values[:, -1] < 0))
        is_contracting &= estimate.is_at_rest | (estimate.steady_growth < 0)
        is_zero[nearest] |= is_near & ~is_contracting & ~estimate.is_at_rest
    return _Signs(is_zero, is_negative, ~is_zero[:, 0] & (folds[:, 0] > CHAOS), is_contracting, lacks_zero)


def _findings(runs: Runs, estimate: Estimate, exponents: Exponents, signs: _Signs, is_brief: Booleans) -> Findings:
    """The first rule that applies to each run decides."""
    span, growth, is_autonomous = estimate.span, estimate.steady_growth, _is_autonomous_flow(runs)
    allowed_mismatch = _SUM_TOLERANCE * np.abs(exponents.values).sum(axis=1) + 0.01 / span
    is_expanding = exponents.has_sum & (estimate.divergence * span > 0.1) & (growth > 0) & ~signs.is_zero.all(axis=1)
    is_fading = is_autonomous & signs.is_negative.all(axis=1) & (growth < 0)
    may_be_positive = ~signs.is_negative[:, 0]
    rules: list[tuple[Booleans | np.bool_, Finding]] = [
        *((runs.outcomes[:, layout.STATUS] == status, finding) for status, finding in STOPPED_EARLY.items()),
        (~np.isfinite(span), Finding.TOO_SHORT),
        (np.isnan(exponents.values).any(axis=1), Finding.SINGULAR),
        (exponents.tolerance > _WORST_FIXED_ERROR, Finding.STEP_TOO_LONG),
        (growth > _BLOW_UP, Finding.BLEW_UP),
        (exponents.mismatch > allowed_mismatch, Finding.SUM_MISMATCH),
        (estimate.is_at_rest & signs.is_chaotic, Finding.BALANCED),
        (estimate.is_at_rest, Finding.AT_REST),
        ((growth > math.log(2)) | is_expanding, Finding.GROWING),
        (signs.is_contracting & (is_autonomous | (growth < -SHEAR)), Finding.CONTRACTING),
        ((growth < -math.log(2)) | is_fading, Finding.DECAYING),
        (is_brief, Finding.TOO_SHORT),
        (signs.lacks_zero, Finding.NO_ZERO),
        (signs.is_chaotic & estimate.has_just_settled, Finding.SETTLING),
        (signs.is_chaotic, Finding.CHAOTIC),
        (
            may_be_positive & (~signs.is_zero[:, 0] | (_ERRORS * exponents.scatter[:, 0] * span > CHAOS)),
            Finding.UNCLEAR,
        ),
        (exponents.values[:, 0] * span > CHAOS, Finding.IMPRECISE),
        (signs.is_zero.sum(axis=1) > is_autonomous, Finding.TORUS),
    ]
    findings = _stable_motion(runs)
    for applies, finding in reversed(rules):
        findings[applies] = finding
    return findings


def _may_be_artefact(runs: Runs, estimate: Estimate, exponents: Exponents, findings: Findings) -> Booleans:
    """Where the integration error could itself be the growth.

    It can drive a sensitive cycle into false chaos. The exponent along the motion, which should be 0, then wanders.
    """
    is_faint = (findings == Finding.UNCLEAR) & (_WORST_BIAS * exponents.bias * estimate.span > SHEAR)
    if not _is_autonomous_flow(runs):
        return is_faint
    wander = np.hypot(exponents.values, exponents.scatter).min(axis=1)
    return is_faint | (findings == Finding.CHAOTIC) & (
        wander > np.maximum(CHAOS / estimate.span, _WANDER * exponents.values[:, 0])
    )


def _is_autonomous_flow(runs: Runs) -> bool:
    return not (runs.system.model.is_map or runs.system.model.is_forced)


def _stable_motion(runs: Runs) -> Findings:
    """What motion that nothing perturbs is, which depends on its forcing."""
    model = runs.system.model
    findings = np.full(len(runs.plans), Finding.STABLE_CYCLE if model.forcing_repeats else Finding.FOLLOWS_FORCING)
    if model.forcing_repeats and len(model.frequencies) + model.is_map > 1:
        for line, frequencies in enumerate(forcing_frequencies(runs.system, runs.plans[:, layout.PLAN_ROWS :])):
            if frequencies.any() and common_period([*frequencies, 2 * math.pi * model.is_map]) is None:
                findings[line] = Finding.TWO_TONES
    return findings
