"""What a strategy declares in its class body: parameters and memory."""

import math
import os
import re
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from uno_sim import parse
from uno_sim.errors import InputError

Value = TypeVar("Value")
TYPES = {kind.__name__: kind for kind in (int, float, bool, str)}
FILE = re.compile(r"(.+\.(?:py|npz))(?::(\w+))?", re.IGNORECASE)  # a strategy's, and its class


@dataclass(frozen=True)
class Parameter:
    default: Any
    low: float | None = None
    high: float | None = None
    type: Any = None
    strategy: bool = False  # whether its value names another strategy

    def read(self, name: str, value: Any) -> Any:
        """The value as the declared type."""
        if self.strategy:
            return anchored(value, Path())
        is_flag = isinstance(value, bool | np.bool_)
        is_number = isinstance(value, Real) and not is_flag and math.isfinite(value)
        fits, wanted = {
            bool: (is_flag, "true or false"),
            int: (is_number and value == int(value) and abs(value) < 2**63, "a whole number"),
            float: (is_number, "a number"),
            str: (isinstance(value, str), "text"),
        }[self.type]
        if not fits:
            raise InputError(f"The parameter {name} must be {wanted}, not {value!r}.")
        if self.low is not None and value < self.low:
            raise InputError(f"The parameter {name} must be at least {self.low}, not {value}.")
        if self.high is not None and value > self.high:
            raise InputError(f"The parameter {name} must be at most {self.high}, not {value}.")
        return self.type(value)


@dataclass(frozen=True)
class Memory:
    start: Any


def anchored(strategy: Any, folder: Path) -> Any:
    """A strategy's file by its whole path, and any other way of naming a strategy as it is."""
    if isinstance(strategy, str | os.PathLike) and FILE.fullmatch(text := os.fspath(strategy)):
        return str(folder.absolute() / os.path.expanduser(text))  # noqa: PTH111 (Path's can raise)
    return strategy


@parse.arguments
def parameter(
    default: Value, *, low: float | None = None, high: float | None = None, strategy: bool = False
) -> Value:
    """A parameter with limits, which tuning keeps to: `risk: float = parameter(0.5, low=0)`.

    With `strategy=True` it names another strategy, to be handed to a `Position`. That one travels
    to the workers too, and an edit to it counts as an edit to this one.
    """
    kind = str if strategy else None
    return Parameter(default, low, high, kind, strategy)  # type: ignore[return-value]


def memory(start: Value) -> Value:
    """An attribute that each seat may change, and that starts afresh in every game.

    A batch strategy can keep only a number, a bool, a `Card`, `Cards` or a NumPy array.
    """
    return Memory(start)  # type: ignore[return-value]
