"""The two sets of features, with what each needs to be trained."""

from dataclasses import dataclass
from functools import cached_property

from uno_sim.optimise.training.explorer import Explorer, FullExplorer, SmallExplorer
from uno_sim.strategies._policy.network import names_in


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
