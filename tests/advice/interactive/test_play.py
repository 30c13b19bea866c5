"""`play`, with a person who reads the screen and types."""

import itertools
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner
from engine.tables import DECKS, random_table, schedule

import uno_sim
from uno_sim import InputError, Position
from uno_sim.advice.interactive.answers import read_answers
from uno_sim.advice.moves import moves_in
from uno_sim.advice.records.read import read_record
from uno_sim.cli import cli
from uno_sim.engine.enums import LAYING
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player
from uno_sim.rules.options import read_rules
from uno_sim.strategies.heuristic import Heuristic
from uno_sim.strategies.random import Random as Anyhow

NAMES = ["you", "ann", "bob"]


@pytest.fixture(autouse=True)
def _away_from_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, typed=""):
    shutil.rmtree("results", ignore_errors=True)
    return CliRunner().invoke(cli, ["play", *arguments], input=typed, catch_exceptions=False)


@pytest.fixture
def sit(monkeypatch, capsys):
    """Plays with `answer(screen)` as the person, and returns all that was shown."""

    def sit(answer, *arguments, **keys):
        shown = []

        def read(prompt):
            shown.append(capsys.readouterr().out)
            return answer(shown[-1])

        monkeypatch.setattr("builtins.input", read)
        uno_sim.play(*arguments, **keys)
        return "".join([*shown, capsys.readouterr().out])

    return sit


def choices_on(screen):
    question = screen.replace("\n  ", " ").splitlines()[-1].partition(" (your only")[0]
    return re.split(", | or ", re.split(r"[:?] ", question, maxsplit=1)[1])


@pytest.mark.slow
def test_any_choice_that_is_offered_is_taken_under_any_rules(sit):
    asked = set()
    for number in range(40):
        rng = Random(number)
        rules, seated = random_table(rng, DECKS[number % 3], handicaps=False, max_turns=60)

        def answer(screen, rng=rng):
            assert "Your hand:" in screen or "goes out" in screen, "it has asked again"
            asked.add(screen.replace("\n  ", " ").splitlines()[-1].split()[0])
            return rng.choice(choices_on(screen))

        keys = {key: value for key, value in vars(rules).items() if key != "house_rules"}
        shown = sit(answer, "random", seats=len(seated), seed=number, **keys)
        assert re.search(r"wins? the game\.\n|stops unfinished\.\n", shown)
    assert asked == {"Your", "You", "Lay", "Add", "Jump", "Name", "Swap", "Target:"}


def test_flip_is_shown_and_read_by_the_side_in_play(sit):
    rng, sides = Random(1), set()

    def answer(screen):
        side = re.findall("The (light|dark) side is in play", screen)[-1]
        own, other = ("RYGB", "KTOP")[:: 1 if side == "light" else -1]
        table = screen.rpartition("side is in play")[2].replace("\n  ", " ")
        lines = dict(line.split(": ", 1) for line in table.splitlines() if ": " in line)
        assert {key for key in lines if key.startswith("Backs")} == {"Backs of seat 1"}
        for key, letters in (("Backs of seat 1", other), ("Your hand", own)):
            assert {card[0] for card in lines.get(key, "").split()} <= {*letters, "W"}
        sides.add(side)
        return rng.choice(choices_on(screen))

    for seed in range(4):
        sit(answer, "random", seed=seed, preset="flip", max_turns=60)
    assert sides == {"light", "dark"}


def test_on_the_dark_side_only_its_names_are_read():
    position = Position(["T5 K+5 W", 3, 6], "T+5", rules="flip")
    for typed, meant in [("5", "T5"), ("pink +5", "K+5"), ("k+5", "K+5")]:
        assert read_answers(position, typed, NAMES)[0].choice == int(uno_sim.Card(meant))
    for typed in ("orange wild", "wild, orange", "W, o"):
        assert read_answers(position, typed, NAMES)[1].choice == 2
    slips = {
        "Y5": "The yellow 5 is of the light side",
        "blue wild": "Blue is of the light side",
        "wild, red": "not a colour of the side in play",
        "what": "like 'pink 5'",
    }
    for typed, reason in slips.items():
        with pytest.raises(InputError, match=reason):
            read_answers(position, typed, NAMES)


