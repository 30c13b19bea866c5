"""Sets each strategy up once before any game, so that one which cannot be is named."""

import traceback

from uno_sim.errors import InputError, StrategyError
from uno_sim.experiment.model import Experiment, PlayerSpec
from uno_sim.experiment.patience import Hung, patience
from uno_sim.loading.named import named_in
from uno_sim.running.players import set_up, specs_of


def rehearse(experiment: Experiment) -> None:
    """A `prepare` that raises `InputError` refuses its input. Anything else is its own failure."""
    distinct: dict[tuple[str, str], PlayerSpec] = {}
    for spec in specs_of(*experiment.settings):
        distinct.setdefault((spec.source.reference, repr(spec.params)), spec)
    for spec in distinct.values():
        if not spec.source.load()._defines("prepare") and not any(named_in(spec.params)):
            continue
        try:
            with patience(experiment.time_limit):
                set_up(spec)
        except InputError as error:
            message = f"{spec.name} failed in prepare: {error}"
            if isinstance(error, Hung) or experiment.on_error == "disqualify":
                raise StrategyError(message, spec.name) from None
            raise InputError(message) from None
        except (Exception, SystemExit) as error:
            raise StrategyError(_account(spec.name, error), spec.name) from error


def _account(name: str, error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.name == "prepare"][-1:]
    places = "".join(f"\n  {each.filename}, line {each.lineno}: {each.line}" for each in own)
    return f"{name} raised {type(error).__name__} in prepare: {error}{places}"
