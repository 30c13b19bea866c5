"""What house rules do to games: each hook and action, plain and compiled."""

import math
import random
from collections import Counter
from importlib.resources import files
from itertools import pairwise

import numpy as np
import pytest

import uno_sim
from uno_sim import ATTACKS, NUMBERS, WILDS, HouseRule, memory
from uno_sim.engine.enums import LAYING, Event
from uno_sim.engine.pairs import front_of
from uno_sim.errors import RulesError
from uno_sim.experiment.config.entries import with_house_rules
from uno_sim.players.simulator.play import finish
from uno_sim.players.simulator.recorders.log import EventLog
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.players.simulator.simulator import Simulator
from uno_sim.rules.options import OPTIONS, Traits, check_table, read_rules
from uno_sim.workers.loading.find import instance_of

SHIPPED = files("uno_sim.shipped_experiments") / "house_rules"
RANDOM = instance_of("random")


class FinishOnNumber(HouseRule):
    def allows(self, table, card):
        laid = table.held(card.colour) if card.sheds else 1
        return card in NUMBERS or table.hand_sizes[0] > laid


class HiddenHand(HouseRule):
    compiled = True
    chance: float = 0.05

    def before_turn(self, table):
        if table.random() < self.chance:
            table.draw(0, 4)


class Chaos(HouseRule):
    """Does all that a rule can, at random."""

    calls: int = memory(0)

    def allows(self, table, card):
        return table.random() < 0.9

    def also_playable(self, table, card):
        return table.random() < 0.1 and card not in table.playable

    def cards_to_take(self, table, cards):
        return cards if table.random() < 0.7 else table.below(3) * 2.0

    def before_turn(self, table):
        self.calls += 1
        for _ in range(self.calls % 3):
            self.act(table, table.below(12))

    def after_lay(self, table, card):
        for _ in range(2):
            self.act(table, table.below(12))
        if table.random() < 0.2:
            table.skip(table.below(2 * table.seats))
        if table.random() < 0.1:
            table.again()

    def act(self, table, deed):
        if deed == 0:
            table.draw(table.below(table.seats), 500 if table.random() < 0.03 else table.below(3))
        elif deed == 1:
            table.swap_hands(table.below(table.seats), -table.below(table.seats))
        elif deed == 2:
            table.reverse()
        elif deed == 3:
            table.give(table.below(table.seats), table.target)
        elif deed == 4:
            table.give(1, -1, table.top if self.calls % 2 else WILDS)
        elif deed == 5:
            table.give(0, 1, card=max(table.hand, key=lambda card: card.points, default=None))


class Audit(HouseRule):
    """Finds every card of the deck in just one place."""

    def before_turn(self, table):
        game, book = table._game, table._book
        found = np.array(game.discards[:], int)
        pile = [front_of(book, game, pair) for pair in game.pile[: game.pile_size]]
        found += np.bincount(np.array(pile, int), minlength=len(found))
        for chair in range(table.chairs):
            hand = game.seats[chair].hand
            found += hand.counts[:]
            assert hand.size == sum(hand.counts[:])
            assert (hand.size == 0) == table.has_left(chair)
        fronts, copies = table._fronts(-1), enumerate(book.deck.copies)
        assert found.tolist() == [count * (fronts >> code & 1) for code, count in copies]

    def after_lay(self, table, card):
        self.before_turn(table)


def play(keys, *house_rules, seats=3, games=20, traits=None, compiled=None, **options):
    how = {} if compiled is None else {"compiled": compiled}
    listed = [{"rule": each, **how} for each in house_rules]
    rules = with_house_rules(read_rules({**keys, "house_rules": listed}))
    plan = Schedule(5, np.arange(games), np.zeros(games, int), np.zeros((games, seats), np.int16))
    return finish(Simulator(rules, [Player("random", RANDOM, traits or Traits())], plan, **options))


def rows(games):
    return np.vstack([games.winner, games.points, *games.figures.values()]).tolist()


def events(keys, *house_rules, **options):
    """Each game's events that a seat would see, and those of house rules."""
    played = play(keys, *house_rules, recorder=(log := EventLog(2**18)), **options)
    entries = log.entries()
    shown = entries[~np.isin(entries["event"], [Event.RECEIVED, Event.CHOSE])]
    return [shown[shown["episode"] == episode] for episode in played.episode]


def random_table(seed):
    rng = random.Random(seed)
    while True:
        keys = {key: rng.choice(each.samples) for key, each in OPTIONS.items() if each.samples}
        keys, seats = keys | {"max_turns": 60}, rng.randint(2, 6)
        if seed % 2:
            keys["cards"] = {rank: {"targeted": True} for rank in ("wild", "reverse", "3")}
        try:
            check_table(read_rules(keys), seats)
        except RulesError:
            continue
        return keys, seats


