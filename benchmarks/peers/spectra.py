"""Lyapunov spectra by heyoka and pynamicalsys, each in the forms that suit it best.

Reads a job as JSON, and prints its CPU time, memory and spectra. The caller judges the accuracy.
"""

import json
import math
import os
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["NUMBA_NUM_THREADS"] = "1"

import heyoka as hy
import numpy as np
from numba import njit

JOB = json.load(sys.stdin)
NAMES, START = list(JOB["equations"]), np.array(JOB["start"])
SIZE = len(NAMES)
Sweep = Callable[[np.ndarray], np.ndarray]


def field(functions: Any, state: Any, swept: Any, **more: Any) -> list[Any]:
    names = {name: getattr(functions, name) for name in ("sin", "cos", "exp", "tanh")}
    names |= JOB["parameters"] | {JOB["swept"]: swept} | dict(zip(NAMES, state, strict=True)) | more
    return [eval(text.replace("^", "**"), names) for text in JOB["equations"].values()]


@njit(fastmath=True, error_model="numpy")
def orthonormalize(state: np.ndarray, growth: np.ndarray) -> None:
    """On heyoka's layout: a column for each run, holding the state and then the tangent matrix by rows."""
    for run in range(state.shape[1]):
        for column in range(SIZE):
            for earlier in range(column + 1):
                overlap = 0.0
                for row in range(SIZE, SIZE + SIZE * SIZE, SIZE):
                    overlap += state[row + column, run] * state[row + earlier, run]
                length = math.sqrt(abs(overlap))
                for row in range(SIZE, SIZE + SIZE * SIZE, SIZE):
                    if earlier < column:
                        state[row + column, run] -= overlap * state[row + earlier, run]
                    else:
                        state[row + column, run] /= length
            growth[run, column] += math.log(length)


def measure_with(
    plain: Any, full: Any, runs: int, interval: float, prepare: Callable[[np.ndarray], None], aligning: int = 0
) -> Sweep:
    """The tangents run for the last `aligning` intervals of the transient too."""

    def sweep(values: np.ndarray) -> np.ndarray:
        spectra = []
        for batch in np.resize(values, (math.ceil(len(values) / runs), runs)):
            prepare(batch)
            plain.state.reshape(-1, runs)[:] = 0
            plain.state.reshape(-1, runs)[:SIZE] = START[:, None]
            plain.propagate_for(float(JOB["transient"] - aligning * interval))
            state, growth = full.state.reshape(-1, runs), np.zeros((runs, SIZE))
            state[:SIZE], state[SIZE:] = plain.state.reshape(-1, runs)[:SIZE], np.eye(SIZE).reshape(-1, 1)
            for count in (aligning, round(JOB["duration"] / interval)):
                growth[:] = 0
                for _ in range(count):
                    full.propagate_for(float(interval))
                    orthonormalize(state, growth)
            spectra.append(growth / JOB["duration"])
        return np.vstack(spectra)[: len(values)]

    return sweep


def heyoka_batch(tolerance: float, interval: float, copies: int, aligning: int = 0) -> Sweep:
    """SIMD batch mode. Several copies of the system in each lane share the cost of step control."""
    lanes, systems = hy.recommended_simd_size(), []
    for copy in range(copies):
        variables = hy.make_vars(*(f"v{index}_{copy}" for index in range(SIZE + SIZE * SIZE)))
        state, tangents = variables[:SIZE], np.reshape(variables[SIZE:], (SIZE, SIZE))
        slopes = field(hy, state, hy.par[copy])
        jacobian = [[hy.diff(slope, variable) for variable in state] for slope in slopes]
        slopes += [hy.sum([a * b for a, b in zip(row, each, strict=True)]) for row in jacobian for each in tangents.T]
        systems.append(list(zip(variables, slopes, strict=True)))
    plain, full = (
        hy.taylor_adaptive_batch(
            [system[row] for row in range(rows) for system in systems],
            np.zeros((rows * copies, lanes)),
            tol=tolerance,
            fast_math=True,
        )
        for rows in (SIZE, len(systems[0]))
    )

    def prepare(batch: np.ndarray) -> None:
        for integrator in (plain, full):
            integrator.set_time(0.0)
            integrator.pars[:] = batch.reshape(copies, lanes)

    return measure_with(plain, full, lanes * copies, interval, prepare, aligning)


