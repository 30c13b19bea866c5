"""Saves each game that is played, and says how to review it."""

import os
import shlex
from pathlib import Path

import click

from uno_sim import files
from uno_sim.advice.interactive import console
from uno_sim.advice.records.write import Draft
from uno_sim.report.formatting import plain


def save(folder: Path, draft: Draft) -> None:
    """Under a name that no file has. A record that cannot be saved is shown, and so not lost."""
    path, text = files.free_name(folder / "game.yaml"), draft.as_text()
    try:
        files.write_files(folder, {path.name: text.encode()}, refuse=True)
    except OSError as error:
        reason = f"The game cannot be saved in {plain(folder)}: {error.strerror}."
        console.say_sentences("", f"{reason} To review it, copy this into a file.")
        click.echo(f"\n{text}", nl=False)
        return
    quoted = shlex.quote(path.as_posix())
    if os.name == "nt":  # whose shell knows only double quotes
        quoted = quoted.replace("'", '"')
    console.say_sentences("", "The game is saved. To see what you could have done better:")
    click.echo(f"uno-sim review {plain(quoted)}")  # never folded, so that it can be copied
