"""Finding out whether an attempted step meets a surface, and how long a step would land on it."""

from chaosviewer.dynamics.kernels.cubics import descent_to_zero, hermite, lowest_turn, value_at
from chaosviewer.dynamics.kernels.lanes import Lanes, Mask, Rows, bits, every_lane, maximum, minimum, sqrt, where
from chaosviewer.dynamics.kernels.layout import (
    GAP,
    MODE,
    PEAK_GAP,
    PEAK_MARGIN,
    PEAK_RATE,
    RATE,
    START_GAP,
    START_RATE,
    TIME,
    TOLERANCE,
)
from chaosviewer.dynamics.kernels.pack import Pack, surface_rows
from chaosviewer.jit import inlined

_ROUNDING = 1e-14
_NO_SURFACE = -1.0
# A near miss closer than this to an end of the step is as good as looked at.
_EDGE = 0.02


@inlined
def survey(pack: Pack, h: Lanes, accurate: Mask) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Compare the gaps at both ends of the attempted step. Returns four values:

    the squared roughness of the gaps, above 1 if the step is too long to follow them;
    the fraction of the step to try instead, or 1 to keep it;
    the surface that the step lands on, or -1;
    the sliver of time that then remains to the surface, of either sign.
    """
    roughness, fraction = every_lane(h, 0.0), every_lane(h, 1.0)
    fired, sliver = every_lane(h, _NO_SURFACE), every_lane(h, 0.0)
    for index in range(pack.surface_count):
        surface = surface_rows(pack, index)
        peak = _update_peaks(surface, accurate)
        # An event may leave the gap a rounding error below 0.
        overshoot = minimum(surface[START_GAP], 0.0)
        start, end = surface[START_GAP] - overshoot, surface[GAP] - overshoot
        start_slope, end_slope = h * surface[START_RATE], h * surface[RATE]
        travel, nearest = abs(start_slope) + abs(end_slope), minimum(start, end)
        defect = abs(end - start - 0.5 * (start_slope + end_slope))
        rough = defect / (0.03 * travel + 0.1 * maximum(nearest, 0.0) + 1e-4 * peak + 1e-280)
        roughness = maximum(roughness, rough * rough)
        noise = _ROUNDING * (peak + abs(pack.run[TIME] * surface[RATE]))
        may_dip = (nearest < 0.25 * travel) & (((start_slope < 0.0) & (end_slope > 0.0)) | (defect > 0.1 * travel))
        # One Newton step along the motion must finish the landing within the tolerance.
        curved = abs(end) * (abs(end_slope) + abs(end_slope - start_slope))
        is_close = curved < 0.1 * sqrt(pack.plan[TOLERANCE]) * end_slope * end_slope
        lands = (surface[RATE] < 0.0) & (is_close | (abs(end) <= noise))
        if bits(may_dip | ((end < -noise) & ~lands)):
            cut = _cut(start, end, start_slope, end_slope, noise, defect + 1e-3 * travel, lands, may_dip)
            fraction = minimum(cut, fraction)
        if bits(lands):
            remaining = where(is_close, -end / surface[RATE], 0.0)
            is_first = lands & ((fired < 0.0) | (remaining < sliver))
            fired, sliver = where(is_first, index, fired), where(is_first, remaining, sliver)
    return roughness, fraction, fired, sliver


@inlined
def _update_peaks(surface: Rows, accurate: Mask) -> Lanes:
    held, free = accurate & (surface[MODE] == 0.0), accurate & ~(surface[MODE] == 0.0)
    size = maximum(abs(surface[START_GAP]), abs(surface[GAP]))
    surface[PEAK_GAP] = maximum(where(free, size, 0.0), surface[PEAK_GAP])
    surface[PEAK_MARGIN] = maximum(where(held, size, 0.0), surface[PEAK_MARGIN])
    surface[PEAK_RATE] = maximum(where(free, abs(surface[RATE]), 0.0), surface[PEAK_RATE])
    return where(surface[MODE] == 0.0, surface[PEAK_MARGIN], surface[PEAK_GAP])


@inlined
def _cut(
    start: Lanes,
    end: Lanes,
    start_slope: Lanes,
    end_slope: Lanes,
    noise: Lanes,
    doubt: Lanes,
    lands: Mask,
    may_dip: Mask,
) -> Lanes:
    cubic = hermite(start, end, start_slope, end_slope)
    turn = lowest_turn(cubic)
    depth = value_at(cubic, turn)
    dips = may_dip & (turn > 0.0) & (turn < 1.0) & (depth < -noise)
    # The cubic is only an estimate, so a near miss is decided by stepping to it.
    fraction = where(may_dip & (turn > _EDGE) & (turn < 1.0 - _EDGE) & (depth < doubt), turn, 1.0)
    crosses = dips | ((end < -noise) & ~lands)
    if bits(crosses):
        root = descent_to_zero(cubic, where(dips, turn, 1.0))
        # A gap that is not yet closing cannot be crossed on the spot.
        root = where(start_slope >= -1e-9 * abs(end_slope), maximum(root, 1e-3), root)
        fraction = where(crosses, minimum(root, 1.0 - 1e-9), fraction)
    return fraction
