"""Environments for other people's agents. The three classes `Uno…Env` need the `rl` extra."""

from importlib.util import find_spec
from typing import Any

import lazy_loader

_find, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    try:
        return _find(name)
    except ModuleNotFoundError as error:
        raise ImportError(f"{name} needs {error.name}: pip install 'uno-sim[rl]'") from error


if find_spec("gymnasium"):
    import gymnasium

    for _name, _arguments in {"Uno-v1": {}, "Uno-v2": {"observation_version": 2}}.items():
        gymnasium.register(
            f"uno_sim/{_name}",
            entry_point=f"{__name__}.single:UnoEnv",
            vector_entry_point=f"{__name__}.vector:UnoVectorEnv",
            kwargs=_arguments,
        )
    # Among specs of one name, Gymnasium makes the highest version the default and calls the others
    # out of date. Under a name of its own, version 2 is found only by its id.
    gymnasium.spec("uno_sim/Uno-v2").name = "Uno-v2"
