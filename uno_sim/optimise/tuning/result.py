"""What a search found, and the run on fresh deals that says what it is worth."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import Experiment, code_of, specs_of
from uno_sim.players.api.base import BaseStrategy
from uno_sim.report.formatting import counted, number, percent, plain
from uno_sim.report.tables.table import TextTable
from uno_sim.runner.results import Results
from uno_sim.workers.loading.references import named_in

_FACTOR, _BEFORE, _AFTER = "tuning", "before", "after"


@dataclass(frozen=True, repr=False)
class Tuning:
    """What `tune` found.

    `params` are the values found, and `strategy` is the strategy with them set. `results` compares
    it with the strategy as it was, on deals that the search never saw. `history` has a row for each
    generation: the mean win rate of its candidates, and the values so far.
    """

    params: dict[str, Any]
    strategy: BaseStrategy
    results: Results
    history: pd.DataFrame

    @property
    def win_rates(self) -> pd.DataFrame:
        """For each setting, the win rate with its interval, and the paired gain with its own."""
        results, name = self.results, specs_of(*self.results.experiment.settings)[0].name
        players, effects = results.players, results.effects
        after = players[(players["player"] == name) & (players[_FACTOR] == _AFTER)]
        gains = effects[(effects["player"] == name) & (effects["figure"] == "win_rate")]
        table = after[[*results.experiment.across, "win_rate", "low", "high"]]
        return table.reset_index(drop=True).assign(
            gain=gains["estimate"].to_numpy(),
            gain_low=gains["low"].to_numpy(),
            gain_high=gains["high"].to_numpy(),
        )

    def __repr__(self) -> str:
        experiment = self.results.experiment
        games = counted(experiment.count, "match" if experiment.matches else "game")
        lines = [
            f"Parameters for {plain(specs_of(*experiment.settings)[0].name)}, "
            f"after {counted(len(self.history), 'generation')}:",
            *(f"  {name}: {plain(value)}" for name, value in self.params.items()),
            "",
            f"In {games} on fresh deals, with 95% intervals:",
            *self._grid().lines(),
            *self._doubts(),
        ]
        if unfinished := int(self.results.summary["unfinished"].sum()):
            lines.append(f"{counted(unfinished, 'game')} went unfinished, and nobody won them.")
        if self.results.folder:
            lines.append(f"Files: {plain(self.results.folder)}")
        return "\n".join(lines).replace("−", "-").replace("–", "-")

    def _doubts(self) -> list[str]:
        gains = self.win_rates[["gain", "gain_low", "gain_high"]]
        if (gains == 0).all(axis=None):
            return ["These values won just as the old ones did. They may not matter at this table."]
        if not (gains["gain_low"] > 0).any():
            return ["No gain is clear. More --games and --generations may find one."]
        return []

    def _grid(self) -> TextTable:
        rows = []
        for *labels, rate, low, high, gain, least, most in self.win_rates.itertuples(index=False):
            gains = [number(100 * each, 2, signed=True) for each in (gain, least, most)]
            rate_cell = f"{percent(rate)} ({number(100 * low)} to {number(100 * high)})"
            rows.append([*map(plain, labels), rate_cell, "{} ({} to {})".format(*gains)])
        across = list(map(plain, self.results.experiment.across))
        return TextTable([*across, "win rate", "points gained by tuning"], rows, len(across))


def before_and_after(experiment: Experiment, params: Mapping[str, Any], count: int) -> Experiment:
    """The experiment, varied between the first player's own parameters and these."""
    specs, code = specs_of(*experiment.settings), code_of(*experiment.settings)
    sources = {(spec.name, spec.source.reference): spec.source for spec in code}
    named = (each for spec in code for each in named_in(spec.params))
    # An installed one goes by a bare name, which any text could equal.
    in_params = {each.reference: each for each in named if each.reference != each.name}

    def as_searched(part: Any) -> Any:
        """A file may have been edited while the search ran."""
        if isinstance(part, str):
            return in_params.get(part, part)
        if isinstance(part, list):
            return list(map(as_searched, part))
        if isinstance(part, dict) and "strategy" in part and "params" in part:
            source = sources[part["name"], part["strategy"]]
            params = {name: as_searched(value) for name, value in part["params"].items()}
            return part | {"strategy": source, "params": params}
        return {k: as_searched(v) for k, v in part.items()} if isinstance(part, dict) else part

    levels = {
        label: {f"{specs[0].name}.{name}": given[name] for name in params}
        for label, given in ((_BEFORE, specs[0].params), (_AFTER, params))
    }
    changes = {"vary": {_FACTOR: levels}, "matches" if experiment.matches else "games": count}
    return read_experiment(as_searched(dict(experiment.resolved)) | changes)
