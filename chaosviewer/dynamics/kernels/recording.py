"""Writing samples, section points and impact times as the runs go. `first` is the number of the pack's first run."""

from chaosviewer.arrays import Floats
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.cubics import descent_to_zero, hermite
from chaosviewer.dynamics.kernels.lanes import (
    Lanes,
    Mask,
    Rows,
    bits,
    every_lane,
    floor,
    lanes_in,
    log,
    where,
    width_of,
)
from chaosviewer.dynamics.kernels.layout import IMPACTS, MARKS, SAMPLES, SECTION_LEVEL, TIME, TRANSIENT
from chaosviewer.dynamics.kernels.pack import AHEAD, SCRATCH, Pack, Settings, perform, tangent_rows
from chaosviewer.jit import helper, inlined


@helper
def append(pack: Pack, table: Floats, first: int, counter: int, chosen: Mask, rows: Rows, last: Lanes) -> None:
    """Add a line of `rows` and then `last` to the chosen lanes' tables. The count goes on when a table is full."""
    pack.run[SCRATCH] = last
    counts, lanes, width = lanes_in(pack.run, counter), bits(chosen), table.shape[2] - 1
    for lane in range(width_of(rows)):
        line = int(counts[lane])
        if lanes >> lane & 1 and line < table.shape[1]:
            for column in range(width):
                table[first + lane, line, column] = lanes_in(rows, column)[lane]
            table[first + lane, line, width] = lanes_in(pack.run, SCRATCH)[lane]
    pack.run[counter] += where(chosen, 1.0, 0.0)


@inlined
def next_sample(pack: Pack, samples: Floats) -> Lanes:
    count = pack.run[SAMPLES]
    return where(
        count < samples.shape[1], pack.plan[layout.SAMPLE_START] + count * pack.plan[layout.SAMPLE_INTERVAL], 1e300
    )


@helper
def take_samples(pack: Pack, samples: Floats, first: int, accepted: Mask, reached: Lanes, is_map: bool) -> None:
    """Record the state, and the first tangent's log growth, at each sampling time up to `reached`."""
    growth = every_lane(reached, 0.0)
    if pack.tangents:
        leading = tangent_rows(pack, pack.state, 0)
        for r in range(pack.variables):
            growth += leading[r] * leading[r]
        growth = pack.growth[0] + 0.5 * log(growth)
    while True:
        due = accepted & (next_sample(pack, samples) <= reached)
        if not bits(due):
            return
        rows = pack.state if is_map else _state_at(pack, next_sample(pack, samples))
        append(pack, samples, first, SAMPLES, due, rows, growth)


@inlined
def _state_at(pack: Pack, time: Lanes) -> Rows:
    """A step of its own is as accurate as the run, which interpolation would not be."""
    pack.context[layout.CLOCK], pack.context[layout.STEP_SIZE] = pack.run[TIME], time - pack.run[TIME]
    perform(pack, layout.STEP, 0, pack.state, pack.spare)
    return pack.spare


@inlined
def _slope(pack: Pack, time: Lanes, state: Rows, variable: int) -> Lanes:
    pack.context[layout.CLOCK] = time
    perform(pack, layout.FIELD, 0, state, pack.spare)
    return pack.spare[variable]


@helper
def mark_section(
    pack: Pack, settings: Settings, marks: Floats, first: int, accepted: Mask, h: Lanes, reached: Lanes
) -> None:
    """Record the state and the time where the attempted step meets the section."""
    now, level, r = pack.run[TIME], pack.plan[SECTION_LEVEL], settings.section_variable
    if settings.section == layout.STROBE:
        time = (floor(now / level) + 1.0) * level
        meets = time <= reached
    else:
        # The section is met where `ahead` falls through 0.
        end_slope = h * _slope(pack, now + h, pack.trial, r)
        ahead = end_slope if settings.section == layout.PEAKS else level - pack.trial[r]
        was_ahead = accepted & (h > 0.0) & (pack.run[AHEAD] > 0.0)
        pack.run[AHEAD] = where(accepted & (h > 0.0), ahead, pack.run[AHEAD])
        if not (pack.surface_count or bits(was_ahead & (ahead <= 0.0))):  # nothing can jump past it
            return
        a, b, c, d = hermite(
            level - pack.state[r], level - pack.trial[r], -h * _slope(pack, now, pack.state, r), -end_slope
        )
        if settings.section == layout.PEAKS:
            a, b, c, d = -b, -2.0 * c, -3.0 * d, every_lane(h, 0.0)
        jumped = a <= 0.0  # past the section, at the start of this step
        meets = was_ahead & (jumped | (ahead <= 0.0))
        if not bits(meets):
            return
        s = descent_to_zero((a, b, c, d), every_lane(h, 1.0))
        # The cubic only comes close, so correct it once by Newton's method.
        there = _state_at(pack, now + h * s)
        miss = h * _slope(pack, now + h * s, there, r) if settings.section == layout.PEAKS else level - there[r]
        correction = miss / (b + s * (2.0 * c + 3.0 * d * s))
        time = now + h * where(jumped, 0.0, where(abs(correction) < 0.1, s - correction, s))
    meets &= accepted & (time >= pack.plan[TRANSIENT])
    if bits(meets):
        append(pack, marks, first, MARKS, meets, _state_at(pack, time), time)


@inlined
def note_impacts(pack: Pack, settings: Settings, marks: Floats, times: Floats, first: int, hits: Mask) -> None:
    hits &= pack.run[TIME] >= pack.plan[TRANSIENT]
    if times.shape[1] and bits(hits):
        append(pack, times, first, IMPACTS, hits, pack.state, pack.run[TIME])
    if settings.section == layout.AT_IMPACTS and bits(hits):
        append(pack, marks, first, MARKS, hits, pack.state, pack.run[TIME])
