"""Keeps a strategy's `os.chdir` to itself.

A file may move to its own folder so as to read its data by a relative path. The current folder
belongs to the whole process, so that would also move the results and other strategies' files.
Here such a strategy gets its folder whenever its code runs, and the process gets its own back.
"""

import os
from contextlib import suppress
from typing import Self
from weakref import WeakKeyDictionary

from uno_sim.log import warn

_chosen: WeakKeyDictionary[type, str] = WeakKeyDictionary()


class OwnDirectory:
    """A block in which the code of `owner` runs. While a file loads, `owner` is set afterwards.

    With a `name`, it warns the first time that the owner changes the folder.
    """

    def __init__(self, owner: type | None, name: str = "") -> None:
        self.owner, self._name = owner, name
        self._home: str | None = None

    def __enter__(self) -> Self:
        self._home = _current()
        if self.owner and self.owner in _chosen and self._home:
            with suppress(OSError):
                os.chdir(_chosen[self.owner])
        return self

    def __exit__(self, *_: object) -> None:
        home, self._home = self._home, None
        if home is None or (now := _current()) == home:
            return
        with suppress(OSError):
            os.chdir(home)
        if self._name and self.owner not in _chosen:
            warn(
                f"{self._name} changes the current folder. That holds only while its own"
                " code runs. To read a file, declare it in `data_files`."
            )
        if self.owner and now:
            _chosen[self.owner] = now


def _current() -> str | None:
    try:
        return os.getcwd()  # noqa: PTH109 (a Path costs several times as much, at every call)
    except OSError:  # it has been deleted
        return None
