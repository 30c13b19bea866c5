"""The command line: one thin module a command, each with a click command called `command`.

`--help` imports them all, so they import nothing heavy until they run.
"""

import atexit
import gc
import importlib
import io
import os
import pkgutil
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

import click

from uno_sim import __version__
from uno_sim.errors import InputError, UnoSimError
from uno_sim.parse import suggestion

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_SHARED_MODULES = {"options", "scaffold"}


class _Commands(click.Group):
    """Finds commands by module name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name for name in names if name[0] != "_" and name not in _SHARED_MODULES)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in self.list_commands(ctx):
            if ctx.resilient_parsing or name.startswith("-"):
                return None
            ctx.fail(f"No such command {name!r}. {suggestion(name, self.list_commands(ctx))}")
        return importlib.import_module(f"{__name__}.{name}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Lists each command with its whole first sentence, which click would cut short."""
        commands = {name: self.get_command(ctx, name) for name in self.list_commands(ctx)}
        with formatter.section("Commands"):
            formatter.write_dl(
                [(name, each.get_short_help_str(200)) for name, each in commands.items() if each]
            )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _plain_endings():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _plain_endings():
            try:
                return super().invoke(ctx)
            except InputError as error:
                command = self.get_command(ctx, ctx.invoked_subcommand or "")
                raise InputError(_with_flags(str(error), command)) from None


def _with_flags(message: str, command: click.Command | None) -> str:
    """An error names a Python argument at the start of a line or in backticks; this, its flag."""
    from uno_sim.cli.options import KEY_FLAGS

    options = (each for each in command.params if isinstance(each, click.Option)) if command else ()
    for option in options:
        name, flag = option.name, option.opts[0]
        message = re.sub(rf"(?m)^{name}(?=: | must | takes )", flag, message)
        if name not in KEY_FLAGS:  # in backticks, those are a file's keys
            message = message.replace(f"`{name}`", flag)
    return re.sub(r"(?m)^(players|entrants): ", "", message)  # they were given as arguments


@contextmanager
def _plain_endings() -> Iterator[None]:
    """Turns what users can mend into a message and an exit status. A bug keeps its traceback."""
    try:
        yield
        sys.stdout.flush()
    except KeyboardInterrupt as interrupt:
        _stop(f"\nInterrupted. {interrupt}".rstrip(), INTERRUPTED)
    except BrokenPipeError:
        # The reader has all it wants, as with `| head`; Python must not flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)
    except InputError as error:
        _stop(f"Error: {error}", BAD_INPUT)
    except (UnoSimError, OSError) as error:
        _stop(f"Error: {error}", FAILED)
    except MemoryError:
        _stop("Error: out of memory. Try fewer --jobs.", FAILED)


def _stop(message: str, status: int) -> NoReturn:
    click.echo(message, err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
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
