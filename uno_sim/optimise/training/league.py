"""A league: between the rounds of a training, attackers are trained only to beat the policy.

Self-play alone leaves holes that the policy never tries on itself. An attacker looks for them: it
plays against the policy as it stands, and then joins the rivals that the policy trains against.
Every second attacker goes on from the one before, as a way to win may take long to find.
"""

from dataclasses import replace

import numpy as np

from uno_sim.optimise.training.config import StartingPolicy, TrainConfig
from uno_sim.optimise.training.ppo import new_model
from uno_sim.optimise.training.rounds import (
    Rival,
    TrainState,
    measure,
    play_round,
    weights_now,
)
from uno_sim.workers.pool import Workers

ATTACKERS_SHARE = 0.2  # their games, all together, as a share of the policy's own
_AGAINST_EARLIER, _AGAINST_ATTACKERS = 0.25, 0.5  # of a round's games of self-play


def rival_of(config: TrainConfig, progress: TrainState) -> Rival | None:
    """Whom the policy meets in the next round, beside itself: an earlier self, or an attacker."""
    rng = np.random.default_rng([config.experiment.seed, progress.games, 1])
    if progress.attackers and rng.random() < 0.5:
        odds = 2.0 ** np.arange(len(progress.attackers))  # the later ones know its later holes
        attacker = progress.attackers[rng.choice(len(odds), p=odds / odds.sum())]
        return Rival(attacker, _AGAINST_ATTACKERS, explores=False)
    if progress.pool:
        earlier = progress.pool[rng.integers(len(progress.pool))]
        return Rival(earlier, _AGAINST_EARLIER, explores=True)
    return None


def is_attack_due(config: TrainConfig, progress: TrainState) -> bool:
    """The attacks cut the training into equal parts, so that the last one is answered too."""
    parts_done = progress.games * (config.league + 1) // config.games
    return progress.games < config.games and len(progress.attackers) < parts_done


def attack(config: TrainConfig, progress: TrainState, workers: Workers) -> None:
    """One round of the attacker's training. After the last, it is measured and joins the league."""
    target, number = (
        Rival(weights_now(config, progress), 1, explores=False),
        len(progress.attackers),
    )
    own = _config_of_attacker(config, number, target)
    if progress.attack is None:
        model = progress.model
        if number % 2:
            earlier = new_model(config.features, progress.attackers[-1], np.random.default_rng(0))
            model = model._replace(policy=earlier.policy)
        progress.attack = TrainState(model, patience=progress.patience)
    if progress.attack.games < own.games:
        play_round(own, progress.attack, target, own.games, workers)
        return
    weights = weights_now(config, progress.attack)
    points = measure(own, weights, workers, is_last=True, rival=target)
    about = {"attacker": number + 1, "after": progress.games, "trained_on": own.games}
    progress.attacks += [about | point for point in points]
    progress.attackers, progress.attack = [*progress.attackers, weights], None


def _config_of_attacker(config: TrainConfig, number: int, target: Rival) -> TrainConfig:
    share = ATTACKERS_SHARE / config.league
    experiments = tuple(
        replace(each, count=max(round(each.count * share), 1), seed=each.seed + number + 1)
        for each in config.experiments
    )
    start = StartingPolicy("the league's policy", "", config.feature_set, target.weights)
    return TrainConfig(experiments, config.feature_set, self_play=1, start=start)
