"""Elementary functions in terms of primitive operations: one call to libm would make all the lanes take turns.

Each reduces its argument to a short interval, where a polynomial is exact to a few units of rounding.
numba's cache of the integrator holds `log`.
"""

import math
from collections.abc import Callable, Container, Sequence
from functools import cache, reduce
from typing import Any

from llvmlite import ir
from numpy.polynomial import Chebyshev, Polynomial

from chaosviewer.dynamics.kernels.fusing import fused
from chaosviewer.dynamics.kernels.instructions import instruction
from chaosviewer.systems.expressions import ONE, ZERO, Expr, apply, ordered, rewrite, select, symbol

LONG_FUNCTIONS = ("sin", "cos", "exp", "tanh", "sinh", "log")

# Constants split in two, so that a whole multiple of the first part is exact.
_PI_HIGH = round(math.pi * 2**22) / 2**22
_PI_LOW = math.pi - _PI_HIGH + math.sin(math.pi)
_LN2_HIGH = round(math.log(2) * 2**32) / 2**32
_LN2_LOW = math.log(2) - _LN2_HIGH + 2.3190468138462996e-17
_QUARTER_TURN_SQUARED = (0, math.pi**2 / 4)
_HALF_DOUBLING = (-math.log(2) / 2, math.log(2) / 2)
_LONGEST_CHAIN = 6
_EXP_LIMIT = 600.0
_LONGEST_PRODUCT = 64


def expand(roots: Sequence[Expr], keep: Container[str] = ()) -> list[Expr]:
    """`roots` with only the operations that have instructions, and those to `keep`."""

    def expansion(node: Expr, args: list[Expr]) -> Expr | None:
        return _EXPANSIONS[node.op](*args) if node.op in _EXPANSIONS and node.op not in keep else None

    return rewrite(roots, expansion)


def write_out(builder: Any, name: str, value: Any) -> Any:
    """One of LONG_FUNCTIONS of a vector, as instructions in place."""
    argument = symbol("argument")
    (result,), values = fused([_EXPANSIONS[name](argument)]), {argument: value}
    for node in ordered([result], values):
        values[node] = instruction(builder, node, [values[arg] for arg in node.args], value.type.count)
    return values[result]


def call_shared(builder: Any, name: str, value: Any) -> Any:
    """The same as a call to the module's one copy, which compiles far faster where there are hundreds."""
    function = builder.module.globals.get(label := f"shared.{name}.{value.type.count}")
    if function is None:
        function = ir.Function(builder.module, ir.FunctionType(value.type, [value.type]), label)
        function.linkage = "internal"
        function.attributes.add("noinline")
        body = ir.IRBuilder(function.append_basic_block())
        body.ret(write_out(body, name, *function.args))
    return builder.call(function, [value])


def _polynomial(x: Expr, coefficients: Sequence[float]) -> Expr:
    """A long one has its even and odd terms apart, which halves the chain of dependent operations."""
    if len(coefficients) <= _LONGEST_CHAIN:
        return reduce(lambda total, coefficient: total * x + coefficient, reversed(coefficients), ZERO)
    square, halves = x * x, [ZERO, ZERO]
    for power in reversed(range(len(coefficients))):
        halves[power % 2] = halves[power % 2] * square + coefficients[power]
    return halves[0] + x * halves[1]


@cache
def _series(first: int, stride: int, sign: int, interval: tuple[float, float], terms: int) -> list[float]:
    """The sum of (sign x)^n / (first + stride n)!, economised by Chebyshev's method. It stays exact at 0."""
    taylor = [sign**n / math.factorial(first + stride * n) for n in range(terms + 5)]
    rest = Polynomial(taylor[1:]).convert(domain=interval, kind=Chebyshev).truncate(terms - 1)
    return [taylor[0], *rest.convert(kind=Polynomial).coef]


