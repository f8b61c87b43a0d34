"""Whether the points of a section repeat."""

import numpy as np

from chaosviewer.arrays import Floats, Integers
from chaosviewer.dynamics.engine import Runs
from chaosviewer.dynamics.kernels import layout

LONGEST_PERIOD = 64
_CLOSE = 3e-4  # of a variable's swing
_SWING_SAMPLES = 61


@np.errstate(invalid="ignore")
def find_periods(points: Floats, swings: Floats) -> Integers:
    """The shortest repeat in each run's `points` (run, point, variable), or 0. Trailing NaN points are ignored."""
    counts = np.isfinite(points[:, :, 0]).sum(axis=1)
    periods, close = np.zeros(len(points), np.int64), _CLOSE * swings[:, None]
    newest = points[np.arange(len(points)), counts - 1, None]
    returns = np.asarray((np.abs(points - newest) <= close).all(axis=2))
    tried = np.arange(1, min(LONGEST_PERIOD, points.shape[1] // 2) + 1)
    earlier = np.maximum(counts[:, None] - 1 - tried, 0)
    may_repeat = np.take_along_axis(returns, earlier, axis=1) & (counts[:, None] >= 2 * tried)
    for period in tried[may_repeat.any(axis=0)]:
        lines = np.flatnonzero(may_repeat[:, period - 1] & (periods == 0))
        if not len(lines):
            continue
        # Against the first repeat, not the last one, so that a slow drift adds up.
        first_repeat = points[lines][:, np.arange(points.shape[1]) % period]
        periods[lines[~(np.abs(points[lines] - first_repeat) > close[lines]).any(axis=(1, 2))]] = period
    return periods


def sample_swing(plans: Floats, span: Floats) -> int:
    """Plan a few scattered samples, from which `swings` can tell the size of the motion. Returns their number."""
    plans[:, layout.SAMPLE_START] = plans[:, layout.TRANSIENT]
    plans[:, layout.SAMPLE_INTERVAL] = span / (_SWING_SAMPLES + np.sqrt(2))
    return _SWING_SAMPLES


def swings(runs: Runs) -> Floats:
    samples = runs.records.samples[:, :, :-1]
    highest, lowest = np.fmax.reduce(samples, axis=1), np.fmin.reduce(samples, axis=1)
    # A variable that has died away is noise, and must not hide the others' period.
    return np.asarray(highest - lowest + 1e-6 * (highest - lowest).max(axis=1, keepdims=True) + 1e-9 * np.abs(highest))
