"""What every variant of a run has in common: the rules, the players and their traits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from uno_sim.loading.installed import built_in, built_in_names
from uno_sim.metrics import Seconds
from uno_sim.report.formatting import counted, listing, shorten
from uno_sim.report.model import ReportData
from uno_sim.report.variants import Row, handicap
from uno_sim.rules import PRESETS, Traits
from uno_sim.strategy_api.parameters import FILE

_SEATING = {
    "rotate": "Everyone takes every seat in turn.",
    "circle": "Everyone takes every seat in turn, keeping their neighbours.",
    "fixed": "They sit as listed, from seat 0.",
}
_TIMED = {
    "turn": "seconds a turn",
    "card_played": "a card laid",
    "card_drawn": "a card drawn",
    "game": "to deal and score",
}
_COUNTS = ("copies", "points")
_PERFECT = asdict(Traits())


def assumptions(data: ReportData) -> dict[str, str]:
    varied = _varied_keys(data)
    players = [_players(data, varied), _traits(data, varied)]
    if adapted := data.experiment.get("adapted"):
        names = dict.fromkeys(shorten(name) for each in adapted.values() for name in each)
        players.append(f"Before playing, {listing(names)} trained on under each variant's rules.")
    if not data.tournament:
        players.append(_SEATING[data.experiment["seating"]])
    found = {"Rules": _rules(data, varied), "Players": " ".join(filter(None, players))}
    return found | ({"Minutes": _minutes(data)} if data.experiment.get("seconds") else {})


def _minutes(data: ReportData) -> str:
    """How counts became minutes, and whose assumption that is."""
    given, usual = data.tables.manifest["plan"]["seconds"], asdict(Seconds())
    scale = data.tables.manifest.get("minutes_scale", 1)
    costs = listing(f"{scale * given[key]:.3g} {words}" for key, words in _TIMED.items())
    ours = [key for key in _TIMED if given[key] == usual[key]]
    if given["scale_to_minutes"]:
        # What `scale_at` leaves open has its first value.
        first = data.variants[0].across if len(data.settings) > 1 else {}
        labels = data.named({**first, **given["scale_at"]})
        baseline = bool(data.changes) and not given["scale_at"].keys() & set(data.vary)
        where = " at the baseline" * baseline + f" with {labels}" * bool(labels)
        scaled = f"scaled so that a game takes {given['scale_to_minutes']:g} minutes"
        whose = " The proportions are our assumption, not a measurement." * bool(ours)
        return f"{scaled}{where * (len(data.variants) > 1)}, from {costs}.{whose}"
    if len(ours) == len(_TIMED):
        advice = "set your own under `seconds`"
        return f"from {costs}. That is our assumption, not a measurement: {advice}."
    whose = f" Those for {listing(ours)} are our assumption, not a measurement." * bool(ours)
    return f"from {costs}.{whose}"


def _varied_keys(data: ReportData) -> set[str]:
    """The keys that `vary` and `across` set."""
    keys: set[str] = set()
    for section in ("across", "vary"):
        for factor, values in data.experiment.get(section, {}).items():
            named = isinstance(values, Mapping)
            keys.update((key for each in values.values() for key in each) if named else [factor])
    return keys


def _rules(data: ReportData, varied: set[str]) -> str:
    given = dict(data.experiment["rules"])
    preset = given.pop("preset", "baratov")
    usual = asdict(PRESETS[preset])
    own = [
        f"{key} = {shorten(value, 60)}"
        for key, value in given.items()
        if key not in (*varied, *_IN_WORDS) and value != usual.get(key)
    ]
    aside = " (not the official rules)" * (preset == "baratov")
    aside = " (where a variant names no other)" if "preset" in varied else aside
    text = f"the {preset} preset{aside}"
    if presets := _presets_by_variant(data):
        text = f"the {listing(presets, last='or')} preset{' (by variant)' * (len(presets) > 1)}"
    text += f" with {listing(own)}" * bool(own)
    seats = {data.seats(each) for each in data.variants}
    text += f", at {counted(min(seats), 'seat')}" * (len(seats) == 1)
    if changing := sorted(varied & usual.keys()):
        few = len(changing) <= 5
        text += f", varying {listing(changing) if few else counted(len(changing), 'option')}"
    fixed = {key: value for key, value in (usual | given).items() if key not in varied}
    if "preset" in varied:  # which then decides whatever the file leaves alone
        fixed = {key: value for key, value in fixed.items() if value != usual.get(key)}
    said = (
        say(_unvaried(key, fixed[key], varied)) for key, say in _IN_WORDS.items() if fixed.get(key)
    )
    return " ".join([f"{text}.", *filter(None, said)])


def _presets_by_variant(data: ReportData) -> list[str]:
    """The presets of a factor that gives one to every variant."""
    for section in ("across", "vary"):
        for factor, values in data.experiment.get(section, {}).items():
            if isinstance(values, Mapping):
                if all("preset" in keys for keys in values.values()):
                    return list(dict.fromkeys(keys["preset"] for keys in values.values()))
            elif factor == "preset":
                return list(values)
    return []


def _unvaried(key: str, value: Any, varied: set[str]) -> Any:
    """An option's value, less the fields of cards and the parameters of rules that are varied."""

    def kept(fields: Row, path: str) -> Row:
        return {name: each for name, each in fields.items() if f"{path}.{name}" not in varied}

    if key == "cards":
        return {rank: kept(fields, f"cards.{rank}") for rank, fields in value.items()}
    if key == "house_rules":
        return [each | {"params": kept(each.get("params", {}), each["name"])} for each in value]
    return value


