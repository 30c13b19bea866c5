"""Finds what an experiment asks for that can make no difference."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from uno_sim import parse
from uno_sim.engine.rulebook import can_act
from uno_sim.experiment.config.entries import ListEntry
from uno_sim.experiment.config.factors import Factor
from uno_sim.experiment.config.keys import PLAYERS, Assignments, Key, listed_in
from uno_sim.experiment.config.nodes import ErrorCollector, Node
from uno_sim.experiment.model import Experiment, PlayerSpec, Variant
from uno_sim.rules.options import PRESETS, TRAITS, Rules

_YARDSTICKS = ("random", "hold_wilds", "high_first")


class _Conditions(NamedTuple):
    rules: Rules
    players: Sequence[PlayerSpec]
    seats: int
    matches: bool


def _calls_are_missed(table: _Conditions, key: Key) -> bool:
    forgetful = any(player.traits.forget_uno for player in table.players)
    watchful = any(player.traits.vigilance for player in table.players)
    return forgetful and watchful and table.rules.uno_penalty > 0


def _slips_cost_cards(table: _Conditions, key: Key) -> bool:
    only = key.name.partition(".")[2]
    return any(
        chance and table.rules.penalties.get(name) and only in ("", name)
        for player in table.players
        for name, chance in player.traits.slips.items()
    )


def _can_challenge(table: _Conditions, key: Key) -> bool:
    """Only of the yardsticks do we know what the parameter means."""
    possible = table.rules.draw_four == "challenge" and _holds(table, "wild_draw_four")
    if key.name != "params.challenge" or possible:
        return True
    return any(
        p.name == key.player and p.source.reference not in _YARDSTICKS for p in table.players
    )


def _holds(table: _Conditions, name: str) -> bool:
    return any(each.name == name and each.copies for each in table.rules.deck.types)


def _can_act(table: _Conditions, key: Key) -> bool:
    return can_act(key.head, table.rules, table.seats)


def _rank_is_dealt(table: _Conditions, key: Key) -> bool:
    _, rank, field = [*key.name.split("."), "", ""][:3]
    return field in ("", "copies") or _holds(table, rank)


def _comes_to_two(table: _Conditions, key: Key) -> bool:
    return table.seats == 2 or table.rules.play_on or table.rules.mercy > 0


_MISSED_CALLS = (_calls_are_missed, "forget_uno, vigilance and uno_penalty all above 0")
_SLIPS = (_slips_cost_cards, "both the penalty in `penalties` and a chance of it in `slips`")
_MATCHES = (lambda table, key: table.matches, "`matches` in place of `games`")
_NEEDS: dict[str, tuple[Callable[[_Conditions, Key], bool], str]] = {
    "reflex": (lambda table, key: table.rules.jump_in != "none", "a jump_in other than none"),
    "two_player_reverse": (_comes_to_two, "a table of two seats, or seats that leave it"),
    "deflect": (_can_act, "a draw card, and a skip or a reverse, in the deck"),
    "deflect_with": (lambda table, key: table.rules.deflect != "none", "a deflect other than none"),
    "stack_must_match": (_can_act, "a stacking under which a reply can fail to match"),
    "jump_in_stack": (lambda table, key: table.rules.jump_in == "all", "jump_in: all"),
    "knock_out_points": (lambda table, key: table.rules.mercy > 0, "a mercy above 0"),
    "open_hands": (_can_act, "partners, or the value all"),
    "draw_four": (_can_act, "a deck with wild_draw_four"),
    "finish_on": (_can_act, "a card that it would bar in the deck"),
    "play_on": (_can_act, "more than two seats"),
    "cards": (_rank_is_dealt, "some copies of that rank in the deck"),
    **dict.fromkeys(
        ("stacking", "draw_skips", "last_card_effect"), (_can_act, "a draw card in the deck")
    ),
    "params": (_can_challenge, "draw_four: challenge"),
    **dict.fromkeys(("forget_uno", "vigilance", "uno_penalty"), _MISSED_CALLS),
    **dict.fromkeys(("penalties", "slips"), _SLIPS),
    **dict.fromkeys(("scoring", "target"), _MATCHES),
}


def idle_factors(experiment: Experiment, factors: Sequence[Factor]) -> Iterator[str]:
    """Warnings of factors, and of varied keys, that can matter in none of the settings."""
    tables = _conditions(experiment)
    for factor in (factor for factor in factors if len(factor.levels) > 1):
        if _changes_nothing(factor, tables):
            yield (
                f"{factor.node.place}: all its values give the same rules and players, so it "
                "can't matter. A player's own trait, or a rule key, overrides a general one."
            )
        else:
            yield from _idle_keys(factor, tables)


def idle_keys(sample: Experiment, factors: Sequence[Factor]) -> Iterator[str]:
    """The warnings of keys alone, which need only a sample of the combinations."""
    tables = _conditions(sample)
    return (warning for factor in factors for warning in _idle_keys(factor, tables))


def _conditions(experiment: Experiment) -> list[tuple[Variant, _Conditions]]:
    return [
        (variant, _Conditions(variant.rules, variant.players, setting.seats, experiment.matches))
        for setting in experiment.settings
        for variant in setting.variants
    ]


def _idle_keys(factor: Factor, tables: Sequence[tuple[Variant, _Conditions]]) -> Iterator[str]:
    for key in (key for key in factor.keys if key.head in _NEEDS and _moves(factor, key)):
        matters, needs = _NEEDS[key.head]
        if not any(matters(table, key) for _, table in tables):
            yield f"{factor.node.place}: {key} can't matter in any setting. It needs {needs}."


def _moves(factor: Factor, key: Key) -> bool:
    found = [level.sets[key].value if key in level.sets else None for level in factor.levels]
    return any(value != found[0] for value in found)


def _changes_nothing(factor: Factor, tables: Sequence[tuple[Variant, _Conditions]]) -> bool:
    first: dict[tuple[object, ...], _Conditions] = {}
    for variant, table in tables:
        others = tuple(label for name, label in variant.labels.items() if name != factor.name)
        if first.setdefault(others, table) != table:
            return False
    return True


def endless_games(experiment: Experiment) -> Iterator[str]:
    """A warning of rules that are allowed, but under which a run takes very long."""
    every = (variant.rules for setting in experiment.settings for variant in setting.variants)
    if any(rules.edition == "no_mercy" and not rules.mercy for rules in every):
        yield (
            "edition: no_mercy with no mercy limit makes games of thousands of turns. "
            "Set mercy: 25, or use preset: no_mercy."
        )


def kept_traits(
    factors: Sequence[Factor], given: Assignments, entries: Sequence[ListEntry]
) -> Iterator[str]:
    """Warnings of players that a varied or overridden trait for every player does not reach."""
    setters = [(key, factor.node) for factor in factors for key in factor.keys]
    setters += [(key, node) for key, node in given.items() if node.is_override]
    for key, node in setters:
        if key.head in TRAITS and not key.player:
            names = dict.fromkeys(entry.name for entry in entries if _has(entry, key))
            if names:
                yield (
                    f"{node.place}: a player's own {key} overrides the one for every player, "
                    f"so this leaves out {', '.join(names)}."
                )


def _has(entry: ListEntry, key: Key) -> bool:
    own = {*entry.traits, *(f"slips.{name}" for name in entry.traits.get("slips", ()))}
    return key.name != "slips" and key.name in own


def check_slips(
    layers: Iterable[Assignments], experiment: Experiment, errors: ErrorCollector
) -> Iterator[str]:
    """A slip with no penalty is a mistake, or a warning if only another preset has it."""
    known = {n for s in experiment.settings for v in s.variants for n in v.rules.penalties}
    of_presets = {name for preset in PRESETS.values() for name in preset.penalties}
    for name, node in (slip for layer in layers for slip in _slips(layer)):
        if name in of_presets - known:
            yield f"{node.place}: these rules have no penalty {name}, so that slip costs nothing."
        elif name not in known:
            nearest = parse.nearest(name, known)
            fix = f"Did you mean {nearest!r}?" if nearest else "Add it to `penalties` under rules."
            errors.add(node, f"there is no penalty {name!r} to slip on. {fix}")


def _slips(layer: Assignments) -> Iterator[tuple[str, Node]]:
    given = [(key.name, node.value, node) for key, node in layer.items() if key.head == "slips"]
    for entry in listed_in(layer, PLAYERS):
        given += [(name, value, entry.node) for name, value in entry.traits.items()]
    for key, value, node in given:
        head, _, part = key.partition(".")
        if head == "slips":
            yield from ((name, node) for name in ([part] if part else value))
