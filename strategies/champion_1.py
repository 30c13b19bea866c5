from uno_sim.strategies import champion
from uno_sim.strategies._policy.files import shipped_weights
from uno_sim.strategies._policy.network import Weights

VERSION = 1


class Champion(champion.Champion):
    """The `champion` of uno-sim 0.1.0: one network for every table, which counts no cards."""

    data_files = ("champion_1.npz",)

    @classmethod
    def policies(cls) -> list[Weights]:
        return [shipped_weights(champion.Champion, "champion_1.npz")]
