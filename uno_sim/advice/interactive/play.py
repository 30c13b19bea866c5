"""`play`."""

import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from uno_sim import parse
from uno_sim.advice.interactive.console import Leave, say_sentences
from uno_sim.advice.interactive.episode import ADVISOR, YOU, Episode
from uno_sim.advice.records.write import rules_to_write
from uno_sim.advice.wording import labels_in_words, rules_in_words
from uno_sim.cards.card_names import examples, short_name
from uno_sim.errors import InputError
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import COUNTS, Experiment, PlayerSpec
from uno_sim.log import warn
from uno_sim.players.simulator.schedule import Player
from uno_sim.report.formatting import plain
from uno_sim.report.rule_words import house_rule_in_words
from uno_sim.results.storage.output import RESULTS
from uno_sim.rules.options import Rules
from uno_sim.runner.players import seat_players, seat_rules
from uno_sim.workers.loading.find import is_experiment_file
from uno_sim.workers.loading.source import description_of

_USUAL_SEATS = 4  # where no opponent is named
_SEEDS = 1_000_000  # few enough to type


def play(
    opponents: Any = None,
    *,
    seats: int | None = None,
    matches: int | bool | None = None,
    seed: int | None = None,
    instead_of: str | None = None,
    out: str | os.PathLike[str] | None = None,
    **keys: Any,
) -> None:
    """Deals you in, tells every move and asks for yours, in a terminal or a notebook.

    At any question you may also type `hint`, `auto` or `quit`. Ctrl-C leaves too. Each game is
    saved as a record, for `review`.

    Args:
        opponents: a strategy or a list of them, named as `simulate` takes players; the last fills
            the seats left. By default, three of `heuristic`. Or an experiment file, to play at the
            table of its first variant.
        seats: with yours.
        matches: play so many whole matches. By default it is one game, or one match if that is
            what the file plays.
        seed: by default a new one, which is shown. With the same moves, it gives the same game.
        instead_of: the player of the file whose seat and traits you take; by default the first.
        out: the folder for the records; by default results/played.
        keys: an experiment's other keys, as `--set` takes them: `preset="official"`.

    Raises:
        InputError: if an argument or the file is wrong.
        StrategyError: if an opponent or a house rule fails.
    """
    count = int(matches) or None if isinstance(matches, bool) else matches
    sit_down(opponents, keys | {"seats": seats, "matches": count, "seed": seed}, instead_of, out)


def sit_down(opponents: Any, keys: Mapping[str, Any], instead_of: str | None, out: Any) -> None:
    """`play`, with the keys that replace the experiment's all in one mapping."""
    with suppress(Leave, KeyboardInterrupt):
        overrides = {key: value for key, value in keys.items() if value is not None}
        typed = set(map(parse.word, overrides))
        if "seed" not in typed:
            overrides["seed"] = secrets.randbelow(_SEEDS)
        experiment = _read(opponents, overrides)
        folder = RESULTS / "played" if out is None else Path(out).expanduser()
        _play_all(experiment, instead_of, folder, counted=not typed.isdisjoint(COUNTS))


def _read(opponents: Any, overrides: Mapping[str, Any]) -> Experiment:
    given = [] if opponents is None else opponents
    listed = list(given) if isinstance(given, list | tuple) else [given]
    if any(map(is_experiment_file, listed)):
        if len(listed) > 1:
            raise InputError("Give either an experiment file or opponents, and not both.")
        return read_experiment(listed[0], overrides, tournament=None)
    keys = {"players": [{"strategy": ADVISOR, "name": YOU}, *(listed or [ADVISOR])]}
    return read_experiment(keys if listed else keys | {"seats": _USUAL_SEATS}, overrides)


def _play_all(experiment: Experiment, instead_of: str | None, folder: Path, counted: bool) -> None:
    """A file's own number of games is for a study, so only one that was typed is played."""
    setting = experiment.settings[0]
    variant = setting.variants[0]
    specs = [*variant.players, *variant.players[-1:] * setting.seats][: setting.seats]
    seat = _seat_of(instead_of, specs)
    warn(*experiment.warnings)
    rules, others = seat_rules(variant.rules), seat_players(specs[:seat] + specs[seat + 1 :])
    players = [*others[:seat], Player(YOU, None, specs[seat].traits), *others[seat:]]
    players = [
        replace(each, name=plain(each.name), stands_for=spec.name)
        for each, spec in zip(players, specs, strict=True)
    ]

    matches, written = experiment.matches, rules_to_write(variant.rules)
    for block in range(experiment.count if counted else 1):
        episode = Episode(rules, players, matches, experiment.seed, block, folder, written)
        if block == 0:  # after any messages from compiling
            say_sentences(_place_of(seat, specs, rules), *_table_of(experiment, rules))
        episode.play()


def _place_of(seat: int, specs: Sequence[PlayerSpec], rules: Rules) -> str:
    place = f"You are seat {seat}."
    if specs[seat].name != YOU:
        place = f"You are seat {seat}, in the place of {plain(specs[seat].name)}."
    if not rules.partners:
        return place
    return f"{place} Your partner is seat {(seat + len(specs) // 2) % len(specs)}."


def _table_of(experiment: Experiment, rules: Rules) -> Iterator[str]:
    if labels := experiment.settings[0].variants[0].labels:
        yield f"This is the table with {labels_in_words(labels)}."
    yield f"Rules: {rules_in_words(rules)}. Seed: {experiment.seed}."
    for each in rules.house_rules:
        if description := description_of(type(each.rule)):
            yield house_rule_in_words(each.name, description)
    card = examples(rules.deck)[0]
    yield (
        f"Type a card as {card.name!r} or {short_name(card)!r}."
        " You can also type hint, auto, help or quit."
    )
    if rules.is_flip:
        yield "On the dark side, K is pink, T teal, O orange and P purple."


def _seat_of(name: str | None, specs: Sequence[PlayerSpec]) -> int:
    names = [parse.word(each.name) for each in specs]
    if name is not None and parse.word(name) not in names:
        fix = parse.suggestion(name, dict.fromkeys(each.name for each in specs))
        raise InputError(f"instead_of: there is no player {parse.shown(name)}. {fix}")
    return 0 if name is None else names.index(parse.word(name))
