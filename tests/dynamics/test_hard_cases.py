"""Inputs on which tools of this kind go wrong, all under default settings."""

import math

import numpy as np
import pytest

import chaosviewer as cv
from tests.make_system import flow, iterated, lorenz_96, oscillator

LORENZ = cv.load_system("lorenz")
FLOOR = [{"when": "x <= 0", "reset": {"v": "-e*v"}}]


def test_plain_decay_does_not_underflow():
    spectrum = cv.lyapunov_spectrum(flow({"x": "-x"}, {"x": 1}), 10_000)
    assert (spectrum.exponents, spectrum.regime) == (pytest.approx([-1], abs=1e-3), "equilibrium")


@pytest.mark.parametrize("rho", [0.5, 10])
def test_an_equilibriums_exponents_are_the_real_parts_of_its_eigenvalues(rho):
    x = math.sqrt(8 / 3 * max(rho - 1, 0))
    jacobian = [[-10, 10, 0], [min(rho, 1), -1, -x], [x, x, -8 / 3]]
    spectrum = cv.lyapunov_spectrum(LORENZ.with_parameters(rho=rho))
    assert spectrum.regime == "equilibrium"
    assert spectrum.exponents == pytest.approx(np.sort(np.linalg.eigvals(jacobian).real)[::-1], abs=1e-3)


def test_a_start_on_an_unstable_equilibrium_is_not_chaos():
    spectrum = cv.lyapunov_spectrum(LORENZ.with_initial(y=0))
    assert spectrum.regime == "equilibrium"
    assert "unstable" in spectrum.reason


def test_a_forced_linear_oscillator_has_the_zero_of_its_phase():
    spectrum = cv.lyapunov_spectrum(oscillator("cos(0.7*t) - 0.1*v - x"))
    assert spectrum.exponents == pytest.approx([0, -0.05, -0.05], abs=1e-4)
    assert (spectrum.regime, spectrum.forcing_index, spectrum.exponents[0]) == ("periodic", 0, 0)


@pytest.mark.parametrize(
    ("system", "regime"),
    [
        (oscillator("cos(0.7*t) + sin(sqrt(2)*t) - 0.1*v - x"), "quasiperiodic"),
        (oscillator("cos(0.7*t) + sin(1.4*t) - 0.1*v - x"), "periodic"),
        (oscillator("sign(sin(t/2)) + mod(t, 4*pi) - 0.3*v - x"), "periodic"),
        (oscillator("cos(t/sqrt(2)) - x"), "quasiperiodic"),
        (oscillator("-x"), "periodic"),
        (oscillator("-sin(x)", x=2), "periodic"),
        (oscillator("-x - 0.001*v"), "equilibrium"),
        (oscillator("-x - 0.3*sign(v)", x=5), "equilibrium"),
        (oscillator("sin(t + sin(log(1 + t)*20)) - v - x"), "undecided"),
        (flow({"a": "b*c", "b": "-2*a*c", "c": "a*b"}, {"a": 1, "b": 0.3, "c": 0.2}), "periodic"),  # a spinning top
        (flow({"x": "1.5 - sin(x)"}, {"x": 0}), "periodic"),
        (flow({"x": "0"}, {"x": 1}), "equilibrium"),
        (iterated({"x": "3.2*x*(1 - x) + 0.01*sin(t)"}, {"x": 0.4}), "quasiperiodic"),
        (iterated({"x": "2*x*(1 - x)"}, {"x": 0.3}), "equilibrium"),  # superstable
        (iterated({"x": "1.9*min(x, 1 - x)"}, {"x": 0.3}), "chaotic"),
    ],
    ids=lambda case: list(case.equations.values())[-1] if isinstance(case, cv.System) else case,
)
def test_regimes_known_from_theory(system, regime):
    assert cv.lyapunov_spectrum(system, cycles=2000).regime == regime


def test_a_short_run_is_undecided_and_has_a_wide_error():
    spectrum = cv.lyapunov_spectrum(cv.load_system("rossler"), 10)
    assert spectrum.regime == "undecided"
    assert spectrum.errors[0] > 0.05


