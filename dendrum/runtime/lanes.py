"""Vector instructions for kernels: a value that holds eight floats, or several such groups side by side.

LLVM's own vectoriser gives up on searches and on sums whose order must stay fixed. Code written on lanes is
vectorised by construction, for whatever the processor has (AVX-512, AVX2, NEON), and rounds the same way on every run.

Operands of different widths meet as in NumPy's broadcasting: a number fills all lanes, and one group is repeated
beside several. `+ - * /` work as usual.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8

#: For annotations. Lanes exist only inside kernels.
Lanes: TypeAlias = Any
#: What an intrinsic returns to Numba: its signature, and the function that writes its instructions.
Definition: TypeAlias = tuple[Any, Callable[..., ir.Value]]

_DOUBLE, _INT32, _INT64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)
_LANE_NUMBERS = ir.Constant(ir.VectorType(_DOUBLE, WIDTH), [float(lane) for lane in range(WIDTH)])


class _LanesType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"Lanes{width}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: _LanesType) -> None:
        super().__init__(manager, lanes_type, ir.VectorType(_DOUBLE, lanes_type.width))


_GROUP = _LanesType(WIDTH)


def shuffle(builder: ir.IRBuilder, vector: ir.Value, picks: Sequence[int]) -> ir.Value:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT32, len(picks)), list(picks)))


def _vector(builder: ir.IRBuilder, numbers: Sequence[ir.Value]) -> ir.Value:
    vector = ir.Constant(ir.VectorType(_DOUBLE, len(numbers)), ir.Undefined)
    for lane, number in enumerate(numbers):
        vector = builder.insert_element(vector, number, _INT32(lane))
    return vector


def _widen(context: Any, builder: ir.IRBuilder, value: ir.Value, value_type: Any, width: int) -> ir.Value:
    if not isinstance(value_type, _LanesType):
        value = _vector(builder, [context.cast(builder, value, value_type, types.float64)])
    return shuffle(builder, value, [lane % value.type.count for lane in range(width)])


def _widest(*operands: Any) -> _LanesType | None:
    widths = [operand.width for operand in operands if isinstance(operand, _LanesType)]
    return _LanesType(max(widths)) if widths else None


def _on_widened(write: Callable[..., ir.Value]) -> Callable[..., ir.Value]:
    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        width = (_widest(*signature.args) or _GROUP).width
        operands = zip(values, signature.args, strict=True)
        return write(builder, *(_widen(context, builder, value, value_type, width) for value, value_type in operands))

    return generate


def _lane_by_lane(write: Callable[..., ir.Value], *operands: Any) -> Definition:
    return (_widest(*operands) or _GROUP)(*operands), _on_widened(write)


def _llvm(builder: ir.IRBuilder, name: str, *operands: ir.Value) -> ir.Value:
    vector = operands[0].type
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    function_type = ir.FunctionType(vector, [vector] * len(operands))
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, full_name), operands)


def address_of(
    context: Any, builder: ir.IRBuilder, array_type: Any, array: ir.Value, at: Sequence[ir.Value]
) -> ir.Value:
    """The address of `array[at]`, with missing indices taken as 0. There is no bounds check."""
    indices = [*at, *[_INT64(0)] * (array_type.ndim - len(at))]
    structure = context.make_array(array_type)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, array_type, structure, indices)


def _group_address(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
    at = cgutils.unpack_tuple(builder, values[1]) if isinstance(signature.args[1], types.BaseTuple) else [values[1]]
    address = address_of(context, builder, signature.args[0], values[0], at)
    return builder.bitcast(address, ir.VectorType(_DOUBLE, WIDTH).as_pointer())


# Memory


@intrinsic
def load(_: Any, array: Any, at: Any) -> Definition:
    """The eight floats that start at `array[at]`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        return builder.load(_group_address(context, builder, signature, values), align=8)

    return _GROUP(array, at), generate


