"""What a transcript says under the other decks and rules, and to whom."""

import re
from itertools import pairwise

import numpy as np
import pytest
from runner.replays.tables import NEW_EXPERIMENT

import uno_sim
from uno_sim.cards.card_names import read_card
from uno_sim.engine.enums import Event
from uno_sim.runner.replays import layout
from uno_sim.runner.replays.transcript import TranscriptWriter, card_word


@pytest.fixture(scope="module")
def games():
    """Each game's stored row, its replay, its rules and its log."""
    results = uno_sim.simulate(**NEW_EXPERIMENT, games=6)
    rows = results.games.to_dict("records")
    replays = [results.replay(row["game"]) for row in rows]
    return [
        (row, r, r._variant.rules, r._rerun.entries) for row, r in zip(rows, replays, strict=True)
    ]


def text_of(line):
    return " ".join(word.text for word in line.words)


def test_the_last_lines_give_each_seats_stored_outcome(games):
    for row, replay, rules, entries in games:
        assert replay.same is True
        assert max(map(len, str(replay).splitlines())) <= layout.WIDTH
        lines = TranscriptWriter(rules, row["seats"]).tell(entries)
        for seat, line in enumerate(lines[-row["seats"] :]):
            text, points = text_of(line), row[f"points_{seat}"]
            assert text.startswith("wins") == row[f"won_{seat}"]
            assert int(re.search(r"(\d+) point", text + " 0 points")[1]) == points
            if "knocked out" not in text:
                held = (rules.deck.kinds[read_card(c.text, rules.deck).code] for c in line.hand)
                assert sum(kind.type.points for kind in held) == points
            place = re.match(r"comes (\d)", text)
            stored = row[f"place_{seat}"] or 0
            assert int(place[1]) == stored if place else stored <= 1


def test_the_hands_followed_have_the_sizes_that_the_engine_had(games):
    for row, _, rules, entries in games:
        writer = TranscriptWriter(rules, row["seats"])
        for at, entry in enumerate(entries):
            lines = writer.tell(entries[at : at + 1])
            if entry["event"] in (Event.LAID, Event.DREW, Event.TOOK, Event.SWAPPED):
                own = [line for line in lines if line.seat == entry["seat"] and line.hand_size]
                assert not own or own[-1].hand_size == entry["hand_size"]
        assert writer.lines == TranscriptWriter(rules, row["seats"]).tell(entries)


def test_a_seat_is_shown_only_what_the_rules_show_it(games):
    public = set()
    for row, _, rules, entries in games:
        open_seats = {1, 1 + row["seats"] // 2} if rules.open_hands == "partner" else {1}
        whole, own = (TranscriptWriter(rules, row["seats"], s).tell(entries) for s in (None, 1))
        assert [line for line in own if line.seat in open_seats and line.hand] == [
            line for line in whole if line.seat in open_seats and line.hand
        ]
        for before, line in pairwise(own):
            if line.seat in open_seats:
                continue
            text = text_of(line)
            assert not text.startswith("may not")
            assert "unnoticed" not in text
            if text == "shows its hand":
                assert bool(line.hand) == (before.seat == 1)
            elif line.hand:
                public.add(text)
            elif re.match(r"(takes|draws) \d+:", text):
                assert "roulette" in text_of(before) or "new pile" in text_of(before)
                public.add("a roulette")
    assert public == {"is knocked out", "a roulette"}


def test_a_flip_turns_up_the_backs_that_the_others_saw_and_a_seat_never_sees_its_own(games):
    flips = 0
    for row, _, rules, entries in (each for each in games if each[2].is_flip):
        whole, own = (TranscriptWriter(rules, row["seats"], s) for s in (None, 1))
        pieces = np.split(entries, np.flatnonzero(entries["event"] == Event.FLIPPED))
        for before, after in pairwise(pieces):
            whole.tell(before)
            own.tell(before)
            seen = {line.seat: line for line in own.lines if line.hand_size is not None}
            turned = after[after["event"] == Event.TURNED_TO]
            for seat in set(turned["seat"]) - {1}:
                fronts = [
                    rules.deck.kinds[card] for card in turned["value"][turned["seat"] == seat]
                ]
                if not seen[seat].hand:  # as it is after a challenge
                    assert sorted(seen[seat].backs) == sorted(
                        card_word(k, short=True) for k in fronts
                    )
            flips += 1
        assert not any(line.backs for line in own.lines if line.seat == 1)
        for line in whole.lines:
            assert not line.backs
            assert len({word.dark for word in line.hand if word.text != "W"}) <= 1
    assert flips > 50
