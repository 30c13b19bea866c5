"""Tournaments and comparisons with partners, places, knock-outs and handicaps."""

import numpy as np
import pytest

import uno_sim

HERE = {"jobs": 1, "quiet": True}
PARTNERS = {"partners": True}


def handicapped(name, cards):
    return {"strategy": "random", "name": name, "extra_cards": cards}


FIELD = [handicapped(name, cards) for name, cards in zip("abcd", (-3, 0, 3, 6), strict=True)]


def by_seat(games, column):
    return games.filter(regex=rf"^{column}_\d$").to_numpy()


def test_partners_are_mixed_and_rated_by_their_sides_wins():
    results = uno_sim.tournament(FIELD, rules=PARTNERS, games=12_000, **HERE)
    seated, won = by_seat(results.games, "player"), by_seat(results.games, "won").astype(bool)
    partner_of_a = np.roll(seated, 2, axis=1)[seated == "a"]
    assert np.unique(partner_of_a, return_counts=True)[1].tolist() == [4000] * 3
    ratings = results.ratings.set_index("player")
    assert list(ratings.index) == list("abcd")
    for name in "abcd":
        assert ratings.win_rate[name] == pytest.approx(won[seated == name].mean())
    duel = results.head_to_head.set_index(["player", "opponent"]).loc["a", "d"]
    apart = partner_of_a != "d"
    assert (duel.games, duel.share) == (8000, pytest.approx(won[seated == "a"][apart].mean()))


def test_a_small_field_of_partners_still_has_four_seats():
    class Fails(uno_sim.Strategy):
        def lay(self, view):
            return 1 / 0

    keys = {"rules": PARTNERS, "games": 48, **HERE}
    three = uno_sim.tournament(FIELD[:3], **keys)
    left = uno_sim.tournament([*FIELD[:3], Fails], on_error="disqualify", **keys)
    assert len(three.seats) == 4
    assert left.ratings.equals(three.ratings)
    with pytest.raises(uno_sim.InputError, match="4, 6, 8 or 10 seats, not 3"):
        uno_sim.tournament(FIELD, seats=3, **keys)


def test_playing_on_gives_each_entrant_its_mean_place():
    results = uno_sim.tournament(FIELD, seats=3, rules={"play_on": True}, games=3000, **HERE)
    seated, place = by_seat(results.games, "player"), by_seat(results.games, "place").astype(int)
    players = results.players.set_index("player")
    assert list(results.ratings.player) == list("abcd")
    for name in "abcd":
        assert players.place_mean[name] == pytest.approx(place[seated == name].mean())
        assert players.last_rate[name] == pytest.approx((place[seated == name] == 3).mean())


@pytest.mark.parametrize(
    "keys",
    [
        {"rules": PARTNERS},
        {"rules": PARTNERS | {"target": 100}, "matches": 20_000},
        {"rules": {"play_on": True}, "seats": 3},
        {"rules": {"mercy": 14}},
    ],
)
def test_a_comparison_finds_a_handicap_and_no_lead_between_twins(keys):
    found = uno_sim.compare(FIELD[0], FIELD[3], **keys, **HERE)
    assert found.stronger == "a"
    rates = found.results.players.win_rate
    assert found.lead == pytest.approx(rates[0] - rates[1])
    assert uno_sim.compare("random", "random", margin=0.05, **keys, **HERE).verdict == "equal"


def test_a_handicap_that_no_table_could_deal_is_refused():
    with pytest.raises(uno_sim.InputError, match="a mercy of 13 would knock out a hand of 13"):
        uno_sim.tournament(FIELD, rules={"mercy": 13}, **HERE)
