"""The integrator's main loop.

Every lane has its own step and its own events, and never depends on its neighbours: a run gives the same bits in
any pack, on any thread. After a fixed number of steps comes a tick, with the QR step and the bookkeeping.
"""

import numpy as np
from numpy.typing import NDArray

from chaosviewer.arrays import Floats, Integers
from chaosviewer.dynamics.kernels import events, layout, recording, stepping, ticks
from chaosviewer.dynamics.kernels.crossings import survey
from chaosviewer.dynamics.kernels.lanes import (
    bits,
    every_lane,
    lanes_in,
    maximum,
    minimum,
    own_aligned_frame,
    where,
    width_of,
)
from chaosviewer.dynamics.kernels.layout import END, PLAN_ROWS, STEPS, TIME, TOLERANCE, TRANSIENT, WORST_ERROR
from chaosviewer.dynamics.kernels.orthonormal import orthonormalize
from chaosviewer.dynamics.kernels.pack import (
    CUT_STEP,
    DIRECTION,
    LAST_EVENT,
    LAST_TICK,
    LONGEST_STEP,
    MOTION_ROWS,
    SIZE_LIMIT,
    SPEED_TREND,
    WANTED_STEP,
    Pack,
    Records,
    Settings,
    lay_out,
    perform,
    running,
    surface_rows,
    tangent_rows,
)
from chaosviewer.jit import helper, inlined, lean_kernel

_FIRST_STEP = 1e-4
_BLOW_UP = 1e30
_NO_LIMIT = 1e300


