"""Holds the machine code of users' strategies and house rules against their plain Python.

A trial plays one variant's first games both ways, and they must be the same. Any other code that
runs as plain Python is left out of it, as that may be random or cost money to ask: a stand-in takes
such a player's seat, and such a house rule is dropped.
"""

import time
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

from uno_sim.errors import HouseRuleError, StrategyError
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, PlayerSpec, Variant
from uno_sim.jit import cache
from uno_sim.players.simulator.choosing import CHOSEN, is_left_to_us, refusal_of
from uno_sim.players.simulator.compiled import way_of
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.players.simulator.schedule import Games, Player, Schedule
from uno_sim.players.simulator.simulator import Simulator
from uno_sim.runner.play import stand_in
from uno_sim.runner.players import Spec, is_declared_compiled, seat_all
from uno_sim.workers.timeouts import load_seconds, owner_of, watched_finish

_SECONDS, _EPISODES = 0.02, 256  # of plain Python for each that is tried, whichever comes first
_DIFFERS = "compiled, it plays other games than it does as plain Python."


class Trial(NamedTuple):
    setting: int
    variant: int
    tried: list[int]  # places in its `code_at`


class Verdict(NamedTuple):
    compiled: Any  # True, False or CHOSEN, as it is to be seated
    why_not: str = ""  # if we would have liked to compile it


def code_at(variant: Variant) -> list[Spec]:
    return [*variant.rules.house_rules, *variant.players]


def verdicts(experiment: Experiment, trial: Trial) -> list[Verdict]:
    """For each that is tried.

    Raises:
        StrategyError: if one insists on being compiled, and plays other games that way.
    """
    table = _Table(experiment, trial)
    found = {place: table.hope_for(place) for place in trial.tried}
    while table.tried:
        try:
            schedule, plain = table.first_games()
        except StrategyError as error:
            # It then plays as plain Python, so the run meets the same error and names the game.
            failed = [place for place, each in table.tried.items() if each.name == error.player]
            for place in failed or list(table.tried):
                found[place] = Verdict(False)
                del table.tried[place]
        else:
            found |= dict.fromkeys(table.differing(schedule, plain), Verdict(False, _DIFFERS))
            trapped = {place: refusal_of(each) for place, each in table.tried.items()}
            found |= {place: Verdict(False, str(why)) for place, why in trapped.items() if why}
            break
    return list(found.values())


class _Table:
    """`tried` has those that are still in the trial, by their places, seated as machine code."""

    def __init__(self, experiment: Experiment, trial: Trial) -> None:
        self._experiment, self._setting = experiment, experiment.settings[trial.setting]
        self._variant = self._setting.variants[trial.variant]
        self._specs = code_at(self._variant)
        self.tried: dict[int, Player | SeatedRule] = {}

    def hope_for(self, place: int) -> Verdict:
        """The verdict before any game. Only one that compiles joins `tried`."""
        seated = self._seat(self._specs[place])
        way = CHOSEN if is_left_to_us(seated) else way_of(owner_of(seated), seated.compiled)
        if way and (refusal := refusal_of(seated)):
            # If it insists, the run raises that.
            return Verdict(False, str(refusal)) if way == CHOSEN else Verdict(True)
        if way:
            self.tried[place] = replace(seated, compiled=way)
        if is_left_to_us(seated):  # the switch has a line of its own
            cache.take_as_announced([type(owner_of(seated)).__name__])
        return Verdict(way)

    def first_games(self) -> tuple[Schedule, Games]:
        """As many as there is time for, in plain Python."""
        experiment, setting = self._experiment, self._setting
        most = -(-_EPISODES * len(self.tried) // seating.block_size(experiment, setting))
        blocks = range(min(most, seating.block_count(experiment, setting)))
        whole = seating.schedule(experiment, setting, self._variant, blocks)
        count, end = 1, None
        while True:
            games = self._play(schedule := whole.of_episodes(slice(count)), compiled=())
            end = end or time.process_time() + _SECONDS * len(self.tried)
            if count >= len(whole.block) or time.process_time() > end:
                return schedule, games
            count *= 4

    def differing(self, schedule: Schedule, plain: Games) -> list[int]:
        """Those whose machine code plays other games."""

        def differs(*compiled: int) -> bool:
            try:
                return not plain.are_same(self._play(schedule, compiled))
            except StrategyError:  # `compiled = True` cannot be honoured, as the run will say
                return False

        found = list(filter(differs, self.tried)) if differs(*self.tried) else []
        for place in found:
            if self.tried[place].compiled is True:
                raise _unusable(self.tried[place])
        return found

    def _play(self, schedule: Schedule, compiled: Collection[int]) -> Games:
        seated: list[Any] = []
        for place, spec in enumerate(self._specs):
            if place in compiled:
                seated.append(self.tried[place])
            elif place in self.tried:
                seated.append(replace(self.tried[place], compiled=False))
            elif is_declared_compiled(spec) and not self._is_refused(own := self._seat(spec)):
                seated.append(own)
            elif isinstance(spec, PlayerSpec):
                seated.append(stand_in(spec))
        house_rules = tuple(each for each in seated if isinstance(each, SeatedRule))
        rules, players = (
            replace(self._variant.rules, house_rules=house_rules),
            seated[len(house_rules) :],
        )
        simulator = Simulator(rules, players, schedule, fun_figures=self._experiment.fun_figures)
        return watched_finish(simulator, self._experiment.time_limit)

    def _seat(self, spec: Spec) -> Any:
        return seat_all([spec], load_seconds(self._experiment.time_limit))[0]

    def _is_refused(self, seated: Player | SeatedRule) -> bool:
        return refusal_of(seated) is not None


def _unusable(seated: Player | SeatedRule) -> StrategyError:
    message = (
        f"{seated.name} cannot be used: {_DIFFERS} Remove `compiled = True`, and please report this"
        " as a fault of uno-sim's."
    )
    if isinstance(seated, SeatedRule):
        return HouseRuleError(f"The house rule {message}", seated.name)
    return StrategyError(message, seated.name)
