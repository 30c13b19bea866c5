import inspect
from typing import Any

import click

from uno_sim.errors import InputError
from uno_sim.log import warn


@click.command()
@click.argument("strategies", metavar="[STRATEGY]...", nargs=-1)
def command(strategies: tuple[str, ...]) -> None:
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
