"""One step of a Runge-Kutta method, as a single expression graph.

The tangents take the derivative of that graph, which is the same method applied to the variational equation.
"""

import math
import operator
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from chaosviewer.dynamics.codegen.program import (
    STEP_SIZE,
    TANGENT_RESULT,
    Program,
    along,
    assign,
    in_column,
    rates,
    tangent,
    tangent_targets,
    targets_with_divergence,
    with_divergence,
)
from chaosviewer.dynamics.codegen.tableaux import Tableau
from chaosviewer.systems.derivatives import partial, term_sizes
from chaosviewer.systems.expressions import (
    ONE,
    ZERO,
    Expr,
    apply,
    constant,
    dependents,
    dot,
    ordered,
    substitute,
    symbol,
)
from chaosviewer.systems.model import TIME, Model

_ROUNDING = 1e-14
_WEIGHT_OF_CHANGE = 1e-2
_BOUNDED = ("tanh", "atan")


class _Step(NamedTuple):
    """The state's part of a step. `places` gives the state and the time at each stage."""

    once: dict[Expr, Expr]
    end: list[Expr]
    errors: list[Expr]
    places: list[dict[Expr, Expr]]


def step(model: Model, tableau: Tableau, field: Sequence[Expr], watched: Mapping[Expr, Expr]) -> Program:
    once, end, errors, _ = _state_step(model, tableau, field, watched)
    vector, vector_errors = (along(model, values, tangent(model)) for values in (end, errors))
    error = _relative_error(vector_errors, dot(tangent(model), tangent(model)))
    return Program(once, assign(tangent_targets(model), vector) | {TANGENT_RESULT: error})


def quick_step(model: Model, tableau: Tableau, field: Sequence[Expr], watched: Mapping[Expr, Expr]) -> Program:
    """The same for a full set of tangents, with the step's matrix found in single precision, at half the cost.

    The Jacobian and the tangents stay double. Rounding then only changes the equations by a part in a million,
    and cannot wipe out a tangent that leans on another.
    """
    once, _, _, places = _state_step(model, tableau, field, watched)
    size, zeros = len(model.state), [ZERO] * len(model.state)
    jacobian = [[partial(component, variable) for variable in model.state] for component in field]
    stages = [[list(map(_single, substitute(row, place))) for row in jacobian] for place in places]
    changes, errors, h = [], [], _single(STEP_SIZE)
    for axis in range(size):
        start = [ONE if index == axis else ZERO for index in range(size)]
        slopes: list[list[Expr]] = []
        for weights, rows in zip(tableau.stages, stages, strict=True):
            here = _advanced(start, weights, slopes, h)
            slopes.append([dot(row, here) for row in rows])
        changes.append([apply("double", part) for part in _advanced(zeros, tableau.weights, slopes, h)])
        errors.append([apply("double", part) for part in _advanced(zeros, tableau.errors, slopes, h)])
    for column in range(size):
        vector = in_column(column, tangent(model))
        change, error = ([dot(row, vector) for row in zip(*matrix, strict=True)] for matrix in (changes, errors))
        # Where units differ by powers of ten, a step can change a tangent by so much that its rounding exceeds the aim.
        length = dot(vector, vector) + _WEIGHT_OF_CHANGE * dot(change, change)
        results = [*map(operator.add, vector, change), _relative_error(error, length)]
        once |= assign(in_column(column, [*tangent_targets(model), TANGENT_RESULT]), results)
    return Program(once)


def _single(value: Expr) -> Expr:
    if value.op == "neg":  # so that x and -x share a conversion
        return -_single(value.args[0])
    if value.op in ("sin", "cos"):
        return apply(f"single_{value.op}", *value.args)
    if value.op == "mul" and any(arg.op in ("sin", "cos") for arg in value.args):
        return _single(value.args[0]) * _single(value.args[1])
    return value if value.op == "const" else apply("single", value)


