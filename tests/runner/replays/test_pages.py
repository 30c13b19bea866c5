"""What the page of a game holds, how it is written, and which games a report links."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from runner.replays.tables import EXPERIMENT, NEW_EXPERIMENT, SHIPPED

import uno_sim
from uno_sim.cards.deck import NO_CARD
from uno_sim.cli import cli
from uno_sim.engine.enums import LAYING, Event
from uno_sim.engine.hands import move_hands
from uno_sim.runner.replays import examples
from uno_sim.runner.replays.scenes import scenes_of

PLAYERS = ["hold_wilds", "random"]
TYPICAL, LONGEST, LONG = (f"replays/{name}.html" for name in ("typical", "longest", "long"))
AGENT = """
import random
from uno_sim import Strategy

with open({calls!r}, "a") as calls:
    calls.write("loaded")

class Agent(Strategy):
    def lay(self, view):
        with open({calls!r}, "a") as calls:
            calls.write(".")
        return random.choice(sorted(view.playable))
"""


def data_of(html):
    return json.loads(re.search(r'type="application/json">(.*)</script>', html)[1])


def turns_of(html):
    return max(step["table"].get("turn", 0) for step in data_of(html)["steps"])


def unseen_faces(log, seats, open_seats):
    """The entries that deal a face of a card which seat 1 never gets to see."""
    hands, seen, dealt, in_game = [[] for _ in range(seats)], set(), set(), 2**seats - 1
    values = [*log["value"].tolist(), NO_CARD]  # -1 is the back of a card that has none
    for at, entry in enumerate(log):
        event, seat, value = entry["event"], int(entry["seat"]), int(entry["value"])
        back = at - 1 if log["event"][at - 1] == Event.BACK else -1
        if event in (Event.DEALING, Event.SHUFFLED_HANDS):
            hands = [[] for _ in hands]
        elif event == Event.RECEIVED:
            hands[seat].append(latest := (at, back))
            dealt |= {at, back}
        elif event in (*LAYING.values(), Event.SHED, Event.GAVE):
            faces = latest if event == Event.GAVE else (at, back)
            card = next(
                c
                for c in hands[seat]
                if all(values[a] == values[b] for a, b in zip(c, faces, strict=True))
            )
            hands[seat].remove(card)
            seen |= {*card, *faces}
        elif event == Event.FLIPPED:
            hands = [[card[::-1] for card in hand] for hand in hands]
        elif event == Event.REVEALED:
            seen.add(latest[0])
        elif event == Event.CHALLENGED and seat == 1:
            seen |= {front for front, _ in hands[entry["layer"]]}
        elif event in (Event.KNOCKED_OUT, Event.WENT_OUT):
            seen |= {front for front, _ in hands[seat]}
            hands[seat], in_game = [], in_game & ~(1 << seat)
        hands = move_hands(hands, event, seat, value, int(entry["direction"]), in_game)
        seen |= {card[own not in open_seats] for own, hand in enumerate(hands) for card in hand}
    return sorted(dealt - seen - {-1})


@pytest.fixture(scope="module")
def replays():
    runs = [uno_sim.simulate(**each, games=2) for each in (EXPERIMENT, NEW_EXPERIMENT)]
    return [run.replay(game, seat=1) for run in runs for game in run.games["game"][::3]]


def test_a_seats_page_is_the_same_whatever_the_hidden_cards_are(replays):
    generator, changed = np.random.default_rng(0), 0
    for replay in replays:
        page = replay._page()
        seats, log = len(page.names), page.entries
        open_seats = {1, 1 + seats // 2} if page.rules.open_hands == "partner" else {1}
        for stop in (np.argmax(log["turn"] > 3), len(log)):  # most are seen in the end
            real, other = log[:stop], log[:stop].copy()
            theirs = ~np.isin(real["seat"], list(open_seats))
            hidden = unseen_faces(real, seats, open_seats)
            hidden += np.flatnonzero(theirs & (real["event"] == Event.TURNED_TO)).tolist()
            other["value"][hidden] = generator.choice(list(page.rules.deck.kinds), len(hidden))
            other["playable"][theirs] = 0
            telling = np.isin(real["event"], [Event.BARRED, Event.ALLOWED, Event.IN_TIME])
            other = other[~(theirs & telling)]
            assert replace(page, entries=other).html() == replace(page, entries=real).html()
            whole = [replace(page, entries=each, seat=None)._data() for each in (real, other)]
            changed += whole[0] != whole[1]
    assert changed > 1.5 * len(replays)


def test_a_seats_page_does_not_say_how_to_deal_it_again():
    results = uno_sim.simulate(PLAYERS, name="secret", seed=987654, games=6000, jobs=1)
    replay = results.replay(5432, seat=0)
    assert not re.search("secret|987654|5432", replay.html() + replay._repr_html_())
    assert "Game 5432 of secret" in results.replay(5432).html()


def test_a_typed_game_shows_no_stand_in_and_needs_none(replays):
    for page in (replace(replay._page(), typed=True) for replay in replays):
        for scene in scenes_of(page.rules, page.names, page.entries, 1, typed=True):
            assert not any(hand.fronts + hand.backs for hand in scene.hands[:1] + scene.hands[2:])
        log = page.entries.copy()
        if not np.isin(
            log["event"], [Event.SWAPPED, Event.PASSED_HANDS, Event.BACK, Event.GAVE]
        ).any():
            log["value"][(log["event"] == Event.RECEIVED) & (log["seat"] != 1)] = NO_CARD
            assert replace(page, entries=log).html() == page.html()


def test_the_command_writes_the_page_and_loses_no_file(tmp_path):
    results = uno_sim.run(
        {"players": PLAYERS, "games": 4}, out=tmp_path / "r", jobs=1, report=False
    )
    file = tmp_path / "game.html"
    file.write_text("mine")
    for game in ("0", "1"):
        arguments = ["replay", str(results.folder), game, "--seat", "0", "--html"]
        assert CliRunner().invoke(cli, [*arguments, str(file)]).exit_code == 0
    assert {path.name for path in tmp_path.glob("*.html")} == {"game.html", "game.kept.html"}
    assert (tmp_path / "game.kept.html").read_text() == "mine"
    twin = results.replay(1, seat=0).write_html(tmp_path / "new" / "twin.html")
    assert file.read_bytes() == twin.read_bytes()
    assert "is a folder" in CliRunner().invoke(cli, [*arguments, str(results.folder)]).output


@pytest.mark.parametrize("keep_games", [True, False])
def test_the_examples_are_a_game_of_middling_length_and_the_longest(keep_games):
    results = uno_sim.simulate(PLAYERS, seats=4, games=5000, keep_games=keep_games, jobs=1)
    pages, turns = (
        results._example_pages(),
        results.lengths["turns"].repeat(results.lengths["games"]),
    )
    assert turns.quantile(0.4) <= turns_of(pages[TYPICAL]) <= turns.quantile(0.6)
    assert turns_of(pages[LONGEST]) == turns.max()


@pytest.mark.parametrize("limit", [("TURNS_TO_SEARCH", 30_000), ("MOST_TURNS_SHOWN", 120)])
def test_an_early_game_stands_in_for_a_longest_that_would_cost_too_much(monkeypatch, limit):
    monkeypatch.setattr(examples, *limit)
    results = uno_sim.simulate(PLAYERS, seats=4, games=100_000, keep_games=False, jobs=1)
    pages = results._example_pages()
    assert pages.keys() == {TYPICAL, LONG}
    assert turns_of(pages[TYPICAL]) < turns_of(pages[LONG]) < results.lengths["turns"].max()


def test_a_game_of_10_000_turns_makes_a_page_of_modest_size():
    rules = {"decks": 3, "cards": {"flood": {"copies": 15, "draw": 30}}, "max_turns": 10_000}
    page = uno_sim.simulate(PLAYERS, rules=rules, games=2, jobs=1).replay("longest").html()
    assert turns_of(page) == 10_000
    assert len(page) < 4e6


@pytest.mark.parametrize("keep_games", [True, False])
def test_a_users_agent_is_neither_asked_nor_loaded_again(tmp_path, keep_games):
    calls = tmp_path / "calls"
    (tmp_path / "agent.py").write_text(AGENT.format(calls=str(calls)))
    keys = {"players": [str(tmp_path / "agent.py"), "random"], "games": 100 if keep_games else 4000}
    results = uno_sim.run(keys, keep_games=keep_games, out=tmp_path / "r", jobs=1, report=False)
    before = calls.read_text()
    for each in (results, uno_sim.load(results.folder)):
        assert each._example_pages().keys() in ({TYPICAL, LONGEST}, {TYPICAL, LONG})
    assert calls.read_text() == before


def test_a_users_strategy_without_stored_choices_is_not_run():
    class Lowest(uno_sim.Strategy):
        compiled = True

        def score(self, view, card):
            return -card.points

    assert uno_sim.simulate([Lowest, "random"], games=10, jobs=1)._example_pages() == {}


def test_a_report_keeps_its_links_and_the_users_edits_and_outlives_any_failure(
    tmp_path, monkeypatch
):
    keys = {"players": PLAYERS, "rules": {"house_rules": [str(SHIPPED / "steal.py")]}}
    folder = uno_sim.run(keys, games=10, out=tmp_path, jobs=1).folder

    def links():
        return re.findall(r'href="(replays/.*?)"', (folder / "report.html").read_text("utf-8"))

    loaded = uno_sim.load(folder)
    assert loaded._example_pages() == {}  # as that would run the house rule
    uno_sim.write_report(loaded)
    assert links() == [TYPICAL, LONGEST]

    (folder / TYPICAL).write_text("mine")
    monkeypatch.setattr(examples.Replay, "html", lambda _: 1 / 0)
    assert uno_sim.run(keys, games=20, out=tmp_path, jobs=1).complete
    assert links() == []
    assert [path.read_text() for path in folder.glob("replays/*")] == ["mine"]
