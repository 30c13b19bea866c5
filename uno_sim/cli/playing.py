"""The commands for somebody at a table."""

import io
import re
import sys
from contextlib import suppress
from typing import Any

import click

import uno_sim
from uno_sim.cli.endings import ending_promptly
from uno_sim.cli.options import Count, read_assignments
from uno_sim.errors import InputError
from uno_sim.parse import shown, word


class _PlayCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`--matches` with no number after it is one match."""
        filled = []
        for each, following in zip(args, [*args[1:], ""], strict=False):
            is_bare = each == "--matches" and not following.lstrip("-").replace(",", "").isdigit()
            filled.append("--matches=1" if is_bare else each)
        return super().parse_args(ctx, filled)


@click.command(cls=_PlayCommand)
@click.argument("opponents", nargs=-1, metavar="[OPPONENT]... | FILE")
@click.option("--seats", metavar="N", help="Seats at the table, with yours: 2 to 10.")
@click.option("--matches", metavar="[N]", help="Play a whole match, or N of them, not one game.")
@click.option("--seed", metavar="N", help="Deal the same cards again.  [default: a new one]")
@click.option(
    "--set",
    "assignments",
    metavar="KEY=VALUE",
    multiple=True,
    help="Set a key, as in preset=official or you.extra_cards=2. Repeatable.",
)
@click.option(
    "--instead-of", metavar="PLAYER", help="Whose seat you take in FILE.  [default: the first]"
)
@click.option("--out", metavar="DIR", help="Where to save the games.  [default: results/played]")
def play(
    opponents: tuple[str, ...],
    assignments: tuple[str, ...],
    instead_of: str | None,
    out: str | None,
    **flags: str | None,
) -> None:
    """Sit down and play against any strategies.

    An OPPONENT is a strategy's name or file, and the last fills the seats left; with none, you play
    three of heuristic. FILE is an experiment file, whose table you then join. Type a card when you
    are asked, or hint, auto, help or quit. Each game is saved, for `uno-sim review`.

    \b
    uno-sim play
    uno-sim play random tuned --set preset=official --matches
    """
    typed = {key: value for key, value in flags.items() if value is not None}
    overrides = read_assignments(assignments, typed)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace", newline=None)
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401 (it gives `input` the arrow keys)
    with suppress(KeyboardInterrupt), ending_promptly(None):
        from uno_sim.advice.interactive.play import sit_down

        sit_down(opponents, overrides, instead_of, out)


@click.command()
@click.argument("file", required=False)
@click.option("--hand", required=True, metavar="CARDS", help='Yours: "red 5, wild" or "R5 W".')
@click.option("--top", required=True, metavar="CARD", help="The top card.")
@click.option(
    "--others",
    required=True,
    metavar="N,N…",
    help="Cards in each other hand, from the next seat on. Those seats are numbered from 1."
    " For one that has left: out, or knocked-out.",
)
@click.option("--colour", "--color", metavar="COLOUR", help="The colour named for a wild on top.")
@click.option("--owed", type=Count(low=0), help="The cards in the draw or stack that you face.")
@click.option(
    "--colour-before",
    "--color-before",
    metavar="COLOUR",
    help="The colour that a wild was laid on.",
)
@click.option("--drawn", metavar="CARD", help="The card of your hand that you have just drawn.")
@click.option("--laid-by", metavar="SEAT", help="Who laid the top card, where you may jump in.")
@click.option(
    "--decision",
    metavar="NAME",
    help="double, extend_set, name_colour or swap, where you have just laid the top card; or"
    " name_roulette; or answer_draw, to face a Wild Draw Colour.",
)
@click.option("--discards", default="", metavar="CARDS", help="Those you recall under the top one.")
@click.option(
    "--shown", multiple=True, metavar="SEAT=CARDS", help="Cards seen in that hand. Repeatable."
)
@click.option(
    "--lacks", multiple=True, metavar="SEAT=COLOURS", help="What that seat drew on. Repeatable."
)
@click.option(
    "--backs", multiple=True, metavar="SEAT=CARDS", help="In Flip: that hand's backs. Repeatable."
)
@click.option("--pile-back", metavar="CARD", help="In Flip: the back of the pile's top card.")
@click.option("--totals", metavar="N,N…", help="In a match: each seat's total, from yours.")
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="A rule, or everybody's trait, as in preset=official. Repeatable.",
)
@click.option(
    "--strategy",
    multiple=True,
    default=["champion"],
    show_default=True,
    metavar="STRATEGY",
    help="Who plays the games out: a name or a file. Repeat it for each seat, from yours.",
)
@click.option("--games", type=Count(), help="For each move.  [default: until the ranking is clear]")
@click.option(
    "--seed", type=Count(low=0), default=0, help="The seed that all randomness follows from."
)
def advise(
    file: str | None,
    hand: str,
    others: str,
    totals: str | None,
    assignments: tuple[str, ...],
    strategy: tuple[str, ...],
    games: int | None,
    seed: int,
    **described: Any,
) -> None:
    """Rank the moves in a position by their chance of winning.

    FILE is an experiment file, whose rules then hold.

    \b
    uno-sim advise --hand "R5 R+2 B3 W" --top R3 --others 2,6,4
    """
    from uno_sim.position.reading import rules_of_file
    from uno_sim.rules.options import TRAITS
    from uno_sim.workers.loading.find import is_experiment_file

    keys = read_assignments(assignments)
    traits = {key: keys.pop(key) for key in list(keys) if word(key).partition(".")[0] in TRAITS}
    for flag in ("shown", "lacks", "backs"):
        described[flag] = _by_seat(flag, described[flag])
    if file and not is_experiment_file(file):
        raise InputError(
            f"{shown(file)} is no experiment file. Put several cards in quotes, as in"
            ' --hand "R5 W".'
        )
    hands = [hand, *_listed("--others", others, "numbers of cards, as in 2,6,4")]
    if totals is not None:
        described["totals"] = _listed("--totals", totals, "each seat's points, as in 120,80,250")
    # Only an experiment's reader knows the keys that a house rule's parameters make.
    has_house_rules = "house_rules" in map(word, keys)
    table = file or ({"players": ["random"], "seats": len(hands)} if has_house_rules else None)
    rules = rules_of_file(table, keys) if table else _with_lists_read(keys)
    position = uno_sim.Position(hands, rules=rules, traits=traits, **described)
    click.echo(repr(uno_sim.advise(position, strategy, games, seed=seed)))


def _with_lists_read(keys: dict[str, str]) -> dict[str, Any]:
    """A value in brackets is a list or a mapping, as `--set` takes it elsewhere."""
    from uno_sim.experiment.config.nodes import ErrorCollector
    from uno_sim.experiment.config.overrides import read_overrides

    errors = ErrorCollector()
    nodes = read_overrides(keys, errors)
    errors.raise_any()
    return {key: node.plain() for key, node in nodes.items()}


def _listed(flag: str, typed: str, wanted: str) -> list[str]:
    from uno_sim.position.description import WAYS_TO_LEAVE

    item = "|".join(["[0-9]+", *WAYS_TO_LEAVE]).replace("_", r"[\s_-]")
    if not re.fullmatch(rf"(?:(?:{item})\b|[,\s])+", typed, re.IGNORECASE):
        raise InputError(f"{flag} takes {wanted}, not {shown(typed)}.")
    return re.findall(item, typed, re.IGNORECASE)


def _by_seat(flag: str, given: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for typed in given:
        seat, equals, value = (part.strip() for part in typed.partition("="))
        if not equals:
            raise InputError(f"--{flag} starts with a seat, as in 1={typed}.")
        found[seat] = f"{found[seat]}, {value}" if seat in found else value
    return found
