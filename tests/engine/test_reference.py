"""The fast engine against the plain one, at every step."""

import os
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from engine.tables import DECKS, as_lists, play_anyhow, random_table, schedule
from reference import house_rules, options
from reference.match import Match
from reference.options import FIGURES
from reference.transcript import Transcript
from reference.world import World

from uno_sim.cards.deck import FIRST_EXTRA, MAX_KINDS
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import NOBODY, Event, Hook
from uno_sim.engine.state import Game
from uno_sim.jit.cache import compiler_is_off, entry_point
from uno_sim.jit.intrinsics import at
from uno_sim.jit.structs import Struct, i64
from uno_sim.players.api.house_rule import Table
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import Callback, Recorder, Simulator
from uno_sim.rules.options import OPTIONS, TRAITS, Rules, Traits, read_rules
from uno_sim.workers.loading.find import instance_of

_ANSWERS = {"deflect": "any", "stacking": "any", "jump_in": "all", "doubles": True, "decks": 2}
_ATTACKS = {"cards": {str(number): {"copies": 0} for number in range(2, 10)}}


def _targeted(*ranks):
    return {rank: {"targeted": True} for rank in ranks}


_AIMED = _targeted("wild_draw_four", "wild", "reverse", "1")


def check(rules, seated, episodes, seed, matches=False, first_block=0, scripts=()):
    """Plays on the engine and follows on the reference. Returns the engine's transcripts.

    `scripts` has the methods and the chance of each scripted house rule.
    """
    players = [Player(str(seat), None, person) for seat, person in enumerate(seated)]
    plan = schedule(range(len(seated)), episodes, seed, matches)
    plan = replace(plan, block=plan.block + first_block)
    transcript, methods = Transcript(rules), [own for own, _ in scripts]
    made = (house_rules.scripted(transcript, at, *each) for at, each in enumerate(scripts))
    rules = replace(rules, house_rules=tuple(made))
    watched = Simulator(rules, players, plan, recorder=transcript, keep=["knowledge", "shown"])
    try:
        games = play_anyhow(watched, seed)
        worlds = (
            World(transcript.lines[e], transcript.deck, seated, methods) for e in range(episodes)
        )
        follow(rules, worlds, games, matches)
        if not scripts:  # with nobody watching, the engine takes its quicker paths
            assert as_lists(play_anyhow(Simulator(rules, players, plan), seed)) == as_lists(games)
    except AssertionError as error:
        changed = {key: value for key, value in vars(rules).items() if value != vars(Rules())[key]}
        error.add_note(f"{changed=}\n{seated=}\n{seed=} {scripts=}")
        raise
    return list(transcript.lines.values())


def follow(rules, worlds, games, matches):
    followed = []
    for world, won in zip(worlds, games.episode_won.T, strict=True):
        match = Match(rules, len(won), world)
        winners = match.play() if matches else match.play_game().winners()
        assert not world.lines, "the engine played on"
        assert set(np.flatnonzero(won)) == winners
        followed += match.games
    for game, winner, won in zip(followed, games.winner, games.won.T, strict=True):
        assert winner in (game.first() or [NOBODY])
        assert set(np.flatnonzero(won)) == game.winners()
    assert games.points.T.tolist() == [game.points() for game in followed]
    if rules.play_on:
        assert games.place.T.tolist() == [game.places() for game in followed]
    for name in FIGURES:
        assert games.figures[name].tolist() == [game.figures[name] for game in followed], name


def random_scripts(rng):
    return [
        (rng.sample(house_rules.METHODS, rng.randint(1, 4)), rng.choice([0.1, 0.3, 0.6]))
        for _ in range(rng.randint(1, 3))
    ]


def table_for_short_matches(rng, deck):
    """Where few games end or few cards score, a match goes on to its thousandth game."""
    while True:
        rules, seated = random_table(rng, deck, hand_size=rng.choice([2, 3]), max_turns=40)
        players = [Player("", instance_of("random"), each) for each in seated]
        trial = play(rules, players, schedule(range(len(seated)), 20, matches=True))
        if trial.number.max() < 10:
            return rules, seated


