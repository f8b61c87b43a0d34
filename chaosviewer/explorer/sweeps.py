"""What Explore computes along one parameter: exponent curves, the bifurcation diagram and the CNN's classes."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from chaosviewer.arrays import Floats, Integers
from chaosviewer.dynamics.kernels.layout import BATCH
from chaosviewer.dynamics.sections import Section
from chaosviewer.explorer.classes import classify_points
from chaosviewer.explorer.cuts import axis_label, plotted_variable, section_of
from chaosviewer.explorer.jobs import Job
from chaosviewer.explorer.lattice import lattice, refine
from chaosviewer.explorer.models import ModelHost, ModelInfo
from chaosviewer.explorer.state import ExploreState
from chaosviewer.signals.signal import Signal
from chaosviewer.systems.system import System
from chaosviewer.work import Progress, Stop, available_cores, map_pieces

Result = TypeVar("Result")

CURVE_POINTS = 1024
DIAGRAM_COLUMNS = 1024
STRIP_POINTS = 128
EXPONENTS_DRAWN = 4
COLUMN_POINTS = 320
_CURVE_FIRST_SECONDS = 0.7


@dataclass(frozen=True)
class SweepRequest:
    system: System
    name: str
    span: tuple[float, float]
    variable: str = ""
    section: Section | None = None
    continuation: bool = False
    noise: float = 0.0
    model: ModelInfo | None = None

    @classmethod
    def of(cls, state: ExploreState, **details: Any) -> "SweepRequest":
        """The swept parameter's own value is left out, so that dragging it recomputes nothing."""
        system = state.system.with_values({state.swept: state.system.range_of(state.swept)[0]})
        return cls(system, state.swept, state.swept_span, **details)

    @property
    def subject(self) -> Hashable:
        """What is the same at any zoom."""
        return replace(self, span=(0, 0))


@dataclass(frozen=True, eq=False)
class Curve:
    values: Floats
    exponents: Floats
    errors: Floats
    regimes: list[str]


@dataclass(frozen=True, eq=False)
class Branch:
    """Section points, one NaN-padded row for each value. `direction` is "up", "down", or "" from a fixed start."""

    direction: str
    values: Floats
    samples: Floats
    periods: Integers
    ends: Floats | None = None
    """With continuation, the state in which each value's run ended."""


@dataclass(frozen=True, eq=False)
class Diagram:
    branches: tuple[Branch, ...]
    variable: str
    label: str
    walls: tuple[float, ...]
    """Those of the variable's walls that the swept parameter does not move."""

    def ends_at(self, state: list[float]) -> bool:
        return any(branch.ends is not None and (branch.ends == state).all(axis=1).any() for branch in self.branches)

    def start_near(self, value: float, height: float) -> Floats | None:
        """A start on the continued attractor that passes nearest to a place in the diagram."""
        best, start = np.inf, None
        for branch in self.branches:
            index = np.abs(branch.values - value).argmin()
            distance = np.fmin.reduce(np.abs(branch.samples[index] - height))
            if branch.ends is not None and distance < best and np.isfinite(branch.ends[index]).all():
                best, start = distance, branch.ends[index]
        return start


@dataclass(frozen=True, eq=False)
class Strip:
    """The CNN's class, or "" where there is nothing to see, and the regime of the very run that it saw."""

    values: Floats
    labels: list[str]
    regimes: list[str]


@lru_cache(maxsize=12)
def _known(kind: str, subject: Hashable) -> dict[float, Any]:
    return {}


def _fill(
    kind: str,
    request: SweepRequest,
    count: int,
    measure: Callable[[Floats], Sequence[Any]],
    assemble: Callable[..., Result],
    job: Job,
) -> Result:
    """`measure` gives a tuple for each value, and `assemble` takes the values and a list for each field."""
    wanted = lattice(request.system.range_of(request.name), request.span, count)
    for values, rows in refine(wanted, _known(kind, request.subject), measure, BATCH * available_cores()):
        result = assemble(values, *map(list, zip(*rows, strict=True)))
        job.progress(len(values), len(wanted))
        if len(values) < len(wanted):
            job.emit(result)
            if kind != "curve":  # once there is a coarse picture
                job.wait_for("curve", at_most=_CURVE_FIRST_SECONDS)
    return result


def compute_curve(request: SweepRequest, job: Job) -> Curve:
    from chaosviewer.dynamics.sweep import sweep_points

    count = EXPONENTS_DRAWN if len(request.system.variables) > EXPONENTS_DRAWN else None

    def measure(values: Floats) -> list[Any]:
        found = sweep_points(request.system, {request.name: values}, count=count, stop=job.stop)
        return list(zip(found.exponents, found.errors, map(str, found.regimes), strict=True))

    def assemble(values: Floats, exponents: list[Floats], errors: list[Floats], regimes: list[str]) -> Curve:
        return Curve(values, np.array(exponents), np.array(errors), regimes)

    return _fill("curve", request, CURVE_POINTS, measure, assemble, job)


def compute_diagram(request: SweepRequest, job: Job) -> Diagram:
    from chaosviewer.dynamics.bifurcation import bifurcation

    system, name = request.system, request.name
    section = section_of(system, request.variable, request.section)

    variable = plotted_variable(system, request.variable, section)
    at_either_end = [set(system.with_values({name: end}).walls()) for end in request.span]
    walls = tuple(at for walled, at in set.intersection(*at_either_end) if walled == variable)

    def columns(values: Floats, direction: Any = None, progress: Progress | None = None) -> Any:
        return bifurcation(
            system,
            name,
            values,
            variable=variable,
            section=section,
            continuation=direction,
            progress=progress,
            points=COLUMN_POINTS,
            stop=job.stop,
        )

    def diagram(*branches: Branch) -> Diagram:
        return Diagram(branches, variable, axis_label(system, variable, section), walls)

    def measure(values: Floats) -> list[Any]:
        found = columns(values)
        return list(zip(found.samples, found.periods, strict=True))

    def assemble(values: Floats, samples: list[Floats], periods: list[int]) -> Diagram:
        return diagram(Branch("", values, np.array(samples), np.array(periods)))

    def continued(values: Floats, direction: str, _: Stop) -> Branch:
        found = columns(values, direction, job.progress if direction == "up" else None)
        return Branch(direction, values, found.samples, found.periods, found.ends)

    if not request.continuation:
        return _fill("diagram", request, DIAGRAM_COLUMNS, measure, assemble, job)
    # Each column starts where the last one ended, so none can be reused: every pass is whole.
    for count in (DIAGRAM_COLUMNS // 16, DIAGRAM_COLUMNS // 2):
        values = np.linspace(*request.span, count + 1)
        result = diagram(*map_pieces(partial(continued, values), ("up", "down"), stop=job.stop))
        job.emit(result)
    return result


def compute_strip(host: ModelHost, request: SweepRequest, job: Job) -> Strip:
    recipe = request.model.recipe if request.model else None

    def classify(signals: list[Signal]) -> Any:
        job.wait_for("motion", "verdict")
        return host.run(request.model, "chaosviewer.learning.classifier:classify_many", signals)

    def measure(values: Floats) -> list[Any]:
        points = {request.name: values}
        seen, labels = classify_points(
            request.system, points, request.variable, request.noise, recipe, classify, job.stop
        )
        return list(zip(labels, map(str, seen.regimes), strict=True))

    return _fill("strip", request, STRIP_POINTS, measure, Strip, job)
