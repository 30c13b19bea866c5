"""The fast engine against the plain one, at every step."""

from dataclasses import replace

import pytest
from engine.tables import play_anyhow, rules_and_seats, schedule, seeded, traits
from hypothesis import given
from hypothesis import strategies as st
from reference.match import Match
from reference.transcript import Transcript
from reference.world import World

from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import NOBODY, Event
from uno_sim.engine.state import Game
from uno_sim.jit.cache import compiler_is_off, entry_point
from uno_sim.jit.intrinsics import at
from uno_sim.jit.structs import Struct, i64
from uno_sim.loading.find import instance_of
from uno_sim.metrics import COUNTED
from uno_sim.rules import Traits, read_rules
from uno_sim.simulator.schedule import Player
from uno_sim.simulator.simulator import Callback, Recorder, Simulator

seeds = st.integers(0, 2**63 - 1)
people = st.lists(st.just(Traits()) | traits, min_size=10, max_size=10)


def check(rules, seated, episodes, seed, matches=False, first_block=0):
    """Plays on the engine and follows on the reference. Returns the engine's transcripts."""
    players = [Player(str(seat), None, person) for seat, person in enumerate(seated)]
    transcript, seats = Transcript(), len(seated)
    plan = schedule(range(seats), episodes, seed, matches)
    plan = replace(plan, block=plan.block + first_block)
    games = play_anyhow(Simulator(rules, players, plan, recorder=Recorder(transcript.hook)), seed)
    followed = []
    for episode in range(episodes):
        world = World(transcript.lines[episode], seated)
        match = Match(rules, seats, world)
        winner = match.play() if matches else match.play_game().winner
        assert not world.lines, "the engine played on"
        assert games.episode_winner[episode] == (NOBODY if winner is None else winner)
        followed += match.games
    assert games.winner.tolist() == [NOBODY if g.winner is None else g.winner for g in followed]
    assert games.points.T.tolist() == [game.points() for game in followed]
    for name in COUNTED:
        assert games.figures[name].tolist() == [game.figures[name] for game in followed], name
    return list(transcript.lines.values())


@seeded(200)
@given(rules_and_seats(), people, seeds)
def test_games_agree_under_any_rules(table, seated, seed):
    rules, seats = table
    check(rules, seated[:seats], 2, seed)


@seeded(40)
@given(rules_and_seats(), people, seeds)
def test_matches_agree_under_any_rules(table, seated, seed):
    rules, seats = table
    # Short games that end, or `winner_takes` would go on to the last game allowed.
    rules = replace(rules, hand_size=min(rules.hand_size, 3), max_turns=60)
    check(rules, [replace(each, slips={}, forget_uno=0) for each in seated[:seats]], 2, seed, True)


@pytest.mark.parametrize(
    "rules",
    [
        {"preset": "baratov", "decks": 4},
        {"preset": "official"},
        {"preset": "official", "stacking": "any", "jump_in": "all", "doubles": True, "decks": 2},
        {"preset": "official", "seven_zero": True, "jump_in": "numbers", "stacking": "up"},
    ],
)
@pytest.mark.parametrize("seats", [2, 3])
def test_many_short_games_agree(rules, seats):
    """Rules about the first and the last card need many games to show."""
    check(read_rules({**rules, "hand_size": 3, "max_turns": 25}), [Traits()] * seats, 80, seed=1)


def test_a_match_stops_unfinished_after_a_thousand_games():
    rules = read_rules({"preset": "official", "max_turns": 1, "hand_size": 2})
    (lines,) = check(rules, [Traits()] * 2, 1, seed=1, matches=True)
    assert sum(line.event == "ENDED" for line in lines) == 1000


def test_a_tied_match_plays_on():
    rules = read_rules({"max_turns": 1, "hand_size": 2, "target": 1})
    episodes = check(rules, [Traits()] * 4, 60, seed=1, matches=True)
    assert any(sum(line.event == "ENDED" for line in lines) > 1 for lines in episodes)


def test_no_race_is_run_after_the_thousandth_jump_in():
    keys = {"decks": 8, "jump_in": "all", "penalties": {"hidden_hand": 200}, "max_turns": 900}
    (lines,) = check(read_rules(keys), [Traits(slips={"hidden_hand": 0.2})] * 2, 1, seed=1)
    assert sum(line.event == "JUMPED_IN" for line in lines) == 1000


class Deals(Struct):
    last: int = i64
    repeated: int = i64


def note_a_second_deal(batch_address, game_address):
    batch, game = at(Batch, batch_address), at(Game, game_address)
    deals = at(Deals, batch.observer_data)
    if batch.run.event.event == Event.DEALING:
        if deals.last == game.episode:
            deals.repeated = game.episode
        deals.last = game.episode
    return 0


@pytest.mark.skipif(compiler_is_off(), reason="it looks through a million deals")
def test_the_cards_are_dealt_again_if_the_pile_holds_no_number():
    """With ten cards left, that is one deal in 600,000."""
    rules = read_rules({"opening": "number", "hand_size": 14, "max_turns": 1, "jump_in": "none"})
    players, deals = [Player("", instance_of("random"))], Deals(-1, -1)
    observer = Callback(entry_point(note_a_second_deal, "a test"), deals)
    for seed in range(100):
        Simulator(
            rules, players, schedule([0] * 7, 100_000, seed), recorder=Recorder(observer)
        ).advance()
        if deals.repeated >= 0:
            break
    (lines,) = check(rules, [Traits()] * 7, 1, seed, first_block=deals.repeated)
    assert sum(line.event == "DEALING" for line in lines) == 2