def test_only_what_the_seat_may_see_is_shown(sit):
    def others_with_cards(**keys):
        shown = sit(lambda _: "auto", "random", seats=4, seed=1, **keys)
        found = re.findall(r"(?m)^.{6}([123]) random .*(?:\d  \S|\d: )", shown)
        return set(found) | set(re.findall(r"Seat (\d) holds", shown))

    assert others_with_cards() == set()
    assert others_with_cards(partners=True, open_hands="partner") == {"2"}


@pytest.mark.parametrize("matches", [False, True])
def test_auto_plays_the_games_that_its_player_would(matches):
    rules = read_rules({"target": 100})
    players = [Player("", Heuristic()), Player("", Anyhow())]
    games = play(rules, players, schedule([0, 1, 1], 1, seed=5, matches=matches))
    flags = ["--seats", "3", "--seed", "5", "--set", "target=100", *["--matches"] * matches]
    shown = run(*flags, "random", typed="auto\n" * 50).stdout
    assert shown.count("> auto") == len(games.winner)
    assert list(map(int, re.findall(r"(?m)^.{6}(\d) \w+ +wins ", shown))) == games.winner.tolist()
    if matches:
        totals = "Totals: you {}, seat 1 (random) {}, seat 2 (random) {}."
        assert totals.format(*games.points.sum(axis=1)) in shown
        assert "the match.\n\nThe game is saved." in shown


@pytest.mark.slow
def test_a_slip_or_a_hint_changes_nothing():
    slips = b"purple 9\n\ndraw\nchallenge\nB0\n\x1b[2J\nhint\nhelp\n\xff\xfe\n"
    slipped, direct = (run("--seed", "3", typed=each + b"auto\n").stdout for each in (slips, b""))
    assert slipped.partition("> auto")[2] == direct.partition("> auto")[2] != ""
    for text in ("is not a card", "You cannot draw now", "You hold no blue 0", "Best: lay"):
        assert text in slipped
    assert "\x1b" not in slipped


def test_a_wild_with_its_colour_is_one_answer():
    shown = run("--seed", "3", typed="blue wild draw four\nquit\n").stdout
    assert re.search("you +names blue", shown) and "Name a colour" not in shown


@pytest.mark.parametrize(
    ("described", "typed", "meant"),
    [
        ({}, "r5", "R5"),
        ({}, "Play the RED 5", "R5"),
        ({}, "r-draw_2", "R+2"),
        ({}, "+2", "R+2"),
        ({}, "5", "R5"),
        ({}, "b-wild", "W 3"),
        ({}, "wild, green", "W 2"),
        ({}, "R5 R5", "R5 R5"),
        ({"rules": {"sets": True}}, "R5 G5, stop", "R5 G5 draw"),
        ({"rules": "official"}, "d", "draw"),
        ({"top": "B+2", "owed": 2}, "draw 2", "draw"),
        *(
            ({"top": "B+2", "owed": 2}, typed, "draw")
            for typed in ("take 2", "Take two", "pick up 2", "take them", "draw two cards")
        ),
        *(({"top": "B+2", "owed": 2}, typed, "R+2") for typed in ("+2", "stack draw two")),
        ({}, "draw two", "R+2"),
        ({"rules": "official"}, "take one", "draw"),
        ({"top": "G5", "laid_by": 1}, "y", "G5"),
        ({"top": "G5", "laid_by": 1}, "No", "draw"),
        ({"top": "R7", "decision": "swap", "rules": {"seven_zero": True}}, "Bob", "2"),
    ],
)
def test_moves_are_read_as_people_type_them(described, typed, meant):
    position = Position(**{"hands": ["R5 R5 G5 R+2 B3 W", 3, 6], "top": "R3"} | described)
    codes = [int(each if each.isdigit() else uno_sim.Card(each)) for each in meant.split()]
    assert [each.choice for each in read_answers(position, typed, NAMES)] == codes


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("G1", "cannot lay the green 1"), ("5", "which colour"), ("R5 G5", "cannot go with")],
)
def test_what_is_no_move_is_refused(typed, reason):
    with pytest.raises(InputError, match=reason):
        read_answers(Position(["R5 G5 G1", 3, 6], "Y5"), typed, NAMES)