def test_chaos_that_settles_is_not_called_chaotic():
    wanderers = 0
    for x, y, z in cv.simulate(LORENZ, 40, rate=1).states - [0, 0, 6]:
        system = LORENZ.with_values({"rho": 22, "x": x, "y": y, "z": z})
        spectrum = cv.lyapunov_spectrum(system, 1500, 0)
        assert spectrum.regime == "equilibrium"
        wanderers += spectrum.history[2, 0] > 0.3
    assert wanderers >= 5


@pytest.mark.parametrize("damping", [-1, -0.1, -0.002])
def test_negative_damping_diverges(damping):
    spectrum = cv.lyapunov_spectrum(oscillator("-d*v - x", parameters={"d": damping}))
    assert spectrum.regime == "diverged"
    assert spectrum.diverged_at > 0
    assert np.isnan(spectrum.exponents).all()


def test_blow_up_is_timed_and_leaves_the_rest_of_a_sweep_unharmed():
    system = flow({"x": "x^2 - a*x"}, {"x": 1}, {"a": 0})
    assert cv.lyapunov_spectrum(system).diverged_at == pytest.approx(1, abs=1e-3)
    run = cv.simulate(system, 2, 0)
    assert run.diverged_at == pytest.approx(1, abs=1e-6)
    assert run["x"].values[:400] == pytest.approx(1 / (1 - run.times[:400]), rel=1e-7)
    result = cv.sweep(system, {"a": [2, 0, 3]})
    assert list(result.regimes) == ["equilibrium", "diverged", "equilibrium"]
    assert result.exponents[[0, 2], 0] == pytest.approx([-2, -3], abs=0.005)


def test_leaving_the_domain_is_reported_with_its_time():
    spectrum = cv.lyapunov_spectrum(flow({"x": "-1", "y": "sqrt(x)"}, {"x": 3, "y": 0}), 10)
    assert (spectrum.regime, spectrum.diverged_at) == ("diverged", pytest.approx(3, abs=1e-3))


@pytest.mark.parametrize("stiffness", [1e2, 1e4, 1e6, 1e8])
def test_stiff_contact_gives_the_same_spectrum_at_half_the_step(stiffness):
    system = cv.load_system("vibro-impact").with_parameters(k=stiffness)
    etas = {"eta": [0.72, 0.8, 1.0]}
    usual, finer = cv.sweep(system, etas), cv.sweep(system, etas, tolerance=1e-4 / 2**5)
    assert list(usual.regimes) == list(finer.regimes)
    assert (np.abs(usual.exponents - finer.exponents) <= 4 * np.hypot(usual.errors, finer.errors)).all()
    assert usual.exponents.sum(axis=1) == pytest.approx(-0.05, abs=0.001)


def test_the_stiffest_contact_is_an_elastic_wall():
    hertz = cv.lyapunov_spectrum(cv.load_system("vibro-impact").with_parameters(k=1e8, eta=0.72), cycles=4000)
    rigid = cv.lyapunov_spectrum(cv.load_system("rigid-impact").with_parameters(e=1, eta=0.72), cycles=4000)
    assert hertz.regime == "chaotic"
    assert hertz.exponents == pytest.approx(rigid.exponents, abs=0.005)


def test_a_relaxation_oscillation():
    spectrum = cv.lyapunov_spectrum(oscillator("100*(1 - x^2)*v - x", x=2))
    # On the slow branches dt = mu (x - 1/x) dx, which gives the mean of the divergence for large mu.
    assert spectrum.exponents == pytest.approx(
        [0, -100 * (0.75 + math.log(2)) / (1.5 - math.log(2))], rel=0.015, abs=0.003
    )
    assert spectrum.regime == "periodic"


def test_hopeless_stiffness_and_a_step_that_is_too_long_are_refused():
    for spectrum in (
        cv.lyapunov_spectrum(oscillator("1e9*(cos(t) - v) - x"), 1000),
        cv.lyapunov_spectrum(cv.load_system("vibro-impact").with_parameters(k=1e8), 1000, step=0.01),
    ):
        assert spectrum.regime == "undecided"
        assert "stiff" in spectrum.reason


