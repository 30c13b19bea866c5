"""What a policy file says of how it was made."""

from typing import Any

from uno_sim import __version__
from uno_sim.rules import Rules
from uno_sim.storage.manifest import as_json
from uno_sim.training.config import Table, TrainConfig


def about(config: TrainConfig, trained_on: int) -> dict[str, Any]:
    start = config.start
    return {
        "uno_sim": __version__,
        "trained_on": trained_on,
        "self_play": bool(config.self_play) if config.self_play in (0, 1) else config.self_play,
        "seed": config.experiment.seed,
        "start": start and {"name": start.name, "fingerprint": start.fingerprint},
        "tables": [_about_table(table) for table in config.tables],
    }


def _about_table(table: Table) -> dict[str, Any]:
    experiment, setting, variant = table
    usual = vars(Rules())
    changed = {key: value for key, value in vars(variant.rules).items() if value != usual[key]}
    if variant.rules.house_rules:
        changed["house_rules"] = [
            {"name": each.name, "params": dict(each.params), "fingerprint": each.fingerprint}
            for each in variant.rules.house_rules
        ]
    return {
        "seats": setting.seats,
        "matches" if experiment.matches else "games": experiment.count,
        "rules": as_json(changed),  # where they differ from the default ones
        "opponents": [
            {"name": spec.name, "fingerprint": spec.fingerprint} for spec in variant.players[1:]
        ],
    }