@pytest.mark.parametrize(
    ("owed", "typed"), [(2, "draw two"), (2, "D2"), (4, "draw 2"), (4, "take 2"), (0, "take 2")]
)
def test_what_could_be_a_draw_or_a_draw_card_is_asked_again(owed, typed):
    with pytest.raises(InputError, match="To lay a card, name it, as in 'red draw two'"):
        read_answers(Position(["R+2 G1", 3, 6], "R+2", owed=owed), typed, NAMES)


def test_so_is_a_rank_that_is_both_a_wild_and_a_coloured_card():
    rules = {"cards": {"draw_four": {"copies": 2, "draw": 4}}}
    position = Position(["red draw four, W+4", 3, 6], "R3", rules=rules)
    with pytest.raises(InputError, match="wild draw four or red draw four"):
        read_answers(position, "+4", NAMES)
    assert repr(position.view._card(read_answers(position, "R+4", NAMES)[0].choice))[:3] == "red"


def test_help_shows_only_cards_of_the_deck():
    keys = ["--set=preset=no_mercy", "--set=cards.5.copies=0"]
    shown = run("random", "--seed", "1", *keys, typed="help\nwild\nquit\n").stdout
    offered = set(re.findall(r"'([^']+)'(?! is not)", " ".join(shown.split()))) - {"wild"}
    rules = {"preset": "no_mercy", "cards.5.copies": 0}
    cards = [name for name in offered if name[0].isalpha()]
    assert len(cards) > 5
    Position([", ".join(cards), 3], "G3", rules=rules | {"decks": 2})


def test_every_move_that_a_hint_names_can_be_typed():
    for keys in ({"doubles": True}, {"sets": True}):
        position = Position(["R7 R7 G7 W B1", 2, 3], "R3", rules={"seven_zero": True, **keys})
        for move in moves_in(position):
            answers = read_answers(position, move.name, NAMES)
            assert tuple(each.choice for each in answers) == move.choices


def test_a_file_gives_its_table_with_its_house_rules(tmp_path):
    (tmp_path / "gift.py").write_text(
        "import uno_sim\n\nclass Gift(uno_sim.HouseRule):\n"
        "    def after_lay(self, table, card):\n        table.draw(0, int(card.rank == 5))\n"
    )
    file = tmp_path / "ours.yaml"
    file.write_text(
        "games: 1000\nrules: {house_rules: [gift.py]}\nvary: {stacking: [none, same]}\n"
        "players: [{name: ann, strategy: random}, {name: bob, strategy: random, extra_cards: 3}]\n"
    )
    shown = run(str(file), "--instead-of", "Bob", "--seed", "1", typed="hint\nauto\n").stdout
    assert "You are seat 1, in the place of bob.\nThis is the table with stacking = none." in shown
    assert re.search(r"1 you +is dealt +9 ", shown)  # as the dealer
    assert "(rule gift)" in shown and shown.count("the game.\n") == 1
    assert [(each.seat, each.is_over) for each in reviewed(shown)] == [(1, True)]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("heurstic", "Did you mean"),
        ("random random --seats 2", "don't fit"),
        ("random x.yaml", "not both"),
        ("--instead-of ann", "--instead-of: there is no player"),
        ("--set stacking=often", "stacking"),
        ("--matches 0", "--matches"),
    ],
)
def test_bad_input_is_refused(arguments, reason):
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert reason in result.stderr


def reviewed(shown):
    """The records that the screen says how to review."""
    return [read_record(shlex.split(each)[0]) for each in re.findall("uno-sim review (.*)", shown)]


