"""The table that a player is coached for, and the experiments in which others take its seat."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment.config.factors import SECTIONS, lists_in
from uno_sim.experiment.config.nodes import ErrorCollector
from uno_sim.experiment.config.read import read_experiment, top_level
from uno_sim.experiment.config.yaml_tree import read_tree
from uno_sim.experiment.model import COUNTS, Experiment, PlayerSpec
from uno_sim.players.api.parameters import anchored
from uno_sim.workers.loading.find import is_experiment_file

FACTOR = "plays"
_USUAL_PLAYER, _USUAL_SEATS = "casual", 4
_KEYS_KEPT = ("seed", "seating", "time_limit")


@dataclass(frozen=True)
class CoachedTable:
    experiment: Experiment  # as it was read. Only its first variant counts
    players: tuple[PlayerSpec, ...]  # the last fills the seats left, and is never the pupil
    place: int  # the pupil's among them
    count: int | None  # the games or matches that were asked for

    @property
    def pupil(self) -> PlayerSpec:
        return self.players[self.place]

    def seating(self, stand_ins: Mapping[str, Mapping[str, Any]], count: int) -> Experiment:
        """A variant for each label, in which those keys replace the pupil's own."""
        experiment, (setting, *_) = self.experiment, self.experiment.settings
        entries = list(map(_as_entry, self.players))

        def line_up(changes: Mapping[str, Any]) -> list[Any]:
            return [
                {**each, **changes} if n == self.place else each for n, each in enumerate(entries)
            ]

        preset = experiment.resolved["rules"].get("preset", "baratov")
        keys = {
            "name": "coach",
            "rules": {"preset": preset, **vars(setting.variants[0].rules)},
            "seats": setting.seats,
            experiment.unit: count,
            "vary": {FACTOR: {k: {"players": line_up(v)} for k, v in stand_ins.items()}},
        }
        made = read_experiment(keys | {key: getattr(experiment, key) for key in _KEYS_KEPT})
        return replace(made, warnings=())


def _as_entry(spec: PlayerSpec) -> dict[str, Any]:
    entry = {"strategy": spec.source, "name": spec.name, "params": dict(spec.params)}
    compiled = {} if spec.compiled is None else {"compiled": spec.compiled}
    return entry | vars(spec.traits) | compiled


def read_table(
    player: Any, file: Any, keys: Mapping[str, Any], overrides: Mapping[str, Any]
) -> CoachedTable:
    """`keys` are an experiment's, and `overrides` are from `--set`. Both replace the file's."""
    if is_experiment_file(player):
        if file is not None:
            raise InputError(f"player: {player} is an experiment file, and not a strategy.")
        player, file = None, player
    keys = {key: value for key, value in keys.items() if value is not None}
    typed = set(map(parse.word, [*keys, *overrides]))
    given = typed | _keys_in(file)
    has_players = "players" in given
    if not has_players:
        # Beside an experiment's file, a strategy's is still found from the current folder.
        keys["players"] = [_USUAL_PLAYER if player is None else anchored(player, Path())]
        keys |= {} if "seats" in given else {"seats": _USUAL_SEATS}
    if file is None:
        experiment = read_experiment({"name": "coach", **keys}, overrides)
    else:
        experiment = read_experiment(file, {**keys, **overrides})
    players, place = list(experiment.settings[0].variants[0].players), 0
    if has_players and player is not None:
        place = next((n for n, each in enumerate(players) if each.name == player), 0)
    if place == len(players) - 1 and len(players) < experiment.settings[0].seats:
        players.append(replace(players[-1], name=f"other {players[-1].name}"))
    if has_players and player is not None and players[place].name != player:
        players[place] = _in_place_of(players[place], player, [each.name for each in players[1:]])
    count = None if typed.isdisjoint(COUNTS) else experiment.count
    return CoachedTable(experiment, tuple(players), place, count)


def _in_place_of(first: PlayerSpec, player: Any, taken: list[str]) -> PlayerSpec:
    """It has the first player's traits, and its own name unless another player has that."""
    read = read_experiment({"players": [player], "seats": 2})
    (own,) = read.settings[0].variants[0].players
    return replace(own, name=first.name if own.name in taken else own.name, traits=first.traits)


def _keys_in(file: Any) -> set[str]:
    """Those at the top of the file, and those that its factors set."""
    if file is None:
        return set()
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"experiment must be the path of a file, not {parse.shown(file)}.")
    errors = ErrorCollector()
    top = top_level(read_tree(Path(file).expanduser(), errors), errors)
    factors = {k: v for each in SECTIONS for k, v in errors.entries(top.get(each)).items()}

    def is_varied(key: str) -> bool:
        return any(True for _ in lists_in(factors, lambda typed: parse.word(typed) == key))

    return {*top, *filter(is_varied, ("players", "seats"))}