@lean_kernel
def integrate(
    settings: Settings,
    surfaces: Integers,
    basis: Floats,
    plans: Floats,
    outcomes: Floats,
    records: Records,
    memory: Floats,
    stop: NDArray[np.uint8],
) -> None:
    """Carry out each line of `plans`. Each line of `memory` is for a pack. `outcomes` shows the progress."""
    own_aligned_frame()
    width = len(settings.lanes)
    for batch in range(0, len(plans), len(memory) * width):
        count = min(len(memory), (len(plans) - batch + width - 1) // width)
        for index in range(count):
            for number in range(memory.shape[1]):
                memory[index, number] = 0.0
            pack = lay_out(memory[index], settings, surfaces)
            _start(pack, settings, surfaces, basis, plans, batch + index * width, records.history.shape[1])
        tick, live = 0, 1
        while live and not stop[0]:
            # Packs take turns, so that the processor can begin one's step while it decides on the other's.
            for _ in range(0 if settings.is_map else settings.steps_per_tick):
                for index in range(count):
                    pack = lay_out(memory[index], settings, surfaces)
                    if pack.live:
                        _step(pack, settings, surfaces, records, batch + index * width)
            tick, live = tick + 1, 0
            for index in range(count):
                pack, first = lay_out(memory[index], settings, surfaces), batch + index * width
                if pack.live:
                    if settings.is_map:
                        _iterate(pack, records, first)
                    _tick(pack, settings, records, first)
                    ticks.check_pace(pack, tick, settings.steps_per_tick)
                    outcomes[first, TIME] = lanes_in(pack.run, TIME)[0]
                    live |= bits(running(pack))
        for index in range(count):
            _finish(lay_out(memory[index], settings, surfaces), outcomes, batch + index * width)


@helper
def _start(
    pack: Pack, settings: Settings, surfaces: Integers, basis: Floats, plans: Floats, first: int, entries: int
) -> None:
    for lane in range(width_of(pack.run)):
        line = min(first + lane, len(plans) - 1)
        lanes_in(pack.run, layout.STATUS)[lane] = layout.RUNNING if line == first + lane else layout.FINISHED
        for row in range(PLAN_ROWS):
            lanes_in(pack.plan, row)[lane] = plans[line, row]
        for row in range(settings.parameters):
            lanes_in(pack.parameters, row)[lane] = plans[line, PLAN_ROWS + row]
        for row in range(pack.variables):
            lanes_in(pack.state, row)[lane] = plans[line, PLAN_ROWS + settings.parameters + row]
    size = every_lane(pack.run[TIME], 1.0)
    for r in range(pack.variables):
        size = maximum(abs(pack.state[r]), size)
        pack.motion[MOTION_ROWS * r + DIRECTION] = 1.0
        for index in range(pack.tangents):
            tangent_rows(pack, pack.state, index)[r] = tangent_rows(pack, pack.basis, index)[r] = basis[index, r]
    run, plan = pack.run, pack.plan
    run[TIME] = run[LAST_TICK] = pack.context[layout.CLOCK] = plan[layout.START]
    run[SIZE_LIMIT], run[SPEED_TREND], run[CUT_STEP], run[LAST_EVENT] = _BLOW_UP * size, 1.0, _NO_LIMIT, -1.0
    run[WANTED_STEP] = plan[layout.MAX_STEP] if settings.is_fixed_step else _FIRST_STEP
    # Each history entry needs a tick of its own.
    run[LONGEST_STEP] = (plan[END] - plan[TRANSIENT]) / (entries * (settings.steps_per_tick + 1))
    perform(pack, layout.FIND_MODES, 0, pack.state, pack.spare)
    perform(pack, layout.FIELD, pack.tangents, pack.state, pack.slopes)
    stepping.measure_rounding(pack, every_lane(size, 0.0))
    events.refresh(pack, running(pack))
    for index in range(pack.surface_count):
        if surfaces[index, 0] == layout.IMPACT:
            ticks.end_runs(pack, surface_rows(pack, index)[layout.GAP] < -1e-12 * size, layout.BEYOND_WALL)


@inlined
def _step(pack: Pack, settings: Settings, surfaces: Integers, records: Records, first: int) -> None:
    run, plan = pack.run, pack.plan
    now, wanted = run[TIME], run[WANTED_STEP]
    active = running(pack) & (now < plan[END])
    h = minimum(minimum(wanted, run[CUT_STEP]), minimum(plan[layout.MAX_STEP], plan[END] - now))
    h = where(active, minimum(h, maximum(run[LONGEST_STEP], plan[TRANSIENT] - now)), 0.0)
    error = stepping.attempt(pack, settings.step_job, h)
    excess = every_lane(h, 0.0) if settings.is_fixed_step else error * (1.0 / (plan[TOLERANCE] * plan[TOLERANCE]))
    accepted = active & (excess <= stepping.MOST_EXCESS)
    fired, sliver = every_lane(h, -1.0), every_lane(h, 0.0)
    if pack.surface_count:
        roughness, fraction, fired, sliver = survey(pack, h, accepted)
        if not settings.is_fixed_step:
            excess = maximum(stepping.MOST_EXCESS * roughness * roughness, excess)
        # A wild attempt may hint at a shorter step, but cannot place an event here and now.
        run[CUT_STEP] = where((fraction < 1.0) & (accepted | (fraction > 0.1)), fraction * h, _NO_LIMIT)
        accepted &= (excess <= stepping.MOST_EXCESS) & (fraction >= 1.0)
        fired = where(accepted, fired, -1.0)
        for index in range(pack.surface_count):
            surface = surface_rows(pack, index)
            surface[layout.START_GAP] = where(accepted, surface[layout.GAP], surface[layout.START_GAP])
            surface[layout.START_RATE] = where(accepted, surface[layout.RATE], surface[layout.START_RATE])
    if settings.is_fixed_step:
        run[WORST_ERROR] = maximum(where(accepted & (now > plan[TRANSIENT]), error, 0.0), run[WORST_ERROR])
    else:
        stepping.choose_next(pack, settings.steering, h, excess, accepted)
    reached = now + h + sliver
    if records.samples.shape[1] and bits(accepted & (recording.next_sample(pack, records.samples) <= reached)):
        recording.take_samples(pack, records.samples, first, accepted, reached, False)
    if layout.NO_SECTION < settings.section < layout.AT_IMPACTS:
        recording.mark_section(pack, settings, records.marks, first, accepted, h, reached)
    stepping.accept(pack, accepted)
    run[TIME] = where(accepted, now + h, now)
    run[STEPS] += where(active, 1.0, 0.0)
    if bits(fired >= 0.0):
        jumps, hits = events.land(pack, surfaces, fired, sliver)
        run[LAST_EVENT] = where(fired >= 0.0, run[TIME], run[LAST_EVENT])
        recording.note_impacts(pack, settings, records.marks, records.impact_times, first, hits)
        events.cross(pack, surfaces, fired >= 0.0, jumps)


@inlined
def _iterate(pack: Pack, records: Records, first: int) -> None:
    """One iteration of a map, whose "derivative" is its next value."""
    now = pack.run[TIME]
    active = running(pack) & (now < pack.plan[END])
    if bits(active & (recording.next_sample(pack, records.samples) <= now)):
        recording.take_samples(pack, records.samples, first, active, now, True)
    for r in range(pack.rows):
        pack.state[r] = where(active, pack.slopes[r], pack.state[r])
    pack.run[TIME] += where(active, 1.0, 0.0)
    pack.run[STEPS] = pack.run[TIME]


@inlined
def _tick(pack: Pack, settings: Settings, records: Records, first: int) -> None:
    orthonormalize(pack, running(pack), settings.is_map)
    held = events.project(pack, running(pack))
    if bits(held):
        orthonormalize(pack, held, True)
    if pack.surface_count:
        events.refresh(pack, running(pack))
    pack.context[layout.CLOCK] = pack.run[TIME]
    perform(pack, layout.FIELD, pack.tangents if settings.is_map else 0, pack.state, pack.slopes)
    stepping.measure_rounding(pack, pack.run[TIME] - pack.run[LAST_TICK])
    speed, moving = ticks.inspect_motion(pack, settings.is_map)
    if records.history.shape[1]:
        ticks.tally(pack, records.history, first, speed, moving)
    ticks.end_runs(pack, pack.run[TIME] >= pack.plan[END], layout.FINISHED)
    if settings.stop_when_marked:
        ticks.end_runs(pack, pack.run[layout.MARKS] >= records.marks.shape[1], layout.FINISHED)
    if settings.is_pilot:
        ticks.end_pilot_runs(pack)
    ticks.end_stalled_runs(pack)
    pack.run[LAST_TICK] = pack.run[TIME]


@helper
def _finish(pack: Pack, outcomes: Floats, first: int) -> None:
    pack.run[layout.CYCLES] = ticks.count_cycles(pack)
    for lane in range(min(width_of(pack.run), len(outcomes) - first)):
        for row in range(layout.OUTCOME_ROWS):
            outcomes[first + lane, row] = lanes_in(pack.run, row)[lane]
        for r in range(pack.variables):
            outcomes[first + lane, layout.OUTCOME_ROWS + r] = lanes_in(pack.state, r)[lane]
