"""Has the engine play a record, step by step and in plain Python.

Before each step the hands and the pile are filled with stand-ins that let it go as the record says.
The engine's questions are answered from the script, and each event is held against it. What the
events say of the hidden cards goes into the ledger, which has the last word.

A house rule may go by chance, or by cards that nobody saw. Where the record then does not fit, the
latest steps in which a rule took part are taken again, with other luck and other stand-ins.
"""

import copy
from collections.abc import Sequence
from random import Random
from typing import NamedTuple, cast

from uno_sim.advice.listening import is_a_decision
from uno_sim.advice.records.actions import Act, Action
from uno_sim.advice.records.choosing import Question
from uno_sim.advice.records.following import Follower, Progress
from uno_sim.advice.records.ledger import Claim, Conflict
from uno_sim.advice.records.record import Made, Record, Seating, without_number
from uno_sim.advice.records.script import Misfit, Script, where
from uno_sim.advice.records.sightings import Sightings
from uno_sim.advice.records.stand_ins import position_seen
from uno_sim.cards.deck import DECLINE_CODE
from uno_sim.engine.decisions import accept
from uno_sim.engine.enums import NOBODY, Step
from uno_sim.engine.state import Game
from uno_sim.errors import HouseRuleError
from uno_sim.jit.intrinsics import interpreted_entries
from uno_sim.players.simulator.house_rules import name_players
from uno_sim.players.simulator.schedule import Player
from uno_sim.position.context import Context
from uno_sim.position.raw import read_as
from uno_sim.position.stepper import Stepper

_TRIES = 600  # at one line
_STEPS_BACK = 6


class _Moment(NamedTuple):
    """Just before a step."""

    step: int
    game: Game
    context: Context
    progress: Progress


def reenact(name: str, seating: Seating, start: Game, actions: Sequence[Action]) -> Record:
    """`start` has the dealer and the totals.

    Raises:
        InputError: for the first line that cannot be true.
    """
    context = seating.context
    progress = Progress(Script(actions), Sightings(context, seating.seat))
    best = _best_attempt(seating, _Moment(Step.DEAL, start, context, progress))
    game, progress = best.game, best.progress
    try:
        cards = progress.seen.ledger.solve()
    except Conflict as conflict:
        raise conflict.claim.action.node.error(_in_words(seating, conflict)) from None
    if best.misfit and best.misfit.action:
        raise best.misfit.action.node.error(str(best.misfit))
    return Record(
        name=name,
        rules=context.rules,
        names=seating.names,
        seat=seating.seat,
        is_over=progress.has_ended or game.over,
        winner=game.winner if game.over else None,
        decisions=progress.decisions,
        entries=progress.entries(context, cards),
    )


def _best_attempt(seating: Seating, start: _Moment) -> "_Attempt":
    """One that fits the whole record, or else the one that came furthest."""
    best, luck, tries = _Attempt(seating, start, [], 0), Random(0), 0
    while best.misfit and best.forks and tries < _TRIES:
        back = min(int(luck.expovariate(0.7)), len(best.forks) - 1)
        *earlier, moment = best.forks[: len(best.forks) - back]
        attempt, tries = _Attempt(seating, moment, earlier, 1 + luck.getrandbits(62)), tries + 1
        if not attempt.misfit or attempt.lines_left < best.lines_left:
            best, tries = attempt, 0
    return best


def _in_words(seating: Seating, conflict: Conflict) -> str:
    def who(claim: Claim, first: bool) -> str:
        pile = "The pile" if first else "the pile"
        return pile if claim.seat is None else seating.who(claim.seat, first=first)

    claim, earlier = conflict.claim, conflict.earlier
    start = f"{who(claim, True)} cannot have {claim.detail or claim.deed}"
    if earlier:
        return f"{start}: {where(earlier.action)}, {who(earlier, False)} had {earlier.deed}."
    if conflict.lacks_cards:
        return f"{start}: by now, the deck's copies are known to be elsewhere."
    return f"{start}: the cards that have been seen rule that out."


