"""Vector instructions on 16-bit whole numbers, which multiply four times as fast as the floats of `lanes`.

A lane holds a pair of them, or one 32-bit sum. As in `lanes`, a group is eight lanes, and one group is repeated beside
several. Nothing checks for overflow.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from dendrum.runtime.lanes import WIDTH, Definition, address_of, shuffle

_INT32 = ir.IntType(32)
_SHORTS, _PRODUCTS = ir.VectorType(ir.IntType(16), 2 * WIDTH), ir.VectorType(_INT32, 2 * WIDTH)
_GROUP = ir.VectorType(_INT32, WIDTH)


class _ShortsType(types.Type):
    def __init__(self, groups: int) -> None:
        self.groups = groups
        super().__init__(name=f"Shorts{groups}")


@register_model(_ShortsType)
class _ShortsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, shorts_type: _ShortsType) -> None:
        super().__init__(manager, shorts_type, ir.ArrayType(_GROUP, shorts_type.groups))


def _read(context: Any, builder: ir.IRBuilder, signature: Any, values: Any, form: ir.Type, place: ir.Value) -> ir.Value:
    """The row `array[at]` is taken as a run of values of this form. There is no bounds check."""
    row = address_of(context, builder, signature.args[0], values[0], cgutils.unpack_tuple(builder, values[1]))
    return builder.load(builder.gep(builder.bitcast(row, form.as_pointer()), [place]), align=1)


def _group_by_group(write: Callable[..., ir.Value], *operands: _ShortsType) -> Definition:
    groups = max(operand.groups for operand in operands)

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        each = ([builder.extract_value(value, group % value.type.count) for value in values] for group in range(groups))
        return cgutils.pack_array(builder, [write(builder, *vectors) for vectors in each])

    return _ShortsType(groups)(*operands), generate


@intrinsic
def load(_: Any, array: Any, at: Any, group: Any) -> Definition:
    """One group of the row `array[at]`, which holds pairs of shorts, or unsigned bytes."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        form = ir.VectorType(ir.IntType(min(array.dtype.bitwidth, 16)), 2 * WIDTH)
        numbers = builder.zext(_read(context, builder, signature, values, form, values[2]), _SHORTS)
        return cgutils.pack_array(builder, [builder.bitcast(numbers, _GROUP)])

    return _ShortsType(1)(array, at, types.int64), generate


@intrinsic
def spread(_: Any, array: Any, at: Any, pairs: Any) -> Definition:
    """One group for each of the tuple `pairs`, filled with that pair of the row `array[at]`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        form, places = ir.VectorType(_INT32, 1), cgutils.unpack_tuple(builder, values[2])
        each = (_read(context, builder, signature, values, form, place) for place in places)
        return cgutils.pack_array(builder, [shuffle(builder, pair, [0] * WIDTH) for pair in each])

    return _ShortsType(len(pairs))(array, at, types.UniTuple(types.int64, len(pairs))), generate


@intrinsic
def zeros(_: Any, like: Any) -> Definition:
    return _group_by_group(lambda builder, _like: _GROUP(None), like)


@intrinsic
def subtract(_: Any, left: Any, right: Any) -> Definition:
    """Of pairs."""

    def write(builder: ir.IRBuilder, *sides: ir.Value) -> ir.Value:
        return builder.bitcast(builder.sub(*(builder.bitcast(side, _SHORTS) for side in sides)), _GROUP)

    return _group_by_group(write, left, right)


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, sums: Any) -> Definition:
    """Add to each lane's sum the two products of its pairs. On x86, LLVM makes this one `vpmaddwd` and an addition."""

    def write(builder: ir.IRBuilder, ours: ir.Value, theirs: ir.Value, so_far: ir.Value) -> ir.Value:
        products = builder.mul(*(builder.sext(builder.bitcast(side, _SHORTS), _PRODUCTS) for side in (ours, theirs)))
        halves = (shuffle(builder, products, range(first, 2 * WIDTH, 2)) for first in (0, 1))
        return builder.add(builder.add(*halves), so_far)

    return _group_by_group(write, left, right, sums)


@intrinsic
def times(_: Any, sums: Any, factors: Any) -> Definition:
    """The sums as floats, times as many lanes of `factors`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        whole = ir.Constant(ir.VectorType(_INT32, factors.width), ir.Undefined)
        for lane in range(factors.width):
            number = builder.extract_element(builder.extract_value(values[0], lane // WIDTH), _INT32(lane % WIDTH))
            whole = builder.insert_element(whole, number, _INT32(lane))
        return builder.fmul(builder.sitofp(whole, values[1].type), values[1])

    return factors(sums, factors), generate
