"""Positions of UNO Flip: describing one, stepping through flips, and dealing to fit the backs."""

import itertools
import math
import pickle
from collections import Counter

import pytest
from click.testing import CliRunner
from position.games import true_hands, views_in
from position.test_hidden import check_clues, everything_in, play
from position.test_position import described

import uno_sim
from uno_sim import Card, InputError, Position
from uno_sim.cli import cli
from uno_sim.position.backs import discards_in
from uno_sim.position.reading import rules_in
from uno_sim.rules.options import Traits, read_rules

TABLES = [
    ({}, 2),
    ({}, 4),
    ({"decks": 2, "stacking": "same", "jump_in": "all", "doubles": True}, 3),
    ({"seven_zero": True, "draw": "until_playable", "cards": {"1": {"shuffle": True}}}, 3),
    ({"partners": True, "open_hands": "partner", "draw_four": "restricted"}, 4),
    ({"mercy": 14, "hand_size": 10, "play_on": True}, 10),
]


def flip(hands, top, **described):
    return Position(hands, top, **{"rules": "flip"} | described)


def names(cards):
    return ", ".join(map(repr, cards))


def views_at(number, eager=False, every=6, most=12):
    keys, seats = TABLES[number]
    rules = read_rules({"preset": "flip", "max_turns": 300, **keys})
    return itertools.islice(views_in(rules, [Traits()] * seats, number, eager, every), most)


def all_pairs(position):
    """The faces of every card in the game, wherever it is."""
    game, pairs = position._whole, position._context.pairs
    held = [game.flip.held[seat] for seat in range(position._context.seats)]
    found = [p for h in held for p in pairs for _ in range((h.pairs >> p & 1) + h.repeats[p])]
    found += [*game.pile[: game.pile_size], *(each.pair for each in discards_in(game))]
    return Counter(pairs[pair] for pair in found)


@pytest.mark.parametrize("number", range(len(TABLES)))
def test_dealt_cards_fit_all_that_the_seat_sees_and_owe_nothing_to_the_rest(number):
    differed = 0
    for view in views_at(number):
        position = Position.from_view(view, seed=1, assume=False)
        assert everything_in(position.view) == everything_in(view)
        assert all_pairs(position) == Counter(
            [*position._context.pairs.values()] * view.rules.decks
        )
        for seat in range(1, view.seats):
            hand = Counter(position.hands[view.chair(seat)])
            assert all(
                view.shown(seat, card) <= hand[card] for card in true_hands(view)[view.chair(seat)]
            )

        # A whole game that looks the same from this seat, with other cards behind what it sees.
        other = Position._of(position._context, position.resample(2, assume=False)._whole, 3)
        differed += other.backs[other.seat] != position.backs[position.seat]
        from_other = Position.from_view(other.view, seed=1, assume=False)
        assert bytes(from_other._game) == bytes(position._game)
        assert from_other == position
        endings = [each.roll_out("random", 5).points for each in (position, from_other)]
        assert (endings[0] == endings[1]).all()
    assert differed


@pytest.mark.parametrize("eager", [False, True])
def test_the_clues_never_rule_out_the_truth(eager):
    for number in range(len(TABLES)):
        for view in views_at(number, eager, every=2, most=150):
            check_clues(view)


def test_any_position_that_a_game_reaches_can_be_described():
    for view in (view for number in range(len(TABLES)) for view in views_at(number, most=25)):
        # A lone wild draw is taken to have been laid on a turn by the seat before.
        is_lone = view.top.colour == uno_sim.NO_COLOUR and view.owed <= view.top.draws
        if view.hand and (view.can_challenge or not is_lone or not view.can_draw):
            order = [(view.chair(0) + at * view._game.direction) % view.chairs for at in range(10)]
            seats = range(1, view.seats)
            backs = {order.index(view.chair(seat)): view.backs(seat) for seat in seats}
            known = {"backs": backs, "pile_back": next(iter(view.pile_back), None)}
            position = Position(**described(view), **known, rules=view._source.rules)
            assert position.choices == Position.from_view(view, 0).choices
            assert [position.view.backs(seat) for seat in seats] == list(backs.values())


def share(position, seeds, holds):
    return sum(holds(position.resample(seed)) for seed in range(seeds)) / seeds


def test_every_deal_that_fits_is_as_likely():
    """A pink 3 is behind a red 1 or a red +1, and a red 1 has a pink 3 or a purple 2 behind it.

    That leaves three ways for the two cards, of which one gives seat 1 the red 1.
    """
    position = flip(["R1", 1], "B5", backs={1: "pink 3"})
    found = share(position, 300, lambda dealt: dealt.hands[1] == [Card("red 1")])
    assert found == pytest.approx(1 / 3, abs=4 * math.sqrt(2 / 9 / 300))


