import math
import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import chaosviewer as cv
from chaosviewer.dynamics.codegen.tableaux import CASH_KARP, DORMAND_PRINCE
from chaosviewer.dynamics.engine import Job, Runs, carry_out, new_plans
from chaosviewer.dynamics.kernels import layout
from chaosviewer.dynamics.observe import observe
from tests.make_system import flow, iterated, oscillator

LORENZ = cv.load_system("lorenz")


@pytest.mark.parametrize(
    ("formula", "expected", "low", "high"),
    [
        ("sin(a)", np.sin, -1e5, 1e5),
        ("cos(a)", np.cos, -1e5, 1e5),
        ("exp(a)", np.exp, -500, 60),
        ("log(a)", np.log, 1e-9, 1e3),
        ("tanh(a)", np.tanh, -30, 30),
        ("1e9*tanh(a)", lambda a: 1e9 * np.tanh(a), -1e-9, 1e-9),
        ("sinh(a) + cosh(a/2)", lambda a: np.sinh(a) + np.cosh(a / 2), 0, 30),
        ("a^0.37 + a^-2.5 + 2^a", lambda a: a**0.37 + a**-2.5 + 2**a, 0.01, 20),
        ("a^floor(abs(a))", lambda a: a ** np.floor(np.abs(a)), -9, 9),
        ("atan2(a, 2) + asin(a) + sign(a)", lambda a: np.arctan2(a, 2) + np.arcsin(a) + np.sign(a), -1, 1),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_the_vector_functions_agree_with_numpy(formula, expected, low, high):
    arguments = np.random.default_rng(0).uniform(low, high, 2000)
    plans = new_plans(np.column_stack([arguments, 0 * arguments]), tolerance=1)
    plans[:, layout.END] = 1
    found = carry_out(Runs(iterated({"x": formula}, {"x": 0}, {"a": 1}), Job(), plans), cv.Stop()).final_states[:, 0]
    assert found == pytest.approx(expected(arguments), rel=2e-14, abs=2e-15)


@pytest.mark.parametrize(("tableau", "order", "embedded"), [(CASH_KARP, 5, 4), (DORMAND_PRINCE, 8, 5)])
def test_the_tableaux_integrate_polynomials_up_to_their_orders(tableau, order, embedded):
    nodes = np.array([sum(stage) for stage in tableau.stages])
    assert [tableau.weights @ nodes**power * (power + 1) for power in range(order)] == pytest.approx(np.ones(order))
    assert [tableau.errors @ nodes**power for power in range(embedded)] == pytest.approx(np.zeros(embedded), abs=1e-13)


@pytest.mark.parametrize(("extra", "order", "step"), [("", 8, 0.25), (" + max(x - 9, 0)", 5, 0.05)])
def test_the_error_falls_with_the_order_of_the_method(extra, order, step):
    system = flow({"x": "x^2*cos(t)" + extra}, {"x": 0.6})
    errors = [
        abs(cv.simulate(system, 4, 0, rate=0.25, step=h).states[-1, 0] - 1 / (1 / 0.6 - math.sin(4)))
        for h in (step, step / 2)
    ]
    assert math.log2(errors[0] / errors[1]) > order - 0.7


@settings(max_examples=25)
@given(st.lists(st.floats(-1, 1), min_size=9, max_size=9))
def test_a_linear_flows_exponents_are_the_real_parts_of_its_eigenvalues(entries):
    matrix = np.reshape(entries, (3, 3)) - 3.5 * np.eye(3)
    names = [f"a{row}{column}" for row in range(3) for column in range(3)]
    equations = {f"x{row}": " + ".join(f"a{row}{column}*x{column}" for column in range(3)) for row in range(3)}
    system = flow(equations, dict.fromkeys(equations, 1), dict(zip(names, matrix.ravel().tolist(), strict=True)))
    expected = np.sort(np.linalg.eigvals(matrix).real)[::-1]
    assert cv.lyapunov_spectrum(system, 2000, 200).exponents == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("key", ["lorenz", "vibro-impact", "belt-friction", "bouncing-ball", "henon"])
def test_a_point_gives_the_same_bits_whatever_runs_beside_it(key):
    system = cv.load_system(key)
    name = next(iter(system.parameters))
    values = np.linspace(*system.range_of(name), 70)
    together = cv.sweep(system, {name: values}, cycles=200, workers=2)
    apart = cv.sweep(system, {name: values[::-9]}, cycles=200, workers=1)
    np.testing.assert_array_equal(together.exponents[::-9], apart.exponents)


@pytest.mark.parametrize("key", cv.catalogue())
def test_a_run_alone_gives_the_bits_that_it_gives_in_a_pack(key):
    system = cv.load_system(key)
    name = next(iter(system.parameters))
    values = np.linspace(*system.range_of(name), 5)
    together = cv.sweep(system, {name: values}, cycles=50, tolerance=1e-6)
    for line in (1, 3):
        alone = cv.sweep(system, {name: values[[line]]}, cycles=50, tolerance=1e-6)
        np.testing.assert_array_equal(alone.exponents[0], together.exponents[line])


@pytest.mark.parametrize("count", [2, 8, 9, 11])
def test_a_run_alone_takes_any_number_of_tangents(count):
    rates = np.linspace(0.1, 1.1, 11)
    chain = {f"x{i}": f"-{rate}*x{i} + 0.1*x{max(i - 1, 0)}*{min(i, 1)}" for i, rate in enumerate(rates)}
    spectrum = cv.lyapunov_spectrum(flow(chain, dict.fromkeys(chain, 1)), 500, 500, count=count)
    assert spectrum.exponents == pytest.approx(-rates[:count], abs=1e-3)


def test_a_sensitive_cycle_is_not_driven_into_chaos():
    """scipy's own integrator, at a fine tolerance, finds that the peaks repeat in this window of the network."""
    weights = np.linspace(1.786, 1.79, 9)
    for w in weights[::4]:
        coupling = np.array([[2, -1.2, 0], [w, 1.71, 1.15], [-4.75, 0, 1.1]])

        def field(_, state, coupling=coupling):
            return coupling @ np.tanh(state) - state

        def turn(time, state):
            return field(time, state)[0]

        turns = solve_ivp(field, (0, 3000), [0.1] * 3, "DOP853", events=turn, rtol=1e-9, atol=1e-11).y_events[0]
        assert np.abs(turns[-100:-1] - turns[-1]).max(axis=1).min() < 1e-4
    assert set(cv.sweep(cv.load_system("hopfield"), {"w": weights}).regimes) == {"periodic"}


def test_a_grid_has_an_axis_for_each_name():
    result = cv.sweep(oscillator("-k*x - d*v", parameters={"k": 1, "d": 1}), {"d": [0.2, 0.4, 0.6], "k": [1, 2]})
    assert (result.regimes.shape, result.exponents.shape) == ((3, 2), (3, 2, 2))
    assert result.exponents[:, 1, 0] == pytest.approx([-0.1, -0.2, -0.3], abs=0.003)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_process_does_not_wait_for_its_parents_thread():
    script = """
import multiprocessing, chaosviewer as cv
system = cv.load_system("lorenz")
cv.lyapunov_spectrum(system, 100)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(cv.lyapunov_spectrum, [system, 100]).get(60).regime)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "chaotic"


def test_an_executor_gives_the_same_numbers():
    axes = {"rho": np.linspace(20, 250, 70)}
    local = cv.sweep(LORENZ, axes, 100)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        remote = cv.sweep(LORENZ, axes, 100, executor=executor)
    np.testing.assert_array_equal(local.exponents, remote.exponents)
    assert list(local.regimes) == list(remote.regimes)


def test_progress_reaches_the_total_and_a_stop_cancels():
    seen = []
    cv.sweep(LORENZ, {"rho": np.linspace(20, 250, 100)}, 100, progress=lambda *both: seen.append(both))
    assert seen == sorted(seen)
    assert seen[-1] == (100, 100)
    stop = cv.Stop()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(cv.Cancelled):
        cv.sweep(LORENZ, {"rho": np.full(10_000, 28)}, 1e6, stop=stop)


def test_the_history_ends_on_the_result():
    spectrum = cv.lyapunov_spectrum(cv.load_system("vibro-impact"), 5000, 500)
    assert spectrum.history[-1] == pytest.approx(spectrum.exponents)
    assert 500 < spectrum.history_times[0] < spectrum.history_times[-1] <= 5500


def test_observed_samples_follow_the_equations():
    system = oscillator("cos(w*t) - 0.2*v - x", parameters={"w": 1})
    seen = observe(system, {"w": [0.5, 2.0]}, samples=500)
    for index, frequency in enumerate([0.5, 2.0]):
        assert seen.signal(index, "x").values.max() == pytest.approx(
            1 / math.hypot(1 - frequency**2, 0.2 * frequency), rel=0.01
        )
        assert np.polyfit(np.arange(500) / seen.rates[index], seen.growth[index], 1)[0] == pytest.approx(
            -0.1, abs=0.005
        )


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        (cv.Section("peaks", "x"), [2, 0]),
        (cv.Section("crossing", "x", 1.0), [1, math.sqrt(3)]),
        (cv.Section("strobe", level=2 * math.pi), [0, 2]),
    ],
)
def test_sections_of_a_circle(section, expected):
    points = cv.simulate(oscillator("-x", x=0, v=2), 62.9, 0, section=section).section_states
    assert points[:10] == pytest.approx(np.tile(expected, (10, 1)), abs=1e-5)


def test_a_bifurcation_diagram_shows_the_known_periods_and_points():
    diagram = cv.bifurcation(cv.load_system("logistic"), "r", [2.9, 3.2, 3.5, 3.835, 3.9])
    assert list(diagram.periods) == [1, 2, 4, 3, 0]
    assert diagram.samples[0] == pytest.approx(1 - 1 / 2.9)
    assert list(cv.bifurcation(cv.load_system("rossler"), "c", [2.5, 3.5, 4, 5.7]).periods) == [1, 2, 4, 0]


def test_continuation_shows_a_hardening_springs_hysteresis():
    spring = oscillator("0.3*cos(w*t) - 0.05*v - x - 0.2*x^3", x=0, parameters={"w": 1})
    frequencies, peaks = np.linspace(0.9, 1.8, 91), cv.Section("peaks", "x")
    up, down = (cv.bifurcation(spring, "w", frequencies, section=peaks, continuation=way) for way in ("up", "down"))
    # Harmonic balance at w = 1.4: ((1 - w² + 0.15 A²)² + (0.05 w)²) A² = 0.3².
    squares = np.sort(np.roots([0.15**2, 0.3 * (1 - 1.96), (1 - 1.96) ** 2 + 0.07**2, -0.09]).real)
    assert (down.samples[50, 0], up.samples[50, 0]) == pytest.approx(np.sqrt(squares[[0, 2]]), rel=0.03)
    resumed = spring.with_values({"w": 1.4, "x": up.ends[50, 0], "v": up.ends[50, 1]})
    assert cv.simulate(resumed)["x"].values.max() == pytest.approx(up.samples[50, 0], rel=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cv.simulate("lorenz"), "load_system"),
        (lambda: cv.simulate(LORENZ, -1), "duration"),
        (lambda: cv.simulate(LORENZ, 1e12), "limit"),
        (lambda: cv.simulate(LORENZ, 1)["w"], "no variable 'w'"),
        (lambda: cv.lyapunov_spectrum(LORENZ, math.nan), "duration"),
        (lambda: cv.lyapunov_spectrum(LORENZ, count=0), "count"),
        (lambda: cv.lyapunov_spectrum(cv.load_system("henon"), step=0.1), "map takes no step"),
        (lambda: cv.sweep(LORENZ, {"rho": []}), "not empty"),
        (lambda: cv.sweep(LORENZ, {"rho": [1, math.inf]}), "finite"),
        (lambda: cv.sweep(LORENZ, {"r": [1]}), "no parameter"),
        (lambda: cv.sweep(LORENZ, dict.fromkeys("xyz", np.arange(1e4))), "limit"),
        (lambda: cv.sweep(LORENZ, {"rho": [1]}, workers=0), "workers"),
        (lambda: cv.bifurcation(LORENZ, "rho", [28], section=cv.Section("strobe")), "no periodic forcing"),
    ],
)
def test_bad_requests_are_explained(call, message):
    with pytest.raises(cv.ChaosViewerError, match=message):
        call()


def test_twenty_oscillators_all_coupled_by_sines():
    """Equal Kuramoto oscillators lock in phase, where every difference decays at the coupling strength."""
    sums = ["".join(f" + sin(x{j} - x{i})" for j in range(20) if j != i) for i in range(20)]
    text = "[equations]\n" + "".join(f'x{i} = "1 + 0.3/20*(0{terms})"\n' for i, terms in enumerate(sums))
    text += "[initial]\n" + "".join(f"x{i} = {i / 20}\n" for i in range(20))
    exponents = cv.lyapunov_spectrum(cv.parse_system(text), 200, 100, count=3).exponents
    assert exponents == pytest.approx([0, -0.3, -0.3], abs=1e-3)
