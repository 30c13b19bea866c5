"""Copies the games in flight, with what their players remember, from one simulator to its like."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.batch import Progress
from uno_sim.engine.enums import Decision, Step
from uno_sim.engine.state import Game, Hand, Seat
from uno_sim.jit.intrinsics import at
from uno_sim.jit.structs import array, u8
from uno_sim.players.api.base import Configurable
from uno_sim.players.simulator.simulator import Simulator

# A snapshot holds raw bytes, which mean the same only where all of this is the same.
_LAYOUT = repr(
    [
        *(
            [(name, getattr(struct, name).offset) for name, *_ in struct._fields_]
            for struct in (Game, Seat, Hand, Progress)
        ),
        *(list(names.__members__) for names in (Step, Decision)),
    ]
)


class OtherLayout(Exception):
    """The snapshot is from a simulator that lays its games or its memory out in another way."""


@dataclass(frozen=True)
class Snapshot:
    """A simulator's state between two calls of `advance`. It can be pickled.

    It leaves out the rows of results of the games that are over.
    """

    layout: tuple[Any, ...]
    parts: list[Any]


def take_snapshot(simulator: Simulator) -> Snapshot:
    parts = _parts_of(simulator)
    return Snapshot(_layout_of(simulator, parts), list(map(_saved, parts)))


def restore(simulator: Simulator, snapshot: Snapshot) -> None:
    """Puts the state into a new simulator that has the same rules, players and schedule.

    Raises:
        OtherLayout: and then the simulator is unchanged.
    """
    parts = _parts_of(simulator)
    if snapshot.layout != _layout_of(simulator, parts):
        raise OtherLayout
    for part, saved in zip(parts, snapshot.parts, strict=True):
        if isinstance(part, np.ndarray):
            part[:] = saved
        elif isinstance(part, Configurable):
            vars(part).update(copy.deepcopy(saved))
        else:
            owner, copies = part
            for key, (serial, memory) in saved.items():
                copies[key] = serial, owner._with_memory(copy.deepcopy(memory))


def _parts_of(simulator: Simulator) -> list[Any]:
    """Each is an array over live bytes; a batch strategy, whose memory is in its attributes; or a
    strategy or rule with its copies, which are each a game's serial and an instance."""
    slots = simulator.slots
    games = at(array(u8, slots.width * slots.stride), int(slots.addresses[0]))
    parts = [games, slots.groups, simulator.batch.run, simulator.episode_winner]
    parts += simulator.memories()
    return [each if isinstance(each, tuple | Configurable) else _bytes_of(each) for each in parts]


def _bytes_of(part: Any) -> NDArray[np.uint8]:
    return np.frombuffer(part, np.uint8)


def _layout_of(simulator: Simulator, parts: list[Any]) -> tuple[Any, ...]:
    """A game waits for a queue by its number, so those count too."""
    people = (simulator.batch.people[index] for index in range(len(simulator.players)))
    sizes = [len(each) if isinstance(each, np.ndarray) else None for each in parts]
    return _LAYOUT, sizes, [bytes(person.queue_for) for person in people]  # type: ignore[call-overload]


def _saved(part: Any) -> Any:
    if isinstance(part, np.ndarray):
        return part.copy()
    if isinstance(part, Configurable):
        return _memory_of(part)
    return {key: (serial, _memory_of(owner)) for key, (serial, owner) in part[1].items()}


def _memory_of(owner: Configurable) -> dict[str, Any]:
    return copy.deepcopy({name: getattr(owner, name) for name in owner._memories})
