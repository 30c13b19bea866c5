"""The habits to try, and the player's class with some of them added."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment.model import PlayerSpec
from uno_sim.players.api.answers import METHODS as DECISIONS
from uno_sim.players.api.batch import BatchStrategy
from uno_sim.players.api.parameters import parameter
from uno_sim.players.api.strategy import Strategy
from uno_sim.players.api.view import View
from uno_sim.position.position import Position
from uno_sim.strategies._habits.following import METHODS, PARAMETER, coached, methods_of
from uno_sim.strategies._habits.habit import Habit
from uno_sim.workers.loading.files import module_in
from uno_sim.workers.loading.find import find
from uno_sim.workers.loading.references import named


def read_habits(given: Any) -> list[Habit]:
    """Classes, instances, or Python files that define some; one, or a list."""
    listed = given if isinstance(given, list | tuple) else [] if given is None else [given]
    found = (_in_file(each) if isinstance(each, str | os.PathLike) else [each] for each in listed)
    return [_checked(each) for some in found for each in some]


def _in_file(path: Any) -> list[type[Habit]]:
    """One without a tip may serve as the others' base."""
    module = module_in(Path(path).expanduser().absolute())
    own = [
        each
        for each in dict.fromkeys(filter(_is_habit, vars(module).values()))
        if each.__module__ == module.__name__
    ]
    if not own:
        raise InputError(f"habits: {path} defines no habit: a subclass of uno_sim.Habit.")
    return [each for each in own if hasattr(each, "tip") or not each.__subclasses__()]


def _is_habit(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, Habit)


def _checked(given: Any) -> Habit:
    habit = given() if _is_habit(given) else given
    if not isinstance(habit, Habit):
        raise InputError(
            f"habits: a habit is a subclass of uno_sim.Habit or a file, not {parse.shown(given)}."
        )
    name, tip = type(habit).__name__, getattr(habit, "tip", None)
    if not isinstance(tip, str) or not tip.strip():
        raise InputError(f'habits: {name} needs its sentence, as in `tip = "Keep your Skips."`.')
    if not methods_of(habit):
        raise InputError(
            f"habits: {name} would change nothing. Define one of: {', '.join(METHODS)}."
        )
    return habit


def with_habits(pupil: PlayerSpec, habits: Sequence[Habit]) -> Strategy:
    """The player as it is set up, following these habits, or the first five of them."""
    player, params = pupil.source.load(), dict(pupil.params)
    if not habits:
        return player(**params)
    if PARAMETER in params:
        raise InputError(f"{pupil.name} follows tips already. Coach the player that it came from.")
    if issubclass(player, BatchStrategy):
        if player._memories:
            raise InputError(
                f"{pupil.name} is a batch strategy with a memory, which habits cannot be added to."
                " Write it as a uno_sim.Strategy."
            )
        player, params = _OneAtATime, {"batch": named(player(**params), find)}
    return coached(player, habits)(**params)


def _ask_the_batch(self: Any, view: View, card: Any = None) -> Any:
    return Position.from_view(view).choice_of(self.batch)


# Habits narrow one decision at a time, so that is how a batch strategy is asked.
_OneAtATime = type(
    "Batch",
    (Strategy,),
    {"__module__": "coached", "compiled": False, "batch": parameter("random", strategy=True)}
    | dict.fromkeys(DECISIONS.values(), _ask_the_batch),
)
