"""Arithmetic, as Python and NumPy do it.

The class of a result is found by trying the operation on examples, so it follows their own rules.
Whatever a word or a double cannot hold is a trap. So is every NaN, which keeps comparisons simple.
"""

import math
import operator
from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Any

import numpy as np

from uno_sim.cards.card import Card
from uno_sim.cards.editions import COLOURS, DRAW_FOUR, NO_COLOUR, RANKS, WILD, Colour, Rank
from uno_sim.errors import CardError
from uno_sim.players.compiler.builder import Builder, Condition, Primitive, float_bits
from uno_sim.players.compiler.kinds import (
    BOOL,
    CARD,
    COLOUR,
    FLOAT,
    INT,
    RANK,
    Number,
    Value,
    Word,
    is_const,
    of,
)

NUMPY_NUMBERS = (
    *(np.bool_, np.int8, np.int16, np.int32, np.int64),
    *(np.uint8, np.uint16, np.uint32, np.float32, np.float64),
)
COMPARISONS = {
    operator.eq: ("eq", "oeq"),
    operator.ne: ("ne", "one"),
    operator.lt: ("slt", "olt"),
    operator.le: ("sle", "ole"),
    operator.gt: ("sgt", "ogt"),
    operator.ge: ("sge", "oge"),
}
_CHECKED = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
_BITWISE = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}
_OF_FLOATS = {
    operator.add: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
}
_EXAMPLES = {Card: Card(1), Colour: COLOURS[1], Rank: RANKS["1"]}
_EXACT = 2**53  # a double holds every whole number up to this
_LOWEST = -(2**63)
TOO_LARGE = "a whole number needs more than 64 bits"


@cache
def result_of(operation: Callable[..., Any], *kinds: Number) -> Number | None:
    """None if Python raises."""
    classes = [kind.cls for kind in kinds]
    examples = [_EXAMPLES.get(c) or (max(c) if issubclass(c, Enum) else c(1)) for c in classes]
    try:
        with np.errstate(all="ignore"):
            return Number(type(operation(*examples)))
    except (TypeError, CardError):
        return None


def _result(b: Builder, operation: Any, *values: Value) -> Number:
    kind = result_of(operation, *(value.kind for value in values)) or b.trap("Python raises here")
    if kind.is_numpy and kind.cls not in NUMPY_NUMBERS:
        b.misfit(f"`{operation.__name__}`", *values)
    return kind


def is_whole(value: Value) -> bool:
    """Whether Python takes it as an index."""
    kind = value.kind
    return isinstance(kind, Number) and not kind.is_float and kind.cls is not np.bool_


def as_double(b: Builder, value: Value, kind: Number = FLOAT) -> str:
    """Rounded as a float of that kind."""
    if value.kind.is_float:
        double = b.double(value.word)
    else:
        double = b.get(f"sitofp i64 {value.word} to double")
    return _rounded(b, double, kind)


def _rounded(b: Builder, double: str, kind: Number) -> str:
    if kind.cls is not np.float32:
        return double
    return b.get(f"fpext float {b.get(f'fptrunc double {double} to float')} to double")


def _float(b: Builder, double: str, kind: Number = FLOAT) -> Value:
    b.require(b.get(f"fcmp ord double {double}, 0.0"), "a float is not a number (NaN)")
    return of(kind, b.bits(_rounded(b, double, kind)))


def _require_within(b: Builder, word: Word, low: int, high: int, reason: str) -> None:
    b.require(b.both(b.test("sge", word, low), b.test("sle", word, high)), reason)


def _require_exact(b: Builder, *values: Value) -> None:
    for value in values:
        if not value.kind.is_float:
            _require_within(b, value.word, -_EXACT, _EXACT, "a float cannot hold so large a number")


def _fitting(b: Builder, word: Word, kind: Number) -> Value:
    if kind.is_numpy and kind.cls not in (np.int64, np.bool_):
        limits = np.iinfo(kind.cls)
        _require_within(b, word, limits.min, limits.max, f"a number does not fit {kind}")
    return of(kind, word)


def checked(b: Builder, operation: Any, left: Word, right: Word) -> Word:
    function = f"llvm.{_CHECKED[operation]}.with.overflow.i64"
    pair = b.outside("{i64, i1}", function, f"i64 {left}", f"i64 {right}")
    b.require(b.negated(b.get(f"extractvalue {{i64, i1}} {pair}, 1")), TOO_LARGE)
    return b.get(f"extractvalue {{i64, i1}} {pair}, 0")


