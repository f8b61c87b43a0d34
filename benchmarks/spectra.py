"""Sweeps under default settings against the fastest peer setting that passes the same accuracy gate. One core."""

import json
import resource
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import chaosviewer as cv
from benchmarks.measuring import PEERS, PEERS_PYTHON, best_time
from chaosviewer.arrays import Floats

DURATION, TRANSIENT = 1000, 100
PATIENCE = 25
Setting = tuple[str, dict[str, float], int]  # the peer, its options, and which share of the values it gets
Gate = Callable[[Floats, Floats], bool]


def ours(system: cv.System, values: Floats, **options: Any) -> Floats:
    name = next(iter(system.parameters))
    if len(values) == 1:
        exponents = cv.lyapunov_spectrum(
            system.with_values({name: values[0]}), DURATION, TRANSIENT, **options
        ).exponents
    else:
        exponents = cv.sweep(system, {name: values}, DURATION, TRANSIENT, workers=1, **options).exponents
    return exponents[exponents != 0].reshape(len(values), -1)  # without the zero of a forcing's phase


def theirs(system: cv.System, values: Floats, setting: Setting) -> dict[str, Any] | None:
    """None if the peer does not finish, as happens where a loose tolerance lets a run blow up."""
    job = {"equations": system.equations, "parameters": system.parameters, "start": list(system.initial.values())}
    job |= {"swept": next(iter(system.parameters)), "values": values.tolist(), "setting": setting}
    job |= {"duration": DURATION, "transient": TRANSIENT}
    command = [PEERS_PYTHON, PEERS / "spectra.py"]
    try:
        return json.loads(subprocess.check_output(command, input=json.dumps(job), text=True, timeout=PATIENCE))
    except subprocess.TimeoutExpired:
        print(f"  {setting[0]} with {setting[1]} did not finish within {PATIENCE} s", flush=True)
        return None


def contest(title: str, system: cv.System, values: Floats, settings: list[Setting], gate: Gate) -> float:
    reference, found = ours(system, values, tolerance=1e-8), ours(system, values)
    rate, best = 0.0, dict[str, tuple[float, str]]()
    for peer, options, stride in settings:
        if peer.startswith("heyoka"):  # in turns, since the machine's speed drifts
            rate = max(len(values) / best_time(partial(ours, system, values)), rate)
        result = theirs(system, values, (peer, options, stride))
        if result and gate(np.array(result["spectra"]), reference[::stride]):
            name, detail = peer.split("_")[0], f"{options}, {result['megabytes']:.0f} MB"
            best[name] = max(best.get(name, (0, "")), (result["rate"], detail))
    ratios = "; ".join(
        f"{rate / speed:.1f}x {name} ({speed:,.0f}/s, {detail})" for name, (speed, detail) in best.items()
    )
    verdict = "passes" if gate(found, reference) else "FAILS"
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{title}: {rate:,.0f}/s, {megabytes:.0f} MB, {verdict} the gate; {ratios or 'no peer setting passes'}",
        flush=True,
    )
    return rate


def lorenz_gate(spectra: Floats, _: Floats) -> bool:
    """The sum within 0.01 everywhere, and the largest exponent within 0.02 at the first value, which is ρ = 28."""
    return bool(np.abs(spectra.sum(axis=1) + 41 / 3).max() < 0.01 and abs(spectra[0].max() - 0.9056) < 0.02)


def hertz_gate(spectra: Floats, reference: Floats) -> bool:
    """The sum within 0.01 everywhere, and the largest exponent within 0.01 of a far finer run at 90% of the values."""
    agrees = np.abs(spectra.max(axis=1) - reference.max(axis=1)) < 0.01
    return bool(np.abs(spectra.sum(axis=1) + 0.1).max() < 0.01 and agrees.mean() >= 0.9)


def general_gate(spectra: Floats, reference: Floats) -> bool:
    """Half of all exponents within 0.002, and nine in ten within 0.02 or 5%, of a far finer run."""
    misses = np.abs(np.sort(spectra) - np.sort(reference))
    is_close = misses < np.maximum(0.02, 0.05 * np.abs(np.sort(reference)))
    return bool(np.median(misses) < 0.002 + 0.001 * np.abs(reference).mean() and is_close.mean() >= 0.9)


def batches(tolerances: tuple[float, ...], interval: float, copies: tuple[int, ...]) -> list[Setting]:
    options = [{"tolerance": tolerance, "interval": interval, "copies": n} for tolerance in tolerances for n in copies]
    return [("heyoka_batch", each, 1) for each in options]


def paper() -> None:
    lorenz, rhos = cv.load_system("lorenz"), np.append(28, np.linspace(20, 250, 255))
    slow: list[Setting] = [("pynamicalsys", {"tolerance": tolerance}, 85) for tolerance in (1e-3, 1e-4)]
    contest("Lorenz sweep", lorenz, rhos, batches((1e-2, 1e-3), 1, (4,)) + slow, lorenz_gate)
    alone: list[Setting] = [("heyoka_single", {"tolerance": tolerance, "interval": 1}, 1) for tolerance in (1e-2, 1e-4)]
    contest("One Lorenz spectrum", lorenz, rhos[:1], alone, lorenz_gate)
    etas = np.linspace(0.6, 0.9, 512)
    events: list[Setting] = [("heyoka_contact", {"tolerance": 1e-6, "interval": interval}, 1) for interval in (10, 50)]
    hertz = contest("Hertz sweep", cv.load_system("vibro-impact").with_parameters(d=0.1), etas, events, hertz_gate)
    rigid = best_time(partial(ours, cv.load_system("rigid-impact").with_parameters(d=0.1), etas), 5)
    print(f"Rigid-wall sweep: {rigid * hertz / len(etas):.2f}x the cost of the Hertz sweep")


def catalogue() -> None:
    for key, system in cv.catalogue().items():
        if len(system.variables) == 3 and not system.model.surfaces and key != "lorenz":
            values = np.linspace(*system.range_of(next(iter(system.parameters))), 256)
            settings = batches((1e-2, 1e-4, 1e-6), 1, (1, 4))
            settings += [(peer, options | {"aligning": 30}, 1) for peer, options, _ in settings[1::2]]
            tried = ({"tolerance": 1e-3}, {"tolerance": 1e-5}, {"step": 0.2}, {"step": 0.02})
            settings += [("pynamicalsys", options, 32) for options in tried]
            contest(f"{key} sweep", system, values, settings, general_gate)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["paper", "catalogue"]:
        {"paper": paper, "catalogue": catalogue}[part]()
