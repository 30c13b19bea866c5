"""`uno-sim init`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Copy the shipped experiments, notebooks and a starter strategy.

    A file that is already in DIR is left as it is.
    """
    from uno_sim.cli.scaffold import init, shipped

    written = init(folder)
    for path in written:
        click.echo(f"Wrote {path}")
    if kept := len(shipped()) - len(written):
        click.echo(f"Kept {kept} that {'was' if kept == 1 else 'were'} already there.")
    click.echo(f"\nNext, in {folder}:\n  uno-sim run experiments/stacking.yaml")