def truth(b: Builder, value: Value) -> Condition:
    if value.kind.is_float:
        return b.get(f"fcmp one double {b.double(value.word)}, 0.0")
    return value.kind == CARD or b.test("ne", value.word, 0)


def compare(b: Builder, operation: Any, left: Value, right: Value) -> Value:
    result, (of_words, of_floats) = _result(b, operation, left, right), COMPARISONS[operation]
    kinds, is_equality = {left.kind, right.kind}, of_words in ("eq", "ne")
    if left.kind.is_float or right.kind.is_float:
        _require_exact(b, left, right)
        common = _result(b, operator.add, left, right)
        doubles = ", ".join(as_double(b, each, common) for each in (left, right))
        return b.flag(b.get(f"fcmp {of_floats} double {doubles}"), result)
    if is_equality and kinds == {CARD}:
        return b.flag(b.test(of_words, left.words[1], right.words[1]))
    if is_equality and kinds == {COLOUR, RANK}:
        colour, rank = (left, right) if left.kind == COLOUR else (right, left)
        for wild in (WILD, DRAW_FOUR):
            slip = b.test("eq", colour.word, int(NO_COLOUR)), b.test("eq", rank.word, int(wild))
            b.require(b.negated(b.both(*slip)), "a colour is compared with a rank")
    return b.flag(b.test(of_words, left.word, right.word), result)


def unary(b: Builder, operation: Any, value: Value) -> Value:
    kind = _result(b, operation, value)
    if kind.is_float:
        masks = {operator.neg: ("xor", _LOWEST), operator.abs: ("and", ~_LOWEST)}
        instruction, mask = masks.get(operation, ("or", 0))
        return of(kind, b.op(instruction, value.word, mask))
    if operation is operator.invert:
        return _fitting(b, b.op("xor", value.word, 1 if kind.cls is np.bool_ else -1), kind)
    if operation is operator.pos:
        return of(kind, value.word)
    word = checked(b, operator.sub, 0, value.word)
    if operation is operator.abs:
        word = b.select(b.test("slt", value.word, 0), word, value.word)
    return _fitting(b, word, kind)


def binary(b: Builder, operation: Any, left: Value, right: Value) -> Value:
    kind = _result(b, operation, left, right)
    if operation is operator.pow:
        return _power(b, left, right, kind)
    if kind.is_float:
        return _of_floats(b, operation, left, right, kind)
    x, y = (_fitting(b, each.word, kind).word for each in (left, right))
    if kind.cls is np.bool_:
        operation = {operator.add: operator.or_, operator.mul: operator.and_}.get(
            operation, operation
        )
    if operation in _BITWISE:
        return of(kind, b.op(_BITWISE[operation], x, y))
    if operation in _CHECKED:
        return _fitting(b, checked(b, operation, x, y), kind)
    if operation in (operator.floordiv, operator.mod):
        return _fitting(b, _divided(b, x, y)[operation is operator.mod], kind)
    if kind.is_numpy:
        b.misfit("a shift", left, right)
    b.require(b.test("sge", y, 0), "a shift is negative")
    if operation is operator.rshift:
        return of(kind, b.op("ashr", x, b.select(b.test("slt", y, 63), y, 63)))
    b.require(b.test("slt", y, 63), TOO_LARGE)
    return of(kind, checked(b, operator.mul, x, b.op("shl", 1, y)))


def _divided(b: Builder, x: Word, y: Word) -> tuple[Word, Word]:
    """The quotient, rounded down, and the remainder."""
    b.require(b.test("ne", y, 0), "a number is divided by 0")
    b.require(b.negated(b.both(b.test("eq", x, _LOWEST), b.test("eq", y, -1))), TOO_LARGE)
    quotient, rest = b.op("sdiv", x, y), b.op("srem", x, y)
    is_off = b.both(b.test("ne", rest, 0), b.test("slt", b.op("xor", rest, y), 0))
    lower, more = b.op("sub", quotient, 1), b.op("add", rest, y)
    return b.select(is_off, lower, quotient), b.select(is_off, more, rest)


