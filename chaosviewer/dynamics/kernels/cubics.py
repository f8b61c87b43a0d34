"""The cubic a + b s + c s² + d s³ that a quantity follows over a step, for s from 0 to 1."""

from chaosviewer.dynamics.kernels.lanes import Lanes, every_lane, maximum, minimum, sqrt, where
from chaosviewer.jit import inlined

Cubic = tuple[Lanes, Lanes, Lanes, Lanes]

_BISECTIONS = 3


@inlined
def hermite(start: Lanes, end: Lanes, start_slope: Lanes, end_slope: Lanes) -> Cubic:
    rise = end - start
    return start, start_slope, 3.0 * rise - 2.0 * start_slope - end_slope, start_slope + end_slope - 2.0 * rise


@inlined
def value_at(cubic: Cubic, s: Lanes) -> Lanes:
    a, b, c, d = cubic
    return a + s * b + s * s * (c + s * d)


@inlined
def lowest_turn(cubic: Cubic) -> Lanes:
    """Where the cubic has its local minimum: NaN if it has none."""
    _, b, c, d = cubic
    root = sqrt(c * c - 3.0 * b * d)
    return where(c > 0.0, -b, root - c) / where(c > 0.0, c + root, 3.0 * d)


@inlined
def descent_to_zero(cubic: Cubic, end: Lanes) -> Lanes:
    """Where a cubic that starts at or above 0 falls through it before `end`.

    Bisection, then a parabola through the last bracket, which stays exact for the tiniest bounce.
    """
    low, width = every_lane(end, 0.0), end
    for _ in range(_BISECTIONS):
        width = 0.5 * width
        low = where(value_at(cubic, low + width) > 0.0, low + width, low)
    _, b, c, d = cubic
    value, slope = value_at(cubic, low), b + low * (2.0 * c + 3.0 * d * low)
    bend = c + d * (3.0 * low + width)
    root = sqrt(maximum(slope * slope - 4.0 * value * bend, 0.0))
    offset = where(slope < 0.0, 2.0 * value, -slope - root) / where(slope < 0.0, root - slope, 2.0 * bend)
    return low + maximum(minimum(offset, width), 0.0)
