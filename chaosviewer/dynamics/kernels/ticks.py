"""The bookkeeping between bursts of steps: the history of the tangents' growth, and whether a run should go on."""

from chaosviewer.arrays import Floats
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.lanes import Lanes, Mask, bits, every_lane, lanes_in, maximum, skip, where, width_of
from chaosviewer.dynamics.kernels.layout import END, HISTORY_ROWS, STATUS, STEPS, TIME, TRANSIENT
from chaosviewer.dynamics.kernels.pack import (
    BLOCK,
    LAST_EVENT,
    LAST_SPEED,
    LAST_TICK,
    MOTION_ROWS,
    PACE_TIME,
    PEAK,
    RECENT,
    SIZE_LIMIT,
    SLOWEST,
    SPEED_TREND,
    SPEED_TURNS,
    STALLED_TICKS,
    TURNS,
    Pack,
    running,
)
from chaosviewer.jit import helper, inlined

PILOT_CYCLES = 12
_PILOT_STEPS = 300_000
_PILOT_CONTRACTION, _PILOT_EXPANSION = -40.0, 200.0
_LONGEST_STALL = 200
_FIRST_PACE_CHECK = 1 << 15  # ticks
_NOISE_MARGIN = 30  # times a derivative's rounding error
_UNDERFLOW = 1e-100


@inlined
def end_runs(pack: Pack, chosen: Mask, status: int) -> None:
    pack.run[STATUS] = where(running(pack) & chosen, status, pack.run[STATUS])


@inlined
def inspect_motion(pack: Pack, is_map: bool) -> tuple[Lanes, Mask]:
    """The largest speed of any variable, and whether any moves by more than rounding. Ends runs that blow up."""
    span = pack.run[TIME] - pack.run[LAST_TICK]
    speed, excess = every_lane(span, 0.0), every_lane(span, -1.0)
    for r in range(pack.variables):
        motion, size = skip(pack.motion, MOTION_ROWS * r), abs(pack.state[r])
        end_runs(pack, ~(size < pack.run[SIZE_LIMIT]), layout.BLEW_UP)
        rate = abs(pack.slopes[r] - pack.state[r] if is_map else pack.slopes[r])
        speed, motion[PEAK] = maximum(rate, speed), maximum(motion[PEAK], motion[RECENT])
        noise = _NOISE_MARGIN * motion[SLOWEST] * pack.plan[layout.TOLERANCE]
        excess = maximum((rate - noise) * span - 1e-8 * motion[PEAK] - 1e-12 * size, excess)
        # Motion far below what has been is rounding noise, and must not shorten the steps.
        motion[RECENT] = maximum(motion[RECENT], 1e-6 * motion[PEAK] + 1e-8 * size)
        pack.state[r] = where(size < _UNDERFLOW, 0.0, pack.state[r])
    moving = running(pack) & (excess > 0.0)
    pack.run[layout.LAST_MOVED] = where(moving, pack.run[TIME], pack.run[layout.LAST_MOVED])
    turned = moving & ((speed - pack.run[LAST_SPEED]) * pack.run[SPEED_TREND] < -1e-3 * speed)
    pack.run[SPEED_TREND] = where(turned, -pack.run[SPEED_TREND], pack.run[SPEED_TREND])
    pack.run[SPEED_TURNS] += where(turned, 1.0, 0.0)
    pack.run[LAST_SPEED] = speed
    return speed, moving


@helper
def count_cycles(pack: Pack) -> Lanes:
    """Half the mean number of turns of the variables that oscillate. Pure rotations show only in the speed."""
    turns = turning = every_lane(pack.run[TIME], 0.0)
    for r in range(pack.variables):
        count = pack.motion[MOTION_ROWS * r + TURNS]
        turns += where(count > 2.0, count, 0.0)
        turning += where(count > 2.0, 1.0, 0.0)
    return 0.5 * where(turning > 0.0, turns / turning, pack.run[SPEED_TURNS])


