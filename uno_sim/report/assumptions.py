"""What every variant of a run has in common: the rules, the players and their traits."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import PurePath

from uno_sim.loading.installed import built_in, built_in_names
from uno_sim.report.study import Row, Study
from uno_sim.report.words import counted, listing, shorten
from uno_sim.rules import PRESETS, Traits
from uno_sim.strategy_api.parameters import FILE

_SEATING = {
    "rotate": "Everyone takes every seat in turn.",
    "circle": "Everyone takes every seat in turn, keeping their neighbours.",
    "fixed": "They sit as listed, from seat 0.",
}
_PERFECT = asdict(Traits())


def assumptions(study: Study) -> dict[str, str]:
    varied = _varied_keys(study)
    players = [_players(study, varied), _traits(study, varied)]
    if not study.tournament:
        players.append(_SEATING[study.experiment["seating"]])
    return {"Rules": _rules(study, varied), "Players": " ".join(filter(None, players))}


def _varied_keys(study: Study) -> set[str]:
    """The keys that `vary` and `across` set."""
    keys: set[str] = set()
    for section in ("across", "vary"):
        for factor, values in study.experiment.get(section, {}).items():
            named = isinstance(values, Mapping)
            keys.update((key for each in values.values() for key in each) if named else [factor])
    return keys


def _rules(study: Study, varied: set[str]) -> str:
    given = dict(study.experiment["rules"])
    preset = given.pop("preset", "baratov")
    usual = asdict(PRESETS[preset])
    own = [
        f"{key} = {shorten(value, 60)}"
        for key, value in given.items()
        if key not in varied and value != usual.get(key)
    ]
    text = f"the {preset} preset" + " (where a variant names no other)" * ("preset" in varied)
    text = "each variant's preset" if "preset" in (*study.across, *study.vary) else text
    text += f" with {listing(own)}" * bool(own)
    seats = {study.seats(each) for each in study.variants}
    text += f", at {counted(min(seats), 'seat')}" * (len(seats) == 1)
    if changing := sorted(varied & usual.keys()):
        few = len(changing) <= 5
        text += f", varying {listing(changing) if few else counted(len(changing), 'option')}"
    return f"{text}."


def _entries(study: Study) -> list[Row]:
    return study.experiment.get("entrants") or study.experiment.get("players") or []


def _players(study: Study, varied: set[str]) -> str:
    if study.tournament:
        rated = len(study.rows("ratings", study.variants[0]))
        return f"{counted(rated, 'entrant')}, taking every seat in turn on shared deals."
    if "players" in varied:
        return f"{listing(_lineups(study, varied), 4, 'or')}, by variant."
    *others, last = (_player(study, entry, varied) for entry in _entries(study))
    if not others:
        return f"{last} in every seat."
    if any(study.seats(each) > len(others) + 1 for each in study.variants):
        return f"one {', one '.join(others)}, and {last} in every other seat."
    return f"{listing([*others, last])}."


def _lineups(study: Study, varied: set[str]) -> list[str]:
    """Each list of players that `across` or `vary` gives."""
    lists = [_entries(study)]
    for section in ("across", "vary"):
        for factor, values in study.experiment.get(section, {}).items():
            if isinstance(values, Mapping):
                lists += [keys.get("players", []) for keys in values.values()]
            elif factor == "players":
                lists += values
    names = (" + ".join(_player(study, entry, varied) for entry in each) for each in lists if each)
    return list(dict.fromkeys(names))


def _own_params(entry: Row) -> Row:
    """Those that are not the default. For a user's file that is unknown, as no code is run here."""
    if entry["strategy"] not in built_in_names():
        return dict(list(entry["params"].items())[:3])
    declared = built_in(entry["strategy"]).load().parameters()
    return {
        key: value
        for key, value in entry["params"].items()
        if key not in declared or value != declared[key].default
    }


def _player(study: Study, entry: Row, varied: set[str]) -> str:
    name, strategy = entry["name"], entry["strategy"]
    own = _own_params(entry) | _own_traits(study, entry)
    details = []
    if name not in (file := PurePath(strategy).name).replace(":", ".").split("."):
        details.append(shorten(file, 40))
    details += [
        f"{key} {shorten(_without_folder(value), 40)}"
        for key, value in own.items()
        if not {key, f"{name}.{key}"} & varied
    ]
    return shorten(name) + f" ({', '.join(details)})" * bool(details)


def _without_folder(value: object) -> object:
    return PurePath(value).name if isinstance(value, str) and FILE.fullmatch(value) else value


def _traits(study: Study, varied: set[str]) -> str:
    """The default traits, which flatter jump-ins and hide the penalties."""
    entries = _entries(study)
    own = [entry for entry in entries if _own_traits(study, entry)]
    if study.tournament and own:
        return f"With traits: {listing([_player(study, entry, varied) for entry in own], 4)}."
    touched = any(part in (*_PERFECT, "players") for key in varied for part in key.split("."))
    opening = "Unless said, all" if own or touched else "All"
    everyone = {key: study.experiment.get(key, usual) for key, usual in _PERFECT.items()}
    if everyone != _PERFECT:
        traits = (f"{key} {shorten(value, 40)}" for key, value in everyone.items() if value != {})
        return f"{opening} have {listing(traits)}."
    return f"{opening} have reflex 1 (never too slow to jump in) and never forget UNO."


def _own_traits(study: Study, entry: Row) -> Row:
    """Those in which a player differs from what the file gives everyone."""
    everyone = {key: study.experiment.get(key, usual) for key, usual in _PERFECT.items()}
    return {key: entry[key] for key in _PERFECT if entry.get(key, {}) not in ({}, everyone[key])}
