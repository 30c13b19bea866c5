"""The command line. `--help` imports every command, so each imports what is heavy as it runs."""

import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from typing import Any

import click

from uno_sim import __version__
from uno_sim.cli import inspecting, listing, playing, running, scaffold
from uno_sim.cli.endings import plain_endings
from uno_sim.cli.options import KEY_FLAGS
from uno_sim.errors import InputError
from uno_sim.parse import suggestion

_COMMANDS = [
    *(running.run, running.tournament, running.compare),
    *(inspecting.check, inspecting.report, inspecting.replay, inspecting.review),
    *(running.design, running.tune, running.train, running.adapt, running.coach),
    *(playing.play, playing.advise, listing.rules, listing.strategies, scaffold.init_command),
]


class _Commands(click.Group):
    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in self.commands and not (ctx.resilient_parsing or name.startswith("-")):
            ctx.fail(f"No such command {name!r}. {suggestion(name, self.list_commands(ctx))}")
        return self.commands.get(name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Lists each command with its whole first sentence, which click would cut short."""
        rows = [(name, each.get_short_help_str(200)) for name, each in self.commands.items()]
        with formatter.section("Commands"):
            formatter.write_dl(sorted(rows))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with plain_endings():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with plain_endings():
            try:
                return super().invoke(ctx)
            except InputError as error:
                command = self.get_command(ctx, ctx.invoked_subcommand or "")
                raise InputError(_with_flags(str(error), command)) from None


def _with_flags(message: str, command: click.Command | None) -> str:
    """An error names a Python argument at the start of a line or in backticks; this, its flag."""
    options = (each for each in command.params if isinstance(each, click.Option)) if command else ()
    for option in options:
        name, flag = option.name, option.opts[0]
        message = re.sub(rf"(?m)^{name}(?=: | must | takes )", flag, message)
        if name not in KEY_FLAGS:  # in backticks, those are a file's keys
            message = message.replace(f"`{name}`", flag)
    return re.sub(r"(?m)^(players|entrants): ", "", message)  # they were given as arguments


@click.group(
    cls=_Commands, commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, message="uno-sim %(version)s")
def cli() -> None:
    """Simulate UNO, to study house rules and strategies.

    \b
    To start:  uno-sim init study
               uno-sim run study/experiments/stacking.yaml
    """


def _encoding_for(stream: io.TextIOWrapper) -> str | None:
    """Windows would give a file or a pipe the ANSI code page, which lacks most letters."""
    is_redirected = sys.platform == "win32" and not stream.isatty()
    return "utf-8" if is_redirected and not os.environ.get("PYTHONIOENCODING") else None


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs `uno-sim`, and exits with its status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=_encoding_for(stream), errors="backslashreplace")
    atexit.register(gc.freeze)  # or Python spends a third of a second on garbage as it exits
    cli(arguments, prog_name="uno-sim")
