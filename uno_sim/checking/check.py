"""`check`: whether a strategy or a house rule is sound, or an experiment file can be run."""

import os
import sys
import tempfile
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from warnings import catch_warnings

from uno_sim import parse
from uno_sim.checking.conformance import TIME_LIMIT, CheckFailure, ConformanceTest
from uno_sim.errors import InputError, StrategyError
from uno_sim.experiment.config.outline import without_names
from uno_sim.experiment.config.read import read_experiment, read_outline
from uno_sim.experiment.model import default_of, specs_of
from uno_sim.optimise.designing.design import task_of
from uno_sim.report.formatting import counted, listing, plain
from uno_sim.runner.api import load, run
from uno_sim.runner.chunking import total_episodes
from uno_sim.runner.preflight import preflight
from uno_sim.workers.loading.classes import (
    HOUSE_RULE,
    STRATEGY,
    Role,
    SeveralStrategies,
    WrongRole,
    has_role,
)
from uno_sim.workers.loading.find import find, find_in_time, is_experiment_file
from uno_sim.workers.loading.installed import plug_ins
from uno_sim.workers.loading.submissions import expand
from uno_sim.workers.pool import Workers


@dataclass(frozen=True, repr=False)
class Checked:
    """What `check` found. It is true if the subject `passed`; if not, `failure` says why."""

    name: str
    findings: tuple[str, ...] = ()
    failure: str = ""

    @property
    def passed(self) -> bool:
        return not self.failure

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        lines = (*self.findings, *self.failure.splitlines())
        heading = f"{plain(self.name)} {'passes' if self.passed else 'FAILS'}."
        return "\n".join([heading, *(f"  {plain(line)}" for line in lines)])


@parse.arguments
def check(subject: Any, *, games: int | None = None, seed: int = 0, debug: bool = False) -> Checked:
    """Checks a strategy, a house rule or an experiment file, and plays nothing long.

    A strategy (a name, file, class or instance) must choose legally under many combinations of
    rules, play the same games at any batch width, and if it is compiled play the same games as in
    plain Python. The same goes for a house rule. A file or a folder with several has each one
    checked. A strategy that is random, or declines some decks or rules, passes with a note.
    An experiment (a file or a mapping) is read and not played.

    Args:
        games: about how many to play. By default, what a few seconds allow.
        seed: chooses the combinations of rules and the deals.
        debug: if it fails in a game, play that one again in `pdb`.

    Returns:
        What it found, which is true if the subject passed.

    Raises:
        InputError: if the subject cannot be read or loaded.
    """
    is_entry = isinstance(subject, Mapping) and not subject.keys().isdisjoint({"strategy", "rule"})
    if is_experiment_file(subject) or (isinstance(subject, Mapping) and not is_entry):
        return _check_experiment(subject)
    if not isinstance(subject, str | os.PathLike):
        role = HOUSE_RULE if _is_house_rule(subject) else STRATEGY
        entry = subject if isinstance(subject, Mapping) else find(subject, role=role)
        return _check_code(entry, role, games, seed, debug)
    typed = os.fspath(subject)
    parts: list[Checked] = []
    is_plug_in = any(typed in plug_ins(role) for role in (STRATEGY, HOUSE_RULE))
    if not is_plug_in and (files := subjects_in(typed)) != [typed]:
        for file in files:
            try:
                parts.append(replace(check(file, games=games, seed=seed, debug=debug), name=file))
            except InputError as error:
                parts.append(Checked(file, failure=str(error)))
        return _together(typed, parts)
    check_named = partial(_check_named, games=games, seed=seed, debug=debug)
    for role in (STRATEGY, HOUSE_RULE):
        if parts and not _mentions_house_rules(typed):
            break
        try:
            found = check_named(typed, typed, role)
            parts.append(replace(found, name=f"Its {role.noun}") if parts else found)
        except WrongRole:
            continue
        except SeveralStrategies as several:
            for name in several.names:
                try:
                    parts.append(check_named(name, f"{typed}:{name}", role))
                except InputError as error:  # it must not keep the others from being checked
                    parts.append(Checked(name, failure=str(error)))
    return parts[0] if len(parts) == 1 else _together(typed, parts)


def subjects_in(typed: str) -> list[str]:
    """The files of code in a folder or a glob; anything else as it is."""
    return [typed] if is_experiment_file(typed) else expand(typed, Path(), rules=True)


