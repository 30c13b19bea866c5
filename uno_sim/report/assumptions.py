"""What a run takes as given, in words: its rules, its players and how it counts minutes."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from uno_sim.players.api.parameters import FILE
from uno_sim.report.formatting import capitalised, counted, listing, shorten
from uno_sim.report.model import ReportData
from uno_sim.report.rule_words import house_rule_in_words, in_words
from uno_sim.report.variants import LONGEST_NAME, Row, VariantRow
from uno_sim.rules.metrics import Seconds
from uno_sim.rules.options import PRESETS, Traits
from uno_sim.workers.loading.installed import built_in, built_in_names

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
# Where a preset differs from the official game in these, that is said. The rest is fine print.
_NOTICED = ("stacking", "jump_in", "doubles", "draw", "voluntary_draw", "seven_zero", "mercy")
_PERFECT = asdict(Traits())


def assumptions(data: ReportData) -> dict[str, str]:
    factors = data.tables.plan.factors
    varied = {key for name in factors for v in data.values(name) for key in data.keys_set(name, v)}
    found = {"Rules": _rules(data, varied), "Players": _players(data, varied)}
    if seconds := data.tables.plan.seconds:
        found["Minutes"] = _minutes(data, seconds)
    return {name: " ".join(sentences) for name, sentences in found.items()}


def fixed_rules(data: ReportData) -> str:
    """For a run whose variants differ only in their players."""
    return " ".join(_rules(data, set(), fixed=True))


def _rules(data: ReportData, varied: set[str], fixed: bool = False) -> Iterator[str]:
    """Those of the baseline, but for what differs between the settings."""
    given = dict(data.experiment["rules"])
    for pair in data.variants[0].vary.items():
        given.update(data.keys_set(*pair))
    across = [data.keys_set(name, value) for name in data.across for value in data.values(name)]
    presets = [keys["preset"] for keys in across if "preset" in keys]
    preset = given.get("preset", "baratov")
    usual, official = asdict(PRESETS[preset]), asdict(PRESETS["official"])
    noticed = () if presets else (*_NOTICED, "scoring") if data.matches else _NOTICED
    own = [
        in_words(key, value, flip=data.has_flip)
        for key, default in usual.items()
        if not any(key in keys for keys in across) and key not in ("cards", "house_rules")
        if (value := given.get(key, default)) != default
        or (key in noticed and value != official[key])
    ]
    rules = listing((in_words("preset", p) for p in dict.fromkeys(presets or [preset])), last="or")
    rules = f"{rules}, with {listing(own, len(own))}" if own else rules
    baseline = "The baseline"
    if len(data.vary) == 1 and data.has_labels(data.vary[0]):
        baseline = f"The baseline ({data.named(data.variants[0].vary)})"
    yield f"{baseline} has {rules}." if data.changes and not fixed else f"{capitalised(rules)}."
    if cards := given.get("cards"):
        ranks = (_described(rank, own, f"cards.{rank}", varied) for rank, own in cards.items())
        yield f"Cards added or changed: {listing(ranks, 6)}."
    if entries := [each for each in given.get("house_rules") or () if isinstance(each, Mapping)]:
        names = (_described(e["name"], e.get("params", {}), e["name"], varied) for e in entries)
        yield f"House rules in Python: {listing(names, 6)}."
    for name, description in data.tables.manifest.get("house_rules", {}).items():
        if description:
            yield house_rule_in_words(name, description)


def _described(name: str, fields: Row, path: str, varied: set[str], *first: str) -> str:
    """`kind (limit 7)`, without the fields that are varied."""
    kept = [pair for pair in fields.items() if not {pair[0], f"{path}.{pair[0]}"} & varied]
    details = ", ".join([*first, *(_detail(*pair) for pair in kept)])
    return f"{shorten(name)} ({details})" if details else shorten(name)


def _detail(key: str, value: Any) -> str:
    if key in ("extra_cards", "forget_uno"):
        return in_words(key, value)
    if isinstance(value, str) and FILE.fullmatch(value):
        value = PurePath(value).name
    if key == "slips" and isinstance(value, Mapping):
        return listing(in_words(f"slips.{slip}", chance) for slip, chance in value.items())
    return f"{shorten(key)} {shorten(value, 40)}"


def _players(data: ReportData, varied: set[str]) -> Iterator[str]:
    entries = data.experiment.get("entrants") or data.experiment.get("players") or []
    sizes = {data.seats(each) for each in data.variants}
    table = f", at {counted(min(sizes), 'seat')}" if len(sizes) == 1 else ""
    if data.tournament:
        rated = counted(len(data.rows("ratings", data.variants[0])), "entrant")
        yield f"{rated}{table}, taking every seat in turn on shared deals."
        if own := [_player(data, each, varied) for each in entries if _own_traits(data, each)]:
            yield f"Some have traits: {listing(own, 4)}."
    elif "players" in varied:
        lineups = dict.fromkeys(_lineup(data, each, entries, varied) for each in data.variants)
        yield f"{listing(lineups, 4, 'or')}{table}."
    elif max(sizes) > len(entries):
        *others, last = (_player(data, each, varied) for each in entries)
        rest = f"and {last} in every other seat" if others else f"{last} in every seat"
        yield f"{', '.join([*(f'one {each}' for each in others), rest])}{table}."
    else:
        yield f"{listing(_player(data, each, varied) for each in entries)}."
    touched = any(part in (*_PERFECT, "players") for key in varied for part in key.split("."))
    yield _common_traits(data, touched or any(_own_traits(data, each) for each in entries))
    if adapted := data.experiment.get("adapted"):
        names = dict.fromkeys(shorten(name) for each in adapted.values() for name in each)
        yield f"Before playing, {listing(names)} trained on under each variant's rules."
    if not data.tournament:
        yield _SEATING[data.tables.plan.seating]


def _lineup(data: ReportData, variant: VariantRow, entries: Any, varied: set[str]) -> str:
    for pair in variant.labels.items():
        entries = data.keys_set(*pair).get("players", entries)
    if isinstance(entries, str):  # a value of the factor `players` is their names
        return shorten(entries, LONGEST_NAME)
    return " + ".join(_player(data, each, varied) for each in entries)


def _player(data: ReportData, entry: Row, varied: set[str]) -> str:
    name, file = entry["name"], PurePath(entry["strategy"]).name
    strategy = [] if name in file.replace(":", ".").split(".") else [shorten(file, 40)]
    return _described(
        name, {**_own_params(entry), **_own_traits(data, entry)}, name, varied, *strategy
    )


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


def _traits(data: ReportData) -> Row:
    """What the file gives everyone. Reflex is for jump-ins alone."""
    keys = [key for key in _PERFECT if key != "reflex" or data.has_jump_ins]
    return {key: data.experiment.get(key, _PERFECT[key]) for key in keys}


def _own_traits(data: ReportData, entry: Row) -> Row:
    return {
        k: entry[k] for k, usual in _traits(data).items() if entry.get(k) not in (None, {}, usual)
    }


def _common_traits(data: ReportData, exceptions: bool) -> str:
    """The defaults are worth saying, as they flatter jump-ins and hide the penalties."""
    common = [_detail(key, value) for key, value in _traits(data).items() if value != _PERFECT[key]]
    if common:
        clause = f"everyone plays with {listing(common)}"
    elif data.has_jump_ins:
        clause = "nobody is too slow to jump in, or forgets to call UNO"
    else:
        clause = "nobody forgets to call UNO"
    return f"Unless said, {clause}." if exceptions else f"{capitalised(clause)}."


def _minutes(data: ReportData, seconds: Seconds) -> Iterator[str]:
    """How counts became minutes, and whose assumption that is."""
    given, scale = asdict(seconds), data.tables.manifest.get("minutes_scale", 1)
    yield f"{listing(f'{scale * given[key]:.3g} {words}' for key, words in _TIMED.items())}."
    ours = [key for key in _TIMED if given[key] == getattr(Seconds, key)]
    if minutes := seconds.scale_to_minutes:
        labels = data.named({**data.variants[0].labels, **seconds.scale_at})
        where = f" with {labels}" if len(data.variants) > 1 else ""
        yield f"They are scaled so that a game takes {minutes:g} minutes{where}."
    if len(ours) == len(_TIMED):
        subject = "The proportions are" if minutes else "That is"
        yield f"{subject} our assumption, not a measurement: set your own under `seconds`."
    elif ours:
        yield f"Those for {listing(ours)} are our assumption, not a measurement."