@intrinsic
def store(_: Any, array: Any, at: Any, group: Any) -> Definition:
    """Write one group, starting at `array[at]`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        builder.store(values[2], _group_address(context, builder, signature, values), align=8)
        return context.get_dummy_value()

    return types.none(array, at, group), generate


@intrinsic
def store_turned(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Definition:
    """Write each group down a column, side by side: lane i of group j goes to `matrix[row + i, column + j]`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        for lane in range(WIDTH):
            across = shuffle(builder, values[3], range(lane, lanes.width, WIDTH))
            address = address_of(context, builder, matrix, values[0], [builder.add(values[1], _INT64(lane)), values[2]])
            builder.store(across, builder.bitcast(address, across.type.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.none(matrix, types.int64, types.int64, lanes), generate


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> Definition:
    """Start to bring `array[row]` into the cache."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        address = builder.bitcast(address_of(context, builder, array, values[0], values[1:]), cgutils.voidptr_t)
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])  # To read, for long, as data.
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


@intrinsic
def spread(_: Any, array: Any, rows: Any, column: Any) -> Definition:
    """One group for each of the tuple `rows`, filled with `array[row, column]`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        numbers = [
            builder.load(address_of(context, builder, array, values[0], [row, values[2]]))
            for row in cgutils.unpack_tuple(builder, values[1])
        ]
        return _vector(builder, [number for number in numbers for _ in range(WIDTH)])

    return _LanesType(WIDTH * len(rows))(array, rows, column), generate


@intrinsic
def gather(_: Any, matrix: Any, rows: Any, columns: Any) -> Definition:
    """`matrix[row, column]`, with a group for each row and a lane for each column.

    Each group of `rows` is filled with one whole number. `columns` is one group of them, and is read fastest as a run.
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        def whole(vector: ir.Value, lane: int) -> ir.Value:
            return builder.fptosi(builder.extract_element(vector, _INT32(lane)), _INT64)

        def cell(row: ir.Value, lane: int) -> ir.Value:
            return address_of(context, builder, matrix, values[0], [row, whole(values[2], lane)])

        starts = [whole(values[1], lane) for lane in range(0, rows.width, WIDTH)]
        result = cgutils.alloca_once(builder, values[1].type)
        run = builder.fadd(shuffle(builder, values[2], [0] * WIDTH), _LANE_NUMBERS)
        strays = builder.bitcast(builder.fcmp_ordered("!=", values[2], run), ir.IntType(WIDTH))
        with builder.if_else(cgutils.is_null(builder, strays)) as (in_a_run, scattered):
            with in_a_run:
                runs = (builder.bitcast(cell(row, 0), values[2].type.as_pointer()) for row in starts)
                groups = [builder.load(address, align=8) for address in runs]
                numbers = [builder.extract_element(group, _INT32(lane)) for group in groups for lane in range(WIDTH)]
                builder.store(_vector(builder, numbers), result)
            with scattered:
                numbers = [builder.load(cell(row, lane)) for row in starts for lane in range(WIDTH)]
                builder.store(_vector(builder, numbers), result)
        return builder.load(result)

    return rows(matrix, rows, columns), generate


# Lane by lane

for _operation, _instruction in (
    (operator.add, ir.IRBuilder.fadd),
    (operator.sub, ir.IRBuilder.fsub),
    (operator.mul, ir.IRBuilder.fmul),
    (operator.truediv, ir.IRBuilder.fdiv),
):
    type_callable(_operation)(lambda _: lambda left, right: _widest(left, right))
    for _operands in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(_operation, *_operands)(_on_widened(_instruction))


@intrinsic
def filled(_: Any, number: Any, like: Any) -> Definition:
    """`number` in as many lanes as `like` has, or in one group if that is a number too."""
    return _lane_by_lane(lambda builder, vector, _like: vector, number, like)


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Definition:
    return _lane_by_lane(lambda builder, *vectors: _llvm(builder, "fmuladd", *vectors), left, right, addend)


def _unary(name: str) -> Any:
    def define(_: Any, operand: Any) -> Definition:
        return _lane_by_lane(lambda builder, vector: _llvm(builder, name, vector), operand)

    return intrinsic(define)


absolute, square_root = _unary("fabs"), _unary("sqrt")


def _pick(comparison: str) -> Callable[..., ir.Value]:
    return lambda builder, left, right: builder.select(builder.fcmp_ordered(comparison, left, right), left, right)


@intrinsic
def minimum(_: Any, left: Any, right: Any) -> Definition:
    """The lesser of the two; `right` where either is NaN."""
    return _lane_by_lane(_pick("<"), left, right)


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Definition:
    """The greater of the two; `right` where either is NaN."""
    return _lane_by_lane(_pick(">"), left, right)


def _choice(comparison: str) -> Any:
    def write(builder: ir.IRBuilder, left: ir.Value, right: ir.Value, then: ir.Value, otherwise: ir.Value) -> ir.Value:
        return builder.select(builder.fcmp_ordered(comparison, left, right), then, otherwise)

    def define(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Definition:
        return _lane_by_lane(write, left, right, then, otherwise)

    return intrinsic(define)


#: `where_less(left, right, then, otherwise)`. A comparison with NaN is false.
where_less, where_equal = _choice("<"), _choice("==")


def _bit_count(combine: Callable[..., ir.Value]) -> Any:
    def write(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
        words = ir.VectorType(_INT64, left.type.count)
        counts = _llvm(builder, "ctpop", combine(builder, builder.bitcast(left, words), builder.bitcast(right, words)))
        # AVX2 converts 32-bit integers to floats, but not 64-bit ones.
        return builder.sitofp(builder.trunc(counts, ir.VectorType(_INT32, words.count)), left.type)

    def define(_: Any, left: Any, right: Any) -> Definition:
        return _lane_by_lane(write, left, right)

    return intrinsic(define)


#: These read each lane as a word of 64 bits.
bits_in_either, bits_in_one = _bit_count(ir.IRBuilder.or_), _bit_count(ir.IRBuilder.xor)


# Across lanes


@intrinsic
def groups_of(_: Any, lanes: Any) -> Definition:
    """The groups of eight that make up `lanes`, as a tuple."""
    groups = types.UniTuple(_GROUP, lanes.width // WIDTH)

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        parts = [shuffle(builder, values[0], range(start, start + WIDTH)) for start in range(0, lanes.width, WIDTH)]
        return context.make_tuple(builder, groups, parts)

    return groups(lanes), generate


@intrinsic
def halves(_: Any, lanes: Any) -> Definition:
    """The front and the back half of the groups. A lone group is both."""
    half = max(WIDTH, lanes.width // 2)
    pair = types.UniTuple(_LanesType(half), 2)

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        parts = [shuffle(builder, values[0], range(start, start + half)) for start in (0, lanes.width - half)]
        return context.make_tuple(builder, pair, parts)

    return pair(lanes), generate


@intrinsic
def rejoined(_: Any, front: Any, back: Any, like: Any) -> Definition:
    """The reverse of `halves`, for lanes as wide as `like`."""
    picks = ir.Constant(ir.VectorType(_INT32, like.width), list(range(like.width)))
    return like(front, back, like), lambda context, builder, _, values: builder.shuffle_vector(*values[:2], picks)


@intrinsic
def after(_: Any, number: Any, lanes: Any) -> Definition:
    """`number` unchanged. It costs no instruction, but the compiler must compute `lanes` before whatever uses it."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        firsts = [builder.extract_element(values[1], _INT32(lane)) for lane in range(0, lanes.width, 4)]
        empty = ir.FunctionType(_INT64, [_INT64] + [_DOUBLE] * len(firsts))
        return builder.asm(empty, "", "=r,0" + ",X" * len(firsts), [values[0], *firsts], side_effect=False)

    return types.int64(types.int64, lanes), generate


def _reduction(combine: Callable[..., ir.Value]) -> Any:
    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
        vector = values[0]
        while (half := vector.type.count // 2) > 0:
            halves = shuffle(builder, vector, range(half)), shuffle(builder, vector, range(half, 2 * half))
            vector = combine(builder, *halves)
        return builder.extract_element(vector, _INT32(0))

    def define(_: Any, lanes: Any) -> Definition:
        return types.float64(lanes), generate

    return intrinsic(define)


least, greatest, total = _reduction(_pick("<")), _reduction(_pick(">")), _reduction(ir.IRBuilder.fadd)


@intrinsic
def at_most(_: Any, left: Any, right: Any) -> Definition:
    """A mask: an integer whose bit i is set where lane i of `left` is at most that of `right`."""

    def write(builder: ir.IRBuilder, lesser: ir.Value, greater: ir.Value) -> ir.Value:
        bits = builder.bitcast(builder.fcmp_ordered("<=", lesser, greater), ir.IntType(lesser.type.count))
        return builder.zext(bits, _INT64)

    return types.int64(left, right), _on_widened(write)


@intrinsic
def first_lane(_: Any, mask: Any) -> Definition:
    """The lowest lane of a mask that is not empty. `mask &= mask - 1` then clears it."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.cttz(
        values[0], cgutils.true_bit
    )


@intrinsic
def in_lane(_: Any, lanes: Any, lane: Any) -> Definition:
    """The number in one lane."""
    return types.float64(lanes, types.int64), lambda context, builder, signature, values: builder.extract_element(
        *values
    )


@intrinsic
def lane_numbers(_: Any) -> Definition:
    """0 to 7."""
    return _GROUP(), lambda *_arguments: _LANE_NUMBERS