@pytest.mark.parametrize(
    ("pace", "size", "offset"), [(1e-4, 1, 0), (1e4, 1, 0), (1, 1e-9, 0), (1, 1e9, 0), (1, 1, 1e6)]
)
def test_units_do_not_matter(pace, size, offset):
    equations = {"x": "c*10*(Y - X)*s", "y": "c*(X*(28 - Z) - Y)", "z": "c*(X*Y - 8/3*Z)"}
    definitions = {"X": "x/s", "Y": "y", "Z": "z - o"}
    system = flow(
        equations, {"x": 0, "y": 1, "z": offset}, {"c": pace, "s": size, "o": offset}, definitions=definitions
    )
    spectrum = cv.lyapunov_spectrum(system)
    assert spectrum.regime == "chaotic"
    assert spectrum.exponents / pace == pytest.approx([0.9056, 0, -14.5723], abs=0.01)


@pytest.mark.parametrize("step", [None, 0.01, 0.13, 0.2])
@pytest.mark.parametrize(("overshoot", "impacts"), [(1e-6, 1), (-1e-6, 0)])
def test_a_graze_between_two_steps_is_found(step, overshoot, impacts):
    wall = [{"when": "x >= 1", "reset": {"v": "-0.5*v"}}]
    run = cv.simulate(oscillator("-x", x=0, v=1 + overshoot, impacts=wall), 3, 0, step=step)
    assert run.impact_times == pytest.approx([math.asin(1 / (1 + 1e-6))] * impacts, abs=1e-4)


def test_a_dropped_ball_comes_to_rest_on_time():
    ball = oscillator("-9.8", parameters={"e": 0.5}, impacts=FLOOR)
    run, fall = cv.simulate(ball, 3, 0, rate=10_000), math.sqrt(2 / 9.8)
    assert run["x"].values.min() >= 0
    assert np.abs(run.states[run.times >= 1.356]).max() < 1e-18  # rounding of the last rebound
    assert run.impact_times[:4] == pytest.approx(fall * np.array([1, 2, 2.5, 2.75]), abs=1e-9)
    spectrum = cv.lyapunov_spectrum(ball)
    assert (spectrum.regime, list(spectrum.exponents)) == ("equilibrium", [-math.inf] * 2)


def test_chatter_finishes_and_never_passes_the_wall():
    system = cv.load_system("rigid-impact").with_values({"d": 0, "L": 0, "u": -0.5, "eta": 2.7})
    run = cv.simulate(system, 2000, 0, rate=100)
    assert run.times[-1] == pytest.approx(2000)
    assert run["u"].values.max() <= 1e-12
    assert np.diff(run.impact_times).min() < 1e-3
    assert cv.lyapunov_spectrum(system).regime in ("periodic", "chaotic")


@pytest.mark.parametrize("restitution", [0, 0.5])
def test_a_ball_leaves_a_shaking_table_when_the_table_falls_faster_than_gravity(restitution):
    ball = cv.load_system("bouncing-ball").with_values({"Gamma": 1.05, "e": restitution, "y": 0, "v": 1.05})
    run = cv.simulate(ball, 20, 0, rate=1000)
    height = run["y"].values - 1.05 * np.sin(run.times)
    lift_offs = run.times[1:][(height[1:] > 1e-8) & (height[:-1] <= 1e-8)]
    assert height.min() > -1e-8
    for expected in math.asin(1 / 1.05) + 2 * math.pi * np.arange(3):
        assert np.abs(lift_offs - expected).min() < 0.01


def test_coulomb_friction_takes_twice_its_size_from_each_swing():
    run = cv.simulate(oscillator("-x - 0.3*sign(v)", x=2), 20, 0, rate=1 / math.pi)
    assert run["x"].values == pytest.approx([2, -1.4, 0.8, -0.2, -0.2, -0.2, -0.2], abs=1e-7)


