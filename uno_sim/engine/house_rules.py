"""Calls the house rules that users write. `steps/actions.py` has what they can do in turn."""

from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import NO_DECISION, Hook
from uno_sim.engine.seats import is_in_game
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import address_of, call, lowest_bit, never_inline


def allowed_by_house_rules(batch: Batch, game: Game, decision: int, seat: int, cards: int) -> int:
    """Each rule sees the seat asked to choose among the cards that the rules before it left."""
    asked_before = game.decision, game.asked, game.legal
    game.decision, game.asked, game.legal = decision, seat, cards
    rules = batch.rules_with_allows
    while rules and game.legal:
        _call(batch, game, lowest_bit(rules), Hook.ALLOWS)
        rules &= rules - 1
    allowed = game.legal
    game.decision, game.asked, game.legal = asked_before
    return allowed


def widened_by_house_rules(
    batch: Batch, game: Game, decision: int, seat: int, fitting: int, others: int
) -> int:
    """The fitting cards, with those of the others that any rule makes playable."""
    never_inline()
    asked_before = game.decision, game.asked, game.legal
    game.decision, game.asked, game.legal = decision, seat, fitting
    rules = batch.rules_with_also_playable
    while rules and others & ~game.legal:
        batch.run.offered = others & ~game.legal
        _call(batch, game, lowest_bit(rules), Hook.ALSO_PLAYABLE)
        rules &= rules - 1
    widened = game.legal
    game.decision, game.asked, game.legal = asked_before
    return widened


def cards_by_house_rules(batch: Batch, game: Game, seat: int, cards: int) -> int:
    """How many the seat takes in place of so many. Each rule is given the answer of the last."""
    never_inline()
    asked_before = game.decision, game.asked, game.legal
    game.decision, game.asked, game.legal = NO_DECISION, seat, 0
    rules, batch.run.to_take = batch.rules_with_cards_to_take, cards
    while rules and batch.run.to_take:
        _call(batch, game, lowest_bit(rules), Hook.CARDS_TO_TAKE)
        rules &= rules - 1
    game.decision, game.asked, game.legal = asked_before
    return batch.run.to_take


def let_house_rules_act(batch: Batch, game: Game, hook: int) -> None:
    """For the seat to move, which after a card may have left by going out."""
    game.decision, game.asked, game.legal = NO_DECISION, game.mover, 0
    is_after = hook == Hook.AFTER_LAY
    rules = batch.rules_with_after_lay if is_after else batch.rules_with_before_turn
    while rules and not game.over and (is_after or is_in_game(batch.book, game, game.mover)):
        game.kept_in_view = game.in_game
        _call(batch, game, lowest_bit(rules), hook)
        game.kept_in_view = 0
        rules &= rules - 1


def _call(batch: Batch, game: Game, rule: int, hook: int) -> None:
    run, entry = batch.run, batch.house_rules[rule].entry_for[hook]
    if not run.failed_game:
        run.house_rule, run.answering = rule + 1, address_of(game)
        run.rule_calls += 1
        if call(entry, address_of(batch), address_of(game)):
            run.failed_game, run.raised = address_of(game), True
        else:
            run.house_rule = 0
        run.answering = 0
