"""The flags of every command that plays."""

import functools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from uno_sim import parse
from uno_sim.cli.endings import ending_promptly
from uno_sim.errors import InputError
from uno_sim.runner.options import RunOptions

KEY_FLAGS = ("games", "matches", "seed", "seats")


class Count(click.ParamType):
    """A whole number as an experiment file takes it, such as 1e6 or 1,000,000."""

    name = "N"

    def __init__(self, low: int = 1, high: int | None = None) -> None:
        self.low, self.high = low, high

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            return parse.whole(value, self.low, self.high)
        except InputError as error:
            self.fail(str(error), param, ctx)


_FLAGS = (
    click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Where to write."),
    click.option("--games", metavar="N", help="Games to play, or matches where the file has them."),
    click.option("--matches", metavar="N", help="Play this many whole matches, not lone games."),
    click.option("--seed", metavar="N", help="The seed that all randomness follows from."),
    click.option("--seats", metavar="N", help="Seats at the table, 2 to 10."),
    click.option(
        "--set",
        "assignments",
        metavar="KEY=VALUE",
        multiple=True,
        help="Set a key, as in preset=official or bold.reflex=0.5. Repeatable.",
    ),
    click.option("--jobs", type=Count(), help="Worker processes.  [default: every core]"),
    click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster."),
    click.option("--overwrite", is_flag=True, help="Replace what uno-sim wrote there before."),
    click.option("--no-report", is_flag=True, help="Write no page and no plots."),
    click.option("--quiet", is_flag=True, help="Show no progress."),
)


def playing_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags to a command, which receives `options` and the `overrides` of keys."""

    @functools.wraps(command)
    def gathered(*arguments: Any, **given: Any) -> Any:
        typed = {key: value for key in KEY_FLAGS if (value := given.pop(key)) is not None}
        overrides = read_assignments(given.pop("assignments"), typed)
        options = RunOptions(
            report=not given.pop("no_report"),
            **{key: given.pop(key) for key in ("out", "jobs", "scheduler", "overwrite", "quiet")},
        )
        again = "the same command without --overwrite" if options.overwrite else "the same command"
        with ending_promptly(f"If any games were saved, {again} goes on from them."):
            return command(*arguments, options=options, overrides=overrides, **given)

    return functools.reduce(lambda inner, flag: flag(inner), reversed(_FLAGS), gathered)


def read_assignments(
    assignments: Iterable[str], flags: Mapping[str, str] | None = None, option: str = "--set"
) -> dict[str, str]:
    """Each `KEY=VALUE` of the option, after the keys that have `flags` of their own."""
    found: dict[str, str] = {
        key: parse.FlagValue(value.strip(), f"--{key}") for key, value in (flags or {}).items()
    }
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not (key and equals):
            raise InputError(f"{option} takes KEY=VALUE, not {parse.shown(assignment)}.")
        if key in found:
            raise InputError(f"{parse.shown(key)} is set twice on the command line. Keep one.")
        found[key] = parse.FlagValue(value)
    return found


def from_flag(flag: str, values: Iterable[str]) -> list[str]:
    """The values of a repeatable flag, marked so that an error in one names the flag."""
    return [parse.FlagValue(value, flag) for value in values]
