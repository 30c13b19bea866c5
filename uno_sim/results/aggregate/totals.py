"""A chunk of a run, what it came to, and what the chunks so far come to."""

from dataclasses import dataclass, field
from typing import Generic, NamedTuple

from uno_sim.errors import StrategyError
from uno_sim.experiment.model import Plan
from uno_sim.experiment.seating import block_size
from uno_sim.experiment.variants import Planned
from uno_sim.players.simulator.recorders.choices import Choices
from uno_sim.players.simulator.schedule import Games, Timings
from uno_sim.results.aggregate.sums import Sums, merge


class Chunk(NamedTuple):
    """Some blocks of one setting, to be played in each of its variants."""

    setting: int
    start: int
    stop: int

    @property
    def blocks(self) -> range:
        return range(self.start, self.stop)


def episodes_in(plan: Plan, chunk: Chunk) -> int:
    """The lone games or whole matches of a chunk, over all its variants."""
    setting = plan.settings[chunk.setting]
    return len(chunk.blocks) * block_size(plan, setting) * len(setting.variants)


@dataclass
class ChunkResult:
    """What a chunk came to, or the failure that stopped it."""

    chunk: Chunk
    sums: Sums = field(default_factory=dict)
    timings: Timings = field(default_factory=dict)
    games: list[Games] = field(default_factory=list)  # one for each variant
    parquet: bytes = b""  # the same, for a results folder
    choices: list[Choices | None] = field(default_factory=list)  # for each variant, if any has some
    failure: StrategyError | None = None


def add_timings(a: Timings, b: Timings) -> Timings:
    total = dict(a)
    for name, (decisions, seconds) in b.items():
        decisions_before, seconds_before = total.get(name, (0, 0.0))
        total[name] = (decisions_before + decisions, seconds_before + seconds)
    return total


@dataclass
class Totals(Generic[Planned]):
    """What the chunks so far come to."""

    experiment: Planned
    chunks: set[Chunk] = field(default_factory=set)
    sums: dict[int, Sums] = field(default_factory=dict)  # by setting
    timings: Timings = field(default_factory=dict)
    episodes: int = 0

    def add(self, played: ChunkResult) -> None:
        setting = played.chunk.setting
        self.chunks.add(played.chunk)
        self.sums[setting] = merge(self.sums.get(setting, {}), played.sums)
        self.timings = add_timings(self.timings, played.timings)
        self.episodes += episodes_in(self.experiment, played.chunk)

    def blocks(self) -> list[int]:
        """How many each setting has."""
        return [self.sums.get(i, {}).get("blocks", 0) for i in range(len(self.experiment.settings))]
