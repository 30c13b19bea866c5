"""`train`: learns a policy for given rules and tables."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from uno_sim import parse
from uno_sim.engine.rulebook import write_rulebook
from uno_sim.errors import InputError, RulesError
from uno_sim.experiment.config.read import read_against
from uno_sim.experiment.model import Experiment
from uno_sim.log import say, warn
from uno_sim.optimise.training import checkpoints
from uno_sim.optimise.training.config import (
    FEATURES,
    FULL,
    SMALL,
    Features,
    StartingPolicy,
    TrainConfig,
    TrainingTable,
)
from uno_sim.optimise.training.league import attack, is_attack_due, rival_of
from uno_sim.optimise.training.ppo import new_model
from uno_sim.optimise.training.result import Training, curve_chart, curve_table
from uno_sim.optimise.training.rounds import (
    TrainState,
    compile_players,
    end_stage,
    play_round,
    stage_end,
)
from uno_sim.results.storage.manifest import Manifest, new_manifest
from uno_sim.rules.options import check_table
from uno_sim.runner.chunking import total_games
from uno_sim.runner.corrections import refuse_to_mix
from uno_sim.runner.options import PathLike, RunOptions, takes_run_options
from uno_sim.runner.preflight import preflight, workers_for
from uno_sim.runner.progress import progress_bar
from uno_sim.runner.switch import Switch
from uno_sim.strategies._policy.network import NetworkPlayer
from uno_sim.strategies._policy.small_situation import beyond_features
from uno_sim.workers.loading.find import find, is_experiment_file
from uno_sim.workers.pool import Workers

GAMES = 1_000_000
SECONDS_BETWEEN_SAVES = 5  # saving after every round would take a tenth of the time
_LEAGUE_SELF_PLAY, _MOST_ATTACKERS = 0.8, 100
_LEARNER = {"strategy": "random", "name": "learner"}  # only its seat and its traits are used


@parse.arguments
@takes_run_options
def train(
    experiment: PathLike | Sequence[PathLike] | None = None,
    *,
    against: Any = None,
    self_play: bool = False,
    self_play_share: float | None = None,
    league: int | None = None,
    start: PathLike | None = None,
    features: str | int | None = None,
    **keys: Any,
) -> Training:
    """Learns a policy that wins most, and writes it to a file in a folder.

    If the folder holds part of the same training, it goes on from there.

    Args:
        experiment: a file whose variants are the tables to learn at. The learner takes the place
            of its first player. With a list of files, one policy learns them all, each for its
            own number of games or matches.
        against: who fills the other seats. With a list, each has a table of its own.
        self_play: play itself and its earlier selves, and use the opponents only to measure it.
            With no file and no `against` it always does, and `heuristic` measures it.
        self_play_share: play this share of the games so, and the rest against the opponents.
        league: train so many attackers along the way, each only to beat the policy, which then
            trains against them. Unless you give a share, 0.8 of the games are then self-play.
        start: `champion`, `learned` or a policy file, to begin from in place of random weights.
        features: "small" or 1, as `learned` has; "full" or 2, as `champion` has. By default those
            of `start`, or else the small set where that can express the rules. The full set
            learns matches far better.
        keys: those of an experiment file, such as `seats`, `rules`, `across` and `seed`. `games`
            is for each table, and by default a million.

    The other arguments are as for `run`.

    Returns:
        The policy's file, and its learning curve.

    Raises:
        InputError: for a wrong argument, rules that a policy can't see, or another's folder.
        StrategyError: if an opponent fails or hangs.
    """
    options = RunOptions.taken_from(keys)
    experiments = read_experiments(experiment, against, keys)
    alone = not (experiment or against)
    share = read_share(self_play, self_play_share, alone=alone, league=league)
    return train_at(configure(experiments, share, start, features, league), options)


def read_experiments(
    files: Any, against: Any, keys: Mapping[str, Any], overrides: Mapping[str, Any] | None = None
) -> list[Experiment]:
    listed = list(files) if isinstance(files, list | tuple) else [files]
    given = {key: value for key, value in keys.items() if value is not None}
    for file in listed:
        if file is not None and not is_experiment_file(file):
            raise InputError(f"{file} is not an experiment file. Name an opponent with `against`.")
    defaults = {"name": "policy"} | ({} if "matches" in given else {"games": GAMES})
    return [
        read_against(file, against, given, overrides, first=_LEARNER, defaults=defaults)
        for file in listed or [None]
    ]


def read_share(self_play: bool, share: Any, *, alone: bool, league: Any = None) -> float:
    """The share of the games that are self-play. `alone` says that no opponent was named."""
    if share is None:
        return 1.0 if self_play or alone else _LEAGUE_SELF_PLAY if league else 0.0
    if self_play:
        raise InputError("`self_play` is a `self_play_share` of 1. Give only one of them.")
    return parse.argument("self_play_share", parse.chance, share)


def configure(
    experiments: Sequence[Experiment],
    self_play: float,
    start: Any,
    features: Any,
    league: Any = None,
) -> TrainConfig:
    """Raises `InputError` for whatever cannot be trained."""
    attackers = parse.argument("league", parse.whole, league or 0, 0, _MOST_ATTACKERS)
    if attackers and not self_play:
        raise InputError("A league meets its attackers in self-play, so give that a share.")
    config = TrainConfig(tuple(experiments), SMALL.number, self_play, None, attackers)
    begun = parse.argument("start", read_start, start, config.tables[0])
    if any(len(table.variant.players) < 2 for table in config.tables):
        raise InputError("train needs two players: one whose place it takes, and an opponent.")
    if any(each.precision for each in experiments):
        raise InputError("train has no use for `precision`. Give it a number of games.")
    for table in config.tables if self_play else ():
        _check_self_play(table)
    beyond = next(filter(None, (beyond_features(t.variant.rules) for t in config.tables)), None)
    if features is not None:
        chosen = parse.argument("features", _read_features, features)
    else:
        chosen = FEATURES[begun.features] if begun else FULL if beyond else SMALL
    if begun and (own := FEATURES[begun.features]) is not chosen:
        raise InputError(
            f"start: {begun.name} has the {own.name} set of features. Use {chosen.built_in}."
        )
    if beyond and chosen is SMALL:
        if begun:
            raise InputError(f"start: {begun.name} has {beyond}. Start from champion.")
        raise InputError(f"features: this is {beyond}. Use the full set.")
    return replace(config, feature_set=chosen.number, start=begun)


def _read_features(given: Any) -> Features:
    for each in FEATURES.values():
        if parse.word(given) in (each.name, str(each.number)):
            return each
    raise InputError(f"this takes small (1) or full (2), not {parse.shown(given)}.")


def _check_self_play(table: TrainingTable) -> None:
    seats, variant = table.setting.seats, table.variant
    try:
        check_table(variant.rules, seats, [variant.players[0].traits.extra_cards] * seats)
    except RulesError as error:
        raise InputError(f"In self-play every seat has the learner's traits, and {error}") from None


def read_start(start: Any, table: TrainingTable) -> StartingPolicy | None:
    """Of a player with several networks, the one that it has for this table."""
    if start is None:
        return None
    source = find(start)
    strategy: Any = source.load()
    if not issubclass(strategy, NetworkPlayer):
        raise InputError(
            f"this takes `champion`, `learned` or a policy file, and {source.name} is none of them."
        )
    book = write_rulebook(table.variant.rules, table.setting.seats, table.experiment.matches)
    policies = strategy.policies()
    weights = policies[min(strategy().kind_of_table(book), len(policies) - 1)]
    return StartingPolicy(source.name, source.fingerprint, strategy.features, weights)


def train_at(config: TrainConfig, options: RunOptions, *, announce: bool = True) -> Training:
    """With `announce` it says what the folder holds already."""
    manifest = _manifest_of(config)
    for experiment in config.experiments:
        warn(*experiment.warnings)
        preflight(experiment)
    settings = tuple(each for experiment in config.experiments for each in experiment.settings)
    everyone = replace(config.experiment, settings=settings)
    output = checkpoints.TrainingFolder(manifest, options.out, options.overwrite)
    with workers_for(everyone, options, saving=True) as workers, output.claimed() as folder:
        start, rng = config.start and config.start.weights, np.random.default_rng(everyone.seed)
        progress = output.progress() or TrainState(new_model(config.features, start, rng))
        if progress.games and announce:
            done = f"{progress.games:,} of the {config.games:,} {config.units}"
            say(f"{folder} already holds a policy trained on {done}.")
        _learn(config, progress, workers, output, options.quiet)
        policy, curve = output.write_policy(config, progress), curve_table(config, progress.curve)
        output.write_pictures(curve_chart(config, curve).render() if options.report else None)
        return Training(policy, curve, curve_table(config, progress.attacks), config)


def _manifest_of(config: TrainConfig) -> Manifest:
    """A key is left out at its default, as stored checkpoints lack it."""
    share, (first, *others) = config.self_play, config.experiments
    described = {
        **first.resolved,
        "self_play": bool(share) if share in (0, 1) else share,
        "start": config.start and config.start.fingerprint,
    }
    if config.features is not SMALL:
        described["features"] = config.feature_set
    if config.league:
        described["league"] = config.league
    if others:
        manifests = (new_manifest(each, {}) for each in others)
        described["further files"] = [[each["experiment"], each["hashes"]] for each in manifests]
    return new_manifest(replace(first, resolved=described), {})


def _learn(
    config: TrainConfig,
    progress: TrainState,
    workers: Workers,
    folder: checkpoints.TrainingFolder,
    quiet: bool,
) -> None:
    if progress.games == config.games:
        return
    refuse_to_mix(folder, *config.experiments)
    compile_players(config)
    left = 1 - progress.games / config.games
    switches = {
        Switch(each, left * total_games(each), workers, quiet): each for each in config.experiments
    }

    def playing() -> TrainConfig:
        return replace(config, experiments=tuple(s.applied_to(e) for s, e in switches.items()))

    if not progress.curve:
        end_stage(playing(), progress, workers)
    with progress_bar(config.experiment, progress.games, quiet) as bar:
        if not quiet:
            bar.total, bar.bar_format = config.games, bar.bar_format + "{postfix}"
            bar.unit = f" {config.units}"
        next_save = 0.0
        while progress.games < config.games:
            before, end = progress.games, stage_end(progress.games, config.games)
            if is_attack_due(config, progress):
                attack(playing(), progress, workers)
            else:
                play_round(playing(), progress, rival_of(config, progress), end, workers)
                for switch, each in switches.items():
                    switch.advance(total_games(each) * (progress.games - before) / config.games)
            if progress.games == end:
                end_stage(playing(), progress, workers)
                _show_strength(bar, config, progress)
            if progress.games == config.games or time.monotonic() >= next_save:
                checkpoints.save(folder.path, folder.manifest, progress)
                folder.write_policy(config, progress)
                next_save = time.monotonic() + SECONDS_BETWEEN_SAVES
            bar.update(progress.games - bar.n)


def _show_strength(bar: Any, config: TrainConfig, progress: TrainState) -> None:
    rates = [point["win_rate"] for point in progress.curve[-len(config.tables) :]]
    bar.set_postfix_str(f"wins {np.mean(rates):.1%}", refresh=False)