def test_two_colliding_masses_swap_their_velocities():
    collision = [{"when": "x >= y", "reset": {"u": "w", "w": "u"}}]
    system = flow({"x": "u", "u": "-x", "y": "w", "w": "-y"}, {"x": -1, "u": 0, "y": 0, "w": 1}, impacts=collision)
    run = cv.simulate(system, 30, 0)
    free = np.sort([-np.cos(run.times), np.sin(run.times)], axis=0)  # as if they passed through one another
    assert run.states[:, [0, 2]] == pytest.approx(free.T, abs=1e-6)
    assert cv.lyapunov_spectrum(system, cycles=500).exponents == pytest.approx(np.zeros(4), abs=1e-3)


def test_a_reset_that_jumps_the_state():
    neuron = flow({"v": "2 - v"}, {"v": 0}, impacts=[{"when": "v >= 1", "reset": {"v": "0"}}])
    assert cv.simulate(neuron, 3, 0).impact_times == pytest.approx(math.log(2) * np.arange(1, 5), abs=1e-8)
    spectrum = cv.lyapunov_spectrum(neuron, cycles=1000)  # -1 without the saltation matrix
    assert (spectrum.exponents, spectrum.regime) == (pytest.approx([0], abs=1e-3), "periodic")


@pytest.mark.parametrize(
    "steep", ["tanh(3000*v)", "2/pi*atan(1e5*v)", "v/sqrt(v^2 + 1e-8)", "(2/(1 + exp(-1e4*v)) - 1)"]
)
def test_steep_friction_is_not_stepped_over_and_agrees_with_a_switch_that_impacts_reverse(steep):
    system = oscillator("cos(1.3*t) - x - 0.05*sign(v)", x=0.5, parameters={"e": 0.8}, impacts=FLOOR)
    smoothed = oscillator(f"cos(1.3*t) - x - 0.05*{steep}", x=0.5, parameters={"e": 0.8}, impacts=FLOOR)
    exact, near = (cv.lyapunov_spectrum(each, cycles=1000) for each in (system, smoothed))
    assert exact.exponents == pytest.approx(near.exponents, abs=0.002 + 4 * exact.errors.max())


@pytest.mark.parametrize("contact", ["heaviside(x - 2)*(x - 2)^1.5", "max(0, x - 2)^p", "((x - 2 + abs(x - 2))/2)^1.5"])
def test_every_way_to_write_hertz_contact_gives_its_spectrum(contact):
    system = oscillator(f"cos(0.72*t) - 0.05*v - x - 100*{contact}", 0.5, -1.2, {"p": 1.5})
    assert cv.lyapunov_spectrum(system, cycles=4000).exponents == pytest.approx([0.040, 0, -0.090], abs=0.004)


def test_a_start_beyond_the_wall_is_named():
    system = cv.load_system("rigid-impact")
    for compute in (cv.simulate, cv.lyapunov_spectrum):
        with pytest.raises(cv.ChaosViewerError, match="beyond a wall"):
            compute(system.with_initial(u=2.5))
    result = cv.sweep(system, {"u": [2.5, 0.5]})
    assert list(result.regimes) == ["undecided", "chaotic"]
    assert "beyond a wall" in result.reasons[0]


def test_a_reset_that_leads_into_the_wall_does_not_hang():
    spectrum = cv.lyapunov_spectrum(oscillator("-1", parameters={"e": -1}, impacts=FLOOR))
    assert spectrum.regime == "undecided"
    assert "reset" in spectrum.reason


def test_names_that_other_tools_reserve_are_ordinary():
    equations = {"S": "-beta*S*N", "E": "-gamma*E", "I": "-lambda*I - I^2", "pi": "-ρ*pi"}
    system = flow(equations, dict.fromkeys(equations, 1), {"beta": 0.5, "N": 2, "gamma": 2, "lambda": 3, "ρ": 4})
    assert cv.lyapunov_spectrum(system).exponents == pytest.approx([-1, -2, -3, -4], abs=1e-3)


