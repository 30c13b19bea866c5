"""The entries of `house_rules`, which are read as those of `players` are."""

from pathlib import Path

from uno_sim.experiment.config.nodes import Node
from uno_sim.experiment.config.players import LineUps, PlayerEntry, file_of
from uno_sim.loading.classes import HOUSE_RULE
from uno_sim.loading.house_rules import entry_key
from uno_sim.rules import OPTIONS


class HouseRuleLists(LineUps):
    """Reads each list of house rules once, and remembers every rule that appears in any."""

    kind = HOUSE_RULE

    @classmethod
    def beside(cls, players: LineUps) -> "HouseRuleLists":
        """A rule that fails to load is a mistake even where an entrant would be disqualified."""
        return cls(
            players.base,
            players.errors,
            tournament=False,
            forgiving=False,
            isolated=players.isolated,
            time_limit=players.time_limit,
        )

    def _entries(self, node: Node) -> list[tuple[PlayerEntry, Path | None]]:
        items = [] if node.value is None or node.value == "none" else node.listed()
        if self.errors.read(node.holding(items), OPTIONS["house_rules"].read) is None:
            return []  # there are too many
        for item in (each for each in items if isinstance(each.value, list)):
            self.errors.add(item, "this is a list of lists. To try several, put it under vary.")
            return []
        found = []
        for keys in map(self._keys, items):
            for rule in self._strategies(keys["strategy"]) if "strategy" in keys else ():
                found.append((self._entry(rule, keys), None if "name" in keys else file_of(rule)))
        return found

    def _key(self, typed: str) -> str:
        return "strategy" if (key := entry_key(typed)) == "rule" else key

    def _lacks_a_class(self) -> str:
        return "an entry needs a rule, as in {rule: kind.py}."
