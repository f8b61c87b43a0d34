"""The engine alone: start-up, new systems, two cores, ten times the size, and the distance from the core's peak."""

import subprocess
import sys
import time
from functools import partial
from typing import Any

import numba
import numpy as np

import chaosviewer as cv
from benchmarks.measuring import best_time, cost
from chaosviewer.arrays import Floats
from chaosviewer.dynamics import engine
from chaosviewer.dynamics.codegen.runge_kutta import quick_step
from chaosviewer.dynamics.codegen.tableaux import tableau_for
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.kernels.lanes import rows_of

LANES = tuple(range(layout.BATCH))
LORENZ = cv.load_system("lorenz")
wall_time = partial(best_time, clock=time.perf_counter)


def start_up() -> None:
    for command in ("-c import chaosviewer", "-m chaosviewer --help", "-m chaosviewer spectrum lorenz"):
        words = [sys.executable, *command.split(" ", 1 if command.startswith("-c") else -1)]
        print(f"python {command}: {wall_time(partial(subprocess.check_output, words), 5):.2f} s")


def new_systems() -> None:
    def ring(size: int) -> list[str]:
        return [f"(x{(i + 1) % size} - x{(i - 2) % size})*x{(i - 1) % size} - x{i} + 8" for i in range(size)]

    weights = np.random.default_rng(0).normal(0, 0.5, (40, 40))
    network = [f"-x{i}" + "".join(f" + {w:.3f}*tanh(x{j})" for j, w in enumerate(row)) for i, row in enumerate(weights)]
    halvorsen = [f"-1.27*x{i} - 4*x{(i + 1) % 3} - 4*x{(i + 2) % 3} - x{(i + 1) % 3}^2" for i in range(3)]
    for title, equations in {"3 variables": halvorsen, "40 in a ring": ring(40), "40 all coupled": network}.items():
        text = "[equations]\n" + "".join(f'x{i} = "{each}"\n' for i, each in enumerate(equations))
        text += "[initial]\n" + "".join(f"x{i} = {-5 * (i == 0)}\n" for i in range(len(equations)))
        start = time.perf_counter()
        cv.simulate(system := cv.parse_system(text))
        simulated = time.perf_counter() - start
        regime = cv.lyapunov_spectrum(system).regime
        measured = time.perf_counter() - start
        print(f"New system, {title}: trajectory {simulated:.2f} s, spectrum {measured:.2f} s ({regime})")


def sweep(points: int, duration: float, workers: int = 1) -> None:
    cv.sweep(LORENZ, {"rho": np.linspace(20, 250, points)}, duration, duration / 10, workers=workers)


def scaling() -> None:
    one, two = (wall_time(partial(sweep, 2048, 1000, workers)) for workers in (1, 2))
    print(f"Two cores: {one / two:.2f}x one")
    for title, usual, larger in (
        ("sweep points", partial(sweep, 1000, 1000), partial(sweep, 10_000, 1000)),
        ("sweep duration", partial(sweep, 256, 1000), partial(sweep, 256, 10_000)),
        ("simulated samples", partial(cv.simulate, LORENZ, 1000, 0), partial(cv.simulate, LORENZ, 10_000, 0)),
    ):
        (seconds, megabytes), (more_seconds, more_megabytes) = cost(usual, 4), cost(larger, 4)
        print(
            f"Ten times the {title}: {more_seconds / seconds:.1f}x the time, {megabytes:.1f} to {more_megabytes:.1f} MB"
        )


@numba.njit(fastmath=True)
def multiply_and_add(memory: Floats, rounds: int) -> None:
    rows: Any = rows_of(memory, LANES)
    a, b, c, x = rows[0], rows[1], rows[2], rows[3]
    for _ in range(rounds):
        a, b, c = a * x + x, b * x + x, c * x + x
    rows[0] = a + b + c


def peak() -> None:
    memory, rounds = engine.aligned_rows(4 * layout.PACKS), 10**7
    memory[:] = 0.5
    most = 2 * 3 * layout.BATCH * rounds / best_time(partial(multiply_and_add, memory, rounds))
    nodes = quick_step(LORENZ.model, tableau_for(LORENZ.model), LORENZ.model.field, {}).nodes()
    single = set()
    for node in nodes:
        if node.op == "single" or (node.op != "double" and not single.isdisjoint(node.args)):
            single.add(node)
    # The core does two operations in single precision for each one in double.
    operations = sum(0.5 if node in single else 1 for node in nodes if node.op in ("add", "sub", "mul", "div"))
    plans = engine.new_plans(np.tile(list(LORENZ.values.values()), (layout.BATCH, 1)), tolerance=1e-4)
    plans[:, layout.END] = 10_000
    runs = engine.Runs(LORENZ, engine.Job(tangents=3, is_coarse=True, history=64), plans)
    seconds = best_time(partial(engine.carry_out, runs, cv.Stop()))
    reached = operations * runs.outcomes[:, layout.STEPS].sum() / seconds
    print(f"Lorenz kernel: {reached / 1e9:.0f} of {most / 1e9:.0f} Gflop/s, {reached / most:.0%} of the core's peak")


if __name__ == "__main__":
    cv.lyapunov_spectrum(LORENZ)
    for part in (start_up, new_systems, scaling, peak):
        part()
