"""`train`: learns a policy for given rules and tables."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from uno_sim import __version__, parse
from uno_sim.errors import InputError
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import Experiment
from uno_sim.loading.find import find, is_experiment_file
from uno_sim.runner.options import PathLike, RunOptions
from uno_sim.runner.preflight import preflight, workers_for
from uno_sim.runner.progress import progress_bar, say, unit_of
from uno_sim.storage.atomic import write_whole
from uno_sim.storage.csv_tables import to_csv
from uno_sim.storage.manifest import Manifest, new_manifest
from uno_sim.strategies._policy.network import Weights, policy_file
from uno_sim.strategies.learned import Learned
from uno_sim.training import checkpoints
from uno_sim.training.ppo import new_model, playing_weights, without_unmet_features
from uno_sim.training.result import Training, curve_chart, curve_table
from uno_sim.training.rounds import TrainState, end_stage, play_round, stage_end
from uno_sim.training.worker import TrainConfig, compile_players
from uno_sim.workers.pool import Workers

GAMES, YARDSTICK = 1_000_000, "heuristic"
_LEARNER = {"strategy": "random", "name": "learner"}  # only its seat and its traits are used


@parse.arguments
def train(
    experiment: PathLike | None = None,
    *,
    against: Any = None,
    self_play: bool = False,
    start: PathLike | None = None,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    overwrite: bool = False,
    report: bool = True,
    quiet: bool = False,
    **keys: Any,
) -> Training:
    """Learns a policy that wins most, and writes it to a file in a folder.

    If the folder holds part of the same training, it goes on from there.

    Args:
        experiment: a file whose variants are the tables to learn at. The learner takes the place
            of its first player.
        against: who fills the other seats. With a list, each has a table of its own.
        self_play: play itself and its earlier selves, and use the opponents only to measure it.
            With no file and no `against` it always does, and `heuristic` measures it.
        start: `learned` or a policy file, to begin from in place of random weights.
        keys: those of an experiment file, such as `seats`, `rules`, `across` and `seed`. `games`
            is for each table, and by default a million.

    The other arguments are as for `run`.

    Returns:
        The policy's file, and its learning curve.

    Raises:
        InputError: for a wrong argument, rules that a policy can't see, or another's folder.
        StrategyError: if an opponent fails or hangs.
    """
    options = RunOptions(out, jobs, scheduler, overwrite, report, quiet)
    tables = read_tables(experiment, against, keys)
    return train_at(tables, self_play or not (experiment or against), start, options)


def read_tables(
    file: Any, against: Any, keys: Mapping[str, Any], overrides: Mapping[str, Any] | None = None
) -> Experiment:
    given = {key: value for key, value in keys.items() if value is not None}
    if file is not None:
        if not is_experiment_file(file):
            raise InputError(f"{file} is not an experiment file. Name an opponent with `against`.")
        if against:
            raise InputError(f"{file} lists its own players, so it takes no `against`.")
        return read_experiment(file, {**given, **(overrides or {})})
    others = list(against) if isinstance(against, list | tuple) else [against]
    line_ups = [[_LEARNER, other or YARDSTICK] for other in others or [None]]
    seated: dict[str, Any] = {"players": line_ups[0]}
    if len(line_ups) > 1:
        seated = {"across": {"players": line_ups, **given.get("across", {})}}
    count = {} if "matches" in given else {"games": GAMES}
    return read_experiment({"name": "policy", **count, **given, **seated}, overrides)


def train_at(
    tables: Experiment,
    self_play: bool,
    start: PathLike | None,
    options: RunOptions,
) -> Training:
    if any(len(variant.players) < 2 for each in tables.settings for variant in each.variants):
        raise InputError("train needs two players: one whose place it takes, and an opponent.")
    if tables.precision:
        raise InputError("train has no use for `precision`. Give it a number of games.")
    weights, origin = parse.argument("start", _read_start, start)
    described = {**tables.resolved, "self_play": bool(self_play), "start": origin}
    manifest = new_manifest(replace(tables, resolved=described), {})
    config = TrainConfig(tables, bool(self_play), weights is not None)
    for warning in tables.warnings:
        say(f"Warning: {warning}")
    preflight(tables)
    output = checkpoints.TrainingFolder(manifest, options.out, options.overwrite)
    with workers_for(tables, options, saving=True) as workers, output.claimed() as folder:
        earlier = output.progress()
        progress = earlier or TrainState(new_model(weights, np.random.default_rng(tables.seed)))
        if progress.games:
            done = f"{progress.games:,} of the {config.games:,} {unit_of(tables)}"
            say(f"{folder} already holds a policy trained on {done}.")
        _learn(config, progress, workers, folder, manifest, options.quiet)
        return _finish(config, progress, folder, manifest, options.report)


def _read_start(start: PathLike | None) -> tuple[Weights | None, str | None]:
    if start is None:
        return None, None
    source = find(start)
    strategy: Any = source.load()
    if not issubclass(strategy, Learned):
        raise InputError(f"this takes `learned` or a policy file, and {source.name} is neither.")
    return strategy.weights(), source.fingerprint


def _learn(
    config: TrainConfig,
    progress: TrainState,
    workers: Workers,
    folder: Path,
    plan: Manifest,
    quiet: bool,
) -> None:
    if progress.games == config.games:
        return
    compile_players(config)
    if not progress.curve:
        end_stage(config, progress, workers)
    with progress_bar(config.experiment, progress.games, quiet) as bar:
        if not quiet:
            bar.total, bar.bar_format = config.games, bar.bar_format + "{postfix}"
        while progress.games < config.games:
            end = stage_end(progress.games, config.games)
            play_round(config, progress, workers)
            if progress.games == end:
                end_stage(config, progress, workers)
            checkpoints.save(folder, plan, progress)
            if progress.games == end:
                _write_policy(config, progress, folder, plan)
                _show_strength(bar, config, progress)
            bar.update(progress.games - bar.n)


def _show_strength(bar: Any, config: TrainConfig, progress: TrainState) -> None:
    rates = [point["win_rate"] for point in progress.curve[-len(config.tables) :]]
    bar.set_postfix_str(f"wins {np.mean(rates):.1%}", refresh=False)


def _write_policy(config: TrainConfig, progress: TrainState, folder: Path, plan: Manifest) -> Path:
    """The policy as it stands, and its curve."""
    model = progress.model if config.starts_trained else without_unmet_features(progress.model)
    about = {
        "uno_sim": __version__,
        "trained_on": progress.games,
        "self_play": config.self_play,
        "seed": config.experiment.seed,
    }
    path = folder / checkpoints.policy_name(plan)
    write_whole(path, policy_file(playing_weights(model), json.dumps(about)))
    write_whole(folder / checkpoints.CURVE_FILES[0], to_csv(curve_table(config, progress.curve)))
    return path


def _finish(
    config: TrainConfig, progress: TrainState, folder: Path, plan: Manifest, report: bool
) -> Training:
    policy, curve = (
        _write_policy(config, progress, folder, plan),
        curve_table(config, progress.curve),
    )
    pictures = curve_chart(config, curve).render() if report else (None, None)
    for name, picture in zip(checkpoints.CURVE_FILES[1:], pictures, strict=True):
        if picture:
            write_whole(folder / name, picture)
        else:
            (folder / name).unlink(missing_ok=True)  # that of a shorter training would mislead
    return Training(policy, curve, config)