def check_until_seen(events, least, check_one):
    """Tries at least so many tables, and goes on until these events have all come up."""
    unseen = set(events)
    for seed in range(10 * least):
        unseen -= {line.event for lines in check_one(seed) for line in lines}
        if seed >= least and not unseen:
            break
    assert not unseen


def test_the_reference_models_all_that_is_declared():
    def values(declared):
        words = {key: each.samples if each.enum else None for key, each in declared.items()}
        return {key: each for key, each in words.items() if key != "preset"}

    assert values(OPTIONS) == options.OPTIONS
    assert values(TRAITS) == options.TRAITS
    assert [key for key, each in (OPTIONS | TRAITS).items() if not each.samples] == ["house_rules"]
    assert tuple(hook.name.lower() for hook in Hook) == house_rules.METHODS
    actions = {name for name in vars(Table) if not name.startswith("_")} - {"parts"}
    actions -= {"target", "is_player"}  # which only answer
    assert actions == set(house_rules.ACTIONS)


@pytest.mark.parametrize("deck", DECKS)
def test_games_agree_under_any_rules(deck):
    rng = Random(deck)
    rare = {"ADDED_TO_SET", "SHED", "REVEALED", "SHUFFLED_HANDS", "WENT_AGAIN", "JUMPED_IN"}
    rare |= {"TURNED_PAST", "WENT_OUT", "KNOCKED_OUT", "CAUGHT"}
    if deck != "sampled":
        rare.add("TARGETED")
    if deck != "widest":  # whose pile outlasts these games
        rare.add("RESHUFFLED")

    def check_one(seed):
        return check(*random_table(rng, deck, max_turns=rng.choice([3, 40, 80])), 2, seed)

    check_until_seen(rare, 60 if deck == "sampled" else 25, check_one)


@pytest.mark.slow
def test_games_of_flip_agree_under_any_rules():
    rng = Random("flip")

    def check_one(seed):
        short = {"hand_size": 2} if seed % 3 == 0 else {}
        table = random_table(rng, "flip", max_turns=rng.choice([3, 40, 80]), **short)
        return check(*table, 2, seed, scripts=random_scripts(rng) if seed % 4 == 0 else ())

    rare = {"FLIPPED", "RESHUFFLED", "KNOCKED_OUT", "WENT_OUT", "TURNED_PAST", "CHALLENGED"}
    rare |= {"TARGETED", "GAVE", *house_rules.METHODS}
    check_until_seen(rare | {"SHUFFLED_HANDS", "SWAPPED", "JUMPED_IN", "DOUBLED"}, 30, check_one)


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"opening": "dealer_plays", "last_card_effect": False, "draw_skips": False, **_ANSWERS},
        {"play_on": True, "mercy": 7, "jump_in": "all", "draw_four": "restricted"},
        {"cards": _targeted("flip", "draw_one", "wild", "wild_draw_colour", "reverse"), "mercy": 9},
    ],
)
def test_many_short_games_of_flip_agree(rules):
    """With Flips and wild draws as the first card and as the last."""
    rules = read_rules({"preset": "flip", **rules, "hand_size": 2, "max_turns": 25})
    episodes = check(rules, [Traits()] * 3, 50, seed=1)
    assert ("OPENED", "FLIPPED") in pairwise(line.event for lines in episodes for line in lines)


def test_the_widest_decks_reuse_the_codes_of_classic_cards():
    rules, _ = random_table(Random(0), "widest")
    held = {code: kind.type.name for code, kind in rules.deck.kinds.items() if kind.type.copies}
    assert len(held) == MAX_KINDS
    assert any(code < FIRST_EXTRA and name.startswith("own") for code, name in held.items())


