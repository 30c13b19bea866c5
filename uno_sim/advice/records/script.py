"""The part of a record that has yet to be played."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from uno_sim.advice.records.actions import Act, Action


class Misfit(Exception):
    """The game cannot go on as the record says. With no action, the record has only run out."""

    def __init__(self, action: Action | None, reason: str = "") -> None:
        super().__init__(reason)
        self.action = action


def where(action: Action) -> str:
    """For a message about a later line."""
    node = action.node
    return f"on line {node.line}" if node.line else f"in {node.path}"


class Script:
    """Moves are taken in order. Whatever stands before the next move may be taken in any."""

    def __init__(self, actions: Sequence[Action]) -> None:
        self.left = list(actions)
        self.last = actions[0]  # the latest move, or what went with one

    def __copy__(self) -> "Script":
        other = Script([self.last])
        other.left = list(self.left)
        return other

    @property
    def move(self) -> Action | None:
        """The next one."""
        return next(self._moves(), None)

    @property
    def move_after(self) -> Action | None:
        return next(islice(self._moves(), 1, None), None)

    def _moves(self) -> Iterator[Action]:
        return (each for each in self.left if each.act.is_move)

    def find(self, seat: int | None, *acts: Act) -> Action | None:
        """The first of these before the next move, of that seat or, for None, of any."""
        for each in self.left:
            if each.act.is_move:
                break
            if each.act in acts and seat in (None, each.seat):
                return each
        return None

    def before(self, action: Action | None) -> list[Action]:
        return list(takewhile(lambda each: each is not action, self.left))

    def with_move(self, move: Action) -> list[Action]:
        """What stands between that move and the next."""
        rest = self.left[self.left.index(move) + 1 :]
        return list(takewhile(lambda each: not each.act.is_move, rest))

    def take(self, action: Action) -> None:
        self.left.remove(action)
        if not action.act.is_note:
            self.last = action
