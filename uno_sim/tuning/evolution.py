"""The search: CMA-ES, in which the candidates of a generation play the same deals."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.errors import InputError
from uno_sim.experiment.model import Experiment, specs_of
from uno_sim.runner.players import preflight, seat_players
from uno_sim.simulator.play import prepare
from uno_sim.tuning.space import Dimension
from uno_sim.tuning.trials import Trial, win_rate
from uno_sim.workers.pool import Workers

_SHARE_AVERAGED = 0.25


class Generation(NamedTuple):
    win_rate: float  # the mean of its candidates'
    params: dict[str, Any]  # the answer, if the search ended here


def optimiser_for(space: Sequence[Dimension], population: int | None, seed: int) -> Any:
    try:
        from cmaes import CMA
    except ImportError:
        raise InputError("Tuning needs the cmaes package: pip install 'uno-sim[tune]'.") from None
    return CMA(
        mean=np.zeros(len(space)),
        sigma=1.0,
        bounds=np.array([dimension.bounds for dimension in space]),
        population_size=population,
        seed=_derived(seed, 0) % 2**32,
    )


def evolve(
    experiment: Experiment, space: Sequence[Dimension], optimiser: Any, workers: Workers
) -> Iterator[Generation]:
    """Endless. Luck keeps the centre of the search trembling, so the latest ones are averaged."""
    preflight(experiment)
    prepare(seat_players(specs_of(*experiment.settings)))
    centres: list[NDArray[np.float64]] = []
    while True:
        seed = _derived(experiment.seed, 1 + len(centres))
        points = [optimiser.ask() for _ in range(optimiser.population_size)]
        trials = [Trial(_params_at(point, space), seed) for point in points]
        rates = list(workers.map(partial(win_rate, experiment), trials))
        optimiser.tell([(point, -rate) for point, rate in zip(points, rates, strict=True)])
        centres.append(optimiser.mean.copy())
        latest = centres[-math.ceil(_SHARE_AVERAGED * len(centres)) :]
        yield Generation(float(np.mean(rates)), _params_at(np.mean(latest, axis=0), space))


def _params_at(point: NDArray[np.float64], space: Sequence[Dimension]) -> dict[str, Any]:
    return {each.name: each.value(steps) for each, steps in zip(space, point, strict=True)}


def _derived(seed: int, purpose: int) -> int:
    """The search never plays with the user's own seed, which is kept for the final figures."""
    return int(np.random.SeedSequence(seed, spawn_key=(purpose,)).generate_state(1, "u8")[0]) >> 1