def heyoka_single(tolerance: float, interval: float) -> Sweep:
    state = hy.make_vars(*NAMES)
    system = list(zip(state, field(hy, state, hy.par[0]), strict=True))
    forms = (system, hy.var_ode_sys(system, hy.var_args.vars))
    plain, full = (hy.taylor_adaptive(form, START, tol=tolerance, fast_math=True, compact_mode=False) for form in forms)

    def prepare(batch: np.ndarray) -> None:
        for integrator in (plain, full):
            integrator.time, integrator.pars[0] = 0.0, batch[0]

    return measure_with(plain, full, 1, interval, prepare)


def heyoka_contact(tolerance: float, interval: float) -> Sweep:
    """Hertz contact, switched by events. A power has no Taylor series at 0, so the depth starts at 1e-4."""
    lanes, state, touching = hy.recommended_simd_size(), hy.make_vars(*NAMES), hy.par[1]

    def switch(integrator: Any, direction: int, lane: int) -> bool:
        integrator.pars[1, lane] = direction > 0
        return True

    stiffness = JOB["parameters"]["k"] * touching
    slopes = field(hy, state, hy.par[0], t=hy.time, k=stiffness, max=lambda depth, _: touching * (depth + 1e-4 - 1) + 1)
    full = hy.taylor_adaptive_batch(
        hy.var_ode_sys(list(zip(state, slopes, strict=True)), hy.var_args.vars),
        np.zeros((SIZE, lanes)),
        tol=tolerance,
        fast_math=True,
        compact_mode=False,
        t_events=[hy.t_event_batch(state[0] - JOB["parameters"]["L"], callback=switch)],
    )

    def prepare(batch: np.ndarray) -> None:
        full.set_time(0.0)
        full.reset_cooldowns()
        full.pars[0], full.pars[1] = batch, 0

    return measure_with(full, full, lanes, interval, prepare)


def pynamicalsys(tolerance: float = 0, step: float = 0) -> Sweep:
    import sympy
    from pynamicalsys import ContinuousDynamicalSystem

    state, swept = sympy.symbols(f"v:{SIZE}"), sympy.Symbol("p")
    slopes = sympy.Matrix(field(sympy, state, swept))
    flow, jacobian = (
        njit(sympy.lambdify([*state, swept], tuple(entry + sympy.Float(1e-300) for entry in matrix), "math"))
        for matrix in (slopes, slopes.jacobian(state))
    )
    system = ContinuousDynamicalSystem(
        equations_of_motion=njit(lambda t, u, p: np.array(flow(u[0], u[1], u[2], p[0]))),
        jacobian=njit(lambda t, u, p: np.array(jacobian(u[0], u[1], u[2], p[0])).reshape(3, 3)),
        system_dimension=SIZE,
        number_of_parameters=1,
    )
    if step:
        system.integrator("rk4", time_step=step)
    else:
        system.integrator("rk45", atol=tolerance, rtol=tolerance)
    total, transient = JOB["transient"] + JOB["duration"], JOB["transient"]
    return lambda values: np.array([system.lyapunov(START, total, [value], transient) for value in values])


def main() -> None:
    hy.set_nthreads(1)
    peer, settings, stride = JOB["setting"]
    sweep, values, seconds = globals()[peer](**settings), np.array(JOB["values"][::stride]), []
    sweep(values[:1])
    for _ in range(3):
        start = time.process_time()
        spectra = sweep(values)
        seconds.append(time.process_time() - start)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"rate": len(values) / min(seconds), "megabytes": megabytes, "spectra": spectra.tolist()}))


if __name__ == "__main__":
    main()