def _relative_error(errors: Sequence[Expr], squared_length: Expr) -> Expr:
    return dot(errors, errors) * (1 / (squared_length + 1e-280))


def _advanced(
    values: Sequence[Expr], weights: Sequence[float], slopes: Sequence[Sequence[Expr]], h: Expr = STEP_SIZE
) -> list[Expr]:
    if not weights:
        return list(values)
    # With the first weight taken out, every term costs one fused multiply-add by a constant.
    ratios = [constant(weight / weights[0]) for weight in weights[:-1]]

    def advanced(value: Expr, terms: Sequence[Expr]) -> Expr:
        if len(set(terms)) == 1:
            return value + math.fsum(weights) * h * terms[0]
        # The newest slope is ready last, so it waits for only one operation.
        return value + weights[0] * h * dot(ratios, terms[:-1]) + weights[-1] * h * terms[-1]

    return list(map(advanced, values, zip(*slopes, strict=True)))


def _state_step(model: Model, tableau: Tableau, field: Sequence[Expr], watched: Mapping[Expr, Expr]) -> _Step:
    size = len(model.state)
    start, derivatives = [*model.state, symbol("state", size)], with_divergence(model, field)
    # Each part of the field that could be steep, as tanh(1000*v) is, is integrated too. A step can straddle such a
    # rise with little error in the state, while the Jacobian never sees it. The integral then misses the real change.
    steep = _steep_parts(model)
    start, derivatives = [*start, *steep], [*derivatives, *rates(model, steep, field)]
    slopes: list[list[Expr]] = []
    places = []

    def at(node: float, values: Sequence[Expr]) -> dict[Expr, Expr]:
        return assign(model.state, values[:size]) | {TIME: TIME + node * STEP_SIZE}

    for weights in tableau.stages:
        places.append(at(math.fsum(weights), _advanced(start, weights, slopes)))
        slopes.append(substitute(derivatives, places[-1]))
    end = _advanced(start, tableau.weights, slopes)
    errors = _advanced([ZERO] * size, tableau.errors, slopes)

    once = assign(targets_with_divergence(model), end[: size + 1])
    once |= {symbol("error", index): error for index, error in enumerate(errors)}
    sizes = [ONE if part.op in _BOUNDED else whole for part, whole in zip(steep, term_sizes(steep), strict=True)]
    real, later_sizes = (substitute(each, at(1, end)) for each in (steep, sizes))
    scales = (1 / (a + b + 1e-140) for a, b in zip(sizes, later_sizes, strict=True))
    shares = (abs(one - other) * scale for one, other, scale in zip(real, end[size + 1 :], scales, strict=True))
    missed = [
        tableau.strictness * apply("max", share - _ROUNDING * condition, 0)
        for share, condition in zip(shares, _conditions(steep), strict=True)
    ]
    if missed:
        once[symbol("error", size)] = dot(missed, missed)
    once |= assign(list(watched), substitute(list(watched.values()), at(1, end)))
    return _Step(once, end[:size], errors, places)


def _conditions(steep: Sequence[Expr]) -> list[Expr]:
    """How much each part magnifies rounding, which no shorter step would reduce."""
    inner = [part.args[0] if part.op == "pow" else part.args[-1] for part in steep]
    return [
        1 + (size if part.op in _BOUNDED else size / (abs(value) + 1e-140))
        for part, value, size in zip(steep, inner, term_sizes(inner, noise={}), strict=True)
    ]


def _steep_parts(model: Model) -> list[Expr]:
    """The parts of the field that could change far faster than the state does."""
    moving = dependents(model.field, model.state)

    def could_be_steep(node: Expr) -> bool:
        if node.op == "pow":
            return node in moving and node.args[1].op == "const" and node.args[1].value < 0
        return node.op in (*_BOUNDED, "div") and node.args[-1] in moving

    return list(filter(could_be_steep, ordered(model.field)))