class _Attempt:
    """Plays on from a moment for as long as the record fits, or to its end.

    `forks` are the latest moments from which a house rule might do otherwise.
    """

    def __init__(self, seating: Seating, start: _Moment, forks: list[_Moment], luck: int) -> None:
        self._seating, self._context = seating, seating.context
        self._stepper = Stepper(start.context, start.game)
        self.game, self.progress, self.forks = self._stepper.game, copy.copy(start.progress), forks
        self._script, batch = self.progress.script, self._stepper.batch
        self._follower = Follower(seating, batch, self.game, self.progress)
        self._follower.stand_ins.seed = luck
        for rule in range(len(self._context.house_rules) if luck else 0):
            self.game.rule_rngs[rule].state = luck + rule
        players = [Player(without_number(name), None) for name in seating.names]
        name_players(batch, players, self._context.rules.house_rules)
        batch.observer = id(self)
        interpreted_entries[id(self)] = self._follower.hear
        self.misfit: Misfit | None = None
        try:
            self._play(start.step)
        except Misfit as misfit:
            self.misfit = misfit
        finally:
            del interpreted_entries[id(self)]

    @property
    def lines_left(self) -> int:
        return len(self._script.left)

    def _play(self, step: int) -> None:
        follower, at_first = self._follower, self.lines_left
        try:
            while True:
                if self.lines_left < at_first - _STEPS_BACK:
                    follower.stand_ins.seed = 0
                step = self._take(Step.LAY if step == Step.LAY_NUMBER else step)
                if follower.is_asked:
                    step = self._answer()
        except Misfit as misfit:
            if misfit.action:
                raise
        follower.heed_before(move := self._script.move)
        if move:
            how = "it stopped unfinished"
            if self.game.winner != NOBODY:
                how = f"{self._seating.who(self.game.winner)} won it"
            raise Misfit(move, f"The game is over by now: {where(self._script.last)}, {how}.")

    def _take(self, step: int) -> int:
        """One step. If it puts a question, what it returns means nothing."""
        moment, log = self._moment(step), self.progress.log
        logged = len(log)
        self._follower.begin(step)
        try:
            following = self._engine_takes(step)
        except Misfit:
            if not self.progress.has_ended:
                del log[logged:]
            raise
        finally:
            if moment and self._follower.has_called_a_rule:
                self.forks = [*self.forks[1 - _STEPS_BACK :], moment]
        self._follower.finish()
        return following

    def _engine_takes(self, step: int) -> int:
        try:
            return cast(int, self._stepper.take(step))  # None only with its own observer
        except HouseRuleError as error:
            if isinstance(error.__cause__, Misfit):  # at an event that the rule brought about
                raise error.__cause__ from None
            raise

    def _moment(self, step: int) -> _Moment | None:
        if not self._context.house_rules:
            return None
        game, context = read_as(Game, self.game), self._remembering()
        return _Moment(step, game, context, copy.copy(self.progress))

    def _remembering(self) -> Context:
        return self._context.remembering(copy.deepcopy(self._stepper.context().memories))

    def _answer(self) -> int:
        """Returns the step that follows."""
        game, follower, seen = self.game, self._follower, self.progress.seen
        question = Question(self._seating, game, self._script, seen, follower.stand_ins)
        code, action = question.choice(follower.drew_a_stand_in)
        if game.asked == self._seating.seat and is_a_decision(game):
            self._keep_decision(code, action)
        if action and action.act == Act.CHALLENGE:
            follower.judge(action)
        elif action and not action.act.is_move:
            self._script.take(action)
            code = DECLINE_CODE if action.act == Act.TOO_LATE else code
        return int(self._stepper.call(accept, game.decision, 1 << code))

    def _keep_decision(self, code: int, action: Action | None) -> None:
        progress, at = self.progress, len(self.progress.log)
        self._follower.look_round(action)
        position = position_seen(self._remembering(), self.game, progress.seen, seed=at)
        line = (action or self._script.last).node.line
        progress.decisions.append(Made(position, code, line, at))
