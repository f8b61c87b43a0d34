"""Keeps every result of the Explore view in step with its state."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from chaosviewer.arrays import Floats
from chaosviewer.explorer.ahead import compile_sweeps
from chaosviewer.explorer.jobs import Job, Jobs
from chaosviewer.explorer.live import Live
from chaosviewer.explorer.models import ModelHost, ModelInfo
from chaosviewer.explorer.motion import (
    Motion,
    MotionRequest,
    compute_long_section,
    compute_motion,
    compute_period,
    compute_spectrum,
)
from chaosviewer.explorer.state import ExploreState
from chaosviewer.explorer.sweeps import (
    Curve,
    Diagram,
    Strip,
    SweepRequest,
    compute_curve,
    compute_diagram,
    compute_strip,
)
from chaosviewer.explorer.worker import WorkerDied
from chaosviewer.signals.recipe import Recipe
from chaosviewer.systems.system import Kind, System

if TYPE_CHECKING:
    from chaosviewer.dynamics.spectrum import Spectrum
    from chaosviewer.learning.classifier import Classification

_AFTER_THE_REPAINT = 0.012
_AFTER_A_DRAG = 0.12
_A_LONG_COMPILATION = 1.5


class Session:
    """The motion comes first, since the eye follows it. The verdicts and then the sweeps wait their turn."""

    def __init__(self, jobs: Jobs, host: ModelHost, state: ExploreState) -> None:
        self.state = state
        self.model: ModelInfo | None = None
        self._host = host
        self._compiled: set[Any] = set()
        self._measured: set[Any] = set()
        self._listeners: dict[str, list[Callable[[], None]]] = defaultdict(list)
        self._following = self._is_watched = self._is_compiling_ahead = False

        def live(lane: str, compute: Callable[[Any, Job], Any], **options: Any) -> Live[Any, Any]:
            return Live(jobs, lane, compute, partial(self._changed, lane), **options)

        def sweep(lane: str, compute: Callable[[Any, Job], Any], label: str) -> Live[Any, Any]:
            return live(lane, compute, label=label)

        self.motion: Live[MotionRequest, Motion] = live("motion", compute_motion)
        self._ahead: Live[System, None] = live("compiling ahead", self._compile_ahead, delay=_A_LONG_COMPILATION)
        self.spectrum: Live[System, Spectrum] = live("spectrum", compute_spectrum, delay=_AFTER_THE_REPAINT)
        self.verdict: Live[tuple[Motion, ModelInfo], Classification] = live(
            "verdict", self._classify, delay=_AFTER_THE_REPAINT
        )
        self.period: Live[MotionRequest, int] = live("period", compute_period)
        self.long_section: Live[Motion, Floats] = live("long section", compute_long_section, delay=_AFTER_A_DRAG)
        self.pinned_motion: Live[MotionRequest, Motion] = live("pinned motion", compute_motion)
        self.pinned_spectrum: Live[System, Spectrum] = live("pinned spectrum", compute_spectrum)
        self.curve: Live[SweepRequest, Curve] = sweep("curve", compute_curve, "Exponent curves")
        self.diagram: Live[SweepRequest, Diagram] = sweep("diagram", compute_diagram, "Bifurcation diagram")
        self.strip: Live[SweepRequest, Strip] = sweep("strip", partial(compute_strip, host), "The CNN’s classes")

    @property
    def compiling(self) -> bool:
        return self.state.system.structure not in self._compiled and self.motion.pending

    def listen(self, listener: Callable[[], None], *lanes: str) -> None:
        for lane in lanes:
            self._listeners[lane].append(listener)

    def follow(self, state: ExploreState, model: ModelInfo | None, *, is_watched: bool) -> None:
        """Out of sight, a sweep that was begun is finished, but no new one starts."""
        self.state, self.model, self._is_watched = state, model, is_watched
        self._follow()

    def retry_sweeps(self) -> None:
        for live in (self.curve, self.diagram, self.strip):
            live.retry()

    def _changed(self, lane: str) -> None:
        self._follow()
        for listener in self._listeners[lane]:
            listener()

    def _follow(self) -> None:
        if self._following:
            return
        self._following = True
        try:
            self._follow_point()
            self._follow_sweeps()
        finally:
            self._following = False

    def _follow_point(self) -> None:
        state, system, model = self.state, self.state.system, self.model
        recipe = model.recipe if model else Recipe()
        request = MotionRequest(system, state.variable, state.section, state.noise, state.twin, recipe)
        self.motion.want(request)
        motion = self.motion.result
        has_run = motion is not None or self.motion.error is not None
        if has_run:
            self._compiled.add(system.structure)
        if not self._is_compiling_ahead:
            self._ahead.want(system if state.swept and system.structure not in self._compiled else None)
        self.spectrum.want(system if has_run or self.spectrum.request == system else None)
        if self.spectrum.result or self.spectrum.error:
            self._measured.add(system.structure)
        self.verdict.want((motion, model) if motion and motion.signal and model else None)
        regime = self.spectrum.result.regime if self.spectrum.result else None
        is_dense = regime in ("chaotic", "quasiperiodic") and system.kind == Kind.FLOW
        self.long_section.want(motion if is_dense and state.poincare else None)
        self.period.want(MotionRequest(system, state.variable, state.section) if regime == "periodic" else None)
        self.pinned_motion.want(MotionRequest(state.pinned, state.variable, state.section) if state.pinned else None)
        self.pinned_spectrum.want(state.pinned)

    def _follow_sweeps(self) -> None:
        state = self.state
        # Sweeps have code of their own to compile, which must not hold up the first verdict.
        ready = bool(state.swept) and state.system.structure in self._measured
        if self._ahead.pending and self._ahead.request and self._ahead.request.structure == state.system.structure:
            ready = False
        wanted: list[tuple[Live[SweepRequest, Any], bool, dict[str, Any]]] = [
            (self.curve, ready, {}),
            (
                self.diagram,
                ready,
                {"variable": state.variable, "section": state.section, "continuation": state.continuation},
            ),
            (
                self.strip,
                ready and self.model is not None,
                {"variable": state.variable, "noise": state.noise, "model": self.model},
            ),
        ]
        for live, possible, details in wanted:
            request = SweepRequest.of(state, **details) if possible else None
            if request != live.request and not (live is self.diagram and self._starts_on_a_branch(request)):
                request = request if self._is_watched else None
                keep = bool(request and live.request and request.subject == live.request.subject)
                delay = 0 if keep or live.request is None else _AFTER_A_DRAG
                # At launch, the curve must not fall behind the import of torch.
                live.want(
                    request, keep=keep, delay=delay, background=live is not self.curve or live.request is not None
                )

    def _starts_on_a_branch(self, request: SweepRequest | None) -> bool:
        """Whether only the start has changed, to one that was picked from the continued diagram, which so stands."""
        old, diagram = self.diagram.request, self.diagram.result
        if request is None or old is None or diagram is None or request.system.structure != old.system.structure:
            return False
        return (
            diagram.ends_at(list(request.system.initial.values()))
            and replace(request, system=request.system.with_values(old.system.initial)) == old
        )

    def _compile_ahead(self, system: System, job: Job) -> None:
        self._is_compiling_ahead = True
        try:
            compile_sweeps(system, job)
        finally:
            self._is_compiling_ahead = False

    def _classify(self, request: tuple[Motion, ModelInfo], job: Job) -> Classification:
        motion, model = request
        classify = partial(self._host.run, model, "chaosviewer.learning.classifier:classify", motion.seen)
        try:
            return classify()
        except WorkerDied:  # it may have been dead already
            return classify()
