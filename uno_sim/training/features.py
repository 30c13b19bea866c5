"""What differs in training between the versions of the features."""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

from uno_sim.strategies._policy import network, network_v2, situation_v2
from uno_sim.strategies._policy.network import Weights, width_of
from uno_sim.training import actor_v1, actor_v2


@dataclass(frozen=True)
class Features:
    actor: ModuleType  # has `ExploringPolicy`, its `RolloutBuffer` and the two records
    shapes: dict[str, tuple[int, int]]
    for_playing: Callable[[Weights], Weights]
    privileged: int  # how many more features the critic has
    critic_layers: tuple[int, int]
    # The columns of a position that the match critic reads. Without any, a match is one long game.
    match_columns: tuple[int, ...] = ()

    @property
    def situation(self) -> int:
        return self.shapes["situation"][0]

    @property
    def move(self) -> int:
        return self.shapes["move"][0]

    @property
    def position(self) -> int:
        return self.situation + self.privileged


def _match_columns() -> tuple[int, ...]:
    """The standing, which opens the extras, and who the opponents are, which ends a position."""
    start = width_of(situation_v2.Basics)
    end = width_of(situation_v2.Situation) + width_of(actor_v2.PrivilegedFeatures)
    standing = range(start, start + width_of(situation_v2.Standing))
    return (*standing, *range(end - actor_v2.OPPONENT_CODE, end))


FEATURES = {
    1: Features(
        actor_v1,
        network.SHAPES,
        network.for_playing,
        privileged=3 * width_of(actor_v1.PrivilegedFeatures),
        critic_layers=network.SHAPES["hidden"],
    ),
    2: Features(
        actor_v2,
        network_v2.SHAPES,
        network_v2.for_playing,
        privileged=width_of(actor_v2.PrivilegedFeatures),
        critic_layers=(64, 32),
        match_columns=_match_columns(),
    ),
}
