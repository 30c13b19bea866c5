"""What the figures of random play cannot show of UNO Flip: the piles' order, and who sees what."""

from collections import Counter
from random import Random

import pytest
from engine.tables import play_out, random_table, schedule
from engine.test_hidden_cards import all_that_it_says

import uno_sim
from uno_sim import ALL_CARDS, ATTACKS, COLOURS, NUMBERS, WILDS, Card, Cards, HouseRule, View
from uno_sim.cards.card import choices_of
from uno_sim.cards.card_names import read_card, short_name
from uno_sim.cards.deck import in_play
from uno_sim.cards.editions import NO_COLOUR
from uno_sim.cards.pairing import pairs_of
from uno_sim.engine.enums import ANY_CARD, Decision
from uno_sim.engine.pairs import add_pair, back_of, front_of, pairs_in, remove_pair
from uno_sim.engine.piles import add_to_hand, remove_from_hand
from uno_sim.engine.state import Game
from uno_sim.errors import InputError, RulesError, UnsupportedRules
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import Simulator
from uno_sim.rules.options import read_rules

FLIP = read_rules("flip")
FACES = pairs_of(FLIP.deck)


def at_each_decision(look, rules=FLIP, seats=3, games=10, seed=1):
    """Plays games one by one. `look(book, game)` may return the choices to make."""
    keep = ["knowledge", "shown", "history"]
    plan = schedule([0] * seats, games, seed)
    simulator = Simulator(rules, [Player("", None)], plan, keep=keep, width=1)
    book = simulator.slots.book
    with in_play(rules.deck):
        play_out(simulator, lambda game: look(book, game) or game.legal & ANY_CARD or game.legal)


def discards_of(game):
    return [each.pair for each in game.flip.discards[: game.flip.discard_count]]


def held_by(game, seat):
    held = pairs_in(game, game.seats[seat].hand)
    return [p for p in FACES if held.pairs >> p & 1 for _ in range(1 + held.repeats[p])]


def test_a_flip_turns_over_both_piles_and_every_hand():
    before, compared = [], []

    def look(book, game):
        view = View(book, game)
        if before and (old := before.pop()).counters.cards_played + 1 == game.counters.cards_played:
            flip, *under = discards_of(game)
            assert (game.side, view.top) == (1 - old.side, FACES[under[-1]][game.side])
            assert view._card(FACES[flip][old.side]).flips
            assert under == discards_of(old)[::-1]
            if game.pile_size == old.pile_size:  # and nobody has drawn since
                assert game.pile[: game.pile_size] == old.pile[: old.pile_size][::-1]
                for seat in range(1, view.seats):
                    if view.chair(seat) != old.asked:
                        was = old.seats[view.chair(seat)].hand.counts
                        assert Counter(map(int, view.backs(seat))) == +Counter(dict(enumerate(was)))
                        assert view.shown(seat, ALL_CARDS) == view.hand_sizes[seat]
                compared.append(view.dark)
        flips = Cards([card for card in view.playable if card.flips])
        if flips and view.hand_sizes[0] > 1:
            before.append(Game.from_buffer_copy(game))
            return flips.bits
        return None

    at_each_decision(look)
    assert min(compared.count(False), compared.count(True)) >= 3


def test_the_copy_that_is_laid_is_picked_uniformly():
    chosen, lower = [], []

    def look(book, game):
        if chosen and game.counters.cards_played == (last := chosen.pop())[0] + 1:
            lower.append(discards_of(game)[-1] == last[1])
        held = sorted(held_by(game, game.asked))
        for pair in held if game.decision == Decision.LAY and len(held) > 2 else ():
            front = front_of(book, game, pair)
            alike = [each for each in held if FACES[each][game.side] == front]
            if len(alike) == 2 and game.legal >> front & 1 and not book.deck.flips[front]:
                chosen.append((game.counters.cards_played, alike[0]))
                return 1 << front
        return None

    at_each_decision(look, read_rules({"preset": "flip", "hand_size": 30, "max_turns": 20}), 2, 40)
    assert len(lower) > 300
    assert abs(sum(lower) - len(lower) / 2) < 2 * len(lower) ** 0.5  # 4 standard errors


