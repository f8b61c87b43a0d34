"""Wolf's QR step: make the tangents orthonormal again, and book how much each has grown."""

from chaosviewer.dynamics.kernels.lanes import (
    Lanes,
    Mask,
    Rows,
    bits,
    every_lane,
    log,
    maximum,
    own_aligned_frame,
    sqrt,
    where,
)
from chaosviewer.dynamics.kernels.pack import Pack, tangent_rows
from chaosviewer.jit import helper, inlined

# What is left of a tangent counts as nothing below this share of its squared length.
_COLLAPSED = 1e-26


@helper
def orthonormalize(pack: Pack, chosen: Mask, may_collapse: bool) -> Lanes:
    """Modified Gram-Schmidt in the chosen lanes. Returns the log growth of the tangents' volume.

    A tangent that has collapsed starts afresh, since sticking may end for good.
    """
    own_aligned_frame()
    size, volume = pack.variables, every_lane(pack.state[0], 0.0)
    for index in range(pack.tangents):
        vector = tangent_rows(pack, pack.state, index)
        before = _dot(vector, vector, size)
        left = _remove_earlier(pack, vector, index, chosen)
        growth = where(chosen, 0.5 * log(maximum(1e-300, left)), 0.0)
        collapsed = chosen & (left < _COLLAPSED * maximum(before, 1.0))
        if bits(collapsed):
            fresh = tangent_rows(pack, pack.basis, index)
            for r in range(size):
                vector[r] = where(collapsed, fresh[r], vector[r])
            left = _remove_earlier(pack, vector, index, collapsed)
            if may_collapse:
                growth = where(collapsed, 0.0, growth)
                pack.growth[pack.tangents + index] += where(collapsed, 1.0, 0.0)
        scale = where(chosen, 1.0 / sqrt(maximum(1e-300, left)), 1.0)
        for r in range(size):
            vector[r] *= scale
        pack.growth[index] += growth
        volume += growth
    return volume


@inlined
def _dot(left: Rows, right: Rows, size: int) -> Lanes:
    total = left[0] * right[0]
    for r in range(1, size):
        total += left[r] * right[r]
    return total


@inlined
def _remove_earlier(pack: Pack, vector: Rows, index: int, chosen: Mask) -> Lanes:
    """Subtract the parts along the earlier tangents, and return the squared length that is left."""
    for earlier in range(index):
        unit = tangent_rows(pack, pack.state, earlier)
        overlap = where(chosen, _dot(unit, vector, pack.variables), 0.0)
        for r in range(pack.variables):
            vector[r] -= overlap * unit[r]
    return _dot(vector, vector, pack.variables)
