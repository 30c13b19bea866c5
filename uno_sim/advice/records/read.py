"""Reads a record from a file or a mapping."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from uno_sim import parse
from uno_sim.advice.records.actions import Act, Action, LineReader, Seen, read_cards, seat_named
from uno_sim.advice.records.record import OF_THE_TABLE, Record, Seating, without_number
from uno_sim.advice.records.reenact import reenact
from uno_sim.engine.state import Game
from uno_sim.errors import InputError
from uno_sim.experiment.config.entries import HouseRuleLists, with_house_rules
from uno_sim.experiment.config.keys import lists_house_rules
from uno_sim.experiment.config.nodes import ErrorCollector, Node, from_python
from uno_sim.experiment.config.read import rule_keys
from uno_sim.experiment.config.yaml_tree import read_tree
from uno_sim.position.context import Context
from uno_sim.position.description import read_totals
from uno_sim.position.reading import check_side, rules_of_file
from uno_sim.rules.declaring import read_keys
from uno_sim.rules.options import OPTIONS, TRAITS, Rules, Traits, check_table, read_rules
from uno_sim.workers.loading.find import is_experiment_file
from uno_sim.workers.loading.house_rules import HouseRuleSpec

_NEEDED = {
    "rules": "official",
    "players": "[me, Ann, Bob]",
    "hand": "R5 R+2 B3 W G7 Y1 Y2",
    "top": "R3",
}
_KEYS = (*_NEEDED, "seat", "dealer", "extra_cards", "totals", "game", "backs", "moves")


def read_record(source: str | os.PathLike[str] | Mapping[str, Any] | Record) -> Record:
    """The game that a record tells of, once the engine has played it.

    Files that it names are found from its own folder, or for a mapping from the current one.

    Raises:
        InputError: with the line, if something cannot be read or cannot have happened.
    """
    errors, path = ErrorCollector(), Path()
    if isinstance(source, Record):
        return source
    if isinstance(source, Mapping):
        root = from_python(Node(source), errors)
    elif isinstance(source, str | os.PathLike):
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises on an unknown user)
        if not path.is_file() and not path.is_fifo():
            raise InputError(f"There is no file {path}. A game record is a YAML file.")
        root = read_tree(path, errors)
    else:
        raise InputError(f"A game record is a path or a mapping, not {parse.shown(source)}.")
    keys = _top_level(replace(root, line=0), errors)
    rules = _rules(keys["rules"], path.parent, errors)
    names = _names(keys["players"], rules, errors)
    errors.raise_any()
    seating, start = _table(keys, rules, names, errors)
    actions = [*_opening(keys, seating, start, errors), *_moves(keys, seating, errors)]
    errors.raise_any()
    try:
        return reenact(path.name, seating, start, actions)
    except InputError as error:
        if "seat" in keys or "me" not in map(parse.word, names[1:]):
            raise
        fix = f"The hand is taken to be that of {parse.shown(names[0])}. Is `seat: me` missing?"
        raise InputError(f"{error} {fix}") from None


def _top_level(root: Node, errors: ErrorCollector) -> dict[str, Node]:
    if not isinstance(root.value, dict):
        start = "the file is empty. A" if root.value is None else "a"
        raise root.error(f"{start} game record is lines of `key: value`, as in `top: R3`.")
    keys: dict[str, Node] = {}
    for typed, node in root.value.items():
        if (key := parse.word(typed)) not in _KEYS:
            errors.add(node, f"a game record has no such key. {parse.suggestion(typed, _KEYS)}")
        elif node.value is not None:
            errors.put(keys, key, node)
    for key, example in _NEEDED.items():
        if key not in keys:
            errors.add(root, f"{key} is missing. Add a line such as `{key}: {example}`.")
    errors.raise_any()
    return keys


def _rules(section: Node, folder: Path, errors: ErrorCollector) -> Rules:
    if is_experiment_file(section.value):
        rules = errors.read(section, lambda file: rules_of_file(folder / Path(file).expanduser()))
        return rules or Rules()
    keys = {}
    for key, node in rule_keys(section, errors).items():
        if lists_house_rules(key):
            entries = HouseRuleLists(folder.absolute(), errors).read(node)
            keys[key] = [
                HouseRuleSpec(each.name, each.source, each.params, each.compiled)
                for each in entries
                if each.source
            ]
        else:
            keys[key] = node.plain()
            errors.read(node, lambda value, key=key: read_keys({key: value}, OPTIONS))  # type: ignore[misc]
    errors.raise_any()
    return errors.read(section, lambda _: read_rules(keys), Rules())


def _names(section: Node, rules: Rules, errors: ErrorCollector) -> list[str]:
    nodes = section.listed()
    if isinstance(section.value, str):
        nodes = [section.holding(name.strip()) for name in section.value.split(",")]
    names: list[str] = []
    for node in nodes:
        with errors.at(node):
            if node.value is None or isinstance(node.value, dict):
                raise InputError('a name that has a colon, or is "null" or "~", needs quotes.')
            word = parse.word(name := parse.name(str(node.plain()), longest=200))
            if word in map(parse.word, names):
                raise InputError(f"two players are called {parse.shown(name)}. Rename one.")
            if rules.is_flip and word in OF_THE_TABLE:
                raise InputError(f"in Flip, {parse.shown(name)} is no name for a player.")
            names.append(name)
    return names


def _table(
    keys: Mapping[str, Node], rules: Rules, names: list[str], errors: ErrorCollector
) -> tuple[Seating, Game]:
    """The game has what is known before the deal."""
    find_seat, by_seat = partial(seat_named, names=names), partial(_by_seat, names=names)
    extra_cards = errors.read(
        keys.get("extra_cards"),
        lambda given: list(map(TRAITS["extra_cards"].read, by_seat(given))),
        [0] * len(names),
    )
    errors.read(keys["players"], lambda _: check_table(rules, len(names), extra_cards))
    errors.raise_any()
    rules = errors.read(keys["rules"], lambda _: _loaded(rules, names))
    errors.raise_any()
    traits = [Traits(extra_cards=each) for each in extra_cards]
    context = Context(rules, traits, "totals" in keys, list(map(without_number, names)))
    start = Game(dealer=errors.read(keys.get("dealer"), find_seat, len(names) - 1))
    start.number = errors.read(keys.get("game"), partial(parse.whole, low=1, high=10**6), 1) - 1
    totals = errors.read(keys.get("totals"), lambda each: read_totals(by_seat(each), context), [])
    for seat, total in enumerate(totals):
        start.totals[seat] = total
    if totals and (reason := context.why_no_match(start)):
        errors.add(keys["totals"], f"give them as they were before this game: {reason}")
    seating = Seating(context, names, errors.read(keys.get("seat"), find_seat, 0))
    errors.raise_any()
    return seating, start


def _by_seat(given: Any, names: Sequence[str]) -> list[Any]:
    """From a mapping by name, in which 0 may be left out, or a list in the players' order."""
    if isinstance(given, dict):
        found = {seat_named(name, names): value for name, value in given.items()}
        return [found.get(seat, 0) for seat in range(len(names))]
    if not isinstance(given, list) or len(given) != len(names):
        raise InputError(f"give a number for each of the {len(names)} players, as in [0, 20].")
    return given