@pytest.mark.parametrize("preset", ["baratov", "official", "no_mercy"])
def test_finish_on_as_a_house_rule_plays_the_very_games_of_the_option(preset):
    keys, table = {"preset": preset, "hand_size": 3, "sets": preset == "official"}, {"games": 150}
    built_in = rows(play(keys | {"finish_on": "number"}, **table))
    assert rows(play(keys, FinishOnNumber, **table)) == built_in
    assert rows(play(keys, **table)) != built_in


def test_a_slip_as_a_house_rule_gives_the_figures_of_the_option():
    table = {"games": 40_000, "seats": 4}
    built_in = play({}, traits=Traits(slips={"hidden_hand": 0.05}), **table).figures
    own, without = play({}, HiddenHand, **table).figures, play({}, **table).figures

    def errors_apart(first, second):
        gaps = first.astype(float) - second
        return abs(gaps.mean()) / (gaps.std() / math.sqrt(len(gaps)))

    for name in ("turns", "cards_drawn", "cards_played", "stacks", "jump_ins"):
        assert errors_apart(own[name], built_in[name]) < 4
        assert errors_apart(own[name], without[name]) > 20


@pytest.mark.parametrize("seed", range(40))
def test_cards_are_conserved_and_compiled_plays_as_plain_does(seed):
    keys, seats = random_table(seed)
    table = {"seats": seats, "games": 4, "traits": Traits(reflex=0.7, forget_uno=0.3)}
    plain = play(keys, Chaos, Audit, **table)
    assert rows(play(keys, Chaos, compiled=True, **table)) == rows(plain)


@pytest.mark.parametrize("keys", [{}, {"draw": "until_playable"}, {"preset": "no_mercy"}])
def test_one_that_bars_everything_gives_games_that_end(keys):
    class Never(HouseRule):
        def allows(self, table, card):
            return False

    games = play(keys | {"max_turns": 200}, Never, Audit, games=2)
    assert not games.figures["cards_played"].any()
    knocks_out = "preset" in keys
    assert (games.winner >= 0).tolist() == [knocks_out] * 2


def test_allows_is_asked_on_every_route():
    class NoRed(HouseRule):
        def allows(self, table, card):
            asked[table._game.decision] += 1
            assert card in table.playable
            assert table.count(card)
            return card.colour != uno_sim.RED

    asked = Counter()
    keys = {"jump_in": "all", "stacking": "any", "deflect": "any", "decks": 2, "max_turns": 60}
    seen = np.concatenate([*events(keys, NoRed), *events(keys | {"sets": True}, NoRed)])
    laid = seen[np.isin(seen["event"], list(LAYING.values()))]
    assert asked.keys() == LAYING.keys()
    assert {uno_sim.Card(int(card)).colour for card in laid["value"]} == {1, 2, 3, 4}


def test_after_lay_comes_once_for_a_set_and_not_for_the_last_card():
    class Count(HouseRule):
        def after_lay(self, table, card):
            calls.append(card)
            assert card == table.top
            assert table.colour != uno_sim.NO_COLOUR

    calls = []
    seen = events({"sets": True}, Count)
    first = [Event.LAID, Event.LAID_DRAWN, Event.STACKED, Event.JUMPED_IN]
    assert len(calls) == sum(np.isin(game["event"], first).sum() - 1 for game in seen)
    assert any((game["event"] == Event.ADDED_TO_SET).any() for game in seen)


@pytest.mark.parametrize(
    ("deed", "places"),
    [
        (lambda table: None, 1),
        (lambda table: table.skip(2), 3),
        (lambda table: table.again(), 0),
        (lambda table: table.reverse(), -1),
        (lambda table: table.draw(1, 2), 1),
    ],
)
def test_each_action_decides_who_moves_next(deed, places):
    class Acts(HouseRule):
        def after_lay(self, table, card):
            if card in NUMBERS:
                deed(table)

    checked = 0
    for game in events({"jump_in": "none", "doubles": False, "max_turns": 40}, Acts, seats=5):
        moves = game[np.isin(game["event"], [Event.LAID, Event.LAID_DRAWN, Event.ASKED])]
        for laid, then in pairwise(moves):
            if laid["event"] != Event.ASKED and uno_sim.Card(int(laid["value"])) in NUMBERS:
                assert then["seat"] == (laid["seat"] + places * laid["direction"]) % 5
                checked += 1
    assert checked > 100