def with_hidden_faces_changed(book, game, rng):
    """A copy in which cards have changed places with ones from the pile that the seat would
    take for them, and the pile under its top card is shuffled."""
    game, view = Game.from_buffer_copy(game), View(book, game)
    pile = game.pile[: game.pile_size]
    under = pile[:-1]

    def exchanged(pair, seen_side):
        alike = [at for at, p in enumerate(under) if FACES[p][seen_side] == FACES[pair][seen_side]]
        if alike:
            at = rng.choice(alike)
            under[at], pair = pair, under[at]
        return pair

    for seat in range(view.seats):
        hand = game.seats[view.chair(seat)].hand
        for old in () if seat and view.is_open(seat) else held_by(game, view.chair(seat)):
            new = exchanged(old, 1 - game.side if seat else game.side)
            remove_pair(pairs_in(game, hand), old)
            remove_from_hand(hand, front_of(book, game, old))
            add_pair(pairs_in(game, hand), new)
            add_to_hand(hand, front_of(book, game, new))
    for each in game.flip.discards[: game.flip.discard_count]:
        if each.unseen_by >> game.asked & 1:
            game.discards[front_of(book, game, each.pair)] -= 1
            each.pair = exchanged(each.pair, each.laid_on)
            game.discards[front_of(book, game, each.pair)] += 1
    top = [exchanged(pair, 1 - game.side) for pair in pile[-1:]]
    rng.shuffle(under)
    game.pile[: game.pile_size] = under + top
    return game


def compare_views(rules, seats, seed):
    rng, sides = Random(seed), set()

    def look(book, game):
        if rng.random() < 0.1:
            faces = (FACES[pair][game.side] for pair in discards_of(game)[-8:])
            cards = [*map(choices_of(rules.deck).get, faces), WILDS, NUMBERS]
            moved = with_hidden_faces_changed(book, game, rng)
            before = all_that_it_says(book, Game.from_buffer_copy(game), cards)
            assert all_that_it_says(book, moved, cards) == before
            sides.add(before["dark"])

    at_each_decision(look, rules, seats, games=1, seed=seed)
    return sides


def test_what_a_seat_cannot_see_never_changes_its_view():
    rng, sides = Random(0), set()
    for seed in range(5):
        rules, seated = random_table(rng, "flip", handicaps=False, max_turns=50)
        sides |= compare_views(rules, len(seated), seed) | compare_views(FLIP, 2, seed)
    assert sides == {"False", "True"}


@pytest.mark.parametrize(
    ("member", "peeking"), [("_sees_backs", lambda *_: True), ("_doubtful", lambda *_: 0)]
)
def test_a_view_that_showed_its_own_backs_would_be_caught(monkeypatch, member, peeking):
    monkeypatch.setattr(View, member, peeking)
    with pytest.raises(AssertionError, match=r"backs|discard|unseen|text|to_"):
        for seed in range(10):
            compare_views(FLIP, 2, seed)