@inlined
def tally(pack: Pack, history: Floats, first: int, speed: Lanes, moving: Mask) -> None:
    """Add this tick to the current history entry, and write the entries that are complete."""
    now, sums, tangents = pack.run[TIME], pack.sums, pack.tangents
    elapsed = now - maximum(pack.run[LAST_TICK], pack.plan[TRANSIENT])
    weight = where(running(pack), maximum(elapsed, 0.0), 0.0)
    sums[layout.WEIGHT] += weight
    sums[layout.MEAN_TIME] += weight * now
    sums[layout.SPEED] += weight * speed
    sums[layout.MOVING] += where(moving, weight, 0.0)
    sums[layout.DIVERGENCE] += weight * pack.state[pack.variables]
    for index in range(tangents):
        sums[HISTORY_ROWS + index] += weight * pack.growth[index]
        sums[HISTORY_ROWS + tangents + index] += where(now > pack.plan[TRANSIENT], pack.growth[tangents + index], 0.0)
        pack.growth[tangents + index] = 0.0
    entries, block = history.shape[1], pack.run[BLOCK]
    is_due = (now - pack.plan[TRANSIENT]) * entries >= (block + 1.0) * (pack.plan[END] - pack.plan[TRANSIENT])
    complete = running(pack) & is_due & (block < entries)
    lanes = bits(complete)
    if lanes:
        for lane in range(width_of(sums)):
            if lanes >> lane & 1:
                entry = int(lanes_in(pack.run, BLOCK)[lane])
                for row in range(history.shape[2]):
                    history[first + lane, entry, row] = lanes_in(sums, row)[lane]
        for row in range(history.shape[2]):
            sums[row] = where(complete, 0.0, sums[row])
        pack.run[BLOCK] = where(complete, block + 1.0, block)
        pack.plan[layout.TOLERANCE] /= where(complete & (block + 1.0 == entries - entries // 8), layout.FINER_TAIL, 1.0)


@inlined
def end_stalled_runs(pack: Pack) -> None:
    now = pack.run[TIME]
    pack.run[STALLED_TICKS] = where(now - pack.run[LAST_TICK] > 1e-14 * now, 0.0, pack.run[STALLED_TICKS] + 1.0)
    stalled = pack.run[STALLED_TICKS] > _LONGEST_STALL
    end_runs(pack, stalled & (pack.run[LAST_EVENT] >= pack.run[LAST_TICK]), layout.TRAPPED)
    end_runs(pack, stalled, layout.SINGULAR)


@inlined
def check_pace(pack: Pack, tick: int, steps_per_tick: int) -> None:
    """Whenever the ticks have doubled, give up on the runs whose latest pace would take them past the step limit."""
    if tick >= _FIRST_PACE_CHECK // 2 and tick & (tick - 1) == 0:
        now, steps = pack.run[TIME], tick // 2 * steps_per_tick
        steps_left = pack.plan[layout.STEP_LIMIT] - pack.run[STEPS]
        if tick >= _FIRST_PACE_CHECK:
            end_runs(pack, (pack.plan[END] - now) * steps > steps_left * (now - pack.run[PACE_TIME]), layout.TOO_STIFF)
        pack.run[PACE_TIME] = now


@inlined
def end_pilot_runs(pack: Pack) -> None:
    """A pilot run has shown the time scale once it has made some cycles or, if unforced, shown a steady rate."""
    is_far_gone = (pack.growth[0] < _PILOT_CONTRACTION) | (pack.growth[0] > _PILOT_EXPANSION)
    has_a_rate = is_far_gone & (pack.plan[layout.MAX_STEP] > pack.plan[END])
    end_runs(
        pack, (count_cycles(pack) >= PILOT_CYCLES) | has_a_rate | (pack.run[STEPS] > _PILOT_STEPS), layout.FINISHED
    )
