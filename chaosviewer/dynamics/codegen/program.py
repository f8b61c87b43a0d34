"""What a routine computes, and the names of the rows that it reads and writes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from chaosviewer.systems.derivatives import directional, partial
from chaosviewer.systems.expressions import ONE, ZERO, Expr, ordered, symbol
from chaosviewer.systems.model import TIME, Model

SELECTED = symbol("selected")
STEP_SIZE = symbol("step size")
TANGENT_RESULT = symbol("tangent result")

_MOST_SCHEDULED = 5000  # nodes; larger graphs have independent work enough, and would only compile more slowly


@dataclass(frozen=True)
class Program:
    """New values by symbol. All are computed from the old values, and `each_tangent` once for every tangent."""

    once: dict[Expr, Expr]
    each_tangent: dict[Expr, Expr] = field(default_factory=dict)

    def nodes(self) -> list[Expr]:
        return ordered([*self.once.values(), *self.each_tangent.values()])


def scheduled(roots: Iterable[Expr]) -> list[Expr]:
    """Each shared node as late as its users allow, and each of the others just before its one user.

    The stages of independent chains then alternate, and few values wait in registers.
    """
    roots = list(roots)
    nodes = ordered(roots)
    if len(nodes) > _MOST_SCHEDULED:
        return nodes
    uses = Counter(arg for node in nodes for arg in node.args) + Counter(2 * roots)
    shared = dict.fromkeys(node for node in nodes if uses[node] > 1 and node.args)
    lead = dict.fromkeys(nodes, 0)
    for node in reversed(nodes):
        for arg in node.args:
            lead[arg] = max(lead[arg], lead[node] + (arg in shared))
    return ordered([*sorted(shared, key=lambda node: -lead[node]), *roots])


def is_per_tangent(node: Expr) -> bool:
    return node.op == "symbol" and node.value[0] in ("tangent", "tangent target", "tangent result")


def in_column(column: int, names: Sequence[Expr]) -> list[Expr]:
    """One tangent's rows, for a program that has no loop over the tangents."""
    return [symbol("column", column, name) for name in names]


def targets(model: Model) -> list[Expr]:
    return [symbol("target", index) for index in range(len(model.state))]


def targets_with_divergence(model: Model) -> list[Expr]:
    return [*targets(model), symbol("target", len(model.state))]


def tangent(model: Model) -> list[Expr]:
    return [symbol("tangent", index) for index in range(len(model.state))]


def tangent_targets(model: Model) -> list[Expr]:
    return [symbol("tangent target", index) for index in range(len(model.state))]


def surface_row(surface: int, row: int) -> Expr:
    return symbol("surface", surface, row)


def along(model: Model, roots: Sequence[Expr], vector: Sequence[Expr]) -> list[Expr]:
    """The Jacobian of `roots` times `vector`."""
    return directional(roots, dict(zip(model.state, vector, strict=True)))


def rates(model: Model, roots: Sequence[Expr], velocity: Sequence[Expr]) -> list[Expr]:
    """The time derivatives of `roots` while the state moves at `velocity`."""
    return directional(roots, {**dict(zip(model.state, velocity, strict=True)), TIME: ONE})


def with_divergence(model: Model, field: Sequence[Expr]) -> list[Expr]:
    """The divergence is integrated beside the state, to check the exponents' sum against."""
    return [*field, ZERO if model.is_map else sum(map(partial, field, model.state), ZERO)]


def assign(symbols: Sequence[Expr], values: Sequence[Expr]) -> dict[Expr, Expr]:
    return dict(zip(symbols, values, strict=True))
