"""What is to be learned: the tables, the opponents and the set of features."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from uno_sim import __version__
from uno_sim.experiment.model import Experiment, Label, Setting, Variant
from uno_sim.experiment.variants import labelled
from uno_sim.optimise.training.explorer import Explorer, FullExplorer, SmallExplorer
from uno_sim.results.storage.manifest import as_json
from uno_sim.rules.options import Rules
from uno_sim.strategies._policy.network import Weights, names_in


@dataclass(frozen=True)
class Features:
    name: str
    built_in: str  # the strategy that has them
    explorer: type[Explorer]
    critic_layers: tuple[int, int]

    @property
    def number(self) -> int:
        return self.explorer.features

    @cached_property
    def shapes(self) -> dict[str, tuple[int, int]]:
        return self.explorer.shapes()

    @cached_property
    def position_inputs(self) -> list[str]:
        """What the critic reads: the situation, and then the privileged features."""
        privileged = type(self.explorer.DecisionRecord().privileged)
        return self.explorer.inputs()["situation"] + names_in(privileged, "privileged")

    @cached_property
    def match_columns(self) -> tuple[int, ...]:
        """Those of a position that the match critic reads. With none, a match is one long game."""
        return tuple(map(self.position_inputs.index, self.for_match_critic(self.position_inputs)))

    @staticmethod
    def for_match_critic(inputs: list[str]) -> list[str]:
        parts = ("extras.standing.", "privileged.opponents.")
        return [name for name in inputs if name.startswith(parts)]

    @property
    def situation(self) -> int:
        return self.shapes["situation"][0]

    @property
    def move(self) -> int:
        return self.shapes["move"][0]

    @property
    def position(self) -> int:
        return len(self.position_inputs)


SMALL = Features("small", "learned", SmallExplorer, critic_layers=(48, 16))
FULL = Features("full", "champion", FullExplorer, critic_layers=(64, 32))
FEATURES = {each.number: each for each in (SMALL, FULL)}


class TrainingTable(NamedTuple):
    """One variant. Its first player is the learner."""

    experiment: Experiment
    setting: Setting
    variant: Variant


class StartingPolicy(NamedTuple):
    """The policy that a training begins from."""

    name: str
    fingerprint: str
    features: int
    weights: Weights


@dataclass(frozen=True)
class TrainConfig:
    experiments: tuple[Experiment, ...]
    feature_set: int  # its number
    self_play: float  # the share of the games. In those, the other players only measure it
    start: StartingPolicy | None
    league: int = 0  # the attackers that are trained against it
    measured_on: int | None = None  # games at each table at the end, if not the usual tenth

    @property
    def experiment(self) -> Experiment:
        """The first, which gives the name and the seed."""
        return self.experiments[0]

    @property
    def features(self) -> Features:
        return FEATURES[self.feature_set]

    @cached_property
    def tables(self) -> list[TrainingTable]:
        return [
            TrainingTable(experiment, setting, variant)
            for experiment in self.experiments
            for setting in experiment.settings
            for variant in setting.variants
        ]

    @property
    def games(self) -> int:
        """Or matches, at all the tables together."""
        return sum(table.experiment.count for table in self.tables)

    @property
    def unit(self) -> str:
        """What `games` counts. An episode is a lone game or a match."""
        kinds = {"match" if each.matches else "game" for each in self.experiments}
        return kinds.pop() if len(kinds) == 1 else "episode"

    @property
    def units(self) -> str:
        return "matches" if self.unit == "match" else f"{self.unit}s"

    def labels_of(self, table: TrainingTable) -> dict[str, Label]:
        own = dict(table.variant.labels)
        if len(self.experiments) == 1:
            return own
        first = {"experiment": table.experiment.name}
        return first | labelled(own, first)

    def share_out(self, games: range) -> list[int]:
        """How many of these games, by their numbers in the whole training, each table plays."""
        count, total = len(self.tables), self.games
        if len(self.experiments) == 1:
            return [len(games[(at - games.start) % count :: count]) for at in range(count)]
        counts = (table.experiment.count for table in self.tables)
        return [each * games.stop // total - each * games.start // total for each in counts]

    def about(self, trained_on: int) -> dict[str, Any]:
        """What a policy file says of how it was made."""
        start = self.start
        return {
            "uno_sim": __version__,
            "trained_on": trained_on,
            "self_play": bool(self.self_play) if self.self_play in (0, 1) else self.self_play,
            "league": self.league,
            "seed": self.experiment.seed,
            "start": start and {"name": start.name, "fingerprint": start.fingerprint},
            "tables": [_about_table(table) for table in self.tables],
        }


def _about_table(table: TrainingTable) -> dict[str, Any]:
    experiment, setting, variant = table
    usual = vars(Rules())
    changed = {key: value for key, value in vars(variant.rules).items() if value != usual[key]}
    if variant.rules.house_rules:
        changed["house_rules"] = [
            {"name": each.name, "params": dict(each.params), "fingerprint": each.fingerprint}
            for each in variant.rules.house_rules
        ]
    return {
        "seats": setting.seats,
        "matches" if experiment.matches else "games": experiment.count,
        "rules": as_json(changed),  # where they differ from the default ones
        "opponents": [
            {"name": spec.name, "fingerprint": spec.fingerprint} for spec in variant.players[1:]
        ],
    }
