"""A game follows from its seed, and from nothing about how it was computed."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from engine.tables import as_lists, rules_and_seats, schedule, seeded, tables
from hypothesis import given
from hypothesis import strategies as st

from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.rules.options import Traits, read_rules
from uno_sim.workers.loading.find import find

EVERYTHING = {"stacking": "any", "jump_in": "all", "doubles": True, "seven_zero": True}
SAMPLE = [
    ({"preset": "baratov"}, 4, False),
    ({"preset": "official", "hand_size": 3, "target": 60}, 2, True),
    ({"preset": "official", "decks": 8, "hand_size": 30, "max_turns": 60, **EVERYTHING}, 10, False),
    ({"draw": "until_playable", "draw_four": "challenge", "hand_size": 19, **EVERYTHING}, 5, False),
    ({"preset": "no_mercy", "jump_in": "all", "play_on": True, "max_turns": 40}, 3, False),
]


def players(*names):
    careless = Traits(reflex=0.6, forget_uno=0.3, vigilance=0.5, slips={"hidden_hand": 0.02})
    return [Player(name, find(name).load()(challenge=0.4), careless) for name in names]


def sample_games():
    """`high_first` alone picks from sets, sums vectors and draws fractions."""
    plans = [(rules, schedule([0] * seats, 6, 7, many)) for rules, seats, many in SAMPLE]
    plans.append(({"hand_size": 2}, schedule([0] * 2, 70, 7)))  # the last lane is the sign bit
    return [as_lists(play(read_rules(rules), players("high_first"), plan)) for rules, plan in plans]


def sample_games_with(**environment):
    code = f"import json, engine.{Path(__file__).stem} as it; print(json.dumps(it.sample_games()))"
    environment["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


@seeded(25)
@given(rules_and_seats(), st.booleans(), st.integers(0, 2**63 - 1))
def test_the_batch_width_changes_no_game(table, matches, seed):
    rules, seats = table
    seated = players("random", "hold_wilds", "high_first")
    plan = schedule([seat % 3 for seat in range(seats)], 3 if matches else 150, seed, matches)
    alone, *batched = (as_lists(play(rules, seated, plan, width=w)) for w in (1, 7, None, 150))
    assert all(games == alone for games in batched)


@seeded(25)
@given(tables(), st.booleans(), st.sampled_from(["high_first", "heuristic"]))
def test_rotations_that_share_a_deal_get_the_cards_that_each_would_alone(table, matches, name):
    rules, traits = table
    seats, strategy = len(traits), find(name).load()()
    seated = [Player(str(seat), strategy, own) for seat, own in enumerate(traits)]
    block, rotation = np.divmod(np.arange((2 if matches else 30) * seats), seats)
    seating = (np.arange(seats) - rotation[:, None]) % seats
    plan = Schedule(5, block, rotation, seating.astype(np.int16), matches)
    assert as_lists(play(rules, seated, plan)) == as_lists(play(rules, seated, plan, width=1))


def test_a_game_can_be_played_without_those_before_it():
    rules, seated, plan = read_rules(), players("random"), schedule([0] * 4, 300)
    last = replace(
        plan, block=plan.block[-1:], rotation=plan.rotation[-1:], seating=plan.seating[-1:]
    )
    alone, together = play(rules, seated, last), play(rules, seated, plan)
    assert alone.points[:, 0].tolist() == together.points[:, -1].tolist()
    assert alone.figures["turns"][0] == together.figures["turns"][-1]


def test_the_same_games_with_the_compiler_off():
    games, said = sample_games_with(NUMBA_DISABLE_JIT="1")
    assert "Compiling" not in said
    assert games == sample_games()


@pytest.mark.skipif("NUMBA_DISABLE_JIT" in os.environ, reason="it tests the compiler")
@pytest.mark.slow
def test_the_same_games_on_a_processor_without_special_instructions(tmp_path):
    # In an empty cache, no code for this processor can stand in.
    games, said = sample_games_with(NUMBA_CPU_NAME="generic", UNO_SIM_CACHE=str(tmp_path))
    assert "Compiling the engine" in said
    assert games == sample_games()