def _of_floats(b: Builder, operation: Any, left: Value, right: Value, kind: Number) -> Value:
    x, y = as_double(b, left, kind), as_double(b, right, kind)
    if operation in (operator.truediv, operator.floordiv, operator.mod):
        b.require(b.get(f"fcmp one double {y}, 0.0"), "a number is divided by 0")
    if not left.kind.is_float and not right.kind.is_float:
        _require_exact(b, left, right)
    if operation in _OF_FLOATS:
        return _float(b, b.get(f"{_OF_FLOATS[operation]} double {x}, {y}"), kind)
    if kind.cls is np.float32:
        b.misfit(f"`{operation.__name__}`", left, right)
    return _float(b, _floats_divided(b, x, y)[operation is operator.mod], kind)


def _floats_divided(b: Builder, x: str, y: str) -> tuple[str, str]:
    """As `divmod` does: the quotient is worked out from the exact remainder, and then rounded."""

    def choose(condition: Condition, yes: str, no: str) -> str:
        return b.get(f"select i1 {condition}, double {yes}, double {no}")

    def holds(how: str, left: str, right: str = "0.0") -> str:
        return b.get(f"fcmp {how} double {left}, {right}")

    def zero_like(sign: str) -> str:
        return b.outside("double", "llvm.copysign.f64", "double 0.0", f"double {sign}")

    rest = _from_c(b, "fmod", x, y)
    quotient = b.get(f"fdiv double {b.get(f'fsub double {x}, {rest}')}, {y}")
    signs_differ = b.get(f"xor i1 {holds('olt', y)}, {holds('olt', rest)}")
    is_off = b.both(holds("one", rest), signs_differ)
    quotient = choose(is_off, b.get(f"fsub double {quotient}, 1.0"), quotient)
    remainder = choose(is_off, b.get(f"fadd double {rest}, {y}"), rest)
    whole = b.outside("double", "llvm.floor.f64", f"double {quotient}")
    is_nearer_next = holds("ogt", b.get(f"fsub double {quotient}, {whole}"), "0.5")
    whole = choose(is_nearer_next, b.get(f"fadd double {whole}, 1.0"), whole)
    return (
        choose(holds("oeq", quotient), zero_like(b.get(f"fdiv double {x}, {y}")), whole),
        choose(holds("oeq", rest), zero_like(y), remainder),
    )


def _power(b: Builder, base: Value, exponent: Value, kind: Number) -> Value:
    def of_floats() -> Value:
        double = _from_c(b, "pow", as_double(b, base), as_double(b, exponent))
        return of(kind if kind.is_float else FLOAT, b.bits(double))

    # NumPy has a `pow` of its own for any other mixture, with other last digits.
    if kind.is_numpy and not {base.kind.cls, exponent.kind.cls} <= {int, float, np.float64}:
        b.misfit("`**`", base, exponent)
    if kind.is_float:
        return of_floats()
    is_negative = b.test("slt", exponent.word, 0)
    return b.either(is_negative, of_floats, lambda: _whole_power(b, base.word, exponent.word))


def _whole_power(b: Builder, base: Word, exponent: Word) -> Value:
    start = b.block
    loop, state = b.meeting([(INT,)] * 3)
    b.arrive(start, [of(INT, 1), of(INT, base), of(INT, exponent)], loop, state)
    b.block, (so_far, square, left) = loop, (each.word for each in state)
    factor = b.select(b.test("ne", b.op("and", left, 1), 0), square, 1)
    product, left = checked(b, operator.mul, so_far, factor), b.op("lshr", left, 1)
    more, done = b.fork(b.test("ne", left, 0))
    assert more and done
    b.block = more
    following = [product, checked(b, operator.mul, square, square), left]
    b.arrive(b.block, [of(INT, each) for each in following], loop, state)
    b.block = done
    return of(INT, product)


def _from_c(b: Builder, function: str, *doubles: str) -> str:
    """The very function that Python calls, which LLVM may not replace with a like one."""
    double = b.outside("double", function, *(f"double {x}" for x in doubles), notes="nobuiltin")
    b.require(_is_finite(b, double), f"`{function}` has no finite result")
    return double


def _is_finite(b: Builder, double: str) -> Condition:
    size = b.op("and", b.bits(double), ~_LOWEST)
    return b.test("slt", size, float_bits(math.inf))


