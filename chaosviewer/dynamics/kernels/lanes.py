"""A numba type for one number in each SIMD lane, so that kernels are vectorised by construction.

Lanes take arithmetic and comparisons, and a plain number stands for itself in every lane. Comparisons give masks,
which take &, | and ~. `Rows` is a pointer to lanes. The width is part of each type, so one source serves any width.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.imputils import lower_builtin, lower_cast
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, models, register_model

from chaosviewer.dynamics.kernels.elementary import write_out
from chaosviewer.dynamics.kernels.instructions import DOUBLE, INSTRUCTIONS, align_stack, broadcast, vector

Lanes = Any
Mask = Any
Rows = Any


class _Wide(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"{type(self).__name__}{width}")
        self.width = width


class _LanesType(_Wide):
    def can_convert_from(self, _: Any, other: Any) -> Any:
        return Conversion.promote if isinstance(other, types.Number) else None

    def unify(self, _: Any, other: Any) -> Any:
        return self if isinstance(other, types.Number) else None


class _MaskType(_Wide):
    pass


_NUMBERS = types.CPointer(types.float64)
ROUTINE = types.void(types.intp, types.intp, types.intp, _NUMBERS, _NUMBERS, _NUMBERS)
"""A system's routine: the job, the live lanes, the number of tangents, the source, the target and the context."""

register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, vector(kind.width)))
register_model(_MaskType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.VectorType(ir.IntType(1), kind.width))
)


@lower_cast(types.Number, _LanesType)
def _number_to_lanes(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return broadcast(builder, context.cast(builder, value, source, types.float64), target.width)


def _signature(kinds: tuple[type[_Wide], ...], args: tuple[Any, ...]) -> Any:
    """`kinds`, the result's first, at the width of the arguments. None if they are all plain."""
    for arg in args:
        if isinstance(arg, _Wide):
            result, *operands = (kind(arg.width) for kind in kinds)
            return result(*operands)
    return None


def _generator(name: str) -> Callable[..., Any]:
    return lambda context, builder, signature, args: INSTRUCTIONS[name](builder, *args)


def _define_operator(function: Callable[..., Any], name: str, *kinds: type[_Wide]) -> None:
    class Template(AbstractTemplate):
        key = function

        def generic(self, args: tuple[Any, ...], _: Any) -> Any:
            return _signature(kinds, args)

    infer_global(function, types.Function(Template))
    lower_builtin(function, *kinds[1:])(_generator(name))


for _name, _method in {"add": "add", "sub": "sub", "mul": "mul", "div": "truediv", "and": "and", "or": "or"}.items():
    _kind = _MaskType if _name in ("and", "or") else _LanesType
    for _prefix in ("", "i"):
        _define_operator(getattr(operator, f"__{_prefix}{_method}__"), _name, _kind, _kind, _kind)
for _name in ("lt", "le", "gt", "ge", "eq"):
    _define_operator(getattr(operator, _name), _name, _MaskType, _LanesType, _LanesType)
_define_operator(operator.neg, "neg", _LanesType, _LanesType)
_define_operator(abs, "abs", _LanesType, _LanesType)
_define_operator(operator.invert, "not", _MaskType, _MaskType)


def _on_lanes(generate: Callable[..., Any], *args: Any) -> Any:
    signature = _signature((_LanesType,) * (len(args) + 1), args)
    return signature and (signature, generate)


maximum = intrinsic(lambda _, a, b: _on_lanes(_generator("max"), a, b))
minimum = intrinsic(lambda _, a, b: _on_lanes(_generator("min"), a, b))
sqrt = intrinsic(lambda _, x: _on_lanes(_generator("sqrt"), x))
floor = intrinsic(lambda _, x: _on_lanes(_generator("floor"), x))
rough_log2 = intrinsic(lambda _, x: _on_lanes(_generator("rough_log2"), x))
log = intrinsic(lambda _, x: _on_lanes(lambda context, builder, _, args: write_out(builder, "log", *args), x))


@intrinsic
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    lanes = _LanesType(mask.width)
    return lanes(mask, lanes, lanes), _generator("select")


@intrinsic
def every_lane(_: Any, like: Any, value: Any) -> Any:
    """A number in as many lanes as `like` has."""
    return like(like, like), lambda context, builder, signature, args: args[1]


@intrinsic
def width_of(_: Any, rows: Any) -> Any:
    return types.intp(rows), lambda context, *_: context.get_constant(types.intp, rows.dtype.width)


@intrinsic
def own_aligned_frame(_: Any) -> Any:
    """For the first line of a function that keeps many lanes at once."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        align_stack(builder)
        return context.get_dummy_value()

    return types.void(), generate


@intrinsic
def bits(_: Any, mask: Any) -> Any:
    """A mask as a whole number, which is 0 if no lane is set."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.width)), ir.IntType(64))

    return types.int64(mask), generate


@intrinsic
def rows_of(_: Any, array: Any, lanes: Any) -> Any:
    """The rows of a C-ordered array that starts on a multiple of the row size. `lanes` is a tuple as long as a row."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        numbers = context.make_array(array)(context, builder, args[0]).data
        return builder.bitcast(numbers, vector(len(lanes)).as_pointer())

    return types.CPointer(_LanesType(len(lanes)))(array, lanes), generate


@intrinsic
def skip(_: Any, rows: Any, count: Any) -> Any:
    """The rows that start `count` further on."""
    return rows(rows, types.intp), lambda context, builder, signature, args: builder.gep(args[0], [args[1]])


@intrinsic
def lanes_in(_: Any, rows: Any, row: Any) -> Any:
    """One row as plain numbers, indexed by lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.gep(args[0], [args[1]]), DOUBLE.as_pointer())

    return _NUMBERS(rows, types.intp), generate


@intrinsic
def call_routine(
    _: Any, address: Any, job: Any, live: Any, tangents: Any, source: Any, target: Any, context: Any
) -> Any:
    """Call by address, so that one cached integrator serves every system."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        routine = ir.FunctionType(ir.VoidType(), [arg.type for arg in args[1:]])
        builder.call(builder.inttoptr(args[0], routine.as_pointer()), args[1:])
        return context.get_dummy_value()

    return types.void(*[types.intp] * 4, source, target, context), generate
