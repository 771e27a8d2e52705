"""Rows of float32 values that numba kernels hold in registers.

numba vectorises only an innermost loop, and so sends every partial sum through memory. A `Vector`
is one value of many lanes with the usual arithmetic, which lets a kernel keep its sums in registers
across outer loops. LLVM splits it into whatever registers the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_jitable, register_model

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_CONTRACT = ("contract",)  # lets a * b + c become one instruction


class Vector(types.Type):
    def __init__(self, lanes: int, element: ir.Type = _FLOAT) -> None:
        self.lanes, self.llvm = lanes, ir.VectorType(element, lanes)
        super().__init__(f"Vector({lanes} x {element})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _widened(context: Any, builder: Any, value: Any, kind: Any, lanes: int) -> Any:
    """A vector as it is, and a number in every lane."""
    if isinstance(kind, Vector):
        return value
    empty = ir.Constant(ir.VectorType(_FLOAT, lanes), None)
    first = builder.insert_element(
        empty, context.cast(builder, value, kind, types.float32), _INT(0)
    )
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT, lanes), None))


def _lanewise(emit: Callable[..., Any], arity: int, element: ir.Type = _FLOAT) -> Any:
    """An operation on vectors, or on vectors and numbers, from the LLVM that `emit` builds."""

    def typed(*kinds: Any) -> Any:
        lanes = next(kind.lanes for kind in kinds if isinstance(kind, Vector))

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(values, signature.args, strict=True)
            return emit(builder, *(_widened(context, builder, *pair, lanes) for pair in pairs))

        return Vector(lanes, element)(*kinds), generate

    # numba reads the number of arguments from the signature.
    signatures: dict[int, Any] = {
        1: lambda _, a: typed(a),
        2: lambda _, a, b: typed(a, b),
        3: lambda _, a, b, c: typed(a, b, c),
    }
    return intrinsic(signatures[arity])


def _operator(symbol: Any, emit: Callable[..., Any], element: ir.Type = _FLOAT) -> None:
    operation = _lanewise(emit, 2, element)

    def choose(a: Any, b: Any) -> Any:
        if isinstance(a, Vector) or isinstance(b, Vector):
            return lambda a, b: operation(a, b)
        return None

    overload(symbol, strict=False)(choose)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=_CONTRACT)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _operator(getattr(operator, _name), _arithmetic(_instruction))
    _operator(getattr(operator, f"i{_name}"), _arithmetic(_instruction))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "eq": "=="}.items():
    _operator(getattr(operator, _name), _comparison(_sign), ir.IntType(1))


def _integers(vector: Any) -> ir.VectorType:
    return ir.VectorType(_INT, vector.type.count)


def _square_root(builder: Any, a: Any) -> Any:
    shape, name = ir.FunctionType(a.type, [a.type]), f"llvm.sqrt.v{a.type.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), [a])


sqrt = _lanewise(_square_root, 1)
where = _lanewise(lambda builder, test, a, b: builder.select(test, a, b), 3)
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b), 2)
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b), 2)
_whole = _lanewise(lambda b, a: b.sitofp(b.fptosi(a, _integers(a)), a.type), 1)
_bits = _lanewise(lambda b, a: b.sitofp(b.bitcast(a, _integers(a)), a.type), 1)
_from_bits = _lanewise(lambda b, a: b.bitcast(b.fptosi(a, _integers(a)), a.type), 1)


def _address(context: Any, builder: Any, kind: Any, values: Any, lanes: int) -> Any:
    array, start = values[:2]
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    stored = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    return builder.bitcast(first, stored.as_pointer()), stored


def _load(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """`lanes` values of a contiguous array of any number type, from a flat index. Unchecked."""
    vector = Vector(lanes.literal_value)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address, stored = _address(context, builder, array, values, vector.lanes)
        loaded = builder.load(address, align=1, typ=stored)
        if array.dtype == types.float32:
            return loaded
        return (builder.sitofp if array.dtype.signed else builder.uitofp)(loaded, vector.llvm)

    return vector(array, types.intp, lanes), generate


def _store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    """Write the lanes to a contiguous float32 or integer array, from a flat index. Unchecked."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        address, stored = _address(context, builder, array, values, vector.lanes)
        value = values[2]
        if array.dtype != types.float32:
            value = builder.trunc(builder.fptosi(value, _integers(value)), stored)
        builder.store(value, address, align=1)

    return types.void(array, types.intp, vector), generate


def _full(_: Any, value: Any, lanes: Any) -> Any:
    """The same number in each of `lanes`."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _widened(context, builder, values[0], value, lanes.literal_value)

    return Vector(lanes.literal_value)(value, lanes), generate


def _total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(_: Any, builder: Any, __: Any, values: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{vector.lanes}f32"
        shape = ir.FunctionType(_FLOAT, [_FLOAT, vector.llvm])
        reduce = cgutils.get_or_insert_function(builder.module, shape, name)
        return builder.call(reduce, [_FLOAT(-0.0), values[0]], fastmath=("reassoc",))

    return types.float32(vector), generate


load, store, full, total = (
    intrinsic(prefer_literal=True)(f) for f in (_load, _store, _full, _total)
)

_ONE_OCTAVE = float(1 << 23)  # what doubling adds to the bits of a float32
_inlined: Callable[[Callable[[Any], Any]], Any] = register_jitable(inline="always")


@_inlined
def scratch(size: Any) -> Any:
    """Room for `size` values that starts on a cache line: a load across two takes twice as long."""
    room = np.empty(size + 16, np.float32)
    return room[(64 - np.int64(room.ctypes.data) % 64) // 4 :]


@_inlined
def log2(x: Any) -> Any:
    """For positive values, to within 1e-6."""
    exponent = _whole(_bits(x) * (1 / _ONE_OCTAVE) + 0.58)  # leaves a factor between 0.71 and 1.42
    factor = x * _from_bits((254 - exponent) * _ONE_OCTAVE)
    s = (factor - 1) / (factor + 1)
    square = s * s
    series = 1 + square * (1 / 3 + square * (1 / 5 + square * (1 / 7)))
    return s * series * (2 / np.log(2)) + (exponent - 127)


@_inlined
def exp2(x: Any) -> Any:
    """For values up to 0, to within a few parts in a million."""
    biased = maximum(x, -100) + 127
    exponent = _whole(biased + 0.5)
    t = (biased - exponent) * np.log(2)
    series = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120)))))
    return series * _from_bits(exponent * _ONE_OCTAVE)