def test_an_action_shows_in_the_view_at_once():
    class Looks(HouseRule):
        def before_turn(self, table):
            mine, second, third = table.hand_sizes
            table.draw(-1, 2)
            assert table.hand_sizes == (mine, second, third + 2)
            table.swap_hands(0, 1)
            assert table.hand_sizes == (second, mine, third + 2)
            table.reverse()
            assert table.hand_sizes == (second, third + 2, mine)

    assert play({"max_turns": 5}, Looks).figures["cards_drawn"].min() >= 2


def test_rules_run_in_order_each_with_its_own_memory_and_luck():
    class Notes(HouseRule):
        label: str = ""
        turns: int = memory(0)

        def before_turn(self, table):
            self.turns += 1
            notes.append((self.label, self.turns, table.random()))

    notes, keys = [], {"max_turns": 3, "stacking": "none"}
    games = play(keys, Notes(label="a"), Notes(label="b"), games=2, width=1)
    assert [note[:2] for note in notes] == [(n, turn) for turn in (1, 2, 3) for n in "ab"] * 2
    assert len({note[2] for note in notes}) == len(notes)
    assert rows(games) == rows(play(keys, games=2))  # they took none of the game's own luck


def test_the_shipped_rules_play_the_same_plain_and_compiled():
    shipped = sorted(str(each) for each in SHIPPED.iterdir() if each.name[0] != "_")
    assert len(shipped) == 9
    for table in ({}, {"play_on": True, "mercy": 12}):
        keys = table | {"cards": {"wild": {"targeted": True}}}
        assert rows(play(keys, *shipped, compiled=True)) == rows(
            play(keys, *shipped, compiled=False)
        )


@pytest.mark.parametrize("name", ["lucky_number.py", "no_picking_on.py", "silent_sevens.py"])
def test_the_engine_for_a_lone_rules_hooks_plays_the_same_games(name):
    rule = str(SHIPPED / name)
    assert rows(play({}, rule, compiled=True)) == rows(play({}, rule)) != rows(play({}))


def test_the_shipped_rules_do_what_they_say():
    def seen(name, **params):
        rule = with_house_rules(read_rules({"house_rules": str(SHIPPED / name)})).house_rules[0]
        return events({"jump_in": "none"}, type(rule.rule)(**params), seats=4)

    def laid(game):
        return game[np.isin(game["event"], [Event.LAID, Event.LAID_DRAWN])]

    def cards(entries, column="value"):
        return [uno_sim.Card(int(card)) for card in entries[column]]

    def own(name, event, **params):
        entries = np.concatenate(seen(name, **params))
        return entries[(entries["house_rule"] == 1) & (entries["event"] == event)]

    for game in seen("no_wild_on_wild.py"):
        wild = np.array([card in WILDS for card in cards(laid(game))])
        assert not (wild[1:] & wild[:-1]).any()
    for game in seen("no_picking_on.py"):
        attacks = game[np.isin(game["event"], [Event.LAID, Event.LAID_DRAWN, Event.STACKED])]
        attacks = attacks[[card in ATTACKS for card in cards(attacks)]]
        assert np.diff((attacks["seat"] + attacks["direction"]) % 4).all()
    slapped, spoke = own("slap.py", Event.TOOK, cards=3), own("silent_sevens.py", Event.TOOK)
    assert {card.rank for card in cards(slapped, "top")} == {5}
    assert set(slapped["value"]) == {3}
    assert set((slapped["seat"] - slapped["layer"].astype(int)) % 4) == {1, 2, 3}
    assert {card.rank for card in cards(spoke, "top")} == {7}
    assert {c.rank for c in cards(own("lucky_number.py", Event.ORDERED_AGAIN), "top")} == {1}


class EveryoneDraws(HouseRule):
    def after_lay(self, table, card):
        last = table.chair(-1)
        for seat in range(1, table.seats):
            table.draw(seat, 2)
        if table.chair(-1) != last or len(table.hand_sizes) != table.seats:
            raise ValueError("the seats were numbered anew")


def test_seats_keep_their_numbers_while_a_rule_knocks_them_out():
    rules = {"preset": "no_mercy", "house_rules": [EveryoneDraws]}
    after = uno_sim.Position(["R1 B2", 24, 3, 3], top="R5", rules=rules).step("R1")
    assert [len(hand) for hand in after.hands] == [1, 0, 5, 5]
    assert after.view.seats == 3
    plain = play({"mercy": 12}, EveryoneDraws, seats=5, compiled=False)
    assert plain.figures["knock_outs"].min() > 0
    assert rows(play({"mercy": 12}, EveryoneDraws, seats=5, compiled=True)) == rows(plain)