def test_forty_variables():
    """Lorenz and Emanuel (1998) find 13 positive exponents, a doubling time of 0.42 and a dimension of 27.1."""
    spectrum = cv.lyapunov_spectrum(lorenz_96(40), 400, 20)
    assert spectrum.exponents[0] == pytest.approx(math.log(2) / 0.42, abs=0.15)
    assert spectrum.kaplan_yorke == pytest.approx(27.1, abs=0.5)
    leading = cv.lyapunov_spectrum(lorenz_96(40), 400, 20, count=3)
    assert leading.exponents == pytest.approx(spectrum.exponents[:3], abs=0.2)
    assert leading.kaplan_yorke is None


def test_a_ball_that_sticks_now_and_then_is_periodic_only_if_it_repeats():
    """Sticking makes every exponent -inf. The height once a period tells the truth without any tangent."""
    ball, strengths = cv.load_system("bouncing-ball").with_parameters(e=0.6), np.linspace(1.02, 3, 40)
    curve = cv.sweep(ball, {"Gamma": strengths})
    sticks = curve.exponents[:, 1] == -np.inf
    for strength, regime in zip(strengths[sticks], curve.regimes[sticks], strict=True):
        run = cv.simulate(ball.with_parameters(Gamma=strength), 2 * np.pi * 600, 2 * np.pi * 1200, rate=1 / (2 * np.pi))
        heights = run.states[:, 0]
        repeats = any(np.abs(heights[lag:] - heights[:-lag]).max() < 1e-3 for lag in range(1, 65))
        assert repeats or regime == "undecided"
    assert set(curve.regimes[sticks]) == {"periodic", "undecided"}


def test_the_end_of_a_cascade_is_no_torus():
    """Viscous damping shrinks every area of the plane, so a forced oscillator has no invariant circle there."""
    damped = cv.load_system("vibro-impact").with_parameters(d=0.1)
    regimes = set(cv.sweep(damped, {"eta": np.linspace(0.7372, 0.738, 256)}, 1000, 100).regimes)
    assert {"chaotic", "periodic"} <= regimes and "quasiperiodic" not in regimes


@pytest.mark.parametrize(
    ("force", "offset"),
    [
        ("-sin(x) + a/3", 0),
        ("-x + a*cos(x)", 0),
        *((f"-(x - {offset}) + a*tanh(50*(x - {offset}))", offset) for offset in (0, 1e3, 1e6)),
    ],
)
def test_a_damped_body_comes_to_rest_wherever_its_equilibrium_lies(force, offset):
    system = flow({"x": "v", "v": f"{force} - 0.3*v"}, {"x": offset + 1, "v": 0}, {"a": 1})
    assert set(cv.sweep(system, {"a": np.linspace(0.2, 2, 17)}).regimes) == {"equilibrium"}


def test_no_step_strides_over_a_pole():
    """Rosenzweig and MacArthur's prey and predator. Below a = 13/21 they settle, and neither is ever negative."""
    equations = {"x": "x*(1 - x/(3*a)) - x*y/(1 + x)", "y": "x*y/(1 + x) - 0.3*y"}
    system = flow(equations, {"x": 1, "y": 1}, {"a": 0.3})
    assert set(cv.sweep(system, {"a": np.linspace(0.15, 0.6, 500)}).regimes) == {"equilibrium"}
    run = cv.simulate(system, 3000)
    assert run.states[-1] == pytest.approx([3 / 7, (1 - 3 / 7 / 0.9) * 10 / 7], rel=1e-6)


def test_chatter_on_a_moving_wall_does_not_diverge_in_a_sweep():
    ball = cv.load_system("bouncing-ball").with_parameters(e=0.5)
    assert set(cv.sweep(ball, {"Gamma": np.linspace(1, 1.2, 41)}).regimes) == {"periodic"}


def test_sticking_gives_the_same_bits_whatever_runs_beside_it():
    belt = flow({"x": "v", "v": "-x - sign(v - 0.2*a)/(1 + 3*abs(v - 0.2*a))"}, {"x": 1, "v": 0}, {"a": 1})
    speeds = np.linspace(0.5, 1.5, 20)
    together, apart = (cv.sweep(belt, {"a": each}, 100, tolerance=1e-7).exponents for each in (speeds, speeds[::7]))
    np.testing.assert_array_equal(together[::7], apart)
