"""What a researcher builds on: deals, keys, a policy's scores and roll-outs that are cut off."""

import itertools

import numpy as np
import pytest

from uno_sim import InputError, Position

PRESETS = ["baratov", "official", "no_mercy", "flip"]


def positions_of_a_game(rules, seats=3, seed=0):
    position = Position.deal(seats, rules=rules, seed=seed)
    while position.decision:
        yield position
        position = position.step(position.choice_of("random"))


@pytest.mark.parametrize("rules", PRESETS)
def test_a_deal_is_the_first_decision_of_a_game(rules):
    deals = [Position.deal(3, rules=rules, seed=seed) for seed in range(20)]
    assert deals[0] == Position.deal(3, rules=rules, seed=0)
    assert len({repr(each.hands) for each in deals}) == 20
    for each in deals:
        assert each.choices and each.view.turns <= 1
        assert not any(each.view.last_laid(seat) for seat in range(3))
        assert max(map(len, each.hands)) >= 7


@pytest.mark.parametrize(("seats", "keys"), [(1, {}), (10, {"rules": {"hand_size": 30}})])
def test_a_table_that_cannot_be_dealt_is_refused(seats, keys):
    with pytest.raises(InputError):
        Position.deal(seats, **keys)


@pytest.mark.parametrize("rules", PRESETS)
def test_a_key_tells_what_the_seat_knows_and_nothing_else(rules):
    positions = list(itertools.islice(positions_of_a_game(rules), 24))
    assert len({each.key for each in positions}) == len(positions)
    for each in positions[::6]:
        other = each.resample(1, assume=False)
        assert other.key == each.key
        assert Position._of(other._context, other._whole, 2).key == each.key


def test_a_key_leaves_out_the_backs_that_a_seed_filled_in():
    def key(seed, **known):
        return Position(["R5 B1", 3], "R3", rules="flip", seed=seed, **known).key

    assert key(0) == key(1) != key(1, backs={1: "teal 5"})


def test_a_policy_makes_the_choice_that_it_scores_highest():
    for position in itertools.islice(positions_of_a_game("official"), 15):
        scores = position.scores_of("champion")
        assert len(scores) == len(position.choices)
        assert position.choices[np.argmax(scores)] == position.choice_of("champion")
    with pytest.raises(InputError, match="no trained policy"):
        position.scores_of("heuristic")


def test_roll_outs_can_be_cut_off():
    position = Position.deal(2, seed=1)
    whole, cut = (position.roll_out("random", 500, max_turns=each) for each in (None, 25))
    unfinished = cut.winner == -1
    assert 0 < unfinished.mean() < 1
    assert (cut.winner == whole.winner)[~unfinished].all()
    assert (cut.share[unfinished] == 0.5).all()
    assert (cut.share[~unfinished] == cut.won[~unfinished]).all()
    assert (position.roll_out("random", 500).winner == whole.winner).all()


def test_an_unfinished_game_is_shared_by_the_seats_that_were_still_in_it():
    position = Position(["R1 R2", "knocked out", 5, 5], "R3", rules="no_mercy")
    assert position.roll_out("random", 1, max_turns=0).share.tolist() == [[1 / 3, 0, 1 / 3, 1 / 3]]