def test_roll_outs_deal_by_the_backs_and_independently():
    """Seat 1 goes out at once with the red 5 that is behind one teal 5, and not with the other."""
    rules = {"preset": "flip", "max_turns": 2, "play_drawn": "never", "voluntary_draw": False}
    position = flip(["R2 B1", 1], "R3", backs={1: "teal 5"}, rules=rules)
    wins = position.roll_out("random", 20_000, choices=["R2"]).winner[0] == 1
    error = 4 * math.sqrt(1 / 4 / len(wins))
    assert wins.mean() == pytest.approx(1 / 2, abs=error)
    assert (wins[1:] == wins[:-1]).mean() == pytest.approx(1 / 2, abs=error)


def test_backs_that_were_not_given_are_dealt_anew():
    position = flip(["R1 W", 3], "R3", backs={1: "teal 5"})
    for start in (position, position.step("wild"), pickle.loads(pickle.dumps(position))):
        dealt = [start.resample(seed) for seed in range(12)]
        assert all(Card("teal 5") in each.backs[1] for each in dealt)
        assert len({card for each in dealt for card in each.backs[1]}) > 10
        assert len({repr(each.view.pile_back) for each in dealt}) > 5


def test_a_flip_turns_both_piles_and_every_hand_over():
    position = flip(
        ["red flip, blue 1", "Y2 G3"],
        "R3",
        discards="orange 9, green 7",
        pile="B2 Y7 G4",
        backs={1: "T1 P2"},
        pile_back="pink 6",
    )
    assert names(position.pile) == "blue 2, yellow 7, green 4"
    after = position.step("red flip")
    assert (after.view.dark, after.view.top, after.seat) == (True, Card("orange 9"), 1)
    assert [names(hand) for hand in after.hands] == ["purple skip everyone", "teal 1, purple 2"]
    assert names(after.backs[1]) == "yellow 2, green 3"
    assert (names(after.view.pile_back), after.pile[-1]) == ("green 4", Card("pink 6"))
    assert "orange 9 on top" in repr(after)
    assert "backs: yellow 2, green 3" in repr(after)
    assert pickle.loads(pickle.dumps(after)) == after == position.step("red flip")
    assert after != position.step("draw")
    # Seat 1 saw that card's back before the flip.
    assert all(after.resample(seed).hands[0] == after.hands[0] for seed in range(3))


def test_a_position_is_on_the_side_of_its_cards():
    assert not flip(["W", 2], "blue wild").view.dark
    for position in (
        flip(["W", 2], "teal wild"),
        flip(["W", 2], "W", colour="teal"),
        flip(["W K1", 2], "W", colour=1),
    ):
        assert position.view.dark
        assert "colour teal" in repr(position)
    assert flip(["W K1", 2], "T5").step("purple wild").view.colour == "purple"
    naming = flip(["W K1", 2], "T5").step("wild")
    assert naming.step("orange").view.colour == "orange"
    assert "pink, teal, orange, purple" in repr(naming)
    with pytest.raises(InputError, match="choose pink"):
        naming.step("red")
    with pytest.raises(InputError, match="blue is of the light side"):
        flip(["W K1", 2], "T5").step("blue wild")


@pytest.mark.parametrize(
    ("hands", "described", "cause"),
    [
        (["R1 T5", 2], {}, "hands: the teal 5 is of the dark side, not the light one"),
        (["R1", 2], {"backs": {1: "R5"}}, "backs: the red 5 is of the light side"),
        (["R1", 2], {"lacks": {1: "teal"}}, "lacks: 'teal' is not a colour"),
        (["R1", 2], {"backs": {0: "K3"}}, "seat 0 cannot see its own"),
        (["R1", 2], {"backs": {1: "K1 K2 K3"}}, "3 are given for seat 1, which has 2"),
        (["R1", 2], {"backs": {1: "K1 K1"}, "pile_back": "K1"}, "there are 3 of the pink 1"),
        (["R1", "B2"], {"backs": {1: "T5"}}, "teal 5 is on the back of the red 5 or the yellow 9"),
        (["R5 R5 Y9 Y9", 2], {"pile_back": "T5"}, "leaves no such card on the pile"),
        (["R1", 2], {"pile": "B2", "pile_back": "T5"}, "leaves no such card on the pile"),
        (["R1", 2], {"pile": "", "pile_back": "T5"}, "the pile is empty"),
        (["R5 R5 Y9 Y9", 2], {"discards": "T5"}, "discards: one that is named by its back"),
        (["R1", 2], {"backs": {1: "T5"}, "rules": "official"}, "backs only in Flip"),
    ],
)
def test_an_impossible_position_is_refused(hands, described, cause):
    with pytest.raises(InputError, match=cause):
        flip(hands, "R3", **described)


