"""From whatever a user calls a strategy or a house rule to its `Source`."""

import os
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError, StrategyError
from uno_sim.players.api.base import BaseStrategy, Configurable
from uno_sim.players.api.parameters import FILE, Parameter
from uno_sim.workers.blame import Activity
from uno_sim.workers.isolation import classes_unchanged
from uno_sim.workers.loading import installed, objects
from uno_sim.workers.loading.classes import STRATEGY, Role, has_role, wrong_role
from uno_sim.workers.loading.files import InFile, file_of, from_file, from_policy
from uno_sim.workers.loading.references import named
from uno_sim.workers.loading.source import Source, StrategyClass, printable
from uno_sim.workers.pool import Workers
from uno_sim.workers.timeouts import load_seconds, load_timeout


def find(given: Any, base: Path | None = None, role: Role = STRATEGY) -> Source:
    """A name, a file (from `base`, or the current folder), a class or an instance.

    Raises:
        InputError: if there is no such thing, or it fails to load.
    """
    if isinstance(given, Source):
        return given
    if isinstance(given, Configurable):
        return replace(find(type(given), base, role), params=given.params)
    if isinstance(given, type) and issubclass(given, Configurable):
        if not has_role(given, role):
            raise wrong_role(f"{given.__name__} is", role)
        return _from_class(given)
    if not isinstance(given, str | os.PathLike):
        raise InputError(
            f"a {role.noun} is a name, a file or a subclass of {role.parent}, "
            f"not {parse.shown(given)}."
        )
    text = os.fspath(given)
    if file := FILE.fullmatch(text):
        return _from_path(_existing(file[1], base or Path()), file[2], role)
    if text.startswith(objects.REFERENCE):
        return objects.from_reference(text)
    return _by_name(text, base or Path(), role)


def find_in_time(
    text: str, base: Path, time_limit: float, isolated: bool, role: Role = STRATEGY
) -> Source:
    """As `find`, but code that hangs as it loads is refused with an `InputError` too.

    With `isolated` a Python file is run in a worker process, where it cannot harm this one. Then
    the same goes for one that blocks, crashes or ends its process.
    """
    if role == STRATEGY and text in installed.built_in_names():
        return installed.built_in(text)
    file = FILE.fullmatch(text)
    isolated = isolated and file is not None and file[1].lower().endswith(".py")
    activity = Activity(printable(text), "load", load_seconds(time_limit), role != STRATEGY)
    try:
        with Workers(1, isolated=isolated) as workers:
            (source,) = workers.map(partial(_load, activity, base, role, isolated), [text])
    except StrategyError as error:
        raise InputError(str(error)) from None
    return source


def _load(activity: Activity, base: Path, role: Role, for_parent: bool, text: str) -> Source:
    with load_timeout(activity):
        with classes_unchanged(printable(text)) if for_parent else nullcontext():
            source = find(text, base, role)
        if not (for_parent and isinstance(source, InFile)):
            return source
        parameters = {name: _portable(each) for name, each in source.summary.parameters.items()}
        return replace(source, reported=replace(source.summary, parameters=parameters))


def _portable(parameter: Parameter) -> Parameter:
    """A default may be a class of the same file, which no other process could import."""
    if parameter.strategy and not isinstance(parameter.default, str):
        return replace(parameter, default=named(parameter.default, find))
    return parameter


def is_experiment_file(given: Any) -> bool:
    """Whether this names an experiment or a tournament, where a strategy could stand too."""
    is_path = isinstance(given, str | os.PathLike)
    return is_path and Path(given).suffix.lower() in (".yaml", ".yml", ".json")


def instance_of(strategy: Any) -> BaseStrategy:
    """The strategy with its parameters set, ready to be seated."""
    if isinstance(strategy, BaseStrategy):
        return strategy
    source = find(strategy)
    return source.create(source.params)


def _from_path(path: Path, attribute: str | None, role: Role) -> Source:
    if path.suffix.lower() == ".py":
        return from_file(path, attribute, role)
    if role != STRATEGY:
        raise wrong_role(f"{path} holds", role)
    if attribute:
        raise InputError(f"{path} holds one policy, so it takes no :{attribute}.")
    return from_policy(path)


def _from_class(strategy: StrategyClass) -> Source:
    package, _, name = strategy.__module__.rpartition(".")
    is_built_in = package == installed.BUILT_INS and name in installed.built_in_names()
    if is_built_in and (source := installed.built_in(name)).load() is strategy:
        return source
    return file_of(strategy) or objects.from_class(strategy)


def _by_name(typed: str, base: Path, role: Role) -> Source:
    built_ins = installed.built_in_names() if role == STRATEGY else ()
    if (name := parse.word(typed)) in built_ins:
        return installed.built_in(name)
    plug_ins = installed.plug_ins(role)
    if entry := {parse.word(each): entry for each, entry in plug_ins.items()}.get(name):
        return installed.plug_in(entry, role)
    if parse.key(typed) in built_ins:
        return installed.built_in(parse.key(typed))
    if os.path.isfile(base / f"{typed}.py"):  # noqa: PTH113 (Path's raises on a long name)
        fix = f"Did you mean '{typed}.py'?"
    elif known := [*built_ins, *plug_ins]:
        fix = parse.suggestion(typed, known)
    else:
        fix = f"Name a Python file that has a subclass of {role.parent}."
    raise InputError(f"there is no {role.noun} {parse.shown(typed)}. {fix}")


def _existing(typed: str, base: Path) -> Path:
    path = Path(os.path.abspath(base / os.path.expanduser(typed)))  # noqa: PTH100, PTH111
    if not os.path.isfile(path):  # noqa: PTH113
        nearest = parse.nearest(path.name, [each.name for each in path.parent.glob("*.*")])
        fix = f" Did you mean {nearest!r}?" if nearest else ""
        raise InputError(f"there is no file {path}.{fix}")
    return path
