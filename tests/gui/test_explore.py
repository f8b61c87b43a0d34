import threading
import uuid

import numpy as np
import pytest
from PyQt6.QtCore import QEvent, QObject, QPoint, Qt
from PyQt6.QtTest import QTest

from chaosviewer import parse_system
from chaosviewer.dynamics.codegen.routine import routine_for
from chaosviewer.explorer import session as session_module
from chaosviewer.explorer.state import ExploreState
from tests.gui import user


def test_the_papers_cases_get_both_verdicts(window, until):
    verdicts = window.tabs.explore.verdicts
    for name, parameter, value, regime, signs, label in [
        ("Lorenz", "rho", 28, "Chaotic", "(+, 0, −)", "Chaotic"),
        ("Lorenz", "rho", 160, "Periodic", "(0, −, −)", "Regular"),
        ("Vibro-impact", "eta", 0.7416, "Chaotic", "(+, 0, −)", "Chaotic"),
        ("Vibro-impact", "eta", 0.65, "Periodic", "(0, −, −)", "Regular"),
    ]:
        user.choose_system(window, until, name)
        user.set_values(window, **{parameter: value})
        assert (user.regime(window, until), user.cnn_class(window, until)) == (regime, label)
        assert (verdicts.signs.text(), verdicts.agreement.text()) == (signs, "✓ They agree.")
    portrait = window.tabs.explore.motion.portrait
    amplitude = 1 / np.hypot(1 - 0.65**2, 0.05 * 0.65)  # of the linear oscillator: there is no contact
    assert portrait.trace.line.getData()[0].max() == pytest.approx(amplitude, rel=0.01)
    assert [wall.value() for wall in portrait.walls.rules if wall.isVisible()] == [2]
    assert not window.banner.isVisible()


