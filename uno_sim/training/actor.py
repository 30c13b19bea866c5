"""What the exploring policies of both versions share: their buffer, and their noise.

An exploring policy plays as a trained one does, with two differences. It reads its weights from a
buffer, so that new weights need no new compile, and it adds noise to its scores. Each decision
appends one record to that buffer, and another for each legal move.
"""

from math import log
from typing import Any

from uno_sim.jit.intrinsics import clear
from uno_sim.jit.structs import ConstTable, Struct, flag, i64, made_class, ndarray_like, pointer
from uno_sim.strategies._policy.network import Weights
from uno_sim.strategies._policy.situation_v1 import ONE
from uno_sim.strategy_api.view import View

# The best of scores with Gumbel's noise added is a draw from their softmax.
_NOISES = 4096
_NOISE = ConstTable(round(-ONE * log(-log((step + 0.5) / _NOISES))) for step in range(_NOISES))


def buffer_struct(matrices: Weights, decision: type[Struct], option: type[Struct]) -> Any:
    """The weights to play by, and room to write. The counts go on past the end of the room."""
    fields = {name: ndarray_like(each, writable=False) for name, each in matrices.items()}
    fields |= {"explores": flag, "decisions": pointer(decision), "options": pointer(option)}
    counts = ("decision_count", "option_count", "last_decision", "last_option")
    return made_class(Struct, "RolloutBuffer", **fields, **dict.fromkeys(counts, i64))


def next_decision(buffer: Any) -> Any:
    record = buffer.decisions[min(buffer.decision_count, buffer.last_decision)]
    buffer.decision_count += 1
    clear(record)
    return record


def next_option(buffer: Any) -> Any:
    record = buffer.options[min(buffer.option_count, buffer.last_option)]
    buffer.option_count += 1
    clear(record)
    return record


def noise(view: View, buffer: Any) -> int:
    return _NOISE[view.below(_NOISES)] if buffer.explores else 0