def test_each_game_of_a_match_is_saved_with_its_totals():
    shown = run("random", "--seed", "5", "--set", "target=100", "--matches", typed="auto\n" * 50)
    records = reviewed(shown.stdout)
    winners = re.findall(r"(?m)^.{6}(\d) \w+ +wins ", shown.stdout)
    assert [each.winner for each in records] == list(map(int, winners)) and len(records) > 1
    totals = re.findall(r"Totals: you (\d+), seat 1 \(random\) (\d+)", shown.stdout)
    for number, (record, before) in enumerate(zip(records, [(0, 0), *totals], strict=False)):
        view = record.decisions[0].position.view
        assert (view.game_number, view.totals) == (number, tuple(map(int, before)))


def test_a_game_that_is_left_is_saved_only_as_far_as_it_was_told(sit):
    for asks in range(1, 9):
        screens = []

        def answer(screen, screens=screens, asks=asks):
            screens.append(screen)
            return "quit" if len(screens) == asks else choices_on(screen)[0]

        shown = sit(answer, "random", seed=3, out="my games")
        (record,) = reviewed(shown)
        told = re.findall(r"(?m)^.{6}\d \w+ +(?:and )?(?:lays|stacks|its twin,|jumps)", shown)
        assert len(told) == sum(event in LAYING.values() for event in record.entries["event"])
        assert not record.is_over
    assert any("your only move" in screen for screen in screens)


def test_no_file_is_replaced_and_no_game_is_lost(sit):
    Path("games").mkdir()
    Path("games/game.yaml").write_text("mine")
    for _ in range(2):
        sit(lambda _: "quit", "random", out="games")
    names = {each.name for each in Path("games").glob("*.yaml")}
    assert names == {"game.yaml", "game-2.yaml", "game-3.yaml"}
    assert Path("games/game.yaml").read_text() == "mine"
    shown = sit(lambda _: "auto", "random", seed=1, out="games/game.yaml")
    Path("copied.yaml").write_text(shown.partition("into a file.\n")[2])
    assert "cannot be saved" in shown and read_record("copied.yaml").is_over


def test_a_hint_is_judged_by_whoever_is_named():
    shown = run("random", "--seed", "3", typed="hint\nhint random\nhint randon\nquit\n").stdout
    usual, named, misspelt = shown.split("> hint")[1:]
    assert "champion" in usual and "champion" not in named and "Best: lay" in named
    assert "Did you mean 'random'?" in misspelt


def test_an_opponent_that_fails_is_named(sit):
    class Clumsy(uno_sim.Strategy):
        def lay(self, view):
            raise KeyError("oops")

    with pytest.raises(uno_sim.StrategyError, match="raised KeyError"):
        sit(lambda _: "auto", Clumsy, seed=1)


@pytest.mark.parametrize("typed", ["quit\n", ""])
def test_it_leaves_quietly(typed):
    result = run("random", "--seed", "1", typed=typed)
    assert (result.exit_code, result.stdout.count("> "), result.stderr) == (0, 1, "")


@pytest.mark.skipif(os.name == "nt", reason="Windows sends Ctrl-C only to a whole console")
def test_so_it_does_on_ctrl_c():
    run("random")  # so that there is nothing left to compile, or to say of that
    with subprocess.Popen(
        [sys.executable, "-m", "uno_sim", "play", "random", "--seed", "1"],
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        screen = itertools.accumulate(iter(lambda: process.stdout.read(1), b""))
        assert any(each.endswith(b"\n> ") for each in screen)
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (0, b"")


def test_a_narrow_terminal_breaks_no_word(sit, monkeypatch):
    def shown():
        typed = iter(["help", "purple", "auto"])
        shutil.rmtree("results", ignore_errors=True)
        return sit(lambda screen: next(typed), ["random"], seats=5, seed=1, hand_size=15)

    wide = shown()
    monkeypatch.setenv("COLUMNS", "72")
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    narrow = shown()
    assert max(map(len, narrow.splitlines())) <= 72 < max(map(len, wide.splitlines()))
    assert narrow.split() == wide.split()
    assert "You can also type hint, auto, help or\nquit.\n" in narrow
    typed = iter(["hint", "quit"])
    hinted = sit(lambda screen: next(typed), ["random"], seed=3)
    assert re.search(r"^move +wins  points behind +verdict\nlay .*% +best$", hinted, re.MULTILINE)
