"""The errors that users are meant to read: the command line prints them without a traceback."""

import linecache


def quoted(file: str, line: int) -> str:
    """A line of a user's code, as every message shows one."""
    return f"  {file}, line {line}: {linecache.getline(file, line).strip()}".removesuffix(": ")


class UnoSimError(Exception):
    """Something that uno-sim can explain."""


class InputError(UnoSimError, ValueError):
    """A file, flag or argument is wrong. Nothing has been played."""


class RulesError(InputError):
    """Rules that cannot be played. `keys` are the keys at fault, the likeliest first."""

    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys


class CardError(UnoSimError, TypeError):
    """A card, a rank, a colour or a set of cards was taken for one of the others."""


class RunError(UnoSimError):
    """A run that had started could not go on."""


class InternalError(RunError):
    """uno-sim or the machine failed, as in the cache or the compiler. No strategy is to blame."""


class StrategyError(RunError):
    """A strategy failed to compile, raised, hung or chose illegally.

    `player` names it. Where it failed in a game, `block` and `rotation` say in which, and `number`
    counts the games of the match from 0. In an experiment, `game` is that game's number.
    """

    game: int | None = None

    def __init__(
        self,
        message: str,
        player: str = "",
        block: int | None = None,
        rotation: int = 0,
        number: int = 0,
    ) -> None:
        super().__init__(message)
        self.player, self.block, self.rotation, self.number = player, block, rotation, number


class HouseRuleError(StrategyError):
    """The same for a house rule, which `player` then names. No player is to blame."""


class UnsupportedRules(StrategyError, InputError):
    """A strategy cannot play this deck or these rules, though it may be sound under others."""
