"""The SIMD instructions behind each primitive operation, for numba's code generator."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils

DOUBLE = ir.DoubleType()

_MANTISSA_BITS = 52
_BIAS = 1023
_ONE = _BIAS << _MANTISSA_BITS
# Adding this leaves a whole number in the lowest bits of the sum.
_SHIFTER = 1.5 * 2**_MANTISSA_BITS


def vector(width: int) -> Any:
    return ir.VectorType(DOUBLE, width)


def _splat(value: float, width: int) -> Any:
    return ir.Constant(vector(width), [float(value)] * width)


def _is_single(value: Any) -> bool:
    return isinstance(value.type.element, ir.FloatType)


def _single(builder: Any, value: Any) -> Any:
    return value if _is_single(value) else builder.fptrunc(value, ir.VectorType(ir.FloatType(), value.type.count))


def _double(builder: Any, value: Any) -> Any:
    return builder.fpext(value, vector(value.type.count)) if _is_single(value) else value


def broadcast(builder: Any, value: Any, width: int) -> Any:
    index = ir.IntType(32)
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, width), ir.Undefined), value, index(0))
    return builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(index, width), None))


def align_stack(builder: Any) -> None:
    """Start the function's frame on a cache line. Otherwise each register that LLVM spills may straddle two."""
    builder.function.attributes.alignstack = 64
    builder.function.attributes.add("noinline")


def _bits(builder: Any, value: Any) -> Any:
    return builder.bitcast(value, ir.VectorType(ir.IntType(64), value.type.count))


def _whole(value: int, like: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(64), like.type.count), [value] * like.type.count)


def _call(builder: Any, name: str, args: Sequence[Any]) -> Any:
    signature = ir.FunctionType(args[0].type, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _native(name: str, builder: Any, *args: Any) -> Any:
    return _call(builder, f"llvm.{name}.v{args[0].type.count}f{32 if _is_single(args[0]) else 64}", args)


def _lane_by_lane(name: str, builder: Any, *args: Any) -> Any:
    result = args[0]
    for lane in map(ir.IntType(32), range(result.type.count)):
        value = _call(builder, name, [builder.extract_element(arg, lane) for arg in args])
        result = builder.insert_element(result, value, lane)
    return result


def _low_bits(builder: Any, whole: Any, shift: int) -> Any:
    shifted = builder.fadd(whole, _splat(_SHIFTER, whole.type.count))
    return builder.shl(_bits(builder, shifted), _whole(shift, whole))


def _two_to_the(builder: Any, whole: Any) -> Any:
    return builder.bitcast(builder.add(_low_bits(builder, whole, _MANTISSA_BITS), _whole(_ONE, whole)), whole.type)


def _negate_if_odd(builder: Any, value: Any, whole: Any) -> Any:
    size = 32 if _is_single(value) else 64
    integers = ir.VectorType(ir.IntType(size), value.type.count)
    sign = builder.trunc(_low_bits(builder, whole, size - 1), integers)
    return builder.bitcast(builder.xor(builder.bitcast(value, integers), sign), value.type)


def _binary_exponent(builder: Any, value: Any) -> Any:
    biased = builder.lshr(_bits(builder, value), _whole(_MANTISSA_BITS, value))
    shifted = builder.or_(biased, _bits(builder, _splat(_SHIFTER, value.type.count)))
    return builder.fsub(builder.bitcast(shifted, value.type), _splat(_SHIFTER + _BIAS, value.type.count))


def _rough_log2(builder: Any, value: Any) -> Any:
    """Within 0.09, for a positive value: a float's bits are nearly its logarithm."""
    shifter = _SHIFTER / 2**20  # leaves room for 20 bits of the mantissa
    shifted = builder.or_(
        builder.lshr(_bits(builder, value), _whole(32, value)), _bits(builder, _splat(shifter, value.type.count))
    )
    return builder.fsub(builder.bitcast(shifted, value.type), _splat(shifter + _BIAS, value.type.count))


def _arithmetic(name: str, builder: Any, *args: Any) -> Any:
    """In single precision if any operand is."""
    operands = [_single(builder, arg) for arg in args] if any(map(_is_single, args)) else args
    return _native("fmuladd", builder, *operands) if name == "fma" else getattr(builder, f"f{name}")(*operands)


def _compare(sign: str, builder: Any, left: Any, right: Any) -> Any:
    return builder.fcmp_ordered(sign, left, right)


INSTRUCTIONS: dict[str, Callable[..., Any]] = {
    **{name: partial(_arithmetic, name) for name in ("add", "sub", "mul", "div", "neg", "fma")},
    **{
        name: partial(_compare, sign)
        for name, sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items()
    },
    **{name: partial(_native, name) for name in ("sqrt", "floor", "rint")},
    **{name: partial(_lane_by_lane, name) for name in ("asin", "acos", "atan", "atan2")},
    "abs": partial(_native, "fabs"),
    "select": lambda builder, *args: builder.select(*args),
    # Both return the second argument where either is NaN.
    "max": lambda builder, a, b: builder.select(_compare(">", builder, a, b), a, b),
    "min": lambda builder, a, b: builder.select(_compare("<", builder, a, b), a, b),
    "and": lambda builder, a, b: builder.and_(a, b),
    "or": lambda builder, a, b: builder.or_(a, b),
    "not": lambda builder, a: builder.not_(a),
    "single": _single,
    "double": _double,
    "two_to_the": _two_to_the,
    "negate_if_odd": _negate_if_odd,
    "binary_exponent": _binary_exponent,
    "rough_log2": _rough_log2,
}


def instruction(builder: Any, node: Any, args: Sequence[Any], width: int) -> Any:
    """The value of an expression node, given those of its arguments."""
    return INSTRUCTIONS[node.op](builder, *args) if args else _splat(node.value, width)
