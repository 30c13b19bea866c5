"""What is to be learned: the tables, the opponents and the version of the features."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from uno_sim.experiment.model import Experiment, Label, Setting, Variant
from uno_sim.experiment.variants import labelled
from uno_sim.strategies._policy.network import Weights
from uno_sim.training.features import FEATURES, Features


class Table(NamedTuple):
    """One variant. Its first player is the learner."""

    experiment: Experiment
    setting: Setting
    variant: Variant


class Start(NamedTuple):
    """The policy that a training begins from."""

    name: str
    fingerprint: str
    weights: Weights


@dataclass(frozen=True)
class TrainConfig:
    experiments: tuple[Experiment, ...]
    version: int  # of the features
    self_play: float  # the share of the games. In those, the other players only measure it
    start: Start | None
    measured_on: int | None = None  # games at each table at the end, if not the usual tenth

    @property
    def experiment(self) -> Experiment:
        """The first, which gives the name and the seed."""
        return self.experiments[0]

    @property
    def features(self) -> Features:
        return FEATURES[self.version]

    @cached_property
    def tables(self) -> list[Table]:
        return [
            Table(experiment, setting, variant)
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

    def labels_of(self, table: Table) -> dict[str, Label]:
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
