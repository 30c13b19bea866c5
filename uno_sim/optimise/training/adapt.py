"""`adapt`: trains policies for each variant of an experiment, and then runs it with them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import adapted, seating
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import COUNTS, Experiment, PlayerSpec, Setting, Variant
from uno_sim.experiment.variants import labelled
from uno_sim.files import remove_empty, remove_files, write_files
from uno_sim.log import say
from uno_sim.optimise.training import checkpoints
from uno_sim.optimise.training.config import TrainConfig
from uno_sim.optimise.training.result import Training
from uno_sim.optimise.training.train import configure, train_at
from uno_sim.report.formatting import plain
from uno_sim.results.storage.checkpoints import SearchFolder
from uno_sim.results.storage.output import LOCK
from uno_sim.results.storage.table_files import to_csv
from uno_sim.runner.api import play_experiment
from uno_sim.runner.corrections import refuse_to_mix
from uno_sim.runner.options import PathLike, RunOptions, takes_run_options
from uno_sim.runner.other_decks import try_other_decks
from uno_sim.runner.preflight import preflight, workers_for
from uno_sim.runner.results import Results
from uno_sim.workers.loading.files import is_policy

GAMES, MATCHES = 500_000, 50_000  # to train each policy on
GAINS, POLICIES = "gains.csv", "policies"
_POLICY = "policy"


@dataclass(frozen=True, repr=False)
class Adaptation:
    """What `adapt` made.

    Attributes:
        results: the experiment, as the adapted players played it.
        gains: a row for each adapted player in each variant, with its `policy` file. `win_rate` is
            that of one adapted seat among seats of the policy that it started from. `gain` is that
            less a fair share, with the 95% interval `low` to `high`.
    """

    results: Results
    gains: pd.DataFrame

    def __repr__(self) -> str:
        labels = self.gains.columns[: self.gains.columns.get_loc("player")]
        lines = [
            f"  {100 * row['gain']:+.1f} ({100 * row['low']:+.1f} to {100 * row['high']:+.1f})  "
            + plain(", ".join([row["player"], *(f"{name} {row[name]}" for name in labels)]))
            for row in self.gains.to_dict("records")
        ]
        heading = (
            "What adapting gained against the policy that it started from, in points of win rate"
            " with 95% intervals:"
        )
        return "\n".join([heading, *lines, "", repr(self.results)])


class _Learner(NamedTuple):
    """A player of one variant that is to adapt."""

    setting: Setting
    variant: Variant
    spec: PlayerSpec

    @property
    def task(self) -> str:
        """What its training depends on. Those with the same share one policy."""
        spec, rules = self.spec, self.variant.rules
        code = [each.fingerprint for each in (spec, *rules.house_rules)]  # names may be alike
        return repr((rules, self.setting.seats, code, spec.traits))


class _AdaptationFolder(SearchFolder):
    work, saved = "adaptation", "trainings"

    def clear(self, folder: Path) -> None:
        trainings = [path.parent for path in folder.glob(f"{POLICIES}/*/{checkpoints.CHECKPOINT}")]
        names = (f"{_POLICY}.npz", *checkpoints.CURVE_FILES, checkpoints.CHECKPOINT)
        for training in trainings:
            remove_files(training, names)
            (training / LOCK).unlink(missing_ok=True)
        remove_empty(*trainings, folder / POLICIES)
        super().clear(folder)


@parse.arguments
@takes_run_options
def adapt(
    experiment: PathLike | Mapping[str, Any],
    *,
    training: int | None = None,
    **overrides: Any,
) -> Adaptation:
    """Runs an experiment once its players have learned each variant's rules.

    Every player that is a policy (`champion`, `learned` or a policy file) is trained on by
    self-play, apart for each variant and always from where it began. Other players stay as they
    are. If the folder holds part of the same work, it goes on from there.

    Args:
        experiment: a file or a mapping.
        training: the games that each policy trains on, by default 500,000. Where the experiment
            plays matches it counts those, by default 50,000.

    The other arguments are as for `run`.

    Returns:
        The experiment's results, and what adapting gained in each variant.

    Raises:
        InputError: for a wrong argument, an experiment with no policy, or another's folder.
    """
    options = RunOptions.taken_from(overrides)
    return adapt_to(read_experiment(experiment, overrides), training, options)


def adapt_to(experiment: Experiment, training: Any, options: RunOptions) -> Adaptation:
    count = MATCHES if experiment.matches else GAMES
    count = count if training is None else parse.argument("training", parse.whole, training, 1)
    learners = list(_learners(experiment))
    if not learners:
        raise InputError(
            "No player of this experiment can learn. Seat champion, learned or a policy file."
        )
    preflight(experiment, options.jobs, ask=True)  # now, and not after training
    with workers_for(experiment, options, saving=True) as workers:
        try_other_decks(experiment, workers, options.quiet)
    configs = {each.task: _training_for(experiment, each, count) for each in learners}
    described = replace(experiment, resolved={**experiment.resolved, "training": count})
    folder = _AdaptationFolder(described, options.out, options.overwrite, [GAINS, POLICIES])
    with folder.claimed() as path:
        folder.rounds()  # marks the folder as this adaptation's
        outs = {task: path / POLICIES / str(number) for number, task in enumerate(configs, 1)}
        new = {task for task, out in outs.items() if not (out / checkpoints.CHECKPOINT).exists()}
        if 0 < len(new) < len(outs):
            refuse_to_mix(folder, experiment)
        trained = {}
        for number, (task, config) in enumerate(configs.items(), 1):
            if not options.quiet:
                say(f"Training policy {number} of {len(configs)}.")
            overwrite = task in new or options.overwrite  # a new one may hold the user's notes
            own = replace(options, out=outs[task], overwrite=overwrite, report=False)
            try:
                trained[task] = train_at(config, own, announce=False)
            except KeyboardInterrupt:
                raise KeyboardInterrupt from None  # how to go on is for this folder to say
        policies: dict[str, dict[str, str]] = {
            adapted.name_of(variant): {}
            for each in experiment.settings
            for variant in each.variants
        }
        for each in learners:
            file = trained[each.task].policy.absolute()
            policies[adapted.name_of(each.variant)][each.spec.name] = str(file)
        gains = pd.DataFrame([_gain(each, trained[each.task], path) for each in learners])
        write_files(path, {GAINS: to_csv(gains)})
        final = adapted.with_policies(experiment, policies)
        return Adaptation(play_experiment(final, options, within=folder), gains)


def _learners(experiment: Experiment) -> Iterator[_Learner]:
    for setting in experiment.settings:
        for variant in setting.variants:
            policies = (spec for spec in variant.players if is_policy(spec.source))
            yield from (_Learner(setting, variant, spec) for spec in policies)


def _training_for(experiment: Experiment, learner: _Learner, count: int) -> TrainConfig:
    """Self-play under the variant's rules, measured against the policy that it starts from."""
    setting, variant, spec = learner
    spec = replace(spec, traits=replace(spec.traits, extra_cards=0))  # all seats would have them
    players = replace(spec, name="adapted"), replace(spec, name="start")
    alone = Setting({}, setting.seats, (Variant({}, (), variant.rules, players),))
    described = {key: value for key, value in experiment.resolved.items() if key not in COUNTS}
    table = replace(
        experiment,
        name=_POLICY,
        count=count,
        settings=(alone,),
        across=(),
        vary=(),
        seating="rotate",
        precision={},
        warnings=(),
        resolved=described | {"variant": adapted.name_of(variant)},
    )
    config = configure([table], 1, spec.source, None)
    return replace(config, measured_on=min(experiment.count, count))


def _gain(learner: _Learner, training: Training, folder: Path) -> dict[str, Any]:
    last, fair = training.curve.iloc[-1], seating.fair_share(learner.setting, learner.variant)
    row = {
        "player": learner.spec.name,
        "policy": training.policy.relative_to(folder).as_posix(),
        "measured_on": int(last.measured_on),
        "win_rate": last.win_rate,
        "gain": last.win_rate - fair,
        "low": last.low - fair,
        "high": last.high - fair,
    }
    return labelled(learner.variant.labels, row)
