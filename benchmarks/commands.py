"""What a whole command costs: starting up, and all that the main experiment does beside playing."""

import sys
from collections.abc import Callable
from functools import partial

from benchmarks.measuring import (
    HERE,
    UNO_SIM,
    header,
    medians,
    rounded,
    row,
    scratch,
    seconds_of,
    seconds_of_command,
)
from benchmarks.scale import peak_memory
from uno_sim.experiment import seating
from uno_sim.experiment.config.read import read_experiment
from uno_sim.players.simulator.play import play
from uno_sim.runner.players import seat_players

MAIN = HERE.parent / "experiments" / "stacking.yaml"


def run_command(file: object, *flags: object) -> list[str]:
    out = ("--out", scratch() / "out", "--overwrite", "--quiet")
    return list(map(str, (*UNO_SIM, "run", file, *out, *flags)))


def games_alone() -> float:
    """The seconds that the engine takes over the main experiment's games, and nothing else."""
    experiment, seconds = read_experiment(MAIN), 0.0
    for setting in experiment.settings:
        blocks = range(seating.block_count(experiment, setting))
        for variant in setting.variants:
            players = seat_players(variant.players)
            play(variant.rules, players, seating.schedule(experiment, setting, variant, range(1)))
            schedule = seating.schedule(experiment, setting, variant, blocks)
            seconds += seconds_of(partial(play, variant.rules, players, schedule))
    return seconds


def start_up() -> None:
    small = scratch() / "small.yaml"
    small.write_text("{players: [heuristic, hold_wilds], seats: 4, games: 1000}")
    commands = {
        "import": (sys.executable, "-c", "import numba, pandas"),
        "small": run_command(small, "--no-report"),
        "help": (*UNO_SIM, "--help"),
    }
    seconds_of_command(*commands["small"])  # compiles
    cases = {name: partial(seconds_of_command, *command) for name, command in commands.items()}
    imported, run, helped = medians(cases, rounds=5).values()
    row("`uno-sim --help`", rounded(helped, 2), "")
    row("`uno-sim run --no-report`, 1,000 games", rounded(run, 2), "")
    row('`python -c "import numba, pandas"`, to compare', rounded(imported, 2), "")


def main_experiment() -> None:
    cases = {jobs: partial(seconds_of_command, *run_command(MAIN, "--jobs", jobs)) for jobs in "12"}
    alone, whole, shared = medians({"alone": games_alone, **cases}, rounds=1).values()
    megabytes = peak_memory(run_command(MAIN, "--jobs", 2)) / 1e6
    row("the games of `experiments/stacking.yaml`, alone", rounded(alone), "")
    row("its whole run, with `--jobs 1`", rounded(whole), "")
    row("its whole run, with `--jobs 2`", rounded(shared), f"{megabytes:.0f} MB")


CASES = {"starting up": start_up, "the whole of `make run`": main_experiment}


def main(cases: dict[str, Callable[[], None]]) -> None:
    header("command", "seconds", "largest process")
    for case in cases.values():
        case()
