"""`uno-sim rules`."""

import click


@click.command()
def command() -> None:
    """List the rule options and the traits of a player."""
    from uno_sim.rules import OPTIONS, PRESETS, TRAITS, Traits

    formatter = click.HelpFormatter(max_width=100)
    sections = (
        ("Rule keys, under `rules`", OPTIONS, PRESETS),
        ("Traits, for one player or at the top level for all", TRAITS, {"default": Traits()}),
    )
    for title, options, presets in sections:
        rows = []
        for key, option in options.items():
            given = {name: vars(each).get(key) for name, each in presets.items()}
            rows += [(key, option.help), ("", f"{option.values} ({_defaults(given)})")]
        with formatter.section(title):
            formatter.write_dl(rows)
    click.echo(formatter.getvalue(), nl=False)


def _defaults(presets: dict[str, object]) -> str:
    """What each preset gives a key. None gives `preset` itself, whose default is the first."""
    typed = {name: _typed(name if value is None else value) for name, value in presets.items()}
    if None in presets.values() or len(set(typed.values())) == 1:
        return f"default: {next(iter(typed.values()))}"
    return "; ".join(f"{name}: {value}" for name, value in typed.items())


def _typed(value: object) -> str:
    """A value as a file has it."""
    return str(value).lower().replace("'", "")