def _edition(name: str) -> str:
    return f"The deck is the {name.replace('_', ' ').title()} edition." * (name != "classic")


def _cards(ranks: Mapping[str, Row]) -> str:
    def field(key: str, value: object) -> str:
        if isinstance(value, bool):
            return key if value else f"no {key}"
        return (
            f"{value} {key}".replace("1 copies", "1 copy") if key in _COUNTS else f"{key} {value}"
        )

    parts = (
        shorten(rank) + f" ({', '.join(field(*each) for each in fields.items())})" * bool(fields)
        for rank, fields in ranks.items()
    )
    return f"Cards added or changed: {listing(parts, 6)}."


def _house_rules(entries: Sequence[Row]) -> str:
    def described(entry: Row) -> str:
        params = list(entry.get("params", {}).items())[:3]
        details = ", ".join(_detail(key, value) for key, value in params)
        return shorten(entry["name"]) + f" ({details})" * bool(details)

    return f"House rules in Python: {listing(map(described, entries), 6)}."


# The options that change what a win or a card is get a sentence, whenever they are on.
_IN_WORDS: dict[str, Callable[[Any], str]] = {
    "edition": _edition,
    "cards": _cards,
    "mercy": lambda cards: f"A hand of {cards} cards is knocked out.",
    "play_on": lambda _: "Play goes on until one seat is left.",
    "partners": lambda _: "Opposite seats are partners, and win together.",
    "house_rules": _house_rules,
}


def _entries(data: ReportData) -> list[Row]:
    return data.experiment.get("entrants") or data.experiment.get("players") or []


def _players(data: ReportData, varied: set[str]) -> str:
    if data.tournament:
        rated = len(data.rows("ratings", data.variants[0]))
        return f"{counted(rated, 'entrant')}, taking every seat in turn on shared deals."
    if "players" in varied:
        return f"{listing(_lineups(data, varied), 4, 'or')}, by variant."
    *others, last = (_player(data, entry, varied) for entry in _entries(data))
    if not others:
        return f"{last} in every seat."
    if any(data.seats(each) > len(others) + 1 for each in data.variants):
        return f"one {', one '.join(others)}, and {last} in every other seat."
    return f"{listing([*others, last])}."


def _lineups(data: ReportData, varied: set[str]) -> list[str]:
    """Each list of players that `across` or `vary` gives."""
    lists = [_entries(data)]
    for section in ("across", "vary"):
        for factor, values in data.experiment.get(section, {}).items():
            if isinstance(values, Mapping):
                lists += [keys.get("players", []) for keys in values.values()]
            elif factor == "players":
                lists += values
    names = (" + ".join(_player(data, entry, varied) for entry in each) for each in lists if each)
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


def _player(data: ReportData, entry: Row, varied: set[str]) -> str:
    name, strategy = entry["name"], entry["strategy"]
    own = _own_params(entry) | _own_traits(data, entry)
    details = []
    if name not in (file := PurePath(strategy).name).replace(":", ".").split("."):
        details.append(shorten(file, 40))
    details += [
        _detail(key, value) for key, value in own.items() if not {key, f"{name}.{key}"} & varied
    ]
    return shorten(name) + f" ({', '.join(details)})" * bool(details)


def _detail(key: str, value: object) -> str:
    if key == "extra_cards" and isinstance(value, int) and value:
        return f"dealt {handicap(value)}"
    return f"{shorten(key)} {shorten(_without_folder(value), 40)}"


def _without_folder(value: object) -> object:
    return PurePath(value).name if isinstance(value, str) and FILE.fullmatch(value) else value


def _traits(data: ReportData, varied: set[str]) -> str:
    """The default traits, which flatter jump-ins and hide the penalties."""
    entries = _entries(data)
    own = [entry for entry in entries if _own_traits(data, entry)]
    if data.tournament and own:
        return f"With traits: {listing([_player(data, entry, varied) for entry in own], 4)}."
    touched = any(part in (*_PERFECT, "players") for key in varied for part in key.split("."))
    opening = "Unless said, all" if own or touched else "All"
    everyone = {key: data.experiment.get(key, usual) for key, usual in _PERFECT.items()}
    if everyone != _PERFECT:
        extra = everyone.pop("extra_cards", 0)
        traits = (_detail(key, value) for key, value in everyone.items() if value != {})
        dealt = f", and are {_detail('extra_cards', extra)}" * bool(extra)
        return f"{opening} have {listing(traits)}{dealt}."
    if entries and all("reflex" in _own_traits(data, entry) for entry in entries):
        return "Unless said, nobody forgets UNO."
    return f"{opening} have reflex 1 (never too slow to jump in) and never forget UNO."


def _own_traits(data: ReportData, entry: Row) -> Row:
    """Those in which a player differs from what the file gives everyone."""
    everyone = {key: data.experiment.get(key, usual) for key, usual in _PERFECT.items()}
    return {key: entry[key] for key in _PERFECT if entry.get(key, {}) not in ({}, everyone[key])}