@pytest.mark.parametrize("deck", DECKS[:3])
def test_games_agree_under_house_rules_that_do_anything(deck):
    rng = Random(deck)

    def check_one(seed):
        table = random_table(rng, deck, max_turns=rng.choice([3, 30]), hand_size=rng.choice([2, 5]))
        return check(*table, 2, seed, scripts=random_scripts(rng))

    events = {*house_rules.METHODS, "REVERSED", "WENT_AGAIN", "WENT_OUT", "KNOCKED_OUT"}
    check_until_seen(events | {"GAVE"}, 20, check_one)


@pytest.mark.slow
def test_many_more_tables_agree():
    """UNO_SIM_TABLES asks for another number of them."""
    for seed in range(int(os.environ.get("UNO_SIM_TABLES", 150))):
        rng = Random(seed)
        deck, scripts = (
            rng.choice([*DECKS, "flip"]),
            random_scripts(rng) if rng.random() < 0.3 else (),
        )
        if matches := rng.random() < 0.1:
            table, scripts = table_for_short_matches(rng, deck), ()
        else:
            table = random_table(rng, deck, max_turns=rng.choice([3, 30, 60]))
        check(*table, 1, seed, matches, scripts=scripts)


def test_a_house_rules_again_outlasts_a_draw_that_knocks_the_next_seat_out():
    rules = read_rules({**_ATTACKS, "hand_size": 3, "mercy": 5, "draw_skips": False})
    episodes = check(rules, [Traits()] * 4, 60, seed=1, scripts=[(["after_lay"], 0.6)])
    events = [line.event for lines in episodes for line in lines]
    assert ("KNOCKED_OUT", "WENT_AGAIN") in pairwise(events)


def test_a_rule_that_bars_everything_leaves_games_unfinished():
    rules = read_rules({"draw": "until_playable", "max_turns": 6})
    (lines,) = check(rules, [Traits()] * 3, 1, seed=1, scripts=[(["allows"], 1.0)])
    assert lines[-1][:2] == ("ENDED", None)


def test_matches_agree_under_any_rules():
    rng = Random(0)
    for seed in range(15):
        check(
            *table_for_short_matches(rng, rng.choice([*DECKS[:3], "flip"])), 1, seed, matches=True
        )


@pytest.mark.parametrize(
    "rules",
    [
        {"preset": "baratov", "decks": 4},
        {"preset": "official"},
        {"preset": "official", "stacking": "any", "jump_in": "all", "doubles": True, "decks": 2},
        {"preset": "official", "seven_zero": True, "jump_in": "numbers", "stacking": "up"},
        {"preset": "official", **_ANSWERS, **_ATTACKS, "mercy": 6, "draw_skips": False},
        {"preset": "official", **_ANSWERS, **_ATTACKS, "play_on": True, "jump_in_stack": "clear"},
        {"preset": "no_mercy", **_ATTACKS, "mercy": 9, "finish_on": "number", "sets": True},
        {"preset": "official", **_ANSWERS, "cards": _ATTACKS["cards"] | _AIMED, "mercy": 7},
        {"cards": _ATTACKS["cards"] | _AIMED, "play_on": True, "last_card_effect": True},
    ],
)
@pytest.mark.parametrize("seats", [2, 3])
def test_many_short_games_agree(rules, seats):
    """Rules about the first and the last card need many games to show."""
    check(read_rules({**rules, "hand_size": 3, "max_turns": 25}), [Traits()] * seats, 60, seed=1)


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
    recorder = Recorder(Callback(entry_point(note_a_second_deal, "a test"), deals))
    for seed in range(100):
        Simulator(rules, players, schedule([0] * 7, 100_000, seed), recorder=recorder).advance()
        if deals.repeated >= 0:
            break
    (lines,) = check(rules, [Traits()] * 7, 1, seed, first_block=deals.repeated)
    assert sum(line.event == "DEALING" for line in lines) == 2