def test_no_result_stands_beside_other_values(window, until):
    explore, context = window.tabs.explore, window.context
    session, mismatches, shown = explore.session, [], []
    user.cnn_class(window, until)

    def check():
        system = context.state.system
        if motion := session.motion.result:
            shown.append(motion.request.system.parameters["rho"])
            mismatches.append(motion.request.system != system)

    session.listen(check, "motion")
    slider = explore.controls.sliders["rho"].slider
    for position in range(100, 1500, 100):
        slider.setValue(position)
        assert (explore.verdicts.regime.text(), explore.verdicts.label.text()) == ("…", "…")
        assert explore.verdicts.exponents.text() == explore.verdicts.agreement.text() == ""
        QTest.qWait(position % 300 // 10)
    user.cnn_class(window, until)
    assert not any(mismatches)
    assert shown[-1] == context.state.system.parameters["rho"] == explore.sweeps.curve.cursor_line.value()


def test_the_sweep_outlives_its_own_slider_but_no_other(window, until):
    explore = window.tabs.explore
    curve = user.finished(explore.session.curve, until)
    assert len(curve.values) > 1000
    assert curve.exponents[np.abs(curve.values - 28).argmin(), 0] == pytest.approx(0.9056, abs=0.05)
    user.set_values(window, rho=99)
    assert explore.session.curve.result is curve
    user.set_values(window, sigma=11)
    assert not any(item.isVisible() for item in [*explore.sweeps.curve.lines, *explore.sweeps.diagram.layers.values()])


def test_a_sweep_can_be_cancelled_and_resumed(window, until):
    explore = window.tabs.explore
    user.regime(window, until)
    user.set_values(window, beta=2.5)
    for lane in ("curve", "diagram"):
        window.context.jobs.cancel(lane)
    assert explore.sweeps.curve.message == "Cancelled."
    user.click(explore.sweeps.resume)
    until(lambda: explore.sweeps.curve.lines[0].isVisible())
    assert not explore.sweeps.resume.isVisible()


def test_a_diverging_run_says_so(window, until):
    user.choose_system(window, until, "Hénon")
    user.set_values(window, a=3)
    assert user.regime(window, until) == "Diverged"
    motion = window.tabs.explore.motion
    assert "diverges" in motion.series.message
    assert not motion.recurrence.picture.isVisible() and not motion.portrait.trace.line.isVisible()


def test_keys_typing_and_undo(window, until):
    explore, context = window.tabs.explore, window.context
    rho = explore.controls.sliders["rho"]
    for modifier in (user.PLAIN, user.PLAIN, Qt.KeyboardModifier.ShiftModifier):
        QTest.keyClick(rho.slider, Qt.Key.Key_Right, modifier)
    assert rho.field.text() == "30.1"
    user.set_values(window, beta="7/3", sigma="ten")
    assert "not a number" in window.statusBar().currentMessage()
    assert explore.controls.sliders["sigma"].field.text() == "10"
    assert context.state.system.parameters["beta"] == 7 / 3
    window.undo.trigger()
    window.undo.trigger()
    assert rho.field.text() == "28" and not window.undo.isEnabled()
    window.redo.trigger()
    assert context.state.system.parameters["rho"] == 30.1
    QTest.keyClick(rho.slider, Qt.Key.Key_Space)
    assert explore.controls.play.text() == "Play"


def test_the_series_runs_and_the_recurrence_plot_points_into_it(window, until):
    view = window.tabs.explore.motion
    user.cnn_class(window, until)
    start = view.series.view.viewRange()[0][0]
    until(lambda: view.series.view.viewRange()[0][0] > start)
    user.move(view.recurrence, user.pixel(view.recurrence, 5, 15))
    times, values = view.series.marks.getData()
    assert times - view.shown.picture.times[0] == pytest.approx([5, 15], abs=0.5)
    assert values == pytest.approx(np.interp(times, view.shown.run.times, view.shown.run.states[:, 0]))
    assert len(view.portrait.marks.getData()[0]) == 2


def test_the_portrait_turns_and_flattens(window, until):
    view = window.tabs.explore.motion
    until(lambda: view.shown)
    before = view.portrait.trace.line.getData()[0]
    user.drag(view.portrait, QPoint(80, 80), QPoint(160, 80))
    assert not np.allclose(view.portrait.trace.line.getData()[0], before)
    user.pick(view.axes[1], "–")
    assert (view.portrait.x_label, view.portrait.y_label) == ("x", "z")
    assert view.portrait.trace.line.getData()[1][-1] == view.shown.run["z"].values[-1]


def test_a_twin_parts_only_in_chaos(window, until):
    explore = window.tabs.explore
    user.click(explore.controls.twin)
    for rho, parts in ((28, True), (10, False)):
        user.set_values(window, rho=rho)
        motion = user.finished(explore.session.motion, until)
        gap = np.abs(motion.twin.states[:, 0] - motion.run.states[:, 0])
        assert 0 < gap[:20].max() < 0.01
        assert (gap.max() > 10) == parts
    assert explore.motion.series.twin.line.isVisible()


def test_a_pinned_state_stays_for_comparison(window, until):
    explore = window.tabs.explore
    user.click(explore.controls.pin)
    user.set_values(window, rho=160)
    assert user.regime(window, until) == "Periodic"
    until(lambda: "Chaotic" in explore.verdicts.pinned.text() and explore.motion.portrait.pinned.line.isVisible())
    assert explore.sweeps.diagram.pinned.value() == 28
    user.click(explore.controls.pin)
    assert not explore.motion.portrait.pinned.line.isVisible()


def test_noise_reaches_the_cnn_and_not_the_exponents(window, until):
    session = window.tabs.explore.session
    spectrum, clean = user.finished(session.spectrum, until), session.motion.result.signal.values
    user.type_into(window.tabs.explore.controls.noise.field, "30")
    noisy = user.finished(session.motion, until).signal.values
    assert (noisy - clean).std() == pytest.approx(0.3 * clean.std(), rel=0.05)
    assert session.spectrum.result is spectrum
    user.type_into(window.tabs.explore.controls.noise.field, "5000")
    assert user.cnn_class(window, until) == "Noise"
    assert "disagree" in window.tabs.explore.verdicts.agreement.text()


def test_a_map_is_drawn_as_dots_on_its_own_graph(window, until):
    user.choose_system(window, until, "Logistic")
    user.set_values(window, r=3.9)
    assert user.regime(window, until) == "Chaotic"
    before, after = window.tabs.explore.motion.portrait.trace.dots.getData()
    assert after == pytest.approx(3.9 * before * (1 - before))


def test_the_recurrence_plot_stays_whole_and_square_when_it_shrinks(window, qtbot):
    plot = window.tabs.explore.motion.recurrence
    for height in (2000, 700):
        window.resize(1366, height)
        qtbot.wait(100)
        assert plot.plotItem.height() <= plot.height() + 1
        assert plot.view.height() == pytest.approx(plot.view.width(), abs=15)


def test_a_new_verdict_does_not_lay_out_the_window_again(window, until):
    class Watcher(QObject):
        layouts = 0

        def eventFilter(self, _, event):
            self.layouts += event.type() == QEvent.Type.LayoutRequest
            return False

    assert (user.regime(window, until), user.cnn_class(window, until)) == ("Chaotic", "Chaotic")
    QTest.qWait(50)
    window.tabs.explore.verdicts.installEventFilter(watcher := Watcher())
    user.set_values(window, rho=160)
    assert (user.regime(window, until), user.cnn_class(window, until)) == ("Periodic", "Regular")
    assert watcher.layouts == 0


def test_during_a_long_compilation_another_process_compiles_the_sweeps(context, until, monkeypatch):
    released, compute_motion = threading.Event(), session_module.compute_motion
    monkeypatch.setattr(session_module, "_A_LONG_COMPILATION", 0.01)
    monkeypatch.setattr(session_module, "compute_motion", lambda *both: released.wait() and compute_motion(*both))
    unseen = f"0.5000{uuid.uuid4().int % 10**9}"  # in no earlier run's cache
    system = parse_system(f'[parameters]\na = 1\n[equations]\nx = "-a*x + {unseen}*cos(t)"\n[initial]\nx = 1')
    session = session_module.Session(context.jobs, context.host, state := ExploreState.of(system))
    session.follow(state, None, is_watched=True)
    until(lambda: not context.jobs.busy("compiling ahead"))
    released.set()
    until(lambda: session.curve.result)
    assert routine_for(system.model, is_alone=False).function.cache_hits == 1
