from functools import cache

import numpy as np
import pandas as pd
import pytest
from runner.replays.tables import DRAWING, EXPERIMENT, LAYING, NEW_EXPERIMENT

import uno_sim
from uno_sim import Event, InputError
from uno_sim.runner.replays import archive
from uno_sim.runner.replays.events import NAMES, event_codes

RUNS = {
    "games": EXPERIMENT | {"games": 60},
    "matches": EXPERIMENT | {"matches": 5},
    "new rules": NEW_EXPERIMENT | {"games": 36},
}


@cache
def played(name):
    return uno_sim.simulate(**RUNS[name])


@pytest.fixture(params=RUNS)
def results(request):
    return played(request.param)


@pytest.mark.filterwarnings("error")
def test_events_add_up_to_the_figures(results):
    games = results.games.set_index("game").sort_index()
    events = results.events(results.games)
    counts = pd.crosstab(events.game, events.event)
    assert set(counts.columns) == set(events.event.cat.categories)
    counts = counts.reindex(columns=NAMES, fill_value=0)
    slipped_out = (events.event == "knocked_out") & (events.event.shift() == "slipped")
    turns = counts.turn_began + counts.stacked + slipped_out.groupby(events.game).sum()
    assert turns.tolist() == games.turns.tolist()
    assert counts[LAYING].sum(axis=1).tolist() == games.cards_played.tolist()
    assert counts.jumped_in.tolist() == games.jump_ins.tolist()
    flips = ((events.event == "flipped") & (events.turn > 0)).groupby(events.game).sum()
    assert flips.tolist() == list(games.get("flips", 0 * flips))  # an opening Flip is not counted
    assert (counts.received - counts.gave).tolist() == games.cards_drawn.tolist()
    drawn = events.value.where(events.event.isin(DRAWING), 0).groupby(events.game).sum()
    assert drawn.tolist() == games.cards_drawn.tolist()

    ends = events[events.event == "ended"].set_index("game")
    assert ends.seat.fillna(-1).tolist() == games.winner.fillna(-1).tolist()
    assert ends.rule_set.tolist() == games.rule_set.tolist()
    first = events[events.seat == 1].groupby("game").player.first()
    assert first.tolist() == games.player_1.tolist()


def test_the_new_rules_have_every_event_and_the_classic_game_only_its_own():
    old, new = (played(name).events(played(name).games) for name in ("games", "new rules"))
    assert set(new.event) == set(NAMES)
    assert old.event.cat.categories[-1] == "ended"
    assert old.card.cat.categories.tolist() == list(map(repr, uno_sim.ALL_CARDS))
    assert "house_rule" not in old
    assert {"leapfrog", "wild draw ten", "red discard all"} <= set(new.card)


def test_cards_and_colours_are_those_of_the_side_in_play():
    results = played("new rules")
    events = results.events(results.games.query("rule_set.str.startswith('flip')"))
    dark = events.value.where(events.event == "flipped").groupby(events.game).ffill().fillna(0)
    light_colours, dark_colours = "red yellow green blue", "pink teal orange purple"
    for side, colours in enumerate((light_colours, dark_colours)):
        own = events[dark == side]
        assert set(own.colour.dropna()) == set(colours.split())
        assert set(own.card.dropna().str.split().str[0]) == {*colours.split(), "wild"}
    turned = events.query("event == 'turned_to'")
    hands = turned.groupby([(events.event == "flipped").cumsum(), "seat"]).hand_size
    assert hands.size().tolist() == hands.first().tolist()
    redealt = events.query("event == 'redealt'")
    assert len(redealt) == events.query("event == 'shuffled_hands'").value.sum() > 0
    assert redealt.card.notna().all()


def test_flips_seats_are_dealt_light_faces():
    results = played("new rules")
    facts = results.seat_facts(results.games.query("rule_set == 'flip'"))
    ranks = facts.filter(regex="^dealt_(?!in_)")
    assert set(ranks.sum(axis=1)) == set(facts.dealt) == {7}
    assert ranks.dealt_flip.any()
    assert ranks.dealt_draw_one.any()
    assert "dealt_draw_five" not in facts


def test_leaving_the_table_agrees_with_the_stored_rows():
    results = played("new rules")
    games, events = results.games.set_index("game"), results.events(results.games)
    knocked_out = events.query("event == 'knocked_out'")
    assert (
        knocked_out.game.value_counts().to_dict()
        == games.knock_outs[games.knock_outs > 0].to_dict()
    )
    assert set(knocked_out.value) == {12, 25}
    went_out = events[(events.event == "went_out") & events.game.map(games.winner).notna()]
    places = [games.loc[each.game, f"place_{each.seat}"] for each in went_out.itertuples()]
    assert went_out.value.tolist() == places
    assert max(places) == 5


def test_what_a_house_rule_does_has_its_name():
    events = played("new rules").events(played("new rules").games)
    own = events[events.house_rule == "meddler"]
    assert set(own.rule_set) == {"meddling"}
    assert set(own.event) - {"reshuffled"} == {
        *("barred", "swapped", "received", "took", "reversed", "ordered_skip", "ordered_again")
    }
    assert own.query("event == 'took'").value.eq(1).all()
    ones = events.query("rule_set == 'meddling' and event == 'took' and value == 1")
    assert ones.house_rule.notna().all()
    assert own.query("event == 'barred'").card.str.contains("skip|draw").all()


def test_a_games_events_do_not_depend_on_what_else_is_asked_for(results, monkeypatch):
    numbers = results.games.game.sample(6, random_state=1).tolist()
    together = results.events(numbers)
    monkeypatch.setattr(archive, "ROOM", 10)
    monkeypatch.setattr(archive, "_MOST_GAMES", 1)
    pd.testing.assert_frame_equal(results.events(np.array(numbers * 2)), together)
    alone = together[together.game == numbers[0]].reset_index(drop=True)
    pd.testing.assert_frame_equal(results.events(numbers[0]), alone)
    pd.testing.assert_frame_equal(results.replay(numbers[0]).events, alone)


def test_only_the_deal_that_stands_is_listed():
    deal = [Event.DEALING, Event.RECEIVED, Event.RECEIVED]
    log = [*deal, Event.TURNED_PAST, *deal, Event.OPENED, Event.RECEIVED]
    codes = event_codes(np.array([(e, 0) for e in log], [("event", "u1"), ("value", "i2")]))
    assert [NAMES[code] for code in codes if code >= 0] == ["dealt", "dealt", "opened", "received"]


def test_no_games_give_no_rows(results):
    assert results.events(results.games[:0]).query("event == 'laid'").empty


@pytest.mark.parametrize(
    ("games", "message"),
    [
        ([1.5], "whole number"),
        ("all", "whole number"),
        ([True], "whole number"),
        (-1, "no game -1"),
        (10**12, "no game"),
        ([0, 10**30], "no game"),
        (pd.DataFrame({"turns": [1]}), "`game` column"),
    ],
)
def test_what_is_no_game_is_refused(results, games, message):
    with pytest.raises(InputError, match=message):
        results.events(games)