def test_a_wild_draw_colour_is_faced_challenged_and_gives_the_colour_away():
    facing = {"decision": "answer_draw", "colour_before": "pink"}
    position = flip(["K1", 2], "teal wild draw colour", pile="K2 O3 T4 P5", **facing)
    assert position.choices == [uno_sim.DRAW, uno_sim.CHALLENGE]
    taken = play(position, "draw")
    assert names(taken.hands[0]) == "pink 1, pink 2, orange 3, teal 4"
    for dealt in map(position.resample, range(10)):
        bluffed = any(card.colour == "pink" for card in dealt.hands[1])
        assert (len(dealt.step("challenge").hands[0]) == 1) == bluffed
        hand = play(dealt, "draw").resample(0).hands[0]
        assert sum(card.colour == "teal" for card in hand) in (1, 2)
    advice = uno_sim.advise(flip(["K1", 2], "teal wild draw colour", **facing), games=300)
    assert set(advice.moves.move) == {"draw until teal", "challenge"}
    assert advice.break_even is not None


def test_the_cards_of_a_stack_are_guessed_to_fit_the_backs():
    """The backs of seat 1 leave it the other teal +5, so another must lie under the top one."""
    rules = {"preset": "flip", "stacking": "same"}
    for seed in range(12):
        position = flip(["K1 K+5 K+5 O+5 O+5 P+5", "P2"], "T+5", owed=10, rules=rules, seed=seed)
        assert sum(position.resample(seed).view.discarded(Card(c + "+5")) for c in "TP") == 2
    for seed in range(12):
        position = flip(
            ["K1 K+5 K+5 O+5 O+5 P+5 Tskipall Tskipall", 1],
            "T+5",
            owed=10,
            backs={1: "G2"},
            rules=rules,
            seed=seed,
        )
        assert position.resample(seed).hands[1] == [Card("teal +5")]


def test_advice_goes_by_the_backs():
    """With a wild behind its last card, seat 1 goes out after a flip."""

    def flipping(back):
        advice = uno_sim.advise(flip(["red flip, R5, W", 1], "R3", backs={1: back}), games=400)
        assert f"Backs of seat 1: {back}." in repr(advice)
        assert "lay wild, name blue" in set(advice.moves.move)
        return advice.moves.set_index("move").win_rate["lay red flip"]

    assert flipping("wild") == 0 < flipping("teal 1")


def test_the_command_takes_backs():
    typed = "advise --set preset=flip --hand T5,W --top K5 --others 2,1 --games 50"
    backs = "--backs 1=R5 --backs 1=W --pile-back G7"
    shown = CliRunner().invoke(cli, f"{typed} {backs}".split(), catch_exceptions=False).stdout
    for text in ("dark side", "Backs of seat 1: red 5, wild.", "card: green 7", "name teal"):
        assert text in shown
    assert "Backs of seat 2" not in shown


class BarsEveryThirdTurn(uno_sim.HouseRule):
    def allows(self, table, card):
        return table.turns % 3 != 1


@pytest.mark.filterwarnings("ignore:What the house rule")
@pytest.mark.parametrize("preset", ["baratov", "flip"])
def test_a_seat_may_hold_a_colour_that_a_house_rule_made_it_draw_on(preset):
    keys = {"preset": preset, "voluntary_draw": False, "max_turns": 90}
    rules, misled = rules_in(keys | {"house_rules": [BarsEveryThirdTurn]}), 0
    for view in views_in(rules, [Traits()] * 2, 0, eager=True, every=3):
        held = Counter(card.colour for card in true_hands(view)[view.chair(1)])
        misled += any(held[colour] > view.could_hold(1, colour) for colour in range(4))
        assert len(Position.from_view(view).hands[view.chair(1)]) == held.total()
    assert misled


def test_search_plays_flip():
    search = {"strategy": "search", "params": {"budget": 20}}
    games = uno_sim.simulate([search, "random"], seats=2, rules="flip", games=4, seed=1).games
    assert (games.winner >= 0).all()
    assert games.flips.sum() > 0
