"""Computing a map: a short run at every point, coarse to fine, then a long one at each doubtful point."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from chaosviewer.arrays import Booleans, Floats, Integers
from chaosviewer.dynamics.kernels.layout import BATCH
from chaosviewer.dynamics.regime import Regime
from chaosviewer.errors import ChaosViewerError
from chaosviewer.explorer.classes import Classify
from chaosviewer.explorer.jobs import Job
from chaosviewer.explorer.map_grid import Axis, Sheet, Sheets
from chaosviewer.explorer.map_probes import (
    CATEGORY,
    ERROR,
    EXPONENT,
    FIELDS,
    REGIME,
    BasinProbe,
    ClassProbe,
    Probe,
    SpectrumProbe,
)
from chaosviewer.explorer.map_result import REGIMES, Map
from chaosviewer.explorer.map_state import SIZES, MapState, Show, axis_names, check_span
from chaosviewer.explorer.models import ModelHost, ModelInfo
from chaosviewer.explorer.state import ExploreState
from chaosviewer.figures.sketch import Span
from chaosviewer.signals.recipe import Recipe
from chaosviewer.systems.system import System, require_known
from chaosviewer.work import Progress, Stop, map_pieces

if TYPE_CHECKING:
    from chaosviewer.learning.weights import Model

_PICTURE_SECONDS = 0.1
_CLEARLY_POSITIVE = 6  # errors
_FIRST_SHARE = 0.6  # of the progress bar, where a second pass follows


@dataclass(frozen=True)
class MapRequest:
    system: System
    names: tuple[str, ...]
    spans: tuple[Span, ...]
    size: int
    show: Show
    variable: str = ""
    noise: float = 0.0
    model: ModelInfo | None = None

    @classmethod
    def of(cls, state: MapState, explore: ExploreState, model: ModelInfo | None) -> "MapRequest":
        """Whatever does not change the numbers is left out, so that it recomputes nothing."""
        system = explore.system.with_values({name: explore.system.range_of(name)[0] for name in state.names})
        show = Show.REGIME if state.show == Show.EXPONENT else state.show
        request = cls(system, state.names, state.spans_in(system), state.size, show)
        if show == Show.CLASS:
            return replace(request, variable=explore.variable, noise=explore.noise, model=model)
        return request

    @property
    def subject(self) -> "MapRequest":
        """What is the same at any zoom."""
        return replace(self, spans=(), size=0)


@dataclass(frozen=True)
class _Memory:
    probe: Probe
    quick: Sheets
    long: Sheets


def make_map(
    system: System,
    axes: Mapping[str, Span | None] | Sequence[str],
    show: Show | str = Show.EXPONENT,
    size: int = 256,
    *,
    variable: str | None = None,
    noise: float = 0.0,
    model: "Model | None" = None,
    progress: Progress | None = None,
    stop: Stop | None = None,
) -> Map:
    """The largest "exponent", the "regime", the CNN's "class" or the "basins" over two parameters or start values.

    `axes` names them, across and then up, each with its range or None for its slider's. About `size` points lie along
    each. The CNN sees `variable`, with `noise` as a share of its standard deviation.
    """
    require_known([show], Show, "choice", "A map")
    show, spans = Show(show), dict(axes) if isinstance(axes, Mapping) else dict.fromkeys(axes)
    if len(spans) != 2:
        raise ChaosViewerError("A map needs two different axes, as in {'rho': (20, 250), 'sigma': (1, 30)}.")
    if not 4 <= size <= 4 * SIZES[-1]:
        raise ChaosViewerError(f"size must lie between 4 and {4 * SIZES[-1]}, not {size}.")
    noun = "variable" if show == Show.BASINS else "parameter or variable"
    require_known(spans, axis_names(system, show), noun, system.name)
    across, up = (system.range_of(name) if span is None else _span(name, span) for name, span in spans.items())
    explore = replace(ExploreState.of(system), variable=variable or system.variables[0], noise=noise)
    require_known([explore.variable], system.variables, "variable", system.name)
    request = MapRequest.of(MapState(show, tuple(spans), (across, up), size), explore, None)

    def classify(signals: Any) -> Any:
        from chaosviewer.learning.classifier import classify_many

        return classify_many(signals, model, windows=1)

    found = _survey(
        request, _new_memory(request, model.recipe if model else None, classify), stop or Stop(), progress, None
    )
    return replace(found, system=system, show=show)


def compute_map(host: ModelHost, request: MapRequest, job: Job) -> Map:
    """For the window: emits a picture every so often, and reuses the points of earlier views."""
    return _survey(request, _memory(host, request.subject), job.stop, job.progress, job.emit)


def _span(name: str, span: Any) -> Span:
    try:
        low, high = map(float, span)
    except (TypeError, ValueError):
        raise ChaosViewerError(f"The range of {name} is (low, high), not {span!r:.60}.") from None
    return low, high


@lru_cache(maxsize=4)
def _memory(host: ModelHost, subject: MapRequest) -> _Memory:
    classify = partial(host.run, subject.model, "chaosviewer.learning.classifier:classify_many", windows=1)
    return _new_memory(subject, subject.model.recipe if subject.model else None, classify)


def _new_memory(request: MapRequest, recipe: Recipe | None, classify: Classify) -> _Memory:
    probe: Probe
    if request.show == Show.BASINS:
        probe = BasinProbe(request.system, request.names)
    elif request.show == Show.CLASS:
        probe = ClassProbe(request.system, request.variable, request.noise, recipe, classify)
    else:
        probe = SpectrumProbe(request.system)
    return _Memory(probe, Sheets(FIELDS), Sheets(FIELDS))


def _survey(
    request: MapRequest, memory: _Memory, stop: Stop, progress: Progress | None, emit: Callable[[Map], None] | None
) -> Map:
    system, probe = request.system, memory.probe
    for name, span in zip(request.names, request.spans, strict=True):
        check_span(span, system.range_of(name))
    x, y = (
        Axis.covering(system.range_of(n), s, request.size) for n, s in zip(request.names, request.spans, strict=True)
    )
    quick, long, shown_at = memory.quick.sheet(x, y), memory.long.sheet(x, y), -np.inf
    doubtful = np.zeros_like(quick.known)

    def picture() -> Map:
        cells = np.where((doubtful & long.known)[..., None], long.cells, quick.filled())
        regimes, codes = (np.nan_to_num(cells[..., field], nan=-1).astype(np.int64) for field in (REGIME, CATEGORY))
        axes, (categories, roles) = dict(zip(request.names, (x.values, y.values), strict=True)), probe.categories()
        parts = cells[..., EXPONENT], cells[..., ERROR], regimes, codes, categories, roles, quick.known.copy()
        return Map(system, request.show, axes, *parts)

    def fill(sheet: Sheet, wanted: Booleans, measure: Callable[..., Floats], first: float, last: float) -> None:
        nonlocal shown_at

        def work(places: Integers, stop: Stop) -> tuple[Integers, Floats]:
            rows, columns = np.divmod(places, len(x.values))
            return places, measure(dict(zip(request.names, (x.values[columns], y.values[rows]), strict=True)), stop)

        batches = _batches(sheet.missing(wanted), probe.largest_batch, is_watched=sheet is quick)
        for places, cells in map_pieces(work, batches, workers=probe.workers, stop=stop):
            sheet.cells.reshape(-1, FIELDS)[places], sheet.known.flat[places] = cells, True
            if progress:
                progress(round(1000 * (first + (last - first) * sheet.known[wanted].mean())), 1000)
            if emit and time.monotonic() - shown_at > _PICTURE_SECONDS:
                emit(picture())
                shown_at = time.monotonic()

    if emit and quick.known.any():
        emit(picture())
    if isinstance(probe, SpectrumProbe):
        fill(quick, ~doubtful, probe.measure, 0, _FIRST_SHARE)
        doubtful = _doubtful(quick.cells)
        fill(long, doubtful, probe.measure_at_length, _FIRST_SHARE, 1)
    else:
        fill(quick, ~doubtful, probe.measure, 0, 1)
    return picture()


def _batches(places: Integers, largest: int, *, is_watched: bool) -> Iterator[Integers]:
    """Small at first, for an early picture, and then large enough to keep the engine's lanes full."""
    first = 0
    while first < len(places):
        size = min(max(first // 4, BATCH), largest) if is_watched else min(largest, 8 * BATCH)
        size -= size % BATCH
        yield places[first : first + size]
        first += size


@np.errstate(invalid="ignore")
def _doubtful(cells: Floats) -> Booleans:
    """Chaos that is weak or borders on order may be a transient, and a torus there a cycle that is slow to settle."""
    codes, exponents = cells[..., REGIME], cells[..., EXPONENT]
    around = np.pad(codes, 1, mode="reflect")
    alike = sum(near == codes for near in (around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]))
    chaotic, torus, undecided = (
        codes == REGIMES.index(regime) for regime in (Regime.CHAOTIC, Regime.QUASIPERIODIC, Regime.UNDECIDED)
    )
    is_weak = exponents < _CLEARLY_POSITIVE * cells[..., ERROR]
    doubtful = undecided | (chaotic & is_weak) | ((chaotic | torus) & (alike < 4)) | (alike == 0)
    return np.asarray(doubtful & ~np.isnan(exponents))
