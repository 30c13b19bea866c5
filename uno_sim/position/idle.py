"""Simulators that wait for their next use, as setting one up takes longer than many games."""

from collections.abc import Hashable
from typing import Any

_SIMULATORS_KEPT = 32
_idle: dict[Hashable, Any] = {}


def take(key: Hashable) -> Any:
    """None if there is none. Nobody else can use it until it is put back, so one that fails is
    simply dropped."""
    return _idle.pop(key, None)


def put_back(key: Hashable, simulator: Any) -> None:
    keep_latest(_idle, key, simulator, _SIMULATORS_KEPT)


def keep_latest(kept: dict[Any, Any], key: Hashable, value: Any, most: int) -> None:
    """Adds the value, and drops the oldest beyond `most`."""
    kept[key] = value
    if len(kept) > most:
        for old in list(kept)[:-most]:
            kept.pop(old, None)  # another thread may have taken it
