"""An experiment in which each variant seats policies of its own, as `adapt` trains them.

No list of factors can say that, so `resolved` keeps the files under a key of its own, `adapted`.
"""

from collections.abc import Mapping
from dataclasses import replace

from uno_sim.errors import InputError
from uno_sim.experiment.model import Experiment, PlayerSpec, Variant
from uno_sim.workers.loading.find import find

KEY = "adapted"
# By the variant's name, and then by the player's: the path of a policy file.
Policies = Mapping[str, Mapping[str, str]]


def name_of(variant: Variant) -> str:
    return ", ".join(f"{factor} {label}" for factor, label in variant.labels.items())


def with_policies(experiment: Experiment, policies: Policies) -> Experiment:
    """Raises `InputError` if a file is missing, or if they were trained for other variants."""
    sources = {file: find(file) for each in policies.values() for file in each.values()}

    def adapted(variant: Variant) -> Variant:
        if (own := policies.get(name_of(variant))) is None:
            raise InputError(
                f"The players of that run did not adapt to {name_of(variant) or 'these rules'}."
                " Use `uno-sim adapt` with the experiment's file."
            )

        def seated(spec: PlayerSpec) -> PlayerSpec:
            return replace(spec, source=sources[own[spec.name]]) if spec.name in own else spec

        return replace(variant, players=tuple(map(seated, variant.players)))

    settings = (
        replace(each, variants=tuple(map(adapted, each.variants))) for each in experiment.settings
    )
    return replace(
        experiment, settings=tuple(settings), resolved={**experiment.resolved, KEY: policies}
    )
