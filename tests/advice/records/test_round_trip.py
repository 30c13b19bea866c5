"""Games are played under any rules, written from one seat's side, and read again."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from advice.records.played import Played
from engine.tables import random_table

from uno_sim import WILDS, HouseRule, InputError
from uno_sim.advice.records.read import read_record
from uno_sim.cards.card_names import short_name
from uno_sim.engine.enums import LAYING, Decision, Event
from uno_sim.position.reading import rules_in
from uno_sim.rules.options import Traits, read_rules
from uno_sim.runner.replays.transcript import TranscriptWriter

HOUSE_RULES = Path(__file__).parents[3] / "experiments" / "house_rules"


def at_random(seed, **fixed):
    deck = ("sampled", "flip", "narrow", "wide")[seed % 4]
    rules, traits = random_table(Random(seed), deck, **{"max_turns": 30} | fixed)
    is_a_short_match = (rules.target, rules.scoring) == (120, "own_hand")
    return Played(rules, traits, seed, matches=is_a_short_match)


def assert_read_as_played(played, source=None):
    record = read_record(source or played.draft.as_mapping())
    assert (record.seat, record.is_over, record.winner) == (played.seat, True, played.winner)
    assert [each.choice for each in record.decisions] == [code for _, code in played.decisions]
    for made, (game, _) in zip(record.decisions, played.decisions, strict=True):
        read, true = played.knowledge(made.position._game), played.knowledge(played.wiped(game))
        if played.context.rules.open_hands == "partner":
            # A record also remembers a hand that the partner has passed on. A view does not.
            for one, other in zip(read["seats"], true["seats"], strict=True):
                held = played.hand(game, one["chair"])
                assert Counter(other.pop("shown")) <= Counter(one.pop("shown")) <= held
        assert read == true
        assert record.entries[made.at - 1]["event"] == Event.ASKED
    # It fails on a card that is laid from a hand which never got it.
    TranscriptWriter(record.rules, len(record.names)).tell(record.entries)
    return record


def check_random_games(seeds, **fixed):
    events, decisions = set(), set()
    for seed in seeds:
        record = assert_read_as_played(at_random(seed, **fixed))
        events |= set(record.entries["event"].tolist())
        decisions |= {each.position._game.decision for each in record.decisions}
    return events, decisions


def test_the_seat_has_the_same_view_at_each_decision():
    events, _ = check_random_games(range(40))
    rare = (Event.CHALLENGED, Event.KNOCKED_OUT, Event.FLIPPED, Event.CAUGHT, Event.SLIPPED)
    assert {*LAYING.values(), *rare, Event.SWAPPED, Event.SHED, Event.RESHUFFLED} <= events


@pytest.mark.slow
def test_so_it_has_in_more_and_longer_games():
    _, decisions = check_random_games(range(1000, 1120), max_turns=80)
    assert decisions == set(Decision)


@pytest.mark.parametrize("preset", ["baratov", "official", "no_mercy", "flip"])
def test_a_whole_game_goes_through_a_file(preset, tmp_path):
    played = Played(read_rules(preset), [Traits()] * 7, seed=1)
    (file := tmp_path / "game.yaml").write_text(played.draft.as_text(), encoding="utf-8")
    assert assert_read_as_played(played, file).winner is not None


class LastResort(HouseRule):
    def allows(self, table, card):
        return card not in WILDS or not table.held(table.colour)


class Meddler(HouseRule):
    """It goes by chance, and by cards that nobody else can see."""

    def after_lay(self, table, card):
        if card.rank == 3:
            table.swap_hands(0, 1 + table.below(table.seats - 1))
        elif card.rank == 6 and table.random() < 0.5:
            table.skip()
        elif card.rank == 8:
            table.give(0, 1, WILDS)
        elif card.rank == 9:
            table.draw(1, table.count(WILDS))


@pytest.mark.parametrize(
    ("rule", "preset"),
    [
        ("launcher", "baratov"),
        ("lucky_number", "baratov"),
        ("no_picking_on", "official"),
        ("silent_sevens", "flip"),
        ("six_on_nine", "no_mercy"),
        ("slap", "baratov"),
        ("steal", "official"),
        (LastResort, "baratov"),
        (Meddler, "official"),
    ],
)
def test_house_rules_are_played_with_whatever_luck_the_record_needs(rule, preset):
    found = str(HOUSE_RULES / f"{rule}.py") if isinstance(rule, str) else rule
    keys = {"preset": preset, "house_rules": [found], "max_turns": 40, "cards.2.targeted": True}
    rules = rules_in(keys)
    rules = replace(rules, house_rules=(replace(rules.house_rules[0], compiled=False),))
    assert_read_as_played(Played(rules, [Traits()] * 3, seed=2))


@pytest.mark.parametrize("preset", ["baratov", "official", "no_mercy", "flip"])
def test_what_a_person_would_leave_out_changes_no_choice_and_tells_nothing_false(preset):
    played = Played(read_rules({"preset": preset, "max_turns": 70}), [Traits()] * 3, seed=4)
    whole, moves = played.draft.as_mapping(), []
    for line in whole["moves"]:
        ((who, text),) = line.items()
        is_own, text = who == whole["seat"], re.sub(r"/\S+?(?=,|$)|, (keep|stop)$", "", text)
        is_forced = re.fullmatch(r"take \d", text) and "Wcolour" not in str(moves[-1:])
        is_unseen = who == "backs" or (not is_own and text.startswith(("gets", "shows")))
        if not is_unseen and not (is_forced and "challenge" not in str(moves[-1:])):
            moves.append({who: text})
    assert len(moves) < len(whole["moves"])
    record = read_record(whole | {"moves": moves})
    assert [each.choice for each in record.decisions] == [code for _, code in played.decisions]
    for made, (game, _) in zip(record.decisions, played.decisions, strict=True):
        for seat in played.knowledge(made.position._game)["seats"][1:]:
            assert Counter(seat["shown"]) <= played.hand(game, seat["chair"])
            assert not seat.get("backs")
    position = record.decisions[-1].position
    assert len(position.roll_out("random", 4).won) == 4


def test_a_record_that_is_damaged_in_one_move_is_refused_at_that_line():
    """Each damage is one that no hidden cards could excuse."""
    refused = Counter()
    for seed in range(20):
        rng, played = Random(seed), at_random(seed, jump_in="none", max_turns=15)
        whole, deck = played.draft.as_mapping(), played.context.deck
        lines = [next(iter(each.items())) for each in whole["moves"]]
        damages = list(_damages(rng, lines, whole, played, deck))
        rng.shuffle(damages)
        for kind, (at, line) in {kind: rest for kind, *rest in damages}.items():
            moves = [*whole["moves"][:at], line, *whole["moves"][at + 1 :]]
            with pytest.raises(InputError, match=f"^move {at + 1}: "):
                read_record(whole | {"moves": moves})
            refused[kind] += 1
    assert len(refused) == 4 and refused.total() > 40


def _damages(rng, lines, whole, played, deck):
    """The kind of damage, the place of the line, and what it becomes."""
    for at, (who, text) in enumerate(lines):
        if (taken := re.fullmatch(r"take (\d)", text)) and not deck.is_two_sided:
            yield "count", at, {who: f"take {int(taken[1]) + 1}"}
        if not (game := played.turns.get(at)):
            continue
        cards = [
            code
            for code, kind in deck.kinds.items()
            if kind.type.copies and played.context.fronts(game) >> code & 1
        ]
        matching = played.context.matching(game.top, game.colour)
        if unfit := [code for code in cards if not matching >> code & 1]:
            yield "unfit", at, {who: short_name(deck.kinds[rng.choice(unfit)])}
        unheld = [code for code in cards if not game.seats[game.asked].hand.counts[code]]
        if who == whole["seat"] and unheld:
            yield "unheld", at, {who: short_name(deck.kinds[rng.choice(unheld)])}
        if others := [name for name in whole["players"] if name not in (who, lines[at - 1][0])]:
            yield "turn", at, {rng.choice(others): "draw"}
