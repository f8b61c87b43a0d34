"""The whole error of each exponent: the scatter of a finite run, and what the integration added."""

from typing import NamedTuple

import numpy as np

from chaosviewer.arrays import Booleans, Floats
from chaosviewer.dynamics.codegen.tableaux import tableau_for
from chaosviewer.dynamics.engine import Runs
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.estimate import Estimate

_ROUNDING = 1e-14  # the only error in an iteration of a map


class Exponents(NamedTuple):
    """For each run, in descending order. `errors` includes `scatter` and `step_errors`."""

    values: Floats
    errors: Floats
    scatter: Floats
    step_errors: Floats
    bias: Floats  # what the tolerance usually does to an exponent
    tolerance: Floats  # asked for or, with a fixed step, reached
    has_sum: Booleans  # all the exponents of a flow are here, and finite
    mismatch: Floats  # between that sum and the mean divergence


@np.errstate(all="ignore")  # NaN and infinite exponents
def with_errors(runs: Runs, estimate: Estimate) -> Exponents:
    model, tableau = runs.system.model, tableau_for(runs.system.model)
    order = np.argsort(-estimate.exponents, axis=1, kind="stable")
    parts = (estimate.exponents, estimate.errors, estimate.step_errors)
    values, scatter, step_errors = (np.take_along_axis(part, order, axis=1) for part in parts)

    total = np.abs(values).sum(axis=1)
    has_sum = np.isfinite(total) & (values.shape[1] == len(model.state) and not model.is_map)
    mismatch = np.where(has_sum, np.abs(values.sum(axis=1) - estimate.divergence), 0.0)
    share_of_mismatch = np.nan_to_num(np.abs(values) / total[:, None]) * mismatch[:, None]

    tolerance = runs.plans[:, layout.TOLERANCE]
    if runs.job.is_fixed_step:
        tolerance = np.sqrt(runs.outcomes[:, layout.WORST_ERROR]) / tableau.slack
    step_rate = runs.outcomes[:, layout.STEPS] / runs.elapsed
    bias = step_rate * (_ROUNDING if model.is_map else tableau.bias * tolerance)

    errors = np.sqrt(scatter**2 + step_errors**2 + share_of_mismatch**2 + bias[:, None] ** 2)
    errors = np.where(values == -np.inf, 0.0, errors)
    return Exponents(values, errors, scatter, step_errors, bias, tolerance, has_sum, mismatch)
