"""A player that follows some habits, as a subclass of that player.

At each decision the player is asked first, so its memory and its luck go on as they would. Each
habit in turn then narrows the legal choices, unless that would leave none, so an earlier habit
outranks a later one. The player's own answer stands if it is still among them. If not, the
player's scores pick from what is left.

The class holds every habit that may be followed, and an instance only the numbers of those that
are. So one piece of machine code serves a whole search.
"""

from collections.abc import Callable, Sequence
from typing import Any

from uno_sim import CHALLENGE, COLOURS, DRAW, Card, Strategy, View
from uno_sim.engine.enums import Decision
from uno_sim.players.api.answers import deciding_method
from uno_sim.players.simulator.compiled import with_numbers
from uno_sim.strategies._habits.habit import Habit

MOST_FOLLOWED = 5
PARAMETER = "habits_followed"  # their places in the class's list, as in "0 3"
_YES_OR_NO = ("lay_drawn", "double", "jump_in")
_SCORES = ("score_colour", "score_roulette", "score_swap")
METHODS = ("lay", "answer_draw", *_YES_OR_NO, *_SCORES)

Method = Callable[..., Any]


def coached(player: type[Strategy], habits: Sequence[Habit]) -> type[Strategy]:
    """The player's class with these habits, of which it follows the first five by default."""
    said = {name: [_opinion(each, name) for each in habits] for name in METHODS}
    used = {name for each in habits for name in methods_of(each)}

    def prepare(self: Any) -> None:
        player.prepare(self)
        self._followed = _padded(map(int, getattr(self, PARAMETER).split()))

    body = {
        "__module__": "coached",  # so that it is compiled as users' code is, which it may hold
        "__doc__": "Follows the tips of `coach`.",
        "__annotations__": {PARAMETER: str},
        PARAMETER: as_parameter(range(len(habits))[:MOST_FOLLOWED]),
        "_habits": tuple((type(each), vars(each)) for each in habits),  # for its fingerprint
        "compiled": None if player.compiled is not False else False,
        "prepare": prepare,
    }
    if "lay" in used:
        body["lay"] = _laying(player.lay, said["lay"])
    if "answer_draw" in used:
        body["answer_draw"] = _answering(player.answer_draw, said["answer_draw"])
    for name in used.intersection(_YES_OR_NO):
        body[name] = _agreeing(getattr(player, name), said[name])
    if "score_swap" in used:
        body["swap"] = _swapping(player.swap, player.score_swap, said["score_swap"])
    if used & {"score_colour", "score_roulette"}:  # a roulette's would fall back on `name_colour`
        body["name_colour"] = _naming(player.name_colour, player.score_colour, said["score_colour"])
        roulette = player.name_roulette, player.score_roulette
        if "roulette" not in (deciding_method(player, Decision.NAME_ROULETTE) or ""):
            roulette = player.name_colour, player.score_colour
        body["name_roulette"] = _naming(*roulette, said["score_roulette"])
    return type(f"Coached{player.__name__}", (player,), body)


def switched(strategy: Strategy, places: Sequence[int]) -> Strategy:
    """A copy of a `coached` player that follows other habits, with the same machine code."""
    return with_numbers(strategy, _followed=_padded(places))


def as_parameter(places: Any) -> str:
    return " ".join(map(str, places))


def methods_of(habit: Habit) -> list[str]:
    return [name for name in METHODS if getattr(type(habit), name) is not getattr(Habit, name)]


def _padded(places: Any) -> tuple[int, ...]:
    return (*sorted(places), *[-1] * MOST_FOLLOWED)[:MOST_FOLLOWED]


def _no_opinion(view: View, asked: Any) -> None:
    return None


def _no_preference(view: View, asked: int) -> float:
    return 0.0


def _opinion(habit: Habit, name: str) -> Method:
    """As a plain function, since a bound method does not compile."""
    if name not in methods_of(habit):
        return _no_preference if name in _SCORES else _no_opinion
    method = getattr(type(habit), name)
    return lambda view, asked: method(habit, view, asked)


def _laying(own: Method, habits: list[Method]) -> Method:
    def lay(self: Any, view: View) -> Any:
        if view.owed:  # the player's own `answer_draw` asks, and this is no turn
            return own(self, view)
        return _revised(self, view, own(self, view), habits)

    return lay


def _answering(own: Method, habits: list[Method]) -> Method:
    def answer_draw(self: Any, view: View) -> Any:
        return _revised(self, view, own(self, view), habits)

    return answer_draw


def _revised(self: Any, view: View, own: Any, habits: list[Method]) -> Any:
    legal = view.playable
    if view.can_draw:
        legal |= DRAW
    if view.can_challenge:
        legal |= CHALLENGE
    left = legal
    for place in self._followed:
        if place >= 0 and len(left) > 1:
            allowed = habits[place](view, left & view.playable)
            if allowed is not None:
                left = (left & allowed) or left
    if left == legal:
        return own
    return (left & own) or self.best_scored(view, left & view.playable) or left


def _agreeing(own: Method, habits: list[Method]) -> Method:
    def agrees(self: Any, view: View, card: Card) -> Any:
        answer = own(self, view, card)
        for place in self._followed:
            opinion = habits[place](view, card) if place >= 0 else None
            if opinion is not None:
                return opinion
        return answer

    return agrees


def _naming(own: Method, own_score: Method, habits: list[Method]) -> Method:
    def name(self: Any, view: View) -> int:
        named = view._colour_chosen(own(self, view))
        return _picked(self, view, named, list(COLOURS), own_score, habits)

    return name


def _swapping(own: Method, own_score: Method, habits: list[Method]) -> Method:
    def swap(self: Any, view: View) -> int:
        named = view._seat_chosen(own(self, view))
        return _picked(self, view, named, list(range(1, view.seats)), own_score, habits)

    return swap


def _picked(
    self: Any, view: View, own: int, legal: list[int], own_score: Method, habits: list[Method]
) -> int:
    """A colour or a seat. If the player's own is not legal, the engine is left to say so."""
    left = legal
    for place in self._followed:
        if place >= 0:
            left = _best(left, [float(habits[place](view, each)) for each in left])
    if own in left or own not in legal:
        return own
    return _best(left, [float(own_score(self, view, each)) for each in left])[0]


def _best(choices: list[int], scores: list[float]) -> list[int]:
    highest = max(scores)
    return [choices[place] for place in range(len(choices)) if scores[place] == highest]
