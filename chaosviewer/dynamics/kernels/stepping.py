"""Attempting a step, judging its error, and choosing the next one."""

import math

from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.lanes import Lanes, Mask, maximum, minimum, rough_log2, skip, where
from chaosviewer.dynamics.kernels.pack import (
    DIRECTION,
    LAST_OVERSHOOT,
    MOTION_ROWS,
    RECENT,
    SLOWEST,
    TURNS,
    WANTED_STEP,
    Pack,
    Steering,
    perform,
)
from chaosviewer.jit import inlined

# Steps aim at the tolerance and are kept up to 8 times that: a calm step size beats one that chases each error.
MOST_EXCESS = 64.0
# A step's overshoot is the log of how much too long it was, for an error that goes with its sixth power.
_PER_DOUBLING = math.log(2) / 12
_MOST_GROWTH, _MOST_SHRINKAGE = 2.0, 1.75  # five times, and a tenth
_RETREAT = 0.9
_WELL_WITHIN = 0.3
_MEMORY = 0.98  # per step, of a variable's recent change
_SMALLEST_TURN = 0.05
_EXPONENTIAL_ERROR = 1e-4  # about the error of a step that shrinks something by a factor e
_FEW_VARIABLES = 4
_NOISE_SHARE = 0.004  # small enough that noise going round a loop of variables dies away


@inlined
def attempt(pack: Pack, job: int, h: Lanes) -> Lanes:
    """Put the block after a step `h` into `trial`, and return the step's squared relative error.

    A variable's error counts against how far it has lately moved in a step, which needs no units and ignores
    offsets. A tangent's counts against its length, so that steps stay short where the state has come to rest.
    """
    pack.context[layout.CLOCK], pack.context[layout.STEP_SIZE] = pack.run[layout.TIME], h
    perform(pack, job, pack.tangents, pack.state, pack.trial)
    least = 1e-280
    for r in range(pack.variables):  # for a variable that wakes from an exact zero
        least = maximum(least, 1e-9 * abs(pack.trial[r] - pack.state[r]))
    total = 0.0
    for r in range(pack.variables):
        motion = skip(pack.motion, MOTION_ROWS * r)
        moved = maximum(maximum(motion[RECENT], h * motion[SLOWEST]), abs(pack.trial[r] - pack.state[r]))
        error = pack.errors[r] / maximum(least, moved)
        total += error * error
    rest = pack.errors[pack.variables]  # of the steep parts
    for index in range(pack.tangents):
        rest += pack.tangent_results[index]
    total += rest
    if pack.tangents == pack.variables:
        # Between QR steps the tangents lean together and hide the direction that contracts fastest.
        size = pack.variables
        contraction = min(1.0, _FEW_VARIABLES / size) * (pack.trial[size] - pack.state[size])
        square = contraction * contraction
        total += _EXPONENTIAL_ERROR**2 * square * (square * square) * (square * square)
    return total


@inlined
def measure_rounding(pack: Pack, elapsed: Lanes) -> None:
    """Find the speeds below which a derivative is rounding noise, which no shorter step would reduce."""
    amplification = 1e-15 / pack.plan[layout.TOLERANCE]
    for r in range(pack.variables):  # noise in one derivative reaches the others through its variable
        pack.spare[r] = _NOISE_SHARE * elapsed * pack.motion[MOTION_ROWS * r + SLOWEST] / amplification
    perform(pack, layout.ROUNDING, 0, pack.state, pack.spare)
    for r in range(pack.variables):
        pack.motion[MOTION_ROWS * r + SLOWEST] = where(pack.spare[r] < 1e200, amplification * pack.spare[r], 0.0)


@inlined
def choose_next(pack: Pack, steering: Steering, h: Lanes, excess: Lanes, accepted: Mask) -> None:
    """The step to want after one of length `h` whose squared error was `excess` times the aim. NaN shrinks it."""
    wanted, overshoot = pack.run[WANTED_STEP], _PER_DOUBLING * rough_log2(abs(excess))
    was_cut = h < wanted
    rise = where(was_cut, 0.0, overshoot - pack.run[LAST_OVERSHOOT])
    change = maximum(-steering.pull * overshoot - steering.damping * rise, -steering.patience - overshoot)
    change = where(excess <= MOST_EXCESS, change, -_RETREAT * overshoot)
    root = 1.0 + 0.25 * minimum(_MOST_GROWTH, maximum(-_MOST_SHRINKAGE, change))
    proposed = h * ((root * root) * (root * root))  # nearly h exp(change)
    # A step that was cut short, and came out well, says nothing against the longer one that was wanted.
    kept = maximum(proposed, where(was_cut & (overshoot < -_WELL_WITHIN), wanted, 0.0))
    pack.run[WANTED_STEP] = where(accepted, kept, minimum(kept, wanted))
    pack.run[LAST_OVERSHOOT] = where(accepted & ~was_cut, overshoot, pack.run[LAST_OVERSHOOT])


@inlined
def accept(pack: Pack, accepted: Mask) -> None:
    """Move to `trial`, keeping track of how far each variable moves and of when it turns round."""
    for r in range(pack.variables):
        motion = skip(pack.motion, MOTION_ROWS * r)
        change = where(accepted, pack.trial[r] - pack.state[r], 0.0)
        recent = maximum(where(accepted, _MEMORY * motion[RECENT], motion[RECENT]), abs(change))
        turned = change * motion[DIRECTION] < -_SMALLEST_TURN * recent
        motion[RECENT] = recent
        motion[DIRECTION] = where(turned, -motion[DIRECTION], motion[DIRECTION])
        motion[TURNS] = where(turned, motion[TURNS] + 1.0, motion[TURNS])
    for r in range(pack.rows):
        pack.state[r] = where(accepted, pack.trial[r], pack.state[r])
