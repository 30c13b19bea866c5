"""The choices of the seats that ran as plain Python, which a run stores with its games.

They are part of a chunk's file of sums, under its checksum: for each variant, the players' places
in its list and the words of `Choices`, little-endian and in Base64. Such a game can be played again
without those players' code, so a stored experiment can be read with them left out.
"""

from base64 import b64decode, b64encode
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from uno_sim.errors import InternalError
from uno_sim.experiment.model import Experiment, code_of
from uno_sim.experiment.resolved import entries_in
from uno_sim.players.api.batch import BatchStrategy
from uno_sim.players.api.parameters import Parameter
from uno_sim.players.simulator.recorders.choices import Choices
from uno_sim.results.storage.manifest import Manifest, as_json
from uno_sim.workers.loading.installed import built_in_names
from uno_sim.workers.loading.references import named_in
from uno_sim.workers.loading.source import Source, StrategyClass, Summary, summarise


def choices_as_json(by_variant: Sequence[Choices | None]) -> list[Any]:
    return [
        each and {"players": each.players, "words": b64encode(each.words.data).decode()}
        for each in by_variant
    ]


def choices_from_json(stored: list[Any]) -> list[Choices | None]:
    return [
        each and Choices(tuple(each["players"]), np.frombuffer(b64decode(each["words"]), "<u4"))
        for each in stored
    ]


def has_only_built_ins(experiment: Experiment) -> bool:
    """If so, the seed and the version of uno-sim settle every game."""
    specs = code_of(*experiment.settings)
    references = {each.reference for s in specs for each in (s.source, *named_in(s.params))}
    return references <= set(built_in_names())


@dataclass(frozen=True, kw_only=True)
class _LeftOut(Source):
    """Has a strategy's name, hash and parameters, and none of its code."""

    parameters: Mapping[str, Parameter] = field(hash=False)

    def load(self) -> StrategyClass:
        raise InternalError(f"{self.name} was to be played from its stored choices.")

    @property
    def summary(self) -> Summary:
        # As a batch strategy, it is neither compiled nor tried.
        return replace(summarise(BatchStrategy), parameters=self.parameters)


def with_code_of_only(manifest: Manifest, names: Collection[str]) -> Manifest:
    """For `reload`, which then loads the built-ins, the house rules and just these players."""
    experiment = as_json(manifest["experiment"])
    players = [entry for entry in entries_in(experiment) if "slips" in entry]  # rules have none
    for entry in players:
        name, reference = entry["name"], entry["strategy"]
        if name not in names and reference not in built_in_names():
            entry["strategy"] = _LeftOut(
                name=name,
                reference=reference,
                fingerprint=manifest["hashes"].get(name, [""])[0],
                parameters={k: Parameter(v, type=type(v)) for k, v in entry["params"].items()},
            )
    return manifest | {"experiment": experiment}
