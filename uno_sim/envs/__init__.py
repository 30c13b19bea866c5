"""Environments for other people's agents. All but `Policy` need the `rl` extra."""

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

    gymnasium.register(
        "uno_sim/Uno-v1",
        entry_point=f"{__name__}.single:UnoEnv",
        vector_entry_point=f"{__name__}.vector:UnoVectorEnv",
    )
