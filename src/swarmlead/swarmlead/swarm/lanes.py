"""`Lanes`: a Numba type that holds one float32 for each of 8 or 16 agents.

Operators and a few NumPy functions act on all lanes in one SIMD instruction. Left to itself,
the compiler keeps the sums over neighbours in memory, and gives up on most users' rules.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    models,
    register_jitable,
    register_model,
    type_callable,
)

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
WIDEST = 16
WIDTH = WIDEST if "+avx512f" in _FEATURES else 8  # one register; Numba caches by these features
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_BOOLS = ir.VectorType(ir.IntType(1), WIDTH)
_INDEX = ir.IntType(32)
# No reassociation: a sum must not depend on which agents share its lanes.
_FLAGS = ("contract", "nsz")

inline = register_jitable(forceinline=True, error_model="numpy", _nrt=False)
"""Marks a plain function as callable from kernels, which absorb it."""


class LanesType(types.Type):
    pass


class MaskType(types.Type):
    pass


lanes, mask = LanesType("Lanes"), MaskType("Mask")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))
register_model(MaskType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _BOOLS))


@lower_cast(types.Number, LanesType)
def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    value = context.cast(builder, value, source, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))


def _define(function: Any, takes: tuple[Any, ...], gives: Any, emit: Callable[..., Any]) -> None:
    """Teach Numba `function` on lanes; a plain number may stand for any lanes but not all."""
    choices = [(LanesType, types.Number) if kind is lanes else (MaskType,) for kind in takes]
    forms = [form for form in product(*choices) if set(form) != {types.Number}]

    def infer(*given: Any) -> Any:
        return gives if any(all(map(isinstance, given, form)) for form in forms) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = zip(values, signature.args, takes, strict=True)
        return emit(builder, *(context.cast(builder, *each) for each in given))

    typers = (lambda a: infer(a), lambda a, b: infer(a, b), lambda a, b, c: infer(a, b, c))
    type_callable(function)(lambda context: typers[len(takes) - 1])
    for form in forms:
        lower_builtin(function, *form)(lower)


def _instruction(name: str, *leading: str, **options: Any) -> Callable[..., Any]:
    return lambda builder, *values: getattr(builder, name)(*leading, *values, **options)


def _llvm(name: str, flags: tuple[str, ...] = ()) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(values))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
        return builder.call(function, values, fastmath=flags)

    return emit


def _either(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def inverse_sqrt(value: Any) -> Any:
    """`1 / sqrt(value)`, to within a few units in the last place."""
    return 1 / np.sqrt(value)


def _inverse_sqrt(builder: Any, value: Any) -> Any:
    flags = (*_FLAGS, "afn", "arcp")
    return builder.fdiv(_FLOATS([1.0] * WIDTH), _llvm("sqrt", flags)(builder, value), flags=flags)


_TWO = (lanes, lanes)
for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (_name, f"i{_name}"):
        _define(getattr(operator, _operator), _TWO, lanes, _instruction(_code, flags=_FLAGS))
for _name, _code in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define(getattr(operator, _name), _TWO, mask, _instruction("fcmp_ordered", _code))
for _function, _code in {abs: "fabs", np.abs: "fabs", np.sqrt: "sqrt", np.exp: "exp"}.items():
    _define(_function, (lanes,), lanes, _llvm(_code))
_define(operator.pow, _TWO, lanes, _llvm("pow"))
_define(operator.neg, (lanes,), lanes, _instruction("fneg"))
_define(operator.and_, (mask, mask), mask, _instruction("and_"))
_define(operator.or_, (mask, mask), mask, _instruction("or_"))
_define(operator.invert, (mask,), mask, _instruction("not_"))
_define(np.where, (mask, lanes, lanes), lanes, _instruction("select"))
_define(np.minimum, _TWO, lanes, _either("<"))  # the second value wins against NaN
_define(np.maximum, _TWO, lanes, _either(">"))
_define(inverse_sqrt, (lanes,), lanes, _inverse_sqrt)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Point at `table[row, column]` of a C-ordered float32 table, given as the first three."""
    table = context.make_array(signature.args[0])(context, builder, values[0])
    at = [context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2)]
    return cgutils.get_item_pointer(context, builder, signature.args[0], table, at)


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """The same number in every lane."""
    return lanes(lanes), lambda context, builder, signature, values: values[0]


@intrinsic
def load(typing: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + WIDTH]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        return builder.load(builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return lanes(table, row, column), emit


@intrinsic
def store(typing: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    """`table[row, column : column + WIDTH] = value`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)
        builder.store(values[3], builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return types.void(table, row, column, lanes), emit


def _each_address(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """Point at `table[row, column]` for each of an array of columns."""
    columns = context.make_array(signature.args[2])(context, builder, values[2]).data
    at = (builder.load(builder.gep(columns, [_INDEX(lane)])) for lane in range(WIDTH))
    one = types.void(*signature.args[:2], signature.args[2].dtype)
    return [_address(context, builder, one, (*values[:2], column)) for column in at]


@intrinsic
def gather(typing: Any, table: Any, row: Any, columns: Any) -> Any:
    """`table[row, columns]`, for `WIDTH` columns."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = _FLOATS(ir.Undefined)
        for lane, address in enumerate(_each_address(context, builder, signature, values)):
            result = builder.insert_element(result, builder.load(address), _INDEX(lane))
        return result

    return lanes(table, row, columns), emit


@intrinsic
def scatter(typing: Any, table: Any, row: Any, columns: Any, value: Any) -> Any:
    """`table[row, columns] = value`, for `WIDTH` columns."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for lane, address in enumerate(_each_address(context, builder, signature, values)):
            builder.store(builder.extract_element(values[3], _INDEX(lane)), address)

    return types.void(table, row, columns, lanes), emit


def _reduction(combine: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = values[0]
        for shift in (WIDTH >> halvings for halvings in range(1, WIDTH.bit_length())):
            order = ir.VectorType(_INDEX, WIDTH)([lane ^ shift for lane in range(WIDTH)])
            value = combine(builder, value, builder.shuffle_vector(value, value, order))
        return builder.extract_element(value, _INDEX(0))

    return types.float32(lanes), emit


@intrinsic
def total(typing: Any, value: Any) -> Any:
    """The sum of the lanes."""
    return _reduction(_instruction("fadd"))


@intrinsic
def smallest(typing: Any, value: Any) -> Any:
    """The least of the lanes."""
    return _reduction(_either("<"))


@intrinsic
def add_where(typing: Any, condition: Any, sums: Any, terms: Any) -> Any:
    """Add a tuple of terms to a tuple of sums, or to 0, in the lanes where `condition` holds."""
    result = types.UniTuple(lanes, len(terms))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count = len(terms)
        old = (
            cgutils.unpack_tuple(builder, values[1]) if sums == result else [_FLOATS(None)] * count
        )
        new = cgutils.unpack_tuple(builder, context.cast(builder, values[2], terms, result))
        added = [
            builder.fadd(a, builder.select(values[0], b, _FLOATS(None)), flags=_FLAGS)
            for a, b in zip(old, new, strict=True)
        ]
        return context.make_tuple(builder, result, added)

    return result(mask, sums, terms), emit
