"""The trend of a log growth and its standard error, by overlapping batch means."""

import math

from chaosviewer.arrays import Floats
from chaosviewer.jit import helper

_BATCHES = 16
# Averaging a random walk over each of two adjoining stretches leaves 2/3 of an increment's variance.
_AVERAGING = 2 / 3
# Widens the error as Student's t does, for about 20 degrees of freedom.
_STUDENT = 1.05


@helper
def trend(times: Floats, growth: Floats, first: int, end: int) -> tuple[float, float]:
    """The rate and its error, over the entries from `first` to before `end`."""
    span, batch = times[end - 1] - times[first], max((end - first) // _BATCHES, 1)
    rate = (growth[end - 1] - growth[first]) / span
    share, count = batch / (end - first - 1), end - first - 2 * batch + 1
    squares = increment = 0.0
    for entry in range(first, end - batch):
        increment += _excess(times, growth, rate, entry, batch)
        if entry >= first + batch - 1:
            squares += increment * increment
            increment -= _excess(times, growth, rate, entry - batch + 1, batch)
    variance = squares / (batch * batch * count * _AVERAGING * share * (1 - share))
    return rate, _STUDENT * math.sqrt(variance) / span


@helper
def _excess(times: Floats, growth: Floats, rate: float, entry: int, batch: int) -> float:
    return growth[entry + batch] - growth[entry] - rate * (times[entry + batch] - times[entry])
