"""Facts by seat, against what a player at the table saw."""

import pandas as pd
import pytest

import uno_sim
from uno_sim import InputError, Strategy

RULES = {
    "hands move": {
        "edition": "shuffle_hands",
        "seven_zero": True,
        "stacking": "none",
        "jump_in": "all",
        "cards": {"draw_three": {"copies": 1, "draw": 3}},
    },
    "seats leave": {"preset": "no_mercy", "stacking": "none", "play_on": True, "mercy": 14},
    "pairs": {"partners": True, "stacking": "none"},
}
TURN = 25


@pytest.fixture(scope="module")
def played():
    players = [{"strategy": "random", "name": "a", "extra_cards": 2}, "hold_wilds"]
    keys = {"vary": {"way": RULES}, "across": {"seats": [4, 6]}}
    results = uno_sim.simulate(players, games=120, jobs=1, **keys)
    return results, results.seat_facts(results.games, turn=TURN)


def test_the_outcomes_are_those_of_the_game_rows(played):
    results, facts = played
    names = ["player", "won", "place", "points"]
    long = pd.wide_to_long(results.games, names, "game", "seat", sep="_").dropna(subset="player")
    long = long.sort_index().reset_index()
    for name in ("game", "seat", "seats", "way", *names):
        ours, theirs = (each[name].astype(object).fillna("none") for each in (facts, long))
        assert list(ours) == list(theirs)
    assert (facts.dealer == (facts.seat == facts.seats - 1)).all()


def test_the_hand_dealt_is_counted_by_rank_and_by_colour(played):
    results, facts = played
    short = facts.dealer & (facts.way != "seats leave")  # under dealer_plays
    assert (facts.dealt == 7 + 2 * (facts.player == "a") - short).all()
    by_colour = facts.filter(like="dealt_in_")
    by_rank = facts.filter(like="dealt_").drop(columns=by_colour.columns)
    assert (by_rank.sum(axis=1) == facts.dealt).all()
    dealt = results.events(results.games).query("event == 'dealt'")
    for column, words in (("draw_three", "draw three$"), ("wild", "^wild$"), ("in_red", "^red ")):
        counts = dealt.card.str.contains(words).groupby([dealt.game, dealt.seat]).sum()
        assert list(facts[f"dealt_{column}"]) == list(counts)
        assert counts.any()


@pytest.mark.parametrize("rules", RULES)
def test_hand_sizes_are_those_that_the_next_player_saw(rules):
    seen = {}

    class Witness(Strategy):
        def lay(self, view):
            sizes = {view.chair(seat): size for seat, size in enumerate(view.hand_sizes)}
            seen[view.turns - 1] = sizes
            return view.playable

    keys = {"seats": 4, "games": 1, "seating": "fixed", "rules": RULES[rules], "jobs": 1}
    checked = 0
    for seed in range(4):
        seen.clear()
        results = uno_sim.simulate([Witness], seed=seed, **keys)
        (game,) = results.games.itertuples()
        for turn, sizes in list(seen.items())[::6]:
            facts = results.seat_facts(game.game, turn=turn).set_index("seat")
            assert facts.hand_size.dropna().to_dict() == sizes
            assert list(facts.behind.dropna()) == list(
                facts.hand_size.dropna() - min(sizes.values())
            )
            checked += 1
        assert results.seat_facts(game.game, turn=game.turns).behind.isna().all()
    assert checked > 8


def test_each_game_of_a_match_has_its_own_dealer_and_deal():
    results = uno_sim.simulate(["random"], seats=3, matches=6, jobs=1)
    facts = results.seat_facts(results.games.iloc[1::2], turn=0)
    assert list(facts.game.unique()) == list(results.games.game[1::2])
    assert (facts.dealer == ((2 + facts.game % 1000) % 3 == facts.seat)).all()
    assert (facts.dealt == 7 - facts.dealer).all()
    assert list(facts.query("won").seat) == list(results.games.winner[1::2])


def test_no_games_give_the_same_columns_and_a_wrong_turn_is_refused(played):
    results, facts = played
    assert results.seat_facts([], turn=1).dtypes.equals(facts.dtypes)
    assert "behind" not in results.seat_facts(0)
    with pytest.raises(InputError, match="turn"):
        results.seat_facts(0, turn=-1)


def test_they_feed_a_measure_by_group(played):
    results, facts = played
    table = results.measure("won", by=lambda seats: seats.behind >= 3, rows=facts)
    known = facts.dropna(subset="behind")
    means = known.groupby(["seats", "way", known.behind >= 3], observed=True).won.mean()
    assert list(table["mean"]) == pytest.approx(list(means))
