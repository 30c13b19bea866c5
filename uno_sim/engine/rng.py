"""Random streams. Each follows from a key alone, so any game can be played by itself."""

from uno_sim.jit.intrinsics import count_bits, high_product, nth_of, wrap
from uno_sim.jit.structs import Struct, i64

# The generator is wyrand, and keys are mixed by SplitMix64's finaliser.
_STRIDE, _SALT = wrap(0xA0761D6478BD642F), wrap(0xE7037ED1A0B428DB)
_GOLDEN = wrap(0x9E3779B97F4A7C15)
_FIRST_MIX, _SECOND_MIX = wrap(0xBF58476D1CE4E5B9), wrap(0x94D049BB133111EB)


class Stream(Struct):
    state: int = i64


def derive(key: int, index: int) -> int:
    """A key that has nothing in common with `key`, or with the one for any other index."""
    word = wrap(key + (index + 1) * _GOLDEN)
    word = wrap((word ^ (word >> 30 & (1 << 34) - 1)) * _FIRST_MIX)
    word = wrap((word ^ (word >> 27 & (1 << 37) - 1)) * _SECOND_MIX)
    return word ^ (word >> 31 & (1 << 33) - 1)


def _next_word(stream: Stream) -> int:
    state = stream.state = wrap(stream.state + _STRIDE)
    return high_product(state, state ^ _SALT) ^ wrap(state * (state ^ _SALT))


def below(stream: Stream, limit: int) -> int:
    return high_product(_next_word(stream), limit)


def fraction(stream: Stream) -> float:
    """Uniform from 0 up to, but not including, 1."""
    return below(stream, 1 << 53) * 2.0**-53


def happens(stream: Stream, chance: float) -> bool:
    return fraction(stream) < chance


def one_of(stream: Stream, bits: int) -> int:
    """One of the set bits, picked uniformly."""
    return nth_of(bits, below(stream, count_bits(bits)))