def _loaded(rules: Rules, names: Sequence[str]) -> Rules:
    """A house rule may ask for any player here, or for one that its parameters name."""
    rules, seated = with_house_rules(rules), []
    for each in rules.house_rules:
        params = (getattr(each.rule, name) for name in each.rule.parameters())
        known = (*map(without_number, names), *(one for one in params if isinstance(one, str)))
        seated.append(replace(each, player_names=(*each.player_names, *known)))
    return replace(rules, house_rules=tuple(seated))


def _opening(
    keys: Mapping[str, Node], seating: Seating, start: Game, errors: ErrorCollector
) -> Iterator[Action]:
    context, rules = seating.context, seating.context.rules
    with errors.at(node := keys["hand"]):
        cards = read_cards(_text(node), context.deck)
        is_short = rules.opening == "dealer_plays" and seating.seat == start.dealer
        size = rules.hand_size + context.traits[seating.seat].extra_cards - is_short
        if len(cards) != size:
            why = ", as the dealer's last card is the one turned up" if is_short else ""
            raise InputError(f"this names {len(cards)} cards, and you are dealt {size}{why}.")
        yield Action(node, Act.GETS, seating.seat, cards=cards)
    with errors.at(node := keys["top"]):
        actions = LineReader(node, None, rules, seating.names).read_top(_text(node))
        _check_opening(actions[0].faces, context)
        yield from actions
    if backs := keys.get("backs"):
        yield from _backs(backs, seating, errors)


