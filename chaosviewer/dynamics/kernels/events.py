"""What happens on a surface: the jump, capture by the surface, and release from it."""

from chaosviewer.arrays import Integers
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.lanes import Lanes, Mask, bits, where
from chaosviewer.dynamics.kernels.layout import CLOCK, FIRED, GAP, MODE, PEAK_GAP, PEAK_RATE, RATE, SELECTED, TIME
from chaosviewer.dynamics.kernels.orthonormal import orthonormalize
from chaosviewer.dynamics.kernels.pack import Pack, perform, surface_rows, tangent_rows
from chaosviewer.jit import helper, inlined

# Chatter has infinitely many bounces. It ends at a rebound this much slower than the fastest motion.
_SLOWEST_REBOUND = 1e-5
_TOUCHING = 1e-7


@helper
def refresh(pack: Pack, chosen: Mask) -> None:
    """Bring the chosen lanes' gaps up to date with the state."""
    pack.context[CLOCK] = pack.run[TIME]
    perform(pack, layout.WATCH, 0, pack.state, pack.spare)
    for index in range(pack.surface_count):
        surface = surface_rows(pack, index)
        surface[layout.START_GAP] = where(chosen, surface[GAP], surface[layout.START_GAP])
        surface[layout.START_RATE] = where(chosen, surface[RATE], surface[layout.START_RATE])


@inlined
def land(pack: Pack, surfaces: Integers, fired: Lanes, sliver: Lanes) -> tuple[Mask, Mask]:
    """Go the last sliver of time to the fired surfaces. Returns the lanes that jump, and those that hit a wall."""
    lands = fired >= 0.0
    pack.context[CLOCK] = pack.run[TIME]
    perform(pack, layout.FIELD, pack.tangents, pack.state, pack.slopes)
    for r in range(pack.rows):
        pack.state[r] = where(lands, pack.state[r] + sliver * pack.slopes[r], pack.state[r])
    pack.run[TIME] += where(lands, sliver, 0.0)
    jumps = hits = lands & ~lands
    for index in range(pack.surface_count):
        surface = surface_rows(pack, index)
        surface[FIRED] = where(fired == index, 1.0, 0.0)
        crosses = (fired == index) & ~(surface[MODE] == 0.0)
        if surfaces[index, 0] != layout.KINK:
            jumps |= crosses
        if surfaces[index, 0] == layout.IMPACT:
            hits |= crosses
    return jumps, hits


@helper
def cross(pack: Pack, surfaces: Integers, lands: Mask, jumps: Mask) -> None:
    """Carry the state and the tangents over the fired surfaces."""
    pack.context[CLOCK] = pack.run[TIME]
    if bits(jumps):
        orthonormalize(pack, jumps, False)
    perform(pack, layout.JUMP, pack.tangents if bits(jumps) else 0, pack.state, pack.slopes)
    if bits(jumps):
        _release(pack, jumps)
        perform(pack, layout.FIELD, 0, pack.state, pack.spare)
        for index in range(pack.tangents):
            vector, delay = tangent_rows(pack, pack.state, index), pack.tangent_results[index]
            for r in range(pack.variables):
                vector[r] = where(jumps, vector[r] + (pack.slopes[r] - pack.spare[r]) * delay, vector[r])
        refresh(pack, jumps)
        _capture(pack, surfaces, jumps)
        _release(pack, jumps)
        project(pack, jumps)
        # The volume that a jump takes is exact, so it counts on both sides of the check against the divergence.
        pack.state[pack.variables] += orthonormalize(pack, jumps, True)
    refresh(pack, lands)


@inlined
def project(pack: Pack, chosen: Mask) -> Mask:
    """Put those chosen lanes that a surface holds exactly onto it, and return them."""
    held = _select_held(pack, chosen)
    if bits(held):
        pack.context[CLOCK] = pack.run[TIME]
        perform(pack, layout.PROJECT, pack.tangents, pack.state, pack.spare)
    return held


@inlined
def _release(pack: Pack, chosen: Mask) -> None:
    if bits(_select_held(pack, chosen)):
        perform(pack, layout.RELEASE, 0, pack.state, pack.spare)


@inlined
def _select_held(pack: Pack, chosen: Mask) -> Mask:
    held = chosen & ~chosen
    for index in range(pack.surface_count):
        held |= chosen & (surface_rows(pack, index)[MODE] == 0.0)
    pack.context[SELECTED] = where(held, 1.0, 0.0)
    return held


@inlined
def _capture(pack: Pack, surfaces: Integers, jumps: Mask) -> None:
    """Let a fired surface hold a lane that does not get away from it."""
    for index in range(pack.surface_count):
        if surfaces[index, 1]:
            surface = surface_rows(pack, index)
            stays = surface[RATE] < 0.0
            if surfaces[index, 0] == layout.IMPACT:
                is_slow = abs(surface[RATE]) <= _SLOWEST_REBOUND * surface[PEAK_RATE]
                stays = is_slow & (surface[GAP] <= _TOUCHING * surface[PEAK_GAP])
            surface[MODE] = where(jumps & (surface[FIRED] > 0.0) & stays, 0.0, surface[MODE])