def _numbers(b: Builder, what: str, *values: Value) -> None:
    if not all(isinstance(each.kind, Number) for each in values):
        b.misfit(f"`{what}`", *values)


def c_function(name: str, arguments: int = 1) -> Primitive:
    def write(b: Builder, *values: Value) -> Value:
        _numbers(b, name, *values)
        if len(values) != arguments:
            b.misfit(f"`{name}`", *values)
        return of(FLOAT, b.bits(_from_c(b, name, *(as_double(b, each) for each in values))))

    return Primitive(write)


def to_whole(rounding: str, python: Callable[..., Any]) -> Primitive:
    """`int`, `round`, `floor` or `ceil`."""

    def write(b: Builder, value: Value) -> Value:
        _numbers(b, python.__name__, value)
        kind = _result(b, python, value)
        if kind == value.kind and not kind.is_float:
            return value
        if not value.kind.is_float:
            if value.kind.is_numpy and rounding in ("floor", "ceil"):
                _require_exact(b, value)
            return of(kind, value.word)
        double = b.outside("double", f"llvm.{rounding}.f64", f"double {b.double(value.word)}")
        size = b.op("and", b.bits(double), ~_LOWEST)
        b.require(b.test("slt", size, float_bits(2.0**63)), TOO_LARGE)
        return of(kind, b.get(f"fptosi double {double} to i64"))

    return Primitive(write)


to_int = to_whole("trunc", int)


@Primitive
def round_to(b: Builder, value: Value, digits: Value) -> Value:
    """Python rounds the exact value. Scaling it loses a little, which matters only in a tie."""
    if value.kind not in (INT, FLOAT):
        b.misfit("`round` to some digits", value)
    _require_within(b, digits.word, 0, 15, "`round` is given too many digits, or too few")
    if value.kind == INT:
        return value
    scale, exact = as_double(b, _whole_power(b, 10, digits.word)), b.double(value.word)
    scaled = b.get(f"fmul double {exact}, {scale}")
    is_small = b.test("slt", b.op("and", b.bits(scaled), ~_LOWEST), float_bits(2.0**50))
    b.require(is_small, "a float is too large to round")
    parts = exact, scale, b.get(f"fneg double {scaled}")
    lost = b.outside("double", "llvm.fma.f64", *(f"double {each}" for each in parts))
    whole, down, up = (
        b.outside("double", f"llvm.{how}.f64", f"double {scaled}")
        for how in ("rint", "floor", "ceil")
    )
    is_tie = b.get(f"fcmp oeq double {b.get(f'fadd double {down}, 0.5')}, {scaled}")
    for how, nearer in (("olt", down), ("ogt", up)):
        is_nearer = b.both(is_tie, b.get(f"fcmp {how} double {lost}, 0.0"))
        whole = b.get(f"select i1 {is_nearer}, double {nearer}, double {whole}")
    return of(FLOAT, b.bits(b.get(f"fdiv double {whole}, {scale}")))


@Primitive
def to_float(b: Builder, value: Value) -> Value:
    if is_const(value, str) and value.kind.value.lower().lstrip("+-") in ("inf", "infinity"):
        return of(FLOAT, float_bits(float(value.kind.value)))
    _numbers(b, "float", value)
    return of(FLOAT, b.bits(as_double(b, value)))


@Primitive
def as_score(b: Builder, score: Value) -> Value:
    if not isinstance(score.kind, Number):
        b.trap("a score is not a number")
    return to_float.write(b, score)


def converted(b: Builder, value: Value, cls: Any) -> Value:
    """As a NumPy array of that class stores it."""
    kind = Number(cls)
    _numbers(b, "an array", value)
    if kind.is_float:
        _require_exact(b, value)
        return of(kind, b.bits(as_double(b, value, kind)))
    if cls is np.bool_:
        if value.kind == CARD:
            b.misfit("an array of bools", value)
        return b.flag(truth(b, value), kind)
    return _fitting(b, to_int.write(b, value).word, kind)


@Primitive
def index(b: Builder, value: Value) -> Value:
    if not is_whole(value):
        b.trap("a whole number is needed")
    return of(INT, value.word)


@Primitive
def is_finite(b: Builder, value: Value) -> Value:
    _numbers(b, "isfinite", value)
    return b.flag(_is_finite(b, as_double(b, value)), BOOL)