def test_what_the_view_infers_is_true_on_each_side():
    def look(book, game):
        view = View(book, game)
        assert view.copies(ALL_CARDS) == view.deck_size == 112
        assert [view.copies(each) for each in (NUMBERS, WILDS, ATTACKS)] == [72, 8, 20]
        assert view.unseen(ALL_CARDS) == view.pile_size + sum(view.hand_sizes[1:])
        assert view.discarded(ALL_CARDS) == game.flip.discard_count
        assert all(view.copies(card) for card in view.matching)
        assert list(view.pile_back) == [back_of(book, game, p) for p in pile_top(game)]
        data = view.to_dict()
        assert list(data["seats"][0]["drew_on"])[1] == ("teal" if view.dark else "yellow")
        for seat, entry in enumerate(data["seats"]):
            fronts = [view._card(FACES[p][game.side]) for p in held_by(game, view.chair(seat))]
            assert Counter(entry["shown"]) <= Counter(map(repr, fronts))
            assert list(view.backs(seat)) == sorted(view.backs(seat))
            has_just_drawn = seat == 0 and game.decision == Decision.LAY_DRAWN
            for colour in () if has_just_drawn else (*COLOURS, NO_COLOUR):
                assert view.could_hold(seat, colour) >= sum(c.colour == colour for c in fronts)
            laid = [e.card for e in view.history if e.seat == seat and e.event <= 1]
            on_this_side = [card for card in laid if view.copies(card) and card.colour == 0]
            assert view.laid(seat, 0) == len(on_this_side)

    def pile_top(game):
        return game.pile[: game.pile_size][-1:]

    at_each_decision(look, read_rules({"preset": "flip", "max_turns": 50}), games=4)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_house_rule_is_told_of_the_flip_and_not_of_the_card_that_came_up(compiled):
    class FlipAgain(HouseRule):
        def after_lay(self, table, card):
            if card.flips:
                table.again()

    FlipAgain.compiled = compiled
    rules = {"preset": "flip", "last_card_effect": False, "house_rules": [FlipAgain]}
    simulator = Simulator(read_rules(rules), [Player("", None)], schedule([0] * 3, 20))
    games = play_out(simulator, lambda game: game.legal & ANY_CARD or game.legal)
    assert sum(games.rule_acts.values()) == games.figures["flips"].sum() > 0


def test_every_face_is_read_as_it_is_written():
    for code in {code for faces in FACES.values() for code in faces}:
        kind = FLIP.deck.kinds[code]
        assert read_card(short_name(kind), FLIP.deck).code == code
        assert repr(Card(kind.name)) == kind.name
    assert repr(Cards("Teal five, pink draw 5, W+2")) == "{wild draw two, teal 5, pink +5}"
    assert Card("teal 5") != Card("yellow 5")
    with pytest.raises(InputError, match="is not a card"):
        Card("red +5")


def test_a_name_on_both_sides_changes_both():
    cards = {"Reverse": {"points": 3}, "wild_draw_color": {"points": 9}}
    with in_play(read_rules({"preset": "flip", "cards": cards}).deck):
        names = "red reverse", "teal reverse", "wild draw colour", "wild", "teal skip everyone"
        assert [Card(name).points for name in names] == [3, 3, 9, 40, 30]


@pytest.mark.parametrize(
    ("cards", "says"),
    [
        ({"flip": {"copies": 3}}, "takes only points, targeted, not copies"),
        ({"draw_two": {"points": 3}}, "Flip has no such rank"),
        ({"mine": {"copies": 1}}, "Flip has no such rank"),
        ({"5": {"swap": True, "pass": True}}, "at most one of"),
    ],
)
def test_the_pairing_cannot_be_changed(cards, says):
    with pytest.raises(RulesError, match=says):
        read_rules({"preset": "flip", "cards": cards})


def test_its_ranks_names_are_free_in_other_editions():
    own = {"flip": {"copies": 1}, "wild_draw_two": {"copies": 2, "wild": True, "draw": 2}}
    deck = read_rules({"cards": own}).deck
    assert not deck.bits_where(lambda card: card.flip or card.sides)
    assert deck.bits_where(lambda card: card.must_be_honest).bit_count() == 1


def test_only_a_run_with_flip_counts_flips():
    table = {"seats": 2, "games": 100, "jobs": 1}
    assert uno_sim.simulate(["random"], rules="flip", **table).games["flips"].sum() > 100
    assert "flips" not in uno_sim.simulate(["random"], rules="official", **table).games


def test_learned_refuses_it_by_name():
    with pytest.raises(UnsupportedRules, match="knows nothing of Flip"):
        uno_sim.simulate(["learned"], rules="flip", seats=2, games=1, jobs=1)
