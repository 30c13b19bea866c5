import numpy as np
import pandas as pd
import pytest
from replays.tables import DRAWING, EXPERIMENT, LAYING

import uno_sim
from uno_sim import Event, InputError
from uno_sim.replays import rerun, selections
from uno_sim.replays.events import NAMES, event_codes


@pytest.fixture(scope="module", params=[{"games": 60}, {"matches": 5}], ids=["games", "matches"])
def results(request):
    return uno_sim.simulate(**EXPERIMENT, **request.param)


@pytest.mark.filterwarnings("error")
def test_events_add_up_to_the_stored_figures(results):
    games = results.games.set_index("game").sort_index()
    events = results.events(results.games)
    counts = pd.crosstab(events.game, events.event)
    assert set(counts.columns) == set(NAMES)
    assert (counts.turn_began + counts.stacked).tolist() == games.turns.tolist()
    assert counts[LAYING].sum(axis=1).tolist() == games.cards_played.tolist()
    assert counts.jumped_in.tolist() == games.jump_ins.tolist()
    assert counts.received.tolist() == games.cards_drawn.tolist()
    drawn = events.value.where(events.event.isin(DRAWING), 0).groupby(events.game).sum()
    assert drawn.tolist() == games.cards_drawn.tolist()

    ends = events[events.event == "ended"].set_index("game")
    assert ends.seat.fillna(-1).tolist() == games.winner.fillna(-1).tolist()
    assert ends.rule_set.tolist() == games.rule_set.tolist()
    first = events[events.seat == 1].groupby("game").player.first()
    assert first.tolist() == games.player_1.tolist()


def test_a_games_events_do_not_depend_on_what_else_is_asked_for(results, monkeypatch):
    numbers = results.games.game.sample(12, random_state=1).tolist()
    together = results.events(numbers)
    monkeypatch.setattr(rerun, "ROOM", 10)
    monkeypatch.setattr(selections, "_MOST_GAMES", 1)
    pd.testing.assert_frame_equal(results.events(np.array(numbers * 2)), together)
    alone = together[together.game == numbers[0]].reset_index(drop=True)
    pd.testing.assert_frame_equal(results.events(numbers[0]), alone)
    pd.testing.assert_frame_equal(results.replay(numbers[0]).events, alone)


def test_only_the_deal_that_stands_is_listed():
    deal = [Event.DEALING, Event.RECEIVED, Event.RECEIVED]
    log = [*deal, *deal, Event.OPENED, Event.RECEIVED]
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
        (pd.DataFrame({"turns": [1]}), "`game` column"),
    ],
)
def test_what_is_no_game_is_refused(results, games, message):
    with pytest.raises(InputError, match=message):
        results.events(games)