def _check_opening(cards: Sequence[int], context: Context) -> None:
    *passed, top = cards
    under = f"under `opening: {context.rules.opening}`"
    for card in cards:
        check_side("", card, None, context.deck, 0)
    if not context.book.openers >> top & 1:
        reason = f"{under} the {context.cards[top]} does not open a game"
        raise InputError(f"{reason}. Give the card on which play began.")
    may_pass = context.rules.opening == "first_number"
    if any(not may_pass or context.book.openers >> card & 1 for card in passed):
        raise InputError(f"{under} that is more cards than are turned up. Give only the last.")


def _moves(keys: Mapping[str, Node], seating: Seating, errors: ErrorCollector) -> Iterator[Action]:
    rules, names = seating.context.rules, seating.names
    for who, node in _lines(keys.get("moves"), names, errors):
        word = "" if parse.word(who) in map(parse.word, names) else parse.word(who)
        if word == "backs":
            yield from _backs(node, seating, errors)
            continue
        with errors.at(node):
            if word == "top":
                yield from LineReader(node, None, rules, names).read_top(_text(node))
            else:
                yield from LineReader(node, seat_named(who, names), rules, names).read_move(
                    _text(node)
                )


def _lines(
    section: Node | None, names: Sequence[str], errors: ErrorCollector
) -> Iterator[tuple[str, Node]]:
    """Whose each line is, and its move. A mapping's lines have no numbers, so they are counted."""
    if section and not isinstance(section.value, list):
        errors.add(section, "start each move's line with a dash and a space, as in `- Ann: R5`.")
        return
    for number, item in enumerate(section.value if section else (), 1):
        parts = item.value if isinstance(item.value, dict) else {}
        if isinstance(item.value, str):
            with errors.at(replace(item, path="" if item.line else f"move {number}")):
                who, move = _split(item.value, [*names, *OF_THE_TABLE], "`- Ann: R5`")
                parts = {who: item.holding(move)}
        elif not parts and item.value is not None:
            errors.add(item, "write a player and a move, as in `- Ann: R5`.")
        for who, node in parts.items():
            yield who, replace(node, path="" if node.line else f"move {number}")


def _backs(section: Node, seating: Seating, errors: ErrorCollector) -> Iterator[Action]:
    """As in `Ann teal 5, pink 2`. A list of those, or a mapping by name, will do too."""
    deck, names = seating.context.deck, [*seating.names, "pile"]
    for node in section.listed():
        with errors.at(node):
            if not deck.is_two_sided:
                raise InputError("only Flip's cards have backs.")
            if isinstance(node.value, dict):
                parts = [(who, _text(each)) for who, each in node.value.items()]
            else:
                parts = [_split(_text(node), names, "`backs: Ann teal 5, pink 2`")]
            for who, text in parts:
                seat = None if parse.word(who) == "pile" else seat_named(who, seating.names)
                backs = tuple(Seen(None, card.front) for card in read_cards(text, deck))
                if seat is None and len(backs) != 1:
                    raise InputError("only the back of the pile's top card can be seen.")
                yield Action(node, Act.BACKS, seat, cards=backs)


def _split(text: str, names: Sequence[str], example: str) -> tuple[str, str]:
    """The longest name that the text opens with, and the rest."""
    ends = [found.start() for found in re.finditer(r"[\s:：]|$", text)]
    for end in reversed(ends):
        if parse.word(text[:end]) in map(parse.word, names):
            return text[:end], text[end:].lstrip(":： ")
    raise InputError(f"{parse.shown(text)} must start with a player's name, as in {example}.")


def _text(node: Node) -> str:
    values = [each.value for each in node.listed()]
    if any(isinstance(value, dict | list) for value in values):
        raise InputError(f"this takes cards or a move, not {parse.shown(node.plain())}.")
    words = {True: "yes", False: "no"}  # as another YAML reader may have made them
    return ", ".join(
        words[value] if isinstance(value, bool) else str(value)
        for value in values
        if value is not None
    )
