"""Strategy files as users write them. Each lays the card of its favourite colour first."""

import textwrap

import uno_sim
from uno_sim import Strategy

WITH_UTILS = """
    import utils
    from uno_sim import Strategy

    class Mine(Strategy):
        compiled = {compiled}

        def score(self, view, card):
            return utils.worth(card)
"""
WITH_DATA = """
    from uno_sim import Strategy

    class Mine(Strategy):
        data_files = ("colour.txt",)

        def prepare(self):
            self.favourite = int(self.data_path("colour.txt").read_text())

        def score(self, view, card):
            return 1.0 * (card.colour == self.favourite)
"""


class Favours(Strategy):
    colour: int = 0

    def score(self, view, card):
        return card.colour == self.colour


def utils_for(colour):
    return f"def worth(card):\n    return 1.0 * (card.colour == {colour})\n"


def write(folder, files):
    """Returns the path of the first."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")
    return str(folder / next(iter(files)))


def submission(folder, colour, compiled=False):
    files = {"mine.py": WITH_UTILS.format(compiled=compiled), "utils.py": utils_for(colour)}
    return write(folder, files)


def turns_of(strategy, **keys):
    """The length of each game: as good as a signature of the way that it plays."""
    keys = {"seats": 3, "games": 30, "jobs": 1, "quiet": True} | keys
    return uno_sim.simulate([strategy], **keys).games["turns"].tolist()


def favours(colour, **keys):
    return turns_of(Favours(colour=colour), **keys)
