"""The commands that list what there is to choose from."""

import inspect
from collections.abc import Mapping
from typing import Any

import click

from uno_sim.errors import InputError
from uno_sim.log import warn


@click.command()
def rules() -> None:
    """List the rule options, the traits of a player, and the cards of each edition."""
    from uno_sim.rules.options import OPTIONS, PRESETS, TRAITS, Traits

    formatter = click.HelpFormatter(max_width=100)
    sections = (
        ("Rule keys, under `rules`", OPTIONS, PRESETS),
        ("Traits, for one player or at the top level for all", TRAITS, {"": Traits()}),
    )
    for title, options, presets in sections:
        rows = []
        for key, option in options.items():
            given = {name: vars(each).get(key) for name, each in presets.items()}
            rows += [(key, option.help), ("", f"{option.values} ({_defaults(given)})")]
        with formatter.section(title):
            formatter.write_dl(rows)
    with formatter.section("Cards of each `edition`: copies in each colour, or of a wild in all"):
        for line in _deck_lines():
            formatter.write(f"  {line}".rstrip() + "\n")
    with formatter.section("Fields of a rank, under `cards`"):
        formatter.write_dl(_FIELDS)
        formatter.write_paragraph()
        formatter.write_text(
            "A rank above takes copies and points, and a number also swap, pass or shuffle. "
            "A rank of your own takes any, as in cards: {draw_three: {copies: 1, draw: 3}}."
        )
    click.echo(formatter.getvalue(), nl=False)


_FIELDS = [
    ("copies", "How many there are in each colour, or of a wild in all."),
    ("points", "What it scores when left in a hand."),
    ("wild", "It has no colour, and its player names one."),
    ("draw", "The next seat owes this many more cards."),
    ("skip", "Play passes over this many seats."),
    ("again", "Its player takes another turn."),
    ("roulette", "The next seat names a colour, draws until it turns up, and loses its turn."),
    ("reverse", "The direction turns."),
    ("swap", "Its player swaps hands with another seat."),
    ("pass", "Every hand passes on to the next seat."),
    ("shuffle", "All hands are shuffled together and dealt out again."),
    ("shed", "Its player discards all other cards of its colour."),
    ("targeted", "Its player picks a seat, which takes its draw at once and keeps its turn."),
]


def _defaults(presets: Mapping[str, object]) -> str:
    """The first preset's value, and any other's that differs. None gives `preset` itself."""
    typed = {name: _typed(name if value is None else value) for name, value in presets.items()}
    first = next(iter(typed.values()))
    others = (f"{name}: {value}" for name, value in typed.items() if value != first)
    return "; ".join([f"default: {first}", *(() if None in presets.values() else others)])


def _typed(value: object) -> str:
    """A value as a file has it."""
    return str(list(value) if isinstance(value, tuple) else value).lower().replace("'", "")


def _deck_lines() -> list[str]:
    from uno_sim.cards.editions import EDITIONS, KNOWN
    from uno_sim.report.tables.table import TextTable
    from uno_sim.rules.options import Rules

    editions = [edition for edition in EDITIONS if edition != "flip"]
    decks = [Rules(edition=edition).deck for edition in editions]
    copies = [{each.name: each.copies for each in deck.types} for deck in decks]
    rows = [
        [name, _effects(rank), *(str(each.get(name) or "") for each in copies), str(rank.points)]
        for name, rank in KNOWN.items()
    ]
    rows.append(["all cards", "", *(str(deck.size) for deck in decks), ""])
    faces = [
        [rank.name, " and ".join(("light", "dark")[side] for side in rank.sides), str(rank.points)]
        for rank in Rules(edition="flip").deck.types
        if rank.copies and not rank.is_number
    ]
    return [
        *TextTable(["rank", "fields", *editions, "points"], rows, names=2).lines(),
        "",
        *TextTable(["flip: 1 to 9, and", "side", "points"], faces, names=2).lines(),
    ]


def _effects(rank: Any) -> str:
    from uno_sim.cards.editions import field_for

    given = {name: getattr(rank, field_for(name)) for name, _ in _FIELDS[2:]}
    return ", ".join(
        name if value is True else f"{name}: {value}" for name, value in given.items() if value
    )


@click.command()
@click.argument("strategies", metavar="[STRATEGY]...", nargs=-1)
def strategies(strategies: tuple[str, ...]) -> None:
    """List the built-in and installed strategies.

    Give names or files to see in full how they play, and their parameters.
    """
    from uno_sim.report.formatting import plain
    from uno_sim.workers.loading.find import find
    from uno_sim.workers.loading.installed import built_in_names, plug_ins

    formatter = click.HelpFormatter(max_width=100)
    for source in map(find, strategies):
        with formatter.section(plain(source.name)):
            formatter.write_text(_help(source.load()))
            if parameters := source.load().parameters():
                formatter.write_paragraph()
                formatter.write_dl([(name, _shown(each)) for name, each in parameters.items()])
    for title, names in (("Built in", built_in_names()), ("Plug-ins", sorted(plug_ins()))):
        if names and not strategies:
            with formatter.section(title):
                formatter.write_dl([(plain(name), _summary(name)) for name in names])
    click.echo(formatter.getvalue(), nl=False)


def _summary(name: str) -> str:
    from uno_sim.workers.loading.find import find

    try:
        return _help(find(name).load()).partition("\n\n")[0]
    except InputError as error:
        warn(str(error))
        return "(It fails to load.)"


def _help(strategy: type) -> str:
    """Its own docstring, and never its parent's."""
    return inspect.cleandoc(strategy.__doc__ or "(It has no docstring.)")


def _shown(parameter: Any) -> str:
    from uno_sim.report.formatting import plain

    ends = (("from", parameter.low), ("to", parameter.high))
    limits = "".join(f" {word} {plain(end)}" for word, end in ends if end is not None)
    kind = "a strategy" if parameter.strategy else parameter.type.__name__
    return f"{kind}{limits}; default {plain(parameter.default)}"