def _is_house_rule(given: Any) -> bool:
    if isinstance(given, Mapping):
        return "rule" in given
    return has_role(given, HOUSE_RULE) or has_role(type(given), HOUSE_RULE)


def _mentions_house_rules(typed: str) -> bool:
    """Looking for them takes another process, which few files of strategies would repay."""
    path = Path(typed).expanduser()
    return path.suffix.lower() == ".py" and b"HouseRule" in path.read_bytes()


def _check_named(
    name: str, typed: str, role: Role, games: int | None, seed: int, debug: bool
) -> Checked:
    """A user's file is run in a worker, so that one which crashes or blocks is reported."""
    source = find_in_time(typed, Path.cwd(), default_of("time_limit"), not debug, role)
    with Workers(1, isolated=source.isolated, run_of=[source.kept]) as workers:
        (checked,) = workers.map(
            partial(_check_code, role=role, games=games, seed=seed, debug=debug),
            [source],
            on_crash=lambda _, error: Checked(name, failure=str(error)),
        )
    return checked


def _together(name: str, parts: list[Checked]) -> Checked:
    findings = (line for part in parts if part for line in repr(part).splitlines())
    return Checked(name, tuple(findings), "\n".join(repr(part) for part in parts if not part))


@without_names()
def _check_code(entry: Any, role: Role, games: int | None, seed: int, debug: bool) -> Checked:
    keys: dict[str, Any] = {"players": [entry], "seats": 2, "games": games, "seed": seed}
    if role == HOUSE_RULE:
        keys |= {"players": ["random"], "rules": {"house_rules": [entry]}}
    read = read_experiment(keys)
    (variant,) = read.settings[0].variants
    spec = (*variant.rules.house_rules, *variant.players)[0]
    try:
        with redirect_stdout(sys.stderr):  # what it prints is no result
            preflight(read)
            findings = ConformanceTest(spec).findings(games and read.count, read.seed)
    except StrategyError as error:
        return Checked(spec.name, failure=str(error))
    except CheckFailure as failure:
        if debug and failure.in_a_game:
            _debug(failure.experiment)
        return Checked(spec.name, failure=_explained(failure, debug))
    return Checked(spec.name, tuple(findings))


def _check_experiment(subject: Any) -> Checked:
    outline = read_outline(subject, tournament=None)
    task = task_of(outline) if outline.run["goal"] else None
    experiment = task.sampled if task else outline.expand()
    specs = specs_of(*experiment.settings)
    name = experiment.name if isinstance(subject, Mapping) else str(subject)
    try:
        preflight(experiment)
    except StrategyError as error:
        return Checked(name, failure=str(error))
    unit = "match" if experiment.matches else "game"
    variants = counted(sum(len(setting.variants) for setting in experiment.settings), "variant")
    if task:
        searched = counted(task.space.size, "combination")
        size = f"{counted(task.count, unit)} for `uno-sim design` to search {searched}"
    elif experiment.precision:
        size = f"up to {counted(total_episodes(experiment), unit)} over {variants}"
    else:
        size = f"{counted(total_episodes(experiment), unit)} over {variants}"
    findings = (
        size,
        f"{'entrants' if experiment.tournament else 'players'}: "
        + listing(dict.fromkeys(spec.name for spec in specs)),
        *(f"warning: {each}" for each in (task or experiment).warnings),
        *(
            f"warning: {name} would be left out: {why}"
            for name, why in experiment.disqualified.items()
        ),
    )
    return Checked(name, findings)


def _explained(failure: CheckFailure, debugged: bool) -> str:
    lines = [failure.text]
    if failure.in_a_game:
        lines.append(f"  {failure.table}")
    if failure.in_a_game and not debugged:
        lines.append("To replay that game in a debugger, add --debug (from Python, debug=True).")
    return "\n".join(lines)


def _debug(case: Mapping[str, Any]) -> None:
    with tempfile.TemporaryDirectory(prefix="uno-sim-") as folder:
        try:
            run(case, out=folder, jobs=1, report=False, quiet=True, time_limit=TIME_LIMIT)
        except StrategyError as error:
            if error.game is None:
                raise
            with suppress(StrategyError), catch_warnings(action="ignore"):  # the run is unfinished
                load(folder).replay(error.game, debug=True)
