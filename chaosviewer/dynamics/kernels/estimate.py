"""Exponents and their errors from the history of the tangents' growth.

The log growth is a trend, plus a bounded wobble around each cycle, plus (in chaos) a random walk. Each history entry
is a time average, which removes most of the wobble. The trend between the first and the last is the exponent, and
the scatter of the increments gives the strength of the walk, and so the error.
"""

import math
from typing import NamedTuple

import numpy as np

from chaosviewer.arrays import Booleans, Floats, Integers
from chaosviewer.dynamics.kernels.layout import DIVERGENCE, FINER_TAIL, HISTORY_ROWS, MEAN_TIME, MOVING, SPEED, WEIGHT
from chaosviewer.dynamics.kernels.trend import trend
from chaosviewer.jit import helper, lean_kernel

ENTRIES = 64
FEWEST_ENTRIES = 8
# In e-folds of growth over the run. Regular motion can shear tangents by a power of time, which stays below the first.
SHEAR, CHAOS = 3.5, 8.0
# A shorter run should have a larger error. If it is this much smaller, the start was still a transient.
_SETTLED = 1 / 3
_LAST_EIGHTH = ENTRIES - ENTRIES // 8


class Estimate(NamedTuple):
    """For each run. The exponents are in the order of the tangents."""

    exponents: Floats
    errors: Floats
    step_errors: Floats  # the part that the tolerance caused, where it can be seen
    divergence: Floats
    span: Floats  # of the part of the run that was used
    first_entry: Integers
    has_just_settled: Booleans
    is_at_rest: Booleans
    steady_growth: Floats  # the log of how much the speed has grown, if it did so all the way; else 0
    times: Floats  # of each entry
    growth: Floats  # (run, column, entry): the integral of the divergence, then each tangent's log growth


def estimate(histories: Floats) -> Estimate:
    """Runs that ended early come out as NaN."""
    count, entries, rows = histories.shape
    tangents = (rows - HISTORY_ROWS) // 2
    found = Estimate(
        exponents=np.empty((count, tangents)),
        errors=np.empty((count, tangents)),
        step_errors=np.empty((count, tangents)),
        divergence=np.empty(count),
        span=np.empty(count),
        first_entry=np.empty(count, np.int64),
        has_just_settled=np.empty(count, bool),
        is_at_rest=np.empty(count, bool),
        steady_growth=np.empty(count),
        times=np.empty((count, entries)),
        growth=np.empty((count, tangents + 1, entries)),
    )
    _fill_in(found, histories)
    return found


@lean_kernel
def _fill_in(found: Estimate, histories: Floats) -> None:
    entries, tangents = histories.shape[1], found.exponents.shape[1]
    for run in range(len(histories)):
        history, times, growth = histories[run], found.times[run], found.growth[run]
        for entry in range(entries):
            times[entry] = history[entry, MEAN_TIME] / history[entry, WEIGHT]
            for column in range(tangents + 1):
                growth[column, entry] = history[entry, DIVERGENCE + column] / history[entry, WEIGHT]
        first = _end_of_transient(history, times, growth)
        rate = trend(times, growth[1], first, entries)[0]
        is_regular = entries == ENTRIES and rate * (times[-1] - times[first]) < CHAOS
        if is_regular and _last_eighth_is_better(history, times, growth, first):
            first = _LAST_EIGHTH
        for index in range(tangents):
            rate, error = trend(times, growth[index + 1], first, entries)
            shift = _shift_in_last_eighth(times, growth[index + 1]) if is_regular else 0.0
            if _has_collapsed(history, index, entries // 2):
                rate, error, shift = -math.inf, 0.0, 0.0
            found.exponents[run, index], found.errors[run, index] = rate, error
            found.step_errors[run, index] = shift * (2 / FINER_TAIL if first == _LAST_EIGHTH else 1)
        rate, error = trend(times, growth[1], first, entries)
        last_rate, last_error = trend(times, growth[1], entries - 4, entries)
        found.has_just_settled[run] = last_rate < 0.1 * rate and last_error < _SETTLED * error
        found.divergence[run] = trend(times, growth[0], first, entries)[0]
        found.span[run], found.first_entry[run] = times[-1] - times[first], first
        found.is_at_rest[run] = _total(history, MOVING, entries - max(entries // 16, 1), entries) == 0
        found.steady_growth[run] = _steady_growth(history)


@helper
def _total(history: Floats, row: int, first: int, end: int) -> float:
    total = 0.0
    for entry in range(first, end):
        total += history[entry, row]
    return total


@helper
def _has_collapsed(history: Floats, index: int, since: int) -> bool:
    row = HISTORY_ROWS + (history.shape[1] - HISTORY_ROWS) // 2 + index
    has_collapsed = False
    for entry in range(since, len(history)):
        has_collapsed |= history[entry, row] > 0
    return has_collapsed


@helper
def _end_of_transient(history: Floats, times: Floats, growth: Floats) -> int:
    entries, first, tail = len(times), 0, len(times) // 2
    error = trend(times, growth[1], 0, entries)[1]
    while tail >= FEWEST_ENTRIES:
        tail_error = trend(times, growth[1], entries - tail, entries)[1]
        is_better = tail_error < _SETTLED * error
        if tail == entries // 2:  # sticking that has ended for good was a transient too
            for index in range(len(growth) - 1):
                is_better |= _has_collapsed(history, index, 0) and not _has_collapsed(history, index, tail)
        if is_better:
            first, error = entries - tail, tail_error
        tail //= 2
    return first


@helper
def _last_eighth_is_better(history: Floats, times: Floats, growth: Floats, first: int) -> bool:
    """Regular motion converges so fast that the more accurate last eighth alone can be better than the whole."""
    for index in range(len(growth) - 1):
        fine, error = trend(times, growth[index + 1], _LAST_EIGHTH, ENTRIES)
        rate = trend(times, growth[index + 1], first, ENTRIES)[0]
        if abs(fine - rate) > 4 * error + 1e-12 and not _has_collapsed(history, index, ENTRIES // 2):
            return True
    return False


@helper
def _shift_in_last_eighth(times: Floats, growth: Floats) -> float:
    """Against the eighth before it, as far as their scatter does not explain it."""
    fine, fine_error = trend(times, growth, _LAST_EIGHTH, ENTRIES)
    coarse, coarse_error = trend(times, growth, 2 * _LAST_EIGHTH - ENTRIES, _LAST_EIGHTH)
    return math.sqrt(max((fine - coarse) ** 2 - 4 * (fine_error**2 + coarse_error**2), 0.0))


@helper
def _steady_growth(history: Floats) -> float:
    length, rises, falls, start, level = len(history) // FEWEST_ENTRIES, True, True, 0.0, 0.0
    for first in range(0, len(history), length):
        speed = _total(history, SPEED, first, first + length) / _total(history, WEIGHT, first, first + length)
        earlier, level = level, math.log(speed)
        if first:
            rises, falls = rises and level > earlier, falls and level < earlier
        else:
            start = level
    return level - start if rises or falls else 0.0