def _reduced(x: Expr, shift: float) -> tuple[Expr, Expr]:
    """What whole half turns leave of x + shift π, and their number."""
    count = apply("rint", x / math.pi + shift)
    half_turns = count - shift
    return x - half_turns * _PI_HIGH - half_turns * _PI_LOW, count


def _sine(rest: Expr, half_turns: Expr, terms: int = 8) -> Expr:
    series = _polynomial(rest * rest, _series(1, 2, -1, _QUARTER_TURN_SQUARED, terms))
    return apply("negate_if_odd", rest * series, half_turns)


def _single_sin(x: Expr) -> Expr:
    rest, half_turns = _reduced(x, 0)
    return _sine(apply("single", rest), half_turns, terms=5)


def _single_cos(x: Expr) -> Expr:
    """It shares its reduction with the sine that it is the derivative of."""
    rest, half_turns = _reduced(x, 0)
    rest = apply("single", rest)
    return apply("negate_if_odd", _polynomial(rest * rest, _series(0, 2, -1, _QUARTER_TURN_SQUARED, 6)), half_turns)


def _exp_parts(x: Expr) -> tuple[Expr, Expr]:
    """(s, p) with exp(x) = s + s p, so that exp(x) - 1 keeps its precision near 0."""
    x = apply("min", _EXP_LIMIT, apply("max", -_EXP_LIMIT, x))
    doublings = apply("rint", x / math.log(2))
    rest = x - doublings * _LN2_HIGH - doublings * _LN2_LOW
    return apply("two_to_the", doublings), rest * _polynomial(rest, _series(1, 1, 1, _HALF_DOUBLING, 11))


def _exp(x: Expr) -> Expr:
    scale, series = _exp_parts(x)
    return scale + scale * series


def _exp_minus_one(x: Expr) -> Expr:
    scale, series = _exp_parts(x)
    return (scale - 1) + scale * series


def _tanh(x: Expr) -> Expr:
    grown = _exp_minus_one(2 * x)
    return grown / (grown + 2)


def _sinh(x: Expr) -> Expr:
    grown = _exp_minus_one(abs(x))
    return select(x < 0, -0.5, 0.5) * (grown + grown / (grown + 1))


def _log(x: Expr) -> Expr:
    doublings = apply("binary_exponent", x * math.sqrt(2))
    mantissa = x * apply("two_to_the", -doublings)
    ratio = (mantissa - 1) / (mantissa + 1)
    result = doublings * math.log(2) + ratio * _polynomial(ratio * ratio, [2 / (2 * n + 1) for n in range(10)])
    return select(x > 0, select(x < 1e300, result, x), select(apply("eq", x, 0), -math.inf, apply("sqrt", -1)))


def _whole_power(base: Expr, power: int) -> Expr:
    if power <= 1:
        return base if power else ONE
    half = _whole_power(base, power // 2)
    return half * half * _whole_power(base, power % 2)


def _pow(base: Expr, power: Expr) -> Expr:
    if power.op == "const" and (2 * power.value).is_integer() and abs(power.value) <= _LONGEST_PRODUCT:
        whole, half = divmod(round(2 * abs(power.value)), 2)
        result = _whole_power(base, whole) * (apply("sqrt", base) if half else ONE)
        return result if power.value > 0 else 1 / result
    size = select(apply("eq", power, 0), 1, _exp(power * _log(abs(base))))
    is_whole = apply("eq", apply("floor", power), power)
    return select(base < 0, select(is_whole, apply("negate_if_odd", size, power), apply("sqrt", base)), size)


_EXPANSIONS: dict[str, Callable[..., Expr]] = {
    "sin": lambda x: _sine(*_reduced(x, 0)),
    "cos": lambda x: _sine(*_reduced(x, 0.5)),
    "single_sin": _single_sin,
    "single_cos": _single_cos,
    "exp": _exp,
    "tanh": _tanh,
    "sinh": _sinh,
    "log": _log,
    "pow": _pow,
    "sign": lambda x: select(x > 0, 1, select(x < 0, -1, x)),
}
