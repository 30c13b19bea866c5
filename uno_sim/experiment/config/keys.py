"""The keys that a factor or an override can set, such as `decks` or `bold.slips.hidden_hand`."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment.config.entries import LineUps, ListEntry
from uno_sim.experiment.config.nodes import ErrorCollector, Node
from uno_sim.experiment.model import COUNTS, RUN_KEYS
from uno_sim.rules import rule_names
from uno_sim.rules.declaring import find_option
from uno_sim.rules.options import OPTIONS, TRAITS, read_seats
from uno_sim.workers.loading.classes import HOUSE_RULE

# `PLAYER.NAME` always means these traits. Any other name is first looked for among the strategy's
# own parameters, so that a new trait never changes what a file means.
_RESERVED = ("reflex", "forget_uno", "vigilance", "slips")


class Key(NamedTuple):
    name: str  # a rule key, a trait, `seats` or `players`; or `params.NAME` or `rule_params.NAME`
    player: str = ""  # or for `rule_params`, the house rule

    def __str__(self) -> str:
        if self.head == RULE_PARAMS:
            return f"{self.player}.{self.name.partition('.')[2]}"
        name = self.name.removeprefix("params.")
        name = self.name if name in _RESERVED else name
        return f"{self.player}.{name}" if self.player else name

    @property
    def head(self) -> str:
        return self.name.partition(".")[0]

    @property
    def wholes(self) -> list["Key"]:
        """The mappings that it is a part of: `cards` and `cards.skip` for `cards.skip.copies`."""
        names = self.name.split(".", 2 if self.head == "cards" else 1)
        return [Key(".".join(names[:end]), self.player) for end in range(1, len(names))]


SEATS, PLAYERS, HOUSE_RULES = Key("seats"), Key("players"), Key("house_rules")
RULE_PARAMS = "rule_params"
PLAYER_LISTS = ("players", "entrants")

# Each node holds a value that has been read.
Assignments = dict[Key, Node]
_Found = tuple[Key, Callable[[Node], Any]]  # a key, and how to read its value


def lists_players(typed: str) -> bool:
    return parse.word(typed) in PLAYER_LISTS


def lists_house_rules(typed: str) -> bool:
    return parse.key(typed).removeprefix("rules.") == HOUSE_RULES.name


def listed_in(given: Assignments, key: Key) -> tuple[ListEntry, ...]:
    return given[key].value if key in given else ()


def params_head(entry: ListEntry) -> str:
    """A player and a house rule may share a name, so their parameters have different keys."""
    return RULE_PARAMS if entry.role == HOUSE_RULE else "params"


def overlaid(*layers: Assignments) -> Assignments:
    """Later layers override earlier ones, and a whole mapping overrides its earlier parts."""
    result: Assignments = {}
    for layer in layers:
        for key in [key for key in result if "." in key.name]:
            if not layer.keys().isdisjoint(key.wholes):
                del result[key]
        result |= layer
    return result


def select(given: Assignments, heads: Iterable[str], player: str = "") -> dict[str, Any]:
    """The values of one kind that are set for the table, or for one player."""
    return {
        key.name: node.value
        for key, node in given.items()
        if key.player == player and key.head in heads
    }


@dataclass(frozen=True)
class KeyReader:
    """Reads keys and their values, once every player and house rule that they name is known."""

    line_ups: LineUps
    house_rules: LineUps
    errors: ErrorCollector

    def read(self, typed: Mapping[str, Node]) -> Assignments:
        found: Assignments = {}
        for text, node in typed.items():
            with self.errors.at(node):
                key, reader = self.find(text)
                before = len(self.errors)
                value = reader(node)
                if len(self.errors) == before or key in (PLAYERS, HOUSE_RULES):
                    self.errors.put(found, key, replace(node, value=value, typed=node))
        return found

    def read_fixed(self, typed: Mapping[str, Node]) -> Assignments:
        """Reads keys outside any factor, where a list of values is a likely slip."""
        single = {}
        for text, node in typed.items():
            takes_list = lists_players(text) or lists_house_rules(text)
            if isinstance(node.value, list) and not takes_list:
                fix = f"--set vary.{text}=[...]" if node.is_override else "vary or across"
                self.errors.add(node, f"this takes no list. To try several values, use {fix}.")
            else:
                single[text] = node
        return self.read(single)

    def find(self, typed: str) -> _Found:
        head, _, rest = typed.partition(".")
        if parse.word(typed) == "seats":
            return SEATS, lambda node: read_seats(node.plain())
        if lists_players(typed):
            return PLAYERS, self.line_ups.read
        if lists_house_rules(typed):
            return HOUSE_RULES, self.house_rules.read
        if name := _name_in(typed, self.house_rules):
            wanted = typed[len(name) + 1 :]
            if found := self._find_param(self.house_rules.by_name[name], wanted):
                self._refuse_namesake(typed, wanted)
                return found
        if head in self.line_ups.by_name and rest:  # a player may be named like a key
            with suppress(InputError):
                return self._find_own(head, rest)
        rule = find_option(rest, OPTIONS) if parse.word(head) == "rules" else None
        if option := rule or find_option(typed, OPTIONS | TRAITS):
            return Key(option[0]), lambda node: self.errors.read_by_part(node, option[1])
        if player := _name_in(typed, self.line_ups):
            return self._find_own(player, typed[len(player) + 1 :])
        raise InputError(self._unknown(typed))

    def _find_param(self, entries: list[ListEntry], typed: str) -> _Found | None:
        """`entries` are those of one name, from every list that has it."""
        wanted, head, owner = _without_params(typed), params_head(entries[0]), entries[0].name
        for entry in entries:
            if name := entry.parameter_named(wanted):
                return Key(f"{head}.{name}", owner), self._param_reader(entry, name)
        if any(entry.source is None for entry in entries):  # it has been reported, or disqualified
            return Key(f"{head}.{wanted}", owner), Node.plain
        return None

    def _refuse_namesake(self, typed: str, rest: str) -> None:
        if player := _name_in(typed, self.line_ups):
            try:
                self._find_own(player, rest)
            except InputError:
                return
            raise InputError(
                f"{player} is both a player and a house rule. Give one of them another `name`."
            )

    def _find_own(self, player: str, typed: str) -> _Found:
        entries, trait = self.line_ups.by_name[player], find_option(typed, TRAITS)
        is_parameter = any(entry.parameter_named(typed) for entry in entries)
        if trait and (Key(trait[0]).head in _RESERVED or not is_parameter):
            return Key(trait[0], player), lambda node: self.errors.read_by_part(node, trait[1])
        if found := self._find_param(entries, typed):
            return found
        wanted = _without_params(typed)
        known = [*TRAITS, *(name for entry in entries for name in entry.parameters)]
        fix = parse.suggestion(wanted, known)
        raise InputError(f"{player} has no trait or parameter {parse.shown(wanted)}. {fix}")

    def _param_reader(self, entry: ListEntry, name: str) -> Callable[[Node], Any]:
        return lambda node: self.line_ups.read_param(entry.parameters[name], node.plain())

    def _unknown(self, typed: str) -> str:
        head, dot, _ = typed.rpartition(".")
        by_name, rules = self.line_ups.by_name, self.house_rules.by_name
        for owners, noun in ((by_name, "player"), (rules, "house rule")):
            for owner, entries in owners.items():
                if any(entry.parameter_named(typed) for entry in entries):
                    return f"a parameter belongs to one {noun}. Did you mean '{owner}.{typed}'?"
        if rule := _name_in(typed, self.house_rules):
            wanted = _without_params(typed[len(rule) + 1 :])
            names = [name for entry in rules[rule] for name in entry.parameters]
            fix = parse.suggestion(wanted, names) if names else "It has none."
            return f"the house rule {rule} has no parameter {parse.shown(wanted)}. {fix}"
        if parse.word(typed) == "rules":
            return "set rule keys one by one, or `preset`."
        if slip := parse.misspelt(typed, [*RUN_KEYS, *COUNTS]):
            return f"unknown key. Did you mean {slip!r}?"
        known = [*OPTIONS, *TRAITS, "seats", "players"]
        head = head.partition(".")[0]
        if dot and (run_key := RUN_KEYS.get(parse.word(head))) and run_key.parts:
            return f"unknown key. {parse.suggestion(typed.partition('.')[2], run_key.parts)}"
        if dot and parse.word(head) == "rules":
            return f"unknown key. {rule_names.hint(typed.partition('.')[2], OPTIONS)}"
        with_parts = [key for key, option in (OPTIONS | TRAITS).items() if option.find_part]
        if dot and not parse.nearest(head, with_parts):
            noun = "player or house rule" if rules else "player"
            fix = parse.suggestion(head, by_name | rules)
            return f"there is no {noun} {parse.shown(head)}. {fix}"
        return f"unknown key. {rule_names.hint(head or typed, known)}"


def _name_in(typed: str, listed: LineUps) -> str | None:
    """The name that a key starts with: the longest, as names can have dots."""
    starts = [typed[:end] for end, char in enumerate(typed[:201]) if char == "."]
    for spelling in (str, parse.word):
        names = {spelling(name): name for name in listed.by_name}
        for start in reversed(starts):
            if name := names.get(spelling(start)):
                return name
    return None


def _without_params(typed: str) -> str:
    head, dot, rest = typed.partition(".")
    return rest if dot and parse.word(head) == "params" else typed
